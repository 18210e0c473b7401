"""The tetrachoric correlation: `derive show tetrachoric`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def cosine(a: Value, b: Value, c: Value, d: Value) -> Value:
    """r_cos = cos(π/(1 + √(ad/(bc)))), by the result “cosine formula”."""
    return np.cos(np.pi / (1 + np.sqrt(a * d / (b * c))))

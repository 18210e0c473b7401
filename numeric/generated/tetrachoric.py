"""Formulas of the topic tetrachoric.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def cosine(a: Value, b: Value, c: Value, d: Value) -> Value:
    """r ≈ cos(π/(1 + √(ad/bc)))."""
    return np.cos(np.pi * np.sqrt(b * c) / (np.sqrt(b * c) + np.sqrt(a * d)))

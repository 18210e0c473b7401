"""Pearson's correlation: `derive show pearson`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def correlation(S_xy: Value, S_xx: Value, S_yy: Value) -> Value:
    """r = S_xy/√(S_xx S_yy), by the result “r”."""
    return S_xy / (np.sqrt(S_xx) * np.sqrt(S_yy))

"""Fisher's z transformation: `derive show fisher-z`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def z(r: Value) -> Value:
    """z = atanh(r), by the result “z”."""
    return np.arctanh(r)


def correlation(z: Value) -> Value:
    """r = tanh z, by the result “r”."""
    return np.tanh(z)


def standard_error(n: Value) -> Value:
    """se(z) ≈ 1/√(n − 3), by the result “se(z)”."""
    return 1 / np.sqrt(n - 3)

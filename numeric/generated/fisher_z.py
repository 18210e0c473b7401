"""Formulas of the topic fisher-z.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def z(r: Value) -> Value:
    """z = atanh r."""
    return np.arctanh(r)


def correlation(z: Value) -> Value:
    """r = tanh z."""
    return np.tanh(z)


def standard_error(n: Value) -> Value:
    """se(z) ≈ 1/√(n − 3)."""
    return 1 / np.sqrt(n - 3)

"""Formulas of the topic weighted-least-squares.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def weighted(z: Value, w: Value) -> Value:
    """z*_i = √w_i z_i, which turns weighted least squares into ordinary."""
    return z * np.sqrt(w)

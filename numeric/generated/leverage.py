"""Formulas of the topic leverage.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def leverage(Q: Value) -> Value:
    """h_ii = x_i′(X′X)⁻¹x_i = Σ_j q_ij², where X = QR."""
    return np.sum(Q**2, axis=1)


def standardized(e: Value, h: Value, s: Value) -> Value:
    """r_i = e_i/(s√(1 − h_ii))."""
    return e / (s * np.sqrt(1 - h))

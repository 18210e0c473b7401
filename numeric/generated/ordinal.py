"""Formulas of the topic ordinal.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value, expit, log_expit


def log_probability(a: Value, b: Value) -> Value:
    """log(F(a) − F(b)), where a = θ_y − x′β, b = θ_{y−1} − x′β and F is logistic."""
    return log_expit(a) + log_expit(-b) + np.log(-np.expm1(b - a))


def gradient(A: Value, B: Value, a: Value, b: Value) -> Value:
    """∇ℓ for a = Aγ and b = Bγ, where γ holds the slopes and the thresholds."""
    r = 1 / np.expm1(a - b)
    return A.T @ (expit(-a) + r) - B.T @ (expit(b) + r)


def hessian(A: Value, B: Value, a: Value, b: Value) -> Value:
    """∇²ℓ for a = Aγ and b = Bγ, where γ holds the slopes and the thresholds."""
    r = 1 / np.expm1(a - b)
    f_a = expit(a) * expit(-a)
    f_b = expit(b) * expit(-b)
    D = A - B
    return -((A.T * f_a) @ A + (B.T * f_b) @ B + (D.T * (r * (1 + r))) @ D)

"""Formulas of the topic ordinal.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value, expit, gram, log_expit


def probability(a: Value, b: Value) -> Value:
    """F(a) − F(b), where a = θ_y − x′β, b = θ_{y−1} − x′β and F is the logistic function."""
    return -expit(a) * expit(-b) * np.expm1(b - a)


def log_likelihood(a: Value, b: Value, d: Value, m: Value) -> Value:
    """ℓ = Σ log(F(a_i) − F(b_i)), where m_k rows are of class k and d_k = θ_k − θ_{k−1}."""
    return np.sum(log_expit(a) + log_expit(-b)) + m @ np.log(-np.expm1(-d))


def gradient(A: Value, B: Value, D: Value, a: Value, b: Value, d: Value, m: Value) -> Value:
    """∇ℓ for a = Aγ, b = Bγ and d = Dγ, where γ holds the slopes and the thresholds."""
    return A.T @ expit(-a) - B.T @ expit(b) + D.T @ (m / np.expm1(d))


def hessian(A: Value, B: Value, D: Value, a: Value, b: Value, d: Value, m: Value) -> Value:
    """∇²ℓ for a = Aγ, b = Bγ and d = Dγ, where γ holds the slopes and the thresholds."""
    r = 1 / np.expm1(d)
    f_a = expit(a) * expit(-a)
    f_b = expit(b) * expit(-b)
    return -(gram(A, f_a) + gram(B, f_b) + gram(D, m * r * (1 + r)))

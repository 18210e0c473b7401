"""Formulas of the topic grouped-logistic.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value, gram, log_expit


def log_likelihood(y: Value, m: Value, eta: Value) -> Value:
    """ℓ = Σ(y_i log p_i + (m_i − y_i) log q_i), without the binomial coefficients."""
    return np.sum(y * log_expit(eta) + (m - y) * log_expit(-eta))


def gradient(X: Value, y: Value, m: Value, p: Value, q: Value) -> Value:
    """∇ℓ = X′(y − mp), where y − mp = yq − (m − y)p."""
    return X.T @ (y * q - (m - y) * p)


def hessian(X: Value, m: Value, p: Value, q: Value) -> Value:
    """∇²ℓ = −X′WX, where W = diag(m_i p_i q_i)."""
    return -gram(X, m * p * q)


def empirical_logit(y: Value, m: Value, c: Value) -> Value:
    """log((y + c)/(m − y + c))."""
    return np.log((y + c) / (m - y + c))


def empirical_logit_variance(y: Value, m: Value, c: Value) -> Value:
    """1/(y + c) + 1/(m − y + c)."""
    return 1 / (y + c) + 1 / (m - y + c)

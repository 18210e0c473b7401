"""Formulas of the topic logistic.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Solve, Value, expit, gram, log_expit


def linear_predictor(X: Value, beta: Value) -> Value:
    """η = Xβ."""
    return X @ beta


def probability(eta: Value) -> Value:
    """p = 1/(1 + exp(−η)); the complement q = 1 − p is its value at −η."""
    return expit(eta)


def log_likelihood(y: Value, eta: Value) -> Value:
    """ℓ = Σ(y_i η_i − log(1 + exp η_i))."""
    return np.sum(y * eta + log_expit(-eta))


def gradient(X: Value, y: Value, p: Value, q: Value) -> Value:
    """∇ℓ = X′(y − p), where y − p = yq − (1 − y)p."""
    return X.T @ (y * q - (1 - y) * p)


def hessian(X: Value, p: Value, q: Value) -> Value:
    """∇²ℓ = −X′WX, where W = diag(p_i q_i)."""
    return -gram(X, p * q)


def newton_step(gradient: Value, solve: Solve) -> Value:
    """δ = (−∇²ℓ)⁻¹∇ℓ, where solve(v) = (−∇²ℓ)⁻¹v."""
    return solve(gradient)

"""Formulas of the topic multinomial.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value, gram, logsumexp, softmax


def log_likelihood(Y: Value, eta: Value) -> Value:
    """ℓ = Σ_i (Σ_k y_ki η_ki − log Σ_k exp η_ki)."""
    return np.sum(np.sum(Y * eta, axis=0) - logsumexp(eta))


def gradient(X: Value, y_k: Value, p_k: Value, q_k: Value) -> Value:
    """∂ℓ/∂β_k = X′(y_k − p_k), where q_k = 1 − p_k and y − p = yq − (1 − y)p."""
    return X.T @ (y_k * q_k - (1 - y_k) * p_k)


def probabilities(eta: Value) -> Value:
    """p_ki = exp η_ki/Σ_j exp η_ji, with one row for each class k."""
    return softmax(eta)


def diagonal_block(X: Value, p_k: Value, q_k: Value) -> Value:
    """∂²ℓ/∂β_k∂β_k′ = −X′diag(p_k q_k)X, where q_k = 1 − p_k."""
    return -gram(X, p_k * q_k)


def off_diagonal_block(X: Value, p_j: Value, p_k: Value) -> Value:
    """∂²ℓ/∂β_j∂β_k′ = X′diag(p_j p_k)X for j ≠ k."""
    return gram(X, p_j * p_k)

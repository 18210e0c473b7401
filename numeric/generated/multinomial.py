"""Formulas of the topic multinomial.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value, logsumexp


def log_probabilities(eta: Value) -> Value:
    """log p_ki = η_ki − log Σ_j exp η_ji, with one row for each class k."""
    return eta - logsumexp(eta)


def log_likelihood(Y: Value, log_P: Value) -> Value:
    """ℓ = Σ_i Σ_k y_ki log p_ki."""
    return np.sum(Y * log_P)


def gradient(X: Value, Y: Value, P: Value) -> Value:
    """∂ℓ/∂β_k = X′(y_k − p_k), with one row for each class k."""
    return (Y - P) @ X


def hessian_block(X: Value, p_j: Value, p_k: Value, delta_jk: Value) -> Value:
    """∂²ℓ/∂β_j∂β_k′ = −X′diag(p_j(δ_jk − p_k))X."""
    return -((X.T * (p_j * (delta_jk - p_k))) @ X)

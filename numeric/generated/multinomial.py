"""Multinomial logistic regression: `derive show multinomial`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value, gram, logsumexp, softmax


def probabilities(eta: Value) -> Value:
    """pᵢₖ = exp(ηᵢₖ)/Σⱼ₌₁ᵐ exp(ηᵢⱼ), by the result “probabilities”."""
    return softmax(eta.T).T


def log_likelihood(y: Value, eta: Value) -> Value:
    """ℓ = Σ(Σₖ₌₁ᵐ ηᵢₖyᵢₖ − log(Σⱼ₌₁ᵐ exp(ηᵢⱼ))), by the result “log-likelihood”."""
    return (np.einsum("ij,ij->i", eta, y) - logsumexp(eta.T)).sum()


def gradient(X: Value, y_k: Value, p_k: Value, q_k: Value) -> Value:
    """∂ℓ/∂βₖ = Σ(yᵢₖ − pᵢₖ)xᵢ, by the result “gradient”.

    Here `y_k` is yᵢₖ, `p_k` is pᵢₖ, `q_k` is 1 − pᵢₖ.
    """
    return (y_k * q_k - (1 - y_k) * p_k) @ X


def diagonal_block(X: Value, p_k: Value, q_k: Value) -> Value:
    """∂²ℓ/∂βₖ∂βₖ′ = −Σpᵢₖ(1 − pᵢₖ)xᵢxᵢ′, by the result “Hessian” when δₖₗ = 1 and l = k.

    Here `p_k` is pᵢₖ, `q_k` is 1 − pᵢₖ.
    """
    return -gram(X, p_k * q_k)


def off_diagonal_block(X: Value, p_k: Value, p_l: Value) -> Value:
    """∂²ℓ/∂βₖ∂βₗ′ = −Σ(−pᵢₖpᵢₗxᵢxᵢ′), by the result “Hessian” when δₖₗ = 0.

    Here `p_k` is pᵢₖ, `p_l` is pᵢₗ.
    """
    return gram(X, p_k * p_l)

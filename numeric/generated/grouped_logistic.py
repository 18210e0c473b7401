"""Logistic regression on grouped data: `derive show grouped-logistic`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value, gram, log_expit


def log_likelihood(y: Value, m: Value, eta: Value) -> Value:
    """ℓ(β) = Σ(yᵢ log pᵢ + (mᵢ − yᵢ) log(1 − pᵢ)), by the result “log-likelihood”.

    Here `eta` is xᵢ′β.
    """
    return (y * log_expit(eta) + (m - y) * log_expit(-eta)).sum()


def gradient(X: Value, y: Value, m: Value, p: Value, q: Value) -> Value:
    """∂ℓ(β)/∂β = Σ(yᵢ − mᵢpᵢ)xᵢ, by the result “gradient”.

    Here `q` is 1 − pᵢ.
    """
    return (y * q - (m - y) * p) @ X


def hessian(X: Value, m: Value, p: Value, q: Value) -> Value:
    """∂²ℓ(β)/∂β∂β′ = −Σmᵢpᵢ(1 − pᵢ)xᵢxᵢ′, by the result “Hessian”.

    Here `q` is 1 − pᵢ.
    """
    return -gram(X, m * p * q)


def empirical_logit(y: Value, m: Value, c: Value) -> Value:
    """zᵢ = log((yᵢ + c)/(mᵢ − yᵢ + c)), by the result “empirical logit”."""
    return np.log((y + c) / (m - y + c))


def empirical_logit_variance(y: Value, m: Value, c: Value) -> Value:
    """vᵢ = 1/(yᵢ + c) + 1/(mᵢ − yᵢ + c), by the result “variance of the empirical logit”."""
    return 1 / (y + c) + 1 / (m - y + c)

"""Ordinal logistic regression: `derive show ordinal`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value, expit, gram, log_expit


def probability(a: Value, b: Value) -> Value:
    """P = expit(a) − expit(b), by the result “probability”."""
    return expit(a) * expit(-b) * -np.expm1(b - a)


def log_likelihood(a: Value, b: Value, d: Value, m: Value) -> Value:
    """ℓ = Σ log(expit(uᵢ′γ)) + Σ log(expit(−vᵢ′γ)) + Σ_{k=1}^{K} mₖ log(1 − exp(−wₖ′γ)), by the
    result “log-likelihood” summed over the cases. Class k has mₖ of them, and the rows of A, B and
    D are uᵢ′, vᵢ′ and wₖ′.

    Here `a` is uᵢ′γ, `b` is vᵢ′γ, `d` is wₖ′γ.
    """
    return log_expit(a).sum() + log_expit(-b).sum() + m @ np.log(-np.expm1(-d))


def gradient(A: Value, B: Value, D: Value, a: Value, b: Value, d: Value, m: Value) -> Value:
    """∂ℓ/∂γ = ∂/∂γ (Σ log(expit(uᵢ′γ)) + Σ log(expit(−vᵢ′γ)) + Σ_{k=1}^{K} mₖ log(1 − exp(−wₖ′γ))),
    by the result “log-likelihood” summed over the cases. Class k has mₖ of them, and the rows of A,
    B and D are uᵢ′, vᵢ′ and wₖ′.

    Here `a` is uᵢ′γ, `b` is vᵢ′γ, `d` is wₖ′γ.
    """
    t1 = -d
    return expit(-a) @ A - expit(b) @ B + (m * np.exp(t1) / -np.expm1(t1)) @ D


def hessian(A: Value, B: Value, D: Value, a: Value, b: Value, d: Value, m: Value) -> Value:
    """∂²ℓ/∂γ∂γ′ = ∂²/∂γ∂γ′ (Σ log(expit(uᵢ′γ)) + Σ log(expit(−vᵢ′γ)) + Σ_{k=1}^{K} mₖ log(1 −
    exp(−wₖ′γ))), by the result “log-likelihood” summed over the cases. Class k has mₖ of them, and
    the rows of A, B and D are uᵢ′, vᵢ′ and wₖ′.

    Here `a` is uᵢ′γ, `b` is vᵢ′γ, `d` is wₖ′γ.
    """
    t1 = -d
    t2 = np.exp(t1)
    t3 = -np.expm1(t1)
    t4 = -gram(A, expit(a) * expit(-a)) - gram(B, expit(-b) * expit(b))
    return t4 - gram(D, m * t2 / t3) - gram(D, m * t2**2 / t3**2)

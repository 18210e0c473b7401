"""Logistic regression by maximum likelihood: `derive show logistic`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Solve, Value, expit, gram, log_expit


def linear_predictor(X: Value, beta: Value) -> Value:
    """η = Xβ, by its definition."""
    return X @ beta


def probability(eta: Value) -> Value:
    """pᵢ = expit(xᵢ′β), by its definition.

    Here `eta` is xᵢ′β.
    """
    return expit(eta)


def log_likelihood(y: Value, eta: Value) -> Value:
    """ℓ(β) = Σ(yᵢxᵢ′β − log(1 + exp(xᵢ′β))), by the result “log-likelihood in matrices”.

    Here `eta` is xᵢ′β.
    """
    return (y * eta + log_expit(-eta)).sum()


def gradient(X: Value, y: Value, p: Value, q: Value) -> Value:
    """∂ℓ(β)/∂β = X′(y − p), by the result “gradient”.

    Here `q` is 1 − pᵢ.
    """
    return X.T @ (y * q - (1 - y) * p)


def hessian(X: Value, p: Value, q: Value) -> Value:
    """∂²ℓ(β)/∂β∂β′ = −X′WX, by the result “Hessian”.

    Here `q` is 1 − pᵢ.
    """
    return -gram(X, p * q)


def newton_step(gradient: Value, solve: Solve) -> Value:
    """δ = (X′WX)⁻¹X′(y − p), by the result “Newton step in matrices”.

    Here `gradient` is X′(y − p), `solve(v)` is (X′WX)⁻¹v.
    """
    return solve(gradient)

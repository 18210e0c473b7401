"""Statistics that are defined, not derived.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Solve, Value, expit, log_expit, xlogy


def aic(loglik: Value, k: Value) -> Value:
    """AIC = −2ℓ + 2k."""
    return -2 * loglik + 2 * k


def bic(loglik: Value, k: Value, n: Value) -> Value:
    """BIC = −2ℓ + k log n."""
    return -2 * loglik + k * np.log(n)


def sample_covariance(S_xy: Value, n: Value) -> Value:
    """s_xy = S_xy/(n − 1)."""
    return S_xy / (n - 1)


def mean_square(SS: Value, df: Value) -> Value:
    """MS = SS/df."""
    return SS / df


def coefficient_of_variation(s: Value, y_bar: Value) -> Value:
    """CV = s/|ȳ|."""
    return s / np.abs(y_bar)


def likelihood_ratio(loglik_1: Value, loglik_0: Value) -> Value:
    """G² = 2(ℓ₁ − ℓ₀); the deviance when ℓ₁ is the saturated model's."""
    return 2 * (loglik_1 - loglik_0)


def saturated_log_likelihood(counts: Value, total: Value) -> Value:
    """ℓ = c log(c/total), for each count c that is given its own share."""
    return xlogy(counts, counts / total)


def wald(d: Value, solve: Solve) -> Value:
    """W = d′V⁻¹d, where d = Cβ̂ − value and solve(v) = V⁻¹v for V = Cov d."""
    return d @ solve(d)


def breusch_pagan(n: Value, R2: Value) -> Value:
    """nR², from the regression of the squared residuals on the predictors."""
    return n * R2


def pearson_residual(y: Value, m: Value, p: Value, q: Value) -> Value:
    """(y − mp)/√(mpq)."""
    return (y * q - (m - y) * p) / np.sqrt(m * p * q)


def deviance_residual(y: Value, m: Value, eta: Value) -> Value:
    """sign(y − mp)√(2y log(y/mp) + 2(m − y) log((m − y)/mq))."""
    saturated = xlogy(y, y / m) + xlogy(m - y, (m - y) / m)
    fitted = y * log_expit(eta) + (m - y) * log_expit(-eta)
    return np.sign(y * expit(-eta) - (m - y) * expit(eta)) * np.sqrt(2 * np.abs(saturated - fitted))

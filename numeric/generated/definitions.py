"""Statistics that are defined, not derived.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Solve, Value, log_expit, xlogy


def aic(loglik: Value, k: Value) -> Value:
    """AIC = 2k − 2ℓ.

    Here `loglik` is ℓ.
    """
    return 2 * k - 2 * loglik


def bic(loglik: Value, k: Value, n: Value) -> Value:
    """BIC = k log n − 2ℓ.

    Here `loglik` is ℓ.
    """
    return k * np.log(n) - 2 * loglik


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
    """G = 2(ℓ₁ − ℓ₀).

    Here `loglik_1` is ℓ₁, `loglik_0` is ℓ₀.
    """
    return 2 * (loglik_1 - loglik_0)


def saturated_log_likelihood(counts: Value, total: Value) -> Value:
    """ℓ = c log(c/n).

    Here `counts` is c, `total` is n.
    """
    return xlogy(counts, counts / total)


def wald(d: Value, solve: Solve) -> Value:
    """W = d′V⁻¹d.

    Here `solve(v)` is V⁻¹v.
    """
    return d @ solve(d)


def breusch_pagan(n: Value, R2: Value) -> Value:
    """LM = nR².

    Here `R2` is R².
    """
    return n * R2


def pearson_residual(y: Value, m: Value, p: Value, q: Value) -> Value:
    """r = (y − mp)/√(mp(1 − p)).

    Here `q` is 1 − p.
    """
    return (y * q - (m - y) * p) / np.sqrt(m * p * q)


def unit_deviance(y: Value, m: Value, eta: Value) -> Value:
    """D = 2(ℓ₁ − ℓ₀)."""
    t1 = m - y
    t2 = y * log_expit(eta) + t1 * log_expit(-eta)
    return 2 * (xlogy(y, y / m) + xlogy(t1, t1 / m) - t2)

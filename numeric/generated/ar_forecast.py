"""Formulas of the topic ar-forecast.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def autocorrelation(gamma_k: Value, gamma_0: Value) -> Value:
    """ρ_k = γ_k/γ₀."""
    return gamma_k / gamma_0


def next_value(c: Value, phi: Value, x: Value) -> Value:
    """x̂_t = c + Σφ_j x_{t−j}, where x holds x_{t−1}, …, x_{t−p}."""
    return c + x @ phi


def constant(mu: Value, phi: Value) -> Value:
    """c = μ(1 − Σφ_j)."""
    return mu * (1 - np.sum(phi))


def process_mean(c: Value, phi: Value) -> Value:
    """μ = c/(1 − Σφ_j)."""
    return c / (1 - np.sum(phi))


def error_variance(sigma2: Value, psi: Value) -> Value:
    """The h-step error variance σ²Σ_{j<h} ψ_j², for each h."""
    return sigma2 * np.cumsum(psi**2)

"""Forecasting an autoregression: `derive show ar-forecast`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def next_value(c: Value, phi: Value, past: Value) -> Value:
    """ẑₜ = c + Σⱼ₌₁ᵖ φⱼzₜ₋ⱼ, by the result “forecast”.

    Here `past` is zₜ₋ⱼ.
    """
    return c + phi @ past


def constant(mu: Value, phi: Value) -> Value:
    """c = μ(1 − Σⱼ₌₁ᵖ φⱼ), by the result “mean” solved for c."""
    return mu * (1 - phi.sum())


def process_mean(c: Value, phi: Value) -> Value:
    """μ = c/(1 − Σⱼ₌₁ᵖ φⱼ), by the result “mean”."""
    return c / (1 - phi.sum())


def added_variance(sigma2: Value, psi: Value) -> Value:
    """termⱼ = σ²ψⱼ², by the sum in the result “error variance”.

    Here `sigma2` is σ².
    """
    return sigma2 * psi**2

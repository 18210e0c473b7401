"""Regression with autocorrelated errors: `derive show autocorrelated-errors`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def durbin_watson(e: Value) -> Value:
    """d = (Σₜ₌₂ⁿ(eₜ − eₜ₋₁)²)/SSE, by the result “Durbin-Watson”."""
    t1 = e[1:] - e[:-1]
    return t1 @ t1 / (e @ e)


def lag_one_slope(e: Value) -> Value:
    """ρ̂ = (Σₜ₌₂ⁿ eₜ₋₁eₜ)/Σₜ₌₂ⁿ eₜ₋₁², by the result “rho”."""
    t1 = e[:-1]
    return t1 @ e[1:] / (t1 @ t1)


def quasi_difference(y: Value, previous: Value, rho: Value) -> Value:
    """yₜ∗ = yₜ − ρyₜ₋₁, by the result “quasi-difference”.

    Here `previous` is yₜ₋₁.
    """
    return y - rho * previous


def first_row(y_1: Value, rho: Value) -> Value:
    """y₁∗ = √(1 − ρ²)y₁, by the result “first row”.

    Here `y_1` is y₁.
    """
    return np.sqrt(1 - rho**2) * y_1

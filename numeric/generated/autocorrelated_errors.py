"""Formulas of the topic autocorrelated-errors.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def durbin_watson(e: Value) -> Value:
    """d = Σ(e_t − e_{t−1})²/Σe_t²."""
    return np.sum((e[1:] - e[:-1]) ** 2) / np.sum(e**2)


def lag_one_slope(e: Value) -> Value:
    """ρ̂ = Σe_t e_{t−1}/Σe_{t−1}²."""
    return (e[1:] @ e[:-1]) / (e[:-1] @ e[:-1])


def quasi_difference(z_t: Value, z_previous: Value, rho: Value) -> Value:
    """z*_t = z_t − ρz_{t−1}, whose errors are uncorrelated."""
    return z_t - rho * z_previous


def first_row(z_1: Value, rho: Value) -> Value:
    """z*₁ = √(1 − ρ²)z₁, whose error has the variance of the others."""
    return np.sqrt(1 - rho**2) * z_1

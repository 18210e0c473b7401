"""Formulas of the topic sse-minimization.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def s_xx(x: Value, x_bar: Value) -> Value:
    """S_xx = Σ(x_i − x̄)²."""
    return np.sum((x - x_bar) ** 2)


def s_xy(x: Value, y: Value, x_bar: Value, y_bar: Value) -> Value:
    """S_xy = Σ(x_i − x̄)(y_i − ȳ)."""
    return np.sum((x - x_bar) * (y - y_bar))


def slope(S_xy: Value, S_xx: Value) -> Value:
    """b₁ = S_xy/S_xx."""
    return S_xy / S_xx


def intercept(y_bar: Value, b_1: Value, x_bar: Value) -> Value:
    """b₀ = ȳ − b₁x̄."""
    return y_bar - b_1 * x_bar

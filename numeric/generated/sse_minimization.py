"""The least-squares line: `derive show sse-minimization`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def s_xx(x: Value, x_bar: Value) -> Value:
    """S_xx = Σ(xᵢ − x̄)², by its definition."""
    t1 = x - x_bar
    return t1 @ t1


def s_xy(x: Value, y: Value, x_bar: Value, y_bar: Value) -> Value:
    """S_xy = Σ(xᵢ − x̄)(yᵢ − ȳ), by its definition."""
    return (x - x_bar) @ (y - y_bar)


def slope(S_xy: Value, S_xx: Value) -> Value:
    """b₁ = S_xy/S_xx, by the result “b_1”."""
    return S_xy / S_xx


def intercept(y_bar: Value, b_1: Value, x_bar: Value) -> Value:
    """b₀ = ȳ − b₁x̄, by the result “b_0”."""
    return y_bar - b_1 * x_bar

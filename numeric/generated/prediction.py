"""Prediction: `derive show prediction`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def mean_variance(sigma2: Value, h_0: Value) -> Value:
    """Var(ŷ₀) = σ²x₀′(X′X)⁻¹x₀, by the result “Var(mean) in matrices”.

    Here `sigma2` is σ², `h_0` is x₀′(X′X)⁻¹x₀.
    """
    return sigma2 * h_0


def new_variance(sigma2: Value, h_0: Value, w_0: Value) -> Value:
    """Var(y₀ − ŷ₀) = σ²(1/w₀ + x₀′(X′X)⁻¹x₀), by the result “Var(new) with a weight”.

    Here `sigma2` is σ², `h_0` is x₀′(X′X)⁻¹x₀.
    """
    return sigma2 * (1 / w_0 + h_0)

"""Formulas of the topic prediction.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def mean_variance(sigma2: Value, h_0: Value) -> Value:
    """Var ŷ₀ = σ²h₀, where h₀ = x₀′(X′X)⁻¹x₀."""
    return sigma2 * h_0


def new_variance(sigma2: Value, h_0: Value, w_0: Value) -> Value:
    """Var(y₀ − ŷ₀) = σ²(1/w₀ + h₀)."""
    return sigma2 * (1 / w_0 + h_0)

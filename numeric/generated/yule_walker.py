"""Formulas of the topic yule-walker.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Solve, Value


def autocovariance(lagged_products: Value, n: Value) -> Value:
    """γ̂_k = (1/n)Σ(x_t − x̄)(x_{t+k} − x̄), given the sum."""
    return lagged_products / n


def coefficients(gamma: Value, solve: Solve) -> Value:
    """φ = Γ⁻¹γ, where solve(v) = Γ⁻¹v."""
    return solve(gamma)


def noise_variance(gamma_0: Value, phi: Value, gamma: Value) -> Value:
    """σ² = γ₀ − φ′γ."""
    return gamma_0 - phi @ gamma


def covariance(sigma2: Value, n: Value, identity: Value, solve: Solve) -> Value:
    """Cov φ̂ ≈ σ²Γ⁻¹/n, where solve(v) = Γ⁻¹v."""
    return sigma2 * solve(identity) / n

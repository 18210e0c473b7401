"""The Yule–Walker equations: `derive show yule-walker`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Solve, Value


def autocovariance(lagged_products: Value, n: Value) -> Value:
    """γ̂ₖ = (1/n)Σₜ₌₁ⁿ⁻ᵏ(xₜ − x̄)(xₜ₊ₖ − x̄), by the result “sample autocovariance”.

    Here `lagged_products` is Σₜ₌₁ⁿ⁻ᵏ(xₜ − x̄)(xₜ₊ₖ − x̄).
    """
    return 1 / n * lagged_products


def autocorrelation(gamma_k: Value, gamma_0: Value) -> Value:
    """ρₖ = γₖ/γ₀, by its definition.

    Here `gamma_k` is γₖ, `gamma_0` is γ₀.
    """
    return gamma_k / gamma_0


def coefficients(gamma: Value, solve: Solve) -> Value:
    """φ = Γ⁻¹γ, by the result “phi”.

    Here `solve(v)` is Γ⁻¹v.
    """
    return solve(gamma)


def noise_variance(gamma_0: Value, phi: Value, gamma: Value) -> Value:
    """σ² = γ₀ − φ′γ, by the result “sigma^2”.

    Here `gamma_0` is γ₀.
    """
    return gamma_0 - phi @ gamma


def covariance(sigma2: Value, n: Value, identity: Value, solve: Solve) -> Value:
    """Var(φ̂) ≈ (σ²/n)Γ⁻¹, by the result “Cov(phi)”.

    Here `sigma2` is σ², `solve(v)` is Γ⁻¹v.
    """
    return sigma2 / n * solve(identity)

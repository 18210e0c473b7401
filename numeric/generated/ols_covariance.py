"""Formulas of the topic ols-covariance.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Solve, Value


def covariance(sigma2: Value, identity: Value, solve: Solve) -> Value:
    """Cov β̂ = σ²(X′X)⁻¹, where solve(v) = (X′X)⁻¹v."""
    return sigma2 * solve(identity)

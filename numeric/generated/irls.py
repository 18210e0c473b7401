"""Formulas of the topic irls.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Solve, Value


def covariance(identity: Value, solve: Solve) -> Value:
    """Cov β̂ ≈ (−∇²ℓ)⁻¹, where solve(v) = (−∇²ℓ)⁻¹v."""
    return solve(identity)

"""Iteratively reweighted least squares: `derive show irls`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Solve, Value


def covariance(identity: Value, solve: Solve) -> Value:
    """Var(β̂) ≈ (X′WX)⁻¹, by the result “Cov(beta)”.

    Here `solve(v)` is (X′WX)⁻¹v.
    """
    return solve(identity)

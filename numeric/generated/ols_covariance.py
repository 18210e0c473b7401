"""The covariance of the least-squares estimator: `derive show ols-covariance`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Solve, Value


def covariance(sigma2: Value, identity: Value, solve: Solve) -> Value:
    """Var(β̂) = σ²(X′X)⁻¹, by the result “Cov(beta)”.

    Here `sigma2` is σ², `solve(v)` is (X′X)⁻¹v.
    """
    return sigma2 * solve(identity)

"""Multivariate regression: `derive show multivariate-regression`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def residual_covariance(E: Value, n: Value, p: Value) -> Value:
    """𝚺̂ = E′E/(n − p), by the result “residual covariance”."""
    return E.T @ E / (n - p)

"""Formulas of the topic multivariate-regression.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def residual_covariance(E: Value, n: Value, p: Value) -> Value:
    """Σ̂ = E′E/(n − p)."""
    return E.T @ E / (n - p)

"""Formulas of the topic normal-equations.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Solve, Value


def coefficients(Xty: Value, solve: Solve) -> Value:
    """β̂ = (X′X)⁻¹X′y, where solve(v) = (X′X)⁻¹v."""
    return solve(Xty)


def fitted(X: Value, b: Value) -> Value:
    """ŷ = Xβ̂."""
    return X @ b


def residuals(y: Value, X: Value, b: Value) -> Value:
    """e = y − Xβ̂."""
    return y - X @ b

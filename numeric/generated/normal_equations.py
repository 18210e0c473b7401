"""The normal equations: `derive show normal-equations`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Solve, Value


def coefficients(Xty: Value, solve: Solve) -> Value:
    """β̂ = (X′X)⁻¹X′y, by the result “beta”.

    Here `Xty` is X′y, `solve(v)` is (X′X)⁻¹v.
    """
    return solve(Xty)


def residuals(y: Value, X: Value, b: Value) -> Value:
    """e = y − Xβ̂, by its definition.

    Here `b` is β̂.
    """
    return y - X @ b

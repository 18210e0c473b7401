"""Partial regression: `derive show partial-regression`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def extra_sum(u: Value) -> Value:
    """SSE_R − SSE_F = y′Z̃Z̃′y, by the result “extra sum of squares” when (Z̃′Z̃)⁻¹ = I.

    Here `u` is Z̃′y.
    """
    return u @ u


def f_statistic(SS: Value, q: Value, MSE: Value) -> Value:
    """F = ((SSE_R − SSE_F)/q)/MSE, by the result “F”.

    Here `SS` is SSE_R − SSE_F.
    """
    return SS / q / MSE

"""The ANOVA identity: `derive show anova-identity`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def fitted(X: Value, b: Value) -> Value:
    """ŷ = Xβ̂, by its definition.

    Here `b` is β̂.
    """
    return X @ b


def error_sum(e: Value) -> Value:
    """SSE = e′e, by its definition."""
    return e @ e


def error_sum_from_products(yty: Value, b: Value, Xty: Value) -> Value:
    """SSE = e′e, by its definition.

    Here `yty` is y′y, `b` is β̂, `Xty` is X′y.
    """
    return yty - b @ Xty


def total_sum(SSR: Value, SSE: Value) -> Value:
    """SST = SSR + SSE, by the result “SST”."""
    return SSR + SSE

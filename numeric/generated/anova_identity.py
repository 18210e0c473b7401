"""Formulas of the topic anova-identity.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def error_sum(e: Value) -> Value:
    """SSE = e′e."""
    return e @ e


def error_sum_from_products(yty: Value, b: Value, Xty: Value) -> Value:
    """SSE = y′y − β̂′X′y."""
    return yty - b @ Xty


def total_sum(SSR: Value, SSE: Value) -> Value:
    """SST = SSR + SSE."""
    return SSR + SSE

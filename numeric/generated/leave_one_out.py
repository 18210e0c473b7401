"""Leaving one observation out: `derive show leave-one-out`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def deleted_error_sum(SSE: Value, e: Value, h: Value) -> Value:
    """SSE_{(i)} = SSE − eᵢ²/(1 − hᵢ), by the result “deleted SSE”."""
    return SSE - e**2 / (1 - h)


def cooks_distance(r: Value, h: Value, p: Value) -> Value:
    """Dᵢ = hᵢrᵢ²/(p(1 − hᵢ)), by the result “Cook's distance”."""
    return h * r**2 / (p * (1 - h))

"""The t and F statistics: `derive show t-and-f`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def pivot(b: Value, beta: Value, se: Value) -> Value:
    """t = (β̂ₖ − βₖ)/se(β̂ₖ), by the result “t”.

    Here `b` is β̂ₖ, `se` is se(β̂ₖ).
    """
    return (b - beta) / se


def lower_limit(b: Value, t: Value, se: Value) -> Value:
    """βₖ ≥ β̂ₖ − t∗ se(β̂ₖ), by the result “lower limit”.

    Here `b` is β̂ₖ, `t` is t∗, `se` is se(β̂ₖ).
    """
    return b - t * se


def upper_limit(b: Value, t: Value, se: Value) -> Value:
    """βₖ ≤ β̂ₖ + t∗ se(β̂ₖ), by the result “upper limit”.

    Here `b` is β̂ₖ, `t` is t∗, `se` is se(β̂ₖ).
    """
    return b + t * se

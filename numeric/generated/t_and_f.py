"""Formulas of the topic t-and-f.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def pivot(b: Value, beta: Value, se: Value) -> Value:
    """t = (b − β)/se(b)."""
    return (b - beta) / se


def interval(b: Value, t: Value, se: Value) -> Value:
    """b ∓ t·se(b)."""
    return b - t * se, b + t * se

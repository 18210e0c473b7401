"""Formulas of the topic leave-one-out.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def deleted_error_sum(SSE: Value, e: Value, h: Value) -> Value:
    """SSE_(i) = SSE − e_i²/(1 − h_ii)."""
    return SSE - e**2 / (1 - h)


def cooks_distance(r: Value, h: Value, p: Value) -> Value:
    """D_i = r_i² h_ii/(p(1 − h_ii))."""
    return r**2 * h / (p * (1 - h))

"""Formulas of the topic partial-regression.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def extra_sum(u: Value) -> Value:
    """The fall in SSE from adding columns: Σu_j², where u_j = q_j′y and X = QR."""
    return u @ u


def f_statistic(SS: Value, q: Value, MSE: Value) -> Value:
    """F = (SS/q)/MSE, where SS is the fall in SSE from q more columns."""
    return SS / (q * MSE)

"""Formulas of the topic error-variance.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def mean_square_error(SSE: Value, n: Value, p: Value) -> Value:
    """s² = SSE/(n − p)."""
    return SSE / (n - p)

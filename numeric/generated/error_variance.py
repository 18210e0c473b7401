"""Estimating the error variance: `derive show error-variance`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def mean_square_error(SSE: Value, n: Value, p: Value) -> Value:
    """MSE = SSE/(n − p), by the result “s^2”."""
    return SSE / (n - p)

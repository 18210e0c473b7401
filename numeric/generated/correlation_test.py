"""Formulas of the topic correlation-test.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def t_statistic(r: Value, unexplained: Value, n: Value) -> Value:
    """t = r√(n − 2)/√(1 − r²), where unexplained = 1 − r²."""
    return r * np.sqrt(n - 2) / np.sqrt(unexplained)

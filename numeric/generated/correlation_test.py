"""Testing a correlation: `derive show correlation-test`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def t_statistic(r: Value, unexplained: Value, n: Value) -> Value:
    """t = r √(n − 2)/√(1 − r²), by the result “t”.

    Here `unexplained` is 1 − r².
    """
    return r * np.sqrt(n - 2) / np.sqrt(unexplained)

"""Formulas of the topic chi-square.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def expected(R: Value, C: Value, n: Value) -> Value:
    """E_ij = R_i C_j/n."""
    return R * C / n


def statistic(O_ij: Value, E_ij: Value) -> Value:
    """χ² = Σ(O_ij − E_ij)²/E_ij."""
    return np.sum((O_ij - E_ij) ** 2 / E_ij)


def cramers_v(chi2: Value, n: Value, k: Value) -> Value:
    """V = √(χ²/(n(k − 1))), where k is the shorter side of the table."""
    return np.sqrt(chi2 / (n * (k - 1)))

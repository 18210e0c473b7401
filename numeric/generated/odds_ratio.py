"""Formulas of the topic odds-ratio.

Draft, to be replaced by generated code.
"""

import numpy as np

from numeric.primitives import Value


def odds_ratio(beta: Value) -> Value:
    """The odds ratio for one more unit: exp β."""
    return np.exp(beta)


def median_point(beta_0: Value, beta_1: Value) -> Value:
    """p = 1/2 at x = −β₀/β₁."""
    return -beta_0 / beta_1


def in_base(beta: Value, base: Value) -> Value:
    """The coefficient of the log-odds to another base: β/log(base)."""
    return beta / np.log(base)

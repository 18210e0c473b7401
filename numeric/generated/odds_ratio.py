"""Odds and the odds ratio: `derive show odds-ratio`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def odds_ratio(beta_1: Value) -> Value:
    """odds(x + 1)/odds(x) = exp(β₁), by the result “odds ratio”."""
    return np.exp(beta_1)


def median_point(beta_0: Value, beta_1: Value) -> Value:
    """x = −β₀/β₁, by the result “median point”."""
    return -(beta_0 / beta_1)


def in_base(beta_1: Value, base: Value) -> Value:
    """α₁ = β₁/log b, by the result “other base”.

    Here `base` is b.
    """
    return beta_1 / np.log(base)

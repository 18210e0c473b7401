"""Weighted and generalized least squares: `derive show weighted-least-squares`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def weighted(y: Value, w: Value) -> Value:
    """yᵢ∗ = (√wᵢ)yᵢ, by the result “transformed response”."""
    return np.sqrt(w) * y

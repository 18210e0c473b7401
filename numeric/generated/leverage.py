"""Leverage: `derive show leverage`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def leverage(X: Value) -> Value:
    """hᵢ = xᵢ′xᵢ, by the result “h_ii in matrices” when (X′X)⁻¹ = I."""
    return np.einsum("ij,ij->i", X, X)


def standardized(e: Value, h: Value, s: Value) -> Value:
    """rᵢ = eᵢ/(s √(1 − hᵢᵢ)), by the result “standardized residual”."""
    return e / (s * np.sqrt(1 - h))

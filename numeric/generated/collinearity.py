"""Collinearity: `derive show collinearity`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def variance_inflation(S: Value, c: Value) -> Value:
    """VIFⱼ = Sⱼⱼcⱼⱼ, by the result “VIF from the inverse”."""
    return S * c

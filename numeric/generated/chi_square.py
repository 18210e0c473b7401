"""The chi-square test of independence: `derive show chi-square`.

Written by `derive generate`. Do not edit.
"""

import numpy as np

from numeric.primitives import Value


def expected(R: Value, C: Value, N: Value) -> Value:
    """Eᵢⱼ = RᵢCⱼ/N, by the result “expected count”."""
    return R * C / N


def statistic(observed: Value, expected: Value) -> Value:
    """X² = Σᵢ₌₁ᵏ Σⱼ₌₁ᵐ((Oᵢⱼ − Eᵢⱼ)²/Eᵢⱼ), by the result “chi^2”.

    Here `observed` is Oᵢⱼ, `expected` is Eᵢⱼ.
    """
    return ((observed - expected) ** 2 / expected).sum(axis=1).sum()


def cramers_v(chi2: Value, N: Value, k: Value) -> Value:
    """V = √(X²/(N(k − 1))), by the result “V”.

    Here `chi2` is X².
    """
    return np.sqrt(chi2 / (N * (k - 1)))

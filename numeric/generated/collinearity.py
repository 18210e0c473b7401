"""Formulas of the topic collinearity.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def variance_inflation(S_jj: Value, c_jj: Value) -> Value:
    """VIF_j = 1/(1 − R_j²) = S_jj c_jj, where c_jj = [(X′X)⁻¹]_jj."""
    return S_jj * c_jj

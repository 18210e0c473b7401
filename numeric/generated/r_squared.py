"""Formulas of the topic r-squared.

Draft, to be replaced by generated code.
"""

from numeric.primitives import Value


def r_squared(SSR: Value, SST: Value) -> Value:
    """R² = SSR/SST."""
    return SSR / SST


def adjusted(SSE: Value, SST: Value, df_E: Value, df_T: Value) -> Value:
    """adjusted R² = 1 − (SSE/df_E)/(SST/df_T)."""
    return 1 - SSE * df_T / (SST * df_E)

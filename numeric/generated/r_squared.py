"""The coefficient of determination: `derive show r-squared`.

Written by `derive generate`. Do not edit.
"""

from numeric.primitives import Value


def r_squared(SSR: Value, SST: Value) -> Value:
    """R² = SSR/SST, by the result “R^2”."""
    return SSR / SST


def adjusted(SSE: Value, SST: Value, df_E: Value, df_T: Value) -> Value:
    """R_adj² = 1 − (SSE/df_E)/(SST/df_T), by the result “adjusted R^2”."""
    return 1 - SSE / df_E / (SST / df_T)

"""Tail areas and quantiles. SciPy is slow to import, so it waits until one is asked for."""

from numeric.inputs import proportion
from numeric.primitives import Value


def two_sided(statistic: Value, df: float | None) -> Value:
    """P(|T| > |statistic|) for Student's t, or for the normal law if df is None."""
    from scipy import special

    lower = -abs(statistic)
    return 2 * (special.ndtr(lower) if df is None else special.stdtr(df, lower))


def critical_value(level: float, df: float | None) -> float:
    from scipy import special

    tail = (1 - proportion(level, "The confidence level")) / 2
    return -float(special.ndtri(tail) if df is None else special.stdtrit(df, tail))


def f_tail(statistic: float, df_above: int, df_below: int) -> float:
    from scipy import special

    return float(special.fdtrc(df_above, df_below, statistic))


def chi_square_tail(statistic: float, df: int) -> float:
    from scipy import special

    return float(special.chdtrc(df, statistic))

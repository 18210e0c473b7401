"""Numbers as a worked example writes them: in full where that is short, and otherwise rounded."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from derive.core.expr import Expr, Neg, Num

DIGITS = 6
MOST_DIGITS = 15
_LONGEST_EXACT = 10
_MOST_DECIMALS = 6
# What float64 arithmetic may have done to a number that has few digits.
_NOISE = 1e-13
_CANCELLED = 1e-10


def are_equal(value: Any, other: Any) -> Any:
    """But for rounding error, entry by entry."""
    return np.abs(value - other) <= _NOISE * np.abs(value)


def is_short(value: float) -> bool:
    """Whether the number can be written out exactly."""
    is_whole = abs(value) < 1e15 and value == round(value)
    return bool(is_whole or are_equal(value, float(f"{value:.{_LONGEST_EXACT}g}")))


def short_fraction(value: float) -> Fraction | None:
    ratio = Fraction(value).limit_denominator(99)
    return ratio if abs(ratio.numerator) < 1000 and are_equal(value, float(ratio)) else None


def _digits(value: float, digits: int) -> str:
    """Without a sign. A whole part is never rounded, unless it takes an exponent."""
    size = abs(value)
    if is_short(size):
        digits = MOST_DIGITS if size == round(size) else _LONGEST_EXACT
    if size and not 1e-5 <= size < 1e15:
        mantissa, exponent = f"{size:.{min(digits, MOST_DIGITS - 2) - 1}e}".split("e")
        return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
    return f"{Decimal(f'{size:.{max(digits, len(str(int(size))))}g}'):f}"


def numeral(value: float, digits: int = DIGITS) -> Expr:
    text = _digits(value, digits)
    number = Num(Fraction(text), text)
    return Neg(number) if value < 0 else number


def written(value: float, digits: int = DIGITS) -> str:
    if not math.isfinite(value):
        return "undefined"
    return "−" * bool(value < 0) + _digits(value, digits)


def in_words(value: float) -> str:
    """Rounded for a sentence."""
    if math.isfinite(value) and abs(value) < 1000:
        value = float(f"{value:.4g}")
    if 1000 <= abs(value) < 1e15:
        return format(round(value), "," * bool(abs(value) >= 10_000)).replace("-", "−")
    return written(value, 4)


def in_column(values: Sequence[float], *, each: bool = False) -> list[str]:
    """With one count of decimals, so that the points line up. `each` keeps small digits."""
    finite = np.array([value for value in values if math.isfinite(value)] or [0.0])
    size = float(np.abs(finite).max())
    if size and not 1e-4 <= size < 1e15:
        return [written(value, 4) for value in values]
    # Numbers that differ only far to the right keep the digits in which they differ.
    gaps = np.diff(np.unique(finite))
    gaps = gaps[gaps > 1e-11 * size]
    scale = min(size, 1e3 * float(np.median(gaps))) if len(gaps) else size
    if each:
        scale = min(size, 10 * float(np.abs(finite[finite != 0]).min(initial=size)))
    decimals = max(0, DIGITS - 1 - math.floor(math.log10(max(scale, 1e-9 * size) or 1)))
    exact = (
        count
        for count in range(min(decimals + 2, _MOST_DECIMALS) + 1)
        if np.abs(finite - finite.round(count)).max() <= _NOISE * size
    )
    decimals = next(exact, decimals)
    texts = (f"{round(v, decimals) + 0.0:.{decimals}f}" if math.isfinite(v) else "" for v in values)
    return [text.replace("-", "−") for text in texts]


def cancelled(value: Any, size: Any) -> Any:
    """0 in place of what is only the rounding error of terms of this size."""
    return np.where(np.abs(value) < _CANCELLED * size, 0.0, value)[()]


def total(terms: Any) -> Any:
    """The sum over the rows, which is 0 if the terms cancel to within their rounding.

    NaN marks a row that has no term, as the first has no lag.
    """
    found = cancelled(np.nansum(terms, axis=0), np.nansum(np.abs(terms), axis=0))
    return np.where(np.isnan(terms).all(axis=0), np.nan, found)[()]

"""Arrays with about 32 digits, each number the sum of two floats (Dekker's double-length form).

Rounding x¹⁰ to float64 costs a polynomial fit half its digits before any solver sees it.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from numeric.primitives import Array

_DECIMAL_DIGITS = 15  # decimals this short each have a float of their own
_EXACT_POWERS_OF_TEN = np.array([float(10**k) for k in range(23)])


@dataclass(frozen=True, eq=False)
class Extended:
    """The array high + low, where high is the nearest float64."""

    high: Array
    low: Array

    __array_ufunc__ = None  # so that array + Extended comes to __radd__

    @staticmethod
    def of(values: Numbers) -> Extended:
        """The values exactly as they are stored."""
        if isinstance(values, Extended):
            return values
        high = np.asarray(values, dtype=float)
        return Extended(high, np.zeros_like(high))

    @staticmethod
    @np.errstate(all="ignore")
    def from_decimals(column: ArrayLike) -> Extended:
        """The decimals of up to 15 digits that a column was read from: 0.1 becomes one tenth.

        If any value is no such decimal, the column was computed, and is taken as stored.
        """
        high = np.asarray(column, dtype=float)
        exponent = np.floor(np.log10(np.abs(high)))
        places = np.where(np.isfinite(exponent), _DECIMAL_DIGITS - 1 - exponent, 0)
        scale = _EXACT_POWERS_OF_TEN[np.clip(places, 0, 22).astype(int)]
        digits = np.rint(high * scale)
        if not np.array_equal(digits / scale, high, equal_nan=True):
            return Extended.of(high)
        scaled = _exact_product(high, scale)
        return Extended(high, _or_zero(((digits - scaled.high) - scaled.low) / scale))

    @staticmethod
    def column_stack(columns: Iterable[Numbers]) -> Extended:
        parts = [Extended.of(column) for column in columns]
        return Extended(
            np.column_stack([part.high for part in parts]),
            np.column_stack([part.low for part in parts]),
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.high.shape

    def __len__(self) -> int:
        return len(self.high)

    def __getitem__(self, index: Any) -> Extended:
        return Extended(self.high[index], self.low[index])

    def __neg__(self) -> Extended:
        return Extended(-self.high, -self.low)

    @np.errstate(all="ignore")
    def __add__(self, other: Numbers) -> Extended:
        other = Extended.of(other)
        high = self.high + other.high
        moved = high - self.high
        lost = (self.high - (high - moved)) + (other.high - moved)
        return _normalised(high, lost + (self.low + other.low))

    def __sub__(self, other: Numbers) -> Extended:
        return self + -Extended.of(other)

    def __rsub__(self, other: Numbers) -> Extended:
        return -self + other

    @np.errstate(all="ignore")
    def __mul__(self, other: Numbers) -> Extended:
        other = Extended.of(other)
        product = _exact_product(self.high, other.high)
        cross = self.high * other.low + self.low * other.high
        return _normalised(product.high, product.low + cross)

    __radd__ = __add__
    __rmul__ = __mul__

    @np.errstate(all="ignore")
    def __truediv__(self, other: Numbers) -> Extended:
        other = Extended.of(other)
        quotient = self.high / other.high
        return _normalised(quotient, (self - other * quotient).high / other.high)

    def __rtruediv__(self, other: Numbers) -> Extended:
        return Extended.of(other) / self

    def __pow__(self, exponent: int) -> Extended:
        if exponent < 0:
            return 1 / self**-exponent
        if exponent < 2:
            return self if exponent else Extended.of(np.ones_like(self.high))
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def __matmul__(self, other: Numbers) -> Extended:
        """This matrix times a vector or a matrix."""
        other = Extended.of(other)
        columns = self if other.high.ndim == 1 else self[:, :, None]
        zero = Extended.of(np.zeros((len(self), *other.shape[1:])))
        return sum((columns[:, j] * other[j] for j in range(len(other))), zero)

    def sqrt(self) -> Extended:
        root = np.sqrt(self.high)
        return _normalised(root, (self - _exact_product(root, root)).high / (2 * root))


Numbers: TypeAlias = ArrayLike | Extended
Values: TypeAlias = Array | Extended


def rounded(values: Values) -> Array:
    """The nearest float64 array."""
    return values.high if isinstance(values, Extended) else values


def less(values: Values, shift: Array | float, out: Array | None = None) -> Array:
    """values − shift as floats, with the digits that the subtraction brings to light."""
    difference: Array = np.subtract(rounded(values), shift, out=out)
    if isinstance(values, Extended):
        difference += values.low
    return difference


def _or_zero(low: Array) -> Array:
    """Infinities stay as float64 would have them, and do not turn into NaN."""
    return np.where(np.isfinite(low), low, 0.0)


def _normalised(high: Array, low: Array) -> Extended:
    low = _or_zero(low)
    total = high + low
    return Extended(total, _or_zero(low - (total - high)))


def _halves(values: Array) -> tuple[Array, Array]:
    spread = values * (2.0**27 + 1)
    upper = spread - (spread - values)
    return upper, values - upper


def _exact_product(a: Array, b: Array) -> Extended:
    (a_upper, a_lower), (b_upper, b_lower) = _halves(a), _halves(b)
    high = a * b
    lost = ((a_upper * b_upper - high) + a_upper * b_lower + a_lower * b_upper) + a_lower * b_lower
    return Extended(high, lost)

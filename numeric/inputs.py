"""Checks on arguments, and the data that a result keeps for later questions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from numeric.errors import InputError
from numeric.extended import Extended, Numbers, Values, rounded
from numeric.primitives import EPSILON, Array

INTERCEPT = "(Intercept)"
BLOCK_ROWS = 2048  # a block stays in cache; the exact cross products also rely on this size
MOST_COEFFICIENTS = 5000
# Beyond these sizes, sums of squares and their ratios leave the range of float64.
SMALLEST, LARGEST = 1e-75, 1e75
COMPUTED_ULPS = 30  # the rounding allowed for in a value that was computed, in units of EPSILON
_MUST_BE_FINITE = "Every value must be finite: drop or correct that row."
_MOST_BYTES_COPIED = 2**23
_CHECKSUM_ROWS = 1021  # a prime, so that rows which change places change the checksum

_Result = TypeVar("_Result")


def blocks(n: int, size: int = BLOCK_ROWS) -> Iterator[slice]:
    """Slices that cover n rows; no rows make one empty slice."""
    return (slice(start, start + size) for start in range(0, max(n, 1), size))


def floats(values: Numbers, name: str) -> Array:
    if isinstance(values, Extended):
        return values.high
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and np.ma.is_masked(values):
        raise InputError(f"'{name}' has masked values. Drop those rows first.")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"'{name}' must be an array of real numbers: {error}.") from None


def _reshaped(values: Numbers, high: Array) -> Values:
    return Extended(high, values.low.reshape(high.shape)) if isinstance(values, Extended) else high


def flat(array: Array, name: str, n: int | None = None) -> Array:
    """One column, of n rows if n is given."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"'{name}' must be one column, but its shape is {array.shape}.")
    if n is not None and len(array) != n:
        raise InputError(
            f"'{name}' has {len(array)} values for {n} rows. Give one value for each row."
        )
    return array


def column(values: Numbers, name: str, n: int | None = None) -> Array:
    """One column of finite floats."""
    array = flat(floats(values, name), name, n)
    require_all(np.isfinite(array), array, name, _MUST_BE_FINITE)
    return array


def response_column(values: Numbers, name: str, n: int) -> Values:
    return _reshaped(values, column(values, name, n))


def positive_weights(weights: ArrayLike | None, n: int) -> Array | None:
    if weights is None:
        return None
    array = column(weights, "weights", n)
    require_all(array > 0, array, "weights", "Weights must be positive; drop rows of weight 0.")
    return array


def require_varying(values: Array, name: str, lacks: str) -> float:
    """Refuses a column that is constant, or constant but for rounding. Returns its range."""
    least, most = values.min(), values.max()
    if not isfinite(least) or not isfinite(most):
        require_finite(values[:, None], [name])
    size = max(-least, most)
    require_in_range(size, name)
    if most - least <= 2 * COMPUTED_ULPS * EPSILON * size:
        raise InputError(f"'{name}' is constant, so it has no {lacks}.")
    return float(most - least)


def varying(values: Array, name: str, lacks: str) -> tuple[Array, float]:
    """The deviations and the mean of a column that is not constant."""
    spread = require_varying(values, name, lacks)
    mean = float(values.mean())
    deviations = values - mean
    if abs(mean) > spread:  # the rounding of so large a mean would show in the deviations
        rest = float(deviations.mean())
        deviations -= rest
        mean += rest
    return deviations, mean


def coded(labels: ArrayLike, name: str, n: int | None = None) -> tuple[Array, tuple[Any, ...]]:
    """The position of each label among the distinct ones, and those in sorted order."""
    array = flat(np.asarray(labels), name, n)
    if array.dtype.kind == "U" and not isinstance(labels, np.ndarray):
        array = flat(np.asarray(labels, object), name)  # or a NaN among words would become a word
    try:
        distinct = np.unique(array)
        if (distinct != distinct).any():
            raise TypeError
    except TypeError:
        raise InputError(f"'{name}' has missing or mixed labels. Drop or correct them.") from None
    return np.searchsorted(distinct, array), tuple(distinct.tolist())


def require_all(good: Array, values: Array, name: str, advice: str) -> None:
    if np.count_nonzero(good) < len(good):
        row = int(np.argmin(good))
        raise InputError(f"'{name}' is {values[row]:.15g} in row {row + 1}. {advice}")


def require_finite(matrix: Array, names: Sequence[str]) -> None:
    for rows in blocks(len(matrix), 2**16):
        finite = np.isfinite(matrix[rows])
        if not finite.all():
            j = int(np.argmin(finite.all(axis=0)))
            require_all(np.isfinite(matrix[:, j]), matrix[:, j], names[j], _MUST_BE_FINITE)


def require_in_range(size: float, name: str) -> None:
    if size and not SMALLEST <= size <= LARGEST:
        raise InputError(
            f"'{name}' has values of size {size:.1e}, outside {SMALLEST:.0e} to {LARGEST:.0e}. "
            "Change its units."
        )


def require_rows(n: int, needed: int, purpose: str) -> None:
    if n < needed:
        raise InputError(f"Too few rows for {purpose}: there are {n}, and it takes {needed}.")


def whole_number(value: object, name: str, least: int, most: int) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def proportion(value: float, name: str) -> float:
    if not 0 < value < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {value!r}: 95% is 0.95.")
    return value


def named(names: Sequence[str] | None, count: int, stem: str) -> tuple[str, ...]:
    if names is None:
        return (stem,) if count == 1 else tuple(f"{stem}{j + 1}" for j in range(count))
    if len(names) != count:
        raise InputError(f"There are {len(names)} names for {count} columns or parameters.")
    return tuple(map(str, names))


@dataclass(frozen=True, eq=False)
class Predictors:
    """The columns of a model, without the column of ones. Not yet known to be finite."""

    x: Values
    names: tuple[str, ...]
    intercept: bool

    @property
    def terms(self) -> tuple[str, ...]:
        return (INTERCEPT, *self.names) if self.intercept else self.names

    def require_finite(self) -> None:
        require_finite(rounded(self.x), self.names)

    def require_estimable(self, coefficients: int) -> None:
        if not coefficients:
            raise InputError("The model has no coefficient. Add a predictor or an intercept.")
        if coefficients > MOST_COEFFICIENTS:
            raise InputError(
                f"The model has {coefficients} coefficients; the limit is {MOST_COEFFICIENTS}."
            )
        require_rows(len(self.x), max(len(self.terms), 1), f"{len(self.terms)} coefficients")

    def new_rows(self, x: Numbers) -> Values:
        """Points to predict at. With several predictors, a flat list is one point."""
        high, p = floats(x, "x_new"), len(self.names)
        if high.ndim < 2:
            high = high.reshape((-1, 1) if p == 1 else (1, -1))
        if high.ndim != 2 or high.shape[1] != p:
            raise InputError(f"'x_new' must have {p} columns, but its shape is {high.shape}.")
        require_finite(high, self.names)
        return _reshaped(x, high)


def predictors(
    x: Numbers, names: Sequence[str] | None, intercept: bool = True, stem: str = "x"
) -> Predictors:
    high = floats(x, stem)
    if high.ndim == 1:
        high = high[:, None]
    if high.ndim != 2:
        raise InputError(f"'{stem}' must have shape (n,) or (n, p), not {high.shape}.")
    labels = getattr(x, "columns", None) if names is None else names
    return Predictors(_reshaped(x, high), named(labels, high.shape[1], stem), bool(intercept))


class Kept:
    """Data that a result reads later, safe from changes to the caller's array.

    Small arrays are copied. A large one is shared, with a checksum that is tested before each use.
    """

    def __init__(self, values: Values) -> None:
        parts = [values.high, values.low] if isinstance(values, Extended) else [values]
        shared = parts[0].nbytes > _MOST_BYTES_COPIED
        self._parts = parts if shared else [part.copy(order="K") for part in parts]
        self._checksum = _checksum(parts) if shared else None

    def read(self) -> Values:
        if self._checksum is not None and self._checksum != _checksum(self._parts):
            raise InputError(
                "The data were changed after the fit, and were too large to copy. "
                "Fit again, or fit a copy of the array."
            )
        return Extended(*self._parts) if len(self._parts) == 2 else self._parts[0]


def keep_during(values: Values, work: Callable[[], _Result]) -> tuple[Kept, _Result]:
    """Do some work that reads the values, while another thread takes their checksum."""
    if rounded(values).nbytes <= _MOST_BYTES_COPIED:
        return Kept(values), work()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        kept, result = pool.submit(Kept, values), work()
        return kept.result(), result


def _checksum(parts: Sequence[Array]) -> bytes:
    """The bits of every 1021st row, added up."""
    sums = []
    for part in parts:
        bits, rest = part.view(np.uint64), len(part) % _CHECKSUM_ROWS
        sums += [bits[:rest], bits[rest:].reshape(-1, _CHECKSUM_ROWS, *part.shape[1:]).sum(axis=0)]
    return b"".join(total.tobytes() for total in sums)

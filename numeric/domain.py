"""The data of a generated estimator: found by name, and checked against its model's domain."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.errors import NumericError

_TESTS: dict[str, Callable[..., Any]] = {
    "<": np.less,
    "<=": np.less_equal,
    "!=": np.not_equal,
    "=": np.isclose,
}
_BLOCK = 1 << 15


@dataclass(frozen=True)
class Conditions:
    """`tests` pairs a condition in words with its comparison. `sides` gives both sides of each."""

    tests: Sequence[tuple[str, str]] = ()
    sides: Callable[..., Sequence[Any]] = lambda *_: ()

    def fault(self, *values: Any) -> str:
        """The first condition that fails, with where it does; empty if all hold."""
        sides = self.sides(*values)
        for (words, sign), left, right in zip(self.tests, sides[::2], sides[1::2], strict=True):
            met = _TESTS[sign](left, right)
            if met.all():
                continue
            row = int(np.argmin(met))
            first, second = (np.broadcast_to(side, met.shape).flat[row] for side in (left, right))
            where = f"in row {row + 1}" if met.ndim else "here"
            return f"{words}; {where} that compares {first:.6g} with {second:.6g}"
        return ""


def read_inputs(
    data: Any, columns: Sequence[str], constants: Sequence[str], whole_numbers: Sequence[str]
) -> list[Any]:
    """Finite float columns of one length, then the constants. One column may be given bare."""
    if (not hasattr(data, "keys") and not hasattr(data, "columns")) or hasattr(data, "dtype"):
        if len(columns) + len(constants) > 1:
            raise NumericError(f"Give the data by name: {', '.join([*columns, *constants])}.")
        data = {columns[0]: data}
    values: list[Any] = []
    for name in (*columns, *constants):
        given = named(data, name, "The data have")
        value = numbers(name, given)
        if name in whole_numbers and getattr(given, "dtype", None) != np.int64:
            _check_whole(name, value)
        values.append(
            _column(name, value) if len(values) < len(columns) else _constant(name, value)
        )
    lengths = {name: len(value) for name, value in zip(columns, values, strict=False)}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise NumericError(f"The columns differ in length: {listed}.")
    return values


def read_start(
    start: Mapping[str, float] | Sequence[float], names: Sequence[str]
) -> NDArray[np.float64]:
    if isinstance(start, Mapping):
        start = [named(start, name, "The start has") for name in names]
    theta = np.atleast_1d(numbers("The start", start))
    if theta.shape != (len(names),):
        raise NumericError(f"The start needs one number for each of {', '.join(names)}.")
    return theta


def named(table: Any, name: str, owner: str) -> Any:
    """The entry called `name`, however it is punctuated: x_1, x1 or x_{1}."""
    keys = list(table.columns if hasattr(table, "columns") else table.keys())
    found = [name] if name in keys else [key for key in keys if _bare(key) == _bare(name)]
    if len(found) != 1:
        raise NumericError(f"{owner} no {name}, only {', '.join(map(str, keys)) or 'nothing'}.")
    return table[found[0]]


def _bare(name: object) -> str:
    return re.sub(r"[\\_{}\s]", "", str(name))


def numbers(name: str, given: Any) -> NDArray[np.float64]:
    try:
        if np.iscomplexobj(given):
            raise TypeError
        if isinstance(given, np.ma.MaskedArray):
            given = np.ma.filled(given.astype(float), np.nan)
        value = np.asarray(given, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise NumericError(f"{name} must hold real numbers only.") from None
    if not (finite := np.isfinite(value)).all():
        where = f" in row {np.argmin(finite) + 1}" if value.ndim else ""
        raise NumericError(f"{name} has a missing or infinite value{where}. Fix it or drop it.")
    return value


def _check_whole(name: str, value: NDArray[np.float64]) -> None:
    for first in range(0, value.size, _BLOCK):
        block = value.reshape(-1)[first : first + _BLOCK]
        if not (whole := np.rint(block) == block).all():
            row = int(np.argmin(whole))
            where = f" in row {first + row + 1}" if value.ndim else ""
            raise NumericError(f"{name} must be a whole number, but is {block[row]:g}{where}.")


def _column(name: str, value: NDArray[np.float64]) -> NDArray[np.float64]:
    if value.ndim != 1:
        raise NumericError(f"{name} must be a column, with one number for each row.")
    return value


def _constant(name: str, value: NDArray[np.float64]) -> np.float64:
    """A table gives a constant as a column with one value throughout."""
    if not value.size or value.min() != value.max():
        raise NumericError(f"{name} must be one number. If it varies by row, write {name}_i.")
    return np.float64(value.flat[0])

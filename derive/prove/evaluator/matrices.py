"""Matrices of scalars. A 1×1 matrix is always just its scalar."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import add, mul
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from derive.core.errors import OutOfReachError
from derive.prove.evaluator.functions import definite, power
from derive.prove.evaluator.limits import MOST_CELLS, MisfitError, UndefinedError, at_most, spend
from derive.prove.evaluator.reals import (
    NOUGHT,
    UNITY,
    Scalar,
    bounded,
    is_zero,
    reciprocal,
    settled_sign,
    sign,
)

Rows: TypeAlias = list[list[Scalar]]
_MOST_POWER = 1000
_MOST_BIT_STEPS = 200_000_000


@dataclass(frozen=True, slots=True)
class Matrix:
    rows: Rows


Value: TypeAlias = Matrix | Scalar


def matrix(rows: Rows) -> Value:
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else Matrix(rows)


def tabulate(height: int, width: int, cell: Callable[[int, int], Scalar]) -> Value:
    """The matrix whose entries, counted from 1, are given by `cell`."""
    if min(height, width) < 1:
        raise UndefinedError("a matrix has no rows or no columns")
    at_most(height * width, MOST_CELLS, "a matrix")
    rows = []
    for row in range(1, height + 1):
        spend(width)
        rows.append([cell(row, column) for column in range(1, width + 1)])
    return matrix(rows)


def identity(size: int) -> Value:
    return tabulate(size, size, lambda row, column: fmpq(int(row == column)))


def rows_of(value: Value) -> Rows:
    return value.rows if isinstance(value, Matrix) else [[value]]


def cells(value: Value) -> list[Scalar]:
    return [cell for row in rows_of(value) for cell in row]


def size_of(value: Value) -> tuple[int, int]:
    rows = rows_of(value)
    return len(rows), len(rows[0])


def scalar(value: Value) -> Scalar:
    if isinstance(value, Matrix):
        raise MisfitError(f"a {dimensions(value)} matrix stands where a number is needed")
    return value


def dimensions(value: Value) -> str:
    return "{}×{}".format(*size_of(value))


def entry(value: Value, place: Sequence[int]) -> Scalar:
    height, width = size_of(value)
    row, column = place if len(place) == 2 else (place[0], 1) if width == 1 else (1, place[0])
    if not (1 <= row <= height and 1 <= column <= width):
        raise UndefinedError("an index is outside its matrix")
    return rows_of(value)[row - 1][column - 1]


def each(function: Callable[[Scalar], Scalar], value: Value) -> Value:
    if isinstance(value, Matrix):
        spend(len(value.rows) * len(value.rows[0]))
        return Matrix([list(map(function, row)) for row in value.rows])
    return function(value)


def negated(value: Value) -> Value:
    return each(lambda cell: -cell, value) if isinstance(value, Matrix) else -value


def scaled(value: Value, factor: Scalar) -> Value:
    return each(lambda cell: cell * factor, value)


def plus(a: Value, b: Value) -> Value:
    if not isinstance(a, Matrix) and not isinstance(b, Matrix):
        return a + b
    if size_of(a) != size_of(b):
        raise MisfitError(f"a {dimensions(a)} matrix is added to a {dimensions(b)} one")
    spend(len(a.rows) * len(a.rows[0]))
    return Matrix([list(map(add, *pair)) for pair in zip(a.rows, b.rows, strict=True)])


def minus(a: Value, b: Value) -> Value:
    return plus(a, negated(b))


def transposed(value: Value) -> Value:
    return matrix([list(column) for column in zip(*rows_of(value), strict=True)])


def product(factors: Iterable[Value]) -> Value:
    """Neighbours are multiplied as soon as they conform, so y′y may stand beside any matrix."""
    number: Scalar = UNITY
    waiting: list[Matrix] = []
    for factor in factors:
        while (
            isinstance(factor, Matrix) and waiting and size_of(waiting[-1])[1] == len(factor.rows)
        ):
            factor = _times(waiting.pop().rows, factor.rows)
        if isinstance(factor, Matrix):
            waiting.append(factor)
        else:
            number = factor if number is UNITY else number * factor
    if len(waiting) > 1:
        first, second = map(dimensions, waiting[:2])
        raise MisfitError(f"a {first} matrix is multiplied by a {second} one")
    if not waiting:
        return number
    return waiting[0] if number is UNITY else scaled(waiting[0], number)


def _rational(rows: Rows, steps_per_cell: int) -> fmpq_mat | None:
    """For flint, if every entry is a fraction. Its work cannot be interrupted, so it is capped."""
    flat = [cell for row in rows for cell in row]
    if not all(type(cell) is fmpq for cell in flat):
        return None
    bits = sum(cell.height_bits() + 8 for cell in flat)
    at_most(bits * steps_per_cell, _MOST_BIT_STEPS, "a matrix")
    return fmpq_mat(rows)


def _times(a: Rows, b: Rows) -> Value:
    at_most(len(a) * len(b[0]), MOST_CELLS, "a matrix")
    spend(len(a) * len(b[0]))
    first, second = _rational(a, len(b[0])), _rational(b, len(a))
    if first is not None and second is not None:
        return matrix((first * second).tolist())
    columns = list(zip(*b, strict=True))

    def cell(row: int, column: int) -> Scalar:
        spend(len(b))
        return sum(map(mul, a[row - 1], columns[column - 1]), NOUGHT)

    return tabulate(len(a), len(columns), cell)


def square_rows(value: Value) -> Rows:
    height, width = size_of(value)
    if height != width:
        raise MisfitError(f"a {dimensions(value)} matrix stands where a square one is needed")
    return rows_of(value)


def trace(value: Value) -> Scalar:
    return sum((row[k] for k, row in enumerate(square_rows(value))), NOUGHT)


def _eliminate(rows: Rows) -> Scalar:
    """Gauss–Jordan elimination of the leading square, in place. Returns its determinant."""
    volume: Scalar = UNITY
    for k in range(len(rows)):
        pivot = next((r for r in range(k, len(rows)) if sign(definite(rows[r][k]))), None)
        if pivot is None:
            raise UndefinedError("a matrix is singular")
        rows[k], rows[pivot] = rows[pivot], rows[k]
        volume = volume * (rows[k][k] if pivot == k else -rows[k][k])
        clear_column(rows, k, k)
    return volume


def clear_column(rows: Rows, pivot: int, column: int) -> None:
    """Row operations that leave 1 at the pivot and 0 in the rest of its column."""
    scale = reciprocal(rows[pivot][column])
    rows[pivot] = lead = [cell * scale for cell in rows[pivot]]
    for r, row in enumerate(rows):
        if r != pivot and not is_zero(factor := row[column]):
            spend(len(row))
            rows[r] = [cell - factor * above for cell, above in zip(row, lead, strict=True)]


def determinant(value: Value) -> Scalar:
    rows = square_rows(value)
    if (exact := _rational(rows, len(rows) ** 2)) is not None:
        return exact.det()
    if len(rows) > 3:
        return _eliminate(list(rows))
    if len(rows) == 1:
        return rows[0][0]
    minors = (matrix([row[:k] + row[k + 1 :] for row in rows[1:]]) for k in range(len(rows)))
    return sum(rows[0][k] * determinant(minor) * (-1) ** k for k, minor in enumerate(minors))


def inverse(value: Value) -> Value:
    rows = square_rows(value)
    if (exact := _rational(rows, len(rows) ** 2)) is not None:
        try:
            return matrix(exact.inv().tolist())
        except ZeroDivisionError:
            raise UndefinedError("a matrix is singular") from None
    joined = [row + unit for row, unit in zip(rows, rows_of(identity(len(rows))), strict=True)]
    _eliminate(joined)
    return matrix([row[len(rows) :] for row in joined])


def matrix_power(value: Matrix, exponent: int) -> Value:
    at_most(abs(exponent), _MOST_POWER, "a power")
    size = len(square_rows(value))
    base = inverse(value) if exponent < 0 else value
    result = base if exponent else identity(size)
    for _ in range(abs(exponent) - 1):
        result = each(bounded, product((result, base)))
    return result


def joined(blocks: Sequence[Sequence[Value]]) -> Value:
    widths = [size_of(block)[1] for block in blocks[0]]
    rows: Rows = []
    for band in blocks:
        if [size_of(block) for block in band] != [(size_of(band[0])[0], w) for w in widths]:
            raise MisfitError("the blocks of a matrix do not line up")
        for parts in zip(*map(rows_of, band), strict=True):
            rows.append([cell for part in parts for cell in part])
    return matrix(rows)


def is_symmetric(value: Value) -> bool:
    return not any(map(settled_sign, cells(minus(value, transposed(value)))))


def definiteness(value: Value) -> int:
    """1 if symmetric and positive definite, 0 if only semidefinite, and otherwise −1."""
    if not is_symmetric(value):
        return -1
    rows, least = rows_of(value), 1
    while rows:
        (corner, *edge), rest = rows[0], [row[1:] for row in rows[1:]]
        side = settled_sign(corner)
        if side < 0 or (side == 0 and any(map(settled_sign, edge))):
            return -1
        least, scale = min(least, side), reciprocal(corner) if side else NOUGHT
        rows = [
            [cell - a * b * scale for cell, b in zip(row, edge, strict=True)]
            for row, a in zip(rest, edge, strict=True)
        ]
    return least


def diagonal(value: Value) -> Value:
    if size_of(value)[1] > 1:
        raise MisfitError(f"diag is given a {dimensions(value)} matrix, not a column")
    entries = cells(value)
    return tabulate(len(entries), len(entries), lambda r, c: entries[r - 1] if r == c else NOUGHT)


def diagonal_power(value: Matrix, exponent: Scalar) -> Value:
    """A fractional power such as W^½."""
    rows = square_rows(value)
    if not all(is_zero(x) for r, row in enumerate(rows) for c, x in enumerate(row) if r != c):
        raise OutOfReachError("a root of a matrix is worked out only if the matrix is diagonal")
    return diagonal(Matrix([[power(row[k], exponent)] for k, row in enumerate(rows)]))

"""Ways to move some coordinates so that equations hold. Each only proposes; the caller checks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_poly

from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.data import Data
from derive.prove.evaluator.duals import Dual
from derive.prove.evaluator.functions import power
from derive.prove.evaluator.limits import UndefinedError, spend
from derive.prove.evaluator.reals import (
    UNITY,
    Arithmetic,
    Scalar,
    ball,
    is_zero,
    reciprocal,
    sign,
    square_root,
)

Residuals: TypeAlias = Callable[[Data], list[Scalar]]
_NEWTON_STEPS, _MOST_HALVINGS, _MOST_DEGREE = 22, 6, 24
_NEARLY_SOLVED, _STEP, _SOLVED = (arb(2) ** -bits for bits in (30, 120, 220))


def linear_step(data: Data, keys: Sequence[Key], residuals: Residuals) -> Data:
    """The solution, if the equations are affine in `keys`, that moves the fewest of them."""
    start = residuals(data)
    rest, moves = start, dict[Key, Scalar]()
    basis: list[tuple[int, list[Scalar], dict[Key, Scalar]]] = []
    for key in keys:
        if not any(map(sign, rest)):
            break
        with suppress(UndefinedError):
            moved = residuals(data.changed({key: data[key] + 1}))
            column, recipe = _less(moved, start, UNITY), {key: UNITY}
            for pivot, other, its_recipe in basis:
                share = column[pivot] * reciprocal(other[pivot])
                column, recipe = _less(column, other, share), _mixed(recipe, its_recipe, share)
            place = next((row for row, x in enumerate(column) if sign(x)), None)
            if place is not None:
                basis.append((place, column, recipe))
                share = rest[place] * reciprocal(column[place])
                rest, moves = _less(rest, column, share), _mixed(moves, recipe, share)
    return data.changed({key: data[key] + move for key, move in moves.items()})


def _less(a: list[Scalar], b: list[Scalar], share: Scalar) -> list[Scalar]:
    spend(len(a))
    if len(a) != len(b):
        raise UndefinedError("the number of equations changes with the data")
    return a if is_zero(share) else [x - share * y for x, y in zip(a, b, strict=True)]


def _mixed(a: dict[Key, Scalar], b: dict[Key, Scalar], share: Scalar) -> dict[Key, Scalar]:
    return a if is_zero(share) else a | {key: a.get(key, 0) - share * x for key, x in b.items()}


def rescalings(data: Data, keys: Sequence[Key], residuals: Residuals) -> Iterator[Data]:
    """Solutions of a·tᵏ + b = 0 in a common factor t, as in Σw = 1, Σw² = 1 or n/θ = Σx."""

    def scaled(factor: Scalar) -> Data:
        return data.changed({key: data[key] * factor for key in keys})

    with suppress(UndefinedError):
        tables = [residuals(scaled(fmpq(t))) for t in (1, 2, 3)]
        once, twice, thrice = next(
            (row for row in zip(*tables, strict=False) if sign(row[0])), [0] * 3
        )
        for k in (1, 2, -1, -2):
            lead = (twice - once) * reciprocal(fmpq(2) ** k - 1)
            if not sign(thrice - once - lead * (fmpq(3) ** k - 1)):
                yield scaled(power(1 - once * reciprocal(lead), fmpq(1, k)))


@dataclass(frozen=True, slots=True)
class _Ratio(Arithmetic):
    """A rational function of the one coordinate that is being solved for."""

    top: fmpq_poly
    bottom: fmpq_poly

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, Dual):
            return other + self
        that = _as_ratio(other)
        return _reduced(self.top * that.bottom + that.top * self.bottom, self.bottom * that.bottom)

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, Dual):
            return other * self
        that = _as_ratio(other)
        return _reduced(self.top * that.top, self.bottom * that.bottom)

    def reciprocal(self) -> Scalar:
        return _Ratio(self.bottom, self.top)


def _as_ratio(x: Scalar) -> _Ratio:
    if isinstance(x, fmpq | int):
        return _Ratio(fmpq_poly([x]), fmpq_poly([1]))
    if not isinstance(x, _Ratio):
        raise UndefinedError("the equation is not rational")
    return x


def _reduced(top: fmpq_poly, bottom: fmpq_poly) -> Scalar:
    common = top.gcd(bottom)
    top, bottom = top // common, bottom // common
    if (degree := max(top.degree(), bottom.degree())) > _MOST_DEGREE:
        raise UndefinedError("the equation's degree is too high")
    return _Ratio(top, bottom) if degree else top[0] / bottom[0]


def roots(data: Data, key: Key, residuals: Residuals) -> Iterator[Data]:
    """Every solution in one coordinate, if the equations are rational in it. Exact ones first."""
    common = fmpq_poly()
    for x in residuals(data.changed({key: _Ratio(fmpq_poly([0, 1]), fmpq_poly([1]))})):
        common = common.gcd(_as_ratio(x).top)
    factors = [factor for factor, _ in common.factor()[1]] if common.degree() > 0 else []
    for factor in sorted(factors, key=fmpq_poly.degree):
        if factor.degree() == 1:
            found = [-factor[0] / factor[1]]
        elif factor.degree() == 2 and factor[1] == 0 and (square := -factor[0] / factor[2]) > 0:
            found = [square_root(square), -square_root(square)]
        else:
            counted: Any = factor.complex_roots()  # flint's stub leaves out the multiplicities
            found = [z.real for z, _ in counted if z.imag == 0]
        yield from (data.changed({key: x}) for x in found[:: -1 if data.plan.seed % 2 else 1])


def newton(data: Data, keys: Sequence[Key], residuals: Residuals) -> Data:
    """A root to 60 digits, by damped Gauss–Newton steps of the least relative size."""

    def misses(point: Data) -> arb_mat:
        return arb_mat([[ball(x).mid()] for x in residuals(point)])

    def nearer(moves: arb_mat) -> Iterator[tuple[Data, arb_mat]]:
        for halvings in range(_MOST_HALVINGS):
            goals = (ball(data[key]) + moves[k, 0] / 2**halvings for k, key in enumerate(keys))
            point = data.changed({key: x.mid() for key, x in zip(keys, goals, strict=True)})
            with suppress(UndefinedError):
                allowed = all(data.space.domain(key).allows(point[key]) for key in keys)
                if allowed and _size(found := misses(point)) < _size(miss):
                    yield point, found

    miss, correction = misses(data), None
    for _ in range(_NEWTON_STEPS):
        if _size(miss) < _SOLVED:
            return data.changed({key: data[key] + arb(0, _SOLVED) for key in keys})
        if correction is None or not _size(miss) < _NEARLY_SOLVED:
            correction = _correction(data, keys, miss, misses)
        if (step := next(nearer(-correction * miss), None)) is None:
            break
        data, miss = step
    raise UndefinedError("no solution was found")


def _size(column: arb_mat) -> arb:
    return sum((abs(x) for x in column.entries()), arb(0)).mid()


def _correction(
    data: Data, keys: Sequence[Key], miss: arb_mat, misses: Callable[[Data], arb_mat]
) -> arb_mat:
    """The matrix that takes residuals to moves. A tiny ridge lets equations repeat each other."""
    slopes = [
        ((misses(data.changed({key: data[key] + _STEP})) - miss) / _STEP).entries() for key in keys
    ]
    scales = [abs(ball(data[key])) + fmpq(1, 4) for key in keys]
    weighted = arb_mat([[x * w * w for x in row] for row, w in zip(slopes, scales, strict=True)])
    gram = arb_mat(slopes).transpose() * weighted
    for k in range(gram.nrows()):
        gram[k, k] += _STEP
    try:
        return (weighted * gram.mid().inv()).mid()
    except ZeroDivisionError:
        raise UndefinedError("no solution was found") from None

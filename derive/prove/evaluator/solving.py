"""Ways to move some coordinates so that equations hold. Each only proposes; the caller checks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from flint import arb, fmpq

from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.data import Data
from derive.prove.evaluator.functions import power
from derive.prove.evaluator.limits import UndefinedError, spend
from derive.prove.evaluator.reals import UNITY, Scalar, ball, is_zero, reciprocal, sign

Residuals: TypeAlias = Callable[[Data], list[Scalar]]
_NEWTON_STEPS = 25


def linear_step(
    data: Data, keys: Sequence[Key], residuals: Residuals, step: Scalar = UNITY
) -> Data:
    """The solution, if the equations are affine in `keys`, that moves the fewest of them."""
    start = residuals(data)
    rest, moves = start, dict[Key, Scalar]()
    basis: list[tuple[int, list[Scalar], dict[Key, Scalar]]] = []
    for key in keys:
        if not any(map(sign, rest)):
            break
        with suppress(UndefinedError):
            moved = residuals(data.changed({key: data[key] + step}))
            column, recipe = _less(moved, start, UNITY), {key: step}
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


def newton(data: Data, keys: Sequence[Key], residuals: Residuals) -> Data:
    """A root to about 70 digits, for equations with no exact solution such as a logistic score."""
    step, width = arb(2) ** -200, arb(0, arb(2) ** -240)

    def distance(point: Data) -> arb:
        try:
            return sum((abs(ball(x)) for x in residuals(point)), arb(0))
        except UndefinedError:
            return arb.pos_inf()

    data = data.changed({key: fmpq(1, 9 + place) for place, key in enumerate(keys)})
    for _ in range(_NEWTON_STEPS):
        if (before := distance(data)) < arb(2) ** -300:
            moved = [key for key in keys if isinstance(data[key], arb)]
            return data.changed({key: data[key] + width for key in moved})
        goal = linear_step(data, keys, residuals, step)
        moves = {key: goal[key] - data[key] for key in keys if goal[key] is not data[key]}
        trials = (
            data.changed({key: ball(data[key] + x / 2**k).mid() for key, x in moves.items()})
            for k in range(6)
        )
        if (closer := next((t for t in trials if distance(t) < before), None)) is None:
            break
        data = closer
    raise UndefinedError("no solution was found")

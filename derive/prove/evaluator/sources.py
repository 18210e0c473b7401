"""The independent random terms from which every law is built."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import comb, prod
from typing import TypeAlias

from flint import fmpq

from derive.core.errors import OutOfReachError
from derive.prove.evaluator.duals import Dual, standing_value
from derive.prove.evaluator.functions import whole_power
from derive.prove.evaluator.limits import UndefinedError
from derive.prove.evaluator.reals import (
    NOUGHT,
    UNITY,
    Scalar,
    ball,
    is_zero,
    reciprocal,
    sign,
    square_root,
)

_FAR = fmpq(1000)


@dataclass(frozen=True)
class Finite:
    """Each value with its probability."""

    table: tuple[tuple[Scalar, Scalar], ...]
    # A law picked to fit a variance that is being varied has meaningless higher moments.
    fitted_to_varied: bool = False

    def moment(self, order: int) -> Scalar:
        if order > 2 and self.fitted_to_varied:
            raise OutOfReachError("a higher moment is differentiated by the variance")
        return sum(chance * whole_power(value, order) for value, chance in self.table)

    @property
    def extremes(self) -> tuple[Scalar, ...]:
        return tuple(value for value, _ in self.table)


@dataclass(frozen=True)
class Normal:
    """Of mean 0."""

    variance: Scalar
    extremes = (-_FAR, NOUGHT, _FAR)

    def moment(self, order: int) -> Scalar:
        if order % 2:
            return NOUGHT
        return whole_power(self.variance, order // 2) * prod(range(1, order, 2))


@dataclass(frozen=True)
class Poisson:
    mean: Scalar
    extremes = (NOUGHT, UNITY, _FAR)

    def moment(self, order: int) -> Scalar:
        moments = [UNITY]
        for k in range(order):
            moments.append(self.mean * sum(comb(k, j) * m for j, m in enumerate(moments)))
        return moments[order]


@dataclass(frozen=True)
class Listed:
    """A law such as the exponential, of mean 0, known here by some of its central moments."""

    moments: Mapping[int, Scalar]
    extremes = ()

    def moment(self, order: int) -> Scalar:
        if order > 1 and order not in self.moments:
            raise OutOfReachError(f"moment number {order} of this law is not known")
        return self.moments.get(order, NOUGHT)


Source: TypeAlias = Finite | Normal | Poisson | Listed


def three_points(variance: Scalar, up: Scalar, down: Scalar) -> Finite:
    """A law of mean 0 on −`down`, 0 and `up` standard deviations; skewed unless they are equal."""
    spread = square_root(standing_value(variance))
    if not isinstance(spread, fmpq):
        spread = fmpq(ball(spread).upper().fmpq().ceil())  # keeps the values rational
    high, low = up * spread, down * spread
    share = variance * reciprocal(high + low)
    at_high, at_low = share * reciprocal(high), share * reciprocal(low)
    table = ((-low, at_low), (NOUGHT, 1 - at_low - at_high), (high, at_high))
    if any(sign(standing_value(chance)) not in (0, 1) for _, chance in table):
        raise UndefinedError("no law has these moments")
    return Finite(tuple(row for row in table if not is_zero(row[1])), isinstance(variance, Dual))

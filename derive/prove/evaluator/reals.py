"""Real numbers: exact fractions, exact multiples of a square root, and rigorous intervals."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpz

from derive.prove.evaluator.limits import MOST_BITS, UndefinedError, at_most

# An fmpq, a Surd or an arb; under a derivative also a Dual, and under E a Polynomial. They mix
# freely through Python's operators, which no static type describes.
Scalar: TypeAlias = Any

NOUGHT = fmpq(0)
UNITY = fmpq(1)
_TIGHT = arb(2) ** -170


class Arithmetic:
    """The operators that follow from +, × and the reciprocal."""

    __slots__ = ()

    def __add__(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def __mul__(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def reciprocal(self) -> Scalar:
        raise NotImplementedError

    def __radd__(self, other: Scalar) -> Scalar:
        return self + other

    def __rmul__(self, other: Scalar) -> Scalar:
        return self * other

    def __neg__(self) -> Scalar:
        return self * -UNITY

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


@dataclass(frozen=True, slots=True)
class Surd(Arithmetic):
    """`factor`·√`radicand`, irrational. It keeps r² and σ² exact."""

    factor: fmpq
    radicand: fmpz

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, Surd):
            ratio = other * self.reciprocal()
            if isinstance(ratio, fmpq):
                return self * (1 + ratio)
        elif isinstance(other, Arithmetic):
            return other + self
        return self if is_zero(other) else ball(self) + ball(other)

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, Surd):
            common = self.radicand.gcd(other.radicand)
            rest = self.radicand * other.radicand // common**2
            return _surd(self.factor * other.factor * common, rest)
        if isinstance(other, Arithmetic):
            return other * self
        if isinstance(other, arb):
            return ball(self) * other
        return _surd(self.factor * other, self.radicand)

    def reciprocal(self) -> Scalar:
        return Surd(1 / (self.factor * self.radicand), self.radicand)


def _surd(factor: fmpq, radicand: fmpz) -> Scalar:
    if factor == 0 or radicand.is_square():
        return factor * radicand.isqrt()
    return Surd(factor, radicand)


def ball(x: Scalar) -> arb:
    if isinstance(x, Surd):
        return arb(x.radicand).sqrt() * x.factor
    if isinstance(x, Arithmetic):
        raise UndefinedError("an unknown has no value")
    return x if isinstance(x, arb) else arb(x)


def is_zero(x: Scalar) -> bool:
    """Exactly zero, not merely too small to tell."""
    return not isinstance(x, Arithmetic) and bool(x == 0)


def sign(x: Scalar) -> int | None:
    """−1, 0 or 1; None for an interval around zero."""
    if isinstance(x, Surd):
        x = x.factor
    elif isinstance(x, Arithmetic):
        raise UndefinedError("an unknown has no sign")
    return 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else None


def settled_sign(x: Scalar) -> int:
    """The sign, where an interval within 10⁻⁵⁰ of zero counts as zero."""
    found = sign(x)
    if found is None and not abs(x) < _TIGHT:
        raise UndefinedError("too many digits are lost")
    return found or 0


def reciprocal(x: Scalar) -> Scalar:
    if isinstance(x, Arithmetic):
        return x.reciprocal()
    if not sign(x):
        raise UndefinedError("a denominator is zero")
    return 1 / x


def square_root(x: Scalar) -> Scalar:
    if sign(x) not in (0, 1):
        raise UndefinedError("a negative number is under a root")
    return _surd(fmpq(1, x.q), x.p * x.q) if isinstance(x, fmpq) else ball(x).sqrt()


def is_whole(x: Scalar) -> bool:
    return isinstance(x, fmpq) and x.q == 1


def whole(x: Scalar) -> int:
    if not is_whole(x):
        raise UndefinedError("an index or a size is not a whole number")
    return int(x.p)


def bounded(x: Scalar) -> Scalar:
    """`x`, unless it has grown past what is worth computing with."""
    if isinstance(x, fmpq):
        at_most(x.height_bits(), MOST_BITS, "a number")
    elif isinstance(x, Surd):
        bounded(x.factor)
    return x

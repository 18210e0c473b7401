"""Polynomials in numbered unknowns: random terms under E, or the variable of an integral."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from derive.prove.evaluator.duals import Dual
from derive.prove.evaluator.limits import at_most, spend
from derive.prove.evaluator.reals import UNITY, Arithmetic, Scalar, bounded, is_zero

# A monomial is one integer with a byte for each unknown's power, so multiplying is adding.
_BYTE = 8
_MOST_DEGREE = 64
_MOST_PRODUCTS = 400_000
_MOST_UNKNOWNS = 250


class NotPolynomialError(Exception):
    """These unknowns need definite values before the work can go on."""

    def __init__(self, unknowns: set[int]) -> None:
        self.unknowns = unknowns


@dataclass(frozen=True, slots=True)
class Polynomial(Arithmetic):
    """Never a constant. Its coefficients are real numbers."""

    terms: dict[int, Scalar]
    degree: int

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, Dual | Root):
            return other + self
        added, degree = (
            (other.terms, other.degree) if isinstance(other, Polynomial) else ({0: other}, 0)
        )
        terms = dict(self.terms)
        for monomial, factor in added.items():
            terms[monomial] = terms[monomial] + factor if monomial in terms else factor
        return _collected(terms, max(self.degree, degree))

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, Dual | Root):
            return other * self
        if not isinstance(other, Polynomial):
            return _collected({m: factor * other for m, factor in self.terms.items()}, self.degree)
        at_most(self.degree + other.degree, _MOST_DEGREE, "a moment")
        at_most(len(self.terms) * len(other.terms), _MOST_PRODUCTS, "a moment")
        terms: dict[int, Scalar] = {}
        for first, a in self.terms.items():
            spend(len(other.terms))
            bounded(a)
            for second, b in other.terms.items():
                monomial = first + second
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return _collected(terms, self.degree + other.degree)

    def reciprocal(self) -> Scalar:
        raise self.obstacle()

    def obstacle(self) -> NotPolynomialError:
        return NotPolynomialError({k for monomial in self.terms for k, _ in powers(monomial)})


@dataclass(frozen=True, slots=True)
class Root(Arithmetic):
    """`factor`·√`radicand`, put off in the hope that it is squared, as s is in E[s²]."""

    factor: Scalar
    radicand: Polynomial

    def __add__(self, other: Scalar) -> Scalar:
        raise self.obstacle()

    def __mul__(self, other: Scalar) -> Scalar:
        if not isinstance(other, Root):
            return Root(self.factor * other, self.radicand)
        if other.radicand is not self.radicand:
            raise self.obstacle()
        return self.radicand * self.factor * other.factor

    def reciprocal(self) -> Scalar:
        raise self.obstacle()

    def obstacle(self) -> NotPolynomialError:
        return self.radicand.obstacle()


def require_polynomial(x: Scalar) -> Scalar:
    if isinstance(x, Root):
        raise x.obstacle()
    if isinstance(x, Dual):
        require_polynomial(x.value)
        require_polynomial(x.slope)
    return x


def unknown(number: int) -> Polynomial:
    at_most(number, _MOST_UNKNOWNS, "a set of random terms")
    return Polynomial({1 << (_BYTE * number): UNITY}, 1)


def variable_of_integral(depth: int) -> Polynomial:
    """Numbered after all random terms, so that it is never taken for one."""
    return Polynomial({1 << (_BYTE * (_MOST_UNKNOWNS + 1 + depth)): UNITY}, 1)


def are_random(unknowns: Iterable[int]) -> bool:
    return max(unknowns, default=0) <= _MOST_UNKNOWNS


def powers(monomial: int) -> Iterator[tuple[int, int]]:
    """Each unknown of a monomial, with its power."""
    packed = monomial.to_bytes(monomial.bit_length() // _BYTE + 1, "little")
    return ((number, power) for number, power in enumerate(packed) if power)


def _collected(terms: dict[int, Scalar], degree: int) -> Scalar:
    kept = {monomial: c for monomial, c in terms.items() if not (monomial and is_zero(c))}
    return Polynomial(kept, degree) if any(kept) else kept.get(0, UNITY - 1)


def degree_of(x: Scalar) -> int:
    if isinstance(x, Dual):
        return max(degree_of(x.value), degree_of(x.slope))
    return x.degree if isinstance(x, Polynomial) else 0

"""Which signs a scalar can have, given the facts learnt so far."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from derive.algebra.field import Atom, Number, Scalar
from derive.core.context import Fact
from derive.core.expr import Call, Comparison, Const, Expr, Name, Pow, Sum, Sym

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

Signs: TypeAlias = frozenset[int]

ANY: Signs = frozenset({-1, 0, 1})
POSITIVE: Signs = frozenset({1})
NEGATIVE: Signs = frozenset({-1})
NULL: Signs = frozenset({0})
NONNEGATIVE: Signs = POSITIVE | NULL
NONPOSITIVE: Signs = NEGATIVE | NULL
NONZERO: Signs = POSITIVE | NEGATIVE
ALLOWED: dict[Comparison, Signs] = {
    "=": NULL, "!=": NONZERO, "<": NEGATIVE, "<=": NONPOSITIVE, ">": POSITIVE, ">=": NONNEGATIVE,
}  # fmt: skip
MAX_BOUNDS_COMBINED = 3


def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def plus(left: Signs, right: Signs) -> Signs:
    return frozenset(s for a in left for b in right for s in (ANY if a * b < 0 else {a or b}))


def raised(signs: Signs, power: int) -> Signs:
    return frozenset(s ** abs(power) for s in signs if s or power >= 0)


def sign_of(number: Number) -> Signs:
    return frozenset({(number > 0) - (number < 0)})


@dataclass(frozen=True)
class _Known:
    signs: Signs
    sources: frozenset[Fact]


class SignKnowledge:
    """Facts are kept about monic polynomials, and combined by substituting one bound at a time."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.field = algebra, algebra.field
        self.used: set[Fact] = set()
        self._known: dict[Scalar, _Known] = {}
        self._slacks: dict[Atom, Signs] = {}
        self._summands: list[tuple[Scalar, Scalar, Scalar]] = []
        self._answers: dict[tuple[Scalar, int], Signs] = {}

    def of(self, value: Scalar, depth: int = MAX_BOUNDS_COMBINED) -> Signs:
        if value.constant is not None:
            return sign_of(value.constant)
        if self._summands and not all(isinstance(self.field.exprs[a], Sym) for a in value.atoms):
            self._learn_from_summands()
        if (value, depth) not in self._answers:
            constant, factors = self.field.factors(value)
            signs = sign_of(constant)
            for factor, power in factors:
                signs = times(signs, raised(self._of_factor(factor, depth), power))
            if len(signs) > 1 and len(factors) > 1:
                signs &= self._of_undecided_together(value)
            self._answers[value, depth] = signs
        return self._answers[value, depth]

    def peek(self, value: Scalar) -> Signs:
        """The signs, for a question that no proof rests on: the facts used are not listed."""
        used = set(self.used)
        signs = self.of(value)
        self.used = used
        self._answers.clear()
        return signs

    def is_nonnegative(self, value: Scalar) -> bool:
        return self.of(value) <= NONNEGATIVE

    def is_positive(self, value: Scalar) -> bool:
        return self.of(value) == POSITIVE

    def is_nonzero(self, value: Scalar) -> bool:
        return self.of(value) <= NONZERO

    def is_between(self, value: Scalar, low: Scalar, high: Scalar) -> bool:
        return self.is_nonnegative(value - low) and self.is_nonnegative(high - value)

    def learn(self, value: Scalar, signs: Signs, source: Fact | None = None) -> None:
        if value.constant is not None:
            return
        sources = frozenset([source] if source else [])
        if len(signs) == 1 and signs != NULL and self.algebra.indices.is_whole(value):
            self.learn(value - next(iter(signs)), signs | NULL, source)
        if signs <= NONZERO:
            for factor, power in self.field.factors(value)[1]:
                if power > 0:
                    self._record(factor, NONZERO, sources)
        if signs != NONZERO:
            settled, rest = self._split(value)
            self._record(rest, times(signs, settled), sources)

    def learn_sum(self, total: Scalar, summand: Scalar, count: Scalar) -> None:
        """A sum has its summand's sign. That is worked out only if a question comes up."""
        self._summands.append((total, summand, count))

    def slack(self, signs: Signs, level: int) -> Scalar:
        """An unknown of which only the sign is known."""
        unknown = self.field.atom(Sym(Name("#slack", f"{level}{sorted(signs)}")))
        self._slacks[unknown.atoms[0]] = signs
        return unknown

    def _learn_from_summands(self) -> None:
        pending, self._summands = self._summands, []
        for total, summand, count in pending:
            signs = times(self.of(summand), self.of(count) & NONNEGATIVE)
            if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
                self.learn(total, signs)

    def _record(self, poly: Scalar, signs: Signs, sources: frozenset[Fact]) -> None:
        before = self._known.get(poly, _Known(ANY, frozenset()))
        if poly.constant is None and not before.signs <= signs:
            self._known[poly] = _Known(before.signs & signs, before.sources | sources)
            self._answers.clear()

    def _recalled(self, poly: Scalar) -> Signs:
        if (known := self._known.get(poly)) is None:
            return ANY
        self.used |= known.sources
        return known.signs

    def _split(self, value: Scalar) -> tuple[Signs, Scalar]:
        """The sign of the factors that have one strict sign, and the product of the others."""
        constant, factors = self.field.factors(value)
        settled, rest = sign_of(constant), self.field.one
        for factor, power in factors:
            signs = raised(self._of_factor(factor, 1), power)
            if signs in (POSITIVE, NEGATIVE):
                settled = times(settled, signs)
            else:
                rest *= factor ** (2 - power % 2)
        return settled, rest

    def _of_undecided_together(self, value: Scalar) -> Signs:
        settled, rest = self._split(value)
        return times(settled, self._recalled(rest))

    def _of_factor(self, poly: Scalar, depth: int) -> Signs:
        signs = NULL
        for powers, coefficient in poly.terms:
            term = sign_of(coefficient)
            for atom, power in powers:
                term = times(term, raised(self._of_atom(atom), power))
            if (signs := plus(signs, term)) == ANY:
                break
        if len(signs) > 1:
            signs &= self._recalled(poly)
        return signs if len(signs) == 1 or not depth else self._by_bounds(poly, signs, depth)

    def _by_bounds(self, poly: Scalar, signs: Signs, depth: int) -> Signs:
        """Write an atom as its bound plus a slack of known sign, and look again."""
        dummies = self.algebra.indices.dummies
        for bound, known in list(self._known.items()):
            # What holds of a summation index says nothing outside its sum, which may be empty.
            if known.signs >= NONZERO or not (bound.free & dummies.keys()) <= poly.free:
                continue
            if bound.as_atom is not None or not set(bound.atoms) & set(poly.atoms):
                continue
            for atom in reversed(bound.atoms):
                solution = bound.solved_for(atom) if atom in poly.atoms else None
                if solution and solution[0].constant is not None:
                    image = solution[1] + self.slack(known.signs, depth) / solution[0]
                    found = self.of(poly.replaced({atom: image}), depth - 1)
                    if not signs <= found:
                        signs &= found
                        self.used |= known.sources
                    if len(signs) == 1:
                        return signs
        return signs

    def _of_atom(self, atom: Atom) -> Signs:
        signs = self._slacks.get(atom) or self._by_kind(self.field.exprs[atom])
        return signs if len(signs) == 1 else signs & self._recalled(self.field.generator(atom))

    def _by_kind(self, expr: Expr) -> Signs:
        scalar = self.algebra.scalar
        match expr:
            case Const("pi") | Call("exp" | "Phi" | "trigamma"):
                return POSITIVE
            case Call("abs", (arg,)) | Pow(Call("abs", (arg,))):
                return raised(self.of(scalar(arg), 1), 2)
            case Call("delta"):
                return NONNEGATIVE
            case Call("factorial", (arg,)):
                return POSITIVE if self.is_positive(scalar(arg) + 1) else NONZERO
            case Call("log", (Call("abs", (arg,)),)):
                return self.of(scalar(arg) ** 2 - 1, 1)
            case Pow(base):
                return NONZERO if self.is_nonzero(scalar(base)) else ANY
            case Sum(body, _, low, high) if high != Const("infinity"):
                count = self.of(scalar(high) - scalar(low) + 1)
                signs = times(self.of(scalar(body), 1), count)
                return signs if signs <= NONNEGATIVE or signs <= NONPOSITIVE else ANY
        return self.algebra.matrices.signs_of_closed(expr)

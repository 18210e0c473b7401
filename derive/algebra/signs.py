"""Which signs a scalar can have, given the facts learnt so far."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, reduce
from typing import TYPE_CHECKING, TypeAlias

from derive.algebra.field import Atom, Monomial, Number, Scalar
from derive.core.context import Fact
from derive.core.expr import Call, Comparison, Const, Expr, Name, Pow, Sum, Sym
from derive.core.tree import walk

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


@cache
def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


@cache
def plus(left: Signs, right: Signs) -> Signs:
    return frozenset(s for a in left for b in right for s in (ANY if a * b < 0 else {a or b}))


@cache
def raised(signs: Signs, power: int) -> Signs:
    return frozenset(s ** abs(power) for s in signs if s or power >= 0)


def sign_of(number: Number) -> Signs:
    return POSITIVE if number.numerator > 0 else NEGATIVE if number else NULL


@dataclass(frozen=True)
class _Known:
    signs: Signs
    sources: frozenset[Fact]


@dataclass(frozen=True)
class _Bound:
    """A known polynomial, solved for one atom: atom = `root` + polynomial/`slope`."""

    poly: Scalar
    slope: Scalar
    root: Scalar


class SignKnowledge:
    """Facts are kept about monic polynomials, and combined by substituting one bound at a time."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.field = algebra, algebra.field
        self.used: set[Fact] = set()
        self._known: dict[Scalar, _Known] = {}
        self._bounds: dict[Atom, list[_Bound]] = {}
        self._slacks: dict[Atom, Signs] = {}
        self._summands: list[tuple[Scalar, Scalar, Scalar]] = []
        self._answers: dict[tuple[Scalar, int], _Known] = {}

    def of(self, value: Scalar, depth: int = MAX_BOUNDS_COMBINED) -> Signs:
        if value.constant is not None:
            return sign_of(value.constant)
        if (answer := self._answers.get((value, depth))) is None:
            with self.aside() as sources:
                signs = self._of_product(value, depth)
                if signs >= NONZERO and self._learn_from_summands(value):
                    signs = self._of_product(value, depth)
            answer = self._answers[value, depth] = _Known(signs, frozenset(sources))
        if answer.signs != ANY:
            self.used |= answer.sources
        return answer.signs

    def peek(self, value: Scalar) -> Signs:
        """The signs, for a question that no proof rests on: the facts used are not listed."""
        with self.aside():
            return self.of(value, 1)

    @contextmanager
    def aside(self) -> Iterator[set[Fact]]:
        """Collect the facts used inside, apart from those used so far."""
        outer, self.used = self.used, set()
        try:
            yield self.used
        finally:
            self.used = outer

    def _of_product(self, value: Scalar, depth: int) -> Signs:
        constant, factors = self.field.factors(value)
        signs = sign_of(constant)
        for factor, power in factors:
            signs = times(signs, raised(self._of_factor(factor, depth), power))
        if signs >= NONZERO and len(factors) > 1:
            settled, rest = self._split(value)
            signs &= times(settled, self._recalled(rest))
        return signs

    def has(self, value: Scalar, signs: Signs) -> bool:
        """Most answers lie near the surface; a full search would go on to sharpen them."""
        return any(self.of(value, depth) <= signs for depth in (0, 1, MAX_BOUNDS_COMBINED))

    def is_nonnegative(self, value: Scalar) -> bool:
        return self.has(value, NONNEGATIVE)

    def is_positive(self, value: Scalar) -> bool:
        return self.of(value) == POSITIVE

    def is_nonzero(self, value: Scalar) -> bool:
        return self.has(value, NONZERO)

    def is_between(self, value: Scalar, low: Scalar, high: Scalar) -> bool:
        index = value.as_atom
        if isinstance(index, Sym) and self.algebra.indices.dummies.get(index) == (low, high):
            return True
        return self.is_nonnegative(value - low) and self.is_nonnegative(high - value)

    def learn(self, value: Scalar, signs: Signs, source: Fact | None = None) -> None:
        self._learn(value, signs, frozenset([source] if source else []))

    def _learn(self, value: Scalar, signs: Signs, sources: frozenset[Fact]) -> None:
        if value.constant is not None:
            return
        if len(signs) == 1 and signs != NULL and self.algebra.indices.is_whole(value):
            self._learn(value - next(iter(signs)), signs | NULL, sources)
        if signs <= NONZERO:
            for factor, power in self.field.factors(value)[1]:
                if power > 0:
                    self._record(factor, NONZERO, sources)
        if signs != NONZERO:
            with self.aside() as others:
                settled, rest = self._split(value)
            self._record(rest, times(signs, settled), sources | others)

    def learn_index(self, index: Scalar, gaps: list[Scalar]) -> None:
        """The distances from a new index to its limits. They bear on no earlier answer."""
        answers, self._answers = self._answers, {}
        for gap in gaps:
            self.learn(gap, NONNEGATIVE)
        self._answers = {
            key: a for key, a in answers.items() if not {*index.atoms} & {*key[0].atoms}
        }

    def learn_sum(self, total: Scalar, summand: Scalar, count: Scalar) -> None:
        """A sum has its summand's sign. That is worked out only if a question comes up."""
        self._summands.append((total, summand, count))

    def slack(self, signs: Signs, level: int) -> Scalar:
        """An unknown of which only the sign is known."""
        unknown = self.field.atom(Sym(Name("#slack", f"{level}{sorted(signs)}")))
        self._slacks[unknown.atoms[0]] = signs
        return unknown

    def _learn_from_summands(self, value: Scalar) -> bool:
        sums = {atom for atom in value.atoms if not isinstance(self.field.exprs[atom], Sym)}
        pending = [entry for entry in self._summands if sums.intersection(entry[0].atoms)]
        self._summands = [entry for entry in self._summands if entry not in pending]
        for total, summand, count in pending:
            with self.aside() as sources:
                signs = times(self.of(summand), self.of(count) & NONNEGATIVE)
            if not signs >= NONZERO:
                self._learn(total, signs, frozenset(sources))
        return bool(pending)

    def _record(self, poly: Scalar, signs: Signs, sources: frozenset[Fact]) -> None:
        before = self._known.get(poly, _Known(ANY, frozenset()))
        if poly.constant is not None or before.signs <= signs:
            return
        self._known[poly] = _Known(before.signs & signs, before.sources | sources)
        self._answers = {key: a for key, a in self._answers.items() if len(a.signs) == 1}
        if before.signs >= NONZERO and not signs >= NONZERO and poly.as_atom is None:
            for atom in poly.atoms:
                solution = poly.solved_for(atom)
                if (
                    solution
                    and solution[0].constant is not None
                    and not self._is_logged(atom, poly)
                ):
                    self._bounds.setdefault(atom, []).append(_Bound(poly, *solution))

    def _is_logged(self, atom: Atom, poly: Scalar) -> bool:
        """The sign of log x comes from that of x − 1, so log x must not bound x."""
        others = (self.field.exprs[other] for other in poly.atoms if other != atom)
        logs = (expr for expr in others if isinstance(expr, Call) and expr.function == "log")
        return any(self.field.exprs[atom] in walk(log) for log in logs)

    def _recalled(self, poly: Scalar) -> Signs:
        if (known := self._known.get(poly)) is None:
            return ANY
        self.used |= known.sources
        return known.signs

    def _split(self, value: Scalar) -> tuple[Signs, Scalar]:
        """The sign of the factors that have one strict sign, and the product of the others."""
        constant, factors = self.field.factors(value)
        settled, rest = sign_of(constant), self.field.one
        found = [raised(self._of_factor(factor, 0), power) for factor, power in factors]
        # With one factor left open there is nothing to gain from searching for its sign.
        if sum(len(signs) > 1 for signs in found) > 1:
            found = [raised(self._of_factor(factor, 1), power) for factor, power in factors]
        for (factor, power), signs in zip(factors, found, strict=True):
            if signs in (POSITIVE, NEGATIVE):
                settled = times(settled, signs)
            else:
                rest *= factor ** (2 - power % 2)
        return settled, rest

    def _of_factor(self, poly: Scalar, depth: int) -> Signs:
        signs = NULL
        for powers, coefficient in poly.terms:
            if (signs := plus(signs, times(sign_of(coefficient), self._of_powers(powers)))) == ANY:
                break
        if len(signs) > 1:
            signs &= self._recalled(poly)
        return signs if len(signs) == 1 or not depth else self._by_bounds(poly, signs, depth)

    def _by_bounds(self, poly: Scalar, signs: Signs, depth: int) -> Signs:
        """Write an atom as its bound plus a slack of known sign, and look again."""
        if self._is_beyond_bounds(poly):
            return signs
        for atom in reversed(poly.atoms):
            for bound in self._bounds.get(atom, ()):
                if self._applies(bound.poly, atom, poly):
                    known = self._known[bound.poly]
                    image = bound.root + self.slack(known.signs, depth) / bound.slope
                    with self.aside() as sources:
                        found = self.of(poly.replaced({atom: image}), depth - 1)
                    if not signs <= found:
                        signs &= found
                        self.used |= known.sources | sources
                    if len(signs) == 1:
                        return signs
        return signs

    def _is_beyond_bounds(self, poly: Scalar) -> bool:
        """No bound merges terms that differ in an unbounded atom, so their signs must agree."""
        groups: dict[Monomial, Signs] = {}
        with self.aside():
            for powers, coefficient in poly.terms:
                unbounded = tuple(each for each in powers if each[0] not in self._bounds)
                if self._of_powers(unbounded) >= NONZERO:
                    return True
                term = times(sign_of(coefficient), self._of_powers(powers))
                groups[unbounded] = plus(groups.get(unbounded, NULL), term)
        settled = (signs for signs in groups.values() if not signs >= NONZERO)
        return reduce(plus, settled, NULL) >= NONZERO

    def _of_powers(self, powers: Monomial) -> Signs:
        signs = POSITIVE
        for atom, power in powers:
            signs = times(signs, raised(self._of_atom(atom), power))
        return signs

    def _applies(self, bound: Scalar, atom: Atom, poly: Scalar) -> bool:
        # What holds of a summation index says nothing outside its sum, which may be empty.
        if not (bound.free & self.algebra.indices.dummies.keys()) <= poly.free:
            return False
        # i ≤ n is a bound on i. As a bound on n it would only bring i in.
        indices = self.algebra.indices
        others = [self.field.exprs[other] for other in bound.atoms if other not in poly.atoms]
        brings_index = any(o in indices.whole and not indices.is_size(o) for o in others)
        return not (brings_index and indices.is_size(self.field.exprs[atom]))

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

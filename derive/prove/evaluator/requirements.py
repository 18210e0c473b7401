"""Everything that data must meet: the stated facts, and what the laws take for granted."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import prod

from flint import fmpq

from derive.core.context import Autoregression, IndependentRows, Law, RandomVector
from derive.core.expr import (
    ONE,
    ZERO,
    Comparison,
    Expr,
    Filled,
    N,
    Name,
    Pow,
    Relation,
    Sym,
    as_number,
)
from derive.core.tree import walk
from derive.prove.evaluator import matrices
from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.data import Domain, Space
from derive.prove.evaluator.functions import definite
from derive.prove.evaluator.laws import Outcome
from derive.prove.evaluator.limits import (
    MOST_OUTCOMES,
    MOST_TERMS,
    MisfitError,
    UndefinedError,
    at_most,
    spend,
)
from derive.prove.evaluator.matrices import Matrix, Value, cells, dimensions, size_of
from derive.prove.evaluator.polynomials import NotPolynomialError
from derive.prove.evaluator.reals import NOUGHT, UNITY, Scalar, settled_sign
from derive.prove.evaluator.scope import Bound, Scope
from derive.prove.evaluator.survey import Glossary, Mentions, is_plain

ALLOWED_SIGNS: Mapping[Comparison, tuple[int, ...]] = {
    "=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1),
}  # fmt: skip
# How far an index with an open end runs. Facts reach further, to cover a claim's lags.
_CLAIM_REACH, _FACT_REACH = 3, 7


def difference(left: Value, right: Value) -> Value:
    if size_of(left) != size_of(right):
        raise MisfitError(f"the left side is {dimensions(left)} and the right {dimensions(right)}")
    return matrices.minus(left, right)


def gap_of(relation: Relation, scope: Scope, bound: Bound) -> Value:
    return difference(scope.value(relation.left, bound), scope.value(relation.right, bound))


def compares(gap: Value, comparison: Comparison) -> bool:
    """Whether left − right is as claimed. Square matrices are ordered by definiteness."""
    allowed = ALLOWED_SIGNS[comparison]
    if comparison == "!=":
        return any(map(settled_sign, cells(gap)))
    if comparison != "=" and isinstance(gap, Matrix) and len(set(size_of(gap))) == 1:
        least = 0 if 0 in allowed else 1
        return matrices.definiteness(gap if 1 in allowed else matrices.negated(gap)) >= least
    return all(settled_sign(cell) in allowed for cell in cells(gap))


@dataclass(frozen=True, eq=False)
class Requirement:
    """`gap` compares with zero as stated, for every value of the indices."""

    gap: Callable[[Scope, Bound], Value]
    comparison: Comparison
    indices: tuple[Name, ...] = ()
    relation: Relation | None = None
    sizes_only: bool = False

    def holds_at(self, scope: Scope, bound: Bound) -> bool:
        try:
            return compares(self.gap(scope, bound), self.comparison)
        except (UndefinedError, MisfitError):
            return False


@dataclass(frozen=True)
class Needs:
    """What one claim adds to its context."""

    sizes: frozenset[Name]
    group_sizes: frozenset[Name]
    indices: frozenset[Name]
    averages: bool
    least_n: int


@dataclass
class Setting:
    space: Space
    requirements: list[Requirement] = field(default_factory=list)
    # Facts such as k ≥ 1 and i ≠ j, which choose among the values of the free indices.
    filters: list[Requirement] = field(default_factory=list)

    def assignments(
        self, scope: Scope, indices: tuple[Name, ...], *, of_fact: bool
    ) -> Iterator[Bound]:
        """Each way to give the indices values."""
        filters = [f for f in self.filters if set(f.indices) <= set(indices)]

        def extended(bound: Bound, rest: tuple[Name, ...]) -> Iterator[Bound]:
            spend(1)
            if rest:
                for value in self._span(scope, rest[0], bound, of_fact):
                    yield from extended({**bound, rest[0]: fmpq(value)}, rest[1:])
            elif all(f.holds_at(scope, bound) for f in filters):
                yield bound

        return extended({}, indices)

    def _span(self, scope: Scope, index: Name, bound: Bound, of_fact: bool) -> range:
        reach = _FACT_REACH if of_fact else _CLAIM_REACH
        if span := self.space.glossary.ranges.get(index):
            low, high = (scope.count(end, bound) if end else None for end in (span.low, span.high))
        else:
            extents = [scope.count(Sym(size)) for size in self.space.sizes]
            low, high = 1, max(extents, default=None)
        stated = self.space.domain(Key(index))
        if low is None:
            start = stated.low[0].ceil() if stated.low else min(0, high or 0) - reach
            low = int(start)
        if high is None:
            high = max(low, int(stated.low[0].ceil()) if stated.low else 0) + reach
        at_most(high - low, MOST_TERMS, "the range of an index")
        return range(low, high + 1)

    def is_later(self, requirement: Requirement, other: Requirement) -> bool:
        return self.requirements.index(requirement) > self.requirements.index(other)

    def breach(self, requirement: Requirement, scope: Scope) -> Bound | None:
        """The first values of its indices at which a requirement fails."""
        instances = self.assignments(scope, requirement.indices, of_fact=True)
        return next((bound for bound in instances if not requirement.holds_at(scope, bound)), None)


def ordered(names: set[Name] | frozenset[Name]) -> tuple[Name, ...]:
    return tuple(sorted(names, key=repr))


def background(glossary: Glossary) -> Mentions:
    """What the facts, the laws and the ranges mention."""
    context = glossary.context
    sides = [side for fact in context.facts for side in (fact.relation.left, fact.relation.right)]
    found = glossary.mentions(sides)
    found.include(glossary.of_laws())
    ends = glossary.mentions(end for r in context.ranges for end in (r.low, r.high) if end)
    found.in_sizes |= ends.plain
    return found


def setting_for(glossary: Glossary, needs: Needs) -> Setting:
    context = glossary.context
    stated = [fact.relation for fact in context.facts]
    implied = [relation for law in context.laws for relation in _implied(law)]
    domains: dict[tuple[Name, int], Domain] = {}
    for key, domain in _domains(glossary, [*stated, *implied], needs):
        domains[key] = domains.get(key, Domain()).within(domain)
    series = [law for law in context.laws if isinstance(law, Autoregression)]
    phis = [phi for law in series for phi in (*law.coefficients, law.coefficient) if phi]
    coefficients = frozenset(phi.name for phi in phis if isinstance(phi, Sym))
    setting = Setting(Space(glossary, ordered(needs.sizes), domains, coefficients))
    for relation in dict.fromkeys([*stated, *implied]):
        found = glossary.mentions((relation.left, relation.right))
        indices = (found.plain & needs.indices) | glossary.indices(found)
        sizes_only = found.names - glossary.definitions.keys() <= needs.sizes
        gap, comparison = partial(gap_of, relation), relation.comparison
        requirement = Requirement(gap, comparison, ordered(indices), relation, sizes_only)
        if indices - found.in_subscripts:
            setting.filters.append(requirement)
            continue
        setting.requirements.append(requirement)
        if needs.averages and comparison != "!=" and not found.names.isdisjoint(glossary.laws):
            surely = Requirement(partial(_surely, relation), ">", requirement.indices)
            setting.requirements.append(surely)
    setting.requirements += [r for law in context.laws for r in _existence(law, glossary)]
    setting.requirements.sort(key=lambda r: (not r.sizes_only, r.relation is None))
    return setting


def _implied(law: Law) -> Iterator[Relation]:
    spreads: list[Expr] = []
    match law:
        case IndependentRows(family="bernoulli" | "poisson"):
            yield from (Relation(mean, ">", ZERO) for mean in law.means)
            if law.family == "bernoulli":
                yield from (Relation(mean, "<", ONE) for mean in law.means)
        case IndependentRows():
            spreads = [moment for powers, moment in law.central if sum(powers) == max(powers) == 2]
        case Autoregression():
            spreads = [law.variance]
        case RandomVector(Sym(shape=(size, _))):
            yield from _deviations(law.covariance)
            comparison: Comparison = ">" if isinstance(law.covariance, Sym) else ">="
            yield Relation(law.covariance, comparison, Filled("zeros", (size, size)))
    for variance in spreads:
        yield from _deviations(variance)
        yield Relation(variance, ">", ZERO)


def _deviations(variance: Expr) -> Iterator[Relation]:
    for node in walk(variance):
        if isinstance(node, Pow) and isinstance(node.base, Sym) and node.base.name.base == "sigma":
            yield Relation(node.base, ">", ZERO)


def _domains(
    glossary: Glossary, relations: list[Relation], needs: Needs
) -> Iterator[tuple[tuple[Name, int], Domain]]:
    """Bounds that can be met as each number is drawn."""
    for size in needs.group_sizes:
        yield (size, 1), Domain(low=(UNITY, False), whole=True)
    yield (Name("sigma"), 0), Domain(low=(NOUGHT, True))
    yield (
        (N.name, 0),
        Domain(low=(fmpq(needs.least_n), False)) if N.name in needs.sizes else Domain(),
    )
    for law in glossary.context.laws:
        if isinstance(law, IndependentRows) and law.family in ("bernoulli", "poisson"):
            top = (UNITY, False) if law.family == "bernoulli" else None
            for column in law.columns:
                yield (column, int(bool(law.index))), Domain((NOUGHT, False), top, whole=True)
    for relation in relations:
        allowed = ALLOWED_SIGNS[relation.comparison]
        sides = (relation.left, relation.right)
        for name, other, upward in ((*sides, 1), (*sides[::-1], -1)):
            number = as_number(other)
            if number is None or not isinstance(name, Sym) or relation.comparison == "!=":
                continue
            indices = {i.name for i in name.indices if isinstance(i, Sym) and is_plain(i)}
            if name.shape is None and len(indices - needs.sizes) == len(name.indices):
                end = (fmpq(number.numerator, number.denominator), 0 not in allowed)
                low, high = (None if side in allowed else end for side in (-upward, upward))
                yield (name.name, len(name.indices)), Domain(low, high)


def _surely(relation: Relation, scope: Scope, bound: Bound) -> Scalar:
    """Positive if a fact about random names holds at every outcome, as it must under E.

    A fact on several rows, such as S_xx > 0, may fail by a tie: finite laws cannot avoid ties, and
    the slightest blur removes them.
    """
    chance = scope.chance

    def holds(fixed: Mapping[int, Scalar]) -> bool:
        try:
            gap = gap_of(relation, scope.under(Outcome(chance, fixed)), bound)
            tie = not any(settled_sign(definite(cell)) for cell in cells(gap))
            gap = matrices.each(definite, gap)
        except NotPolynomialError as obstacle:
            needed = sorted(obstacle.unknowns)
            values = [chance.sources[source].extremes for source in needed]
            at_most(prod(map(len, values)), MOST_OUTCOMES, "a table of outcomes")
            return all(
                holds({**fixed, **dict(zip(needed, v, strict=True))}) for v in product(*values)
            )
        return (tie and len(fixed) > 1) or compares(gap, relation.comparison)

    return UNITY if holds({}) else -UNITY


def _existence(law: Law, glossary: Glossary) -> Iterator[Requirement]:
    """That some law has the parameters drawn."""
    if isinstance(law, Autoregression):
        yield Requirement(lambda scope, _: scope.chance.autocovariance(law, 0), ">")
    if not isinstance(law, IndependentRows) or glossary.is_listed(law):
        return
    row = (1,) if law.index else ()

    def built(scope: Scope, _: Bound) -> Scalar:
        scope.chance.variable(law, Key(law.columns[-1], row))
        return UNITY

    def excess(powers: tuple[int, ...], moment: Expr, scope: Scope, _: Bound) -> Scalar:
        listed = scope.number(moment, {law.index.name: UNITY} if law.index else {})
        return scope.chance.central_moment(law, powers, row) - listed

    if len(law.columns) > 1:
        yield Requirement(built, ">")
    for powers, moment in law.central:
        if sum(powers) > 2 and not glossary.is_named(moment):
            yield Requirement(partial(excess, powers, moment), "=")

"""E, Var and Cov under one concrete law that the context allows.

Each random name is its mean plus a combination of independent sources. A polynomial in the sources
is averaged through their moments; anything else by going through the outcomes of a finite law.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from math import prod
from typing import TYPE_CHECKING

from flint import fmpq

from derive.core.context import Autoregression, IndependentRows, JointLaw, Law, RandomVector
from derive.core.errors import OutOfReachError
from derive.core.expr import Expr, Name
from derive.prove.evaluator import matrices
from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.duals import Dual, standing_value
from derive.prove.evaluator.functions import whole_power
from derive.prove.evaluator.limits import (
    MOST_OUTCOMES,
    MisfitError,
    UndefinedError,
    at_most,
    spend,
)
from derive.prove.evaluator.matrices import Value, each, entry, plus, scaled, size_of, transposed
from derive.prove.evaluator.polynomials import (
    NotPolynomialError,
    Polynomial,
    powers,
    require_polynomial,
    unknown,
)
from derive.prove.evaluator.reals import (
    NOUGHT,
    UNITY,
    Scalar,
    is_zero,
    reciprocal,
    settled_sign,
    whole,
)
from derive.prove.evaluator.sources import Finite, Listed, Normal, Poisson, Source, three_points

if TYPE_CHECKING:
    from derive.prove.evaluator.scope import Bound, Scope

_MOST_LAG = 200


@dataclass(frozen=True)
class Variable:
    """`centre` plus each numbered source times its loading."""

    centre: Scalar
    loadings: Mapping[int, Scalar]


@dataclass(frozen=True)
class Outcome:
    """The sources in `fixed` have come out so; the rest stay unknowns."""

    chance: Chance
    fixed: Mapping[int, Scalar] = field(default_factory=dict)

    def value(self, key: Key) -> Scalar:
        chance = self.chance
        law = chance.scope.glossary.laws[key.name]
        if isinstance(law, JointLaw):
            source = chance.table_of(law)
            if source not in self.fixed:
                raise NotPolynomialError({source})
            return chance.scope.free(_in_outcome(key, whole(self.fixed[source])))
        if isinstance(law, Autoregression) and key.name == law.noise:
            return chance.noise(law, key, self.value)
        variable = chance.variable(law, key)
        parts = (
            loading * (self.fixed[source] if source in self.fixed else unknown(source))
            for source, loading in variable.loadings.items()
        )
        return sum(parts, variable.centre)


def _in_outcome(key: Key, outcome: int) -> Key:
    return Key(key.name, key.indices, ("outcome", outcome, *key.part))


class Chance:
    """The laws of a context, with the parameters of one scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.sources: list[Source] = []
        self.variables: dict[Key, Variable] = {}
        self.tables: dict[JointLaw, int] = {}
        # For each set of correlated variables: its members, each with its own source's variance.
        self._groups: dict[object, list[tuple[Key, int, Scalar]]] = {}
        self._moments: dict[int, Scalar] = {0: UNITY}
        self._series: dict[Name, tuple[list[Scalar], list[Scalar]]] = {}
        self._random: Scope | None = None

    @property
    def random(self) -> Scope:
        self._random = self._random or self.scope.under(Outcome(self))
        return self._random

    def mean(self, expr: Expr, bound: Bound) -> Value:
        return self._weighted([(p, values[0]) for p, values in self._cases((expr,), bound, {})])

    def covariance(self, exprs: Sequence[Expr], bound: Bound) -> Value:
        cases = list(self._cases(exprs, bound, {}))
        if any(size_of(value)[1] > 1 for value in cases[0][1]):
            raise MisfitError("Var and Cov need numbers or column vectors")
        first, second = (self._weighted([(p, v[k]) for p, v in cases]) for k in (0, -1))
        joint = self._weighted([(p, _outer(v[0], v[-1])) for p, v in cases])
        return matrices.minus(joint, _outer(first, second))

    def _weighted(self, cases: list[tuple[Scalar, Value]]) -> Value:
        return reduce(plus, (scaled(each(self.average, value), p) for p, value in cases))

    def _cases(
        self, exprs: Sequence[Expr], bound: Bound, fixed: Mapping[int, Scalar], before: int = 1
    ) -> Iterator[tuple[Scalar, list[Value]]]:
        """The formulas as polynomials, in as few separate cases as that takes."""
        spend(20)
        scope = self.scope.under(Outcome(self, fixed)) if fixed else self.random
        try:
            values = [each(require_polynomial, scope.value(expr, bound)) for expr in exprs]
        except NotPolynomialError as obstacle:
            needed = sorted(obstacle.unknowns)
        else:
            yield UNITY, values
            return
        tables = [s.table for k in needed if isinstance(s := self.sources[k], Finite)]
        if len(tables) < len(needed):
            raise OutOfReachError("under a named law, only the means of polynomials are worked out")
        count = before * prod(map(len, tables))
        at_most(count, MOST_OUTCOMES, "a table of outcomes")
        for rows in product(*tables):
            chosen = {**fixed, **{k: value for k, (value, _) in zip(needed, rows, strict=True)}}
            weight = prod(chance for _, chance in rows)
            for chance, values in self._cases(exprs, bound, chosen, count):
                yield weight * chance, values

    def average(self, x: Scalar) -> Scalar:
        if isinstance(x, Dual):
            return self.average(x.value) + Dual(x.level, NOUGHT, UNITY) * self.average(x.slope)
        if not isinstance(x, Polynomial):
            return x
        spend(len(x.terms))
        total = NOUGHT
        for monomial, factor in x.terms.items():
            if monomial not in self._moments:
                self._moments[monomial] = prod(self._moment(*each) for each in powers(monomial))
            if not is_zero(moment := self._moments[monomial]):
                total = total + factor * moment
        return total

    def _moment(self, source: int, order: int) -> Scalar:
        (single,) = unknown(source).terms
        if single * order not in self._moments:
            self._moments[single * order] = self.sources[source].moment(order)
        return self._moments[single * order]

    def realised(self, key: Key) -> Scalar:
        """The value of a random name outside E."""
        law = self.scope.glossary.laws[key.name]
        if isinstance(law, Autoregression) and key.name == law.noise:
            return self.noise(law, key, self.scope.lookup)
        return self.scope.free(_in_outcome(key, 1) if isinstance(law, JointLaw) else key)

    def _added(self, source: Source) -> int:
        self.sources.append(source)
        return len(self.sources) - 1

    def table_of(self, law: JointLaw) -> int:
        """The source that picks one of the equally likely rows of a joint table."""
        if law not in self.tables:
            rows = whole(self.scope.free(Key(law.variables[0], (), ("outcomes",))))
            table = tuple((fmpq(row), fmpq(1, rows)) for row in range(1, rows + 1))
            self.tables[law] = self._added(Finite(table))
        return self.tables[law]

    def variable(self, law: Law, key: Key) -> Variable:
        if key not in self.variables:
            wanted = 0 if isinstance(law, IndependentRows) and law.index is None else 1
            if len(key.indices) != wanted or key.part:
                raise OutOfReachError("a random name is used in a shape that its law does not have")
            if isinstance(law, IndependentRows):
                self._add_row(law, key)
            elif isinstance(law, RandomVector):
                self._add_entries(law, key)
            elif isinstance(law, Autoregression):

                def between(a: Key, b: Key) -> Scalar:
                    return self.autocovariance(law, a.indices[0] - b.indices[0])

                self._extend(law.series, key, NOUGHT, between, key, "normal")
        return self.variables[key]

    def _extend(
        self,
        group: object,
        key: Key,
        centre: Scalar,
        covariance: Callable[[Key, Key], Scalar | None],
        choices: Key,
        family: str,
    ) -> None:
        """One more row of an LDL′ factorisation. What the law leaves open is in `choices`."""

        def chosen(*part: str | int) -> Scalar:
            return self.scope.free(choices._replace(part=part))

        members = self._groups.setdefault(group, [])
        loadings: dict[int, Scalar] = {}
        variances = {source: variance for _, source, variance in members}

        def shared(other: Mapping[int, Scalar]) -> Scalar:
            return sum(
                (x * other[k] * variances[k] for k, x in loadings.items() if k in other), NOUGHT
            )

        for place, (earlier, source, variance) in enumerate(members):
            spend(len(loadings) + 1)
            wanted = covariance(key, earlier)
            if wanted is None:
                loadings[source] = chosen("loading", place)
            elif not is_zero(rest := wanted - shared(self.variables[earlier].loadings)):
                loadings[source] = rest * reciprocal(variance)
        wanted = covariance(key, key)
        own = whole_power(chosen("spread"), 2) if wanted is None else wanted - shared(loadings)
        if (side := settled_sign(standing_value(own))) < 0:
            raise UndefinedError("no law has these covariances")
        if side:
            normal = family == "normal"
            law = Normal(own) if normal else three_points(own, chosen("up"), chosen("down"))
            loadings[source := self._added(law)] = UNITY
            members.append((key, source, own))
        elif isinstance(own, Dual):
            raise UndefinedError("a variance of zero is varied")
        self.variables[key] = Variable(centre, loadings)

    def _add_row(self, law: IndependentRows, key: Key) -> None:
        scope, row = self.scope, key.indices
        bound = {law.index.name: fmpq(row[0])} if law.index else {}
        listed = dict(law.central)

        def between(a: Key, b: Key) -> Scalar | None:
            moment = listed.get(tuple((c == a.name) + (c == b.name) for c in law.columns))
            return None if moment is None else scope.number(moment, bound)

        for column, formula in zip(law.columns, law.means, strict=True):
            if (member := Key(column, row)) in self.variables:
                continue
            mean = scope.number(formula, bound)
            if law.family in ("bernoulli", "poisson"):
                coin = Finite(((NOUGHT, 1 - mean), (UNITY, mean)))
                source = self._added(coin if law.family == "bernoulli" else Poisson(mean))
                self.variables[member] = Variable(NOUGHT, {source: UNITY})
            elif not law.family and scope.glossary.is_listed(law):
                known = {order: scope.number(moment, bound) for (order,), moment in law.central}
                self.variables[member] = Variable(mean, {self._added(Listed(known)): UNITY})
            else:
                choices = Key(column, () if law.identical else row)
                self._extend((law.columns, row), member, mean, between, choices, law.family)
            if column == key.name:
                return

    def _add_entries(self, law: RandomVector, key: Key) -> None:
        means, covariances = self.scope.value(law.mean), self.scope.value(law.covariance)
        entry(means, key.indices)
        for row in range(1, key.indices[0] + 1):
            if (member := Key(key.name, (row,))) not in self.variables:
                self._extend(
                    key.name,
                    member,
                    entry(means, (row,)),
                    lambda a, b: entry(covariances, a.indices + b.indices),
                    Key(key.name),
                    "normal" if law.normal else "",
                )

    def named_moment(self, key: Key) -> Scalar:
        law, orders = self.scope.glossary.moments[key.name]
        return self.central_moment(law, orders, key.indices or ((1,) if law.index else ()))

    def central_moment(
        self, law: IndependentRows, orders: tuple[int, ...], row: tuple[int, ...]
    ) -> Scalar:
        total = UNITY
        for column, order in zip(law.columns, orders, strict=True):
            if order:
                x = Outcome(self).value(Key(column, row))
                total = total * whole_power(x - self.average(x), order)
        return self.average(total)

    def noise(self, law: Autoregression, key: Key, series: Callable[[Key], Scalar]) -> Scalar:
        if len(key.indices) != 1:
            raise OutOfReachError("the noise of a series is used without its time")
        (time,) = key.indices
        lagged = enumerate(self._stationary(law)[0], 1)
        past = sum(phi * series(Key(law.series, (time - lag,))) for lag, phi in lagged)
        return series(Key(law.series, (time,))) - past

    def autocovariance(self, law: Autoregression, lag: int) -> Scalar:
        at_most(abs(lag), _MOST_LAG, "a lag")
        phis, gammas = self._stationary(law)
        while len(gammas) <= abs(lag):
            gammas.append(sum(phi * gammas[-j] for j, phi in enumerate(phis, 1)))
        return gammas[abs(lag)]

    def _stationary(self, law: Autoregression) -> tuple[list[Scalar], list[Scalar]]:
        """The coefficients, and γ₀ … γ_p from γ_k − Σ φ_j γ_|k−j| = σ² [k = 0]."""
        if law.series not in self._series:
            scope = self.scope
            phis = [scope.number(phi) for phi in law.coefficients]
            if law.coefficient is not None and not phis:
                at_most(order := scope.count(law.order), _MOST_LAG, "the order of a series")
                lags = range(1, order + 1)
                phis = [scope.number(law.coefficient, {law.lag.name: fmpq(j)}) for j in lags]
            size = len(phis) + 1
            system = matrices.rows_of(matrices.identity(size))
            for k, (j, phi) in product(range(size), enumerate(phis, 1)):
                system[k][abs(k - j)] -= phi
            units = [row[0] for row in matrices.rows_of(matrices.inverse(matrices.matrix(system)))]
            toeplitz = matrices.tabulate(size, size, lambda r, c: standing_value(units[abs(r - c)]))
            if matrices.definiteness(toeplitz) < 1:
                raise UndefinedError("the series is not stationary")
            variance = scope.number(law.variance)
            self._series[law.series] = (phis, [unit * variance for unit in units])
        return self._series[law.series]


def _outer(a: Value, b: Value) -> Value:
    return matrices.product((a, transposed(b)))

"""Running a simulation, and summing up what was drawn."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite, sqrt
from typing import Any

import numpy as np

from derive.contexts.building import reached, sides
from derive.core.context import Fact
from derive.core.errors import DeriveError
from derive.core.expr import Builtin, Expr, Name, Relation, Sym, call
from derive.notation.printer import pretty
from derive.teaching.simulating.intervals import Interval
from derive.teaching.simulating.moments import degree, proved_form
from derive.teaching.simulating.noise import Array
from derive.teaching.simulating.programs import evaluated, program
from derive.teaching.simulating.question import Question, is_random
from derive.teaching.simulating.sources import sources
from derive.teaching.simulating.values import Values

MOST_REPLICATIONS, MOST_NUMBERS = 10_000_000, 2_000_000_000
# A batch of this many numbers stays in the processor's cache.
_BATCH = 1 << 16
_KEPT_INTERVALS = 100
_HOLDS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


@dataclass(frozen=True)
class Estimate:
    value: float
    # Its standard error over repeated simulations.
    error: float


@dataclass(frozen=True)
class Derived:
    """A proved formula for a moment, and what it comes to at the true values."""

    relation: Relation
    value: float


@dataclass(frozen=True)
class Coverage:
    """How often the `links` all held, and how often each one failed."""

    links: tuple[Relation, ...]
    share: Estimate
    failures: tuple[float, ...]
    # For an interval about a fixed target: the first few, as rows of low end, target, high end.
    first: Array | None


@dataclass(frozen=True, eq=False)
class Experiment:
    question: Question
    values: Values
    seed: int
    # The statistic in each replication, NaN where it is undefined. For an event, 1 or 0.
    draws: Array
    # The names whose values mattered.
    used: frozenset[Name]
    interval: Interval | None
    coverage: Coverage | None

    @cached_property
    def defined(self) -> Array:
        is_defined = np.isfinite(self.draws)
        return self.draws if is_defined.all() else self.draws[is_defined]

    @cached_property
    def mean(self) -> Estimate:
        return _average(self.defined)

    @cached_property
    def variance(self) -> Estimate:
        squares, count = _average((self.defined - self.mean.value) ** 2), len(self.defined)
        return Estimate(squares.value * count / (count - 1), squares.error)

    @cached_property
    def derived_mean(self) -> Derived | None:
        return self._derived("E")

    @cached_property
    def derived_variance(self) -> Derived | None:
        return self._derived("Var")

    def _derived(self, moment: Builtin) -> Derived | None:
        statistic, context = self.question.statistic, self.question.context
        if statistic is None or degree(statistic, context) is None:
            return None
        if (formula := proved_form(call(moment, statistic), context)) is None:
            return None
        try:
            value = float(evaluated((formula,), context, self.values)[0])
        except DeriveError:  # It needs a moment that has no value here, or too much memory.
            return None
        relation = Relation(call(moment, statistic), "=", formula)
        return Derived(relation, value) if isfinite(value) else None


def run(
    question: Question, values: Values, replications: int, seed: int, interval: Interval | None
) -> Experiment:
    context, links = question.context, interval.links if interval else question.event
    statistics = () if question.statistic is None else (question.statistic,)
    compared = (links[0].left, *(link.right for link in links)) if links else ()
    code = program((*statistics, *compared), context)
    laws = sources(question, values, code.drawn, seed)
    compute = code.bound(values)
    cost = max(values.n**code.random_axes, sum(law.cost for law in laws))
    if cost * replications > MOST_NUMBERS:
        raise DeriveError(
            f"That takes {cost * replications:,} numbers, and the limit is {MOST_NUMBERS:,}. "
            f"Try a smaller n, or at most {MOST_NUMBERS // cost:,} replications."
        )
    for fact in question.assumed:
        _require(fact, question, values, seed)
    draws, held = np.empty(replications), np.empty((len(links), replications), dtype=bool)
    ends, size = np.empty((0, len(compared))), max(1, _BATCH // cost)
    for start in range(0, replications, size):
        count = min(size, replications - start)
        columns = {name: column for law in laws for name, column in law.draw(count).items()}
        results = [np.broadcast_to(result, count) for result in compute(columns)]
        batch, terms = slice(start, start + count), results[len(statistics) :]
        for place, link in enumerate(links):
            held[place, batch] = _HOLDS[link.comparison](terms[place], terms[place + 1])
        if statistics:
            draws[batch] = results[0]
        else:
            draws[batch] = np.where(np.isnan(sum(terms)), np.nan, held[:, batch].all(axis=0))
        if links and start < _KEPT_INTERVALS:
            ends = np.vstack([ends, np.column_stack(terms)])[:_KEPT_INTERVALS]
    is_defined = np.isfinite(draws)
    draws[~is_defined] = np.nan
    _require_usable(draws[is_defined], question)
    coverage = None
    if links:
        held = held[:, is_defined]
        is_interval = len(links) == 2 and not is_random(compared[1], context)
        failures = tuple(1 - held.mean(axis=1))
        coverage = Coverage(
            links, _average(held.all(axis=0)), failures, ends if is_interval else None
        )
    described = [*code.formulas, *(formula for law in laws for formula in law.formulas)]
    used = frozenset(use.name for use in reached(described, context) if isinstance(use, Sym))
    return Experiment(question, values, seed, draws, used, interval, coverage)


def _average(numbers: Any) -> Estimate:
    return Estimate(float(numbers.mean()), float(numbers.std(ddof=1)) / sqrt(len(numbers)))


def _require_usable(draws: Array, question: Question) -> None:
    shown = ", ".join(map(pretty, question.sides))
    if len(draws) < 2:
        raise DeriveError(
            f"{shown} is undefined in these samples: it divides by zero, overflows, or takes the "
            "root or logarithm of a negative number. Try a larger n, or other `values`."
        )
    if max(draws.max(), -draws.min()) > 1e70:
        raise DeriveError(f"{shown} goes beyond 1e70, too far to sum up. Try its logarithm.")


def _require(fact: Fact, question: Question, values: Values, seed: int) -> None:
    """The derived moments rely on the assumptions, so the samples must meet them."""
    formulas: tuple[Expr, ...] = sides(fact)
    try:
        code = program(formulas, question.context)
    except DeriveError:
        raise DeriveError(
            f"Samples cannot be drawn so that {pretty(fact.relation)}. Leave that assumption out, "
            "and set the model with `values`, `errors` or a named distribution."
        ) from None
    count = max(1, _BATCH // values.n**code.random_axes)
    laws = sources(question, values, code.drawn, seed)
    columns = {name: column for law in laws for name, column in law.draw(count).items()}
    left, right = code.bound(values)(columns)
    comparison = fact.relation.comparison
    if comparison in _HOLDS:
        holds = _HOLDS[comparison](left, right)
    else:
        holds = np.isclose(left, right, rtol=1e-9, atol=1e-9) == (comparison == "=")
    if not np.all(holds):
        raise DeriveError(
            f"The assumption {pretty(fact.relation)} fails in this model. "
            "Give `values` that meet it, or leave it out."
        )

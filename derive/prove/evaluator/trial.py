"""Trying a relation on concrete data."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from derive.core.budget import Budget
from derive.core.claim import Counterexample
from derive.core.context import Context
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import N, Relation
from derive.prove.evaluator.data import Data, Plan, Style
from derive.prove.evaluator.describing import described
from derive.prove.evaluator.limits import UndefinedError, working
from derive.prove.evaluator.search import Failure, Search
from derive.prove.evaluator.shrinking import shrunk

NO_DATA = "no data were found that meet the assumptions"
_SECONDS = 3.0
_SHRINKING_SECONDS = 0.5
_DESCRIBING_SECONDS = 2.0
_ENOUGH_AGREEMENTS = 3
_MOST_OBSTACLES = 6
_MOST_UNMET = 4

# The later ones are reached only if the first leave the claim undefined, as under a logarithm.
_GENERIC = (
    Plan(3, 2, "signed", 2),
    Plan(4, 2, "signed", 0),
    Plan(5, 3, "signed", 1),
    Plan(4, 2, "positive", 4),
    Plan(3, 2, "unit", 6),
    Plan(5, 3, "positive", 8),
    Plan(4, 2, "unit", 10),
    Plan(7, 2, "signed", 12),
    *(Plan(3 + seed % 3, 2, "mixed", 2 * seed) for seed in range(7, 27)),
)
_EDGES = tuple(Plan(2 + seed // 4, 2, "small", 200 + seed) for seed in range(6))


@dataclass(frozen=True)
class Trial:
    """`agreements` counts data sets that met every fact and on which the relation held.

    Where there are none and no counterexample, `reason` says why.
    """

    counterexample: Counterexample | None = None
    agreements: int = 0
    reason: str = ""


def try_relation(
    relation: Relation, context: Context, *, thorough: bool = False, budget: Budget | None = None
) -> Trial:
    """Try a few generic data sets or, if `thorough`, search widely and shrink what is found."""
    budget = budget or Budget(_SECONDS)
    try:
        with working(budget):
            search = Search(relation, context)
            failure, trial = _glance(search, _GENERIC)
        if thorough:
            failure, trial = _widened(search, failure, trial, budget)
        if failure is None:
            return trial
        with working(Budget(_DESCRIBING_SECONDS)):
            return Trial(described(failure, search), trial.agreements)
    except (OutOfReachError, ShapeError) as error:
        return Trial(reason=str(error))


def survives(relation: Relation, context: Context, budget: Budget) -> bool:
    """Whether the relation holds on generic data. Most false ones cost a single evaluation."""
    try:
        with working(budget):
            failure, trial = _glance(Search(relation, context), _GENERIC[:8])
    except (OutOfReachError, ShapeError):
        return False
    return failure is None and trial.agreements > 0


def generic_data(relation: Relation, context: Context, budget: Budget) -> Iterator[Data]:
    """Data sets that meet every fact, whether or not the relation has a value on them."""
    with suppress(OutOfReachError, ShapeError):
        for plan in _GENERIC[: 3 * _MOST_UNMET]:
            with working(budget), suppress(UndefinedError):
                sample, search = None, Search(relation, context)
                found = search.sample(plan)
                sample = found if found and search.assignments(found[1], 1) else None
            if sample:
                yield sample[0]


def _glance(search: Search, plans: Iterable[Plan]) -> tuple[Failure | None, Trial]:
    """An equation that holds on generic data is likely true. An inequality fails at its edges."""
    failure, trial = _run(search, plans, _ENOUGH_AGREEMENTS)
    if not failure and trial.agreements and search.relation.comparison != "=":
        failure = _run(search, _EDGES, len(_EDGES))[0]
    return failure, trial


def _widened(
    search: Search, known: Failure | None, trial: Trial, budget: Budget
) -> tuple[Failure | None, Trial]:
    if known and known.sides is None:
        return known, trial
    # A design with no more rows than columns is a poor example, so it comes last.
    sizes = search.setting.space.sizes
    least = 3 if N.name in sizes and len(sizes) > 1 else 2
    plans = sorted(
        _from_small_to_large(search.relation.comparison != "="), key=lambda p: p.n < least
    )
    if known:
        plans = [plan for plan in plans if least <= plan.n <= known.data.plan.n]
    with working(budget.share(_SHRINKING_SECONDS) if known else budget):
        found, wider = _run(search, plans, None)
    if failure := found or known:
        with working(budget.share(_SHRINKING_SECONDS)):
            failure = shrunk(failure, search)
    agreements = trial.agreements + wider.agreements
    return failure, Trial(None, agreements, "" if agreements else trial.reason)


def _from_small_to_large(inequality: bool) -> Iterator[Plan]:
    styles: tuple[Style, ...] = ("small", "signed", "positive", "unit", "mixed")
    for n in (2, 3, 4, 5):
        yield from (Plan(n, 2, style, 100 * n + k) for style in styles for k in (0, 1))
    yield from (Plan(6, 3, style, 600) for style in styles)
    yield from (Plan(n, size, "signed", n) for n, size in ((8, 4), (3, 4), (13, 2)))
    yield from (Plan(n, 1, style, 700 + n) for n in (2, 1) for style in styles)
    edges: tuple[Style, ...] = ("extreme", "mixed", "small")
    for seed, style in enumerate(edges * (60 if inequality else 4), 1000):
        yield Plan(2 + seed % 4, 2, style, seed)


def _run(search: Search, plans: Iterable[Plan], enough: int | None) -> tuple[Failure | None, Trial]:
    agreements = obstacles = unmet = 0
    reason = NO_DATA
    for plan in plans:
        try:
            if (sample := search.sample(plan)) is None:
                unmet += 1
            elif failure := search.failure(*sample, most_assignments=4 if enough else 30):
                return failure, Trial(agreements=agreements)
            else:
                agreements += 1
                if enough and sample[0].is_approximate:
                    break  # such data are costly to find, and as generic as any
        except UndefinedError as error:
            reason = f"on all the data tried, {error}" if reason == NO_DATA else reason
        except OutOfReachError as error:
            reason, obstacles = str(error) if reason == NO_DATA else reason, obstacles + 1
        if agreements == enough or obstacles == _MOST_OBSTACLES:
            break
        if unmet >= (_MOST_UNMET if enough else 3 * _MOST_UNMET) + agreements:
            break
    return None, Trial(None, agreements, "" if agreements else reason)

"""Changing a data set until it meets every requirement."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, product

from flint import fmpq

from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.data import Data
from derive.prove.evaluator.limits import MisfitError, UndefinedError
from derive.prove.evaluator.matrices import Matrix, cells
from derive.prove.evaluator.reals import Scalar
from derive.prove.evaluator.requirements import ALLOWED_SIGNS, Requirement, Setting
from derive.prove.evaluator.scope import Bound
from derive.prove.evaluator.solving import Residuals, linear_step, newton, rescalings, roots
from derive.prove.evaluator.structures import restructured, uncorrelated_table

_ROUNDS = 30
_DEAD_ENDS = 2
_REPEATS = 2
_REDRAWS = 12
_MOST_UNKNOWNS = 24
_MOST_SIZE_CHOICES = 2000


def mended(data: Data, setting: Setting) -> Data | None:
    """Nearby data that meet every requirement, or None if none were found."""
    dead_ends, solved = 0, list[Requirement]()
    for attempt in range(1, _ROUNDS):
        if (broken := first_breach(data, setting)) is None:
            return data
        requirement, bound = broken
        # An equation that keeps coming undone is at odds with another fact on these numbers.
        circling = requirement.comparison == "=" and solved.count(requirement) >= _REPEATS
        solved.append(requirement)
        if circling or (better := _mend(data, setting, requirement, bound, attempt)) is None:
            dead_ends, solved = dead_ends + 1, []
            keys = _movable(data, read_by(data, setting, requirement))
            if dead_ends == _DEAD_ENDS or requirement.sizes_only or not keys:
                return None
            better = data.changed({key: data.draw(key, attempt) for key in keys})
        data = better
    return None


def resolved(data: Data, setting: Setting, keep: Key) -> Iterator[Data]:
    """Cheap ways to meet the requirements again after `keep` was changed, by moving the rest."""
    if (breach := first_breach(data, setting)) is None:
        yield data
    elif (broken := breach[0]).comparison == "=":
        equations = [r for r in setting.requirements if r.comparison == "=" and not r.sizes_only]
        earlier = partial(
            _residuals, setting, [r for r in equations if not setting.is_later(r, broken)]
        )
        groups = _groups(data, [key for key in read_by(data, setting, broken) if key != keep], {})
        scalars = [group[0] for group in groups if len(group) == 1]
        own = [group for group in groups if group[0].name == keep.name]
        for group in [*filter(None, [scalars]), *(own or groups)[:2]]:
            for solution in _exact_solutions(data, group, earlier):
                after = first_breach(solution, setting)
                if _in_domain(solution) and (after is None or setting.is_later(after[0], broken)):
                    yield from islice(resolved(solution, setting, keep), 1)


def _exact_solutions(data: Data, group: list[Key], residuals: Residuals) -> Iterator[Data]:
    step = _once(partial(linear_step, data, group, residuals))
    return _in_turn(step, rescalings(data, group, residuals))


def _residuals(setting: Setting, equations: list[Requirement], data: Data) -> list[Scalar]:
    scope = data.scope()
    return [
        cell
        for equation in equations
        for bound in setting.assignments(scope, equation.indices, of_fact=True)
        for cell in cells(equation.gap(scope, bound))
    ]


def _in_domain(data: Data) -> bool:
    return all(data.space.domain(key).allows(x) for key, x in data.chosen.items())


def first_breach(data: Data, setting: Setting) -> tuple[Requirement, Bound] | None:
    scope = data.scope()
    for requirement in setting.requirements:
        if (bound := setting.breach(requirement, scope)) is not None:
            return requirement, bound
    return None


def read_by(data: Data, setting: Setting, requirement: Requirement) -> list[Key]:
    """The coordinates on which a requirement depends."""
    read: dict[Key, Scalar] = {}
    scope = data.scope(read)
    for bound in setting.assignments(scope, requirement.indices, of_fact=True):
        requirement.holds_at(scope, bound)
    return list(read)


def _movable(data: Data, keys: Iterable[Key]) -> list[Key]:
    return [key for key in keys if not data.space.is_size(key)]


def _mend(
    data: Data, setting: Setting, requirement: Requirement, bound: Bound, attempt: int
) -> Data | None:
    """Data that meet this requirement and, if that can be had, still meet the earlier ones."""
    earlier = setting.requirements[: setting.requirements.index(requirement)]
    if requirement.sizes_only:
        proposals = _resized(data, setting, [*earlier, requirement])
    elif requirement.comparison == "=":
        proposals = _solved(data, setting, requirement, earlier)
    else:
        proposals = _moved(data, requirement, bound, attempt)
    fallback = None
    for proposal in _in_turn(_rebuilt(data, requirement, bound), proposals):
        if not _in_domain(proposal):
            continue
        scope = proposal.scope()
        # An equation is solved for all its indices at once; an inequality row by row.
        whole = requirement.comparison != "=" or setting.breach(requirement, scope) is None
        if whole and requirement.holds_at(scope, bound):
            if all(setting.breach(other, scope) is None for other in earlier):
                return proposal
            if fallback is None and not requirement.sizes_only:
                fallback = proposal
    return fallback


def _in_turn(*sources: Iterator[Data]) -> Iterator[Data]:
    """The proposals of each source, until it runs into data where something is undefined."""
    for source in sources:
        with suppress(UndefinedError, MisfitError):
            yield from source


def _once(make: Callable[[], Data]) -> Iterator[Data]:
    yield make()


def _rebuilt(data: Data, requirement: Requirement, bound: Bound) -> Iterator[Data]:
    relation = requirement.relation
    if relation and isinstance(data.scope().value(relation.right, bound), Matrix):
        yield from restructured(data, relation, bound)


def _resized(data: Data, setting: Setting, requirements: list[Requirement]) -> Iterator[Data]:
    keys = list(dict.fromkeys(k for r in requirements for k in read_by(data, setting, r)))
    last = requirements[-1]
    margin = 0 if last.comparison == "=" else max(ALLOWED_SIGNS[last.comparison], key=abs)
    for key in keys if last.comparison == "=" else ():
        yield linear_step(data, [key], lambda d: cells(last.gap(d.scope(), {})))
    changes = islice(product((0, 1, 2, 3, 4, -1, -2, -3), repeat=len(keys)), _MOST_SIZE_CHOICES)
    for change in sorted(changes, key=lambda c: sum(x if x > 0 else -5 * x for x in c)):
        yield data.changed({key: data[key] + x for key, x in zip(keys, change, strict=True)})
    for key in keys:
        yield linear_step(
            data, [key], lambda d: [x - margin for x in cells(last.gap(d.scope(), {}))]
        )


def _groups(data: Data, keys: Sequence[Key], usage: dict[Key, int]) -> list[list[Key]]:
    """Coordinates by name, with the least entangled names and the shortest first."""
    groups: dict[object, list[Key]] = {}
    for key in reversed(keys):
        if not data.space.domain(key).whole:
            groups.setdefault((key.name, key.kind in ("up", "down")), []).append(key)

    def rank(group: list[Key]) -> tuple[int, ...]:
        shuffled = data.scatter(group[0].name, data.plan.seed)
        return (max(usage.get(key, 0) for key in group), len(group) > 1, shuffled)

    return sorted(groups.values(), key=rank)


def _solved(
    data: Data, setting: Setting, requirement: Requirement, earlier: list[Requirement]
) -> Iterator[Data]:
    reads = {r: set(read_by(data, setting, r)) for r in earlier if r.comparison == "="}
    keys = read_by(data, setting, requirement)
    usage = {key: sum(key in read for read in reads.values()) for key in keys}
    groups = _groups(data, keys, usage)

    def residuals(moved: Sequence[Key], point: Data) -> list[Scalar]:
        disturbed = [r for r, read in reads.items() if not read.isdisjoint(moved)]
        return _residuals(setting, [requirement, *disturbed], point)

    scalars = [group[0] for group in groups if len(group) == 1]
    for group in [scalars, *groups] if len(scalars) > 1 else groups:
        yield from _exact_solutions(data, group, partial(residuals, group))
    for group in groups:
        yield from _in_turn(roots(data, group[0], partial(residuals, group[:1])))
    if any(key.kind == "outcomes" for key in keys):
        table = uncorrelated_table(data, [*keys, *sorted(set().union(*reads.values()), key=repr)])
        yield table
        for key in scalars:
            yield from _in_turn(roots(table, key, partial(residuals, [key])))
    everything = [key for group in groups for key in group][:_MOST_UNKNOWNS]
    parameters = scalars or min(groups, key=len, default=[])
    for group in filter(None, (parameters, everything if everything != parameters else [])):
        yield from _in_turn(_once(partial(newton, data, group, partial(residuals, group))))


def _moved(data: Data, requirement: Requirement, bound: Bound, attempt: int) -> Iterator[Data]:
    """Proposals for an inequality: other draws, and then a step across the boundary."""
    read: dict[Key, Scalar] = {}
    requirement.holds_at(data.scope(read), bound)
    keys = _movable(data, read)
    if not keys:
        return
    # x_i < θ is mended in x_i, which leaves the other rows as they are.
    own = [key for key in keys if key.indices] if bound else keys
    for k in range(attempt * _REDRAWS, (attempt + 1) * _REDRAWS):
        pool = own if own and k % _REDRAWS < _REDRAWS // 2 else keys
        moved = pool if k % 2 else [pool[data.scatter(k) % len(pool)]]
        yield data.changed({key: data.draw(key, k) for key in moved})
    side = max(ALLOWED_SIGNS[requirement.comparison], key=abs)
    for margin, key in product((fmpq(side), fmpq(side, 1000)), keys[:8]):

        def beyond(point: Data, margin: fmpq = margin) -> list[Scalar]:
            return [cell - margin for cell in cells(requirement.gap(point.scope(), bound))]

        yield from _in_turn(_once(partial(linear_step, data, [key], beyond)))

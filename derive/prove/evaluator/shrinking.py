"""Making a counterexample small enough to check by hand."""

from contextlib import suppress

from flint import fmpq

from derive.core.errors import OutOfReachError
from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.data import Data
from derive.prove.evaluator.limits import UndefinedError
from derive.prove.evaluator.mending import read_by, resolved
from derive.prove.evaluator.reals import Scalar
from derive.prove.evaluator.search import Failure, Search

_SIMPLEST = tuple(map(fmpq, ["0", "1", "-1", "2", "1/2", "3"]))
_IRRATIONAL = 60
_PASSES = 2


def coordinates_of(failure: Failure, search: Search) -> dict[Key, Scalar]:
    """What the claim reads, and what the facts about those same numbers read."""
    data = failure.data
    read: dict[Key, Scalar] = {}
    search.failure_at(data, data.scope(read), failure.bound)
    stated = {fact.relation for fact in data.space.glossary.context.facts}
    for requirement in search.setting.requirements:
        if requirement.relation in stated and not requirement.sizes_only:
            keys = read_by(data, search.setting, requirement)
            if any(key in read and not data.space.is_size(key) for key in keys):
                read |= {key: data[key] for key in keys}
    return read


def _awkwardness(x: Scalar) -> float:
    if not isinstance(x, fmpq):
        return _IRRATIONAL
    return min(_IRRATIONAL, int(abs(x.p) + 2 * (x.q - 1))) + 0.5 * (x < 0)


def shrunk(failure: Failure, search: Search) -> Failure:
    """Each number in turn is made as simple as it can be. Running out of time keeps the best."""
    with suppress(OutOfReachError):
        for _ in range(_PASSES):
            before = failure
            for key in [key for key in coordinates_of(failure, search) if key.kind == "outcomes"]:
                failure = _simpler(failure, search, key, [key]) or failure
            keys = list(coordinates_of(failure, search))
            for key in keys:
                failure = _simpler(failure, search, key, keys) or failure
            if failure is before:
                break
    return failure


def _simpler(failure: Failure, search: Search, key: Key, keys: list[Key]) -> Failure | None:
    data, setting = failure.data, search.setting
    if data.space.is_size(key):
        return None

    def cost(point: Data) -> float:
        return sum(_awkwardness(point[each]) for each in keys)

    for value in _SIMPLEST:
        if _awkwardness(value) >= _awkwardness(data[key]) or not data.space.domain(key).allows(
            value
        ):
            continue
        with suppress(UndefinedError):
            for trial in resolved(data.changed({key: value}), setting, key):
                scope = trial.scope()
                admitted = all(fact.holds_at(scope, failure.bound) for fact in setting.filters)
                simpler = admitted and cost(trial) < cost(data)
                if simpler and (found := search.failure_at(trial, scope, failure.bound)):
                    return found
    return None

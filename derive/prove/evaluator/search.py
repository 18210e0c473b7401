"""Data sets that meet a context, and what a relation comes to on them."""

import threading
from dataclasses import dataclass, field
from itertools import islice

from derive.core.context import Context
from derive.core.expr import N, Name, Relation
from derive.prove.evaluator.data import Data, Plan
from derive.prove.evaluator.limits import MisfitError, UndefinedError
from derive.prove.evaluator.matrices import Matrix, Value
from derive.prove.evaluator.mending import mended
from derive.prove.evaluator.reals import sign
from derive.prove.evaluator.requirements import (
    Needs,
    Setting,
    background,
    compares,
    difference,
    ordered,
    setting_for,
)
from derive.prove.evaluator.scope import Bound, Scope
from derive.prove.evaluator.survey import Glossary

_CONTEXTS_KEPT = 8
_LARGEST_OBSERVATION = 12
_MOST_ASSIGNMENTS = 400


@dataclass(frozen=True)
class Failure:
    """Where a relation fails. `misfit` says why its sides have no values."""

    data: Data
    bound: Bound
    sides: tuple[Value, Value] | None
    misfit: str = ""


@dataclass
class _Stock:
    """Data sets already made to fit, each with the values worked out on it."""

    setting: Setting
    samples: dict[Plan, tuple[Data, Scope] | None] = field(default_factory=dict)


class _Shelf:
    """What the steps of a derivation, or the repairs of a claim, share under one context."""

    def __init__(self, context: Context) -> None:
        self.glossary = Glossary(context)
        self.background = background(self.glossary)
        self.stocks: dict[Needs, _Stock] = {}


class _Shelves(threading.local):
    def __init__(self) -> None:
        self.recent: list[_Shelf] = []

    def of(self, context: Context) -> _Shelf:
        shelf = next((s for s in self.recent if s.glossary.context == context), None)
        if shelf is None:
            shelf = _Shelf(context)
            self.recent = [shelf, *self.recent[: _CONTEXTS_KEPT - 1]]
        return shelf


_shelves = _Shelves()


class Search:
    """One relation, ready to be tried."""

    def __init__(self, relation: Relation, context: Context) -> None:
        shelf = _shelves.of(context)
        glossary = shelf.glossary
        found = glossary.mentions((relation.left, relation.right))
        own, least_n = glossary.indices(found), min(found.largest_subscript, _LARGEST_OBSERVATION)
        self.names = frozenset(found.names)
        found.include(shelf.background)
        found.in_sizes |= found.plain & {N.name}
        indices = glossary.indices(found)
        sizes = found.in_sizes - indices - glossary.definitions.keys()
        unranged = indices - glossary.ranges.keys()
        groups = frozenset(found.group_sizes)
        needs = Needs(
            frozenset(sizes), groups, frozenset(unranged), found.averages, max(least_n, 1)
        )
        if needs not in shelf.stocks:
            shelf.stocks[needs] = _Stock(setting_for(glossary, needs))
        self._stock = shelf.stocks[needs]
        self.relation = relation
        self.setting = self._stock.setting
        self.own_indices = own | (unranged & self.names)
        filtered = {index for fact in self.setting.filters for index in fact.indices}
        self.indices: tuple[Name, ...] = ordered(self.own_indices | filtered)

    def sample(self, plan: Plan) -> tuple[Data, Scope] | None:
        samples = self._stock.samples
        if plan not in samples:
            data = mended(Data(self.setting.space, plan), self.setting)
            samples[plan] = (data, data.scope()) if data else None
        return samples[plan]

    def assignments(self, scope: Scope, most: int) -> list[Bound]:
        """Some values of the free indices: all equal, all different, and from both ends."""
        everyone = self.setting.assignments(scope, self.indices, of_fact=False)
        bounds = list(islice(everyone, _MOST_ASSIGNMENTS))
        bounds.sort(key=lambda bound: sum(abs(value - 1) for value in bound.values()))
        if len(bounds) > most:
            apart = max(bounds, key=lambda bound: len(set(bound.values())))
            stride = bounds[1 : -1 : len(bounds) // most + 1]
            bounds = [
                bounds[0],
                bounds[-1],
                apart if len(self.indices) > 1 else stride.pop(),
                *stride,
            ]
        return bounds[:most]

    def failure(self, data: Data, scope: Scope, most_assignments: int) -> Failure | None:
        """None if the relation holds here. Raises `UndefinedError` if the data say nothing."""
        undefined: UndefinedError | None = UndefinedError("no index meets the assumptions")
        for bound in self.assignments(scope, most_assignments):
            try:
                if failure := self.failure_at(data, scope, bound):
                    return failure
                undefined = None
            except UndefinedError as error:
                undefined = undefined and error
        if undefined:
            raise undefined
        return None

    def failure_at(self, data: Data, scope: Scope, bound: Bound) -> Failure | None:
        relation = self.relation
        try:
            left, right = scope.side(relation.left, bound), scope.side(relation.right, bound)
            gap = difference(left, right)
        except MisfitError as error:
            return Failure(data, bound, None, str(error))
        if compares(gap, relation.comparison):
            return None
        if not isinstance(gap, Matrix) and sign(gap) is None:
            raise UndefinedError("the two sides are too close to tell apart")
        return Failure(data, bound, (left, right))

"""Whether a logistic likelihood has no maximum (Albert and Anderson's separation).

Each row of data gives margins a′θ that rise with the probability of what was observed. The data
are separated when some θ makes no margin negative and one positive: a linear programme.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from numeric.errors import SeparationError, listed
from numeric.primitives import Array

Margins: TypeAlias = Callable[[], Iterator[Array]]  # the rows a, in blocks

_ON_THE_BOUNDARY = 1e-12  # margins are of unit rows, for θ in the unit cube
_CLEAR = 1e-8
_ROWS_PER_ROUND = 400


class _Programme:
    """Solves on a few rows, adding those that the answer violates until there are none."""

    def __init__(self, margins: Margins) -> None:
        self._margins = margins
        self._total = sum(block.sum(axis=0) for block in self._unit_rows())
        self._rows = next(self._unit_rows())[:_ROWS_PER_ROUND]

    def _unit_rows(self) -> Iterator[Array]:
        for block in self._margins():
            lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
            yield block / np.where(lengths > 0, lengths, 1)[:, None]

    def direction(self, free: Array, complete: bool) -> Array | None:
        """A separating θ that is 0 outside `free`; with every margin positive if `complete`."""
        from scipy.optimize import linprog

        # The last variable is the least margin.
        gains = np.append(self._total * (not complete), complete)
        bounds = [*((-1, 1) if is_free else (0, 0) for is_free in free), (0, int(complete))]
        while True:
            answer = linprog(
                -gains,
                A_ub=np.column_stack([-self._rows, np.ones(len(self._rows))]),
                b_ub=np.zeros(len(self._rows)),
                bounds=bounds,
                options={"primal_feasibility_tolerance": 1e-10},
            )
            if answer.x is None or gains @ answer.x < _CLEAR:
                return None
            theta, least = answer.x[:-1], answer.x[-1] / 2 - _ON_THE_BOUNDARY
            if (self._rows @ theta).min() < least:
                return None  # an overlap so slight that the solver's tolerance let it pass
            violated = self._worst(theta, least - _ON_THE_BOUNDARY / 100)
            if not len(violated):
                return np.asarray(theta)
            self._rows = np.vstack([self._rows, violated])

    def _worst(self, theta: Array, least: float) -> Array:
        worst = self._rows[:0]
        for block in self._unit_rows():
            worst = np.vstack([worst, block[block @ theta < least]])
            if len(worst) > _ROWS_PER_ROUND:
                worst = worst[np.argpartition(worst @ theta, _ROWS_PER_ROUND)[:_ROWS_PER_ROUND]]
        return worst


def refuse_separated(margins: Margins, owners: Array, names: Sequence[str], response: str) -> None:
    """`owners` holds the index in `names` of each parameter's predictor, or −1 if it has none."""
    programme, free = _Programme(margins), np.ones(len(owners), bool)
    weak = programme.direction(free, complete=False)
    if weak is None:
        return
    strict = programme.direction(free, complete=True)
    complete = strict is not None
    theta = weak if strict is None else strict
    weights = [np.abs(theta[owners == j]).max() for j in range(len(names))]
    # Name as few predictors as will do, trying first without those that matter least.
    for j in np.argsort(weights):
        fewer = free & (owners != j)
        without = programme.direction(fewer, complete) if theta[owners == j].any() else theta
        if without is not None:
            free, theta = fewer, without
    columns = [name for j, name in enumerate(names) if free[owners == j].any()]
    kind, rows = ("Complete", "every row") if complete else ("Quasi-complete", "some rows")
    who = f"{listed(columns)} {'predicts' if len(columns) == 1 else 'together predict'}"
    raise SeparationError(
        f"{kind} separation: {who} '{response}' without error in {rows}, so the likelihood has "
        "no maximum and some coefficients are infinite. Drop or merge predictors or classes, "
        "or add data in which the outcomes overlap.",
        columns,
        complete,
    )

"""Whether different parameter values give different fits. It is tried on made-up data."""

from collections import defaultdict
from random import Random

from flint import arb, fmpq

from derive.core.budget import Budget
from derive.core.errors import ModelError, OutOfReachError
from derive.core.expr import N
from derive.methods.least_squares.model import SquaresModel
from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.limits import UndefinedError, working
from derive.prove.evaluator.reals import ball
from derive.prove.evaluator.scope import Scope
from derive.prove.evaluator.survey import Glossary

# In thousandths. One of these ranges suits the logs and roots of nearly any model.
_RANGES = ((100, 900), (-2000, 2000), (1100, 3000), (-900, -100))
_SPARE_ROWS = 6


def require_identified(model: SquaresModel) -> None:
    """Full rank on one data set shows that the columns are not dependent by their formulas."""
    tangled: list[int] = []
    for seed, (low, high) in enumerate(_RANGES):
        try:
            with working(Budget(1.0)):
                tangled = _dependent(_columns(model, Random(seed), low, high))
        except (UndefinedError, OutOfReachError):
            continue
        if not tangled:
            return
    if not tangled:
        return
    *first, last = (model.parameters[k].given for k in tangled)
    if not first:
        raise ModelError(f"The model is not identified: {last} does not change the fit. Drop it.")
    raise ModelError(
        f"The model is not identified: a change in {last} can be undone by changing"
        f" {' and '.join(first)}, so no data can tell {', '.join(first)} and {last} apart."
        " Drop one of them, or merge them into one parameter."
    )


def _columns(model: SquaresModel, random: Random, low: int, high: int) -> list[list[arb]]:
    values: dict[object, fmpq] = defaultdict(lambda: fmpq(random.randint(low, high), 1009))
    values[Key(N.name)] = fmpq(count := len(model.parameters) + _SPARE_ROWS)
    scope = Scope(Glossary(model.context), values.__getitem__)
    rows = [{model.index.name: fmpq(k + 1)} for k in range(count)]
    return [
        [ball(scope.number(column, row)) for row in rows]
        + [ball(scope.number(cell)) for cell in curvature]
        for column, curvature in zip(model.columns, model.penalty_curvature, strict=True)
    ]


def _dependent(columns: list[list[arb]]) -> list[int]:
    """The positions of the first set of columns with a combination that is zero."""
    height, width = len(columns[0]), len(columns)
    reduced: list[tuple[int, list[arb]]] = []
    for place, column in enumerate(columns):
        entries = column + [arb(int(k == place)) for k in range(width)]
        for pivot, earlier in reduced:
            multiple = entries[pivot] / earlier[pivot]
            entries = [a - multiple * b for a, b in zip(entries, earlier, strict=True)]
        nonzero = [row for row in range(height) if not entries[row].contains(0)]
        if not nonzero:
            return [k for k in range(width) if not entries[height + k].contains(0)]
        reduced.append((max(nonzero, key=lambda row: abs(float(entries[row]))), entries))
    return []

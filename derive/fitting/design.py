"""The design matrix of a formula, with R's treatment contrasts and column names."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import TypeAlias

import numpy as np

from derive.core.errors import DataError, ModelError
from derive.data.table import Column
from derive.fitting.syntax import Node
from derive.fitting.terms import Formula, Term, term_name
from derive.fitting.variables import Measured, Variables
from numeric.extended import Extended, Values

MOST_COLUMNS = 5_000
MOST_ENTRIES = 10**9
_Coded: TypeAlias = list[tuple[Node, bool]]


@dataclass(frozen=True, eq=False)
class Design:
    """`x` leaves out the intercept's column. `widths` counts the columns of each term."""

    x: Values
    names: tuple[str, ...]
    widths: tuple[int, ...]
    # The levels that have no column, as "soil = clay".
    baselines: tuple[str, ...]


def build_design(formula: Formula, variables: Variables) -> Design:
    coded = _codings(formula, variables)
    spare = list(_has_spare_cell(formula, coded, variables))
    widths = tuple(
        math.prod(_width(variables, *part) for part in term)
        - drops * math.prod(_width(variables, *part) for part in _measured(term, variables))
        for term, drops in zip(coded, spare, strict=True)
    )
    rows = len(variables.table)
    if sum(widths) > MOST_COLUMNS or sum(widths) * rows > MOST_ENTRIES:
        widest = term_name(formula.terms[widths.index(max(widths))])
        raise ModelError(
            f"The model has {sum(widths):,} columns ({max(widths):,} for {widest}) and {rows:,} "
            f"rows. The limits are {MOST_COLUMNS:,} columns and {MOST_ENTRIES:,} entries."
        )
    names, columns, cells = [], [], []
    for term, drops in zip(coded, spare, strict=True):
        parts = [_columns(variables, *part) for part in term]
        factors = [v for node, _ in term if isinstance(v := variables[node], Column)]
        last = {v.name: (v.levels or ())[-1] for v in factors}
        if drops:
            cells.append(" with ".join(f"{name} = {level}" for name, level in last.items()))
        # As in R, the first variable of an interaction varies fastest.
        for backwards in product(*reversed(parts)):
            labels = [name for name, _ in reversed(backwards)]
            if drops and all(name + level in labels for name, level in last.items()):
                continue
            names.append(":".join(labels))
            columns.append(reduce(_times, (values for _, values in backwards)))
    contrasted = dict.fromkeys(variables[node] for term in coded for node, drops in term if drops)
    baselines = tuple(
        f"{v.name} = {v.levels[0]}" for v in contrasted if isinstance(v, Column) and v.levels
    )
    return Design(side_by_side(columns, rows), tuple(names), widths, (*baselines, *cells))


def side_by_side(columns: list[Values], rows: int) -> Values:
    if any(isinstance(column, Extended) for column in columns):
        return Extended.column_stack(columns)
    return np.array(columns, dtype=np.float64).reshape(len(columns), rows).T


def _times(a: Values, b: Values) -> Values:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and bool in (a.dtype, b.dtype):
        return a * b  # exact as it is
    return Extended.of(a) * Extended.of(b)


def _codings(formula: Formula, variables: Variables) -> list[_Coded]:
    """Each term's variables, and whether a factor there leaves out its first level.

    It does when the rest of the term is already in the model, which then spans that level.
    """
    has_constant = formula.intercept
    earlier: list[Term] = []
    coded = []
    for term in formula.terms:
        if len(term) > 1:
            margins = [set(term) - {node} for node in term]
            spanned = [any(margin.issubset(other) for other in earlier) for margin in margins]
        else:
            spanned = [has_constant]
            has_constant |= isinstance(variables[term[0]], Column)
        coded.append(list(zip(term, spanned, strict=True)))
        earlier.append(term)
    return coded


def _has_spare_cell(formula: Formula, coded: list[_Coded], variables: Variables) -> Iterator[bool]:
    """For each term, whether its cells add up to what the model has already, as in `y ~ f:g`.

    The last cell is then left out. It is the one whose coefficient R gives as NA.
    """
    spanned: set[frozenset[Node]] = {frozenset()} if formula.intercept else set()
    for term in coded:
        total = frozenset(node for node, _ in _measured(term, variables))
        is_whole = not any(drops for node, drops in term if node not in total)
        yield is_whole and total in spanned
        if is_whole:
            spanned.add(total)


def _measured(term: _Coded, variables: Variables) -> _Coded:
    return [part for part in term if isinstance(variables[part[0]], Measured)]


def _width(variables: Variables, node: Node, has_baseline: bool) -> int:
    variable = variables[node]
    if isinstance(variable, Measured):
        return len(variable.columns)
    levels = variable.levels or ()
    if len(levels) < 2:
        raise DataError(f"{node} is {levels[0]!r} in every row that is used. Leave it out.")
    return len(levels) - has_baseline


def _columns(variables: Variables, node: Node, has_baseline: bool) -> list[tuple[str, Values]]:
    variable = variables[node]
    if isinstance(variable, Measured):
        return [(f"{node}{ending}", values) for ending, values in variable.columns]
    levels = list(enumerate(variable.levels or ()))[has_baseline:]
    return [(f"{node}{level}", variable.values == code) for code, level in levels]

"""From a formula, a table and a few options to a fitted model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from derive.core.errors import DataError, ModelError
from derive.core.wording import counted, listing
from derive.data.cells import Floats, TextCells
from derive.data.frames import column_cells
from derive.data.reading import read_table
from derive.data.table import Table
from derive.fitting.curve import Curve, checked_start, fit_curve
from derive.fitting.regression import Kind, Regression, Sample
from derive.fitting.responses import (
    binomial_response,
    bound_columns,
    class_response,
    counts,
    measured_response,
)
from derive.fitting.selection import select_terms
from derive.fitting.series import Series, check_unbroken, fit_series
from derive.fitting.syntax import Named, Node, Statement, names_in, parse_formula
from derive.fitting.terms import Formula, read_terms
from derive.fitting.variables import Variables, level_label
from numeric.extended import rounded

FittedModel: TypeAlias = Regression | Curve | Series
Levels: TypeAlias = Mapping[str, Sequence[object]] | Sequence[object]

FAMILIES = ("ols", "logistic", "multinomial", "ordinal", "ar")
_SYNONYMS = {"gaussian": "ols", "linear": "ols", "binomial": "logistic", "logit": "logistic"}
_MOST_REPEATED_ROWS = 10_000_000
_WEIGHTS = "(weights)"


@dataclass(frozen=True)
class Options:
    """What `derive.fit` takes besides the formula, the data and how to read them."""

    family: str | None = None
    start: Mapping[str, float] | None = None
    weights: Any = None
    levels: Levels | None = None
    order: int | None = None
    method: str | None = None
    select: str | None = None
    criterion: str | None = None
    alpha: float | None = None


def fit_model(text: str, data: Any, options: Options | None = None, **layout: Any) -> FittedModel:
    options = options or Options()
    statement = parse_formula(text)
    family = _family(statement, options)
    wanted = statement.names() + ([options.weights] if isinstance(options.weights, str) else [])
    table = read_table(data, wanted, **layout)
    table, weight = _with_weights(table, options.weights)
    if family == "nonlinear":
        start = checked_start(statement, options.start, table)
        columns = [name for name in statement.names() if name not in start]
        variables, weights = _usable_rows(table, list(map(Named, columns)), weight)
        return fit_curve(statement, variables, start, weights)
    formula = read_terms(statement, _without(table, weight))
    if formula.has_offset:
        if family not in ("ols", "ar") or bound_columns(statement.left):
            raise ModelError("An offset is offered only for least squares, with one response.")
        table = table.noting(
            f"The offset is subtracted, so R², fitted values and predictions are those of "
            f"{formula.response}."
        )
    variables, weights = _usable_rows(table, [formula.response, *formula.variables], weight)
    if family == "ar":
        check_unbroken(table, variables.table)
        if not formula.terms:
            if not formula.intercept:
                raise ModelError(f"A series is fitted about its mean. Write {formula.response}.")
            return fit_series(formula.response, variables, options.order or 1, options.method)
        if options.order not in (None, 1) or options.method:
            raise ModelError("With predictors, the errors are AR(1). Leave out order and method.")
    variables = replace(variables, levels=_levels(options.levels, formula, variables))
    sample = _sample(family, formula, variables, weights)
    if options.select:
        return select_terms(sample, formula, options.select, options.criterion, options.alpha)
    return sample.fit(formula)


def _family(statement: Statement, options: Options) -> str:
    family = str(options.family or ("ar" if options.order is not None else "ols")).lower()
    family = _SYNONYMS.get(family, family)
    if family not in FAMILIES:
        raise ModelError(f"There is no family {options.family}. Use one of {listing(FAMILIES)}.")
    if statement.sign == "=" or (options.start and statement.right):
        if family != "ols":
            raise ModelError(f"A {family} model is written with ~, and takes no starting values.")
        family = "nonlinear"
    elif not statement.right and family != "ar":
        raise ModelError(
            f"The formula needs a ~, as in {statement.left} ~ x. For a series, add --family ar "
            f'(family="ar" in Python).'
        )
    applies = {
        "start": family == "nonlinear",
        "weights": family != "ar",
        "levels": family != "nonlinear",
        "order": family == "ar",
        "method": family == "ar",
        "select": family not in ("ar", "nonlinear"),
    }
    for name, is_used in applies.items():
        if getattr(options, name) is not None and not is_used:
            raise ModelError(f"The option {name} does not apply to a fit of the kind {family}.")
    if not options.select and (options.criterion or options.alpha):
        raise ModelError("criterion and alpha guide a selection. Give select too.")
    if options.order is not None and not (
        isinstance(options.order, Integral) and options.order > 0
    ):
        raise ModelError(f"The order is a whole number from 1 up, not {options.order!r}.")
    return family


def _with_weights(table: Table, weights: Any) -> tuple[Table, Node | None]:
    """Weights are a column, an expression in the columns, or values of their own."""
    if weights is None:
        return table, None
    if isinstance(weights, str):
        if table.has(weights):
            return table, Named(weights)
        statement = parse_formula(weights)
        if statement.right:
            raise ModelError(f"The weights are a column or an expression like 1/x, not {weights}.")
        return table, statement.left
    cells = column_cells("weights", weights)
    if len(cells) != len(table):
        raise DataError(f"There are {len(cells)} weights for {len(table)} rows. Give one for each.")
    widened = replace(table, names=(*table.names, _WEIGHTS), cells=table.cells.beside(cells))
    return widened, Named(_WEIGHTS)


def _without(table: Table, weight: Node | None) -> Table:
    """The table without weights that were given apart, which a dot must not stand for."""
    return replace(table, names=table.names[:-1]) if weight == Named(_WEIGHTS) else table


def _usable_rows(
    table: Table, nodes: Sequence[Node], weight: Node | None
) -> tuple[Variables, Floats | None]:
    used = [*nodes, weight] if weight else nodes
    variables = Variables(table.complete(Variables(table).columns(*used)))
    if weight is None:
        return variables, None
    weights = rounded(variables.numbers(weight))
    if (weights < 0).any() or not weights.any():
        row = int(weights.argmin())
        raise DataError(
            f"Weights must be positive, but one is {weights[row]:g} {variables.where(row, weight)}."
        )
    table = variables.table
    if len(kept := np.flatnonzero(weights)) < len(weights):
        dropped = counted(len(weights) - len(kept), "row")
        table = table.take(kept).noting(f"{dropped} dropped for a weight of zero.")
    if weight != Named(_WEIGHTS):
        table = table.noting(f"Weights: {weight}.")
    return Variables(table), weights[kept]


def _levels(
    levels: Levels | None, formula: Formula, variables: Variables
) -> Mapping[str, Sequence[object]]:
    """A bare list of levels is the response's, unless they are the labels of a predictor."""
    if levels is None:
        return {}
    table, nodes = variables.table, [formula.response, *formula.variables]
    if isinstance(levels, Mapping):
        used = {table.index(name) for name in variables.columns(*nodes)}
        for name in levels:
            if name not in map(str, nodes) and table.index(name) not in used:
                raise ModelError(f"Levels are given for {name}, which the formula does not use.")
        return {name: _listed(order) for name, order in levels.items()}
    order = _listed(levels)
    for name in variables.columns(*nodes):
        cells = table.cells[table.index(name)]
        if isinstance(cells, TextCells) and cells.text(0) in map(level_label, order):
            return {name: order}
    return dict.fromkeys(names_in(formula.response)[:1], order)


def _listed(order: object) -> list[object]:
    if not isinstance(order, Iterable):
        raise ModelError(f"The levels are a list, such as ['low', 'high'], not {order!r}.")
    return list(order.split(",") if isinstance(order, str) else order)


def _sample(family: str, formula: Formula, variables: Variables, weights: Floats | None) -> Sample:
    node = formula.response
    if family == "logistic":
        return Sample("logistic", variables, binomial_response(node, variables, weights))
    if family in ("ols", "ar"):
        response = measured_response(node, variables)
        if family == "ar" and len(response.names) > 1:
            raise ModelError("AR(1) errors take one response. Fit each on its own.")
        kind: Kind = "multivariate" if len(response.names) > 1 else "ols"
        return Sample("ar1-errors" if family == "ar" else kind, variables, response, weights)
    if family == "ordinal" and not formula.intercept:
        raise ModelError("An ordinal model's thresholds are its intercepts. Take out the 0 or -1.")
    if weights is not None:
        repeats = counts(weights, "The weight", variables)
        if repeats.sum() > _MOST_REPEATED_ROWS:
            raise DataError(f"The weights add up to over the limit of {_MOST_REPEATED_ROWS:,}.")
        rows = np.repeat(np.arange(len(repeats)), repeats.astype(np.intp))
        table = variables.table.take(rows).noting("Each row counts as often as its weight says.")
        variables = Variables(table, variables.levels)
    response = class_response(node, variables, ranked=family == "ordinal")
    return Sample("ordinal" if family == "ordinal" else "multinomial", variables, response)

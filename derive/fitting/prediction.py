"""Predictions for new rows, and forecasts of a series."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

import numeric
from derive.core.errors import DataError, ModelError
from derive.core.wording import listing
from derive.data.cells import Floats
from derive.data.reading import read_table
from derive.data.table import Table
from derive.fitting.curve import Curve
from derive.fitting.figures import Figure, Findings, interval, labels, percent
from derive.fitting.inference import require
from derive.fitting.models import FittedModel
from derive.fitting.regression import Regression
from derive.fitting.series import Series
from numeric.extended import Values, rounded
from numeric.generated import ar_forecast
from numeric.generated.autocorrelated_errors import quasi_difference
from numeric.inference import interval as limits


def predictions(
    model: FittedModel, data: Any, level: float, cutoff: float | None, weights: Any
) -> Findings:
    if isinstance(model, Series):
        raise ModelError("A series is not predicted from new rows. Ask for a forecast.")
    if cutoff is not None:
        require(model, "A cut-off is", "logistic")
    if weights is not None:
        require(model, "Weights for new rows are", "ols")
    table = _new_rows(model, data)
    given = [_shown(table, name) for name in model.inputs]
    notes = list(table.notes)
    if isinstance(model, Curve):
        mean, jacobian = model.mean.on(model.variables.on(table))
        theta = model.estimates.coef
        columns = _bands(model.estimates.predict(mean(theta), jacobian(theta), level))
        outside = _beyond_range(model, table)
        notes.append("The intervals use the delta method.")
    else:
        columns, outside = _regression_columns(model, table, level, cutoff, weights)
    fit_weights = model.weights if isinstance(model, Curve) else model.sample.weights
    if fit_weights is not None and weights is None:
        notes.append("The prediction interval is for a new row of weight 1.")
    if model.kind == "ar1-errors":
        notes.append(
            "These take ρ as known, and ignore the last residual. For the periods that follow the "
            "data, a forecast is closer."
        )
    if outside.any():
        notes.append("An extrapolation lies outside the data, where the model is untested.")
    flags = Figure("extrapolates", "Extrapolates", outside, "text")
    topics = ("prediction",) if model.kind == "ols" else model.estimates.topics
    response = model.statement.left if isinstance(model, Curve) else model.formula.response
    title = f"Predictions of {response}"
    return Findings("predictions", title, (*given, *columns, flags), tuple(notes), topics)


def _new_rows(model: Regression | Curve, data: Any) -> Table:
    if data is None:
        return model.table
    if not model.inputs:
        return model.table.take(np.arange(1))
    if len(model.inputs) == 1 and isinstance(data, Real | list | tuple | range | np.ndarray):
        data = {model.inputs[0]: data}
    if isinstance(data, Mapping):
        single = {name for name, value in data.items() if np.ndim(value) == 0}
        rows = max((len(data[name]) for name in data.keys() - single), default=1)
        data = {name: [value] * rows if name in single else value for name, value in data.items()}
    table = read_table(data, model.inputs, decimal=model.table.decimal)
    for name in model.inputs:
        if not table.has(name):
            raise DataError(f"A prediction needs a value of {name}, and the new rows have none.")
        if (missing := table.missing(name)).any():
            place = table.place(int(missing.argmax()))
            raise DataError(f"{name} is missing in {place} of the new rows. Fill it in.")
    return table


def _shown(table: Table, name: str) -> Figure:
    cells = table.cells[table.index(name)]
    return labels(f"given_{name}", map(cells.text, range(len(table))), name)


def _bands(found: numeric.Prediction, prefix: str = "") -> list[Figure]:
    level = percent(found.level)
    key = f"{prefix}_" if prefix else ""
    columns = [
        Figure(f"{key}mean", prefix or "Fit", found.mean),
        Figure(f"{key}se", "Std. error", found.se),
        *interval(f"{key}confidence", f"{level} CI", found.confidence),
    ]
    if found.prediction is not None:
        columns += interval(f"{key}prediction", f"{level} PI", found.prediction)
    return columns


def _regression_columns(
    model: Regression, table: Table, level: float, cutoff: float | None, weights: Any
) -> tuple[list[Figure], Any]:
    fit, x = model.estimates, model.x_on(table)
    classes = model.sample.response.classes
    if model.kind in ("multinomial", "ordinal"):
        chances = fit.probabilities(x)
        columns = [Figure(f"p_{c}", f"P({c})", chances[:, k]) for k, c in enumerate(classes)]
        columns.append(labels("predicted", (classes[k] for k in chances.argmax(1)), "Likeliest"))
        return columns, _beyond_range(model, table)
    if model.kind == "ar1-errors":
        # An error far from the data has the variance σ²/(1 − ρ²).
        found = fit.transformed.predict(_with_ones(model, x), level, 1 - fit.rho**2)
        return _bands(found), _beyond_range(model, table)
    if model.kind == "multivariate":
        each = [one.predict(x, level) for one in fit.fits]
        pairs = zip(each, fit.responses, strict=True)
        return [c for found, name in pairs for c in _bands(found, name)], each[0].extrapolates
    found = fit.predict(x, level) if weights is None else fit.predict(x, level, weights)
    columns = _bands(found)
    if model.kind == "logistic":
        columns[0] = Figure("mean", "Probability", found.mean)
        names = classes or ("failure", "success")
        chosen = fit.classify(x, 0.5 if cutoff is None else cutoff)
        columns.append(labels("predicted", (names[int(k)] for k in chosen), "Class"))
    return columns, found.extrapolates | _beyond_range(model, table)


def _beyond_range(model: Regression | Curve, table: Table) -> Any:
    """Whether a row has a number outside the range that its column has in the data."""
    variables = model.variables if isinstance(model, Curve) else model.sample.variables
    outside = np.zeros(len(table), dtype=bool)
    for name in variables.measured_columns():
        if name in model.inputs:
            old, new = (rounded(source.numbers(name)) for source in (model.table, table))
            outside |= (new < old.min()) | (new > old.max())
    return outside


def _with_ones(model: Regression, x: Values) -> Floats:
    return np.hstack([np.ones((len(x), int(model.formula.intercept))), rounded(x)])


def forecast(model: FittedModel, ahead: Any, level: float) -> Findings:
    """`ahead` is a number of steps or, with predictors, their values in the next periods."""
    require(model, "A forecast is", "ar", "ar1-errors")
    if isinstance(model, Regression):
        if isinstance(ahead, Real):
            raise ModelError(
                f"A forecast needs {listing(model.inputs)} in each period to come. Give those rows "
                f"in place of the number of steps, as in {model.inputs[0]}=1,2,3."
            )
        table = _new_rows(model, ahead)
        given = [_shown(table, name) for name in model.inputs]
        mean, se, bounds = _carried_forward(model, table, level)
        response, known = str(model.formula.response), "ρ"
    else:
        found = model.estimates.forecast(ahead, level)
        given, mean, se, bounds = [], found.mean, found.se, found.interval
        response, known = model.text, "the coefficients"
    columns = (
        Figure("step", "Steps ahead", np.arange(len(mean)) + 1, "count"),
        *given,
        Figure("mean", "Forecast", mean),
        Figure("se", "Std. error", se),
        *interval("", percent(level), bounds),
    )
    note = f"The intervals take {known} as known, and the errors as normal."
    return Findings("forecast", f"Forecast of {response}", columns, (note,), ("ar-forecast",))


def _carried_forward(model: Regression, table: Table, level: float) -> tuple[Floats, ...]:
    """h steps on, y − ρʰyₙ is a regression on x − ρʰxₙ whose error is new to the data."""
    fit = model.estimates
    psi = fit.rho ** np.arange(len(table))
    carried, variance = fit.rho * psi, ar_forecast.added_variance(fit.sigma**2, psi).cumsum()
    new, last = (_with_ones(model, x) for x in (model.x_on(table), model.design.x[-1:]))
    found = fit.transformed.predict(quasi_difference(new, last, carried[:, None]), level)
    mean = found.mean + carried * rounded(model.sample.response.y)[-1]
    se = np.sqrt(variance + found.se**2)
    return mean, se, limits(mean, se, level, fit.df)

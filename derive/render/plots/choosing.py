"""The plots that a fitted model has, by kind, the main one first. Choosing computes nothing."""

from collections.abc import Callable
from functools import partial

import numpy as np

import numeric
from derive.core.wording import counted
from derive.data.cells import Floats
from derive.fitting.curve import Curve
from derive.fitting.models import FittedModel
from derive.fitting.regression import Regression
from derive.fitting.series import Series
from derive.render.plots import curves, geometry, residuals
from derive.render.plots.canvas import PALETTE, Axes, Plot
from numeric.extended import rounded

Plots = dict[str, Plot]
_MOST_GROUPS = 30
_FORECAST_STEPS = 12
_AGAINST_FITTED = "Observed against fitted values."


def plots_of(model: FittedModel, *, as_in_source: bool = False) -> Plots:
    """Rows are numbered as in the table beside the plots: as in their source, or from 1 up."""
    if isinstance(model, Series):
        return _of_series(model)
    if isinstance(model, Curve):
        return _of_curve(model)
    if model.kind == "ols":
        return _of_least_squares(model, as_in_source)
    if model.kind == "logistic":
        return _of_logistic(model)
    if model.kind == "ar1-errors":
        return _of_serial_errors(model)
    if model.kind == "multivariate":
        return _of_responses(model)
    return _of_classes(model)


def _of_residuals(values: Callable[[], Floats], name: str, fitted: Callable[[], Floats]) -> Plots:
    def against_fitted(ax: Axes) -> None:
        residuals.against(fitted(), values(), ("fitted value", name), ax)

    return {
        "residuals": Plot(
            "Residuals against fitted values. A curve or a funnel speaks against the model.",
            against_fitted,
        ),
        "order": Plot(
            "Residuals in the order of the rows. Long runs on one side suggest dependence.",
            lambda ax: residuals.in_order(values(), name, ax),
        ),
        "qq": Plot(
            "Normal Q–Q plot. Normal errors lie near the line, which joins the quartiles.",
            lambda ax: residuals.normal_quantiles(values(), name, ax),
        ),
    }


def _fitted_plot(model: Regression) -> Plot:
    factors, response = curves.factors_of(model), model.sample.response
    if len(model.inputs) == 1 and not factors:
        banded = ", with pointwise 95% bands" if model.estimates.sigma > 0 else ""
        return Plot(f"The data and the fit{banded}.", partial(curves.with_bands, model))
    if 1 <= len(factors) == len(model.formula.variables) <= 2:
        limits = zip(factors, (_MOST_GROUPS, len(PALETTE)), strict=False)
        if all(len(factor.levels or ()) <= most for factor, most in limits):
            return Plot("Each group and its fitted mean.", partial(curves.group_means, model))
    if curves.has_groups(model):
        return Plot("The fit in each group.", partial(curves.by_group, model))

    def draw(ax: Axes) -> None:
        curves.against_fitted(model.estimates.fitted, rounded(response.y), response.names[0], ax)

    return Plot(_AGAINST_FITTED, draw)


def _of_least_squares(model: Regression, as_in_source: bool) -> Plots:
    fit, is_weighted = model.estimates, model.sample.weights is not None
    plots = {"fit": _fitted_plot(model)} if model.formula.terms else {}
    if fit.line and not is_weighted:
        plots["anova"] = Plot(
            "One point's deviation from the mean, and its two parts. Over all the points, their "
            r"squares add up to $\mathrm{SST} = \mathrm{SSR} + \mathrm{SSE}$.",
            partial(geometry.deviations, model),
        )
        plots["surface"] = Plot(
            r"Contours of $\mathrm{SSE}$ over intercepts and slopes, around its minimum.",
            partial(geometry.squares_surface, model),
        )
    if fit.sigma > 0:
        name = "weighted residual" if is_weighted else "residual"
        plots |= _of_residuals(lambda: fit.weighted_residuals, name, lambda: fit.fitted)
        table = model.table
        numbers = table.positions if as_in_source else np.arange(len(table)) + 1
        by = f" by their {table.row_word} in the file" * (as_in_source and table.is_written)
        plots["influence"] = Plot(
            "Leverage and influence. The three points with the largest Cook's distance are "
            f"numbered{by}.",
            partial(residuals.influence, model, numbers),
        )
    return plots


def _of_curve(model: Curve) -> Plots:
    fit = model.estimates

    def fitted() -> Floats:
        return model.mean.on(model.variables)[0](fit.coef)

    def observed(ax: Axes) -> None:
        curves.against_fitted(fitted(), model.y, str(model.statement.left), ax)

    main = Plot("The data and the fitted curve.", partial(curves.nonlinear, model))
    plots = {"fit": main if len(model.inputs) == 1 else Plot(_AGAINST_FITTED, observed)}
    return plots | (_of_residuals(lambda: fit.residuals, "residual", fitted) if fit.sse else {})


def _of_logistic(model: Regression) -> Plots:
    fit = model.estimates
    plots = {"fit": Plot("The fitted logistic curve.", partial(curves.probability, model))}
    if model.formula.intercept and len(fit.coef) == 2:
        plots["surface"] = Plot(
            "Contours of the log-likelihood, and Newton's steps to its maximum.",
            partial(geometry.likelihood_surface, model),
        )
    names = "fitted probability", "deviance residual"
    plots["residuals"] = Plot(
        "Deviance residuals against fitted probabilities.",
        lambda ax: residuals.against(fit.fitted, fit.deviance_resid, names, ax),
    )
    return plots


def _of_classes(model: Regression) -> Plots:
    terms, variables = model.formula.terms, model.sample.variables
    if not terms or len(model.sample.response.classes) > len(PALETTE):
        return {}
    factors = curves.factors_of(model)
    if len(model.inputs) == 1:
        is_free, held = not factors, ""
    else:
        first = set(variables.columns(*terms[0]))
        others = variables.columns(*(node for term in terms[1:] for node in term))
        is_free = first.isdisjoint(others) and model.design.widths[0] == 1
        is_free &= variables[terms[0][0]] not in factors
        held = ", with the other predictors at their means"
    caption = f"The fitted probability of each class{held}."
    return {"fit": Plot(caption, partial(curves.class_probabilities, model))} if is_free else {}


def _of_responses(model: Regression) -> Plots:
    fit = model.estimates

    def draw(ax: Axes) -> None:
        first, second = (one.residuals for one in fit.fits[:2])
        curves.scatter(first, second, [f"residual of {name}" for name in fit.responses[:2]], {}, ax)

    return {"residuals": Plot("The residuals of two responses, against each other.", draw)}


def correlograms(values: Callable[[], Floats], of: str) -> Plots:
    def plot(find: Callable[[Floats], object], name: str) -> Plot:
        caption = f"{name.capitalize()}s of {of}."
        return Plot(caption, lambda ax: residuals.correlogram(find(values()), name, ax))

    return {
        "acf": plot(numeric.acf, "autocorrelation"),
        "pacf": plot(numeric.pacf, "partial autocorrelation"),
    }


def _of_serial_errors(model: Regression) -> Plots:
    left = model.estimates.transformed
    if not left.sigma > 0:
        return {}
    plots = _of_residuals(lambda: left.residuals, "innovation", lambda: left.fitted)
    acf = correlograms(lambda: left.residuals, "what the AR(1) errors leave")["acf"]
    return {"order": plots["order"], "acf": acf, "qq": plots["qq"]}


def forecast_fan(model: Series, steps: int) -> Plots:
    caption = f"The end of the series, and forecasts for {counted(steps, 'step')}."
    return {"forecast": Plot(caption, partial(residuals.fan, model, steps))}


def _of_series(model: Series) -> Plots:
    fit = model.estimates
    plots = forecast_fan(model, _FORECAST_STEPS) | correlograms(lambda: model.values, "the series")
    return plots | _of_residuals(
        lambda: fit.residuals, "residual", lambda: model.values[fit.order :] - fit.residuals
    )

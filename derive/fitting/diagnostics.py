"""Checks of a fitted model's residuals and predictors."""

from dataclasses import replace
from typing import Any

import numpy as np

import numeric
from derive.core.errors import ModelError
from derive.data.cells import Floats
from derive.fitting.figures import Figure, Findings, labels, listed_tests
from derive.fitting.inference import regression_of, require
from derive.fitting.models import FittedModel
from derive.fitting.regression import Regression
from derive.fitting.series import Series
from numeric.extended import rounded

_WITH_RESIDUALS = ("ols", "nonlinear", "ar", "ar1-errors")


def row_diagnostics(model: FittedModel) -> Findings:
    require(model, "Diagnostics by row are", "ols", "nonlinear", "ar", "logistic")
    fit = model.estimates
    fields = {
        "ols": {
            "fitted": "Fitted", "residuals": "Residual", "leverage": "Leverage",
            "std_resid": "Standardized", "student_resid": "Studentized", "cooks_d": "Cook's D",
        },
        "logistic": {
            "fitted": "Probability", "pearson_resid": "Pearson residual",
            "deviance_resid": "Deviance residual",
        },
    }.get(model.kind, {"residuals": "Residual"})  # fmt: skip
    columns = [Figure(key, heading, getattr(fit, key)) for key, heading in fields.items()]
    positions = model.table.positions[-len(columns[0].values) :]
    where = Figure("row", model.table.row_word.capitalize(), positions, "count")
    if model.kind != "ols":
        return Findings("diagnostics", "Residuals by row", (where, *columns), (), fit.topics)
    note = (
        "Standardized residuals are internally studentized; studentized ones leave their row out."
    )
    topics = ("leverage", "hat-matrix", "leave-one-out")
    return Findings("diagnostics", "Diagnostics by row", (where, *columns), (note,), topics)


def _errors(model: FittedModel) -> Floats:
    """The residuals that the model takes to be independent, with equal variances."""
    fit = model.estimates.transformed if model.kind == "ar1-errors" else model.estimates
    if getattr(fit, "perfect", False):
        raise ModelError(
            "The fit is perfect, so its residuals are rounding error and tell nothing."
        )
    weights = getattr(model.sample if isinstance(model, Regression) else model, "weights", None)
    return np.asarray(fit.residuals if weights is None else fit.residuals * np.sqrt(weights))


def residual_tests(model: FittedModel) -> Findings:
    require(model, "Tests of the residuals are", *_WITH_RESIDUALS)
    tests = list(numeric.normality_tests(_errors(model)))
    notes = ["The tests of normality allow for the estimated mean and variance."]
    topics: tuple[str, ...] = ()
    if isinstance(model, Regression) and model.kind == "ols" and model.design.names:
        tests.append(model.estimates.breusch_pagan())
        notes.append("Breusch–Pagan is Koenker's studentized form.")
        statistic = model.estimates.durbin_watson
        notes.append(
            f"Durbin–Watson is {statistic:.4f}; it is near 2 when errors are uncorrelated."
        )
        topics = ("autocorrelated-errors",)
    findings = listed_tests("residual_tests", "Tests of the residuals", tests, *notes)
    return replace(findings, topics=findings.topics + topics)


def variance_inflation(fitted: FittedModel) -> Findings:
    model = regression_of(fitted, "Variance inflation factors are", "ols")
    if not model.design.names:
        raise ModelError("The model has no predictors, so it has no variance inflation factors.")
    columns = (labels("terms", model.design.names), Figure("vif", "VIF", model.estimates.vif))
    return Findings("vif", "Variance inflation factors", columns, (), ("collinearity",))


def location_tests(fitted: FittedModel, centre: float) -> Findings:
    model = regression_of(fitted, "The t, sign and signed-rank tests are", "ols")
    if model.formula.terms or model.sample.weights is not None:
        raise ModelError(
            f"The t, sign and signed-rank tests take one sample, without weights. "
            f"Fit {model.formula.response} ~ 1, or I(after - before) ~ 1 for pairs."
        )
    y = rounded(model.sample.response.y)
    runs = (numeric.t_test, numeric.sign_test, numeric.signed_rank_test)
    title = f"Is {model.formula.response} centred at {centre:g}?"
    return listed_tests(
        "location_tests", title, [run(y, centre) for run in runs], "Two-sided tests."
    )


def autocorrelations(model: FittedModel, lags: int | None) -> Findings:
    require(model, "Autocorrelations are", *_WITH_RESIDUALS)
    values: Any = model.values if isinstance(model, Series) else _errors(model)
    whole, partial = numeric.acf(values, lags), numeric.pacf(values, lags)
    columns = (
        Figure("lag", "Lag", whole.lags, "count"),
        Figure("acf", "ACF", whole.values),
        Figure("pacf", "Partial ACF", partial.values),
    )
    title = f"Autocorrelations of {model.text if isinstance(model, Series) else 'the residuals'}"
    note = f"White noise stays within ±{whole.bound:.3g} at 95% of lags. The divisor is n."
    return Findings("acf", title, columns, (note,), ("yule-walker", "ar-forecast"))

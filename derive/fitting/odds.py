"""Reading a logistic model: odds, empirical logits and classification."""

import math
from collections.abc import Sequence

import numpy as np

import numeric
from derive.core.errors import ModelError
from derive.fitting.figures import Figure, Findings, interval, labels, percent
from derive.fitting.inference import regression_of
from derive.fitting.models import FittedModel
from derive.fitting.regression import LIKELIHOOD_KINDS
from numeric.extended import rounded


def odds_ratios(fitted: FittedModel, level: float) -> Findings:
    model = regression_of(fitted, "Odds ratios are", *LIKELIHOOD_KINDS)
    fit = model.estimates
    shown = slice(len(model.design.names) if model.kind == "ordinal" else None)
    ratios = fit.odds_ratios(level)[shown]
    columns = (
        labels("terms", fit.names[shown]),
        Figure("odds_ratio", "Odds ratio", ratios[:, 0]),
        *interval("", percent(level), ratios[:, 1:]),
    )
    notes = ["Wald intervals."]
    if model.kind == "ordinal":
        notes.append("A ratio above 1 favours the higher classes.")
    elif model.formula.intercept:
        notes.append("An intercept gives the odds where every predictor is 0.")
    if model.kind == "logistic" and model.formula.intercept and len(model.design.names) == 1:
        notes.append(f"The probability is 1/2 at {model.design.names[0]} = {fit.median_point:.5g}.")
    return Findings("odds_ratios", "Odds ratios", columns, tuple(notes), ("odds-ratio",))


def in_base(fitted: FittedModel, base: float) -> Findings:
    fit = regression_of(fitted, "Log odds in another base are", *LIKELIHOOD_KINDS).estimates
    columns = (
        labels("terms", fit.names),
        Figure("natural", "Base e", fit.coef),
        Figure("coef", f"Base {base:g}", fit.in_base(base)),
    )
    return Findings("in_base", "Coefficients of the log odds", columns, (), ("odds-ratio",))


def empirical_logits(fitted: FittedModel, bins: int | Sequence[float] | None) -> Findings:
    model = regression_of(fitted, "Empirical logits are", "logistic")
    variables, response = model.sample.variables, model.sample.response
    if len(model.inputs) != 1:
        raise ModelError("Empirical logits are grouped by one predictor. Fit a model with one.")
    (name,) = model.inputs
    column = variables.table.column(name)
    if column.levels and bins is not None:
        raise ModelError(f"{name} holds categories, which are the groups. Leave out the bins.")
    found = numeric.empirical_logits(
        column.values, rounded(response.y), trials=response.trials, bins=bins
    )
    group = Figure("x", name, found.x)
    if column.levels:
        group = labels("x", (column.levels[int(code)] for code in found.x), name)
    columns = (
        group,
        Figure("successes", "Successes", found.successes, "count"),
        Figure("trials", "Trials", found.trials, "count"),
        Figure("logit", "Logit", found.logit),
        Figure("se", "Std. error", found.se),
    )
    note = "Each logit is log((successes + 1/2)/(failures + 1/2))."
    return Findings("empirical_logits", "Empirical logits", columns, (note,), ("grouped-logistic",))


def classification(fitted: FittedModel, cutoff: float | None) -> Findings:
    model = regression_of(fitted, "Classification is", *LIKELIHOOD_KINDS)
    fit, response = model.estimates, model.sample.response
    classes = response.classes or ("failure", "success")
    if model.kind == "logistic":
        cutoff = 0.5 if cutoff is None else cutoff
        confusion = fit.confusion(cutoff)
        table, title = np.asarray(confusion.table), f"Classification at a cut-off of {cutoff:g}"
        rates = {"sensitivity": confusion.sensitivity, "specificity": confusion.specificity}
    else:
        if cutoff is not None:
            raise ModelError("With more than two classes there is no cut-off: the likeliest wins.")
        table, title, rates = (
            np.zeros((len(classes),) * 2),
            "Classification by the likeliest class",
            {},
        )
        np.add.at(table, (rounded(response.y).astype(np.intp), fit.probabilities().argmax(1)), 1)
    rates = {"accuracy": np.trace(table) / table.sum(), **rates}
    note = ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items() if not math.isnan(rate))
    columns = (
        labels("observed", classes, "Observed"),
        *(
            Figure(f"predicted_{name}", f"Predicted {name}", table[:, k], "count")
            for k, name in enumerate(classes)
        ),
    )
    return Findings("classification", title, columns, (f"{note.capitalize()}.",), fit.topics)

"""Intervals and tests on a fitted model."""

from itertools import accumulate, pairwise

import numpy as np

import numeric
from derive.core.errors import ModelError
from derive.core.wording import listing
from derive.fitting.curve import Curve
from derive.fitting.figures import Figure, Findings, interval, labels, percent, test_columns
from derive.fitting.models import FittedModel
from derive.fitting.regression import LIKELIHOOD_KINDS, Regression
from derive.fitting.syntax import parse_formula
from derive.fitting.terms import read_terms, term_name
from numeric.extended import rounded

_KIND_WORDS = {
    "ols": "least squares",
    "multivariate": "several responses",
    "ar": "an autoregression",
    "ar1-errors": "AR(1) errors",
}


def require(model: FittedModel, what: str, *kinds: str) -> None:
    if model.kind not in kinds:
        words = [_KIND_WORDS.get(kind, f"a {kind} model") for kind in (model.kind, *kinds)]
        words = [word.replace("a ord", "an ord") for word in words]
        raise ModelError(f"{what} for {listing(words[1:])}; this fit has {words[0]}.")


def regression_of(model: FittedModel, what: str, *kinds: str) -> Regression:
    require(model, what, *kinds)
    assert isinstance(model, Regression)
    return model


def flat_estimates(model: FittedModel, field: str) -> list[object]:
    """One field of the coefficients, response by response where there are several."""
    fits = model.estimates.fits if model.kind == "multivariate" else [model.estimates]
    return [value for fit in fits for value in getattr(fit, field)]


def coefficient_names(model: FittedModel) -> list[str]:
    if model.kind != "multivariate":
        return list(model.estimates.names)
    pairs = zip(model.estimates.responses, model.estimates.fits, strict=True)
    return [f"{response}:{name}" for response, fit in pairs for name in fit.names]


def confidence_intervals(model: FittedModel, level: float) -> Findings:
    fits = model.estimates.fits if model.kind == "multivariate" else [model.estimates]
    bounds = np.vstack([fit.conf_int(level) for fit in fits])
    columns = (
        labels("terms", coefficient_names(model)),
        Figure("coef", "Estimate", flat_estimates(model, "coef")),
        *interval("", percent(level), bounds),
    )
    basis = "Wald intervals, from the normal law." if fits[0].df is None else "From Student's t."
    return Findings("intervals", "Confidence intervals", columns, (basis,), ("t-and-f",))


def analysis_of_variance(fitted: FittedModel) -> Findings:
    model = regression_of(fitted, "An ANOVA table is", "ols", *LIKELIHOOD_KINDS)
    if model.kind != "ols":
        return _analysis_of_deviance(model)
    fit = model.estimates
    rows = fit.anova(
        list(zip(map(term_name, model.formula.terms), model.design.widths, strict=True))
    )
    columns = (
        labels("source", [*(row.name for row in rows), "Total"]),
        Figure("df", "df", [*(row.df for row in rows), fit.df + fit.df_model], "count"),
        Figure("ss", "Sum of squares", [*(row.ss for row in rows), fit.sst]),
        Figure("ms", "Mean square", [*(row.ms for row in rows), None]),
        Figure("f", "F", [*(row.f for row in rows[:-1]), None, None]),
        Figure("p", "p", [*(row.p for row in rows[:-1]), None, None], "p"),
    )
    notes = ("Sequential sums of squares: each term after those above it.",) * (len(rows) > 2)
    return Findings("anova", "Analysis of variance", columns, notes, ("anova-identity", "t-and-f"))


def _analysis_of_deviance(model: Regression) -> Findings:
    formula = model.formula
    first = 0 if formula.intercept else 1
    steps = [formula.keeping(formula.terms[:k]) for k in range(first, len(formula.terms))]
    models = [*map(model.sample.fit, steps), model]
    tests = [larger.against(smaller) for smaller, larger in pairwise(models)]
    names = ["(Intercept)", *map(term_name, formula.terms)][first:]
    columns = (
        labels("source", names),
        Figure("deviance", "Deviance left", [step.estimates.deviance for step in models]),
        Figure("df", "df", [None, *(test.df[0] for test in tests)], "count"),
        Figure("value", "LR χ²", [None, *(test.value for test in tests)]),
        Figure("p", "p", [None, *(test.p for test in tests)], "p"),
    )
    note = "Likelihood-ratio tests of each term after those above it."
    return Findings("anova", "Analysis of deviance", columns, (note,), model.estimates.topics)


def term_tests(fitted: FittedModel) -> Findings:
    """Each term given all the others, as R's drop1 tests it."""
    model = regression_of(fitted, "Tests of terms are", "ols", *LIKELIHOOD_KINDS)
    formula = model.formula
    if not (terms := formula.droppable()):
        raise ModelError(f"{formula} has no term that can be left out.")
    smaller = [model.sample.fit(formula.keeping(set(formula.terms) - {term})) for term in terms]
    columns = [
        labels("term", map(term_name, terms)),
        Figure("aic", "AIC without", [other.estimates.aic for other in smaller]),
        *test_columns(list(map(model.against, smaller)), "F" if model.kind == "ols" else "LR χ²"),
    ]
    if model.kind != "ols":
        walds = [
            model.estimates.wald(_coefficients_of(model, formula.terms.index(t))) for t in terms
        ]
        columns.append(Figure("wald", "Wald χ²", [test.value for test in walds]))
        columns.append(Figure("wald_p", "p", [test.p for test in walds], "p"))
    notes = ("A term that is part of an interaction stays in.",) * (len(terms) < len(formula.terms))
    title = "Each term, given the others"
    return Findings("term_tests", title, tuple(columns), notes, ("partial-regression",))


def _coefficients_of(model: Regression, term: int) -> list[int]:
    has_intercept = model.formula.intercept and model.kind != "ordinal"
    starts = list(accumulate(model.design.widths, initial=int(has_intercept)))
    blocks = len(model.sample.response.classes) - 1 if model.kind == "multinomial" else 1
    columns = range(starts[term], starts[term + 1])
    return [block * starts[-1] + column for block in range(blocks) for column in columns]


def comparison(model: FittedModel, other: FittedModel | str) -> Findings:
    """The test between two nested models."""
    require(model, "A test of nested models is", "ols", "nonlinear", *LIKELIHOOD_KINDS)
    if isinstance(other, str):
        other = _on_same_rows(model, other)
    if other.kind != model.kind:
        raise ModelError(f"The fits are of different kinds: {model.kind} and {other.kind}.")
    assert isinstance(model, Regression | Curve) and isinstance(other, Regression | Curve)
    smaller, larger = sorted((model, other), key=lambda fit: len(fit.estimates.coef))
    _check_nested(smaller, larger)
    by_likelihood = model.kind in LIKELIHOOD_KINDS
    run = numeric.likelihood_ratio_test if by_likelihood else numeric.f_test
    test = run(smaller.estimates, larger.estimates)
    fits = smaller.estimates, larger.estimates
    loss = ("deviance", "Deviance") if by_likelihood else ("sse", "SSE")
    columns = (
        labels("model", (smaller.text, larger.text)),
        Figure(
            "df_resid",
            "Residual df",
            [f.df_resid if by_likelihood else f.df for f in fits],
            "count",
        ),
        Figure(*loss, [getattr(fit, loss[0]) for fit in fits]),
        Figure("df", "df", [None, test.df[0]], "count"),
        Figure("value", "LR χ²" if by_likelihood else "F", [None, test.value]),
        Figure("p", "p", [None, test.p], "p"),
    )
    caution = "The test holds only if the first equation is a special case of the second."
    notes = (caution,) * (model.kind == "nonlinear")
    return Findings("comparison", "Test of nested models", columns, notes, test.topics)


def _on_same_rows(model: FittedModel, text: str) -> Regression:
    if not isinstance(model, Regression):
        raise ModelError("Fit the other equation with its own starting values, and pass that fit.")
    formula = read_terms(parse_formula(text), model.table)
    if formula.response != model.formula.response:
        raise ModelError(f"Both models need the response {model.formula.response}, left of the ~.")
    for name in model.sample.variables.columns(*formula.variables):
        if model.table.missing(name).any():
            raise ModelError(
                f"{name} is missing in some rows of this fit, and a test needs the same rows for "
                f"both models. Fit {formula}, and compare that with {model.formula}."
            )
    return model.sample.fit(formula)


def _check_nested(smaller: Regression | Curve, larger: Regression | Curve) -> None:
    observed = [
        (m.y, m.weights, None)
        if isinstance(m, Curve)
        else (rounded(m.sample.response.y), m.sample.weights, m.sample.response.trials)
        for m in (smaller, larger)
    ]
    if not all(map(np.array_equal, *observed)):
        raise ModelError(
            "The fits differ in their rows, response or weights. Fit the larger model, and pass "
            "the smaller one's formula, which is then fitted to the same rows."
        )
    if len(smaller.estimates.coef) == len(larger.estimates.coef):
        raise ModelError(
            "The models have equally many coefficients, so neither is nested in the other. "
            "Compare their AIC."
        )
    if isinstance(smaller, Regression) and isinstance(larger, Regression):
        x = smaller.design.x
        columns = [(name, x[:, k]) for k, name in enumerate(smaller.design.names)]
        if smaller.formula.intercept and not larger.formula.intercept:
            columns.append(("the intercept", np.ones(len(smaller.table))))
        for name, column in columns:
            span = numeric.ols(larger.design.x, column, larger.formula.intercept)
            if not (span.perfect or span.sse <= 1e-20 * span.sst):
                raise ModelError(
                    f"{smaller.text} is not nested in {larger.text}, which has nothing in place of "
                    f"{name}. Compare their AIC."
                )

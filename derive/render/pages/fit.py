"""The summary of a fit."""

from collections.abc import Mapping, Sequence
from typing import Any

from derive.core.wording import listing
from derive.fitting.figures import Figure, Findings, labels
from derive.fitting.models import FittedModel
from derive.fitting.regression import LIKELIHOOD_KINDS, Regression
from derive.fitting.series import Series
from derive.render.page import Block, Heading, Page, Table, Verbatim
from derive.render.pages.findings import (
    derivation_pointer,
    figure,
    figures_table,
    findings_blocks,
    p_value,
    remarks,
)
from derive.render.plots.canvas import Plot

_SHOWN_PLOTS = ("fit", "forecast", "acf", "residuals", "qq", "influence")
_TITLES = {
    "ols": "Least squares",
    "multivariate": "Least squares",
    "nonlinear": "Nonlinear least squares",
    "logistic": "Logistic regression",
    "multinomial": "Multinomial regression",
    "ordinal": "Ordinal regression",
    "ar": "Autoregression",
    "ar1-errors": "Regression with AR(1) errors",
}


def fit_page(
    model: FittedModel, extras: Sequence[Findings], topics: Sequence[str], plots: Mapping[str, Plot]
) -> Page:
    blocks: list[Block] = []
    if isinstance(model, Regression) and model.selection:
        blocks += [*findings_blocks(model.selection), Heading("The chosen model")]
    if model.kind == "multivariate":
        fit = model.estimates
        for name, one in zip(fit.responses, fit.fits, strict=True):
            blocks += [Heading(Verbatim(name)), _coefficients(one), _lines(_squares_lines(one))]
        spread = [Figure(n, n, fit.residual_cov[:, k]) for k, n in enumerate(fit.responses)]
        blocks += [
            Heading("Residual covariances"),
            figures_table([labels("", fit.responses), *spread]),
        ]
    else:
        blocks += [_coefficients(model.estimates), _lines(_summary_lines(model))]
    blocks += remarks(conventions(model))
    for findings in extras:
        blocks += findings_blocks(findings)
    blocks += (plots[kind].figure(announced=False) for kind in _SHOWN_PLOTS if kind in plots)
    title = Verbatim(f"{_TITLES[model.kind]}: {model.text}")
    return Page(title, (*blocks, *derivation_pointer(topics)), Verbatim(model.table.described))


def _coefficients(fit: Any) -> Table:
    letter = "z" if fit.df is None else "t"
    columns = [
        labels("terms", fit.names),
        Figure("coef", "Estimate", fit.coef),
        Figure("se", "Std. error", fit.se),
        Figure("stat", letter, fit.stat),
        Figure("p", "p", fit.p, "p"),
    ]
    return figures_table(columns)


def _lines(lines: Sequence[tuple[str, str]]) -> Table:
    return Table((), tuple((Verbatim(name), Verbatim(text)) for name, text in lines), align="ll")


def _summary_lines(model: FittedModel) -> list[tuple[str, str]]:
    fit = model.estimates
    if model.kind == "ols":
        return _squares_lines(fit)
    if model.kind == "nonlinear":
        return [_spread(fit), ("SSE", figure(fit.sse, 6)), _criteria(fit)]
    if model.kind == "ar1-errors":
        return [
            ("Autocorrelation of the errors", figure(fit.rho)),
            _spread(fit),
            ("Durbin–Watson of what is left", figure(fit.transformed.durbin_watson)),
        ]
    if model.kind == "ar":
        return [
            ("Mean", figure(fit.mean)),
            ("Constant", figure(fit.constant)),
            ("Noise variance", figure(fit.sigma2)),
        ]
    lines = [
        ("Deviance", f"{figure(fit.deviance)} on {fit.df_resid} df"),
        ("Null deviance", f"{figure(fit.null_deviance)} on {fit.df_resid + fit.df_model} df"),
    ]
    if fit.df_model:
        test = fit.likelihood_ratio()
        lines.append(("Likelihood-ratio χ²", _test(test.value, str(test.df[0]), test.p)))
    return [*lines, ("Log-likelihood", figure(fit.loglik)), _criteria(fit)]


def _squares_lines(fit: Any) -> list[tuple[str, str]]:
    lines = [_spread(fit)]
    if fit.df_model:
        shares = f"adjusted {figure(fit.adj_r2, 4)}, multiple R {figure(fit.multiple_r, 4)}"
        lines.append(("R²", f"{figure(fit.r2, 4)} ({shares})"))
    if fit.perfect:
        return lines
    if fit.df_model:
        lines.append(("F", _test(fit.f, f"{fit.df_model} and {fit.df}", fit.f_p)))
    variation = figure(100 * fit.cv, 4)
    if variation != "NA":
        lines.append(("Coefficient of variation", f"{variation}%"))
    return [*lines, _criteria(fit)]


def _spread(fit: Any) -> tuple[str, str]:
    return "Residual standard error", f"{figure(fit.sigma)} on {fit.df} df"


def _criteria(fit: Any) -> tuple[str, str]:
    return "AIC, BIC", f"{figure(fit.aic)}, {figure(fit.bic)}"


def _test(value: float, freedom: str, p: float) -> str:
    shown = p_value(p)
    return (
        f"{figure(value)} on {freedom} df, p {'< ' + shown[1:] if '<' in shown else '= ' + shown}"
    )


def conventions(model: FittedModel) -> list[str]:
    """The choices that this fit depends on and on which textbooks differ, in words."""
    fit, notes = model.estimates, []
    if any(getattr(one, "perfect", False) for one in getattr(fit, "fits", [fit])):
        notes.append("The fit is perfect, so there is no error to test anything against.")
    if isinstance(model, Series):
        if model.method == "yule-walker":
            notes.append(
                "Yule–Walker: the mean is subtracted, autocovariances divide by n, and the "
                "covariance of the estimates is σ̂²Γ̂⁻¹/n."
            )
        else:
            notes.append("Least squares on the lagged values, with a constant.")
        return notes + ["The fitted process is not stationary."] * (not fit.stationary)
    if not isinstance(model, Regression):
        return [*notes, "Standard errors are from the exact Jacobian at the estimate."]
    response = model.sample.response
    name, classes = response.names[0], response.classes
    if model.kind == "logistic":
        success = f"{name} = {classes[1]}" if classes else f"counted by {name}"
        notes.append(f"A success is {success}.")
        if not classes:
            notes.append("The log-likelihood includes the binomial coefficients.")
    elif model.kind == "multinomial":
        notes.append(f"Log odds of each class against {name} = {classes[0]}.")
    elif model.kind == "ordinal":
        notes.append(f"logit P({name} ≤ j) = θ_j − x′β, where {' < '.join(classes)}.")
    elif model.kind == "ar1-errors":
        notes.append("Iterated Prais–Winsten, with the rows in the order of time.")
    elif not model.formula.intercept:
        notes.append("Without an intercept, SST, R² and F are uncentred.")
    if model.kind in LIKELIHOOD_KINDS:
        notes.append("Wald z, from the observed information.")
    if baselines := model.design.baselines:
        notes.append(f"Baseline{'s' * (len(baselines) > 1)}: {listing(baselines)}.")
    return notes

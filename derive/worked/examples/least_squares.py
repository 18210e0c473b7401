"""Worked examples of least squares."""

from dataclasses import replace
from functools import partial
from numbers import Real

import numpy as np

import numeric
from derive.contexts.standard import columns, simple
from derive.core.errors import DataError, ModelError
from derive.fitting.syntax import Named
from derive.render.page import Verbatim
from derive.render.plots import curves
from derive.render.plots.canvas import Plot
from derive.worked import binding as bind
from derive.worked.binding import LINE, direction, upright
from derive.worked.examples.curved import exponential_fit as exponential_fit
from derive.worked.examples.curved import gauss_newton as gauss_newton
from derive.worked.examples.curved import log_transforms as log_transforms
from derive.worked.examples.curved import polynomial as polynomial
from derive.worked.request import Need, Request, term_names, with_terms
from derive.worked.sheet import Sheet

_GROUPS = Need("one column of categories as the predictor", "plants", "height ~ soil")
_PRODUCT = Need("two predictors and their interaction", "plants", "height ~ water * soil")
_RESPONSES = Need("two or more responses", "death_penalty", "cbind(white, black) ~ year")


def sse_minimization(sheet: Sheet, request: Request) -> None:
    data = bind.line(sheet, request)
    bind.with_coefficients(sheet, data)
    bind.sums_table(sheet, data)
    for name in (r"\bar x", r"\bar y", "S_{xx}", "S_{xy}"):
        sheet.defined(name, by=columns())
    sheet.result("b_1")
    sheet.result("b_0")
    sheet.say("The line gives each row a fitted value, and leaves a residual.")
    bind.residuals_table(sheet, data)
    sheet.defined("SSE", "No other line does better.", by=simple())
    height, slope = data.fit.coef
    sheet.interpret(
        f"The fitted line is <y> = <height> {'−' if slope < 0 else '+'} <size> × <x>.",
        height=height,
        size=abs(slope),
    )
    bind.interpret_slopes(sheet, data)
    sheet.show("fit", "surface")


def normal_equations(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request)
    bind.with_matrices(sheet, data)
    sheet.say(r"Here $\mathbf{y}$ is <y>. Each cross product is a sum over the <n> rows.")
    products = {r"$\mathbf{X}'\mathbf{y}$": data.X.T @ data.y}
    bind.matrix_table(
        sheet, r"$\mathbf{X}'\mathbf{X}$", data.fit.names, data.X.T @ data.X, products
    )
    sheet.result("beta")
    bind.coefficient_table(sheet, data.fit)
    bind.residuals_table(sheet, data)
    sheet.confirm("X'e", "The residuals are orthogonal to every column.")
    sheet.record("SSE", data.fit.sse)
    bind.interpret_slopes(sheet, data)
    sheet.show("fit", "residuals")


def anova_identity(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request)
    fit = data.fit
    if not fit.intercept:
        raise request.unsuited(bind.LINEAR, "with an intercept; see through-origin for why")
    bind.require_variation(sheet, request, data)
    sheet.say(r"Here $y$ is <y>, with mean $\bar y$ = <mean>.", mean=fit.y_mean)
    cross = fit.residuals * (fit.fitted - fit.y_mean)
    sheet.table(bind.squares(data) | {r"(y_i - \hat y_i)(\hat y_i - \bar y)": cross})
    sheet.defined("SSR", by=simple())
    sheet.defined("SSE", by=simple())
    sheet.result("SST", "The cross terms add up to zero.")
    sheet.interpret(
        "The fit on <x> accounts for <share>% of the variation in <y>, and leaves <rest>%.",
        share=100 * fit.r2,
        rest=100 * fit.sse / fit.sst,
    )
    sheet.show("anova" if fit.line else "fit")


def two_regression_lines(sheet: Sheet, request: Request) -> None:
    data = bind.line(sheet, request)
    fit, names = data.fit, (sheet.words["x"], sheet.words["y"])
    back = numeric.ols(data.y, data.x, names=names[1:], response=names[0])
    bind.sums_table(sheet, data, with_y=True)
    sheet.let({"S_{yx}": fit.line.s_xy, "b_{yx}": fit.coef[1], "r^2": fit.r2})
    sheet.let({"a_{xy}": back.coef[0], "b_{xy}": back.coef[1]})
    sheet.result("b_yx", "<y> on <x>")
    sheet.result("b_xy", "<x> on <y>")
    sheet.result("a_xy")
    sheet.confirm("b_yx b_xy")
    sheet.interpret(
        "A unit of <x> predicts a change of <forth> in <y>, and a unit of <y> one of <back> in "
        "<x>. The two lines would be one only if $r^2$, which is <r2>, were 1.",
        forth=fit.coef[1],
        back=back.coef[1],
        r2=fit.r2,
    )
    lines = {"y on x": tuple(fit.coef)}
    if fit.r2 > 1e-6:
        lines["x on y"] = -back.coef[0] / back.coef[1], 1 / back.coef[1]
    draw = partial(curves.scatter, data.x, data.y, names, lines)
    sheet.plots["lines"] = Plot("The two regression lines cross at the means.", draw)


def through_origin(sheet: Sheet, request: Request) -> None:
    need = replace(LINE, words="one predictor", data="fuel", model="litres ~ 0 + distance")
    formula = replace(request.formula(need, most=1), intercept=False)
    data = bind.least_squares(sheet, request, need, formula)
    x, y, fit = data.x, data.y, data.fit
    if len(fit.coef) != 1:
        raise request.unsuited(need)
    sheet.say("Here $x$ is <x> and $y$ is <y>.")
    sheet.table(
        {"x_i": x, "y_i": y, "x_i^2": x**2, "x_i y_i": x * y, "y_i^2": y**2, "e_i": fit.residuals}
    )
    sheet.let({"b": fit.coef[0], "R_0^2": fit.r2, r"\bar x": fit.x_mean[0], r"\sigma^2": fit.mse})
    sheet.result("b")
    sheet.result("sum(e_i)", "Without an intercept, this need not be zero.")
    sheet.result("sum(y_i^2)")
    sheet.result("R_0^2")
    sheet.result("Var(b)", r"With $\mathrm{SSE}/(n - 1)$ for $\sigma^2$.")
    sheet.interpret(
        "The fitted <y> is <b> times <x>. The uncentred $R_0^2$ of <r2> compares the fit with "
        "predicting zero, not the mean, so it cannot be set beside the usual $R^2$.",
        b=fit.coef[0],
        r2=fit.r2,
    )
    sheet.show("fit")


def dummy_variables(sheet: Sheet, request: Request) -> None:
    formula = request.formula(_GROUPS)
    if not request.model:
        formula = replace(formula, terms=tuple((Named(one),) for one in request.categories()[:1]))
    data = bind.least_squares(sheet, request, _GROUPS, formula)
    fit, dummies = data.fit, data.predictors
    is_coded = np.isin(dummies, (0, 1)).all() and dummies.sum(axis=1).max() == 1
    if len(formula.terms) != 1 or not (fit.intercept and is_coded):
        raise request.unsuited(_GROUPS, "such as factor(x) for numbers, and an intercept")
    factors = curves.factors_of(data.model)
    levels = (factors[0].levels or ()) if factors else ("0", "1")
    groups = (dummies @ np.arange(1, len(levels))).astype(int)
    counts, totals = np.bincount(groups), np.bincount(groups, data.y)
    sheet.say("Here $y$ is <y>. Group 0, the baseline, is <first>.", first=levels[0])
    sheet.listing(
        Verbatim(term_names(formula)[0]),
        levels,
        {
            "Group": range(len(levels)),
            "Rows": counts,
            "Total": totals,
            "Mean": totals / counts,
            "Coefficient": fit.coef,
        },
    )
    bind.with_coefficients(sheet, data)
    for k in range(min(3, len(levels))):
        sheet.let({rf"\bar y_{k}": totals[k] / counts[k], f"n_{k}": counts[k]})
        sheet.result(f"b_{k}", Verbatim(levels[k]))
    sheet.record("coefficients", fit.coef)
    sheet.found("u_i v_i", True, f"{len(levels)} groups, with {len(levels) - 1} dummies")
    sheet.interpret("The mean <y> for <level> is <mean>.", level=levels[0], mean=fit.coef[0])
    for level, gap in zip(levels[1:4], fit.coef[1:], strict=False):
        sheet.interpret(f"For <level> it is <gap> {direction(gap)}.", level=level, gap=abs(gap))
    sheet.show("fit")


def interactions(sheet: Sheet, request: Request) -> None:
    formula = request.formula(_PRODUCT, most=2)
    if len(formula.variables) != 2:
        raise request.unsuited(_PRODUCT)
    first, second = sorted(map(str, formula.variables), key=lambda v: v in request.categories())
    data = bind.least_squares(sheet, request, _PRODUCT, with_terms(formula, f"{first} * {second}"))
    fit, (width, others, _) = data.fit, data.model.design.widths
    if width != 1:
        raise request.unsuited(_PRODUCT, "of which the first is a column of numbers")
    # With several groups, the formulas compare the second with the baseline.
    beta = fit.coef[[0, 1, 2, 2 + others]]
    z, factors = data.predictors[:, 1], curves.factors_of(data.model)
    ends = (factors[0].levels or ())[:2] if factors else (z.min(), z.max())
    sheet.words |= {"x": fit.names[1], "z": second, "low": ends[0], "high": ends[1]}
    coding = "0 where <z> is <low> and 1 where it is <high>" if factors else "<z>"
    sheet.say(f"Here $x_1$ is <x>, and $x_2$ is {coding}.")
    bind.coefficient_table(sheet, fit, {"Std. error": fit.se})
    sheet.let({rf"\beta_{k}": value for k, value in enumerate(beta)})
    if np.isin(z, (0, 1)).all():
        sheet.let({"d_i": z})
        sheet.equation("line 0")
        sheet.equation("line 1")
        sheet.result("crossing", "Where the two lines meet.")
    effects = []
    for end, value in (("low", z.min()), ("high", z.max())):
        sheet.let({"x_2": value})
        effects.append(sheet.result("effect", f"Where <z> is <{end}>.", key=f"effect at {value:g}"))
    sheet.interpret(
        "A further unit of <x> changes the fitted <y> by <first> where <z> is <low>, and by "
        "<second> where it is <high>.",
        first=effects[0],
        second=effects[1],
    )
    for k, level in enumerate((factors[0].levels or ())[2:5] if factors else (), 1):
        slope = fit.coef[1] + fit.coef[2 + others + k]
        sheet.interpret("Where it is <level>, the change is <slope>.", level=level, slope=slope)
    sheet.show("fit")


def weighted_least_squares(sheet: Sheet, request: Request) -> None:
    if (weights := request.setting("weights")) is None:
        raise ModelError(
            f"{request.topic} needs weights: a column, or an expression. Try --data house "
            '--model "price ~ size" --weights 1/size.'
        )
    data = bind.least_squares(sheet, request, weights=weights)
    fit, w, X, y = data.fit, data.model.sample.weights, data.X, data.y
    assert w is not None
    sheet.let({"w_i": w})
    sheet.found("W", True, "it is diagonal, with positive weights")
    if fit.line:
        x, dx = data.x, data.x - fit.line.x_bar
        bind.with_coefficients(sheet, data)
        sheet.say("Here $x$ is <x> and $y$ is <y>. The means and the sums are weighted.")
        sheet.table(
            {
                "x_i": x,
                "y_i": y,
                "w_i": w,
                "w_i x_i": w * x,
                "w_i y_i": w * y,
                r"w_i (x_i - \bar x)^2": w * dx**2,
                r"w_i (x_i - \bar x)(y_i - \bar y)": w * dx * (y - fit.y_mean),
            },
            untotalled=["x_i", "y_i"],
        )
        sheet.result("b_1")
        sheet.result("b_0")
    weighted = X.T * w
    sheet.let({"X'WX": weighted @ X, "X'Wy": upright(weighted @ y), r"\sigma^2": fit.mse})
    sheet.let({r"\hat\beta": upright(fit.coef), r"\operatorname{Var}(\hat\beta)": fit.cov})
    if not fit.line:
        sheet.result("beta")
    sheet.result("Var(beta)", r"With the weighted $\mathrm{MSE}$ for $\sigma^2$.")
    plain = replace(data.model.sample, weights=None).fit(data.model.formula).estimates
    bind.coefficient_table(sheet, fit, {"Std. error": fit.se, "Without weights": plain.coef})
    bind.interpret_slopes(sheet, data)
    sheet.show("fit", "residuals")


def ridge(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request)
    fit = data.fit
    if not fit.ssr:
        raise DataError("Every least-squares slope is zero, so ridge has nothing to shrink.")
    centre = fit.x_mean * fit.intercept
    scale = np.sqrt(((data.predictors - centre) ** 2).sum(axis=0))
    X, y = (data.predictors - centre) / scale, data.y - fit.y_mean * fit.intercept
    unpenalised, k = fit.coef[fit.intercept :] * scale, X.shape[1]
    sheet.say(
        f"{'Every column is centred. ' * fit.intercept}The predictors are scaled to length 1, so "
        "that the penalty does not depend on their units."
    )
    if (penalty := request.setting("penalty")) is None:
        bind.require_noise(request, data)
        penalty = float(f"{k * fit.mse / (unpenalised @ unpenalised):.2g}")
        sheet.say(
            r"The penalty is Hoerl, Kennard and Baldwin's $\lambda = p s^2/\mathbf{b}'\mathbf{b}$, "
            "from the least-squares fit, to two digits."
        )
    elif not (isinstance(penalty, Real) and 0 < float(penalty) < np.inf):
        raise ModelError(f"The penalty is a number above zero, such as 0.1, not {penalty!r}.")
    names, root = fit.names[fit.intercept :], np.sqrt(float(penalty)) * np.eye(k)
    # The penalty is the error sum of k further rows.
    shrunk = numeric.ols(np.vstack([X, root]), np.append(y, np.zeros(k)), False, names=names).coef
    bind.matrix_table(
        sheet, r"$\mathbf{X}'\mathbf{X}$", names, X.T @ X, {r"$\mathbf{X}'\mathbf{y}$": X.T @ y}
    )
    sheet.let({"X'X": X.T @ X, "X'y": upright(X.T @ y), "I": np.eye(k), r"\lambda": penalty})
    sheet.let({r"\hat\beta": upright(shrunk), r"\beta": upright(unpenalised)})
    sheet.result("beta")
    sheet.result("bias", r"If $\boldsymbol{\beta}$ were the least-squares estimate.")
    sheet.forget(r"\beta")
    sheet.record("lambda", penalty)
    sheet.record("slopes", shrunk / scale)
    sheet.listing(
        "In their own units", names, {"Least squares": unpenalised / scale, "Ridge": shrunk / scale}
    )
    sheet.interpret(
        r"With $\lambda$ = <penalty>, the scaled slopes for <y> shrink to <share>% of their "
        "least-squares length.",
        penalty=float(penalty),
        share=100 * np.linalg.norm(shrunk) / np.linalg.norm(unpenalised),
    )
    sheet.plots["trace"] = Plot(
        "The ridge trace. A larger penalty pulls the slopes towards zero.",
        partial(curves.ridge_trace, X, y, names, float(penalty)),
    )


def multivariate_regression(sheet: Sheet, request: Request) -> None:
    formula = request.formula(_RESPONSES)
    if not request.model and len(numbers := request.numbers()) > 2:
        first, second, *others = (str(Named(name)) for name in numbers)
        formula = request.read(f"cbind({first}, {second}) ~ {' + '.join(others)}", _RESPONSES)
    model = request.fit(formula)
    if model.kind != "multivariate":
        raise request.unsuited(_RESPONSES)
    data, fit = bind.named(sheet, model), model.estimates
    X, names, errors = data.X, fit.responses, np.column_stack([f.residuals for f in fit.fits])
    crossed = {Verbatim(f"X′({name})"): X.T @ y for name, y in zip(names, data.y.T, strict=True)}
    bind.matrix_table(sheet, r"$\mathbf{X}'\mathbf{X}$", fit.fits[0].names, X.T @ X, crossed)
    sheet.let({"X'X": X.T @ X, "X'Y": X.T @ data.y, r"\hat B": fit.coef, "p": len(fit.coef)})
    sheet.let({"E'E": errors.T @ errors, r"\hat\Sigma": fit.residual_cov})
    sheet.result("B")
    sheet.result("residual covariance")
    sheet.listing(
        "Coefficients", fit.fits[0].names, dict(zip(map(Verbatim, names), fit.coef.T, strict=True))
    )
    cov = fit.residual_cov
    sheet.interpret(
        "Each response has the coefficients that it would have alone. What the fit leaves of <u> "
        "and of <v> has a correlation of <r>.",
        u=names[0],
        v=names[1],
        r=cov[0, 1] / np.sqrt(cov[0, 0] * cov[1, 1]),
    )
    sheet.show("residuals")

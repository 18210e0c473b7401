"""Worked examples of sampling theory. The unknown σ² is estimated by s² throughout."""

from collections.abc import Mapping

import numpy as np

import numeric
from derive.contexts.standard import multiple, simple
from derive.core.errors import ModelError
from derive.core.wording import listing
from derive.data.reading import read_table
from derive.render.page import Verbatim
from derive.worked import binding as bind
from derive.worked.binding import LINE, LINEAR, Arrays, upright
from derive.worked.numerals import written
from derive.worked.request import Need, Request, without_last
from derive.worked.sheet import Sheet
from numeric.extended import rounded
from numeric.tails import critical_value

_TWO = Need(
    "two columns of numbers, of which the last is left out", "house", "price ~ size + rooms"
)
_ESTIMATED = r"The unknown $\sigma^2$ is estimated by $s^2$."


def _noisy(sheet: Sheet, request: Request, need: Need, *, normal: bool = False) -> Arrays:
    data = bind.least_squares(sheet, request, need)
    bind.require_noise(request, data)
    sheet.say(f"Here {'$x$ is <x> and ' * bool(data.fit.line)}$y$ is <y>. {_ESTIMATED}")
    sheet.let({r"\sigma^2": data.fit.mse})
    bind.check_errors(sheet, data, normal=normal)
    return data


def _spread_table(sheet: Sheet, data: Arrays) -> None:
    e, line = data.fit.residuals, data.fit.line
    given = {"x_i": data.x, r"(x_i - \bar x)^2": (data.x - line.x_bar) ** 2} if line else {}
    sheet.table(given | {"y_i": data.y, r"\hat y_i": data.fit.fitted, "e_i": e, "e_i^2": e**2})
    sheet.forget(r"(x_i - \bar x)^2")
    sheet.defined("MSE", "This is $s^2$.", by=simple() if line else multiple())


def slope_distribution(sheet: Sheet, request: Request) -> None:
    data = _noisy(sheet, request, LINE, normal=True)
    fit = data.fit
    _spread_table(sheet, data)
    sheet.let({rf"\operatorname{{Var}}(\hat\beta_{k})": fit.cov[k, k] for k in (0, 1)})
    sheet.let({r"\operatorname{Cov}(\hat\beta_0, \hat\beta_1)": fit.cov[0, 1]})
    for name in ("Var(b_1)", "Var(b_0)", "Cov(b_0, b_1)"):
        sheet.result(name)
    bind.coefficient_table(sheet, fit, {"Std. error": fit.se})
    sheet.interpret(
        "The slope of <y> on <x> is <b>. Over new samples at the same values of <x>, it would "
        "vary with a standard deviation of about <se>.",
        b=fit.coef[1],
        se=fit.se[1],
    )
    sheet.show("fit", "residuals")


def ols_covariance(sheet: Sheet, request: Request) -> None:
    data = _noisy(sheet, request, LINEAR)
    fit, X = data.fit, data.X
    _spread_table(sheet, data)
    bind.with_matrices(sheet, data)
    sheet.let({r"\operatorname{Var}(\hat\beta)": fit.cov})
    sheet.result("Cov(beta)")
    sheet.say(
        r"For unequal variances, White's sandwich puts each $e_i^2$ on the diagonal of "
        r"$\boldsymbol{\Omega}$."
    )
    scaled = X * upright(fit.residuals)
    halves = scaled @ data.inverse
    sheet.let(
        {r"X'\Omega X": scaled.T @ scaled, r"\operatorname{Var}(\hat\beta)": halves.T @ halves}
    )
    robust = np.sqrt(np.atleast_2d(sheet.result("sandwich")).diagonal())
    bind.coefficient_table(sheet, fit, {"Std. error": fit.se, "By the sandwich": robust})
    sheet.interpret(
        "The coefficient of <term> for <y> has a standard error of <se> if the errors have one "
        "variance, and of <robust> without that assumption.",
        term=fit.names[-1],
        se=fit.se[-1],
        robust=robust[-1],
    )
    sheet.show("residuals")


def error_variance(sheet: Sheet, request: Request) -> None:
    data = _noisy(sheet, request, LINEAR)
    fit = data.fit
    bind.residuals_table(sheet, data)
    sheet.defined("SSE", by=simple())
    sheet.result("s^2")
    sheet.record("s", fit.sigma)
    sheet.interpret(
        "The errors in <y> have a standard deviation of about <s>. Dividing by <n> instead of <df> "
        "would make their variance <short>% too small on average.",
        s=fit.sigma,
        df=fit.df,
        short=100 * (1 - fit.df / fit.n),
    )
    sheet.show("residuals")


def gauss_markov(sheet: Sheet, request: Request) -> None:
    data = _noisy(sheet, request, LINE)
    fit, x = data.fit, data.x
    weights, rival = (x - fit.line.x_bar) / fit.line.s_xx, np.zeros(fit.n)
    rival[[x.argmin(), x.argmax()]] = np.array([-1, 1]) / np.ptp(x)
    sheet.say(
        "Least squares weights the $y_i$ by $k_i$. A rival, with weights $c_i$, is the slope "
        "between the two points that lie furthest apart in $x$."
    )
    sheet.table(
        {
            "x_i": x,
            "y_i": data.y,
            "k_i": weights,
            "c_i": rival,
            "k_i^2": weights**2,
            "c_i^2": rival**2,
        }
    )
    sheet.result("Var(rival slope)", "The variance of least squares.")
    variances = fit.mse * np.array([weights @ weights, rival @ rival])
    sheet.listing(
        "",
        ["Least squares", "The rival"],
        {"Slope": [fit.coef[1], rival @ data.y], "Variance": variances},
    )
    sheet.record("rival variance", variances[1])
    sheet.found("CX", True, r"$\sum c_i = 0$ and $\sum c_i x_i = 1$")
    sheet.interpret(
        "Both estimate the slope of <y> on <x> without bias, but the rival's variance is <ratio> "
        "times as large.",
        ratio=variances[1] / variances[0],
    )
    sheet.show("fit")


def t_and_f(sheet: Sheet, request: Request) -> None:
    data = _noisy(sheet, request, LINEAR, normal=True)
    fit, limits = data.fit, data.fit.conf_int()
    _spread_table(sheet, data)
    sheet.words["term"] = fit.names[-1]
    sheet.say(
        r"Take the coefficient of <term>. The test is of $\beta_k = 0$, and the interval is at "
        r"95%, with <df> degrees of freedom.",
        df=fit.df,
    )
    sheet.let({r"\hat\beta_k": fit.coef[-1], "c_k": data.inverse[-1, -1], "t": fit.stat[-1]})
    sheet.let({r"\operatorname{se}(\hat\beta_k)": fit.se[-1], "t^*": critical_value(0.95, fit.df)})
    sheet.defined(r"\operatorname{se}(\hat\beta_k)")
    sheet.let({r"\beta_k": 0})
    sheet.result("t")
    sheet.forget(r"\beta_k")
    sheet.result("lower limit")
    sheet.result("upper limit")
    sheet.let({"F": fit.f})
    sheet.defined("F", by=simple())
    if fit.line:
        sheet.confirm("t^2")
    bind.coefficient_table(
        sheet,
        fit,
        {
            "Std. error": fit.se,
            "$t$": fit.stat,
            "95% from": limits[:, 0],
            "to": limits[:, 1],
        },
    )
    verdict = "can" if fit.p[-1] < 0.05 else "cannot"
    sheet.interpret(
        f"With 95% confidence, the coefficient of <term> for <y> lies between <low> and <high>. At "
        f"the 5% level it {verdict} be told from zero (<p>).",
        low=limits[-1, 0],
        high=limits[-1, 1],
        p=bind.p_text(fit.p[-1]),
    )
    sheet.show("qq")


def _new_point(request: Request, data: Arrays) -> tuple[np.ndarray, str]:
    """The point that was asked for, or else the row three quarters along the first predictor."""
    model, at = data.model, request.setting("at")
    table = model.table
    if at is None:
        row = int(np.argsort(data.x, kind="stable")[3 * (len(data.x) - 1) // 4])
        cells = {name: table.cells[table.index(name)].text(row) for name in model.inputs}
        x = data.predictors[[row]]
    else:
        if not isinstance(at, Mapping) or any(np.size(value) != 1 for value in at.values()):
            raise ModelError(f"The new point has one value for each of {listing(model.inputs)}.")
        cells = {name: str(np.ravel(value)[0]) for name, value in at.items()}
        x = rounded(model.x_on(read_table({name: [text] for name, text in cells.items()})))
    return x, " and ".join(f"{name} is {text}" for name, text in cells.items())


def prediction(sheet: Sheet, request: Request) -> None:
    data = _noisy(sheet, request, LINEAR, normal=True)
    fit = data.fit
    _spread_table(sheet, data)
    x, sheet.words["point"] = _new_point(request, data)
    found, t = fit.predict(x), critical_value(0.95, fit.df)
    mean, variance = found.mean[0], found.se[0] ** 2
    sheet.say(
        r"Where <point>, the fit gives $\hat y_0$ = <mean>. The intervals are at 95%.",
        mean=written(mean),
    )
    sheet.record("fitted", mean)
    sheet.let({r"\hat y_0": mean, "t^*": t, r"\operatorname{Var}(\hat y_0)": variance})
    sheet.let({"se_{mean}": found.se[0], "se_{new}": np.sqrt(variance + fit.mse)})
    if fit.line:
        sheet.let({"x_0": x[0, 0]})
    else:
        sheet.let({"x_0": upright([1] * fit.intercept + x[0].tolist()), "(X'X)^{-1}": data.inverse})
    for which in ("mean", "new"):
        sheet.result(f"se({which})" if fit.line else f"Var({which}) in matrices")
        sheet.result(f"lower limit ({which})")
        sheet.result(f"upper limit ({which})")
    (a, b), (c, d) = found.confidence[0], found.prediction[0]
    sheet.interpret(
        "Where <point>, the mean of <y> lies between <a> and <b>, and one new value between <c> "
        "and <d>, each with 95% confidence.",
        a=a,
        b=b,
        c=c,
        d=d,
    )
    if found.extrapolates[0]:
        sheet.interpret("That point lies beyond the data, where the model may not hold.")
    sheet.show("fit")


def omitted_variable(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request, _TWO, request.formula(_TWO, most=2))
    fit, names = data.fit, data.model.design.names
    if not fit.intercept or data.model.design.widths != (1, 1):
        raise request.unsuited(_TWO)
    (x, z), short = data.predictors.T, without_last(data.model).estimates
    link = numeric.ols(x, z, names=names[:1], response=names[1])
    assert link.line
    dx, dz = x - link.line.x_bar, z - link.y_mean
    sheet.words |= {"x": names[0], "z": names[1]}
    sheet.say(
        r"Here $x$ is <x>, and $z$, which is left out, is <z>. The full fit stands in for the "
        r"true $\beta_1$ and $\beta_2$."
    )
    sheet.table(
        {"x_i": x, "z_i": z, r"(x_i - \bar x)^2": dx**2, r"(x_i - \bar x)(z_i - \bar z)": dx * dz}
    )
    sheet.let({"S_{xx}": link.line.s_xx, "S_{xz}": link.line.s_xy, r"\delta": link.coef[1]})
    sheet.let(
        {
            r"\beta_1": fit.coef[1],
            r"\beta_2": fit.coef[2],
            r"\operatorname{E}[\hat\beta_1]": short.coef[1],
        }
    )
    sheet.defined(r"\delta")
    sheet.result("E(b_1)", "The slope of the fit without $z$.")
    bind.coefficient_table(sheet, fit, {("Without ", Verbatim(names[1])): [*short.coef, np.nan]})
    sheet.interpret(
        "Leaving out <z> moves the slope of <y> on <x> from <full> to <short>, because <x> then "
        "takes the credit for the part of <z> that goes with it.",
        full=fit.coef[1],
        short=short.coef[1],
    )

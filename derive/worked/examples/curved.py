"""Worked examples of least squares for curves."""

from dataclasses import replace

import numpy as np

import numeric
from derive.contexts.standard import simple
from derive.core.wording import listing
from derive.fitting.syntax import Function, Named, parse_formula
from derive.render.page import Verbatim
from derive.render.plots import curves
from derive.render.plots.choosing import plots_of
from derive.worked import binding as bind
from derive.worked.binding import LINE, direction, upright
from derive.worked.numerals import in_words
from derive.worked.request import Need, Request, term_names, with_terms
from derive.worked.sheet import Sheet

_POWERS = Need("one column of numbers as the predictor", "kwatts", "kwatts ~ temp + I(temp^2)")
_LOGS = Need("one predictor, and a log of it or of the response", "tire", "log(depth) ~ mileage")
_CURVE = Need(
    "an equation and starting values", "tire", 'depth = a*exp(-b*mileage)" --start "a=300,b=0.1'
)


def polynomial(sheet: Sheet, request: Request) -> None:
    formula = request.formula(_POWERS, most=1)
    first = term_names(formula)[0] if formula.terms else ""
    asked = with_terms(formula, first, f"I({first}^2)") if len(formula.terms) == 1 else formula
    is_expanded = isinstance(next(iter(formula.variables), None), Function) and "poly(" in first
    data = bind.least_squares(sheet, request, _POWERS, formula if is_expanded else asked)
    x, y, fit = data.x, data.y, data.fit
    if len(data.model.inputs) != 1 or curves.factors_of(data.model):
        raise request.unsuited(_POWERS)
    bind.require_variation(sheet, request, data)
    bind.with_matrices(sheet, data)
    is_parabola = fit.intercept and len(fit.coef) == 3 and np.allclose(data.X[:, 2], x**2, atol=0)
    sheet.words["x"] = fit.names[1] if is_parabola else data.model.inputs[0]
    if is_parabola:
        sheet.say("Here $x$ is <x> and $y$ is <y>. The totals make the three normal equations.")
        powers = {"x_i": x, "y_i": y} | {f"x_i^{k}": x**k for k in (2, 3, 4)}
        sheet.table(powers | {"x_i y_i": x * y, "x_i^2 y_i": x**2 * y})
        for k in range(3):
            sheet.equation(f"normal equation {k}")
    else:
        bind.matrix_table(sheet, r"$\mathbf{X}'\mathbf{X}$", fit.names, data.X.T @ data.X)
    sheet.result("beta")
    bind.coefficient_table(sheet, fit)
    sheet.interpret(
        "The curve in <x> explains <share>% of the variation in <y>.", share=100 * fit.r2
    )
    if is_parabola and abs(fit.coef[2]) * np.ptp(x) ** 2 > 1e-9 * np.ptp(y):
        vertex = -fit.coef[1] / (2 * fit.coef[2])
        where = "within" if x.min() <= vertex <= x.max() else "outside"
        sheet.interpret(
            f"It is {'lowest' if fit.coef[2] > 0 else 'highest'} where <x> is <vertex>, {where} "
            "the range of the data.",
            vertex=vertex,
        )
    sheet.show("fit")


def _logged(node: object) -> object | None:
    """The argument of a natural log."""
    is_log = isinstance(node, Function) and node.name == "log" and not node.keywords
    return node.args[0] if isinstance(node, Function) and is_log and len(node.args) == 1 else None


def exponential_fit(sheet: Sheet, request: Request) -> None:
    formula = request.formula(LINE, most=1)
    name = str(_logged(formula.response) or formula.response)
    logs = replace(formula, response=parse_formula(f"log({name})").left)
    data = bind.least_squares(sheet, request, LINE, logs)
    fit, x, z = data.fit, data.x, data.y
    y, dx, (c, b) = np.exp(z), data.x - fit.line.x_bar, fit.coef
    sheet.say(r"Here $x$ is <x>, $y$ is <y>, and $z = \log y$.", y=name)
    sheet.table(
        {
            "x_i": x,
            "y_i": y,
            "z_i": z,
            r"(x_i - \bar x)^2": dx**2,
            r"(x_i - \bar x)(z_i - \bar z)": dx * (z - fit.y_mean),
        }
    )
    sheet.let({r"\bar z": fit.y_mean, "S_{xz}": fit.line.s_xy, r"\hat b": b, r"\hat a": np.exp(c)})
    sheet.defined(r"\bar z")
    sheet.result("b")
    sheet.result("a")
    sheet.let({"a": np.exp(c), "b": b})
    sheet.result("dQ/db", "Least squares on $y$ itself would make this zero.")
    sheet.interpret(
        "The fitted curve is <y> = <a> exp(<b> × <x>). For each further unit of <x>, <y> is "
        f"<change>% {direction(b)}.",
        y=name,
        a=np.exp(c),
        b=b,
        change=100 * abs(np.expm1(b)),
    )
    sheet.show("fit", "residuals")


def log_transforms(sheet: Sheet, request: Request) -> None:
    formula = request.formula(_LOGS, most=1)
    if len(formula.variables) != 1:
        raise request.unsuited(_LOGS)
    (x,), y = formula.variables, formula.response
    if not (_logged(x) or _logged(y)):
        is_positive = isinstance(x, Named) and np.nanmin(request.table.numbers(x.name)) > 0
        text = with_terms(formula, f"log({x})" if is_positive else str(x), response=f"log({y})")
        formula = request.read(text, _LOGS)
        (x,), y = formula.variables, formula.response
    data = bind.line(sheet, request, formula)
    slope = data.fit.coef[1]
    bind.with_coefficients(sheet, data)
    bind.sums_table(sheet, data)
    sheet.defined(r"\hat\beta_1", by=simple())
    sheet.let({r"\beta_1": slope})
    sheet.words |= {"x": str(_logged(x) or x), "y": str(_logged(y) or y)}
    sheet.say("From here on, $x$ and $y$ are <x> and <y> themselves, without a log.")
    if _logged(x):
        sheet.found("x", True, sheet.text("the least <x> is <least>", least=np.exp(data.x.min())))
    if _logged(x) and _logged(y):
        sheet.result("elasticity")
        change, size = "With 1% more <x>, <y> is about <size>%", slope
    elif _logged(y):
        sheet.result("semi-elasticity")
        change, size = (
            "For each further unit of <x>, <y> is <size>%",
            100 * sheet.result("relative change"),
        )
    else:
        change, size = "Each time <x> doubles, <y> is <size>", sheet.result("doubling")
    sheet.interpret(f"{change} {direction(slope)}.", size=abs(size))
    sheet.show("fit", "residuals")


def gauss_newton(sheet: Sheet, request: Request) -> None:
    if not request.model or not (start := request.setting("start")):
        raise request.unsuited(_CURVE, "which were not both given")
    model = request.fit(request.model, start=start)
    fit, (mean, jacobian) = model.estimates, model.mean.on(model.variables)
    theta = np.array([float(start[name]) for name in fit.names])
    J, r = jacobian(theta), model.y - mean(theta)
    sheet.say(
        r"The columns of $\mathbf{J}$ are the curve's derivatives by <names>, at the start.",
        names=listing(fit.names),
    )
    slopes = {f"J_{{i,{k}}}": column for k, column in enumerate(J.T[:6], 1)}
    sheet.table({"y_i": model.y, "r_i": r, "r_i^2": r**2} | slopes, untotalled=list(slopes))
    step = numeric.ols(J, r, False, names=fit.names).coef
    sheet.let({"J'J": J.T @ J, "J'r": upright(J.T @ r), r"\hat\delta": upright(step)})
    sheet.result("step")
    sheet.found(r"\det(J'J)", True, f"rank {len(theta)} at the start")
    path = [theta]
    while len(path) < 12 and not np.allclose(theta, fit.coef, rtol=1e-6, atol=0):
        step = np.linalg.lstsq(jacobian(theta), model.y - mean(theta))[0]
        halved = (theta + step / 2**k for k in range(30))
        sse = ((model.y - mean(theta)) ** 2).sum()
        theta = next((t for t in halved if ((model.y - mean(t)) ** 2).sum() < sse), fit.coef)
        path.append(theta)
    path.append(fit.coef)
    sheet.say(
        "Each step is added to the parameters, and halved until it lowers the sum of squares."
    )
    by_name = dict(zip(map(Verbatim, fit.names), np.transpose(path), strict=True))
    sums = {r"$\mathrm{SSE}$": [((model.y - mean(t)) ** 2).sum() for t in path]}
    sheet.listing("Step", [*map(str, range(len(path) - 1)), "limit"], {**by_name, **sums})
    sheet.record("coefficients", fit.coef)
    sheet.record("SSE", fit.sse)
    found = (f"{name} = {in_words(value)}" for name, value in zip(fit.names, fit.coef, strict=True))
    sheet.interpret("The estimates are <found>.", found=listing(found))
    sheet.interpret("The curve misses <y> by about <s>.", y=str(model.statement.left), s=fit.sigma)
    sheet.spare_plots |= plots_of(model)
    sheet.show("fit")

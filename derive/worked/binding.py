"""The standard names of a line and of a design matrix, bound to a least-squares fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from derive.core.errors import DataError
from derive.core.wording import counted, listing
from derive.data.cells import Floats
from derive.fitting.regression import Regression
from derive.fitting.terms import Formula
from derive.render.page import Text, Verbatim
from derive.render.pages.findings import p_value
from derive.render.plots.choosing import plots_of
from derive.render.plots.curves import factors_of
from derive.worked.numerals import cancelled, total
from derive.worked.request import Need, Request
from derive.worked.sheet import Check, Sheet
from numeric import jarque_bera, shapiro_wilk
from numeric.extended import rounded

LINE = Need("one predictor and an intercept", "tire", "depth ~ mileage")
LINEAR = Need("one response and its predictors", "house", "price ~ size + rooms")
SEVERAL = Need("an intercept and two or more predictors", "house", "price ~ size + rooms")
_MOST_FOR_SHAPIRO = 5_000


@dataclass(frozen=True)
class Arrays:
    """A regression's numbers, under the names that formulas use."""

    model: Regression

    @property
    def fit(self) -> Any:
        return self.model.estimates

    @cached_property
    def y(self) -> Floats:
        return rounded(self.model.sample.response.y)

    @cached_property
    def predictors(self) -> Floats:
        return rounded(self.model.design.x)

    @property
    def x(self) -> Floats:
        return self.predictors[:, 0]

    @cached_property
    def X(self) -> Floats:
        ones = np.ones((len(self.predictors), int(self.model.formula.intercept)))
        return np.hstack([ones, self.predictors])

    @cached_property
    def inverse(self) -> Floats:
        """(X′X)⁻¹ of a least-squares fit."""
        if self.fit.sigma > 0:
            return np.asarray(self.fit.cov / self.fit.mse)
        root = np.linalg.inv(np.linalg.qr(self.X, mode="r"))
        return root @ root.T


def upright(vector: Any) -> Floats:
    return np.reshape(vector, (-1, 1))


def named(sheet: Sheet, model: Regression) -> Arrays:
    """What every regression gives a sheet: its names, its plots and the state of its design."""
    data, names = Arrays(model), model.design.names
    p = len(names) + model.formula.intercept
    sheet.words |= {"y": model.sample.response.names[0], "x": listing(names), "n": len(data.y)}
    sheet.spare_plots |= plots_of(model)
    sheet.let({"n": len(data.y)})
    # A fit is refused if its columns are collinear.
    sheet.found(r"\det(X'X)", True, f"rank {p}, with {counted(p, 'column')}")
    has_ones = model.formula.intercept
    sheet.found(
        r"X \mathsf{e}_1", has_ones, f"the model has {'an' if has_ones else 'no'} intercept"
    )
    return data


def least_squares(
    sheet: Sheet, request: Request, need: Need = LINEAR, formula: Formula | str = "", **options: Any
) -> Arrays:
    model = request.fit(
        formula or request.formula(need, most=1 if need is LINE else None), **options
    )
    if model.kind != "ols" or not model.formula.terms:
        raise request.unsuited(need)
    data, fit = named(sheet, model), model.estimates
    if need is LINE and not fit.line:
        raise request.unsuited(need)
    if need is SEVERAL and not (fit.intercept and len(model.formula.terms) > 1):
        raise request.unsuited(need)
    sheet.let({"p": len(fit.coef), "y_i": data.y, r"\hat y_i": fit.fitted, "e_i": fit.residuals})
    sheet.let({"SSE": fit.sse, "SSR": fit.ssr, "SST": fit.sst, "MSE": fit.mse, "MSR": fit.msr})
    sheet.let({"R^2": fit.r2, "s": fit.sigma, "s^2": fit.mse, r"\bar y": fit.y_mean})
    if line := fit.line:
        sheet.let({"x_i": data.x, r"\bar x": line.x_bar})
        sheet.let({"S_{xx}": line.s_xx, "S_{xy}": line.s_xy, "S_{yy}": line.s_yy})
    else:
        sheet.found("S_{xx}", True, "the design has full rank")
    return data


def line(sheet: Sheet, request: Request, formula: Formula | str = "", **options: Any) -> Arrays:
    data = least_squares(sheet, request, LINE, formula, **options)
    sheet.say("Here $x$ is <x> and $y$ is <y>.")
    return data


def with_coefficients(sheet: Sheet, data: Arrays) -> None:
    for k, value in enumerate(data.fit.coef[:10]):
        sheet.let({f"b_{k}": value, rf"\hat\beta_{k}": value})


def with_matrices(sheet: Sheet, data: Arrays) -> None:
    X = data.X
    sheet.let({"X'X": X.T @ X, "(X'X)^{-1}": data.inverse, "X'y": upright(X.T @ data.y)})
    sheet.let({r"\hat\beta": upright(data.fit.coef)})
    sheet.let({"X'e": upright(total(X * upright(data.fit.residuals)))})


def require_noise(request: Request, data: Arrays) -> None:
    if not data.fit.sigma > 0:
        raise DataError(
            f"{request.description} fits every row exactly, so {request.topic} has no error "
            "variance to work with. Use more rows, or fewer terms."
        )


def require_variation(sheet: Sheet, request: Request, data: Arrays) -> None:
    if not data.fit.sst:
        raise DataError(
            f"{sheet.words['y']} is the same in every row, so {request.topic} has no variation to "
            "explain. Try another response."
        )


def sums_table(sheet: Sheet, data: Arrays, *, with_y: bool = False) -> None:
    """The deviations from the means, with their squares and products."""
    dx, dy = data.x - data.fit.line.x_bar, data.y - data.fit.y_mean
    columns = {"x_i": data.x, "y_i": data.y, r"x_i - \bar x": dx, r"y_i - \bar y": dy}
    columns |= {r"(x_i - \bar x)^2": dx**2, r"(x_i - \bar x)(y_i - \bar y)": dx * dy}
    sheet.table(columns | ({r"(y_i - \bar y)^2": dy**2} if with_y else {}))


def residuals_table(sheet: Sheet, data: Arrays, more: dict[str, Any] | None = None) -> None:
    """The columns in `more` are not added up."""
    e, first = data.fit.residuals, {"x_i": data.x} if data.predictors.shape[1] == 1 else {}
    columns = first | {"y_i": data.y, r"\hat y_i": data.fit.fitted, "e_i": e, "e_i^2": e**2}
    sheet.table(columns | (more or {}), untotalled=list(more or ()))


def matrix_table(sheet: Sheet, corner: Text, names: Any, matrix: Any, more: Any = None) -> None:
    columns = {Verbatim(name): column for name, column in zip(names, matrix.T, strict=True)}
    sheet.listing(corner, names, columns | (more or {}))


def coefficient_table(sheet: Sheet, fit: Any, more: dict[Text, Any] | None = None) -> None:
    sheet.listing("", fit.names, {"Estimate": cancelled(fit.coef, fit.se), **(more or {})})
    sheet.record("coefficients", fit.coef)


def direction(change: float) -> str:
    return "lower" if change < 0 else "higher"


def has_free_terms(data: Arrays) -> bool:
    """Whether each term can change while the others stay as they are."""
    model = data.model
    inputs = [
        name for term in model.formula.terms for name in model.sample.variables.columns(*term)
    ]
    return len(set(inputs)) == len(inputs) and not any("poly(" in n for n in model.design.names)


def others_held(data: Arrays) -> str:
    return ", other terms being equal" * (len(data.model.formula.terms) > 1)


def unit_changes(sheet: Sheet, data: Arrays) -> Iterator[Text]:
    """What a step of 1 means in each of the first few columns of the design, to open a sentence."""
    contrasts = {
        f"{factor.name}{level}": (factor.name, level, (factor.levels or ())[0])
        for factor in factors_of(data.model)
        for level in factor.levels or ()
    }
    for name in data.model.design.names[:3]:
        if name in contrasts:
            factor, level, first = contrasts[name]
            yield sheet.text(
                "Where <x> is <level> and not <first>", x=factor, level=level, first=first
            )
        else:
            yield sheet.text("For each further unit of <x>", x=name)


def interpret_slopes(sheet: Sheet, data: Arrays) -> None:
    fit = data.fit
    if not has_free_terms(data) or (factors_of(data.model) and not fit.intercept):
        sheet.interpret("The fit explains <share>% of the variation in <y>.", share=100 * fit.r2)
        return
    for where, slope in zip(unit_changes(sheet, data), fit.coef[fit.intercept :], strict=False):
        change = f", the fitted <y> is <size> {direction(slope)}{others_held(data)}."
        sheet.meaning.append((where, sheet.text(change, size=abs(slope))))


def squares(data: Arrays) -> dict[str, Floats]:
    """The columns that add up to SST, SSR and SSE."""
    fit = data.fit
    return {
        "y_i": data.y,
        r"\hat y_i": fit.fitted,
        r"(y_i - \bar y)^2": (data.y - fit.y_mean) ** 2,
        r"(\hat y_i - \bar y)^2": (fit.fitted - fit.y_mean) ** 2,
        r"(y_i - \hat y_i)^2": fit.residuals**2,
    }


def p_text(p: float) -> str:
    shown = p_value(p)
    return f"p < {shown[1:]}" if "<" in shown else f"p = {shown}"


def check(sheet: Sheet, condition: str, test: str, p: float) -> None:
    if np.isfinite(p):
        sheet.tests.append(Check(condition, Verbatim(f"{test} {p_text(p)}"), bool(p >= 0.05)))


def check_normality(sheet: Sheet, data: Arrays, condition: str) -> None:
    if data.fit.df > 1 and data.fit.sigma > 0:
        test = shapiro_wilk if data.fit.n <= _MOST_FOR_SHAPIRO else jarque_bera
        found = test(data.fit.weighted_residuals)
        check(sheet, condition, found.name, found.p)


def check_errors(sheet: Sheet, data: Arrays, *, normal: bool = False) -> None:
    """Tests of what sampling theory assumes about the errors."""
    check(sheet, "the errors have one variance", "Breusch–Pagan", data.fit.breusch_pagan().p)
    if normal:
        check_normality(sheet, data, "the errors are normal")

"""What the standard names, such as SSE and b₂, come to for one fitted model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

from derive.contexts.building import aliasing, declaring, defining, matrix
from derive.contexts.standard import P, multiple, simple
from derive.core.context import Context
from derive.core.errors import ModelError
from derive.core.expr import N, Name, Sym
from derive.core.wording import listing
from derive.fitting.curve import Curve
from derive.fitting.models import FittedModel
from derive.fitting.regression import Regression
from derive.fitting.series import Series
from derive.notation.reader import read_name
from numeric.extended import Extended, Values

# Up to this many entries, a least-squares figure is worked out from the data in exact fractions.
_MOST_EXACT_ENTRIES = 2_000


@dataclass(frozen=True)
class NamedFigures:
    """`coefficients` are the names of the estimates, in the order of the fit's `se` and `stat`."""

    context: Context
    values: Mapping[Name | Sym, Any]
    coefficients: tuple[Name, ...]
    readings: tuple[str, ...]


def named_figures(model: FittedModel) -> NamedFigures:
    fit = model.estimates
    if model.kind == "multivariate":
        raise ModelError("A printed figure is checked against one response. Take out cbind().")
    if isinstance(model, Series):
        return _of_series(model)
    first = int(not fit.names[0].endswith("(Intercept)"))
    names = tuple(Name("beta", str(k), "hat") for k in range(first, first + len(fit.coef)))
    if isinstance(model, Curve):
        names = tuple(_parameter_name(name) for name in fit.names)
    figures = _attributes(fit, AIC="aic", BIC="bic", ell="loglik", D="deviance", n="n")
    figures |= _attributes(fit, deviance="deviance", DW="durbin_watson", rho="rho")
    if model.kind == "ols":
        assert isinstance(model, Regression)
        return _of_least_squares(model, names, figures)
    figures |= _attributes(fit, SSE="sse", RSS="sse", MSE="mse", s="sigma")
    if isinstance(model, Curve):
        return _free_names(figures, names, fit.coef, {}, ())
    return _free_names(
        figures, names, fit.coef, _plain_spellings(names) | {"ell": "l"}, _meanings(fit, first)
    )


def _plain_spellings(names: tuple[Name, ...]) -> dict[str, str]:
    return {rf"\hat\beta_{{{n.label}}}": rf"b_{{{n.label}}} \beta_{{{n.label}}}" for n in names}


def _attributes(fit: Any, **attributes: str) -> dict[Name, float]:
    found = {Name(name): getattr(fit, key, math.nan) for name, key in attributes.items()}
    return {name: value for name, value in found.items() if math.isfinite(value)}


def _parameter_name(text: str) -> Name:
    try:
        name = read_name(text)
    except ValueError:
        return Name(text)
    return name.name if isinstance(name, Sym) else Name(text)


def _meanings(fit: Any, first: int) -> tuple[str, ...]:
    subscripts = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
    pairs = (f"b{str(k).translate(subscripts)} for {n}" for k, n in enumerate(fit.names, first))
    return (f"the coefficients are {listing(pairs)}",)


def _free_names(
    figures: Mapping[Name, float],
    names: tuple[Name, ...],
    coef: Any,
    spellings: dict[str, str],
    readings: tuple[str, ...],
) -> NamedFigures:
    values = {**figures, **dict(zip(names, coef.tolist(), strict=True))}
    context = aliasing(declaring(Context("fit"), *map(Sym, values)), spellings)
    return NamedFigures(context, dict(values.items()), names, readings)


def _of_series(model: Series) -> NamedFigures:
    fit = model.estimates
    names = tuple(Name("phi", str(k), "hat") for k in range(1, fit.order + 1))
    figures = {
        Name("n"): len(model.values),
        Name("mu", "", "hat"): fit.mean,
        Name("sigma", "", "hat"): math.sqrt(fit.sigma2),
    }
    spellings = {r"\hat\mu": r"\mu \bar{x} \bar{y}", r"\hat\sigma": r"\sigma s"}
    spellings |= {rf"\hat\phi_{{{n.label}}}": rf"\phi_{{{n.label}}}" for n in names}
    if fit.order == 1:
        spellings[r"\hat\phi_{1}"] += r" \phi \hat\phi"
    if model.method == "yule-walker":
        for lag, gamma in enumerate(fit.autocovariances):
            figures[Name("gamma", str(lag), "hat")] = gamma
            figures[Name("rho", str(lag), "hat")] = gamma / fit.autocovariances[0]
            spellings[rf"\hat\gamma_{{{lag}}}"] = rf"\gamma_{{{lag}}} c_{{{lag}}}"
            spellings[rf"\hat\rho_{{{lag}}}"] = rf"\rho_{{{lag}}} r_{{{lag}}}"
    reading = f"the figures are those of an AR({fit.order}) fit by {model.method}"
    return _free_names(figures, names, fit.coef, spellings, (reading,))


def _of_least_squares(
    model: Regression, names: tuple[Name, ...], figures: Mapping[Name, float]
) -> NamedFigures:
    fit, x = model.estimates, Extended.of(model.design.x)
    is_line = fit.line is not None
    values: dict[Name | Sym, Any] = dict(figures.items())
    # Slides often leave the hat off an estimate.
    values |= _attributes(fit, sigma="sigma").items()
    values |= zip((replace(name, accent="") for name in names), fit.coef.tolist(), strict=True)
    if not is_line:
        values[P.name] = len(fit.coef)
    is_exact = model.sample.weights is None and fit.n * len(fit.coef) <= _MOST_EXACT_ENTRIES
    if is_exact and is_line:
        values |= {Name("x"): _decimals(x[:, 0]), Name("y"): _decimals(model.sample.response.y)}
    elif is_exact:
        ones = [1] * model.formula.intercept
        values[matrix("X", N, P)] = [[*ones, *_decimals(x[row])] for row in range(fit.n)]
        values[matrix("y", N)] = _decimals(model.sample.response.y)
    else:
        values |= _attributes(fit, SSE="sse", SSR="ssr", SST="sst").items()
        values[Name("y", "", "bar")] = fit.y_mean
        if is_line:
            values[Name("x", "", "bar")] = fit.line.x_bar
            values |= {
                Name("S", pair): getattr(fit.line, f"s_{pair}") for pair in ("xx", "xy", "yy")
            }
    context = simple() if is_line else multiple(intercept=model.formula.intercept)
    if not model.formula.intercept:
        context = defining(context, "R_{adj}^2 = 1 - MSE/(SST/n)")
        context = aliasing(context, {"R_{adj}": r"R_a R_{Adj} \bar{R}"})
    if not is_line:
        # Declared here, so that b₁ is the first predictor's even where there is no intercept.
        context = declaring(context, *map(Sym, names))
        values |= zip(names, fit.coef.tolist(), strict=True)
    context = aliasing(
        replace(context, conventions=context.conventions[1:]), _plain_spellings(names)
    )
    readings = _meanings(fit, int(not model.formula.intercept))
    return NamedFigures(
        context, values, names, readings + ("p is the number of coefficients",) * (not is_line)
    )


def _decimals(values: Values) -> list[Fraction]:
    """The decimals that were written, and their products, without the noise of binary digits."""
    parts = Extended.of(values)
    pairs = zip(parts.high.tolist(), parts.low.tolist(), strict=True)
    with localcontext(prec=28):
        return [Fraction(Decimal(a) + Decimal(b) if b else Decimal(repr(a))) for a, b in pairs]

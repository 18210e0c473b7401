"""Checking a printed figure, such as SSE = 2351.3, against a fit."""

import math
from dataclasses import replace
from decimal import Decimal
from typing import Any

from derive.contexts.reading import read_claim
from derive.core.claim import Claim, Verdict
from derive.core.errors import DataError, DeriveError, ModelError
from derive.core.expr import Add, Apply, Div, Expr, Mul, Name, Neg, Num, Relation, Sym, call
from derive.core.tree import names, substitute
from derive.data.reading import read_table
from derive.fitting.models import FittedModel, Options, fit_model
from derive.fitting.named_figures import NamedFigures, named_figures
from derive.fitting.regression import Regression
from derive.fitting.responses import bound_columns
from derive.fitting.slips import diagnosis
from derive.fitting.syntax import parse_formula
from derive.prove.evaluator.given import Worksheet
from derive.prove.rounded import has_decimals
from derive.prove.verdicts import judge_numbers
from numeric import NumericError

# A fit in floating point cannot tell apart figures that are closer than this share.
_NOISE = 1e-11
_KINDS = {"ols": "least-squares", "ar": "autoregressive", "ar1-errors": "Prais–Winsten"}
_FAMILIES = {"simple": "ols", "multiple": "ols", "sample": "ols", "logistic": "logistic"}


def check_on_data(
    claim: object,
    data: Any,
    model: Any,
    *,
    context: Any = None,
    let: Any = None,
    assume: Any = None,
    **layout: Any,
) -> Verdict:
    """`model` is a formula, or a result of `derive.fit`.

    A formula with two outcomes may mean a logistic or a linear fit. Unless the context says which,
    a figure that either gives is right, and the verdict names the fit.
    """
    given = getattr(model, "model", None)
    if given is None and (data is None or model is None):
        raise ModelError('Give both the data and the model: --data tire --model "depth ~ mileage".')
    verdicts, errors = [], []
    for fitted in [given] if given else _fits(model, data, context, layout):
        try:
            verdicts.append(_judged(claim, fitted, let, assume))
        except DeriveError as error:
            errors.append(error)
    if not verdicts:
        raise errors[0]
    best = next((v for v in verdicts if v.outcome == "proved"), verdicts[0])
    if best.outcome == "refuted" and len(verdicts) > 1:
        other = f"By least squares, {verdicts[1].reason}"
        return replace(best, reason=f"{best.reason}. {other}")
    return best


def _fits(formula: str, data: Any, context: Any, layout: dict[str, Any]) -> list[FittedModel]:
    statement, name = parse_formula(formula), getattr(context, "name", context)
    if statement.sign == "=":
        raise ModelError("Fit a nonlinear model with derive.fit first, and give that as the model.")
    table = read_table(data, statement.names(), **layout)
    if not statement.right or name in ("ar", "ar1", "ar2"):
        return [fit_model(formula, table, Options("ar", order=2 if name == "ar2" else 1))]
    if name is not None or bound_columns(statement.left):
        return [fit_model(formula, table, Options(_FAMILIES.get(name, "logistic")))]
    fits, errors = [], []
    for family in ("logistic", "ols"):
        try:
            fits.append(fit_model(formula, table, Options(family)))
        except (DeriveError, NumericError) as error:
            errors.append(error)
    if not fits:
        raise errors[0] if isinstance(errors[0], NumericError) else errors[-1]
    return fits


def _judged(text: object, model: FittedModel, let: Any, assume: Any) -> Verdict:
    figures = named_figures(model)
    claim = read_claim(text, context=figures.context, let=let, assume=assume)
    _check_coefficients(claim, figures, model)
    stand_ins, values = _inference(figures, model)
    for definition in claim.context.definitions if let else ():
        if definition not in figures.context.definitions:
            values.pop(definition.head.name, None)  # what `let` defines, it overrides
    line = _coefficients_of_line(claim.links) if figures.context.name == "simple" else ()
    computable = replace(
        claim, links=line or _substituted(claim.links, stand_ins | _percentages(claim))
    )
    try:
        verdict = judge_numbers(computable, values)
    except DataError as error:
        raise DataError(f"{error} The fit has names such as {_examples(model)}.") from None
    if verdict.outcome == "refuted" and verdict.link is not None:
        sheet = Worksheet(claim.context, values)
        verdict = _explained(verdict, computable.links[verdict.link], sheet)
    if repair := verdict.repair:
        links = _substituted(repair.links, {new: old for old, new in stand_ins.items()})
        verdict = replace(verdict, repair=replace(repair, links=links))
    fit = f"the {_KINDS.get(model.kind, model.kind)} fit of {model.text} to {model.table.source}"
    readings = (f"checked against {fit}", *model.table.notes, *figures.readings, *claim.readings)
    return replace(
        verdict,
        claim=Claim(claim.links, claim.context, readings),
        scope="rounded" if any(map(has_decimals, claim.links)) else "data",
        link=0 if line and verdict.link else verdict.link,
    )


def _percentages(claim: Claim) -> dict[Expr, Expr]:
    """95% is rounded like any other printed figure."""
    found: dict[Expr, Expr] = {}
    for side in (side for link in claim.links for side in (link.left, link.right)):
        match side:
            case Div(Num(value, ""), Num(whole) as bottom) if whole == 100:
                found[side] = Div(Num(value, str(value)), bottom)
    return found


def _check_coefficients(claim: Claim, figures: NamedFigures, model: FittedModel) -> None:
    numbers = [name.label for name in figures.coefficients if name.base == "beta"]
    used = (name for link in claim.links for name in names(link.left - link.right))
    for name in used if numbers else ():
        if name.base in ("b", "beta") and name.label.isdigit() and name.label not in numbers:
            raise DataError(
                f"{model.text} has no b_{name.label}. Its coefficients are numbered from "
                f"{numbers[0]} to {numbers[-1]}."
            )


def _coefficients_of_line(links: tuple[Relation, ...]) -> tuple[Relation, ...]:
    """The fitted line ŷ = 360.64 − 7.28x, as a claim about each of its two figures."""
    match links:
        case (Relation(Sym(Name("y", "", "hat")), "=", Add((one, other))),):
            for constant, term in ((one, other), (other, one)):
                if _printed(constant) is not None and (slope := _slope(term)):
                    b0, b1 = (Sym(Name("beta", k, "hat")) for k in "01")
                    return Relation(b0, "=", constant), Relation(b1, "=", slope)
    return ()


def _slope(term: Expr) -> Expr | None:
    match term:
        case Neg(arg) if inner := _slope(arg):
            return Neg(inner)
        case Mul((figure, Sym(Name("x", "", "")))) if _printed(figure) is not None:
            return figure
    return None


def _examples(model: FittedModel) -> str:
    return {
        "ols": "b_0, b_1, se(b_1), t_1, p_1, SSE, SSR, SST, s, R^2, R^2_{adj}, F, AIC and DW",
        "nonlinear": "its parameters, SSE, s and AIC",
        "ar": r"\phi_1, se(\phi_1), \mu, \sigma^2 and \rho_1, and the context ar2 gives order 2",
    }.get(model.kind, r"b_0, b_1, se(b_1), z_1, p_1, \ell, deviance and AIC")


def _inference(
    figures: NamedFigures, model: FittedModel
) -> tuple[dict[Expr, Expr], dict[Name | Sym, Any]]:
    """A plain name to stand in for each se(b), and the values with those, t or z, and p added."""
    fit, values = model.estimates, dict(figures.values)
    letter = "z" if fit.df is None else "t"
    stand_ins: dict[Expr, Expr] = {}
    for k, name in enumerate(figures.coefficients):
        for spelling in ("se", "SE"):
            stand_in = Name(spelling, str(k))
            stand_ins[Apply(Name(spelling), (Sym(name),))] = Sym(stand_in)
            values[stand_in] = float(fit.se[k])
        stand_ins[call("Var", Sym(name))] = Sym(variance := Name("Var", str(k)))
        values[variance] = float(fit.se[k]) ** 2
        if math.isfinite(fit.stat[k]) and name.label:
            values.setdefault(Name(letter, name.label), float(fit.stat[k]))
            values.setdefault(Name("p", name.label), float(fit.p[k]))
    is_one_slope = isinstance(model, Regression) and len(model.design.names) == 1
    if is_one_slope and figures.context.name != "simple" and (slope := Name(letter, "1")) in values:
        values[Name(letter)] = values[slope]
    return stand_ins, values


def _substituted(links: tuple[Relation, ...], changes: dict[Expr, Expr]) -> tuple[Relation, ...]:
    return tuple(
        Relation(substitute(link.left, changes), link.comparison, substitute(link.right, changes))
        for link in links
    )


def _explained(verdict: Verdict, link: Relation, sheet: Worksheet) -> Verdict:
    """A refutation with its likely slip, or withdrawn if rounding error could be all there is."""
    sides = [sheet.value(side) for side in (link.left, link.right)]
    if link.comparison != "=" or any(side.is_matrix for side in sides):
        return verdict
    left, right = (side.fraction for side in sides)
    if abs(left - right) <= _NOISE * max(abs(left), abs(right)):
        reason = "the sides agree to 11 digits, and a fit in floating point settles no more"
        return Verdict(verdict.claim, "undecided", "data", link=verdict.link, reason=reason)
    for side, true in ((link.right, left), (link.left, right)):
        if (printed := _printed(side)) is not None and (slip := diagnosis(printed, true)):
            return replace(verdict, reason=f"{verdict.reason}; {slip}")
    return verdict


def _printed(side: Expr) -> Decimal | None:
    match side:
        case Num(value, printed) if printed or value.denominator == 1:
            return Decimal(printed or int(value))
        case Neg(arg) if (inner := _printed(arg)) is not None:
            return -inner
    return None

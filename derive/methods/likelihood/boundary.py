"""Maxima that a zero score does not find: at an end of the support, and at a corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import sympy

from derive.contexts.families import MEDIAN
from derive.core.errors import ModelError
from derive.core.expr import ONE, ZERO, Apply, Expr, Extreme, Neg, Relation, Sym, call, is_call
from derive.core.tree import names, substitute, walk
from derive.methods.sampling import SampleModel, defining
from derive.notation.printer import latex, pretty
from derive.steps.checking import holds
from derive.steps.record import Parameter
from derive.steps.terms import tidy
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Working


@dataclass(frozen=True)
class _Limit:
    """Every row has `parameter ≥ bound` ("max") or `parameter ≤ bound` ("min")."""

    bound: Expr
    which: Literal["max", "min"]


def sets_support(parameter: Parameter, model: SampleModel) -> bool:
    return any(end and names(parameter.symbol) <= names(end) for end in model.support)


def at_boundary(
    work: Working, model: SampleModel, parameter: Parameter, slope: Chain
) -> Relation | None:
    """The estimate, if the log-likelihood only rises or only falls in this parameter."""
    symbol = parameter.symbol
    if slope.right == ZERO:
        raise ModelError(
            f"The likelihood is flat in {pretty(symbol)} wherever the support holds all the data, "
            "so its maximum is not unique. Try the method of moments."
        )
    rises, falls = (holds(Relation(slope.right, sign, ZERO), work.context) for sign in (">", "<"))
    limits = [limit for limit in _limits(work, model, symbol) if (limit.which == "min") == rises]
    if not (rises or falls) or not limits:
        return None
    bound = limits[0].bound
    if limits[1:]:
        atoms = model.atoms()
        if rises or atoms.of(bound + limits[1].bound) != 0:
            return None
        bound = call("abs", limits[1].bound if isinstance(bound, Neg) else bound)
    name = f"${latex(symbol)}$"
    work.section(
        "The maximum is at a boundary",
        f"The support depends on {name}. The likelihood is zero unless the support holds every "
        "observation, and within that range the score is never zero.",
    )
    trend = "rises" if rises else "falls"
    work.show(
        Relation(slope.left, ">" if rises else "<", ZERO), f"The likelihood {trend} with {name}."
    )
    work.show(Relation(symbol, "<=" if rises else ">=", bound), "Every row is in the support.")
    edge = Extreme(model.hatted(bound), model.index, ONE, model.size, limits[0].which)
    reason = f"The {'largest' if rises else 'smallest'} value that this allows is the best."
    work.define(defining(parameter.estimate, edge), reason)
    return Relation(parameter.estimate, "=", edge)


def has_corner(parameter: Parameter, model: SampleModel) -> bool:
    kinks = (node for node in walk(model.unlinked(model.density)) if is_call(node, "abs"))
    return any(model.is_random(kink) and names(parameter.symbol) <= names(kink) for kink in kinks)


def at_median(work: Working, model: SampleModel, parameter: Parameter, line: Chain) -> Relation:
    """The estimate, if the parameter is only in one term −c Σ|x_i − θ|."""
    symbol, atoms = parameter.symbol, model.atoms()
    deviations = model.total(call("abs", model.response - symbol))
    turned = model.total(call("abs", symbol - model.response))
    value = atoms.of(substitute(line.right, {turned: deviations}))
    weight, rest = (
        atoms.tree(part)
        for part in (value.diff(atoms.of(deviations)), value.subs(atoms.of(deviations), 0))
    )
    if names(symbol) <= names(weight + rest) or not holds(
        Relation(weight, "<", ZERO), work.context
    ):
        raise ModelError(
            f"The likelihood has corners in {pretty(symbol)}, so it has no score there. Give it as "
            "a known constant, or use a smooth density."
        )
    work.section(
        "The maximum is at a corner",
        f"An absolute value has no derivative at zero. But ${latex(symbol)}$ is only in "
        f"${latex(deviations)}$, so the likelihood is greatest where that is least.",
    )
    falls = work.show(Relation(weight, "<", ZERO), "This is its coefficient in the log-likelihood.")
    column = Sym(model.response.name, (), (model.size, ONE))
    formula = Relation(parameter.estimate, "=", Apply(MEDIAN, (column,)))
    work.cite(Theorem.MEDIAN, formula, falls)
    work.say("With an even number of rows, any value between the middle two does as well.")
    return formula


def uniform_extremes(work: Working, model: SampleModel, formulas: Sequence[Relation]) -> None:
    """The mean of each estimator that is the largest or the smallest of a uniform sample."""
    low, high = model.support
    if model.is_random(model.density) or model.covariates or model.discrete or not (low and high):
        return
    for parameter, formula in product(model.parameters, formulas):
        edge = formula.right
        if (
            formula.left == parameter.estimate
            and isinstance(edge, Extreme)
            and edge.body == model.response
        ):
            end, gap = high if edge.which == "max" else low, tidy(high - low) / (model.size + 1)
            work.section(
                f"The mean of the {'largest' if edge.which == 'max' else 'smallest'} value",
                "The observations cut the interval into pieces of equal mean length.",
            )
            mean = Relation(call("E", formula.left), "=", end - gap if end is high else end + gap)
            work.result(
                f"E[{parameter.given}]", work.cite(Theorem.STANDARD_MOMENTS, mean), "It is biased."
            )


def _limits(work: Working, model: SampleModel, symbol: Expr) -> list[_Limit]:
    atoms, (low, high) = model.atoms(), model.support
    unknown, found = atoms.of(symbol), []
    for gap in (low and model.response - low, high and high - model.response):
        if gap is None or not (value := atoms.of(gap)).has(unknown):
            continue
        slope = sympy.diff(value, unknown)
        bound = atoms.tree(sympy.cancel(-value.subs(unknown, 0) / slope))
        signs = [
            holds(Relation(atoms.tree(slope), sign, ZERO), work.context) for sign in (">", "<")
        ]
        if slope.has(unknown) or model.varies(bound) or not any(signs):
            raise ModelError(
                f"The end of the support must be a known multiple of {pretty(symbol)} plus known "
                "terms. Give each end a parameter of its own, as in Uniform(a, b), and state the "
                "sign of what multiplies it."
            )
        found.append(_Limit(bound, "max" if signs[0] else "min"))
    return found

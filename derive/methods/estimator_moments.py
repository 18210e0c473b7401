"""The mean and variance of an explicit estimator, where it is a polynomial in the response."""

from collections.abc import Sequence
from dataclasses import replace

from derive.algebra.equivalence import equivalent
from derive.algebra.unfolding import unfolded
from derive.core.context import Fact
from derive.core.errors import ModelError, OutOfReachError
from derive.core.expr import (
    Add,
    Div,
    Entry,
    Expr,
    Mul,
    Neg,
    Pow,
    Relation,
    Sum,
    Sym,
    as_number,
    call,
    is_moment,
)
from derive.core.tree import children, walk
from derive.methods.likelihood.information import with_law
from derive.methods.population import raw_moment
from derive.methods.sampling import SampleModel
from derive.steps import rules as r
from derive.steps.rational import factored
from derive.steps.record import Parameter
from derive.steps.terms import tidy
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Stated, Working

_NOT_POLYNOMIAL = 99


def mean_and_variance(work: Working, model: SampleModel, bounds: Sequence[Expr] = ()) -> None:
    """The estimates must be defined in the working's context. `bounds` are Cramér–Rao's."""
    degrees = {
        p: _degree(tidy(unfolded(p.estimate, work.context)), model) for p in model.parameters
    }
    if not (reached := [parameter for parameter, degree in degrees.items() if degree <= 2]):
        return
    # A mean is over all samples, so what was assumed of this sample's estimates must go.
    facts = work.context.facts
    about_model = (f for f in facts if f in model.context.facts or not _is_random(f, work, model))
    work.context = replace(work.context, facts=tuple(about_model))
    with work.tentatively():
        work.section("Bias and variance")
        with_law(work, *_with_moments(model))
        for parameter in reached:
            unbiased = _mean(work, parameter)
            # The variance of a quadratic form needs fourth moments, and with covariates is slow.
            if degrees[parameter] == 1 or (
                model.family and model.family.law and not model.covariates
            ):
                with work.tentatively():
                    spread = _worked_out(work, call("Var", parameter.estimate))
                    bound = dict(zip(model.parameters, bounds, strict=False)).get(parameter)
                    best = unbiased and bound and equivalent(spread.right, bound, work.context)
                    spread.result(
                        f"Var({parameter.given})",
                        "It attains the Cramér–Rao bound." if best else "",
                    )


def _is_random(fact: Fact, work: Working, model: SampleModel) -> bool:
    return model.is_random(unfolded(fact.relation.left - fact.relation.right, work.context))


def _with_moments(model: SampleModel) -> tuple[SampleModel, Theorem]:
    if model.variance is not None:
        return model, Theorem.STANDARD_MOMENTS
    try:
        first, second = raw_moment(model, 1), raw_moment(model, 2)
    except ModelError as error:
        raise OutOfReachError(str(error)) from None
    if first.needs or second.needs:
        raise OutOfReachError("the variance exists only for some values of the parameters")
    variance = factored(second.value - first.value**2)
    return replace(model, mean=first.value, variance=variance), first.theorem


def _mean(work: Working, parameter: Parameter) -> bool:
    """Whether the estimator is unbiased."""
    mean = _worked_out(work, call("E", parameter.estimate))
    unbiased = equivalent(mean.right, parameter.symbol, work.context)
    mean.result(f"E[{parameter.given}]", "It is unbiased." if unbiased else "It is biased.")
    if not unbiased:
        bias = work.chain(mean.right - parameter.symbol).apply(r.simplify().because("The bias."))
        line = Stated(Relation(mean.left - parameter.symbol, "=", bias.right))
        work.result(f"bias({parameter.given})", line)
    return unbiased


def _worked_out(work: Working, moment: Expr) -> Chain:
    reason = "Work it out from the moments of independent rows."
    line = work.chain(moment).apply(r.work_out().because(reason))
    if any(is_moment(node) for node in walk(line.right)):
        raise OutOfReachError("it needs a moment that is not known")
    return line


def _degree(expr: Expr, model: SampleModel) -> int:
    """As a polynomial in the response."""
    if isinstance(expr, Entry):  # of a solution in matrices, which would have to be multiplied out
        return _NOT_POLYNOMIAL
    if not model.is_random(expr):
        return 0
    inside = [_degree(child, model) for child in children(expr)]
    match expr:
        case Add() | Neg() | Sum():
            return max(inside)
        case Mul():
            return sum(inside)
        case Div() if not inside[1]:
            return inside[0]
        case Pow(_, exponent) if as_number(exponent) == 2:
            return 2 * inside[0]
    return 1 if isinstance(expr, Sym) else _NOT_POLYNOMIAL

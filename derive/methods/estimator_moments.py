"""The mean and variance of an explicit estimator, where it is a polynomial in the response."""

from collections.abc import Sequence

from derive.algebra.equivalence import equivalent
from derive.algebra.unfolding import unfolded
from derive.core.expr import Call, Div, Entry, Expr, Extreme, Pow, as_number, call
from derive.core.tree import walk
from derive.methods.likelihood.information import with_law
from derive.methods.sampling import SampleModel
from derive.steps import rules as r
from derive.steps.terms import tidy
from derive.steps.working import Working


def mean_and_variance(work: Working, model: SampleModel, bounds: Sequence[Expr] = ()) -> None:
    """The estimates must be defined in the working's context. `bounds` are Cramér–Rao's."""
    with work.tentatively():
        reached = [p for p in model.parameters if _is_polynomial(p.estimate, work, model)]
        if not reached:
            return
        work.section("Bias and variance")
        with_law(work, model)
        for parameter in reached:
            with work.tentatively():
                mean = work.chain(call("E", parameter.estimate)).apply(_worked_out("the mean"))
                unbiased = equivalent(mean.right, parameter.symbol, work.context)
                mean.result(f"E({parameter.given})", "unbiased" if unbiased else "biased")
                if not unbiased:
                    bias = work.chain(mean.left - parameter.symbol).apply(
                        r.work_out().because("The bias.")
                    )
                    bias.result(f"bias({parameter.given})")
                with work.tentatively():
                    spread = work.chain(call("Var", parameter.estimate)).apply(
                        _worked_out("the variance")
                    )
                    bound = dict(zip(model.parameters, bounds, strict=False)).get(parameter)
                    best = unbiased and bound and equivalent(spread.right, bound, work.context)
                    spread.result(f"Var({parameter.given})", "the Cramér–Rao bound" if best else "")


def _worked_out(what: str) -> r.Rule:
    return r.work_out().because(f"Work out {what} from the moments of independent rows.")


def _is_polynomial(estimate: Expr, work: Working, model: SampleModel) -> bool:
    def spoils(node: Expr) -> bool:
        match node:
            case Entry():
                return True
            case Div(_, bottom):
                return model.is_random(bottom)
            case Pow(_, exponent):
                return model.is_random(node) and as_number(exponent) not in (1, 2)
        return isinstance(node, Call | Extreme) and model.is_random(node)

    return not any(map(spoils, walk(tidy(unfolded(estimate, work.context)))))

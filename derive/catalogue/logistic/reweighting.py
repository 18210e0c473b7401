"""Newton's method for the logistic model, as a sequence of weighted regressions."""

from derive.catalogue.index import topic
from derive.contexts.standard import standard_context
from derive.core.context import Definition
from derive.core.expr import Derivative, Entry, Name, Sym, call, symbol
from derive.core.shapes import shape_of
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.theorems import Theorem
from derive.steps.working import Working


@topic("irls", "Newton's step is weighted least squares; Wald standard errors", place=3)
def irls() -> Derivation:
    work = Working(
        "Iteratively reweighted least squares",
        standard_context("logistic-matrix"),
        why="Each Newton step of a logistic fit is a weighted regression. So a least-squares"
        " routine can fit the model, and its last weights give the standard errors.",
        uses=["logistic", "weighted-least-squares"],
    )
    work.given(
        rf"The $y_i$ are independent, and each is 1 with probability {work.tex('p_i')} or else 0.",
        f"The logit of $p_i$ is row $i$ of {work.tex('X beta')}."
        f" The column {work.tex('p')} holds the $p_i$.",
    )
    _weighted_step(work)
    _wald(work)
    return work.finish()


def _weighted_step(work: Working) -> None:
    work.section("The working response", f"Let {work.tex('beta')} be the present guess.")
    work.recall("W", "The weights: the variances of the outcomes at that guess.")
    work.define(
        r"z = X \beta + W^{-1} (y - p)",
        "The fitted logits, plus the residuals carried to the scale of the logit.",
    ).result("working response")
    work.section("Its weighted regression")
    work.declare("b", "K")
    work.define(
        r"Q = (z - X b)' W (z - X b)", "The weighted sum of squares, with the weights held fixed."
    )
    slope = work.chain(Derivative(work.read("Q"), work.read("b"))).apply(r.differentiate())
    solved = slope.set_to_zero("At the minimum the gradient is zero.").apply(r.solve_for("b"))
    solved.result("weighted least squares")
    work.section("It is Newton's step")
    work.chain(solved.right).apply(
        r.unfold("z"),
        r.expand(keep=("y - p",)),
        r.cancel_inverses().key(),
    ).result("Newton step", "The guess plus the Newton step.")
    work.say(
        "Take this as the next guess, work out the weights and the response again, and repeat"
        " until nothing changes."
    )


def _wald(work: Working) -> None:
    work.section("Wald standard errors", "The information is the variance of the gradient.")
    information = work.chain("Var(X'(y - p))").apply(
        r.bilinearity(),
        r.together(
            r.moments(),
            r.fold("W"),
            reason="The outcomes are independent, with variances $p_i(1 - p_i)$.",
        ).key(),
    )
    beta = work.read("beta")
    estimate, inverse = Sym(Name("beta", accent="hat"), (), shape_of(beta)), information.right**-1
    law = work.distributed(estimate, "N", beta, inverse, asymptotic=True)
    work.cite(Theorem.LIKELIHOOD_ASYMPTOTICS, law, information)
    work.approximate_result("Cov(beta)", call("Var", estimate), inverse, "In large samples.")
    j = symbol("j")
    error = Definition(symbol("se", j), call("sqrt", Entry(inverse, (j, j))))
    work.define(
        error, "The standard error of coefficient $j$, with the weights of the last step."
    ).result("standard error")
    wald = Definition(symbol("Z", j), Sym(estimate.name, (j,)) / error.head)
    work.define(wald, r"Wald's statistic. It is about standard normal if $\beta_j = 0$.").result(
        "Wald statistic"
    )

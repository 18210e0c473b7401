"""The logistic model of a binary outcome, with one predictor and then with any number."""

from derive.catalogue.index import topic
from derive.contexts.standard import standard_context
from derive.core.context import Definition
from derive.core.expr import (
    ONE,
    Apply,
    Derivative,
    Expr,
    N,
    Name,
    Relation,
    Sum,
    Sym,
    symbol,
)
from derive.core.shapes import shape_of
from derive.methods.likelihood.curvature import weighted_squares
from derive.methods.likelihood.engine import maximise
from derive.methods.sample_reading import read_sample_model
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.terms import negated, product, zero_like
from derive.steps.working import Chain, Working


@topic("logistic", "log-likelihood; gradient X′(y − p); Hessian −X′WX; concavity; the Newton step")
def logistic() -> Derivation:
    model = read_sample_model(
        r"y_i ~ Bernoulli(1/(1 + exp(-(\beta_0 + \beta_1 x_i))))", ["beta_0", "beta_1"]
    )
    work = Working(
        "Logistic regression by maximum likelihood",
        model.context,
        why="A straight line cannot be a probability, but it can be a log-odds. No formula gives "
        "the estimates, yet the log-likelihood is concave, so Newton's method finds them.",
    )
    estimator = maximise(work, model, inference=False)
    work.context = standard_context("logistic-matrix")
    assert estimator.objective is not None
    gradient, in_matrices = _gradient(work, estimator.objective)
    _newton_step(work, in_matrices, _hessian(work, gradient))
    return model.finish(work, estimator)


def _gradient(work: Working, log_likelihood: Expr) -> tuple[Chain, Chain]:
    """As a sum over the rows, and in matrices."""
    work.section(
        "Any number of predictors",
        r"Let the column $\mathbf{x}_i$ hold a 1 and the predictors of row $i$, so that "
        r"$\mathbf{x}_i'$ is row $i$ of $\mathbf{X}$. Only the linear predictor changes.",
    )
    reason = r"The logistic function: $\operatorname{expit} u = 1/(1 + e^{-u})$."
    work.model(r"p_i = expit(x_i'\beta)", reason)
    head = work.read(r"\ell(\beta)")
    assert isinstance(head, Apply)
    line = work.define(Definition(head, log_likelihood), "The log-likelihood, as before.").chain()
    reason = (
        r"The log-odds $\log p_i - \log(1 - p_i)$ is $\mathbf{x}_i'\boldsymbol{\beta}$, and"
        r" $1 - p_i$ is $1/(1 + e^{\mathbf{x}_i'\boldsymbol{\beta}})$."
    )
    line = line.apply(
        r.together(r.expand(), r.collect("y_i"), reason="Collect the terms in $y_i$."),
        r.fold(r"x_i'\beta", r"\log(1 + \exp(x_i'\beta))").because(reason).key(),
    )
    line.result("log-likelihood in matrices")
    work.section("The gradient")
    by_rows = work.chain(Derivative(head, work.read(r"\beta"))).apply(
        r.together(r.substitute(line), r.differentiate(), reason="Differentiate each term."),
        r.fold("p_i"),
        r.factor().inside().key(),
    )
    return by_rows, by_rows.apply(r.to_matrices().key()).result("gradient")


def _hessian(work: Working, gradient: Chain) -> Chain:
    work.section("The Hessian")
    by = work.read(r"\beta").T
    slope = work.chain(Derivative(work.read("p_i"), by)).apply(
        r.together(r.differentiate(), r.fold("x_i'"), reason="Chain rule, as for one predictor.")
    )
    work.recall("W", "The variances of the outcomes, on a diagonal.")
    hessian = work.chain(Derivative(gradient.left, by)).apply(
        r.together(r.substitute(gradient), r.differentiate(slope), r.pull_constants()).because(
            "Only $p_i$ depends on the coefficients."
        ),
        r.together(r.to_matrices(), r.fold("W"), reason="Write the sum in matrices.").key(),
    )
    hessian.result("Hessian")
    work.section("Concavity")
    curvature, rows = negated(hessian.right), Sum(work.read("x_i"), symbol("i"), ONE, N)
    weighted_squares(work, curvature, work.read("p_i (1 - p_i)"), rows, Name("v"))
    reason = r"With full rank, some $\mathbf{x}_i'\mathbf{v}$ is not zero unless $\mathbf{v}$ is."
    definite = work.chain(curvature).apply(r.sign(">", reason).key())
    definite.result("concavity", "So the log-likelihood is strictly concave.")
    work.say(
        "So there is at most one maximum. There is none if some combination of the predictors "
        "separates the successes from the failures."
    )
    return hessian


def _newton_step(work: Working, gradient: Chain, hessian: Chain) -> None:
    work.section("The Newton step in matrices")
    step = Sym(Name("delta"), (), shape_of(gradient.right))
    reason = r"The gradient at $\boldsymbol{\beta} + \boldsymbol{\delta}$, to first order, is zero."
    linear = gradient.right + product(hessian.right, step)
    equation = work.suppose(Relation(linear, "=", zero_like(linear)), reason)
    equation.apply(r.move_left(step), r.divide_by_coefficient(step).key()).result(
        "Newton step in matrices", "To add to the coefficients, until it is negligible."
    )

"""Estimating a mean response, and predicting a new one."""

from dataclasses import replace

from derive.catalogue.index import topic
from derive.catalogue.sampling.setting import (
    CRITICAL,
    DESIGN,
    ERRORS,
    LINE,
    independent,
    interval,
)
from derive.contexts.building import declaring, requiring
from derive.contexts.standard import multiple, standard_context
from derive.core.context import Definition, IndependentRows
from derive.core.expr import Name, Sym, call
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.terms import product, quotient
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Stated, Working


@topic(
    "prediction", "the variance of a fitted mean and of a new observation; both intervals", place=6
)
def prediction() -> Derivation:
    work = Working(
        "Prediction",
        standard_context("simple"),
        why="One number estimates both the mean response at a point and a new observation there,"
        " but not equally well. More data pin down the mean, but the new error stays.",
        uses=["slope-distribution", "ols-covariance", "t-and-f"],
    )
    work.given(LINE, DESIGN, ERRORS, "Only the intervals take the errors to be normal.")
    work.section("The fitted mean")
    work.define(r"\mu_0 = \beta_0 + \beta_1 x_0", "The mean response at $x_0$.")
    fitted = work.recall(r"\hat y_0", "Its estimate.").chain()
    fitted = fitted.apply(r.unfold(r"\hat\beta_0").fine(), r.collect(r"\hat\beta_1"))
    work.chain(r"E[\hat y_0]").apply(
        r.together(r.unfold(r"\hat y_0"), r.linearity()),
        r.together(
            r.moments(), r.cancel(), r.fold(r"\mu_0"), reason="Both coefficients are unbiased."
        ),
    ).result("E(mean)", "The fitted mean is unbiased.")
    spread = work.chain(r"Var(\hat y_0)").apply(
        r.substitute(fitted).fine(),
        r.bilinearity(),
        r.moments().because(
            r"The slope is uncorrelated with $\bar y$, and both variances are known."
        ),
        r.factor(),
    )
    spread.result("Var(mean)", r"It is least at $x_0 = \bar x$.")
    work.section("A new observation")
    error = _new_observation(work, r"\sigma^2", spread).result("Var(new)")
    _intervals(work, spread, error)
    _in_matrices(work)
    return work.finish()


def _new_observation(work: Working, variance: str, fitted: Chain) -> Chain:
    """The variance of y₀ − ŷ₀, where y₀ has this variance."""
    moments = (((2,), work.read(variance)),)
    law = IndependentRows((Name("y", "0"),), None, (work.read(r"\mu_0"),), moments)
    work.context = replace(work.context, laws=(work.context.laws[0], law))
    work.model(f"Var(y_0) = {variance}", r"A new response, with mean $\mu_0$.")
    return work.chain(r"Var(y_0 - \hat y_0)").apply(
        r.together(r.independence(), r.bilinearity()).because(
            "The new response is independent of the data, so the variances add."
        ),
        r.together(r.substitute(fitted), r.moments(), reason="The two variances above."),
        r.together(r.factor(), r.cancel(), reason="Factorise."),
    )


def _intervals(work: Working, fitted: Chain, new: Chain) -> None:
    work.section("The law of the residual sum of squares", "Now let the errors be normal.")
    work.require("n > 2", "for the intervals, $n > 2$")
    residual = work.cite(Theorem.RESIDUAL_LAW, work.distributed(r"SSE/\sigma^2", "chi2", "n - 2"))
    work.say("A variable that is independent of all the residuals is also independent of $s$.")
    work.section("The interval for the mean", CRITICAL)
    _interval(work, "mean", r"\mu_0", fitted, residual)
    work.section("The interval for a new observation", "The same steps, with the larger variance.")
    _interval(work, "new", "y_0", new, residual)


def _interval(work: Working, name: str, unknown: str, variance: Chain, residual: Stated) -> None:
    miss, error = work.read(rf"\hat y_0 - {unknown}"), Sym(Name("se", name))
    mean = work.chain(call("E", miss)).apply(r.work_out().because("The fit is unbiased."))
    law = work.distributed(miss, "N", mean.right, variance.right)
    normal = work.cite(Theorem.NORMAL_COMBINATION, law, mean, variance)
    between = work.chain(call("Cov", miss, work.read("e_i"))).apply(
        r.work_out().because("Every residual is uncorrelated with the fit and with new data.")
    )
    apart = independent(work, between)
    root = call("sqrt", quotient(variance.right, work.read(r"\sigma^2")))
    reason = r"The root of the variance, with $s$ for $\sigma$."
    work.define(Definition(error, product(work.read("s"), root)), reason).result(f"se({name})")
    law = work.distributed(miss / error, "t", "n - 2")
    work.cite(Theorem.STUDENT_RATIO, law, normal, residual, apart)
    interval(work, miss / error, unknown, f"limit ({name})")


def _in_matrices(work: Working) -> None:
    work.context = multiple(intercept=False)
    work.declare("x_0", "p")
    work.section("Any design", f"The column {work.tex('x_0')} holds the new point's predictors.")
    work.define(r"\mu_0 = x_0'\beta", "The mean response.")
    work.define(r"\hat y_0 = x_0'\hat\beta", "Its estimate.")
    fitted = work.chain(r"Var(\hat y_0)").apply(
        r.unfold(r"\hat y_0").fine(),
        r.bilinearity(),
        r.moments().because("The covariance of the coefficients."),
    )
    fitted.result("Var(mean) in matrices", "For any design.")
    _new_observation(work, r"\sigma^2", fitted).result("Var(new) in matrices", "For any design.")
    work.say("A new response that is the mean of $w_0$ readings, or has weight $w_0$, varies less.")
    work.context = requiring(declaring(work.context, "w_0"), "w_0 > 0")
    _new_observation(work, r"\sigma^2/w_0", fitted).result(
        "Var(new) with a weight", "If the new response has weight $w_0$."
    )

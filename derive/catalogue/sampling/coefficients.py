"""The mean and the variance of the least-squares coefficients."""

from dataclasses import replace

from derive.catalogue.index import topic
from derive.catalogue.sampling.setting import (
    DESIGN,
    EQUAL_VARIANCE,
    ERRORS,
    LINE,
    MEAN_ZERO,
    SPHERICAL,
    normal_law,
)
from derive.contexts.standard import multiple, standard_context
from derive.core.context import RandomVector
from derive.core.expr import Sym
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working


@topic("slope-distribution", "the mean, variance and covariance of slope and intercept", place=1)
def slope_distribution() -> Derivation:
    work = Working(
        "How the slope and the intercept vary",
        standard_context("simple"),
        why="Another sample would give another line. The mean and variance of the coefficients say"
        " how far off ours may be, and show that well-spread predictors give a precise slope.",
        uses=["sse-minimization"],
    )
    work.given(LINE, ERRORS, "Only the last section takes the errors to be normal.")
    slope = _slope_as_weighted_sum(work)
    work.section("The mean and variance of the slope")
    weights = _weight_sums(work)
    mean = work.chain(r"E[\hat\beta_1]").apply(
        r.substitute(slope).fine(),
        r.linearity(),
        MEAN_ZERO,
        r.expand().fine(),
        r.distribute_sums(),
        r.together(r.substitute(*weights[:2]), r.cancel(), reason="The first two sums above."),
    )
    mean.result("E(b_1)", "The slope is unbiased.")
    variance = work.chain(r"Var(\hat\beta_1)").apply(
        r.substitute(slope).fine(),
        r.independence(),
        r.bilinearity(),
        EQUAL_VARIANCE,
        r.pull_constants().fine(),
        r.together(r.substitute(weights[2]), r.cancel(), reason="The third sum above."),
    )
    variance.result("Var(b_1)")
    intercept = _intercept(work, slope, weights[0], mean, variance)
    work.section("With normal errors", "Both coefficients are linear in the responses.")
    work.result("law of b_1", normal_law(work, mean, variance), "With normal errors.")
    work.result("law of b_0", normal_law(work, *intercept), "With normal errors.")
    return work.finish()


def _slope_as_weighted_sum(work: Working) -> Chain:
    work.section("The slope is a weighted sum of the responses")
    deviations = work.chain(r"\sum (x_i - \bar x)").apply(
        r.distribute_sums().fine(), r.fold(r"\bar x").fine(), r.collect().because("They cancel.")
    )
    work.define(r"k_i = (x_i - \bar x)/S_{xx}", "Fixed weights: they depend on the $x_i$ alone.")
    return work.chain(r"\hat\beta_1").apply(
        r.unfold(r"\hat\beta_1").fine(),
        r.unfold("S_xy"),
        r.expand(keep=(r"x_i - \bar x",)).fine(),
        r.distribute_sums(),
        r.vanish(deviations),
        r.together(r.merge_sums(), r.absorb("k_i"), reason="Definition of $k_i$."),
    )


def _weight_sums(work: Working) -> list[Chain]:
    return [
        work.chain(total).apply(
            r.together(r.unfold("k_i"), r.pull_constants(), reason="Definition of $k_i$.").fine(),
            r.evaluate_sums(),
        )
        for total in (r"\sum k_i", r"\sum k_i x_i", r"\sum k_i^2")
    ]


def _intercept(
    work: Working, slope: Chain, weights: Chain, slope_mean: Chain, slope_variance: Chain
) -> tuple[Chain, Chain]:
    work.section("The slope is uncorrelated with the mean response")
    centre = work.chain(r"E[\bar y]").apply(
        r.unfold(r"\bar y").fine(), r.linearity(), MEAN_ZERO, r.work_out()
    )
    spread = work.chain(r"Var(\bar y)").apply(
        r.unfold(r"\bar y").fine(),
        r.bilinearity().fine(),
        r.independence(),
        EQUAL_VARIANCE.fine(),
        r.sum_constants(),
    )
    between = work.chain(r"Cov(\bar y, \hat\beta_1)").apply(
        r.together(r.unfold(r"\bar y"), r.substitute(slope), reason="Both are weighted sums."),
        r.together(r.merge_sums().inside(), r.independence()),
        r.bilinearity(),
        EQUAL_VARIANCE,
        r.pull_constants().fine(),
        r.vanish(weights),
    )
    work.section("The intercept")
    opened = r.unfold(r"\hat\beta_0")
    mean = work.chain(r"E[\hat\beta_0]").apply(
        opened.fine(),
        r.linearity(),
        r.substitute(centre, slope_mean).fine(),
        r.cancel().because("The terms in the slope cancel."),
    )
    mean.result("E(b_0)", "So is the intercept.")
    known = r.together(r.vanish(between), r.substitute(spread, slope_variance), r.cancel())
    known = known.because("The moments found above.")
    variance = work.chain(r"Var(\hat\beta_0)").apply(
        opened.fine(), r.bilinearity(), known, r.factor()
    )
    variance.result("Var(b_0)")
    work.chain(r"Cov(\hat\beta_0, \hat\beta_1)").apply(
        opened.fine(), r.bilinearity(), known
    ).result("Cov(b_0, b_1)", r"They are uncorrelated only if $\bar x = 0$.")
    return mean, variance


@topic("ols-covariance", "E β̂ = β; Cov β̂ = σ²(X′X)⁻¹; the sandwich for other errors", place=2)
def ols_covariance() -> Derivation:
    work = Working(
        "The covariance of the least-squares estimator",
        multiple(intercept=False),
        why="Every standard error in a regression table is the root of a diagonal entry of one"
        " matrix. Its derivation also shows what changes when the errors' variances differ.",
        uses=["normal-equations"],
    )
    work.given(DESIGN, ERRORS, "The last section drops the equal variance.")
    work.section("The estimator is the truth plus a linear function of the errors")
    model = work.model(r"y = X\beta + \epsilon", "The model.")
    error = work.chain(r"\hat\beta").apply(
        r.unfold(r"\hat\beta"), r.substitute(model), r.expand(), r.cancel_inverses()
    )
    work.section("Its mean")
    work.chain(r"E[\hat\beta]").apply(r.substitute(error).fine(), r.linearity(), MEAN_ZERO).result(
        "E(beta)", "The estimator is unbiased."
    )
    work.section("Its covariance")
    general = work.chain(r"Var(\hat\beta)").apply(r.substitute(error).fine(), r.bilinearity().key())
    general.apply(SPHERICAL, r.cancel_inverses()).result("Cov(beta)")
    _sandwich(work, general)
    return work.finish()


def _sandwich(work: Working, general: Chain) -> None:
    work.section(
        "Unequal variances: the sandwich",
        "Unbiasedness used only the errors' mean. The covariance used their variances in one step,"
        " so go back to the line before it.",
    )
    response = work.read("y")
    assert isinstance(response, Sym)
    work.declare("omega", "n")
    work.define(r"\Omega = diag(\omega)", r"Error $i$ now has its own variance $\omega_i$.")
    law = RandomVector(response, work.read(r"X\beta"), work.read(r"\Omega"))
    work.context = replace(work.context, laws=(law,))
    work.chain(general.left).apply(
        r.substitute(general).because("As above."),
        r.moments().because(r"Independent errors have the covariance $\boldsymbol{\Omega}$."),
    ).result("sandwich", r"With unequal variances, on the diagonal of $\boldsymbol{\Omega}$.")
    work.say(
        r"The two ends no longer cancel the middle. Robust standard errors put $e_i^2$ in place of"
        r" the unknown $\omega_i$."
    )

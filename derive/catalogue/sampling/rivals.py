"""Least squares against other estimators, and under the wrong model."""

from dataclasses import replace

from derive.catalogue.index import topic
from derive.catalogue.sampling.setting import (
    DESIGN,
    EQUAL_VARIANCE,
    ERRORS,
    LINE,
    MEAN_ZERO,
    SPHERICAL,
    recalled,
)
from derive.contexts.building import declaring
from derive.contexts.standard import EPSILON, errors_about, multiple, standard_context
from derive.core.context import Context
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Working

_UNBIASED = "the rival estimator is linear and unbiased"


@topic("gauss-markov", "no linear unbiased estimator has a smaller variance", place=4)
def gauss_markov() -> Derivation:
    work = Working(
        "The Gauss–Markov theorem",
        declaring(standard_context("simple"), "c_i"),
        why="Many weighted sums of the responses are unbiased. None of them varies less than least"
        " squares, whatever the shape of the errors' distribution.",
        uses=["slope-distribution", "ols-covariance"],
    )
    work.given(LINE, DESIGN, ERRORS, "They need not be normal.")
    _best_slope(work)
    work.context = multiple(intercept=False)
    _best_vector(work)
    return work.finish()


def _best_slope(work: Working) -> None:
    work.section("A rival for the slope")
    work.define(r"\tilde\beta_1 = \sum c_i y_i", "Any linear estimator: the $c_i$ are fixed.")
    opened = r.unfold(r"\tilde\beta_1").fine()
    work.chain(r"E[\tilde\beta_1]").apply(
        opened, r.linearity(), MEAN_ZERO, r.expand().fine(), r.distribute_sums()
    )
    variance = work.chain(r"Var(\tilde\beta_1)").apply(
        opened, r.independence(), r.bilinearity().fine(), EQUAL_VARIANCE, r.pull_constants().fine()
    )
    work.section(
        "What unbiasedness demands", r"The mean must be $\beta_1$ whatever the coefficients are."
    )
    demands = [
        work.assume(r"\sum c_i = 0", r"No term in $\beta_0$.", words=_UNBIASED),
        work.assume(r"\sum c_i x_i = 1", r"Exactly one $\beta_1$.", words=_UNBIASED),
    ]
    work.define(r"k_i = (x_i - \bar x)/S_{xx}", "The weights of least squares.")
    squares = recalled(work, r"\sum k_i^2", "slope-distribution")
    mixed = work.chain(r"\sum c_i k_i").apply(
        r.together(r.unfold("k_i"), r.expand()).because("Definition of $k_i$.").fine(),
        r.distribute_sums(),
        r.together(r.substitute(*demands), r.cancel(), reason="The two demands."),
    )
    cross = work.chain(r"\sum k_i (c_i - k_i)").apply(
        r.together(r.expand(), r.distribute_sums(), reason="Sum term by term."),
        r.together(r.substitute(mixed, squares), r.cancel(), reason="The two sums are equal."),
    )
    work.section("The rival's variance is no smaller")
    work.chain(variance.left).apply(
        r.substitute(variance).because("As above."),
        r.add_and_subtract("k_i").at("c_i"),
        r.expand(keep=("c_i - k_i",)).fine(),
        r.distribute_sums(),
        r.vanish(cross).because("The cross term is zero."),
        r.together(
            r.substitute(squares),
            r.expand(keep=("c_i - k_i",)),
            r.reorder(1),
            reason="Put in the sum of the squared weights.",
        ).key(),
        r.drop_term(1, ">=", "A sum of squares, which is zero only if every $c_i$ is $k_i$."),
    ).result("Var(rival slope)", "The bound is the variance of the least-squares slope.")


def _best_vector(work: Working) -> None:
    work.section("Any design")
    work.declare("C", "p", "n")
    work.declare("a", "p")
    work.define(r"\tilde\beta = C y", f"Any linear estimator: {work.tex('C')} is fixed.")
    opened = r.unfold(r"\tilde\beta").fine()
    work.chain(r"E[\tilde\beta]").apply(opened, r.linearity().fine(), MEAN_ZERO)
    demand = work.assume(
        "C X = I", "It must be unbiased whatever the coefficients are.", words=_UNBIASED
    )
    difference = work.define("D = C - (X'X)^{-1} X'", "How it differs from least squares.")
    orthogonal = work.chain("D X").apply(
        r.together(r.unfold("D"), r.expand()),
        r.together(r.substitute(demand), r.cancel_inverses(), r.collect()).because(
            "Both terms are the identity."
        ),
    )
    rival = difference.apply(r.move_left("C").because(f"By the definition of {work.tex('D')}."))
    covariance = work.chain(r"Var(\tilde\beta)").apply(
        opened,
        r.bilinearity(),
        SPHERICAL,
        r.substitute(rival),
        r.expand(),
        r.together(
            r.vanish(orthogonal),
            r.cancel_inverses(),
            r.reorder(1),
            reason=f"Since {work.tex('DX = 0')}, the cross terms are zero.",
        ),
    )
    covariance.result("Cov(rival)")
    work.section("Every combination of the coefficients")
    length = work.tex("D'a")
    work.chain(r"Var(a'\tilde\beta)").apply(
        r.bilinearity(),
        r.together(r.substitute(covariance), r.expand(), reason="The covariance above."),
        r.drop_term(1, ">=", f"The second term is the squared length of {length}."),
    ).result("Var(rival combination)", "The bound is the variance under least squares.")


@topic("omitted-variable", "the bias from leaving a predictor out", place=7)
def omitted_variable() -> Derivation:
    line = declaring(standard_context("simple"), "z_i", "beta_2")
    work = Working(
        "Omitted-variable bias",
        _with_true_mean(line, r"\beta_0 + \beta_1 x_i + \beta_2 z_i"),
        why="A predictor that is left out hands part of its effect to those that move with it."
        " The formula gives the size and the sign of the bias, which more data will not remove.",
        uses=["slope-distribution", "ols-covariance"],
    )
    work.given(
        r"The truth is $y_i = \beta_0 + \beta_1 x_i + \beta_2 z_i + \varepsilon_i$, but $y$ is"
        " regressed on $x$ alone. The predictors are fixed.",
        "The errors have mean zero.",
    )
    _one_omitted(work)
    _several_omitted(work)
    return work.finish()


def _with_true_mean(fitted: Context, mean: str) -> Context:
    """The fit keeps its names, but the responses follow another model."""
    kept = tuple(each for each in fitted.definitions if each.head.name != EPSILON)
    return replace(fitted, definitions=kept, laws=(errors_about(fitted, mean),))


def _one_omitted(work: Working) -> None:
    work.section("The slope of the short regression")
    work.define(r"\bar z = \frac1n \sum z_i", "The mean of the omitted predictor.")
    work.define(r"S_{xz} = \sum (x_i - \bar x)(z_i - \bar z)", "How it moves with $x$.")
    work.define(r"\delta = S_{xz}/S_{xx}", "The slope of $z$ on $x$.")
    deviation = (r"x_i - \bar x",)
    slope = work.chain(r"\hat\beta_1").apply(
        r.together(r.unfold(r"\hat\beta_1"), r.unfold("S_xy")),
        r.together(r.expand(keep=deviation), r.distribute_sums(), r.vanish()).because(
            r"The deviations $x_i - \bar x$ add up to zero."
        ),
    )
    work.section("Its mean under the true model")
    mean = work.chain(r"E[\hat\beta_1]").apply(
        r.substitute(slope).fine(),
        r.linearity(),
        MEAN_ZERO,
        r.expand(keep=deviation).fine(),
        r.distribute_sums(),
        r.evaluate_sums().fine(),
        r.together(r.expand(), r.absorb(r"\delta"), reason=r"Definition of $\delta$."),
    )
    mean.result("E(b_1)", "The bias is the omitted effect times the slope of $z$ on $x$.")
    work.say(r"So the slope is unbiased only if $z$ has no effect, or is uncorrelated with $x$.")


def _several_omitted(work: Working) -> None:
    work.context = multiple(intercept=False)
    work.declare("Z", "n", "q")
    work.declare("gamma", "q")
    work.context = _with_true_mean(work.context, r"[X\beta + Z\gamma]_i")
    work.section(
        "Any design",
        f"The columns of {work.tex('X')} are fitted, and those of {work.tex('Z')} are left out.",
    )
    truth = work.model(r"E[y] = X\beta + Z\gamma", "The true model.")
    work.chain(r"E[\hat\beta]").apply(
        r.unfold(r"\hat\beta").fine(),
        r.linearity(),
        r.substitute(truth),
        r.expand(),
        r.cancel_inverses(),
    ).result("E(beta)", "Each omitted column is regressed on the fitted ones.")

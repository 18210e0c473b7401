"""Tests and intervals under normal errors."""

from derive.catalogue.index import topic
from derive.catalogue.sampling.setting import (
    CRITICAL,
    DESIGN,
    INEXACT,
    LINE,
    NORMAL_ERRORS,
    chi_square,
    independent,
    independent_projections,
    interval,
    normal_law,
    recalled,
    residual_maker,
    with_inexact_fit,
)
from derive.contexts.building import defining, ranging, requiring
from derive.contexts.standard import P, multiple, standard_context
from derive.core.expr import ONE
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.theorems import Theorem
from derive.steps.working import Line, Stated, Working


@topic("t-and-f", "the t pivot and its interval; the F test; mean squares; t² = F", place=5)
def t_and_f() -> Derivation:
    work = Working(
        "The t and F statistics",
        ranging(multiple(intercept=False), "k", ONE, P),
        why=r"A coefficient's variance holds the unknown $\sigma^2$. Putting an estimate in its"
        " place gives a ratio whose law is known exactly, and from it come tests and intervals.",
        uses=["slope-distribution", "ols-covariance", "error-variance", "r-squared"],
    )
    work.given(DESIGN, LINE, NORMAL_ERRORS)
    work.section("The law of the residual sum of squares")
    residual_maker(work)
    residual = chi_square(work, work.read("SSE"), "M")
    work.result("law of SSE", residual)
    apart = _independence(work)
    pivot = _pivot(work, residual, apart)
    work.section("The confidence interval", CRITICAL)
    interval(work, pivot.right, r"\beta_k", "limit")
    _f_test(work, residual)
    work.context = standard_context("simple")
    with_inexact_fit(work, "2")
    _for_a_line(work)
    return work.finish()


def _independence(work: Working) -> Stated:
    work.section("The coefficients are independent of the residuals")
    residuals = work.show("e = M y", "The responses less the fitted values.")
    between = work.chain(r"Cov(\hat\beta, e)").apply(
        r.together(r.unfold(r"\hat\beta"), r.substitute(residuals)),
        r.bilinearity(),
        r.moments().because("The errors are independent, with equal variance."),
        r.vanish().because(f"Since {work.tex('MX = 0')}."),
    )
    return independent(work, between)


def _pivot(work: Working, residual: Stated, apart: Stated) -> Line:
    with_inexact_fit(work, "p")
    work.section("The pivot", "Take any one coefficient, the $k$th.")
    work.define(r"c_k = [(X'X)^{-1}]_{kk}", "The diagonal entry that belongs to it.")
    work.context = requiring(work.context, "c_k > 0", INEXACT)
    work.define(r"z = (\hat\beta_k - \beta_k)/(\sigma \sqrt{c_k})", "The standardized estimate.")
    moments = (recalled(work, each, "ols-covariance") for each in ("E[z]", "Var(z)"))
    normal = normal_law(work, *moments)
    work.define(r"se(\hat\beta_k) = s \sqrt{c_k}", r"The standard error has $s$ for $\sigma$.")
    ratio = work.define(r"t = z/\sqrt{SSE/(\sigma^2 (n - p))}", "Student's ratio.").chain()
    pivot = ratio.apply(
        r.fold(r"s/\sigma").bottom(), r.unfold("z").fine(), r.cancel(), r.absorb(r"se(\hat\beta_k)")
    )
    pivot.result("t")
    law = work.distributed("t", "t", "n - p")
    work.result("law of t", work.cite(Theorem.STUDENT_RATIO, law, normal, residual, apart))
    return pivot


def _f_test(work: Working, residual: Stated) -> None:
    work.context = defining(standard_context("multiple"), "M = I - H")
    with_inexact_fit(work, "p")
    work.context = requiring(work.context, "p > 1", "for $F$, there is a predictor")
    work.section(
        "The F test of all the slopes",
        "Let the design have a column of ones. If every slope is zero, all the responses have one"
        r" mean, $\mu$.",
    )
    hypothesis = work.suppose(r"X \beta = \mu \mathbf{1}", "The hypothesis to test.")
    work.define(
        r"A = H - \frac1n \mathbf{1} \mathbf{1}'",
        "The hat matrix, less that of the intercept alone.",
    )
    explained = chi_square(work, work.read("SSR"), "A", hypothesis)
    apart = independent_projections(work, "A", "M")
    work.recall("F", "The ratio of the mean squares.").chain().apply(r.unfold("MSR", "MSE"))
    law = work.distributed("F", "F", "p - 1", "n - p")
    work.result(
        "law of F",
        work.cite(Theorem.VARIANCE_RATIO, law, explained, residual, apart),
        "If every slope is zero.",
    )


def _for_a_line(work: Working) -> None:
    work.section("Expected mean squares", "From here on the model is a line, so $p = 2$.")
    explained = work.chain("MSR").apply(
        r.together(r.unfold("MSR"), r.unfold("SSR"), reason="It has one degree of freedom."),
        r.fold(r"\hat\beta_1^2 S_xx").because("As in the topic r-squared."),
    )
    work.chain("E[MSR]").apply(
        r.substitute(explained).fine(),
        r.linearity(),
        r.mean_square(),
        r.moments().because("The mean and variance of the slope."),
        r.expand(),
    ).result("E(MSR)")
    recalled(work, "E[MSE]", "error-variance").result(
        "E(MSE)", "The two mean squares estimate the same thing only if the slope is 0."
    )
    work.section("The square of t is F")
    work.define(r"t = \hat\beta_1/\sqrt{MSE/S_{xx}}", r"The pivot of the slope, if $\beta_1 = 0$.")
    work.chain("t^2").apply(
        r.unfold("t").fine(), r.simplify(), r.substitute(explained, backwards=True), r.absorb("F")
    ).result("t^2", "For a line, the two tests are the same.")

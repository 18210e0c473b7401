"""Tests and intervals under normal errors."""

from derive.catalogue.index import topic
from derive.catalogue.sampling.setting import (
    CRITICAL,
    DESIGN,
    LINE,
    NORMAL_ERRORS,
    interval,
    normal_law,
    recalled,
    sse_as_quadratic_form,
    with_inexact_fit,
)
from derive.contexts.building import ranging
from derive.contexts.standard import P, multiple, standard_context
from derive.core.expr import ONE
from derive.steps import rules as r
from derive.steps.record import Derivation, Independent
from derive.steps.theorems import Theorem
from derive.steps.working import Line, Stated, Working


@topic("t-and-f", "the t pivot and its interval; expected mean squares; t² = F", place=5)
def t_and_f() -> Derivation:
    work = Working(
        "The t and F statistics",
        ranging(multiple(intercept=False), "k", ONE, P),
        why=r"A coefficient's variance holds the unknown $\sigma^2$. Putting an estimate in its"
        " place gives a ratio whose law is known exactly, and from it come tests and intervals.",
        uses=["slope-distribution", "ols-covariance", "error-variance", "anova-identity"],
    )
    work.given(DESIGN, LINE, NORMAL_ERRORS)
    work.section("The law of the residual sum of squares")
    square, trace, form = sse_as_quadratic_form(work)
    law = work.distributed(r"SSE/\sigma^2", "chi2", trace.right)
    residual = work.cite(Theorem.QUADRATIC_FORM, law, form, square, trace)
    work.result("law of SSE", residual)
    apart = _independence(work)
    pivot = _pivot(work, residual, apart)
    work.section("The confidence interval", CRITICAL)
    interval(work, pivot.right, r"\beta_k", "limit")
    work.context = standard_context("simple")
    with_inexact_fit(work, "2")
    _f_test(work, _mean_squares(work), residual, apart)
    return work.finish()


def _independence(work: Working) -> Stated:
    work.section("The coefficients are independent of the residuals")
    between = work.chain(r"Cov(\hat\beta, My)").apply(
        r.unfold(r"\hat\beta").fine(),
        r.bilinearity(),
        r.moments().because("The errors are independent, with equal variance."),
        r.vanish().because(f"Since {work.tex('MX = 0')}."),
    )
    statement = Independent(work.read(r"\hat\beta"), work.read("e"))
    return work.cite(Theorem.NORMAL_INDEPENDENCE, statement, between)


def _pivot(work: Working, residual: Stated, apart: Stated) -> Line:
    with_inexact_fit(work, "p")
    work.section("The pivot", "Take any one coefficient, the $k$th.")
    work.define(r"c_k = [(X'X)^{-1}]_{kk}", "The diagonal entry that belongs to it.")
    work.define(r"z = (\hat\beta_k - \beta_k)/(\sigma \sqrt{c_k})", "The standardised estimate.")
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


def _mean_squares(work: Working) -> Line:
    work.section("Expected mean squares", "From here on the model is a line, so $p = 2$.")
    explained = work.chain("MSR").apply(
        r.together(r.unfold("MSR"), r.unfold("SSR"), reason="It has one degree of freedom."),
        r.together(r.unfold(r"\hat y_i"), r.unfold(r"\hat\beta_0"), r.simplify()).because(
            r"Definition of $\hat y_i$ and $\hat\beta_0$."
        ),
        r.together(r.pull_constants(), r.evaluate_sums()),
    )
    work.chain("E[MSR]").apply(
        r.substitute(explained).fine(),
        r.linearity(),
        r.mean_square(),
        r.moments().because("The mean and variance of the slope."),
        r.expand(),
    ).result("E(MSR)")
    recalled(work, "E[MSE]", "error-variance").result(
        "E(MSE)", "They agree only if the slope is 0."
    )
    work.section("The square of t is F")
    work.define(r"t = \hat\beta_1/\sqrt{MSE/S_{xx}}", r"The pivot of the slope, if $\beta_1 = 0$.")
    work.chain("t^2").apply(
        r.unfold("t").fine(), r.simplify(), r.substitute(explained, backwards=True), r.absorb("F")
    ).result("t^2", "For a line the two tests are one.")
    return explained


def _f_test(work: Working, explained: Line, residual: Stated, apart: Stated) -> None:
    work.section("The law of F")
    work.assume(
        r"\beta_1 = 0", "The hypothesis to test.", words=r"for the law of $F$, $\beta_1 = 0$"
    )
    work.define(r"z = \hat\beta_1 \sqrt{S_{xx}}/\sigma", "The standardised slope.")
    normal = normal_law(
        work, *(recalled(work, m, "slope-distribution") for m in ("E[z]", "Var(z)"))
    )
    square = work.chain("z^2").apply(
        r.unfold("z").fine(), r.simplify(), r.substitute(explained, backwards=True)
    )
    numerator = work.cite(
        Theorem.QUADRATIC_FORM, work.distributed(square.right, "chi2", 1), normal, square
    )
    law = work.distributed("F", "F", 1, "n - 2")
    work.result(
        "law of F",
        work.cite(Theorem.VARIANCE_RATIO, law, numerator, residual, apart),
        r"If $\beta_1 = 0$.",
    )

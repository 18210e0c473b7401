"""Estimating the variance of the errors."""

from derive.catalogue.index import topic
from derive.catalogue.sampling.setting import DESIGN, ERRORS, LINE, SPHERICAL, residual_maker
from derive.contexts.building import requiring
from derive.contexts.standard import multiple, standard_context
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working


@topic("error-variance", "E[SSE] = (n − 2)σ², and (n − p)σ² for any design", place=3)
def error_variance() -> Derivation:
    work = Working(
        "Estimating the error variance",
        standard_context("simple"),
        why="The fit is drawn towards the data, so the residuals are smaller than the errors. Each"
        r" coefficient takes away exactly one $\sigma^2$, which fixes the divisor.",
        uses=["slope-distribution", "hat-matrix"],
    )
    work.given(LINE, DESIGN, ERRORS, "They need not be normal.")
    _for_a_line(work)
    work.context = requiring(multiple(intercept=False), "n > p")
    _for_any_design(work)
    return work.finish()


def _for_a_line(work: Working) -> None:
    work.section("For a line: the sum of squared residuals")
    deviations = (r"y_i - \bar y", r"x_i - \bar x")
    slope = work.recall(r"\hat\beta_1", "The slope.").apply(r.multiply_both("S_xx").fine())
    residual = work.chain(r"y_i - \hat y_i").apply(
        r.together(r.unfold(r"\hat y_i"), r.unfold(r"\hat\beta_0"), r.cancel()).because(
            r"Definition of $\hat y_i$ and $\hat\beta_0$."
        ),
        r.together(r.group(r"\hat\beta_1"), r.factor().term(1), r.fold(deviations[1])).because(
            "Regroup the terms."
        ),
    )
    sse = work.chain("SSE").apply(
        r.together(r.unfold("SSE"), r.substitute(residual)),
        r.expand(keep=deviations).fine(),
        r.together(r.distribute_sums(), r.fold("S_yy", "S_xy", "S_xx"), reason="Sum term by term."),
        r.together(r.substitute(slope, backwards=True), r.cancel(), reason="From the slope above."),
    )
    work.section("Its mean")
    total = work.chain("E[S_yy]").apply(
        r.together(
            r.unfold("S_yy"), r.expand(), r.distribute_sums(), r.fold(r"\bar y"), r.collect()
        ).because("The computing formula."),
        r.linearity().fine(),
        r.mean_square(),
        r.moments().because(r"Mean zero, equal variance and, for $\bar y$, independence."),
        r.work_out().because(r"The squared means leave $\beta_1^2 S_{xx}$."),
    )
    explained = work.chain(r"E[\hat\beta_1^2]").apply(
        r.mean_square(), r.moments().because("The mean and variance of the slope.")
    )
    mean = work.chain("E[SSE]").apply(
        r.substitute(sse).fine(),
        r.linearity(),
        r.substitute(total, explained).because("The two means above."),
        r.simplify(),
    )
    mean.result("E(SSE)", r"For a line, so $\mathrm{SSE}/(n - 2)$ is unbiased.")


def _quadratic_form(work: Working) -> tuple[Chain, Chain]:
    """Shows that tr M = n − p and SSE = ε′Mε."""
    residual_maker(work)
    hat = r.together(r.unfold("H"), r.cancel_inverses(), r.fold("H"))
    square = work.chain("MM").apply(
        r.unfold("M").fine(),
        r.expand(),
        r.together(hat.at("HH"), r.collect(), r.fold("M"), reason=f"Since {work.tex('HH = H')}."),
    )
    trace = work.chain("tr(M)").apply(
        r.together(
            r.unfold("M"), r.unfold("H"), r.trace_linearity(), reason="The trace is linear."
        ),
        r.cycle_trace(),
        r.together(r.cancel_inverses(), r.trace_of_identity()).because(
            "The two identities have sizes $n$ and $p$."
        ),
    )
    model = work.model(r"y = X\beta + \epsilon", "The model.")
    residuals = work.chain("e").apply(
        r.together(r.unfold("e"), r.unfold(r"\hat y"), r.unfold(r"\hat\beta")).because(
            "The responses less the fitted values."
        ),
        r.together(r.fold("H"), r.factor(), r.fold("M"), reason=f"Take {work.tex('y')} out."),
        r.substitute(model).fine(),
        r.together(r.expand(), r.vanish(), reason=f"Since {work.tex('MX = 0')}."),
    )
    form = work.chain("SSE").apply(
        r.together(r.unfold("SSE"), r.substitute(residuals)),
        r.together(r.transposes(), r.symmetry(), r.substitute(square)).because(
            f"{work.tex('M')} is symmetric and idempotent."
        ),
    )
    return trace, form


def _for_any_design(work: Working) -> None:
    work.section("For any design: a quadratic form in the errors")
    trace, form = _quadratic_form(work)
    work.section("The trace counts what is left")
    mean = work.chain("E[SSE]").apply(
        r.substitute(form).fine(),
        r.as_trace(),
        r.cycle_trace(),
        r.linearity(),
        SPHERICAL,
        r.trace_linearity().fine(),
        r.together(r.substitute(trace), r.cancel(), reason="Put in the trace."),
    )
    mean.result("E(SSE) in matrices", "For any design.")
    work.recall("MSE", "So divide by the degrees of freedom.").result("s^2", "This is $s^2$.")
    work.chain("E[MSE]").apply(
        r.unfold("MSE").fine(), r.linearity(), r.substitute(mean).fine(), r.cancel()
    ).result("E(s^2)", "The estimator is unbiased.")

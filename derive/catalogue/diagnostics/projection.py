"""The hat matrix, and the leverages on its diagonal."""

from derive.catalogue.diagnostics.setting import DESIGN, ERRORS, design_with
from derive.catalogue.index import topic
from derive.contexts.standard import standard_context
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working

_HAT = r"Definition of $\mathbf{H}$."


@topic("hat-matrix", "H is symmetric and idempotent with trace p; Cov e = σ²(I − H)", place=2)
def hat_matrix() -> Derivation:
    work = Working(
        "The hat matrix",
        design_with(r"\hat\beta", "H", r"\hat y", "e"),
        why="One matrix turns the responses into the fitted values. It is a projection, and that"
        " explains why residuals are correlated and unequally variable even when errors are not.",
        uses=["normal-equations"],
    )
    work.given(DESIGN, ERRORS)
    work.section("It puts the hat on the responses")
    work.recall("H", "The hat matrix.")
    fitted = work.chain(r"\hat y").apply(
        r.unfold(r"\hat y"), r.unfold(r"\hat\beta"), r.fold("H").because(_HAT)
    )
    residuals = work.chain("e").apply(r.unfold("e"), r.substitute(fitted), r.factor())
    fitted.result("yhat")
    residuals.result("e")
    symmetric, idempotent = _projection(work)
    _trace(work)
    work.section("The covariance of the residuals")
    projection = r.together(
        r.substitute(symmetric, idempotent), reason="The hat matrix is symmetric and idempotent."
    )
    spread = [r.bilinearity(), r.moments().key()]
    work.chain("Var(e)").apply(
        r.substitute(residuals), spread, r.expand(), projection, r.collect(), r.factor()
    ).result("Var(e)", "The residuals are correlated, and vary no more than the errors.")
    work.chain(r"Var(\hat y)").apply(r.substitute(fitted), spread, projection).result("Var(yhat)")
    work.chain(r"Cov(\hat y, e)").apply(
        r.substitute(fitted, residuals), spread, r.expand(), projection, r.collect()
    ).result("Cov(yhat, e)", "So a plot of residuals against fitted values should show no trend.")
    return work.finish()


def _projection(work: Working) -> tuple[Chain, Chain]:
    work.section("It is a projection", "That is, it is symmetric, and twice is the same as once.")
    named = r.fold("H").because(_HAT)
    symmetric = work.chain("H'").apply(r.unfold("H"), r.transposes(), named)
    idempotent = work.chain("H H").apply(r.unfold("H"), r.cancel_inverses(), named)
    symmetric.result("H'", "It is symmetric.")
    idempotent.result("HH", "It is idempotent.")
    work.chain("H X").apply(r.unfold("H"), r.cancel_inverses())
    work.say("So it projects onto the columns of the design, which it leaves as they are.")
    return symmetric, idempotent


def _trace(work: Working) -> None:
    work.section("Its trace counts the parameters")
    trace = work.chain("tr(H)").apply(
        r.unfold("H"), r.cycle_trace().key(), r.cancel_inverses(), r.trace_of_identity()
    )
    trace.result("tr(H)")
    work.chain("tr(I - H)").apply(
        r.trace_linearity(), r.together(r.trace_of_identity(), r.substitute(trace))
    ).result("tr(I - H)", "The residuals' degrees of freedom.")


@topic("leverage", "how far a point pulls its own fit; standardized residuals", place=3)
def leverage() -> Derivation:
    work = Working(
        "Leverage",
        standard_context("simple"),
        why="A point far from the others in $x$ pulls the line towards itself, so its residual is"
        " small even if the point is wrong. Leverage measures the pull, and corrects for it.",
        uses=["sse-minimization", "hat-matrix"],
    )
    work.given(
        r"The model is $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$, with the $x_i$ fixed.",
        r"The errors are independent, with mean zero and variance $\sigma^2$.",
    )
    fitted, own = _weights(work)
    _residual_variance(work, fitted, own)
    work.context = design_with("x", "H", "h")
    _any_design(work)
    return work.finish()


def _weights(work: Working) -> tuple[Chain, Chain]:
    work.section("Each fitted value is a weighted sum of the responses")
    work.recall("h_{ij}", r"This will be the weight of $y_j$ in $\hat y_i$.")
    products = work.show(
        r"S_{xy} = \sum_j (x_j - \bar x) y_j", r"The deviations sum to zero, so $\bar y$ drops out."
    )
    mean = work.show(r"\bar y = \frac1n \sum_j y_j", "The mean.")
    fitted = work.chain(r"\hat y_i").apply(
        r.unfold(r"\hat y_i"),
        r.together(r.unfold(r"\hat\beta_0"), r.collect(r"\hat\beta_1")),
        r.unfold(r"\hat\beta_1").fine(),
        r.substitute(mean, products).because("Substitute the two sums above.").key(),
        r.merge_sums().fine(),
        r.collect("y_j"),
        r.fold("h_{ij}").because("Definition of $h_{ij}$."),
    )
    work.section("The leverage", "It is the weight of a response in its own fitted value.")
    own = work.chain("h_{ii}").apply(
        r.together(r.unfold("h_{ii}"), r.cancel(), reason="Put $j = i$.").key()
    )
    own.result("h_ii", "It is least at the mean, and grows with the squared distance from it.")
    own.apply(r.drop_term(1, ">=", "A square is never negative."))
    work.chain(r"\sum h_{ii}").apply(
        r.substitute(own), r.distribute_sums(), r.fold("S_xx").fine(), r.simplify()
    ).result("sum(h_ii)", "So the average leverage is $2/n$.")
    return fitted, own


def _residual_variance(work: Working, fitted: Chain, own: Chain) -> None:
    work.section("The variance of a residual")
    squares = work.chain(r"\sum_j h_{ij}^2").apply(
        r.unfold("h_{ij}"),
        r.expand(keep=(r"x_i - \bar x", r"x_j - \bar x")).fine(),
        r.distribute_sums().key(),
        r.evaluate_sums(),
        r.substitute(own, backwards=True).because("The leverage above."),
    )
    spread = work.chain(r"Var(\hat y_i)").apply(
        r.substitute(fitted),
        r.independence().key(),
        r.bilinearity().fine(),
        r.moments(),
        r.pull_constants().fine(),
        r.substitute(squares),
    )
    shared = work.chain(r"Cov(y_i, \hat y_i)").apply(
        r.substitute(fitted),
        r.bilinearity(),
        r.moments(),
        r.collapse_delta(),
    )
    variance = work.chain("Var(e_i)").apply(
        r.unfold("e_i"),
        r.bilinearity(),
        r.together(
            r.substitute(spread, shared), r.moments(), reason="Put in the three values."
        ).key(),
        r.collect().fine(),
        r.factor(),
    )
    variance.result("Var(e_i)", "The higher the leverage, the smaller the residual tends to be.")
    work.section("Standardized residuals", "Divide each residual by its standard deviation.")
    work.assume(
        "h_{ii} < 1",
        "The point does not decide its own fitted value.",
        words="to standardize, $h_{ii} < 1$",
    )
    work.chain(r"Var(e_i/(\sigma \sqrt{1 - h_{ii}}))").apply(
        r.bilinearity(), r.substitute(variance), r.simplify()
    )
    work.define(
        r"r_i = e_i/(s \sqrt{1 - h_{ii}})", r"In practice $s$ stands in for the unknown $\sigma$."
    ).result("standardized residual", "The standardized residual.")


def _any_design(work: Working) -> None:
    work.section(
        "Any design",
        f"The weights are the entries of the hat matrix. Write {work.tex('x_i')} for row $i$ of"
        r" the design, and $\mathsf{e}_i$ for the $i$th unit vector.",
    )
    work.recall("h_i", "The leverage.").chain().apply(
        r.as_product(), r.unfold("H"), r.fold("x_i", "x_i'").because("These are row $i$.")
    ).result(
        "h_ii in matrices", "For any design. The leverages sum to the trace of the hat matrix, $p$."
    )

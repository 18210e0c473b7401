"""What further predictors add to those that are in a model already."""

from derive.catalogue.diagnostics.setting import design_with
from derive.catalogue.index import topic
from derive.catalogue.sampling.setting import chi_square, independent_projections
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Working


@topic("partial-regression", "Frisch–Waugh–Lovell, and the F test of nested models", place=5)
def partial_regression() -> Derivation:
    work = Working(
        "Partial regression",
        design_with("H"),
        why="A coefficient in a multiple regression is a slope between residuals, once the other"
        " predictors are taken out of both sides. That is what “holding the others fixed” means,"
        " and it gives the test by which stepwise selection adds and drops predictors.",
        uses=["normal-equations", "hat-matrix", "t-and-f"],
    )
    for name, rows, columns in (("Z", "n", "q"), (r"\hat\beta", "p", 1), (r"\hat\gamma", "q", 1)):
        work.declare(name, rows, columns)
    work.given(
        f"The reduced model has the $p$ columns of {work.tex('X')}. The full model adds the $q$"
        f" columns of {work.tex('Z')}. No column is a combination of the others.",
        r"For the test, the errors are independent and normal, with variance $\sigma^2$.",
    )
    _take_out(work)
    residual = _frisch_waugh_lovell(work)
    _f_test(work, _extra_sum(work, residual))
    return work.finish()


def _take_out(work: Working) -> None:
    work.section("Take out the first predictors")
    work.recall("H", "The hat matrix of the reduced model.")
    work.define("M = I - H", "It makes residuals, and is symmetric and idempotent.")
    work.define(r"\tilde y = M y", "What the reduced model leaves of the response.")
    work.define(r"\tilde Z = M Z", "What it leaves of each new column.")


def _frisch_waugh_lovell(work: Working) -> Chain:
    work.section("The Frisch–Waugh–Lovell theorem")
    errors = r"(y - X \hat\beta - Z \hat\gamma)"
    first = work.suppose(f"X'{errors} = 0", "The full model's first $p$ normal equations.")
    work.adopt(first.apply(r.solve_for(r"\hat\beta"), r.factor().right()))
    residual = work.define(f"e = {errors}", "The full model's residuals.").chain()
    residual = residual.apply(
        r.unfold(r"\hat\beta").because("Substitute the solution above."),
        r.fold("H").because("The hat matrix.").key(),
        r.together(r.expand(), r.collect("y", r"\hat\gamma"), reason="Collect the terms."),
        r.fold(r"\tilde y", r"\tilde Z").because("These are the residuals defined above."),
    )
    residual.result("e", "The short regression has the residuals of the full one.")
    second = work.suppose("Z'e = 0", "Its other $q$ normal equations.")
    balanced = work.show(
        r"\tilde Z' e = 0",
        f"Taking out the first predictors changes nothing: {work.tex('Me = e')}.",
        second,
    )
    balanced = balanced.apply(r.substitute(residual))
    # What is left is least squares, whatever the response and the design may be.
    leftovers = work.read(r"\tilde y"), work.read(r"\tilde Z")
    work.set_aside(*leftovers)
    solved = balanced.apply(r.solve_for(r"\hat\gamma"))
    work.restore(*leftovers)
    solved.result("gamma", "It is the regression of one set of residuals on the other.")
    work.adopt(solved)
    return residual


def _extra_sum(work: Working, residual: Chain) -> Chain:
    work.section("The extra sum of squares")
    work.define(r"SSE_R = \tilde y' \tilde y", "The error sum of the reduced model.")
    work.define("SSE_F = e'e", "That of the full model.")
    work.define(
        r"P = \tilde Z (\tilde Z' \tilde Z)^{-1} \tilde Z'", "The short regression's hat matrix."
    )
    short = residual.apply(r.unfold(r"\hat\gamma"), r.fold("P").because("That hat matrix."))
    projection = [
        work.show(text, reason)
        for text, reason in (
            ("P' = P", "A hat matrix is symmetric."),
            ("P P = P", "It is idempotent."),
        )
    ]
    extra = work.chain("SSE_R - SSE_F").apply(
        r.unfold("SSE_R", "SSE_F").fine(),
        r.substitute(short),
        r.expand().fine(),
        r.together(r.substitute(*projection), r.collect(), reason="It is a projection."),
        r.fold("y'Py").because(f"Since {work.tex('MPM = P')}.").key(),
    )
    extra.apply(r.unfold("P")).result("extra sum of squares")
    extra.apply(r.sign(">=", "It is the squared length of a projection.")).result(
        "no loss", "New columns never raise the error sum."
    )
    return extra


def _f_test(work: Working, extra: Chain) -> None:
    work.section(
        "The F test of nested models",
        "Suppose that the reduced model is true, so that the new columns have no effect.",
    )
    work.define(r"\epsilon = y - X \beta", "The errors.")
    work.define("N = M - P", "It makes the residuals of the full model.")
    gained = chi_square(work, extra.left, "P")
    left = chi_square(work, work.read("SSE_F"), "N")
    apart = independent_projections(work, "P", "N")
    work.require("n > p + q")
    work.define("MSE = SSE_F/(n - p - q)", "The full model's estimate of the error variance.")
    work.define(r"F = \frac{(SSE_R - SSE_F)/q}{MSE}", "The ratio of the mean squares.").result("F")
    law = work.distributed("F", "F", "q", "n - p - q")
    work.result(
        "law of F",
        work.cite(Theorem.VARIANCE_RATIO, law, gained, left, apart),
        "If the reduced model is true, and the new columns were chosen before seeing the data.",
    )
    work.say(
        "Stepwise selection takes $q = 1$. It adds the candidate with the largest $F$, or drops the"
        " predictor with the smallest, until none passes a threshold. The largest of several such"
        " ratios does not follow this law, so its $p$-value is too small."
    )

"""What the coefficients of a logistic model mean."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, requiring
from derive.core.context import Context
from derive.core.expr import Derivative
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Working

_LINE = r"\beta_0 + \beta_1 x"


@topic("odds-ratio", "logit and its inverse; e^β; the 50% point; other bases than e", place=1)
def odds_ratio() -> Derivation:
    context = declaring(Context("odds"), "p", "x", "eta", "beta_0", "beta_1", "b")
    work = Working(
        "Odds and the odds ratio",
        requiring(context, "0 < p < 1", "$0 < p < 1$"),
        why="A logistic coefficient is not a change in probability. Its exponential is the factor"
        " by which one more unit of the predictor multiplies the odds, wherever one starts.",
        uses=["logistic"],
    )
    work.given(
        "$p$ is the probability of a success, and $p/(1 - p)$ its odds.",
        rf"The log of the odds, or logit, is $\eta = {_LINE}$.",
    )
    work.section("The logit and its inverse")
    logit = work.suppose(r"\log \frac{p}{1 - p} = \eta", "The logit can be any real number.")
    inverse = logit.apply(r.invert_function("p"), r.solve_for("p")).result("inverse of the logit")
    work.section("One more unit of x")
    work.define(rf"odds(x) = \exp({_LINE})", "The odds at $x$.")
    work.chain("odds(x + 1)/odds(x)").apply(
        r.unfold(),
        r.combine_powers().because("Subtract the exponents.").fine(),
        r.together(r.expand().inside(), r.collect(), reason="The starting point cancels.").key(),
    ).result("odds ratio", "The same at every $x$.")
    work.section("The 50% point", "A probability of one half means odds of 1, so the logit is 0.")
    work.context = requiring(work.context, "beta_1 != 0", r"for the 50% point, $\beta_1 \ne 0$")
    half = work.suppose(f"{_LINE} = 0", "The logit is zero.").apply(r.solve_for("x"))
    half.result("median point", "Where the probability is one half.")
    work.section("The slope of the probability")
    work.define(rf"\eta = {_LINE}", "The logit.")
    work.adopt(inverse)
    work.chain(Derivative(work.read("p"), work.read("x"))).apply(
        r.differentiate(), r.fold(r"\beta_1 p (1 - p)").because("Recognise $p$ and $1 - p$.").key()
    ).result("slope")
    work.chain("p (1 - p)").apply(
        r.complete_square("p"), r.drop_term(0, "<=", "A square is not negative.").key()
    )
    work.say(r"So the curve is steepest at the 50% point, where its slope is $\beta_1/4$.")
    _other_bases(work)
    return work.finish()


def _other_bases(work: Working) -> None:
    work.section("Other bases than e", "Some books take logs to a base $b$, such as 2 or 10.")
    work.context = requiring(declaring(work.context, "alpha_1"), "b > 1")
    same = work.suppose(
        r"b^{\alpha_1} = \exp(\beta_1)",
        r"The slope $\alpha_1$ in that base must give the same odds ratio.",
    )
    same.apply(
        r.apply_to_both("log"),
        r.expand_logs().because("The exponent comes down."),
        r.divide_by_coefficient("alpha_1").key(),
    ).result("other base", "The slope in base $b$.")
    work.say("The intercept is divided by the same number. The fitted probabilities do not change.")

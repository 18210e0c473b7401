"""The coefficient of determination."""

from derive.catalogue.index import topic
from derive.contexts.building import requiring
from derive.contexts.standard import standard_context
from derive.core.context import Definition
from derive.core.expr import Name, Sym
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Equation, Working

_VARIES = "the responses are not all equal"


@topic("r-squared", "R² = r², why it lies between 0 and 1, adjusted R², and F from R²", place=1)
def r_squared() -> Derivation:
    work = Working(
        "The coefficient of determination",
        requiring(standard_context("simple"), "S_yy > 0", _VARIES),
        why="$R^2$ is the share of the response's variation that a fit explains. It has no units,"
        " and it holds all that is needed to test whether the predictors explain anything.",
        uses=["anova-identity"],
    )
    work.given(
        "The fit is by least squares with an intercept: first a line, then any design with $p$"
        " columns, counting the column of ones.",
        "Nothing is assumed about the errors: this is algebra on the data.",
    )
    _for_a_line(work)
    work.context = requiring(standard_context("multiple"), "SST > 0", _VARIES)
    split = _bounds(work)
    error = split.equation().apply(
        r.move_left("SSE")
        .because(r"For use below, solve $R^2 = 1 - \mathrm{SSE}/\mathrm{SST}$ for the error sum.")
        .fine(),
        r.multiply_both("SST").fine(),
        r.factor(),
    )
    _adjusted(work, error)
    _f_statistic(work, error)
    return work.finish()


def _for_a_line(work: Working) -> None:
    work.section("For a line, it is the squared correlation")
    share = work.recall("R^2", "The explained share of the total sum of squares.").result(
        "R^2", "The definition."
    )
    work.recall("r", "The correlation of $x$ and $y$.")
    explained = work.chain("SSR").apply(
        r.unfold("SSR"),
        r.unfold(r"\hat y_i"),
        r.unfold(r"\hat\beta_0"),
        r.together(r.collect(), r.factor(), reason="The means of $y$ cancel.").inside().key(),
        r.pull_constants().fine(),
        r.fold("S_xx"),
        r.together(r.unfold(r"\hat\beta_1"), r.cancel()),
    )
    work.chain(share.left).apply(
        r.unfold("R^2").fine(),
        r.together(r.substitute(explained), r.cancel(), reason="Substitute for the numerator."),
        r.together(r.unfold("SST"), r.fold("S_yy"), reason="The total is $S_{yy}$.").key(),
        r.fold("r^2").because("Definition of $r$."),
    ).result("R^2 of a line", "For a line.")


def _bounds(work: Working) -> Chain:
    work.section("It lies between 0 and 1", "From here on, the design is any with an intercept.")
    identity = work.show("SST = SSR + SSE", "The ANOVA identity.")
    explained = identity.apply(r.solve_for("SSR"))
    work.chain("R^2").apply(
        r.unfold("R^2"), r.sign(">=", "It is a ratio of sums of squares.")
    ).result("lower bound")
    split = work.chain("R^2").apply(
        r.unfold("R^2").fine(),
        r.substitute(explained),
        r.expand().because("Divide each term.").key(),
    )
    split.result("R^2 from SSE")
    split.apply(r.drop_term(1, "<=", "What is taken away is a ratio of sums of squares.")).result(
        "upper bound", "It is 1 only if every residual is zero."
    )
    return split


def _adjusted(work: Working, error: Equation) -> None:
    work.section(
        "Adjusting for the number of predictors",
        "A new column can only lower the error sum, so $R^2$ favours large models. The adjusted"
        " form compares variances instead: each sum is divided by its degrees of freedom.",
    )
    work.assume("n > p", "There are more observations than columns.")
    work.define("df_E = n - p", "The degrees of freedom of the error.")
    work.define("df_T = n - 1", "The degrees of freedom of the total.")
    # It can be negative, so it is a name of its own and not the square of a root.
    formula = Definition(Sym(Name("R²", "adj")), work.read(r"1 - \frac{SSE/df_E}{SST/df_T}"))
    adjusted = work.define(formula, "Adjusted $R^2$.")
    adjusted.result("adjusted R^2").chain().apply(
        r.unfold("df_E", "df_T").fine(), r.substitute(error), r.cancel()
    ).result(
        "adjusted R^2 from R^2",
        "It falls when a new column explains too little, and can be negative.",
    )


def _f_statistic(work: Working, error: Equation) -> None:
    work.section("The F statistic", "It tests whether every slope is zero.")
    for condition in ("SSE > 0", "R^2 < 1", "p > 1"):
        words = "for $F$, there is a predictor and the fit is not perfect"
        work.context = requiring(work.context, condition, words)
    explained = work.show("SSR = R^2 SST", "By the definition of $R^2$.")
    work.recall("F", "The ratio of the mean squares.").chain().apply(
        r.unfold("MSR", "MSE"), r.substitute(explained, error), r.cancel()
    ).result("F", "For given $n$ and $p$, it rises with $R^2$.")

"""What nearly dependent predictors do to the variance of a coefficient."""

from derive.catalogue.diagnostics.setting import DESIGN, ERRORS, design_with
from derive.catalogue.index import topic
from derive.contexts.building import ranging, requiring
from derive.contexts.standard import P
from derive.core.expr import TWO
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working

_DIAGONAL = "Definition of $c_{jj}$."
_FULL_RANK = r"$\mathbf{X}$ has full column rank"
_ABOVE = "The formula above."


@topic("collinearity", "the variance inflation factor 1/(1 − R²)", place=6)
def collinearity() -> Derivation:
    work = Working(
        "Collinearity",
        ranging(design_with(r"\hat\beta", intercept=True), "j", TWO, P),
        why="When a predictor is nearly a combination of the others, the data can hardly tell their"
        " effects apart. The variance inflation factor says what that costs its coefficient.",
        uses=["r-squared", "ols-covariance"],
    )
    work.given(DESIGN, "The first column is all ones, and column $j$ is any of the others.", ERRORS)
    work.section(
        "The variance of one coefficient",
        r"The $j$th unit vector $\mathsf{e}_j$ picks out coefficient $j$, or column $j$.",
    )
    work.define(
        r"c_{jj} = \mathsf{e}_j' (X'X)^{-1} \mathsf{e}_j", "A diagonal entry of the inverse."
    )
    variance = work.chain(r"Var(\hat\beta_j)").apply(
        r.moments().because("Entry $(j, j)$ of the covariance matrix of the coefficients.")
    )
    _inflation(work, variance, _auxiliary_regression(work))
    return work.finish()


def _auxiliary_regression(work: Working) -> Chain:
    work.section(
        "Regress the predictor on the others",
        "The residual of that regression is the one vector that is orthogonal to the other columns"
        " and differs from the predictor by a combination of them. Here is such a vector.",
    )
    work.define(r"z = X \mathsf{e}_j", "The predictor.")
    work.define(r"g = \mathsf{e}_j - (X'X)^{-1} \mathsf{e}_j/c_{jj}", "The trial coefficients.")
    work.chain(r"\mathsf{e}_j' g").apply(
        r.unfold("g").fine(), r.expand(), r.fold("c_{jj}", "1").because(_DIAGONAL), r.collect()
    )
    work.say("So these coefficients give no weight to the predictor itself.")
    residual = work.define("u = z - X g", "What they leave of it.").chain()
    residual = residual.apply(r.unfold("z", "g"), r.expand().fine(), r.collect())
    work.chain("X'u").apply(
        r.together(r.substitute(residual), r.cancel(), reason=_ABOVE), r.cancel_inverses()
    )
    work.say("Only entry $j$ is not zero, so this is orthogonal to every other column.")
    error = work.define("SSE_j = u'u", "The error sum of that regression.").chain()
    return error.apply(
        r.together(r.substitute(residual), r.transposes(), r.cancel(), reason=_ABOVE),
        r.cancel_inverses(),
        r.fold("c_{jj}").because(_DIAGONAL),
    )


def _inflation(work: Working, variance: Chain, error: Chain) -> None:
    work.section("The variance inflation factor")
    work.define(r"\bar z = \mathbf{1}'z/n", "The predictor's mean.")
    work.define(
        r"S_{jj} = (z - \bar z \mathbf{1})'(z - \bar z \mathbf{1})", "Its total sum of squares."
    )
    work.context = requiring(work.context, "S_{jj} > 0", _FULL_RANK)
    work.define(
        r"SSR_j = (X g - \bar z \mathbf{1})'(X g - \bar z \mathbf{1})",
        "The part of it that the other predictors explain.",
    )
    parts = work.show("SSR_j = S_{jj} - SSE_j", "The ANOVA identity.")
    share = work.define("R_j^2 = SSR_j/S_{jj}", "The explained share.").chain()
    share = share.apply(r.substitute(parts).fine(), r.expand().because("Divide each term."))
    work.context = requiring(work.context, "1 - R_j^2 > 0", _FULL_RANK)
    factor = work.define("VIF_j = 1/(1 - R_j^2)", "The variance inflation factor.").result("VIF")
    inverse = factor.chain().apply(
        r.substitute(share).fine(), r.simplify(), r.substitute(error).fine(), r.cancel().key()
    )
    inverse.result("VIF from the inverse", "So no further regression has to be run.")
    work.section("What it does to the variance")
    entry = inverse.equation().apply(
        r.divide_both("S_{jj}").because("Divide the last result by $S_{jj}$.")
    )
    work.chain(variance.left).apply(
        r.substitute(variance).because("As found at the start.").fine(),
        r.substitute(entry, backwards=True),
        r.together(r.unfold("VIF_j"), r.cancel()),
    ).result(
        "Var(beta_j)",
        r"It is $\sigma^2/S_{jj}$, as for a line, if $R_j^2 = 0$, and grows without bound"
        " as $R_j^2$ nears 1.",
    )

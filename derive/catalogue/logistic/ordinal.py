"""The proportional-odds model of ordered classes."""

from itertools import combinations_with_replacement

from derive.catalogue.index import topic
from derive.contexts.building import declaring, matrix, ranging, requiring
from derive.core.context import Context
from derive.core.expr import ONE, Derivative, symbol
from derive.core.shapes import is_scalar
from derive.core.tree import substitute
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working

_PARAMETERS = {"beta": "beta", "theta_k": "theta_k", "theta_{k-1}": r"\theta_{k-1}"}
_INCREASING = "the thresholds increase"


@topic("ordinal", "proportional odds; gradient; Hessian", place=5)
def ordinal() -> Derivation:
    columns = (matrix(letter, symbol("q")) for letter in ("x", "beta", "d"))
    context = declaring(Context("ordinal"), *columns, "theta_k", "K")
    work = Working(
        "Ordinal logistic regression",
        ranging(context, "k", ONE, symbol("K")),
        why="Grades and ratings have an order but no scale. Cutting one hidden score at several"
        " thresholds respects the order, and needs only one slope for each predictor.",
        uses=["logistic", "odds-ratio"],
    )
    work.given(
        rf"A case with predictors {work.tex('x')} is in one of the ordered classes $1, \dots, K$."
        " The cases are independent.",
        r"The thresholds $\theta_1 < \dots < \theta_{K-1}$ take the place of an intercept.",
    )
    _proportional_odds(work)
    likelihood = _one_case(work)
    _hessian(work, _gradient(work, likelihood))
    _end_classes(work)
    _concavity(work)
    return work.finish()


def _proportional_odds(work: Working) -> None:
    work.section("Proportional odds")
    work.define(
        r"c_k = expit(\theta_k - x'\beta)",
        r"The probability of class $k$ or lower. $\operatorname{expit} u = e^u/(1 + e^u)$.",
    ).result("cumulative probability")
    odds = work.chain(r"\frac{c_k}{1 - c_k}").apply(
        r.together(r.unfold("c_k"), r.expit_as_fraction(), r.simplify(), reason="Its odds.").key()
    )
    moved = substitute(odds.right, {work.read("x"): work.read("x + d")})
    work.chain(moved / odds.right).apply(
        r.combine_powers().because(f"Move the predictors by {work.tex('d')}, and divide the odds."),
        r.together(r.expand().inside(), r.collect(), reason="The threshold cancels.").key(),
    ).result("odds ratio", "The same for every $k$: the odds are proportional.")


def _one_case(work: Working) -> Chain:
    work.section(
        "The likelihood of one case",
        "Take a case in a middle class $k$. The log-likelihood of the sample, its gradient and its"
        " Hessian are sums with a term for each case.",
    )
    work.context = requiring(work.context, r"\theta_{k-1} < \theta_k", _INCREASING)
    work.define(r"a = \theta_k - x'\beta", "The upper end of its class.")
    work.define(r"b = \theta_{k-1} - x'\beta", "The lower end.")
    work.context = requiring(work.context, r"1 - \exp(b - a) > 0", _INCREASING)
    work.define(
        "P = expit(a) - expit(b)", "The probability of the class is $c_k - c_{k-1}$."
    ).result("probability")
    tails = "expit(a) expit(-b)"
    factored = (
        work.chain(f"P/({tails})")
        .apply(
            r.together(
                r.unfold("P"), r.expit_as_fraction(), reason="Write out the logistic function."
            ).fine(),
            r.simplify(),
            r.together(r.expand(), r.combine_powers(), reason="Divide term by term."),
        )
        .equation()
        .apply(
            r.at_once(
                r.multiply_both(tails), r.factor(), reason="So the probability is a product."
            ).key()
        )
    )
    work.context = requiring(work.context, "P > 0", _INCREASING)
    return (
        work.define(r"\ell = \log P", "The log-likelihood.")
        .chain()
        .apply(
            r.together(
                r.substitute(factored),
                r.expand_logs(),
                reason="The log of a product is a sum of logs.",
            ).key()
        )
        .result("log-likelihood")
    )


def _gradient(work: Working, likelihood: Chain) -> list[Chain]:
    work.section(
        "The gradient",
        r"Only $\boldsymbol{\beta}$ and the two thresholds of its class concern this case.",
    )
    work.define(
        r"w = \frac{\exp(b - a)}{1 - \exp(b - a)}",
        r"It depends only on the gap $\theta_k - \theta_{k-1}$.",
    )
    tail = work.show("expit(-b) = 1 - c_{k-1}", "The logistic function is symmetric.")
    named = r.together(
        r.substitute(tail),
        r.fold("c_k", "w"),
        r.collect("x"),
        r.cancel(),
        r.ascending(),
        reason="Name the parts.",
    )
    gradient = []
    for name, text in _PARAMETERS.items():
        line = work.chain(Derivative(likelihood.left, work.read(text))).apply(
            r.together(
                r.substitute(likelihood),
                r.differentiate(),
                reason=r"$\log \operatorname{expit} u$ has slope $1 - \operatorname{expit} u$.",
            ),
            named.key(),
        )
        gradient.append(line.result(f"gradient({name})"))
    return gradient


def _hessian(work: Working, gradient: list[Chain]) -> None:
    work.section("The Hessian", "It needs only the slopes of $c_k$ and of $w$.")
    named = r.together(r.fold("c_k", "c_{k-1}"), r.fold("w (1 + w)"))
    for part, variable in (("c_k", "theta_k"), ("c_k", "beta"), ("w", "theta_k")):
        work.chain(Derivative(work.read(part), work.read(variable))).apply(
            r.together(r.differentiate(), named, reason="Chain rule.")
        )
    for (first, line), (second, _) in combinations_with_replacement(
        zip(_PARAMETERS, gradient, strict=True), 2
    ):
        by = work.read(_PARAMETERS[second])
        work.chain(Derivative(line.left, by if is_scalar(by) else by.T)).apply(
            r.together(
                r.substitute(line),
                r.differentiate(),
                named,
                r.factor().at(lambda part: not is_scalar(part)),
                reason="Differentiate the gradient.",
            ).key()
        ).result(f"Hessian({first}, {second})")


def _end_classes(work: Working) -> None:
    work.section(
        "The lowest and the highest class",
        "These have one threshold, so each is a logistic outcome. Their derivatives are those above"
        " with $w = 0$, and with $c_0 = 0$ or $c_K = 1$.",
    )
    for end, chance, place in (("low", "c_1", "1"), ("high", "1 - c_{K-1}", "K-1")):
        line = work.define(rf"\ell_{{{end}}} = \log({chance})", f"A case in the {end}est class.")
        named = r.together(
            r.differentiate(), r.fold(f"c_{{{place}}}"), r.cancel(), reason="Chain rule."
        )
        for by in ("beta", rf"\theta_{{{place}}}"):
            work.chain(Derivative(line.left, work.read(by))).apply(named)


def _concavity(work: Working) -> None:
    work.section(
        "Concavity",
        r"Each of the three terms of $\ell$ is one of these two functions, at a point $u$ that is"
        " linear in the parameters.",
    )
    u = work.read("u")
    for term, reason in (
        (r"\log expit(u)", "For any $u$."),
        (r"\log(1 - \exp(-u))", "For $u > 0$, which is the gap between the thresholds."),
    ):
        work.chain(Derivative(Derivative(work.read(term), u), u)).apply(
            r.together(r.differentiate(), r.lowest_terms(), reason="Differentiate twice."),
            r.sign("<", reason).key(),
        )
        work.context = requiring(work.context, r"1 - \exp(-u) > 0", _INCREASING)
    work.say(
        "So the log-likelihood is concave, and Newton's method finds its maximum if it has one."
    )

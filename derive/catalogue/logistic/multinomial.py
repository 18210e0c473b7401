"""Outcomes with more than two classes, unordered and ordered."""

from derive.catalogue.index import topic
from derive.catalogue.logistic.grouped import design
from derive.contexts.building import declaring, ranging
from derive.core.expr import ONE, Derivative, Expr, Name, Sym, symbol
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Equation, Working


@topic("multinomial", "softmax probabilities; gradient; Hessian blocks", place=4)
def multinomial() -> Derivation:
    coefficients = Sym(Name("beta"), (symbol("k"),), (symbol("q"), ONE))
    context = declaring(design("y_{ik}", "m"), coefficients)
    work = Working(
        "Multinomial logistic regression",
        ranging(context, "jkl", ONE, symbol("m")),
        why="With several unordered classes, each gets a linear score and the scores compete for"
        " the probability. The gradient is again the predictors times observed less expected.",
        uses=["logistic"],
    )
    work.given(
        "Each of $n$ independent cases falls in one of $m$ classes: $y_{ik}$ is 1 if case $i$ is"
        " in class $k$, and otherwise 0.",
        f"Case $i$ has predictors {work.tex('x_i')}, and class $k$ has coefficients"
        f" {work.tex('beta_k')}.",
    )
    share, total = _softmax(work)
    _class_derivatives(work, _class_likelihood(work), share)
    _class_concavity(work, total)
    return work.finish()


def _softmax(work: Working) -> tuple[Equation, Chain]:
    """Gives the probabilities and their sum."""
    work.section("Softmax probabilities")
    work.define(r"\eta_{ik} = x_i' \beta_k", "The score of class $k$ for case $i$.")
    work.define(r"S_i = \sum_{j=1}^m \exp(\eta_{ij})", "The total of the exponentials.")
    share = work.define(r"p_{ik} = \exp(\eta_{ik})/S_i", "The probability of class $k$.")
    share.chain().apply(r.unfold("S_i").key()).result("probabilities")
    total = work.chain(r"\sum_{k=1}^m p_{ik}").apply(
        r.together(r.unfold("p_{ik}"), r.pull_constants(), reason="Sum over the classes."),
        r.fold("S_i").because("So they add up to 1.").key(),
    )
    work.chain(r"\log \frac{p_{ik}}{p_{il}}").apply(
        r.together(
            r.unfold("p_{ik}"), r.expand_logs(), reason="In the odds of two classes, $S_i$ cancels."
        ),
        r.together(r.unfold(r"\eta_{ik}"), r.factor(), reason="Definition of the scores.").key(),
    ).result("log-odds")
    work.say(
        "Only differences of coefficients matter. So one class is made the baseline, with its"
        " coefficients set to zero. For $m = 2$ this is the logistic model."
    )
    return share, total


def _class_likelihood(work: Working) -> Chain:
    work.section("The likelihood")
    one = work.suppose(r"\sum_{k=1}^m y_{ik} = 1", "Each case is in exactly one class.")
    work.define(
        r"L = \prod_{i=1}^n \prod_{k=1}^m p_{ik}^{y_{ik}}",
        "Each case gives the probability of its own class.",
    )
    line = (
        work.define(r"\ell = \log L", "The log-likelihood.")
        .chain()
        .apply(
            r.together(
                r.unfold("L"), r.expand_logs(), reason="The log of a product is a sum of logs."
            ),
            r.together(r.unfold("p_{ik}"), r.expand_logs(), reason="Definition of $p_{ik}$."),
            r.together(
                r.expand(), r.distribute_sums().inside(), reason="Sum over the classes."
            ).fine(),
            r.together(
                r.substitute(one), r.cancel(), reason="The $y_{ik}$ of a case add up to 1."
            ).key(),
        )
    )
    work.require(one.relation, "each case is in exactly one class")
    work.adopt(line)
    line.apply(r.unfold("S_i").key()).result("log-likelihood")
    return line


def _class_derivatives(work: Working, likelihood: Chain, share: Equation) -> None:
    def slope(of: Expr, by: Expr, *known: Chain) -> Chain:
        return work.chain(Derivative(of, by)).apply(
            r.differentiate(*known).because(
                "Chain rule. A score depends only on the coefficients of its own class."
            ),
            r.collapse_delta(),
            r.together(
                r.substitute(scaled),
                r.cancel(),
                reason="Write each exponential as $S_i$ times a probability.",
            ),
        )

    work.section("The gradient", r"Kronecker's $\delta_{jk}$ is 1 if $j = k$, and otherwise 0.")
    scaled = share.apply(
        r.at_once(r.multiply_both("S_i"), r.swap_sides(), reason="By the definition of $p_{ik}$.")
    )
    by, total = work.read("beta_k"), work.read("S_i")
    gradient = (
        slope(likelihood.left, by, slope(total, by))
        .apply(r.factor().inside().key())
        .result("gradient")
    )
    work.say(
        "So at the maximum, the total of each predictor in each class equals the total that the"
        " fitted probabilities expect."
    )
    work.section("The Hessian", "It has one block for each pair of classes $k$ and $l$.")
    by = work.read("beta_l").T
    chance = slope(work.read("p_{ik}"), by, slope(total, by)).apply(r.factor().key())
    work.chain(Derivative(gradient.left, by)).apply(
        r.together(
            r.substitute(gradient),
            r.differentiate(chance),
            r.pull_constants(),
            reason="Only $p_{ik}$ depends on the coefficients.",
        ).key()
    ).result("Hessian")


def _class_concavity(work: Working, one: Chain) -> None:
    work.section(
        "Concavity",
        r"Move the coefficients in any direction, and let $u_k$ be the rate at which the score"
        r" $\eta_{ik}$ changes. By the Hessian, case $i$ adds minus the double sum below to the"
        " second derivative in that direction.",
    )
    work.context = declaring(work.context, "u_k")
    mean = work.define(r"\bar u_i = \sum_{k=1}^m p_{ik} u_k", "The mean rate.")
    named = r.substitute(mean, backwards=True)
    work.chain(r"\sum_{k=1}^m \sum_{l=1}^m p_{ik} (\delta_{kl} - p_{il}) u_k u_l").apply(
        r.together(
            r.expand(),
            r.split_sums(),
            r.collapse_delta(),
            r.pull_constants(),
            reason="Sum term by term.",
        ),
        r.together(named, r.cancel(), reason="Definition of the mean rate."),
    )
    spread = work.chain(r"\sum_{k=1}^m p_{ik} (u_k - \bar u_i)^2").apply(
        r.together(r.expand(), r.distribute_sums(), reason="Expand the square."),
        r.together(
            named,
            r.substitute(one),
            r.collect(),
            reason="The probabilities add up to 1. So this sum equals the double sum.",
        ),
    )
    work.chain(spread.left).apply(r.sign(">=", "It is the variance of the rates.").key()).result(
        "concavity", "So the log-likelihood is concave."
    )

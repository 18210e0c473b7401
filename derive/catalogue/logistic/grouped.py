"""Logistic regression on counts of successes."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, defining, matrix, ranging, requiring, with_laws
from derive.core.context import Context, IndependentRows
from derive.core.expr import ONE, Add, Derivative, N, Name, call, symbol, terms
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Working


def design(*more: str) -> Context:
    """A design of n rows and q columns, whose row i is x_i′."""
    context = declaring(Context("logistic"), matrix("X", N, symbol("q")), "n", "q", *more)
    return defining(ranging(context, "i", ONE, N), r"x_i = X' \mathsf{e}_i")


@topic("grouped-logistic", "the binomial likelihood; the empirical logit and its variance", place=2)
def grouped_logistic() -> Derivation:
    context = declaring(design("y_i", "m_i", "c"), matrix("beta", symbol("q")))
    work = Working(
        "Logistic regression on grouped data",
        requiring(context, "m_i > 0"),
        why="Cases that share their predictors can be kept as one count. The fit is the same, and"
        " each group now has a logit of its own that can be plotted or regressed.",
        uses=["logistic"],
    )
    work.given(
        "Group $i$ has $m_i$ independent trials, of which $y_i$ are successes.",
        f"Its trials share the predictors {work.tex('x_i')}, row $i$ of {work.tex('X')}.",
    )
    _likelihood(work)
    _empirical_logit(work)
    work.restore(work.read("p_i"))
    return work.finish()


def _likelihood(work: Working) -> None:
    work.section("The binomial likelihood")
    beta = work.read("beta")
    work.define(
        r"p_i = expit(x_i' \beta)",
        r"The logistic function: $\operatorname{expit} u = 1/(1 + e^{-u})$.",
    )
    work.model(work.distributed("y_i", "Binomial", "m_i", "p_i"), "The count of group $i$.")
    work.define(
        r"L(\beta) = \prod_{i=1}^n p_i^{y_i} (1 - p_i)^{m_i - y_i}",
        "The binomial coefficients are left out, since they do not depend on the parameters.",
    )
    line = work.define(r"\ell(\beta) = \log L(\beta)", "The log has the same maximum.").chain()
    line = line.apply(r.unfold(r"L(\beta)").fine(), r.expand_logs().key()).result("log-likelihood")
    work.section("The gradient and the Hessian")
    column, row = (
        work.chain(Derivative(work.read("p_i"), by)).apply(
            r.together(r.differentiate(), r.fold("p_i"), reason="Chain rule.")
        )
        for by in (beta, beta.T)
    )
    gradient = (
        work.chain(Derivative(line.left, beta))
        .apply(
            r.together(
                r.substitute(line), r.differentiate(column), reason="Differentiate each term."
            ),
            r.together(
                r.factor().inside(), r.expand().at(Add), r.collect(), reason="Simplify each term."
            ).key(),
        )
        .result("gradient")
    )
    work.chain(Derivative(gradient.left, beta.T)).apply(
        r.together(
            r.substitute(gradient),
            r.differentiate(row),
            r.pull_constants(),
            reason="Only $p_i$ depends on the coefficients.",
        ).key(),
    ).result("Hessian")
    work.say(
        "These are the sums for single outcomes, with the cases of each group added up. So the"
        " estimates and their standard errors are the same."
    )


def _empirical_logit(work: Working) -> None:
    work.section("The empirical logit")
    work.set_aside(work.read("p_i"))
    mean, variance = (work.read(text) for text in ("m_i p_i", "m_i p_i (1 - p_i)"))
    law = IndependentRows((Name("y"),), symbol("i"), (mean,), (((2,), variance),), identical=False)
    work.context = requiring(with_laws(work.context, law), "0 < p_i < 1", "$0 < p_i < 1$")
    observed = work.define(r"u_i = \log y_i - \log(m_i - y_i)", "The logit of the observed share.")
    work.context = requiring(work.context, "0 < y_i < m_i", "without a correction, $0 < y_i < m_i$")
    linear = (
        observed.chain()
        .taylor({"y_i": mean})
        .apply(
            r.together(
                r.combine_logs(),
                r.simplify().term(0),
                r.lowest_terms().term(1),
                reason="Simplify. The first term is the true logit.",
            ).key()
        )
    )
    spread = work.chain(call("Var", terms(linear.right)[-1])).apply(
        r.bilinearity().fine(),
        r.together(
            r.moments(), r.cancel(), reason="A binomial count has variance $m_i p_i (1 - p_i)$."
        ).key(),
        r.compare_with(ONE / mean).because("Split the fraction.").key(),
    )
    work.approximate_result("Var(logit)", call("Var", observed.left), spread.right)
    work.say(
        "The denominators are the expected numbers of successes and failures. Put in the observed"
        " ones, and add a constant $c$ to each so that a count of zero does no harm. The choice"
        " $c = 1/2$ also removes most of the bias."
    )
    work.define(r"z_i = \log \frac{y_i + c}{m_i - y_i + c}", "The empirical logit.").result(
        "empirical logit"
    )
    work.define(
        r"v_i = \frac{1}{y_i + c} + \frac{1}{m_i - y_i + c}",
        "Its estimated variance. A regression of the $z_i$ takes the weights $1/v_i$.",
    ).result("variance of the empirical logit")

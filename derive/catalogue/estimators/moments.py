"""The sample mean and the sample variance, and the trade between bias and variance."""

from dataclasses import replace

from derive.catalogue.index import topic
from derive.contexts.building import declaring, requiring, with_laws
from derive.contexts.standard import X, errors_about, standard_context
from derive.core.context import Context, JointLaw
from derive.core.expr import Derivative, Name
from derive.core.tree import substitute
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Working

_SAMPLE = r"The $x_i$ are independent and share one law, with mean $\mu$ and variance $\sigma^2$."
_ONE_MEAN = r.moments().because(r"Every $x_i$ has mean $\mu$.")
_ONE_VARIANCE = r.moments().because(r"Every $x_i$ has variance $\sigma^2$.")
_EACH_SIMPLIFIED = r.together(r.simplify().term(0), r.simplify().term(1))
_EVALUATED = r.together(r.unfold(), r.cancel(), reason="Put in the divisor."), r.simplify()


def _one_sample() -> Context:
    """The standard sample without its second column."""
    context = standard_context("sample")
    return replace(context, laws=(errors_about(context, "mu", X),))


@topic("sample-mean", "unbiased, with variance σ²/n; the best linear weights", place=1)
def sample_mean() -> Derivation:
    work = Working(
        "The sample mean",
        declaring(_one_sample(), "w_i"),
        why="Averaging keeps the signal and cuts the noise: four times the data halve the standard"
        " error. No other unbiased weighting of the observations does as well.",
    )
    work.given(_SAMPLE)
    work.section("Its mean and variance")
    work.recall(r"\bar x", "The sample mean.")
    opened = r.unfold(r"\bar x").fine()
    mean = work.chain(r"E[\bar x]").apply(opened, r.linearity(), _ONE_MEAN, r.sum_constants())
    mean.result("E(xbar)", "The sample mean is unbiased.")
    variance = work.chain(r"Var(\bar x)").apply(
        opened, r.bilinearity(), r.independence(), _ONE_VARIANCE, r.sum_constants()
    )
    variance.result("Var(xbar)")
    law = work.distributed(r"\bar x", "N", mean.right, variance.right, asymptotic=True)
    work.result("law of xbar", work.cite(Theorem.CENTRAL_LIMIT, law, mean, variance))
    _best_weights(work)
    return work.finish()


def _best_weights(work: Working) -> None:
    work.section("Other weights")
    work.define(r"\tilde\mu = \sum w_i x_i", "Any linear estimator: the $w_i$ are fixed.")
    opened = r.unfold(r"\tilde\mu").fine()
    work.chain(r"E[\tilde\mu]").apply(opened, r.linearity(), _ONE_MEAN.fine(), r.pull_constants())
    words = r"the rival estimator is unbiased ($\sum w_i = 1$)"
    total = work.assume(r"\sum w_i = 1", r"It is unbiased for every $\mu$.", words=words)
    work.section("Equal weights are best")
    gap = ("w_i - 1/n",)
    cross = work.chain(r"\sum (w_i - 1/n)").apply(
        r.distribute_sums().fine(),
        r.together(r.substitute(total), r.cancel(), reason="The weights add up to 1."),
    )
    work.chain(r"Var(\tilde\mu)").apply(
        opened,
        r.independence(),
        r.bilinearity().fine(),
        r.together(_ONE_VARIANCE, r.pull_constants()),
        r.add_and_subtract("1/n").at("w_i"),
        r.expand(keep=gap).fine(),
        r.distribute_sums(),
        r.together(
            r.vanish(cross), r.expand(keep=gap), r.reorder(1), reason="The cross term is zero."
        ).key(),
        r.drop_term(1, ">=", "A sum of squares, which is zero only if every weight is $1/n$."),
    ).result("Var(rival)", "Only the sample mean reaches the bound.")


@topic("sample-variance", "why the divisor is n − 1; the variance of s²", place=2)
def sample_variance() -> Derivation:
    work = Working(
        "The sample variance",
        requiring(_one_sample(), "n > 1"),
        why="Observations lie closer to their own mean than to the true one. The shortfall is"
        r" exactly one $\sigma^2$, which is why the divisor is $n - 1$.",
        uses=["sample-mean"],
    )
    work.given(_SAMPLE, r"Their fourth central moment, $\mu_4$, is finite.")
    work.section("Deviations from the true mean")
    work.define(r"d_i = x_i - \mu", "They are independent, with mean zero.")
    work.define(r"\bar d = \frac1n \sum d_i", r"Their mean, which is $\bar x - \mu$.")
    squares = (
        work.recall("S_xx", "The sum of squares about the sample mean.")
        .chain()
        .apply(
            r.add_and_subtract(r"\mu").at(r"x_i - \bar x").fine(),
            r.fold("d_i", r"\bar d"),
            r.expand().fine(),
            r.distribute_sums(),
            r.fold(r"\bar d").fine(),
            r.collect(),
        )
    )
    work.section("Why n − 1")
    mean = work.chain("E[S_xx]").apply(
        r.substitute(squares).fine(),
        r.linearity(),
        r.together(r.moments(), r.sum_constants()).because(
            r"These are the variances of $x_i$ and of $\bar x$: $\sigma^2$ and $\sigma^2/n$."
        ),
        r.factor(),
    )
    mean.result("E(S_xx)")
    estimator = work.chain("s^2").apply(
        r.together(r.unfold("s"), r.cancel(), reason="So divide by $n - 1$.")
    )
    work.chain("E[s^2]").apply(
        r.substitute(estimator).fine(), r.linearity(), r.substitute(mean).fine(), r.cancel()
    ).result("E(s^2)", "The sample variance is unbiased.")
    _variance_of_the_variance(work, squares, estimator)
    return work.finish()


def _variance_of_the_variance(work: Working, squares: Chain, estimator: Chain) -> None:
    work.section(
        "Fourth moments",
        "A product of deviations has mean zero if any one of them appears just once. That leaves"
        r" the fourth powers, with mean $\mu_4$, and the products of two squares, with"
        r" mean $\sigma^4$.",
    )
    own = work.chain(r"Var(\sum d_i^2)").apply(
        r.independence(), r.variance_as_means().fine(), r.moments(), r.sum_constants()
    )

    def counted(start: str, count: str) -> Chain:
        return work.chain(start).apply(
            r.variance_as_means(), r.moments().because(count), r.simplify()
        )

    mixed = counted(
        r"Cov(d_i^2, \bar d^2)",
        "The first mean has one fourth power and $n - 1$ products of two squares.",
    )
    centre = counted(
        r"Var(\bar d^2)",
        "The first mean has $n$ fourth powers and $3n(n - 1)$ products of two squares.",
    )
    work.section("The variance of s²")
    spread = work.chain("Var(S_xx)").apply(
        r.substitute(squares).fine(),
        r.together(r.bilinearity(), r.pull_constants()).because("The variance of a difference."),
        r.together(r.substitute(own, mixed, centre), r.sum_constants(), r.cancel()).because(
            "The three moments above."
        ),
        r.together(
            r.expand(), r.collect(r"\mu_4"), r.collect(r"\sigma^4"), _EACH_SIMPLIFIED
        ).because("Collect the two moments."),
    )
    variance = work.chain("Var(s^2)").apply(
        r.substitute(estimator).fine(),
        r.bilinearity(),
        r.substitute(spread).fine(),
        r.together(r.expand(r"\mu_4"), _EACH_SIMPLIFIED, reason="Divide each term."),
    )
    variance.result("Var(s^2)")
    work.section("For a normal sample")
    work.assume_quietly("normal")
    fourth = work.chain(r"\mu_4").apply(r.work_out().because("The fourth moment of a normal law."))
    work.chain("Var(s^2)").apply(
        r.substitute(variance).because("As above."), r.substitute(fourth), r.simplify()
    ).result("Var(s^2) if normal", "For a normal sample.")


@topic("bias-variance", "MSE = variance + bias²; why the divisor n + 1 has the least MSE", place=3)
def bias_variance() -> Derivation:
    context = declaring(Context(), "theta", r"\hat\theta")
    work = Working(
        "Bias and variance",
        with_laws(context, JointLaw((Name("theta", accent="hat"),))),
        why="An estimator can miss by being off centre or by being scattered. Its mean squared"
        " error adds the two, so a little bias is worth having if it removes enough variance.",
        uses=["sample-variance"],
    )
    work.given(
        r"$\hat\theta$ is any estimator of a fixed $\theta$, with a finite variance.",
        r"In the example, the $x_i$ are independent and normal, with variance $\sigma^2$.",
    )
    work.section("The decomposition")
    work.define(r"b = E[\hat\theta] - \theta", "The bias, which is not random.")
    centred = r"\hat\theta - E[\hat\theta]"
    zero = work.chain(f"E[{centred}]").apply(r.linearity().fine(), r.collect())
    work.define(r"MSE = E[(\hat\theta - \theta)^2]", "The mean squared error.").chain().apply(
        r.add_and_subtract(r"E[\hat\theta]").at(r"\hat\theta - \theta"),
        r.fold("b").fine(),
        r.expand(keep=(centred,)),
        r.linearity().fine(),
        r.vanish(zero),
        r.fold(r"Var(\hat\theta)").because("Definition of the variance."),
    ).result("MSE", "The variance plus the squared bias.")
    work.context = requiring(declaring(_one_sample(), "c"), "c > 0")
    work.context = requiring(work.context, "n > 1")
    work.assume_quietly("normal")
    _best_divisor(work)
    return work.finish()


def _best_divisor(work: Working) -> None:
    work.section("An example: which divisor for the variance?")
    work.define("T = S_{xx}/c", r"An estimator of $\sigma^2$, for any divisor $c$.")
    known = r.moments().because("As in the topic sample-variance.")
    bias = work.chain(r"E[T] - \sigma^2").apply(
        r.together(r.unfold("T"), r.linearity()).fine(), known, r.simplify()
    )
    variance = work.chain("Var(T)").apply(r.together(r.unfold("T"), r.bilinearity()).fine(), known)
    risk = work.define(r"m(c) = Var(T) + (E[T] - \sigma^2)^2", "Its mean squared error.").chain()
    risk = risk.apply(
        r.substitute(bias, variance).because("The bias and the variance above."), r.factor()
    )
    risk.result("MSE(c)", "The mean squared error of $S_{xx}/c$, for a normal sample.")
    work.section("The best divisor")
    divisor = work.read("c")
    work.adopt(risk)
    slope = work.chain(Derivative(risk.left, divisor)).apply(r.differentiate().fine(), r.simplify())
    best = slope.set_to_zero("At a minimum the derivative is zero.").apply(r.solve_for("c"))
    best.result("best divisor", "The divisor with the least mean squared error.")
    least = work.chain(substitute(risk.left, {divisor: best.right})).apply(_EVALUATED)
    least.result("least MSE")
    work.chain(risk.left - least.left).apply(
        r.substitute(least, risk).fine(), r.simplify(), r.sign(">=", "So no divisor does better.")
    )
    work.section("The usual divisors")
    work.chain("m(n - 1)").apply(_EVALUATED).result("MSE(n - 1)", "Unbiased.")
    work.chain("m(n)").apply(_EVALUATED).result("MSE(n)", "Maximum likelihood.")

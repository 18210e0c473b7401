"""The bivariate normal law: its regression line, and the table that cutting it gives."""

from derive.catalogue.index import topic
from derive.catalogue.sampling.setting import independent, normal_law
from derive.contexts.building import declaring, requiring, with_laws
from derive.core.context import Context, IndependentRows
from derive.core.expr import Name
from derive.notation.reader import read_expression
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.theorems import Theorem
from derive.steps.working import Working


def _normal_pair() -> Context:
    context = declaring(Context("bivariate normal"), "mu_x", "mu_y", "sigma_x", "sigma_y", "rho")
    means = tuple(read_expression(text, context) for text in ("mu_x", "mu_y"))
    moments = {(2, 0): "sigma_x^2", (0, 2): "sigma_y^2", (1, 1): "rho sigma_x sigma_y"}
    central = tuple((powers, read_expression(text, context)) for powers, text in moments.items())
    law = IndependentRows((Name("x"), Name("y")), None, means, central, family="normal")
    for limits in ("sigma_x > 0", "sigma_y > 0", "-1 < rho < 1"):
        context = requiring(context, limits)
    return with_laws(context, law)


@topic("bivariate-normal", "the conditional mean is the regression line; its variance", place=3)
def bivariate_normal() -> Derivation:
    work = Working(
        "The bivariate normal distribution",
        declaring(_normal_pair(), "beta"),
        why="When two variables are jointly normal, the linear model is not an assumption but a"
        " consequence: given one, the other is normal about a line, with a constant variance.",
        uses=["pearson"],
    )
    work.given(
        r"$x$ and $y$ are jointly normal, with means $\mu_x$ and $\mu_y$, standard deviations"
        r" $\sigma_x$ and $\sigma_y$, and correlation $\rho$."
    )
    work.section(
        "The part of y that is unrelated to x",
        r"Take away from $y$ a multiple $\beta$ of $x$, chosen so that no correlation is left.",
    )
    work.define(r"\epsilon = y - \mu_y - \beta (x - \mu_x)", "What is left.")
    covariance = work.chain(r"Cov(\epsilon, x)").apply(
        r.unfold("epsilon").fine(), r.bilinearity(), r.moments().key()
    )
    slope = covariance.set_to_zero("Ask for no correlation.").apply(r.solve_for("beta"))
    work.adopt(slope.result("slope"))
    put_in = r.together(r.unfold("beta"), r.collect(), reason=r"Put in $\beta$.")
    uncorrelated = work.chain(covariance.left).apply(
        r.together(r.substitute(covariance), put_in, reason=r"With this $\beta$.")
    )
    work.section("Its law")
    mean = work.chain(r"E[\epsilon]").apply(
        r.unfold("epsilon").fine(), r.linearity(), r.moments(), r.simplify().key()
    )
    variance = work.chain(r"Var(\epsilon)").apply(
        r.unfold("epsilon").fine(), r.bilinearity(), r.moments(), put_in, r.factor().key()
    )
    normal_law(work, mean, variance)
    independent(work, uncorrelated)
    work.section(
        "The law of y given x",
        r"Knowing $x$ says nothing of $\varepsilon$. So given $x$, $y$ is the known number"
        r" $y - \varepsilon$ plus a normal error of mean 0.",
    )
    line = work.define(r"m = y - \epsilon", "The mean of $y$ given $x$.").chain()
    line.apply(
        r.together(r.unfold("epsilon"), r.cancel(), reason=r"Definition of $\varepsilon$."),
        r.unfold("beta").key(),
    ).result("conditional mean", "The mean of $y$ given $x$, which is the regression line.")
    variance.result(
        "conditional variance", "The variance of $y$ given $x$, the same for every $x$."
    )
    work.chain(r"\frac{m - \mu_y}{\sigma_y}").apply(
        r.together(r.unfold("m"), r.unfold("epsilon"), r.unfold("beta"), r.simplify())
        .because("In standard units.")
        .key()
    ).result(
        "regression to the mean",
        "Regression to the mean: in standard units, $y$ is expected to be less extreme than $x$.",
    )
    return work.finish()


@topic("tetrachoric", "the latent-normal model; the cosine formula at even margins", place=7)
def tetrachoric() -> Derivation:
    context = declaring(Context("tetrachoric"), "rho", "h", "k", *"abcd")
    work = Working(
        "The tetrachoric correlation",
        requiring(context, "-1 < rho < 1", r"$-1 < \rho < 1$"),
        why="A yes-or-no answer is often a continuous trait cut at a threshold. A two-by-two table"
        " then tells the correlation of the traits themselves.",
        uses=["bivariate-normal"],
    )
    work.given(
        r"Two hidden traits $x$ and $y$ are standard bivariate normal, with correlation $\rho$."
        " Only whether $x > h$ and whether $y > k$ is seen.",
        "The cell probabilities are $a$ (both above), $b$ (only $x$), $c$ (only $y$) and $d$"
        " (neither).",
    )
    work.section("The latent-normal model")
    total = work.suppose("a + b + c + d = 1", "The four cells hold everything.")
    margins = [
        work.suppose(rf"a + {cell} = \Phi(-{cut})", f"The chance that ${trait} > {cut}$.")
        for cell, cut, trait in ("bhx", "cky")
    ]
    work.model(
        r"a = \int_h^\infty \frac{\exp(-x^2/2)}{\sqrt{2\pi}}"
        r" \Phi(\frac{\rho x - k}{\sqrt{1 - \rho^2}}) dx",
        r"Given $x$, $y$ is normal with mean $\rho x$ and variance $1 - \rho^2$.",
    )
    work.say(
        r"The margins give the thresholds. The cell $a$ rises with $\rho$, so it gives $\rho$, but"
        " in general only by a numerical search."
    )
    work.section("Even margins", "Suppose that each trait is cut at its median.")
    median = (
        work.suppose("h = 0", "The median of $x$."),
        work.suppose("k = 0", "The median of $y$."),
    )
    b, c = (
        margin.apply(
            r.together(r.substitute(cut), r.work_out(), reason=r"$\Phi(0) = 1/2$.").right(),
            r.move_left(cell).key(),
        )
        for margin, cut, cell in zip(margins, median, "bc", strict=True)
    )
    d = total.apply(r.substitute(b, c), r.move_left("d").key())
    quadrant = work.cite(Theorem.SHEPPARD, r"a = \frac14 + \frac{\arcsin \rho}{2\pi}", *median)
    work.section("The cosine formula")
    for limits in ("0 < a < 1/2", "b > 0", "c > 0", "d > 0"):
        work.context = requiring(work.context, limits, "no cell is empty")
    cosine = work.define(
        r"r_{cos} = \cos(\frac{\pi}{1 + \sqrt{a d/(b c)}})",
        "Pearson's formula. It needs only the odds ratio, so counts serve as well.",
    ).result("cosine formula")
    cosine.chain().apply(
        r.together(r.substitute(b, c, d), r.cancel(), reason="Put in the cells at even margins."),
        r.split_roots().because("The odds ratio is a perfect square."),
        r.simplify(),
        r.together(
            r.substitute(quadrant), r.expand().inside(), r.expand().inside(), reason="Put in $a$."
        ),
        r.work_out().because(r"$\cos(\pi/2 - u) = \sin u$, and the sine undoes the arcsine.").key(),
    ).result("at even margins", "Exactly, when both margins are even.")
    work.say("With uneven margins it is only an approximation, and a poor one if they are extreme.")
    return work.finish()

"""Pearson's r, its test, and its confidence interval."""

from dataclasses import replace

from derive.catalogue.index import topic
from derive.contexts.building import declaring, requiring
from derive.contexts.standard import columns
from derive.core.context import Context, Definition
from derive.core.expr import Apply, Derivative, Name, Sum, Sym, call, symbol
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.terms import product
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Equation, Line, Working

_ERRORS = r"\sum ((y_i - \bar y) - \frac{S_xy}{S_xx} (x_i - \bar x))^2"
_SUMS_NAMED = r.fold("S_xy", "S_xx", "S_yy").at(Sum).because("Name the three sums.")


def varying_columns(
    first: str = "the $x_i$ are not all equal", second: str = "the $y_i$ are not all equal"
) -> Context:
    """Two columns of data, neither of them constant, with the words for each condition."""
    return requiring(requiring(columns(), "S_xx > 0", first), "S_yy > 0", second)


@topic("pearson", "the computing formula; invariance to units; why r lies between −1 and 1")
def pearson() -> Derivation:
    work = Working(
        "Pearson's correlation",
        varying_columns(),
        why="One number says how closely points follow a line. It has no units and lies between"
        " $-1$ and 1, so it can be compared from one study to another.",
    )
    work.given("The data are $n$ points $(x_i, y_i)$. No model is assumed.")
    work.section("The definition")
    work.recall(
        "S_xy", "It is positive when $x$ and $y$ tend to lie on the same side of their means."
    )
    work.recall("S_xx", "The same sum for $x$ with itself. $S_{yy}$ is that for $y$.")
    correlation = work.recall("r", "The root takes away the units.").result("r")
    _computing_formula(work, correlation)
    products = _bound(work, correlation)
    _invariance(work, products)
    return work.finish()


def _computing_formula(work: Working, correlation: Equation) -> None:
    work.section("The computing formula", "Five running totals are enough to find $r$.")
    steps = (
        r.unfold().fine(),
        r.expand(),
        r.distribute_sums(),
        r.unfold(r"\bar x", r"\bar y").fine(),
        r.collect().key(),
    )
    products = work.chain("S_xy").apply(steps)
    squares = [
        work.chain(name).apply(r.together(*steps, reason=f"The same steps, with ${letter}$ twice."))
        for name, letter in (("S_xx", "x"), ("S_yy", "y"))
    ]
    work.chain("r").apply(
        r.substitute(correlation).because("Definition of $r$.").fine(),
        r.substitute(products, *squares).because("Put in the three sums.").key(),
    ).result("computing formula")
    work.say(
        "It suits hand calculation. A computer should subtract the means first: where they are"
        " large, these differences lose digits."
    )


def _invariance(work: Working, products: Equation) -> None:
    work.section("A change of units")
    work.context = requiring(requiring(declaring(work.context, *"abcd"), "b != 0"), "d != 0")
    deviations = []
    for new, line in (("u", "a + b x_i"), ("v", "c + d y_i")):
        work.define(f"{new}_i = {line}", "A new origin and a new scale.")
        work.define(rf"\bar {new} = \frac1n \sum {new}_i", "Its mean.")
        deviations.append(
            work.chain(rf"{new}_i - \bar {new}").apply(
                r.together(
                    r.unfold(rf"\bar {new}"),
                    r.unfold(f"{new}_i"),
                    r.distribute_sums(),
                    r.fold(r"\bar x", r"\bar y"),
                    r.expand().term(-1),
                    reason="The mean changes as each value does.",
                ),
                r.simplify().because("The origin cancels.").key(),
            )
        )
    u, v = r"(u_i - \bar u)", r"(v_i - \bar v)"
    work.define(
        rf"r_{{uv}} = \frac{{\sum {u}{v}}}{{\sqrt{{\sum {u}^2 \sum {v}^2}}}}",
        "The correlation in the new units.",
    ).chain().apply(
        r.substitute(*deviations).because("Put in the deviations.").fine(),
        r.pull_constants(),
        _SUMS_NAMED,
        r.together(r.split_roots(), r.merge_roots(), reason="Take the squares out of the root."),
        r.together(r.substitute(products), r.cancel(), reason="Definition of $r$.").key(),
    ).result("invariance", "This is $r$ if $b$ and $d$ have the same sign, and otherwise $-r$.")


def _bound(work: Working, correlation: Equation) -> Equation:
    """Gives S_xy in terms of r."""
    work.section(
        "It lies between −1 and 1",
        "Take the squared errors about the line through the means with slope $S_{xy}/S_{xx}$.",
    )
    products = _cross_product(correlation)
    errors = _squared_errors(work.chain(_ERRORS), products)
    signed = work.chain(errors.right).apply(r.sign(">=", "It is a sum of squares.").key())
    bound = signed.equation().apply(r.divide_both("S_yy"), r.move_left("r").key())
    bound.result("bound", r"So $-1 \le r \le 1$.")
    work.say(r"The sum is zero, and $r = \pm 1$, exactly when every point lies on the line.")
    return products


def _cross_product(correlation: Equation) -> Equation:
    cleared = r.multiply_both(r"\sqrt{S_xx S_yy}")
    return correlation.apply(r.at_once(cleared, r.swap_sides(), reason="By the definition of $r$."))


def _squared_errors(errors: Chain, products: Equation) -> Chain:
    return errors.apply(
        r.expand(keep=(r"x_i - \bar x", r"y_i - \bar y")).fine(),
        r.distribute_sums(),
        _SUMS_NAMED.fine(),
        r.collect(),
        r.together(r.substitute(products), r.cancel()).fine(),
        r.factor().key(),
    )


@topic("correlation-test", "the t statistic of a correlation is the t of the slope", place=1)
def correlation_test() -> Derivation:
    work = Working(
        "Testing a correlation",
        requiring(
            requiring(varying_columns(), "n > 2"), "r^2 < 1", "the points are not on one line"
        ),
        why="Whether a correlation is zero and whether a slope is zero are the same question. The"
        " test needs only $r$ and $n$.",
        uses=["pearson", "t-and-f"],
    )
    work.given(
        r"Given the $x_i$, the model is $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$, with"
        " independent normal errors of one variance."
    )
    work.section("The slope and the errors in terms of r")
    products = _cross_product(work.recall("r", "The correlation."))
    slope = work.define("b_1 = S_xy/S_xx", "The least-squares slope.").chain()
    slope = slope.apply(r.substitute(products).fine(), r.split_roots().key())
    defined = work.define(f"SSE = {_ERRORS}", "The fitted line passes through the means.")
    errors = _squared_errors(defined.chain(), products)
    work.section("The t statistic of the slope")
    statistic = work.define(
        r"t = \frac{b_1}{\sqrt{SSE/((n - 2) S_xx)}}", "The slope over its standard error."
    )
    statistic.chain().apply(
        r.substitute(slope, errors).because("Put in the slope and the errors."),
        r.split_roots().because("The sums of squares cancel.").key(),
    ).result("t", "It has $n - 2$ degrees of freedom.")
    work.say(
        r"If $\beta_1 = 0$, this statistic has Student's law with $n - 2$ degrees of freedom,"
        r" whatever the $x_i$ are. So the test holds also for a bivariate normal sample, where"
        r" $\beta_1 = 0$ means $\rho = 0$. As $r$ is symmetric in $x$ and $y$, the regression of"
        " $x$ on $y$ gives the same $t$."
    )
    return work.finish()


@topic("fisher-z", "atanh r stabilises the variance; the interval for a correlation", place=2)
def fisher_z() -> Derivation:
    context = declaring(Context("correlation"), "r", "rho", "n", "c")
    for limits in ("-1 < r < 1", r"-1 < \rho < 1", "n > 3"):
        context = requiring(context, limits, f"${limits}$")
    work = Working(
        "Fisher's z transformation",
        context,
        why="The spread of $r$ depends on the very correlation that is unknown, and its law is"
        " skewed. One transformation removes that dependence and gives a confidence interval.",
        uses=["pearson"],
    )
    work.given(
        r"$r$ is the correlation of $n$ independent pairs from a bivariate normal law with"
        r" correlation $\rho$."
    )
    _interval(work, _stabilised(work))
    return work.finish()


def _stabilised(work: Working) -> Line:
    work.section("The variance of r depends on ρ")
    spread = work.read(r"\frac{(1 - \rho^2)^2}{n}")
    law = work.cite(
        Theorem.CORRELATION_LAW, work.distributed("r", "N", "rho", spread, asymptotic=True)
    )
    work.section(
        "A transformation that steadies it",
        r"The variance of $g(r)$ is about $g'(\rho)^2$ times that of $r$. To be free of $\rho$, it"
        r" needs a function $g$ whose slope undoes the factor $1 - \rho^2$.",
    )
    work.define(r"g(\rho) = \frac12 \log \frac{1 + \rho}{1 - \rho}", "The inverse of tanh.")
    slope = work.chain(Derivative(work.read(r"g(\rho)"), work.read("rho"))).apply(
        r.together(
            r.unfold(), r.expand_logs(), reason="The log of a ratio is a difference."
        ).fine(),
        r.differentiate(),
        r.lowest_terms().key(),
    )
    variance = work.chain(slope.left**2 * spread).apply(
        r.together(r.substitute(slope), r.cancel(), reason=r"So $\rho$ cancels.").key()
    )
    transformed = work.define("z = g(r)", "Fisher's $z$.").chain()
    transformed.apply(r.unfold(), r.fold("atanh(r)").because("Its usual name.").key()).result("z")
    limit = work.distributed("z", "N", r"g(\rho)", variance.right, asymptotic=True)
    work.cite(Theorem.DELTA_METHOD, limit, law, variance)
    work.section("Why n − 3")
    closer = work.read(r"\frac{1}{n - 1} + \frac{4 - \rho^2}{2 (n - 1)^2}")
    work.cite(
        Theorem.FISHER_EXPANSION,
        work.distributed("z", "N", r"g(\rho)", closer, asymptotic=True),
    )
    variance = work.define(Definition(symbol("v"), closer), "The variance of $z$.").chain()
    variance = variance.apply(r.expand("rho")).neglect(
        -1, reason="It is small beside the first term, and zero if there is no correlation."
    )
    variance = variance.apply(r.compare_with("1/(n - 3)")).neglect(
        -1, reason="It is of the order of $1/n^3$."
    )
    error = work.chain(call("sqrt", variance.right)).apply(
        r.split_roots().because("Its root.").key()
    )
    work.approximate_result("se(z)", Apply(Name("se"), (work.read("z"),)), error.right)
    return error


def _interval(work: Working, error: Line) -> None:
    work.section("Back to the correlation")
    forward = work.chain("z").apply(
        r.together(r.unfold("z"), r.unfold(), reason="Definition of $z$. Solve it for $r$.")
    )
    work.set_aside(forward.left)
    replace(forward.equation(), supposed=True).apply(
        r.at_once(r.swap_sides(), r.multiply_both(2), reason="Double both sides."),
        r.invert_function("r"),
        r.solve_for("r"),
        r.fold("tanh(z)").right().because("Its usual name.").key(),
    ).result("r")
    work.chain(Derivative(work.read("tanh(z)"), work.read("z"))).apply(
        r.differentiate(), r.sign(">", "So the ends of an interval keep their order.")
    )
    work.restore(work.read("z"))
    work.section(
        "The interval",
        r"Let $c$ be the normal quantile, 1.96 for 95%. The interval for $g(\rho)$ is $z$ plus or"
        r" minus $c$ standard errors, and its ends are carried back.",
    )
    centre, margin = work.read("z"), product(work.read("c"), error.right)
    for label, end, words in (("L", centre - margin, "lower"), ("U", centre + margin, "upper")):
        limit = Definition(Sym(Name("rho", label)), call("tanh", end))
        work.define(limit, f"The {words} limit.").result(f"{words} limit")
    work.say("The interval is not symmetric about $r$, and it never passes $-1$ or 1.")

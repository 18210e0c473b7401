"""A straight line fitted to a series whose errors follow an autoregression."""

from dataclasses import replace

from derive.catalogue.index import topic
from derive.contexts.building import declaring, defining, ranging, requiring, with_laws
from derive.core.context import Autoregression, Context, Definition, JointLaw
from derive.core.expr import ONE, ZERO, Derivative, Name, Sum, Sym, call, symbol
from derive.steps import rules as r
from derive.steps.dependence import is_random
from derive.steps.record import Derivation
from derive.steps.working import Working


def _line_with_serial_errors() -> Context:
    context = declaring(Context("serial errors"), "x_t", "n", "beta_0", "beta_1", "rho", "sigma")
    variance, lag, rho = symbol("sigma") ** 2, symbol("j"), symbol("rho")
    law = Autoregression(
        Name("epsilon"), Name("u"), variance, Name("gamma"), ONE, lag, None, (rho,)
    )
    context = requiring(with_laws(context, law), "sigma > 0")
    context = requiring(context, "-1 < rho < 1", "the errors are stationary")
    context = defining(
        ranging(ranging(context, "ts", None, None), "k", ZERO, None),
        r"\bar x = \frac1n \sum_{t=1}^n x_t",
        r"S_{xx} = \sum_{t=1}^n (x_t - \bar x)^2",
    )
    return requiring(context, "S_xx > 0", "the $x_t$ are not all equal")


@topic(
    "autocorrelated-errors",
    "what they do to the variance of the slope; Durbin–Watson in terms of r₁",
    place=2,
)
def autocorrelated_errors() -> Derivation:
    work = Working(
        "Regression with autocorrelated errors",
        _line_with_serial_errors(),
        why="When neighbouring errors move together, the slope stays unbiased but its usual"
        " standard error is wrong, and mostly too small. The residuals can reveal this.",
        uses=["slope-distribution", "ar-forecast"],
    )
    work.given(
        "The $x_t$ are fixed. The errors are a stationary autoregression of order 1, with"
        r" autocovariances $\gamma_k$.",
        r"The noise $u_t$ has mean 0 and variance $\sigma^2$, and is independent of the past.",
    )
    work.section("The model")
    work.define(r"y_t = \beta_0 + \beta_1 x_t + \epsilon_t", "The regression.")
    work.model(r"\epsilon_t = \rho \epsilon_{t-1} + u_t", "Its errors.")
    _slope(work)
    _durbin_watson(work)
    _remedy(work)
    return work.finish()


def _slope(work: Working) -> None:
    work.section("The variance of the slope")
    work.define(r"w_t = (x_t - \bar x)/S_{xx}", "The weights of least squares.")
    slope = work.define(r"b_1 = \sum_{t=1}^n w_t y_t", "The slope.").chain()
    weights = r.evaluate_sums().at(lambda e: isinstance(e, Sum) and not is_random(e, work.context))
    slope = slope.apply(
        r.unfold("y_t").fine(),
        r.together(r.expand(), r.distribute_sums(), reason="Sum term by term."),
        r.together(weights, r.cancel())
        .because("The weights add up to 0, and their products with the $x_t$ to 1.")
        .key(),
    )
    work.chain("E[b_1]").apply(
        r.together(r.substitute(slope), r.linearity(), reason="Expectation is linear."),
        r.together(r.moments(), r.sum_constants(), reason="The errors still have mean 0.").key(),
    ).result("E(b_1)")
    scaled = work.show(
        r"\gamma_k = \gamma_0 \rho^k", "The autocovariances of AR(1), at a lag $k \\ge 0$."
    )
    whole = work.chain("Var(b_1)").apply(
        r.together(r.substitute(slope), r.bilinearity(), reason="A constant does not vary.").fine()
    )
    work.set_aside(work.read("w_t"))
    # The next steps hold for errors with any joint law.
    serial = work.context
    work.context = replace(serial, laws=(JointLaw((Name("epsilon"),)),))
    pairs = whole.apply(
        r.together(r.all_pairs("s"), r.bilinearity(), reason="Add the covariances of all pairs."),
        r.split_diagonal().key(),
    )
    work.context = serial
    put_in = r.together(r.substitute(scaled).term(1), r.pull_constants())
    pairs = pairs.apply(r.autocovariances(), put_in.because("Put in the autocovariances."))
    work.restore(work.read("w_t"))
    squares = r.evaluate_sums().term(0).because("The squared weights add up to $1/S_{xx}$.")
    pairs.apply(squares.key()).result("Var(b_1)")
    work.say(
        r"The first term is the usual variance. If $\rho > 0$ and neighbouring $x_t$ lie on the"
        " same side of their mean, as in a trend, the second adds to it."
    )


def _durbin_watson(work: Working) -> None:
    work.section("The Durbin–Watson statistic", "Let $e_t$ be the residuals of the fitted line.")
    work.context = requiring(declaring(work.context, "e_t"), "n > 1")
    work.define(r"SSE = \sum_{t=1}^n e_t^2", "Their sum of squares.")
    work.define(r"r_1 = \frac{1}{SSE} \sum_{t=2}^n e_t e_{t-1}", "Their autocorrelation at lag 1.")
    ends = [
        work.chain(rf"\sum_{{t=2}}^n e_{{{time}}}^2").apply(
            r.together(r.evaluate_sums(), reason=f"Every square but the {which}.")
        )
        for time, which in (("t", "first"), ("t-1", "last"))
    ]
    statistic = work.define(r"d = \frac{\sum_{t=2}^n (e_t - e_{t-1})^2}{SSE}", "The statistic.")
    exact = (
        statistic.result("Durbin-Watson")
        .chain()
        .apply(
            r.expand().top().fine(),
            r.distribute_sums().top(),
            r.together(r.substitute(*ends), r.fold("SSE r_1").at(Sum))
            .top()
            .because("Put in the three sums."),
            r.compare_with("2 (1 - r_1)").key(),
        )
        .result("d")
    )
    exact.neglect(-1, reason="These are only two of the $n$ squares.").result(
        "d in large samples", r"Near 2 without autocorrelation, and near 0 as $r_1$ nears 1."
    )


def _remedy(work: Working) -> None:
    work.section("The remedy", r"From each row subtract $\rho$ times the row before.")
    work.define(r"x^*_t = x_t - \rho x_{t-1}", "The quasi-difference of the predictor.")
    starred = work.define(r"y^*_t = y_t - \rho y_{t-1}", "And that of the response.")
    serial = work.context
    work.context = defining(serial, r"u_t = \epsilon_t - \rho \epsilon_{t-1}")
    starred.result("quasi-difference").chain().apply(
        r.unfold("y_t"),
        r.together(r.expand(), r.collect("beta_0", "beta_1"), reason="Collect the terms."),
        r.fold("x^*_t", "u_t").because("What is left of the errors is the noise.").key(),
    ).result("transformed model", "A line with the same slope and independent errors.")
    work.context = serial
    first = work.define(
        Definition(Sym(Name("y", accent="star"), (ONE,)), work.read(r"\sqrt{1 - \rho^2} y_1")),
        "The first row has none before it, so it is scaled instead (Prais and Winsten).",
    ).result("first row")
    work.chain(call("Var", first.right)).apply(
        r.bilinearity().fine(),
        r.moments(),
        r.cancel().because("So its error is as large as the others."),
    )
    work.section("Estimating ρ", "Regress each residual on the one before, with no intercept.")
    rho = work.read(r"\hat\rho")
    squares = work.read(r"\sum_{t=2}^n (e_t - \hat\rho e_{t-1})^2")
    slope = work.chain(Derivative(squares, rho)).apply(r.differentiate(), r.pull_constants().fine())
    slope.set_to_zero("At the minimum.").apply(r.solve_for(rho)).result("rho")
    work.say(
        "Cochrane and Orcutt's method alternates this estimate with a fit to the quasi-differences."
    )

"""The moments of an autoregression, and its forecasts."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, ranging, requiring
from derive.contexts.standard import standard_context
from derive.core.context import Definition
from derive.core.expr import ONE, Name, Sym, call
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working

_LINEAR = r.bilinearity().because("Covariance is linear in each place.")
_NOISE = r.moments().because(r"The noise has variance $\sigma^2$.")


@topic(
    "ar-forecast",
    "AR(1) variance and autocorrelation; partial autocorrelation; forecasts and their errors",
    place=1,
)
def ar_forecast() -> Derivation:
    first_order = ranging(standard_context("ar1"), "kh", ONE, None)
    work = Working(
        "Forecasting an autoregression",
        first_order,
        why="A stationary series forgets its past at a rate that the coefficients fix. That rate"
        " shapes its autocorrelations, its forecasts, and how fast their errors grow.",
        uses=["yule-walker"],
    )
    work.given(
        r"The series is stationary with mean 0, and $\gamma_k$ is its autocovariance at lag $k$.",
        r"The noise $\varepsilon_t$ has mean 0 and variance $\sigma^2$, and is independent of the"
        " past of the series.",
    )
    _partial_autocorrelation(work, _moments(work))
    _forecast(work)
    work.context = declaring(ranging(standard_context("ar"), "h", ONE, None), "mu", "c", "psi_j")
    _any_order(work)
    return work.finish()


def _moments(work: Working) -> Chain:
    work.section("The variance of AR(1)")
    model = work.model(r"x_t = \phi x_{t-1} + \epsilon_t", r"The model, with $|\phi| < 1$.")
    model.apply(
        r.apply_to_both("Var").fine(),
        r.independence().because("The noise is independent of the past."),
        r.bilinearity().fine(),
        r.together(_NOISE.at(r"Var(\epsilon_t)"), r.autocovariances()).key(),
        r.solve_for("gamma_0"),
    ).result("gamma_0")
    work.section("Its autocorrelations", r"Take any lag $k \ge 1$.")
    model.apply(
        r.covariance_with("x_{t-k}").fine(),
        _LINEAR,
        r.vanish().because("The noise is independent of the past.").fine(),
        r.autocovariances().key(),
    )
    steps = r.work_out().because(r"Each of the $k$ steps from lag 0 multiplies by $\phi$.")
    return work.recall("rho_k", "The autocorrelation.").chain().apply(steps.key()).result("rho_k")


def _partial_autocorrelation(work: Working, correlation: Chain) -> None:
    work.section(
        "Partial autocorrelation",
        "At lag 2 it is the correlation of $x_t$ and $x_{t-2}$, once the value between them is"
        r" regressed out of each. For any stationary series both slopes are $\rho_1$.",
    )
    first_order, work.context = work.context, standard_context("ar")
    work.context = requiring(work.context, "rho_1^2 < 1", "the series is stationary")
    scaled = work.show(r"\gamma_k = \gamma_0 \rho_k", r"Definition of $\rho_k$.")
    put_in = r.together(*(r.substitute(scaled).at(f"gamma_{lag}") for lag in (1, 2)), r.cancel())
    steps = (
        r.bilinearity().fine(),
        r.autocovariances(),
        put_in.because(r"Each $\gamma_k$ is $\gamma_0 \rho_k$.").fine(),
        r.lowest_terms().key(),
    )
    later, earlier = r"x_t - \rho_1 x_{t-1}", r"x_{t-2} - \rho_1 x_{t-1}"
    shared = work.chain(f"Cov({later}, {earlier})").apply(steps)
    own = work.chain(f"Var({later})").apply(steps)
    ratio = Definition(Sym(Name("phi", "22")), shared.right / own.right)
    partial = work.define(ratio, "Their correlation: the two remainders have the same variance.")
    lag_two = partial.chain().apply(r.cancel().key()).result("partial autocorrelation")
    work.context = first_order
    work.chain(lag_two.right).apply(
        r.together(
            r.substitute(correlation), r.simplify(), reason=r"For AR(1), where $\rho_k = \phi^k$."
        ).key()
    )
    work.say(
        "In general the partial autocorrelation at lag $k$ is the last coefficient of the"
        " Yule–Walker system of order $k$. It is zero beyond the true order, which is how the"
        " order is chosen."
    )


def _forecast(work: Working) -> None:
    work.section("The forecast h steps ahead", "Add up the noise between now and then.")
    first_order = work.context
    work.define(r"\epsilon_t = x_t - \phi x_{t-1}", "The model, solved for the noise.")
    ahead = work.chain(r"\sum_{j=0}^{h-1} \phi^j \epsilon_{t+h-j}").apply(
        r.together(r.unfold("epsilon_t"), r.cancel(), reason="Put this in at each time."),
        r.together(r.expand(), r.combine_powers(), reason="Multiply out the brackets."),
        r.telescope().key(),
    )
    work.context = first_order
    work.define(
        Definition(Sym(Name("x", accent="hat"), (work.read("t + h"),)), work.read(r"\phi^h x_t")),
        "The noise to come has mean 0 whatever the past was, so this is the best forecast.",
    ).result("forecast of order 1")
    work.chain(call("Var", ahead.left)).apply(
        r.independence().because(
            "The sum is the error of the forecast. Its terms are independent."
        ),
        r.together(
            r.bilinearity(),
            _NOISE,
            r.pull_constants(),
            r.multiply_exponents(),
            reason="Each noise term has variance $\\sigma^2$, and its weight is squared.",
        ),
        r.together(r.evaluate_sums(), r.multiply_exponents(), reason="A geometric series.").key(),
    ).result("error variance of order 1", "The variance of its error.")
    work.say(
        r"It is $\sigma^2$ one step ahead and rises to $\gamma_0$, while the forecast fades to the"
        " mean."
    )


def _any_order(work: Working) -> None:
    work.section("Any order, and a mean", r"Let $z_t$ be a series of order $p$ about a mean $\mu$.")
    work.context = requiring(work.context, r"\sum_{j=1}^p \phi_j < 1", "the series is stationary")
    observed = work.define(r"z_t = \mu + x_t", "The observed series.")
    model = work.model(r"x_t = \sum_{j=1}^p \phi_j x_{t-j} + \epsilon_t", "The model, about 0.")
    centred = observed.apply(r.move_left("x_t").because("By the definition of $z_t$."))
    free = work.context
    constant = work.define(r"c = \mu - \mu \sum_{j=1}^p \phi_j", "This will be its constant.")
    work.chain("z_t").apply(
        r.together(r.unfold("z_t"), r.substitute(model), reason="By the model."),
        r.substitute(centred).because("Each past value is measured from the mean."),
        r.expand().fine(),
        r.distribute_sums(),
        r.substitute(constant, backwards=True).because("Definition of $c$.").key(),
    )
    turned = r.swap_sides().because(r"To find the mean, solve the definition of $c$ for $\mu$.")
    constant.apply(turned, r.solve_for("mu")).result("mean")
    work.context = free
    work.define(
        r"\hat z_t = c + \sum_{j=1}^p \phi_j z_{t-j}",
        "The forecast one step ahead. Further ahead, forecasts stand in for unseen values.",
    ).result("forecast")
    work.say(
        r"The error $h$ steps ahead is made of the noise still to come. Its weights follow the"
        r" model: $\psi_0 = 1$ and $\psi_j = \phi_1 \psi_{j-1} + \dots + \phi_p \psi_{j-p}$, with"
        " zero at negative lags."
    )
    work.chain(r"Var(\sum_{j=0}^{h-1} \psi_j \epsilon_{t+h-j})").apply(
        r.independence(), r.bilinearity().fine(), r.moments().fine(), r.pull_constants().key()
    ).result("error variance", "The variance of the error, for any order.")

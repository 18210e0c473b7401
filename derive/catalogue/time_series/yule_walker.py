"""The Yule–Walker equations, for any order and then solved for orders 1 and 2."""

from dataclasses import replace

from derive.catalogue.index import topic
from derive.contexts.building import matrix, ranging
from derive.contexts.standard import standard_context
from derive.core.context import Autoregression, Definition, Fact
from derive.core.expr import ONE, Expr, Name, Relation, Stack, Sum, Sym, as_expr, call, symbol
from derive.core.tree import free_symbols, substitute
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.systems import solve_system
from derive.steps.theorems import Theorem
from derive.steps.working import Equation, Working

P, J, K = symbol("p"), symbol("j"), symbol("k")
FIRST, SECOND = symbol("phi", 1), symbol("phi", 2)
_STATIONARY = "the series is stationary"


@topic("yule-walker", "the system for order p; the noise variance; orders 1 and 2 solved")
def yule_walker() -> Derivation:
    work = Working(
        "The Yule–Walker equations",
        ranging(standard_context("ar"), "k", ONE, None),
        why="An autoregression explains each value of a series by the ones before it. Its"
        " coefficients solve a linear system in the autocovariances, which data estimate directly.",
    )
    work.given(
        r"The series is stationary with mean 0, so the autocovariance"
        r" $\gamma_k = \operatorname{Cov}(x_t, x_{t-k})$ depends on the lag $k$ and not on $t$.",
        r"The noise $\varepsilon_t$ has mean 0 and variance $\sigma^2$, and is independent of the"
        " past of the series.",
    )
    work.section("The model")
    model = work.model(
        r"x_t = \sum_{j=1}^p \phi_j x_{t-j} + \epsilon_t", "An autoregression of order $p$."
    )
    recursion, noise = _recursion(work, model), _noise_variance(work, model)
    _toeplitz_system(work, recursion, noise)
    in_correlations = _in_correlations(work, recursion, noise)
    general = work.context
    _order_one(work, *in_correlations)
    _order_two(work, *in_correlations)
    work.context = general
    _estimates(work)
    return work.finish()


def _with_model(other: str) -> r.EquationRule:
    reason = f"Take the covariance of each side of the model with ${other}$."
    return r.covariance_with(other).because(reason)


def _recursion(work: Working, model: Equation) -> Equation:
    work.section("One equation for each lag", r"Take any lag $k \ge 1$.")
    return model.apply(
        _with_model("x_{t-k}").key(),
        r.bilinearity().because("Covariance is linear in each place."),
        r.vanish().because(r"The noise $\varepsilon_t$ is independent of the earlier $x_{t-k}$."),
        r.autocovariances().key(),
    ).result("gamma_k", r"For $k \ge 1$.")


def _noise_variance(work: Working, model: Equation) -> Equation:
    work.section(
        "The noise variance", r"At lag 0 the noise does not drop out, since it is a part of $x_t$."
    )
    linear = r.bilinearity().because("Covariance is linear in each place.")
    shared = model.apply(
        _with_model(r"\varepsilon_t"),
        linear.fine(),
        r.vanish().because("The noise is independent of the past."),
        r.moments().right().because(r"The noise has variance $\sigma^2$.").key(),
    )
    own = r.moments().at(r"Cov(\epsilon_t, x_t)").using(shared)
    return model.apply(
        _with_model("x_t").key(),
        linear,
        own.because(r"The last covariance has just been found to be $\sigma^2$."),
        r.autocovariances(),
        r.move_left("sigma").key(),
    )


def _toeplitz_system(work: Working, recursion: Equation, noise: Equation) -> None:
    work.section(
        "The Toeplitz system",
        r"The lags $k = 1, \dots, p$ give $p$ linear equations in the $p$ coefficients. Let the"
        r" column $\boldsymbol{\phi}$ hold $\phi_1, \dots, \phi_p$, and let $\boldsymbol{\gamma}$"
        r" hold $\gamma_1, \dots, \gamma_p$.",
    )
    entries = Stack(work.read(r"\gamma_{k-j}"), K, J, (P, P))
    reason = "The covariance matrix of $p$ successive values."
    toeplitz = work.define(Definition(matrix("Gamma", P, P), entries), reason)
    reason = r"For $p = 3$, with $\gamma_{-k} = \gamma_k$. Constant diagonals make it Toeplitz."
    work.chain(substitute(entries, {P: as_expr(3)})).apply(
        r.together(r.write_entries(), r.positive_lags(), reason=reason)
    )
    named = r.substitute(toeplitz, backwards=True)
    system = recursion.apply(
        r.stack(K, P),
        r.at_once(named, r.swap_sides(), reason=f"The matrix is {work.tex(toeplitz.left)}.").key(),
    )
    system.result("system", "The Yule–Walker equations.")
    system.apply(r.divide_by_coefficient(matrix("phi", P)).key()).result("phi")
    noise.apply(r.to_matrices().because("The noise variance, in the same columns.").key()).result(
        "sigma^2"
    )
    work.say(
        f"{work.tex(toeplitz.left)} is invertible whenever "
        r"$\sigma^2 > 0$: each value brings"
        " fresh noise, so no combination of successive values is constant."
    )


def _in_correlations(work: Working, recursion: Equation, noise: Equation) -> list[Equation]:
    work.section("In autocorrelations")
    scaled = work.recall("rho_k", "The autocorrelation at lag $k$.").apply(
        r.at_once(r.multiply_both("gamma_0"), r.swap_sides(), reason=r"Multiply by $\gamma_0$.")
    )
    put_in = r.together(r.substitute(scaled), r.pull_constants())

    return [
        recursion.apply(
            put_in.because("Put this into the equation for lag $k$."),
            r.divide_both("gamma_0").key(),
        ).result("rho_k", r"For $k \ge 1$."),
        noise.apply(
            r.together(put_in.at(Sum), r.factor(), reason="And into the noise variance.").key()
        ),
    ]


def _take_order(work: Working, order: int, *below_one: Expr) -> None:
    """The same model with a number for p. It is stationary where these formulas are below 1."""
    (law,) = work.context.laws
    assert isinstance(law, Autoregression)
    facts = (Fact(Relation(side, "<", ONE), _STATIONARY) for side in below_one)
    laws = (replace(law, order=as_expr(order)),)
    work.context = replace(work.context, laws=laws, facts=(*facts, *standard_context("ar").facts))


def _written_out(line: Equation, order: int) -> Equation:
    which = "The equation for lag $k$" if K in free_symbols(line.left) else "The noise variance"
    reason = f"{which}, with $p = {order}$."
    return line.apply(r.at_once(r.put(P, order), r.write_out(), reason=reason).key())


def _at_lag(line: Equation, lag: int) -> Equation:
    tidied = r.together(
        r.positive_lags().because(r"Autocorrelations are even: $\rho_{-1} = \rho_1$."),
        r.together(r.work_out().at("rho_0"), r.cancel(), reason=r"At lag 0, $\rho_0 = 1$."),
    )
    turned = r.at_once(r.put(K, lag), r.swap_sides(), reason=f"Put $k = {lag}$.")
    return line.apply(turned, tidied.key())


def _order_one(work: Working, recursion: Equation, noise: Equation) -> None:
    work.section("Order 1", r"The series is stationary if $|\phi_1| < 1$.")
    _take_order(work, 1, FIRST, -FIRST)
    first = _at_lag(_written_out(recursion, 1), 1)
    first.result("phi_1 of order 1", "For order 1.")
    variance = _written_out(noise, 1).apply(r.together(r.substitute(first), r.cancel()).key())
    variance.result("sigma^2 of order 1", "For order 1.")


def _order_two(work: Working, recursion: Equation, noise: Equation) -> None:
    work.section(
        "Order 2",
        r"The series is stationary if $\phi_1 + \phi_2 < 1$, $\phi_2 - \phi_1 < 1$ and"
        r" $|\phi_2| < 1$.",
    )
    _take_order(work, 2, FIRST + SECOND, SECOND - FIRST, SECOND, -SECOND)
    line = _written_out(recursion, 2)
    equations = [_at_lag(line, 1), _at_lag(line, 2)]
    work.say(r"Solve the first of these two for $\phi_1$, and put that into the second.")
    second, first = solve_system(equations, [FIRST, SECOND])
    first = first.apply(r.substitute(second).right(), r.lowest_terms().right().key())
    first.result("phi_1 of order 2", "For order 2.")
    second.result("phi_2 of order 2", "For order 2.")
    _written_out(noise, 2).result("sigma^2 of order 2", "For order 2.")


def _estimates(work: Working) -> None:
    work.section(
        "Estimates from data",
        r"Given $x_1, \dots, x_n$, put sample autocovariances in place of the true ones. The mean"
        " is subtracted first, so the series need not have mean 0.",
    )
    work.define(r"\bar x = \frac1n \sum_{t=1}^n x_t", "The mean of the series.")
    work.define(
        r"\hat\gamma_k = \frac1n \sum_{t=1}^{n-k} (x_t - \bar x)(x_{t+k} - \bar x)",
        "The divisor is $n$ at every lag, which keeps the fitted model stationary.",
    ).result("sample autocovariance")
    toeplitz, column, estimate = (
        Sym(Name(letter, accent="hat"), (), (P, width))
        for letter, width in (("Gamma", P), ("gamma", ONE), ("phi", ONE))
    )
    entries = Stack(Sym(column.name, (call("abs", K - J),)), K, J, (P, P))
    work.define(Definition(toeplitz, entries), "The sample Toeplitz matrix.")
    work.define(Definition(estimate, toeplitz**-1 * column), "The Yule–Walker estimate.")
    work.declare(r"\hat\gamma", P)
    work.define(r"\hat\sigma^2 = \hat\gamma_0 - \hat\phi' \hat\gamma", "The variance of the noise.")
    spread = work.read(r"\frac{\sigma^2}{n}") * matrix("Gamma", P, P) ** -1
    law = work.distributed(estimate, "N", matrix("phi", P), spread, asymptotic=True)
    work.cite(Theorem.MANN_WALD, law)
    work.approximate_result("Cov(phi)", call("Var", estimate), spread, "In large samples.")

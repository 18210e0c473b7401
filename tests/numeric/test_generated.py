"""Each generated routine is right on its own, and each is what a public result runs."""

import ast
import inspect
import pkgutil
import subprocess
import sys
from functools import cache, partial
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import special, stats

import numeric
import numeric.generated
from numeric import primitives
from tests.numeric.oracles import class_data, close, derivative, generators, linear_data, with_ones

MODULES = {
    found.name: import_module(f"numeric.generated.{found.name}")
    for found in pkgutil.iter_modules(numeric.generated.__path__)
}
ROUTINES = {
    f"{topic}.{name}": routine
    for topic, module in MODULES.items()
    for name, routine in inspect.getmembers(module, inspect.isfunction)
    if routine.__module__ == module.__name__
}


def least_squares_cases(rng):
    """Rows of (routine, arguments, the answer by another road)."""
    x, y = linear_data(rng, 12, 2)
    X, u, n, p = with_ones(x), x[:, 0], 12, 3
    assert np.linalg.cond(X) < 100  # so one tolerance serves every case
    b, (sse,) = np.linalg.lstsq(X, y)[:2]
    pseudo, solve, Q = np.linalg.pinv(X), partial(np.linalg.solve, X.T @ X), np.linalg.qr(X)[0]
    e, h, s2, sst = y - X @ b, (X @ pseudo).diagonal(), sse / (n - p), n * y.var()
    (s_uu, s_uy), line = (n - 1) * np.cov(u, y)[0], stats.linregress(u, y)
    r, without_first = e / np.sqrt(s2 * (1 - h)), np.linalg.lstsq(X[1:], y[1:])
    moved, inverse = X @ (b - without_first[0]), pseudo @ pseudo.T
    return [
        ("sse_minimization.s_xx", (u, u.mean()), s_uu),
        ("sse_minimization.s_xy", (u, y, u.mean(), y.mean()), s_uy),
        ("sse_minimization.slope", (s_uy, s_uu), line.slope),
        ("sse_minimization.intercept", (y.mean(), line.slope, u.mean()), line.intercept),
        ("normal_equations.coefficients", (X.T @ y, solve), b),
        ("anova_identity.fitted", (X, b), Q @ Q.T @ y),
        ("normal_equations.residuals", (y, X, b), y - Q @ Q.T @ y),
        ("anova_identity.error_sum", (e,), sse),
        ("anova_identity.error_sum_from_products", (y @ y, b, X.T @ y), sse),
        ("anova_identity.total_sum", (n * (X @ b).var(), sse), sst),
        ("weighted_least_squares.weighted", (y, u**2), np.abs(u) * y),
        ("multivariate_regression.residual_covariance", (x - x.mean(0), n, 1), np.cov(x.T)),
        ("gauss_newton.step", (y, lambda v: pseudo @ v), b),
        ("r_squared.r_squared", (sst - sse, sst), np.corrcoef(y, X @ b)[0, 1] ** 2),
        ("r_squared.adjusted", (sse, sst, n - p, n - 1), 1 - s2 / y.var(ddof=1)),
        ("leverage.leverage", (Q,), h),
        ("leverage.standardized", (e, h, s2**0.5), r),
        ("leave_one_out.deleted_error_sum", (sse, e[0], h[0]), without_first[1][0]),
        ("leave_one_out.cooks_distance", (r[0], h[0], p), moved @ moved / (p * s2)),
        ("partial_regression.extra_sum", (Q[:, 1:].T @ y,), sst - sse),
        ("partial_regression.f_statistic", (12, 2, 3), 2),
        (
            "collinearity.variance_inflation",
            (s_uu, inverse[1, 1]),
            1 / (1 - np.corrcoef(x.T)[0, 1] ** 2),
        ),
        ("ols_covariance.covariance", (s2, np.eye(p), solve), s2 * inverse),
        ("error_variance.mean_square_error", (sse, n, p), e.var(ddof=p)),
        ("t_and_f.pivot", (y.mean(), 1, stats.sem(y)), stats.ttest_1samp(y, 1).statistic),
        ("t_and_f.lower_limit", (y[0], stats.t.ppf(0.95, 5), 2), stats.t.ppf(0.05, 5, y[0], 2)),
        ("t_and_f.upper_limit", (y[0], stats.t.ppf(0.95, 5), 2), stats.t.isf(0.05, 5, y[0], 2)),
        ("prediction.mean_variance", (s2, h[0]), X[0] @ (s2 * inverse) @ X[0]),
        ("prediction.new_variance", (s2, h[0], 4), s2 / 4 + X[0] @ (s2 * inverse) @ X[0]),
        ("normal_mle.maximum_log_likelihood", (sse, n), stats.norm.logpdf(e, 0, e.std()).sum()),
        ("pearson.correlation", (s_uy, s_uu, sst), line.rvalue),
        (
            "correlation_test.t_statistic",
            (line.rvalue, 1 - line.rvalue**2, n),
            line.slope / line.stderr,
        ),
        ("definitions.sample_covariance", (sst, n), y.var(ddof=1)),
        ("definitions.coefficient_of_variation", (y.std(), y.mean()), abs(stats.variation(y))),
        ("definitions.wald", (X.T @ y, solve), y @ y - sse),
        ("autocorrelated_errors.durbin_watson", (e,), np.linalg.norm(np.diff(e)) ** 2 / sse),
        ("autocorrelated_errors.lag_one_slope", (e,), np.linalg.lstsq(e[:-1, None], e[1:])[0][0]),
    ]


def small_cases(rng):
    rho, v, table = rng.uniform(-0.9, 0.9), rng.uniform(1, 3), rng.integers(1, 20, (2, 2))
    chi2, _, _, expected = stats.chi2_contingency(table, correction=False)
    gamma_0, phi, odds = (
        v / (1 - rho**2),
        np.array([rho]),
        stats.contingency.odds_ratio(table, kind="sample").statistic,
    )
    return [
        ("fisher_z.z", (rho,), np.log((1 + rho) / (1 - rho)) / 2),
        ("fisher_z.correlation", (np.log((1 + rho) / (1 - rho)) / 2,), rho),
        ("fisher_z.standard_error", (28,), 0.2),
        ("chi_square.expected", (table.sum(1)[:, None], table.sum(0), table.sum()), expected),
        ("chi_square.statistic", (table, expected), chi2),
        ("chi_square.cramers_v", (chi2, table.sum(), 2), stats.contingency.association(table)),
        ("tetrachoric.cosine", table.ravel(), np.cos(np.pi / (1 + odds**0.5))),
        ("yule_walker.autocovariance", (10 * v, 10), v),
        ("yule_walker.coefficients", (phi * gamma_0, lambda g: g / gamma_0), phi),
        ("yule_walker.noise_variance", (gamma_0, phi, phi * gamma_0), v),
        (
            "yule_walker.covariance",
            (v, 50, np.eye(1), lambda g: g / gamma_0),
            [[(1 - rho**2) / 50]],
        ),
        ("yule_walker.autocorrelation", (rho * gamma_0, gamma_0), rho),
        ("ar_forecast.next_value", (v, np.array([rho, 0.5]), np.array([3, 4])), v + 3 * rho + 2),
        ("ar_forecast.constant", (v, phi), v - rho * v),
        ("ar_forecast.process_mean", (v - rho * v, phi), v),
        (
            "ar_forecast.added_variance",
            (v, rho ** np.arange(4)),
            np.diff(gamma_0 * (1 - rho ** np.arange(0, 9, 2))),
        ),
        ("autocorrelated_errors.quasi_difference", (3 * rho + v, 3, rho), v),
        ("autocorrelated_errors.first_row", (gamma_0**0.5, rho), v**0.5),
        ("odds_ratio.odds_ratio", (np.log(v),), v),
        ("odds_ratio.median_point", (-rho * v, v), rho),
        ("odds_ratio.in_base", (np.log(v), 2), np.log2(v)),
        ("grouped_logistic.empirical_logit", (3, 10, v), special.logit((3 + v) / (10 + 2 * v))),
        ("grouped_logistic.empirical_logit_variance", (3, 10, 0), 1 / stats.binom.var(10, 0.3)),
        ("definitions.aic", (-v, 3), 2 * v + 6),
        ("definitions.bic", (-v, 3, np.e**2), 2 * v + 6),
        ("definitions.mean_square", (3 * v, 3), v),
        ("definitions.likelihood_ratio", (-1, -1 - v), 2 * v),
        (
            "definitions.saturated_log_likelihood",
            (np.array([0, 3, 7]), 10),
            -10 * special.entr([0, 0.3, 0.7]),
        ),
        ("definitions.breusch_pagan", (20, rho**2), 20 * rho**2),
    ]


def logistic_cases(rng):
    X, beta, m = with_ones(rng.normal(size=(9, 1))), rng.normal(size=2), rng.integers(1, 6, 9)
    eta = X @ beta
    p, q = special.expit(eta), special.expit(-eta)
    y, counts = rng.integers(0, 2, 9), rng.binomial(m, 0.5)

    def loglik(beta, y=y, m=1):
        return (
            stats.binom.logpmf(y, m, special.expit(X @ beta)) - np.log(special.comb(m, y))
        ).sum()

    grouped = partial(loglik, y=counts, m=m)
    information, saturated = -curvature(loglik, beta), stats.binom.logpmf(counts, m, counts / m)
    deviances, solve = (
        2 * (saturated - stats.binom.logpmf(counts, m, p)),
        partial(np.linalg.solve, information),
    )
    return [
        ("logistic.linear_predictor", (X, beta), beta[0] + beta[1] * X[:, 1]),
        ("logistic.probability", (eta,), p),
        ("logistic.log_likelihood", (y, eta), loglik(beta)),
        ("logistic.gradient", (X, y, p, q), derivative(loglik, beta)),
        ("logistic.hessian", (X, p, q), -information),
        ("logistic.newton_step", (information @ beta, solve), beta),
        ("irls.covariance", (np.eye(2), solve), np.linalg.inv(information)),
        ("grouped_logistic.log_likelihood", (counts, m, eta), grouped(beta)),
        ("grouped_logistic.gradient", (X, counts, m, p, q), derivative(grouped, beta)),
        ("grouped_logistic.hessian", (X, m, p, q), curvature(grouped, beta)),
        (
            "definitions.pearson_residual",
            (counts, m, p, q),
            (counts - m * p) / stats.binom.std(m, p),
        ),
        ("definitions.unit_deviance", (counts, m, eta), deviances),
    ]


def many_class_cases(rng):
    X, y, theta = rng.normal(size=(9, 2)), np.arange(9) % 3, rng.normal(size=6)
    eta, Y = theta.reshape(3, 2) @ X.T, np.eye(3)[y].T
    P = special.softmax(eta, axis=0)

    def unordered(theta):
        return special.log_softmax(theta.reshape(3, 2) @ X.T, axis=0)[y, np.arange(9)].sum()

    def limits(gamma):
        cuts = np.array([-np.inf, *gamma[2:], np.inf])
        return cuts[y + 1] - X @ gamma[:2], cuts[y] - X @ gamma[:2]

    def ordered(gamma):
        return np.log(np.subtract(*special.expit(limits(gamma)))).sum()

    gamma, hessian = np.array([*theta[:2], -0.5, 1]), curvature(unordered, theta)
    A, B = np.column_stack([-X, Y[:2].T]), np.column_stack([-X, Y[1:].T])
    symbols = (A, B, np.array([[0, 0, -1.0, 1]]), *limits(gamma), np.array([1.5]), np.array([3]))
    return [
        ("multinomial.probabilities", (eta.T,), P.T),
        ("multinomial.log_likelihood", (Y.T, eta.T), unordered(theta)),
        ("multinomial.gradient", (X, Y[1], P[1], 1 - P[1]), derivative(unordered, theta)[2:4]),
        ("multinomial.diagonal_block", (X, P[1], 1 - P[1]), hessian[2:4, 2:4]),
        ("multinomial.off_diagonal_block", (X, P[1], P[2]), hessian[2:4, 4:]),
        ("ordinal.probability", limits(gamma), np.subtract(*special.expit(limits(gamma)))),
        ("ordinal.log_likelihood", symbols[3:], ordered(gamma)),
        ("ordinal.gradient", symbols, derivative(ordered, gamma)),
        ("ordinal.hessian", symbols, curvature(ordered, gamma)),
    ]


def curvature(function, at):
    return derivative(lambda t: derivative(function, t, 1e-3), at, 1e-3)


@settings(max_examples=10)
@given(generators)
def test_every_routine_matches_an_independent_answer(rng):
    exact = least_squares_cases(rng) + small_cases(rng)
    by_differences = logistic_cases(rng) + many_class_cases(rng)
    assert {name for name, _, _ in exact + by_differences} == set(ROUTINES)
    for cases, tolerance in ((exact, 1e-10), (by_differences, 2e-5)):
        for name, arguments, want in cases:
            scale = tolerance * max(np.abs(want).max(), 0.01)
            np.testing.assert_allclose(ROUTINES[name](*arguments), want, 0, scale, err_msg=name)


@pytest.mark.filterwarnings("error")
def test_the_logistic_formulas_are_exact_in_the_far_tails():
    eta, y = np.array([-800.0, 800, -800, 800]), np.array([0, 1, 1, 0])
    close(primitives.log_expit(eta), special.log_expit(eta), 0)
    assert ROUTINES["logistic.probability"](eta).tolist() == [0, 1, 0, 1]
    assert ROUTINES["logistic.log_likelihood"](y, eta) == -1600
    assert ROUTINES["grouped_logistic.log_likelihood"](y, 1, eta) == -1600
    both = np.column_stack([0 * eta, eta])
    assert ROUTINES["multinomial.log_likelihood"](np.column_stack([1 - y, y]), both) == -1600
    assert ROUTINES["multinomial.probabilities"](both)[:, 1].tolist() == [0, 1, 0, 1]
    none = np.empty(0)
    assert ROUTINES["ordinal.log_likelihood"](eta, eta - np.inf, none, none) == -1600
    rows, gaps = np.ones((4, 1)), np.array([1e-12, 800, np.inf])
    symbols = (rows, rows, np.ones((3, 1)), eta, eta - np.inf, gaps, np.ones(3))
    close(ROUTINES["ordinal.log_likelihood"](*symbols[3:]), -1600 + np.log(1e-12), 1e-14)
    close(ROUTINES["ordinal.gradient"](*symbols), [2 + 1e12 - 0.5], 1e-14)
    close(ROUTINES["ordinal.hessian"](*symbols), [[-1e24]], 1e-14)


@pytest.mark.parametrize("topic", MODULES)
def test_no_routine_loops_inverts_or_holds_a_float(topic):
    """A float constant would stop the exact path, which runs the routines on Decimals."""
    for node in ast.walk(ast.parse(inspect.getsource(MODULES[topic]))):
        assert not isinstance(node, ast.For | ast.While | ast.comprehension)
        assert getattr(node, "attr", "") != "linalg"
        assert not isinstance(getattr(node, "value", None), float)


def numbers_in(result):
    """Every number that a result shows, or that its methods give without being asked for more."""
    if isinstance(result, np.ndarray | float | int):
        return np.ravel(result).astype(float).tolist()
    if isinstance(result, tuple):
        return [number for part in result for number in numbers_in(part)]
    if inspect.ismethod(result):
        needs = any(p.default is p.empty for p in inspect.signature(result).parameters.values())
        return [] if needs else numbers_in(result())
    if type(result).__module__.startswith("numeric"):
        return numbers_in(tuple(getattr(result, name) for name in dir(result) if name[0] != "_"))
    return []


x, y = linear_data(np.random.default_rng(0), p=2)
z, classes = class_data(np.random.default_rng(0), 3, n=30)
TABLE = [[18, 7], [11, 16]]
RESULTS = [
    lambda: ((fit := numeric.ols(x, y)), fit.predict(x), fit.wald([1])),
    lambda: numeric.ols(x[:, 0], y),
    lambda: numeric.multivariate(y, x, weights=1 + y**2),
    lambda: numeric.nonlinear(
        lambda t: y - np.exp(t * x[:, 0]), lambda t: -x[:, 0] * np.exp(t * x[:, 0]), [0]
    ),
    lambda: ((fit := numeric.logistic(z[:, 0], classes > 0)), fit.in_base(2)),
    lambda: (
        numeric.logistic(z, classes, trials=2),
        numeric.empirical_logits(z[:, 0], classes > 0),
    ),
    lambda: numeric.multinomial(z, classes),
    lambda: numeric.ordinal(z, classes),
    lambda: (numeric.yule_walker(y, 2), numeric.acf(y), numeric.autoregression(y, 1).forecast(2)),
    lambda: (numeric.autoregression(y, 1), numeric.ar1_errors(x, y).coef),
    lambda: (numeric.pearson(x[:, 0], y), numeric.covariance_matrix(x)),
    lambda: (numeric.chi_square(TABLE), numeric.cramers_v(TABLE), numeric.tetrachoric(TABLE)),
]


@cache
def unperturbed():
    return [numbers_in(result()) for result in RESULTS]


@pytest.mark.parametrize("name", ROUTINES)
def test_perturbing_a_routine_changes_a_public_result(name, monkeypatch):
    def perturbed(*arguments):
        answer = ROUTINES[name](*arguments)
        return answer - answer / 100

    def changed(result, before):
        try:
            after = numbers_in(result())
        except numeric.ConvergenceError:
            return True
        return len(after) != len(before) or not np.allclose(
            after, before, 1e-7, 1e-9, equal_nan=True
        )

    before, (topic, routine) = unperturbed(), name.split(".")
    monkeypatch.setattr(MODULES[topic], routine, perturbed)
    assert any(map(changed, RESULTS, before))


def test_fits_load_neither_scipy_nor_sympy():
    program = """
import sys, numeric
x, y = [1, 2, 3, 4, 5], [0, 1, 0, 1, 1]
for fit in (numeric.ols, numeric.logistic, numeric.multinomial, numeric.ordinal):
    fit(x, y).se
numeric.yule_walker(y, 1).se
print(sorted({"scipy", "sympy", "derive"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"

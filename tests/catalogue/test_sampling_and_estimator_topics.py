"""Each result of the sampling and estimator chapters, against a value found without it.

Means and variances are exact: every outcome of a small skewed law is listed with its probability.
"""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from derive.catalogue.index import derivation_of
from derive.core.context import Context
from derive.core.expr import Apply, Call, Relation, Sym, as_expr
from derive.core.tree import substitute, walk
from derive.notation.printer import pretty
from derive.prove.evaluator.given import value_of

x = np.array([0.5, 1.0, 2.0, 4.0, 7.0])
z = np.array([3.0, -1.0, 2.0, 0.0, 5.0])
y = np.array([1.0, 3.5, 2.0, 6.0, 7.5])
n, mu, beta = 5, 1.25, np.array([1.0, -2.0, 0.5])
X = np.column_stack([np.ones(n), x, z])
LINE = X[:, :2]
S_xx = n * x.var()


class Law:
    """Every outcome of `size` independent draws."""

    def __init__(self, values, chances, size=n):
        self.draws = np.array(list(product(values, repeat=size)))
        self.chances = np.prod(list(product(chances, repeat=size)), axis=1)

    def mean(self, values):
        return self.chances @ values

    def variance(self, values):
        return np.cov(values.T, aweights=self.chances, bias=True)


SKEWED = Law([-1.0, 3.0], [0.75, 0.25])
SIGMA, FOURTH = 3**0.5, 21.0
# These three points have the moments of a normal law up to the fifth.
NORMAL = Law([-3.0, 0.0, 3.0], [1 / 6, 2 / 3, 1 / 6])
SHARED = {"n": n, "p": 3, "σ": SIGMA, "μ": mu, "X": X, "β": beta, "β₀": beta[0], "β₁": beta[1]}
SHARED |= {"x̄": x.mean(), "S_xx": S_xx, "xᵢ": x, "yᵢ": y}


def fitted(design, responses):
    """The coefficients and the SSE of each row of responses."""
    coefficients, sse, *_ = np.linalg.lstsq(design, responses.T)
    return coefficients.T, sse


def evaluated(expr, values):
    """The formula alone, with every name in it given as a number or an array."""
    found = {node: values[pretty(node)] for node in walk(expr) if pretty(node) in values}
    plain = {node for node in found if isinstance(node, Sym) and not node.indices}
    whole = {
        node: as_expr(Fraction(float(value)))
        for node, value in found.items()
        if isinstance(node, Sym | Apply | Call) and node not in plain and not np.ndim(value)
    }
    given = {node if node in plain else node.name: found[node] for node in found.keys() - whole}
    value = value_of(substitute(expr, whole), Context(), given)
    return np.squeeze([[float(cell) for cell in row] for row in value.rows])


def agrees(topic, expected, values=None):
    """Every result is compared. A law is compared by its parameters."""
    results = {result.name: result.statement for result in derivation_of(topic).results}
    assert results.keys() == expected.keys()
    for name, wanted in expected.items():
        wanted, more = wanted if isinstance(wanted, tuple) else (wanted, {})
        statement, known = results[name], SHARED | (values or {}) | more
        parts = [statement.right] if isinstance(statement, Relation) else statement.parameters
        got = np.squeeze([evaluated(part, known) for part in parts])
        assert got == pytest.approx(np.squeeze(wanted), rel=1e-6, abs=1e-9), name
    return results


def test_slope_distribution():
    estimates, _ = fitted(LINE, LINE @ beta[:2] + SKEWED.draws)
    means, spread = SKEWED.mean(estimates), SKEWED.variance(estimates)
    expected = {"Cov(b_0, b_1)": spread[0, 1]}
    for k in (0, 1):
        expected |= {f"E(b_{k})": means[k], f"Var(b_{k})": spread[k, k]}
        expected[f"law of b_{k}"] = [means[k], spread[k, k]]
    agrees("slope-distribution", expected)


def test_ols_covariance():
    scales = np.array([1.0, 2.0, 0.5, 3.0, 1.5])
    equal, unequal = (fitted(X, X @ beta + SKEWED.draws * scale)[0] for scale in (1, scales))
    expected = {
        "E(beta)": SKEWED.mean(equal),
        "Cov(beta)": SKEWED.variance(equal),
        "sandwich": SKEWED.variance(unequal),
    }
    agrees("ols-covariance", expected, {"Ω": np.diag((SIGMA * scales) ** 2)})


def test_error_variance():
    line, plane = (fitted(d, d @ beta[: d.shape[1]] + SKEWED.draws)[1] for d in (LINE, X))
    fit = sm.OLS(y, X).fit()
    expected = {
        "E(SSE)": SKEWED.mean(line),
        "E(SSE) in matrices": SKEWED.mean(plane),
        "s^2": fit.scale,
        "E(s^2)": SKEWED.mean(plane / fit.df_resid),
    }
    agrees("error-variance", expected, {"SSE": fit.ssr})


def test_gauss_markov():
    a, responses = np.array([1.0, 2.0, -1.0]), X @ beta + SKEWED.draws
    weights = np.diag([2.0, 1.0, 4.0, 1.0, 3.0])
    rival = np.linalg.solve(X.T @ weights @ X, X.T @ weights)
    best = SKEWED.variance(fitted(X, responses)[0] @ a)
    expected = {
        "Var(rival slope)": SKEWED.variance(fitted(LINE, responses)[0][:, 1]),
        "Cov(rival)": SKEWED.variance(responses @ rival.T),
        "Var(rival combination)": best,
    }
    results = agrees("gauss-markov", expected, {"a": a, "D": rival - np.linalg.pinv(X)})
    assert SKEWED.variance(responses @ rival.T @ a) > best
    assert results["Var(rival slope)"].comparison == ">="
    assert results["Var(rival combination)"].comparison == ">="


def test_t_and_f():
    plane, line = sm.OLS(y, X).fit(), sm.OLS(y, LINE).fit()
    estimates, sse = fitted(LINE, LINE @ beta[:2] + SKEWED.draws)
    explained = n * (estimates @ LINE.T).var(axis=1)
    lower, upper = plane.conf_int(0.1)[1]
    values = {"β̂ₖ": plane.params[1], "βₖ": 0.3, "se(β̂ₖ)": plane.bse[1], "F": line.fvalue}
    values["t∗"] = stats.t.isf(0.05, plane.df_resid)
    expected = {
        "law of SSE": plane.df_resid,
        "t": plane.t_test("x1 = 0.3").tvalue,
        "law of t": plane.df_resid,
        "lower limit": lower,
        "upper limit": upper,
        "E(MSR)": SKEWED.mean(explained),
        "E(MSE)": SKEWED.mean(sse / line.df_resid),
        "t^2": line.tvalues[1] ** 2,
        "law of F": [plane.df_model, plane.df_resid],
    }
    results = agrees("t-and-f", expected, values)
    assert [results[f"{end} limit"].comparison for end in ("lower", "upper")] == [">=", "<="]


def test_prediction():
    point, law = np.array([1.0, 5.5, -2.0]), Law([-1.0, 3.0], [0.75, 0.25], n + 1)
    errors, new = law.draws[:, :n], law.draws[:, n]
    line = fitted(LINE, LINE @ beta[:2] + errors)[0] @ point[:2]
    plane = fitted(X, X @ beta + errors)[0] @ point
    fit = sm.OLS(y, LINE).fit()
    predicted = fit.get_prediction(point[:2])
    values = {"x₀": point[1], "s": fit.scale**0.5, "t∗": stats.t.isf(0.025, fit.df_resid)}
    values |= {"μ₀": point[:2] @ beta[:2], "ŷ₀": predicted.predicted_mean[0], "w₀": 4}
    values |= {"se_mean": predicted.se_mean[0], "se_new": predicted.se_obs[0]}
    row = {"x₀": point}
    expected = {
        "E(mean)": law.mean(line),
        "Var(mean)": law.variance(line),
        "Var(new)": law.variance(new - line),
        "Var(mean) in matrices": (law.variance(plane), row),
        "Var(new) in matrices": (law.variance(new - plane), row),
        "Var(new) with a weight": (law.variance(new / 2 - plane), row),
    }
    for name in ("mean", "new"):
        ((lower, upper),) = predicted.conf_int(obs=name == "new")
        expected |= {f"lower limit ({name})": lower, f"upper limit ({name})": upper}
        expected[f"se({name})"] = values[f"se_{name}"]
    agrees("prediction", expected, values)


def test_omitted_variable():
    means = SKEWED.mean(fitted(LINE, X @ beta + SKEWED.draws)[0])
    values = {"β₂": beta[2], "δ": np.polyfit(x, z, 1)[0], "X": LINE, "β": beta[:2]}
    values |= {"Z": X[:, 2:], "γ": beta[2:]}
    agrees("omitted-variable", {"E(b_1)": means[1], "E(beta)": means}, values)


def test_sample_mean():
    means = mu + SKEWED.draws.mean(axis=1)
    best = optimize.minimize(
        lambda free: SKEWED.variance(SKEWED.draws @ [*free, 1 - free.sum()]), np.zeros(n - 1)
    )
    expected = {"E(xbar)": SKEWED.mean(means), "Var(xbar)": SKEWED.variance(means)}
    agrees("sample-mean", expected | {"law of xbar": [*expected.values()], "Var(rival)": best.fun})


def test_sample_variance():
    variances = SKEWED.draws.var(axis=1, ddof=1)
    expected = {
        "E(S_xx)": SKEWED.mean(n * SKEWED.draws.var(axis=1)),
        "E(s^2)": SKEWED.mean(variances),
        "Var(s^2)": SKEWED.variance(variances),
        "Var(s^2) if normal": NORMAL.variance(NORMAL.draws.var(axis=1, ddof=1)),
    }
    agrees("sample-variance", expected, {"μ₄": FOURTH})


def test_bias_variance():
    def risk(divisor):
        return NORMAL.mean((n * NORMAL.draws.var(axis=1) / divisor - SIGMA**2) ** 2)

    best = optimize.minimize_scalar(risk, (2, 9))
    largest = SKEWED.draws.max(axis=1)
    values = {"c": 2.5, "b": SKEWED.mean(largest) - mu, "Var(θ̂)": SKEWED.variance(largest)}
    expected = {
        "MSE": SKEWED.mean((largest - mu) ** 2),
        "MSE(c)": risk(2.5),
        "best divisor": best.x,
        "least MSE": best.fun,
        "MSE(n - 1)": risk(n - 1),
        "MSE(n)": risk(n),
    }
    agrees("bias-variance", expected, values)


def slope_of(function, point, place=0, step=1e-5):
    move = step * np.eye(len(point))[place]
    return (function(*(point + move)) - function(*(point - move))) / (2 * step)


def test_normal_mle():
    def log_likelihood(intercept, slope, variance):
        return stats.norm.logpdf(y, intercept + slope * x, variance**0.5).sum()

    fit, point = sm.OLS(y, LINE).fit(), np.array([*beta[:2], SIGMA**2])
    variance = optimize.minimize_scalar(lambda v: -log_likelihood(*fit.params, v), (0.5, 1)).x
    values = {"β̂₀": fit.params[0], "β̂₁": fit.params[1], "SSE": fit.ssr, "ȳ": y.mean()}
    values["S_xy"] = (n - 1) * np.cov(x, y)[0, 1]
    expected = {
        "log-likelihood": log_likelihood(*point),
        "beta_0": fit.params[0],
        "beta_1": fit.params[1],
        "sigma^2": variance,
        "sigma^2 from SSE": variance,
        "maximum": fit.llf,
        "E(sigma^2)": NORMAL.mean(fitted(LINE, NORMAL.draws)[1] / n),
    }
    for place, name in enumerate(("beta_0", "beta_1", "sigma^2")):
        expected[f"score({name})"] = slope_of(log_likelihood, point, place)
    agrees("normal-mle", expected, values)


def test_cramer_rao():
    rate, counts, possible = 1.5, np.array([2, 0, 3, 1, 5]), np.arange(60)
    total = stats.poisson(n * rate)

    def log_likelihood(mean):
        return stats.poisson.logpmf(counts, mean).sum()

    scores = slope_of(lambda mean: stats.poisson.logpmf(possible, n * mean), np.array([rate]))
    information, least = total.pmf(possible) @ scores**2, total.var() / n**2
    values = {"λ": rate, "xᵢ": counts, "x̄": counts.mean(), "I(θ)": information, "I(λ)": information}
    expected = {
        "bound": least,
        "log-likelihood": log_likelihood(rate),
        "score(lambda)": slope_of(log_likelihood, np.array([rate])),
        "lambda": optimize.minimize_scalar(lambda mean: -log_likelihood(mean), (1, 2)).x,
        "information": information,
        "E(lambda)": total.mean() / n,
        "Var(lambda)": least,
        "efficiency": least,
    }
    assert agrees("cramer-rao", expected, values)["bound"].comparison == ">="
    assert "the Cramér–Rao inequality" not in derivation_of("cramer-rao").cites

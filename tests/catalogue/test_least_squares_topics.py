"""Each result of the least-squares and diagnostics chapters, against a value found without it."""

import operator
from dataclasses import dataclass, field

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from sklearn.linear_model import Ridge
from statsmodels.stats.outliers_influence import variance_inflation_factor

import derive
from derive.catalogue.index import derivation_of
from derive.contexts.building import reached
from derive.core.expr import Name, Relation, Sym, as_expr, symbol
from derive.core.tree import substitute
from derive.notation.printer import pretty
from derive.prove.evaluator.given import Worksheet
from derive.steps.record import Distributed

x = np.array([0.5, 1.0, 2.0, 2.5, 4.0, 5.0, 8.0, 3.0])
z = np.array([3.0, -1.0, 2.0, 0.0, 1.0, 4.0, -2.0, 5.0])
y = np.array([1.0, 3.0, 2.0, 6.0, 5.0, 9.0, 11.0, 4.5])
w = np.array([2.0, 1.0, 4.0, 1.0, 3.0, 1.0, 2.0, 5.0])
n, sigma, beta = 8, 1.5, np.array([1.0, -2.0, 0.5])
ones, identity = np.ones(n), np.eye(n)
X = np.column_stack([ones, x, z])
line, plane = sm.OLS(y, X[:, :2]).fit(), sm.OLS(y, X).fit()
DATA = {"x": x, "y": y, "X": X, "σ": sigma, "β": beta, "n": n, "p": 3}
# Results with a free index are tried at these values of it.
INDICES = {"i": 3, "j": 2, "l": 3}
ROW = INDICES["i"] - 1
COMPARISONS = {"<=": operator.le, ">=": operator.ge}


@dataclass
class Both:
    """The values of the two sides of an inequality."""

    left: object
    right: object


@dataclass
class Case:
    expected: dict
    data: dict = field(default_factory=dict)


def slope_of(function, at, step=1e-6):
    return (function(at + step) - function(at - step)) / (2 * step)


def multipliers(fit):
    """The matrix A of an estimator Ay, from its fits to each unit vector."""
    return np.column_stack([fit(unit) for unit in identity])


def two_regression_lines():
    back = stats.linregress(y, x)
    return Case(
        {
            "b_xy": back.slope,
            "a_xy": back.intercept,
            "b_yx": line.params[1],
            "b_yx b_xy": back.slope * line.params[1],
        }
    )


def through_origin():
    fit = sm.OLS(y, x).fit()
    weights = multipliers(lambda unit: sm.OLS(unit, x).fit().params)[0]
    expected = {
        "b": fit.params[0],
        "sum(y_i^2)": y @ y,
        "sum(e_i)": fit.resid.sum(),
        "SST": line.centered_tss,
        "R_0^2": fit.rsquared,
        "E[b]": weights @ (2 * x),
        "Var(b)": sigma**2 * weights @ weights,
    }
    return Case(expected, {"β": 2})


def polynomial():
    years = np.arange(n) - 3.5
    powers = np.vander(years, 3, increasing=True)
    fitted = np.polynomial.polynomial.polyfit(years, y, 2)
    expected = {f"b_{k}": fitted[k] for k in range(3)}
    expected |= {f"normal equation {k}": (powers.T @ powers @ fitted)[k] for k in range(3)}
    expected |= {"beta": fitted, "X'X": (powers.T @ powers)[1, 2], "X'y": (powers.T @ y)[1]}
    return Case(expected, {"x": years, "X": powers})


def exponential_fit():
    slope, intercept = np.polyfit(x, np.log(y), 1)

    def squares(a, b):
        return np.sum((y - a * np.exp(b * x)) ** 2)

    expected = {
        "b": slope,
        "a": np.exp(intercept),
        "dQ/da": slope_of(lambda a: squares(a, 0.25), 2),
        "dQ/db": slope_of(lambda b: squares(2, b), 0.25),
        "squared error": (3e8 * np.expm1(1e-8)) ** 2,
    }
    return Case(expected, {"a": 2, "b": 0.25, "m": 3e8, "u": 1e-8})


def log_transforms():
    def power(at):
        return np.exp(0.3) * at**0.7

    def growth(at):
        return np.exp(0.3 + 0.7 * at)

    counts = stats.poisson(1e6)
    near = np.arange(990_000, 1_010_000)
    chances = counts.pmf(near) / counts.pmf(near).sum()
    expected = {
        "elasticity": slope_of(power, 2) * 2 / power(2),
        "semi-elasticity": slope_of(growth, 2) / growth(2),
        "relative change": growth(3) / growth(2) - 1,
        "doubling": 0.7 * (np.log(10) - np.log(5)),
        "Var(log y)": np.var(np.log([50 * (1 - 1e-4), 50 * (1 + 1e-4)])),
        "Var(sqrt y)": np.cov(np.sqrt(near), aweights=chances, ddof=0),
    }
    return Case(expected, {"x": 2, "β₀": 0.3, "β₁": 0.7, "c": 1e-4})


def dummy_variables():
    groups = np.array([0, 1, 2, 1, 0, 2, 2, 1])
    u, v = (1.0 * (groups == k) for k in (1, 2))
    fitted = sm.OLS(y, np.column_stack([ones, u, v])).fit().params
    effects, shift = np.array([4.0, 7.0, 9.0]), 11
    expected = {f"b_{k}": fitted[k] for k in range(3)} | {"trap": 2 + shift + effects[1] - shift}
    return Case(expected, {"u": u, "v": v, "a": 2, "b": effects, "d": [0, 1, 0], "k": 3})


def interactions():
    d = np.array([0, 1, 1, 0, 1, 0, 0, 1.0])
    b = sm.OLS(y, np.column_stack([ones, x, d, x * d])).fit().params
    alone = [sm.OLS(y[d == k], X[d == k, :2]).fit() for k in (0, 1)]

    def mean(first, second):
        return b @ [1, first, second, first * second]

    expected = {f"line {k}": alone[k].predict([1, x[ROW]])[0] for k in (0, 1)} | {
        "effect": slope_of(lambda first: mean(first, 4), 1),
        "change in the effect": mean(1, 1) - mean(0, 1) - mean(1, 0) + mean(0, 0),
        "crossing": optimize.brentq(lambda at: mean(at, 1) - mean(at, 0), -1e3, 1e3),
        "SSE": alone[0].ssr + alone[1].ssr,
    }
    return Case(expected, {"d": d, "x₂": 4, **dict(zip(("β₀", "β₁", "β₂", "β₃"), b, strict=True))})


def weighted_least_squares():
    W = np.diag(w) + 0.25 * (np.eye(n, k=1) + np.eye(n, k=-1))
    V = np.linalg.inv(W)
    general = multipliers(lambda unit: sm.GLS(unit, X, sigma=V).fit().params)
    ordinary = np.linalg.pinv(X)
    spread, worse = (sigma**2 * A @ V @ A.T for A in (general, ordinary))
    weighted = sm.WLS(y, X[:, :2], weights=w)
    expected = {
        "transformed response": weighted.wendog[ROW],
        **dict(zip(("b_0", "b_1"), weighted.fit().params, strict=True)),
        "beta": general @ y,
        "E[beta]": general @ X @ beta,
        "Var(beta)": spread,
        "gain": worse - spread,
    }
    return Case(expected, {"w": w, "W": W})


def ridge():
    def fits(design, penalty):
        return multipliers(lambda unit: Ridge(penalty, fit_intercept=False).fit(design, unit).coef_)

    A = fits(X, 2.0)
    expected = {"beta": A @ y, "bias": A @ X @ beta - beta, "Var(beta)": sigma**2 * A @ A.T}

    def squared_error(penalty):
        weights = x / (x @ x + penalty)
        return sigma**2 * weights @ weights + (weights @ x * 0.5 - 0.5) ** 2

    best = optimize.brentq(lambda penalty: slope_of(squared_error, penalty, 1e-3), 0.1, 100)
    return Case(expected | {"best lambda": best}, {"λ": 2, "scalar β": 0.5})


def multivariate_regression():
    Y, move = np.column_stack([y, w]), np.arange(6.0).reshape(3, 2)
    fits = [sm.OLS(column, X).fit() for column in Y.T]
    B, E = (
        np.column_stack(parts) for parts in zip(*((f.params, f.resid) for f in fits), strict=True)
    )
    moved, makes_residuals = Y - X @ (B + move), multipliers(lambda u: sm.OLS(u, X).fit().resid)
    expected = {
        "B": B,
        "minimum": Both(moved.T @ moved, E.T @ E),
        "Cov(beta_u, beta_v)": 0.4 * plane.normalized_cov_params,
        "E[e_u'e_v]": 0.4 * np.sum(makes_residuals**2),
        "residual covariance": np.cov(E.T, ddof=3),
    }
    return Case(expected, {"Y": Y, "D": move, "σ_uv": 0.4, "m": 2})


def gauss_newton():
    def curve(a, b):
        return a * x / (b + x)

    J = np.column_stack([slope_of(lambda a: curve(a, 4), 12), slope_of(lambda b: curve(12, b), 4)])
    residuals = y - curve(12, 4)
    step = np.linalg.lstsq(J, residuals, rcond=None)[0]
    downhill = slope_of(lambda t: np.sum((y - curve(*(np.array([12, 4]) + t * step))) ** 2), 0)
    expected = {"J[a]": J[ROW, 0], "J[b]": J[ROW, 1], "step": step, "descent": Both(downhill, 0)}
    return Case(expected, {"a": 12, "b": 4, "J": J, "r": residuals, "p": 2})


def r_squared():
    # The fit is so poor that its adjusted R² is negative.
    noise = np.array([1.0, -1.0, -1.0, 1.0, -1.0, 1.0, 0.0, -1.0])
    poor, simple = sm.OLS(noise, X).fit(), sm.OLS(noise, X[:, :2]).fit()
    assert poor.rsquared_adj < 0
    expected = {
        "R^2": simple.rsquared,
        "R^2 of a line": simple.rsquared,
        "R^2 from SSE": poor.rsquared,
        "lower bound": Both(poor.rsquared, 0),
        "upper bound": Both(poor.rsquared, 1),
        "adjusted R^2": poor.rsquared_adj,
        "adjusted R^2 from R^2": poor.rsquared_adj,
        "F": poor.fvalue,
    }
    return Case(expected, {"y": noise})


def hat_matrix():
    H = multipliers(lambda unit: sm.OLS(unit, X).fit().fittedvalues)
    M = multipliers(lambda unit: sm.OLS(unit, X).fit().resid)
    return Case(
        {
            "yhat": plane.fittedvalues,
            "e": plane.resid,
            "H'": H.T,
            "HH": H @ H,
            "tr(H)": np.trace(H),
            "tr(I - H)": np.trace(M),
            "Var(e)": sigma**2 * M @ M.T,
            "Var(yhat)": sigma**2 * H @ H.T,
            "Cov(yhat, e)": sigma**2 * H @ M.T,
        }
    )


def leverage():
    influence = line.get_influence()
    M = multipliers(lambda unit: sm.OLS(unit, X[:, :2]).fit().resid)
    return Case(
        {
            "h_ii": influence.hat_matrix_diag[ROW],
            "sum(h_ii)": influence.hat_matrix_diag.sum(),
            "Var(e_i)": sigma**2 * M[ROW] @ M[ROW],
            "standardized residual": influence.resid_studentized_internal[ROW],
            "h_ii in matrices": plane.get_influence().hat_matrix_diag[ROW],
        }
    )


def leave_one_out():
    refit = sm.OLS(np.delete(y, ROW), np.delete(X, ROW, axis=0)).fit()
    return Case(
        {
            "deleted residual": y[ROW] - X[ROW] @ refit.params,
            "change in beta": plane.params - refit.params,
            "Cook's distance": plane.get_influence().cooks_distance[0][ROW],
            "deleted SSE": refit.ssr,
        }
    )


def partial_regression():
    Z = np.column_stack([w, x**2])
    full = sm.OLS(y, np.column_stack([X, Z])).fit()
    ratio, _, added = full.compare_f_test(plane)
    expected = {
        "e": full.resid,
        "gamma": full.params[3:],
        "extra sum of squares": plane.ssr - full.ssr,
        "no loss": Both(plane.ssr - full.ssr, 0),
        "F": ratio,
        "law of F": [added, full.df_resid],
    }
    return Case(expected, {"Z": Z, "q": 2})


def collinearity():
    factor = variance_inflation_factor(X, 1)
    variance = sigma**2 * plane.normalized_cov_params[1, 1]
    return Case({"VIF": factor, "VIF from the inverse": factor, "Var(beta_j)": variance})


CASES = {
    case.__name__.replace("_", "-"): case
    for case in (
        *(two_regression_lines, through_origin, polynomial, exponential_fit, log_transforms),
        *(dummy_variables, interactions, weighted_least_squares, ridge, multivariate_regression),
        *(gauss_newton, r_squared, hat_matrix, leverage, leave_one_out, partial_regression),
        collinearity,
    )
}


def context_of(record, statement):
    """The names on the line that ends as this result does, and those solved for later."""
    found = next(
        step.context
        for step in reversed(record.steps)
        if isinstance(step.statement, Relation) and step.statement.right is statement.right
    )
    later = (record.estimator or record).context.definitions
    known = {definition.head.name for definition in found.definitions} | {Name("y")}
    return found.defining(*(each for each in later if each.head.name not in known))


def value(expr, context, data):
    expr = substitute(expr, {symbol(letter): as_expr(at) for letter, at in INDICES.items()})
    given = {Name("sigma"): sigma}
    for sym in reached([expr], context):
        if isinstance(sym, Sym) and context.meaning(sym) is None:
            key = pretty(Sym(sym.name))
            key = f"scalar {key}" if not sym.shape and f"scalar {key}" in data else key
            if key in data:
                given[sym.name] = np.asarray(data[key]).tolist()
    sizes = {Name(size): data[size] for size in "npqm" if size in data}
    found = Worksheet(context, sizes | given).value(expr)
    return np.squeeze([[float(cell) for cell in row] for row in found.rows])


@pytest.mark.parametrize("name", CASES)
def test_every_result_matches_an_independent_value(name):
    record, case = derivation_of(name), CASES[name]()
    assert {result.name for result in record.results} == case.expected.keys()
    data = DATA | case.data
    for result in record.results:
        statement, expected = result.statement, case.expected[result.name]
        if isinstance(statement, Distributed):
            pairs = zip(statement.parameters, expected, strict=True)
            context = record.context
        else:
            context = context_of(record, statement)
            pairs = [(statement.right, expected)]
        if isinstance(expected, Both):
            pairs = [(statement.left, expected.left), (statement.right, expected.right)]
            gaps = np.linalg.eigvalsh(np.atleast_2d(expected.left - expected.right)).round(9)
            assert np.all(COMPARISONS[statement.comparison](gaps, 0)), result.name
        for formula, number in pairs:
            found = value(formula, context, data)
            assert found == pytest.approx(np.asarray(number), rel=1e-6, abs=1e-13), result.name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("through-origin", sm.OLS(y, x).fit().params),
        ("polynomial", np.polynomial.polynomial.polyfit(x, y, 2)),
        ("exponential-fit", np.polynomial.polynomial.polyfit(x, np.log(y), 1)),
        ("weighted-least-squares", sm.WLS(y, X[:, :2], weights=w).fit().params),
    ],
)
def test_a_topic_estimates_from_data(name, expected):
    estimates = derive.topic(name).lambdify()({"x": x, "y": y, "w": w})
    assert sorted(estimates.values()) == pytest.approx(sorted(expected))

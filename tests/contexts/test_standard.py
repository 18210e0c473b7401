"""The standard names, worked out on data and compared with statsmodels and NumPy."""

from functools import reduce

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from derive.contexts.reading import read_formula
from derive.contexts.standard import multiple
from derive.core import expr as tree

x = np.array([1.0, 2.0, 4.0, 5.0, 7.0, 11.0])
y = np.array([2.0, 1.0, 5.0, 4.0, 9.0, 8.0])
X = np.column_stack([np.ones(6), x, np.sqrt(x)])
FUNCTIONS = {"sqrt": np.sqrt, "exp": np.exp, "log": np.log, "expit": expit, "diag": np.diagflat}


def worked_out(text, context, **data):
    formula, meaning, _ = read_formula(text, context=context)

    def times(left, right):
        return left * right if 1 in (left.size, right.size) else left @ right

    def value(expr, at):
        def of(part):
            return np.atleast_2d(value(part, at))

        def whole(part):
            return int(of(part).item())

        match expr:
            case tree.Num(number):
                return float(number)
            case tree.Sym() if expr in at:
                return at[expr]
            case tree.Sym() | tree.Apply() if body := meaning.meaning(expr):
                return of(body)
            case tree.Sym(name, indices, shape):
                given = np.asarray(data[name.base + name.label], float)
                if indices:
                    return given[whole(indices[0]) - 1]
                return given.reshape(len(given), -1) if shape else given
            case tree.Add(terms):
                return sum(map(of, terms))
            case tree.Neg(arg):
                return -of(arg)
            case tree.Mul(factors):
                return reduce(times, map(of, factors))
            case tree.Div(top, bottom):
                return of(top) / of(bottom)
            case tree.Pow(base, exponent):
                return np.linalg.matrix_power(of(base), whole(exponent))
            case tree.Transpose(arg):
                return of(arg).T
            case tree.Call(function, (arg,)):
                return FUNCTIONS[function](of(arg))
            case tree.Sum(body, index, low, high):
                return sum(value(body, at | {index: k}) for k in range(whole(low), whole(high) + 1))
            case tree.Stack(body, row, _, (rows, _)):
                return np.vstack([value(body, at | {row: k + 1}) for k in range(whole(rows))])
            case tree.Entry(matrix, indices):
                return of(matrix)[tuple(whole(index) - 1 for index in indices)]
            case tree.Filled("ones", shape):
                return np.ones(tuple(map(whole, shape)))
            case tree.Unit(position, size):
                return np.eye(whole(size))[:, [whole(position) - 1]]
        raise AssertionError(expr)

    return np.squeeze(value(formula, {}))


def regression_values(fit):
    return {
        "SST": fit.centered_tss if fit.k_constant else fit.uncentered_tss,
        "SSR": fit.ess,
        "SSE": fit.ssr,
        "MSE": fit.mse_resid,
        "MSR": fit.mse_model,
        "s^2": fit.scale,
        "R^2": fit.rsquared,
        "R^2_{adj}": fit.rsquared_adj,
        "F": fit.fvalue,
        "[e_i]_{i=1}^n": fit.resid,
        r"[\hat y_i]_{i=1}^n": fit.fittedvalues,
        "[h_{ii}]_{i=1}^n": fit.get_influence().hat_matrix_diag,
    }


def assert_values(expected, context, **data):
    for text, right in expected.items():
        assert worked_out(text, context, n=6, **data) == pytest.approx(right), text


def test_sample():
    expected = {
        "xbar": x.mean(),
        "s^2": x.var(ddof=1),
        "s_y": y.std(ddof=1),
        r"\hat\sigma^2": x.var(),
        "s_xy": np.cov(x, y)[0, 1],
        "r": np.corrcoef(x, y)[0, 1],
        "r_{xz}": np.corrcoef(x, x**2)[0, 1],
    }
    assert_values(expected, "sample", x=x, y=y, z=x**2)


def test_simple():
    fit = sm.OLS(y, X[:, :2]).fit()
    own = {"b_0": fit.params[0], "b_1": fit.params[1], "t": fit.tvalues[1]}
    assert_values(regression_values(fit) | own, "simple", x=x, y=y)


def test_multiple():
    fit = sm.OLS(y, X).fit()
    own = {"b": fit.params, "b_2": fit.params[2], "x_n": X[-1]}
    assert_values(regression_values(fit) | own, "multiple", X=X, y=y, p=3)


def test_multiple_without_an_intercept():
    fit = sm.OLS(y, X[:, 1:]).fit()
    assert_values(regression_values(fit), multiple(intercept=False), X=X[:, 1:], y=y, p=2)


def test_logistic():
    passed, beta = np.array([0, 1, 0, 1, 1, 1]), np.array([-1.0, 0.4])
    model = sm.Logit(passed, X[:, :2])
    scalar = {r"\ell": model.loglike(beta), r"\ell(0, 1)": model.loglike(np.array([0.0, 1.0]))}
    assert_values(scalar, "logistic", x=x, y=passed, beta0=beta[0], beta1=beta[1])
    matrices = {"X'(y - p)": model.score(beta), "-X'WX": model.hessian(beta)}
    matrices[r"\ell(2\beta) \beta'\beta"] = model.loglike(2 * beta) * (beta @ beta)
    assert_values(matrices, "logistic", X=X[:, :2], y=passed, beta=beta, K=2)

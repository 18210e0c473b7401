"""Generated code, beside hand-written NumPy and plain `sympy.lambdify`."""

import numpy as np
import sympy
from scipy import special

import derive
from tests.benchmarks.timing import best, shown, times

n, i = sympy.symbols("n i", integer=True)
X, Y = sympy.IndexedBase("x"), sympy.IndexedBase("y")


def total(term):
    return sympy.Sum(term, (i, 0, n - 1))


def line(x, y):
    dx, mean = x - x.mean(), y.mean()
    slope = dx @ (y - mean) / (dx @ dx)
    return mean - slope * x.mean(), slope


def gamma(x, _):
    mean = x.mean()
    gap = np.log(mean) - np.log(x).mean()
    k = 0.5 / gap
    for _ in range(6):
        k -= (np.log(k) - special.digamma(k) - gap) / (1 / k - special.polygamma(1, k))
    return k, mean / k


def poisson_regression(x, y):
    theta, step = np.zeros(2), np.ones(2)
    while abs(step).max() > 1e-10:
        mean = np.exp(theta[0] + theta[1] * x)
        gaps, weighted = y - mean, mean * x
        information = [[mean.sum(), weighted.sum()], [weighted.sum(), weighted @ x]]
        theta += (step := np.linalg.solve(information, [gaps.sum(), gaps @ x]))
    return theta


def raw_slope(u):
    """Plain lambdify is given raw sums, since a mean inside a sum would make it quadratic."""
    return (n * total(u * Y[i]) - total(u) * total(Y[i])) / (n * total(u**2) - total(u) ** 2)


MLE = derive.maximum_likelihood
CASES = [
    (derive.least_squares, "y_i = a + b x_i", line, raw_slope(X[i])),
    (derive.least_squares, "y_i = a + b/x_i", lambda x, y: line(1 / x, y), raw_slope(1 / X[i])),
    (
        MLE,
        "x_i ~ Normal(mu, sigma^2)",
        lambda x, _: (x.mean(), x.var()),
        total(X[i] ** 2) / n - (total(X[i]) / n) ** 2,
    ),
    (MLE, "x_i ~ Exponential(lambda)", lambda x, _: [1 / x.mean()], n / total(X[i])),
    (MLE, "x_i ~ Gamma(k, theta)", gamma, None),
    (MLE, "y_i ~ Poisson(exp(a + b x_i))", poisson_regression, None),
]


def rows():
    yield "Model", "n", "`lambdify()`", "NumPy by hand", "Our time over that", "Plain `lambdify`"
    for size in (10**6, 100):
        random = np.random.default_rng(size)
        x = random.beta(3, 2, size)
        y = 1.0 * random.poisson(np.exp(x / 2))
        for method, model, by_hand, formula in CASES:
            ours = method(model).lambdify()
            assert np.allclose(sorted(ours({"x": x, "y": y}).values()), sorted(by_hand(x, y)))
            mine, hand = best(lambda: ours({"x": x, "y": y}), lambda: by_hand(x, y))
            slow = "no closed form"
            if formula is not None:
                plain = sympy.lambdify((X, Y, n), formula, "numpy")
                slow = shown(*best(lambda: plain(x, y, size), rounds=1))
            yield f"`{model}`", f"{size:,}", shown(mine), shown(hand), times(mine / hand), slow

"""Generated code, beside hand-written NumPy and plain `sympy.lambdify`."""

import numpy as np
import sympy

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


# Plain lambdify is given raw sums, since a mean inside a sum would make it quadratic.
RAW_SLOPE = (n * total(X[i] * Y[i]) - total(X[i]) * total(Y[i])) / (
    n * total(X[i] ** 2) - total(X[i]) ** 2
)
CASES = [
    ("least_squares", "y_i = a + b x_i", line, RAW_SLOPE),
    (
        "maximum_likelihood",
        "x_i ~ Normal(mu, sigma^2)",
        lambda x, _: (x.mean(), x.var()),
        total(X[i] ** 2) / n - (total(X[i]) / n) ** 2,
    ),
]


def rows():
    yield "Model", "n", "`lambdify()`", "NumPy by hand", "Our time over that", "Plain `lambdify`"
    for method, model, by_hand, formula in CASES:
        ours = getattr(derive, method)(model).lambdify()
        plain = sympy.lambdify((X, Y, n), formula, "numpy")
        for size in (100, 10**6):
            x, y = np.random.default_rng(size).normal(size=(2, size))
            assert np.allclose(sorted(ours({"x": x, "y": y}).values()), sorted(by_hand(x, y)))
            mine, hand = best(lambda: ours({"x": x, "y": y}), lambda: by_hand(x, y))
            (slow,) = best(lambda: plain(x, y, size), rounds=1)
            yield (
                f"`{model}`",
                f"{size:,}",
                shown(mine),
                shown(hand),
                times(mine / hand),
                shown(slow),
            )

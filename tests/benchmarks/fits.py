"""Fits, beside statsmodels and scikit-learn."""

import tracemalloc
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars
import statsmodels.api as sm
from sklearn import linear_model
from statsmodels.miscmodels.ordinal_model import OrderedModel

import numeric
from tests.benchmarks.timing import best, command, python, shown, times

SIZES = [(150, 4), (20_000, 8), (1_000_000, 20)]


def sample(rows, columns):
    """Predictors that share a factor, and a linear predictor of about unit variance."""
    random = np.random.default_rng(rows)
    x = random.normal(0.5, 1, (rows, columns)) + 0.7 * random.normal(size=(rows, 1))
    return x, x @ random.normal(0, columns**-0.5, columns), random


def by_newton(x, y):
    settings = {"C": np.inf, "solver": "newton-cholesky", "tol": 1e-8}
    return lambda: linear_model.LogisticRegression(**settings).fit(x, y)


def races():
    """The job, our call, and the peers' calls. scikit-learn gives no standard errors."""
    for size in SIZES:
        x, eta, random = sample(*size)
        design, y = sm.add_constant(x), eta + random.normal(size=len(x))
        yield f"OLS, {size[0]:,} × {size[1]}", lambda: numeric.ols(x, y).se, {
            "statsmodels": lambda: sm.OLS(y, design).fit().bse,
            "scikit-learn": lambda: linear_model.Ridge(0, solver="cholesky").fit(x, y),
        }  # fmt: skip
        y = 1.0 * (eta > random.logistic(size=len(x)))
        yield f"Logistic, {size[0]:,} × {size[1]}", lambda: numeric.logistic(x, y).se, {
            "statsmodels": lambda: sm.Logit(y, design).fit(disp=False).bse,
            "scikit-learn": by_newton(x, y),
        }  # fmt: skip
    x, eta, random = sample(80_000, 8)
    y = np.digitize(eta + random.logistic(size=len(x)), [-1.5, 0, 1])
    peers = {"scikit-learn": by_newton(x, y)}
    yield "Multinomial, 80,000 × 8", lambda: numeric.multinomial(x, y).se, peers
    x, y = x[:15_000], y[:15_000]
    model = OrderedModel(y, x, distr="logit")
    peers = {"statsmodels": lambda: model.fit(method="lbfgs", disp=False).bse}
    yield "Ordinal, 15,000 × 8", lambda: numeric.ordinal(x, y).se, peers
    series = np.convolve(random.normal(size=10**6), [1, 0.6, 0.3], "same")
    peers = {"statsmodels": lambda: sm.regression.yule_walker(series, 15, "mle", inv=True)}
    yield "Yule–Walker, 1,000,000, order 15", lambda: numeric.yule_walker(series, 15).se, peers


def processes(folder):
    small = "x = [1, 2, 4, 7]; y = [1, 3, 4, 9]; "
    theirs = "import statsmodels.api as sm; sm.OLS(y, sm.add_constant(x)).fit().bse"
    ours = python("-c", small + "import numeric; numeric.ols(x, y).se")
    yield "Import, then a small fit", ours, {"statsmodels": python("-c", small + theirs)}
    x, eta, random = sample(10**6, 4)
    path, formula = Path(folder, "large.csv"), "y ~ a + b + c + d"
    columns = dict(zip("abcdy", [*x.T, eta + random.normal(size=len(x))], strict=True))
    polars.DataFrame(columns).write_csv(path, float_precision=5)
    theirs = (
        "import sys, pandas, statsmodels.formula.api as smf;"
        "print(smf.ols(sys.argv[2], pandas.read_csv(sys.argv[1])).fit().summary())"
    )
    peers = {"pandas and statsmodels": python("-c", theirs, path, formula)}
    yield "`derive fit`, a CSV of 1,000,000 rows", command("fit", path, formula), peers


def megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def race(job, ours, peers):
    mine, *theirs = best(ours, *peers.values(), rounds=3)
    seconds, name = min(zip(theirs, peers, strict=True))
    return job, shown(mine), f"{name}, {shown(seconds)}", times(seconds / mine)


def rows():
    warnings.simplefilter("ignore")
    yield "Job", "Ours", "Fastest peer", "Speed-up", "Our extra memory"
    for job, ours, peers in races():
        yield *race(job, ours, peers), megabytes(ours)
    with TemporaryDirectory() as folder:
        for entry in processes(folder):
            yield *race(*entry), ""

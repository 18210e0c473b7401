"""Correct digits, beside statsmodels and scikit-learn.

The reference is refined in long double, which has 19 digits on x86.
"""

import warnings

import numpy as np
import statsmodels.api as sm
from sklearn import linear_model

import numeric
from tests.benchmarks.fits import by_newton, sample

# Rows, columns, and what is added to every predictor.
DESIGNS = [(150, 4, 0), (150, 4, 1e6), (20_000, 8, 0), (300_000, 20, 0)]


def solve(matrix, right):
    answer = np.zeros_like(right)
    for _ in range(4):
        answer += np.linalg.solve(matrix.astype(float), (right - matrix @ answer).astype(float))
    return answer


def reference(x, y, logistic):
    """The slopes and their standard errors, by Newton's method on centred columns."""
    design = sm.add_constant(x).astype(np.longdouble)
    design[:, 1:] -= x[0]
    coef = np.zeros(design.shape[1], np.longdouble)
    for _ in range(9 if logistic else 2):
        mean = 1 / (1 + np.exp(-design @ coef)) if logistic else design @ coef
        information = (design.T * (mean * (1 - mean) if logistic else 1)) @ design
        coef += solve(information, design.T @ (y - mean))
    scale = 1 if logistic else np.sum((y - mean) ** 2) / (len(y) - len(coef))
    variances = solve(information, np.eye(len(coef), dtype=coef.dtype)).diagonal()
    return coef[1:], np.sqrt(scale * variances[1:])


def digits(found, true):
    errors = (np.abs(ours / exact - 1).max() for ours, exact in zip(found, true, strict=False))
    return ", ".join(f"{max(0, -np.log10(max(error, 1e-16))):.1f}" for error in errors)


def rows():
    warnings.simplefilter("ignore")
    yield "Fit", "Ours", "statsmodels", "scikit-learn"
    for count, width, offset in DESIGNS:
        x, eta, random = sample(count, width)
        x += offset
        for logistic in (False, True):
            if logistic:
                y = 1.0 * (eta > random.logistic(size=count))
                ours, theirs = numeric.logistic(x, y), sm.Logit(y, sm.add_constant(x)).fit(disp=0)
                slopes = by_newton(x, y)().coef_[0]
            else:
                y = eta + random.normal(size=count)
                ours, theirs = numeric.ols(x, y), sm.OLS(y, sm.add_constant(x)).fit()
                slopes = linear_model.Ridge(0, solver="cholesky").fit(x, y).coef_
            true = reference(x, y, logistic)
            job = f"{'Logistic' if logistic else 'OLS'}, {count:,} × {width}"
            yield (
                job + (f", x offset by {offset:,.0f}" if offset else ""),
                digits((ours.coef[1:], ours.se[1:]), true),
                digits((theirs.params[1:], theirs.bse[1:]), true),
                digits((slopes,), true),
            )

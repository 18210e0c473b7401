"""Data, and answers in high precision, that share no code with numeric."""

import mpmath
import numpy as np
from hypothesis import strategies as st

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)
to_mp = np.frompyfunc(mpmath.mpf, 1, 1)


def close(got, want, tolerance=1e-9):
    """Agreement relative to the largest entry."""
    want = np.asarray(want, float)
    np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * np.abs(want).max(), strict=False)
    assert np.shape(got) == want.shape


def digits(got, want, count):
    """Agreement of each entry on its own."""
    np.testing.assert_allclose(got, np.asarray(want, float), rtol=10.0**-count)


def with_ones(x):
    return np.column_stack([np.ones(len(x)), x])


def linear_data(rng, n=25, p=None):
    p = rng.integers(1, 5) if p is None else p
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) + rng.normal(size=p)
    return x, 1 + x @ rng.normal(size=p) + rng.normal(size=n)


def class_data(rng, classes, n=120, p=2):
    x = rng.normal(size=(n, p))
    latent = x @ rng.uniform(-0.8, 0.8, p) + rng.logistic(size=n)
    return x, np.digitize(latent, np.quantile(latent, np.arange(1, classes) / classes))


def _inverse(matrix):
    return np.array((mpmath.matrix(matrix.tolist()) ** -1).tolist())


@mpmath.workdps(150)
def exact_ols(design, y, weights=1.0):
    """Coefficients, standard errors, residuals and leverages, of the values as they are given."""
    design, y, w = to_mp(design), to_mp(y), to_mp(weights * np.ones(len(y)))
    inverse = _inverse((design.T * w) @ design)
    coef = inverse @ (design.T @ (w * y))
    e = y - design @ coef
    variances = inverse.diagonal() * ((w * e) @ e) / (len(y) - len(coef))
    leverage = ((design @ inverse) * design).sum(axis=1) * w
    return [values.astype(float) for values in (coef, variances**0.5, e, leverage)]


@mpmath.workdps(80)
def exact_logistic(design, y, near):
    design, beta = to_mp(design), to_mp(near)
    for _ in range(3):
        p = np.array([1 / (1 + mpmath.exp(-eta)) for eta in design @ beta])
        inverse = _inverse((design.T * (p * (1 - p))) @ design)
        beta = beta + inverse @ (design.T @ (y - p))
    return beta.astype(float), (inverse.diagonal() ** 0.5).astype(float)


def derivative(function, at, h=1e-5):
    steps = h * np.eye(len(at))
    return np.array([(function(at + step) - function(at - step)) / (2 * h) for step in steps])

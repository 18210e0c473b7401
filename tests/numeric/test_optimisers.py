import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

import numeric
from tests.numeric.oracles import close, digits, generators

few = settings(max_examples=15)


@few
@given(generators, st.sampled_from([1e-3, 1, 1e3]), st.sampled_from([1e-3, 1, 1e3]))
def test_gamma_likelihood_from_far_starts(rng, first_shape, first_scale):
    x = rng.gamma(3, 2, 30)
    n, total, logs = len(x), x.sum(), np.log(x).sum()
    found = numeric.maximize(
        lambda t: stats.gamma.logpdf(x, t[0], scale=t[1]).sum(),
        lambda t: [
            logs - n * np.log(t[1]) - n * special.digamma(t[0]),
            total / t[1] ** 2 - n * t[0] / t[1],
        ],
        lambda t: [
            [-n * special.polygamma(1, t[0]), -n / t[1]],
            [-n / t[1], n * t[0] / t[1] ** 2 - 2 * total / t[1] ** 3],
        ],
        [first_shape, first_scale],
    )
    digits(found.theta, stats.gamma.fit(x, floc=0)[::2], 9)
    close(found.cov, np.linalg.inv(-found.hessian))
    assert (np.diff([iterate.value for iterate in found.iterates]) > -1e-9).all()


@pytest.mark.parametrize("units", [1e-20, 1, 1e20])
@pytest.mark.parametrize("start", [[-1.2, 1], [0, 5], [30, -30]])
def test_rosenbrock_in_any_units(units, start):
    parts = [
        lambda t, f=f: -units * f(t)
        for f in (optimize.rosen, optimize.rosen_der, optimize.rosen_hess)
    ]
    digits(numeric.maximize(*parts, start).theta, [1, 1], 12)


def test_a_start_at_a_minimum_is_left():
    found = numeric.maximize(
        lambda t: 2 * t**2 - t**4, lambda t: 4 * t - 4 * t**3, lambda t: 4 - 12 * t**2, 0
    )
    digits(abs(found.theta), [1], 14)


@pytest.mark.parametrize(("offset", "spread"), [(1e9, 1), (1e9, 1e-3), (0, 1e-6), (0, 1e7)])
def test_normal_likelihood_at_any_offset_and_scale(offset, spread):
    x = offset + spread * np.array([-2.0, -1, 0.25, 0.75, 2])

    def hessian(t):
        cross = -(x - t[0]).sum() / t[1] ** 2
        return [[-5 / t[1], cross], [cross, 2.5 / t[1] ** 2 - ((x - t[0]) ** 2).sum() / t[1] ** 3]]

    found = numeric.maximize(
        lambda t: -2.5 * np.log(t[1]) - ((x - t[0]) ** 2).sum() / (2 * t[1]),
        lambda t: [(x - t[0]).sum() / t[1], ((x - t[0]) ** 2).sum() / (2 * t[1] ** 2) - 2.5 / t[1]],
        hessian,
        [1, 1],
    )
    assert abs(found.theta[0] - x.mean()) <= 1e-12 * spread + 2e-16 * offset
    digits(found.theta[1], (x - offset).var(), 8)


@pytest.mark.parametrize(
    ("parts", "start", "message"),
    [
        ((lambda t: -1 - np.exp(t), lambda t: -np.exp(t), lambda t: -np.exp(t)), 0, "converge"),
        ((np.log, lambda t: 1 / t, lambda t: -1 / t**2), 1, "converge"),
        (
            (lambda t: np.where(t > 2, -np.log(t), np.nan), lambda t: -1 / t, lambda t: 1 / t**2),
            5,
            "edge",
        ),
        ((np.log, lambda t: 1 / t, lambda t: -1 / t**2), -1, "not finite at the start"),
        (
            (
                lambda t: -1 - t.sum() ** 2,
                lambda t: -2 * t.sum() * np.ones(2),
                lambda t: -2 * np.ones((2, 2)),
            ),
            [1, 2],
            "flat in 'theta1' and 'theta2'",
        ),
    ],
)
def test_no_maximum_is_an_error(parts, start, message):
    with pytest.raises(numeric.ConvergenceError, match=message):
        numeric.maximize(*parts, start)


T = np.linspace(0.5, 6, 14)


def growth(t, a, b):
    return a * (1 - np.exp(-b * t))


def growth_gradient(t, a, b):
    return np.column_stack([1 - np.exp(-b * t), a * t * np.exp(-b * t)])


def fit_growth(y, start=(1, 1), **options):
    return numeric.nonlinear(
        lambda t: y - growth(T, *t), lambda t: -growth_gradient(T, *t), start, **options
    )


@few
@given(generators)
def test_nonlinear_matches_scipy_and_is_stationary(rng):
    y, w = growth(T, 200, 0.5) + rng.normal(size=14), rng.uniform(0.5, 2, 14)
    fit = fit_growth(y, weights=w)
    coef, cov = optimize.curve_fit(
        growth, T, y, [200, 0.5], sigma=w**-0.5, jac=growth_gradient, xtol=1e-14, ftol=1e-14
    )
    digits(fit.coef, coef, 7)
    digits(fit.cov, cov, 5)
    gradient = growth_gradient(T, *fit.coef)
    step = np.linalg.lstsq(gradient * w[:, None] ** 0.5, fit.residuals * w**0.5)[0]
    assert np.abs(step / coef).max() < 1e-13
    close(fit.predict(y, gradient).se ** 2, (gradient @ cov @ gradient.T).diagonal(), 1e-5)


@pytest.mark.parametrize("units", [1e-6, 1e7])
def test_nonlinear_in_any_units(units):
    y = growth(T, 2, 0.5) + np.sin(9 * T) / 20
    digits(fit_growth(y * units, (units, 1)).coef, fit_growth(y).coef * [units, 1], 12)


@pytest.mark.parametrize("start", [(1, 1), (0.7, 0.3)])
def test_a_perfect_nonlinear_fit_has_no_p_values(start):
    fit = fit_growth(growth(T, 0.7, 0.3), start)
    digits(fit.coef, [0.7, 0.3], 13)
    assert fit.perfect
    assert np.isnan(fit.p).all()


def test_nonlinear_failures_are_errors():
    for y in (T * 0 + 1, 1 + np.exp(-T), T**2):
        with pytest.raises(numeric.ConvergenceError, match="converge"):
            fit_growth(y)
    with pytest.raises(numeric.ConvergenceError, match="determine 'a' and 'b'"):
        numeric.nonlinear(
            lambda t: T**2 - t.prod() * T, lambda t: -np.outer(T, t[::-1]), [1, 2], names="ab"
        )
    with pytest.raises(numeric.ConvergenceError, match="not finite in row 1"):
        numeric.nonlinear(lambda t: np.log(T - t), lambda t: -1 / (T - t), [1])
    with pytest.raises(numeric.InputError, match="'jacobian' returned shape"):
        numeric.nonlinear(lambda t: T - t[0], lambda t: np.ones((2, 14)), [1, 1])

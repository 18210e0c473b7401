import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from statsmodels.tsa.ar_model import AutoReg

import numeric
from tests.numeric.oracles import close, digits, generators, with_ones

few = settings(max_examples=12)


def series(rng, n=80):
    return lfilter([1], [1, -0.6, 0.2], rng.normal(size=n)) + 3


@few
@given(generators, st.integers(1, 6), st.sampled_from([30, 8195, 20000]))
def test_yule_walker_and_correlograms(rng, order, n):
    x = series(rng, n)
    fit, gamma = numeric.yule_walker(x, order), sm.tsa.acovf(x, nlag=order, fft=False)
    inverse = np.linalg.inv(toeplitz(gamma[:-1]))
    phi = inverse @ gamma[1:]
    sigma2 = gamma[0] - phi @ gamma[1:]
    close(fit.coef, phi)
    close(fit.cov, sigma2 * inverse / n)
    close([fit.mean, fit.forecast(500).mean[-1]], [x.mean()] * 2)
    close(fit.forecast(500).se[-1] ** 2, gamma[0])
    close(numeric.acf(x, order).values, gamma[1:] / gamma[0])
    close(numeric.pacf(x, order).values, sm.tsa.pacf(x, order, method="ldb")[1:])


@few
@given(generators, st.integers(1, 4))
def test_least_squares_and_forecasts_match_statsmodels(rng, order):
    x = series(rng)
    fit, peer = numeric.autoregression(x, order), AutoReg(x, order).fit()
    unbiased = (len(x) - order) / fit.df
    close([fit.constant, *fit.coef], peer.params)
    close(fit.se**2, peer.bse[1:] ** 2 * unbiased)
    close(fit.residuals, peer.resid)
    close(fit.mean, peer.params[0] / (1 - peer.params[1:].sum()))
    ours, theirs = fit.forecast(6), peer.get_prediction(len(x), len(x) + 5)
    close(ours.mean, theirs.predicted_mean)
    close(ours.se**2, theirs.se_mean**2 * unbiased)


@pytest.mark.parametrize("fitter", [numeric.yule_walker, numeric.autoregression])
def test_an_offset_costs_no_digits(fitter):
    x = series(np.random.default_rng(0)) + 1e9
    far, near = fitter(x, 2), fitter(x - 1e9, 2)
    digits([*far.coef, *far.se], [*near.coef, *near.se], 13)
    close(far.residuals, near.residuals, 1e-13)


def test_an_explosive_series_has_no_mean():
    fit = numeric.autoregression(1.5 ** np.arange(12), 1)
    assert not fit.stationary
    assert np.isnan([fit.mean, *fit.p]).all()
    close(fit.forecast(1).mean, [1.5**12])


@few
@given(generators, st.sampled_from([0, 1e9]))
def test_ar1_errors_is_generalized_least_squares_at_its_own_rho(rng, offset):
    x = rng.normal(size=(50, 2)) + offset
    y = (x - offset) @ [1, -2] + series(rng, 50)
    fit = numeric.ar1_errors(x, y)
    peer = sm.GLS(y, with_ones(x - offset), toeplitz(fit.rho ** np.arange(50))).fit()
    close(fit.coef[1:], peer.params[1:], 1e-12)
    close(fit.se[1:], peer.bse[1:], 1e-12)
    close(fit.coef[0], peer.params[0] - offset * peer.params[1:].sum())
    close(fit.rho, sm.OLS(peer.resid[1:], peer.resid[:-1]).fit().params[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.yule_walker([0.1] * 9, 1), "constant"),
        (lambda: numeric.yule_walker([1, 2, 4], 3), "from 1 to 2"),
        (lambda: numeric.yule_walker([1, 2, 4], 1.5), "whole number"),
        (lambda: numeric.acf([1, np.nan, 4]), "row 2"),
        (lambda: numeric.autoregression([1, 2, 4, 3], 2), "Too few rows"),
        (lambda: numeric.ar1_errors([1, 2, 3, 4], [2, 4, 6, 8]), "perfect"),
        (lambda: numeric.ar1_errors(np.sin(np.arange(20)), 2.0 ** np.arange(20)), "converge"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(numeric.NumericError, match=message):
        call()

"""Predictions with AR(1) errors, against generalized least squares in plain matrices."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import derive
from derive.data.bundled import bundled_path

DATA = pd.read_csv(bundled_path("death_penalty"))
YEARS = np.array([1995, 1996, 1997])


@pytest.fixture(params=["year", "0 + year"])
def case(request):
    fit, n = derive.fit(f"white ~ {request.param}", DATA, family="ar"), len(DATA)
    years, times = np.r_[DATA.year, YEARS], np.arange(n + len(YEARS))
    x = np.c_[np.ones(len(years)), years][:, -len(fit.coef) :]
    errors = fit.sigma**2 * fit.rho ** np.abs(times - times[:, None]) / (1 - fit.rho**2)
    return fit, x[:n], x[n:], errors


def test_a_forecast_is_the_best_linear_unbiased_prediction(case):
    fit, x, new, errors = case
    n = len(x)
    weights = np.linalg.solve(errors[:n, :n], errors[:n, n:]).T
    gap = new - weights @ x
    variance = errors[n:, n:] - weights @ errors[:n, n:] + gap @ fit.cov @ gap.T
    found = fit.forecast({"year": YEARS})
    assert found.mean == pytest.approx(new @ fit.coef + weights @ (DATA.white - x @ fit.coef))
    assert found.se**2 == pytest.approx(variance.diagonal())
    assert found.high == pytest.approx(found.mean + stats.t.ppf(0.975, fit.df) * found.se)


def test_a_prediction_has_the_errors_whole_variance(case):
    fit, _, new, errors = case
    found, of_mean = fit.predict({"year": YEARS}), (new @ fit.cov @ new.T).diagonal()
    half = stats.t.ppf(0.975, fit.df) * np.sqrt(of_mean + errors[0, 0])
    assert found.se**2 == pytest.approx(of_mean)
    assert found.prediction_high == pytest.approx(new @ fit.coef + half)


def test_a_forecast_asks_for_the_predictors(case):
    with pytest.raises(derive.ModelError, match="needs year"):
        case[0].forecast(3)

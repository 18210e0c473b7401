"""Autocorrelation, and autoregressions with their forecasts."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from numeric import inputs, tails
from numeric.basis import by_blocks
from numeric.cholesky import Factor, factor
from numeric.errors import InputError
from numeric.fitters.linear import ols
from numeric.generated import ar_forecast
from numeric.generated import yule_walker as formulas
from numeric.inference import NAN, Estimates, interval
from numeric.primitives import Array

_BLOCK = 8192
_MOST_STEPS = 100_000


@dataclass(frozen=True, eq=False)
class Correlogram:
    lags: Array  # from 1
    values: Array
    bound: float  # white noise stays within ±bound at 95% of lags
    topics: tuple[str, ...] = ("yule-walker", "ar-forecast")


@dataclass(frozen=True, eq=False)
class Forecast:
    """The standard errors take the coefficients as known."""

    mean: Array
    se: Array
    interval: Array
    level: float


@dataclass(frozen=True, eq=False)
class AutoregressiveFit(Estimates):
    """x_t = constant + Σφ_j x_{t−j} + ε_t. `coef` holds the φ alone."""

    method: str
    sigma2: float
    autocovariances: Array = field(repr=False)  # at lags 0 to p
    # The model is held for the series less its sample mean, which keeps its digits at any offset.
    _centre: float = field(repr=False)
    _constant: float = field(repr=False)
    _deviations: Array = field(repr=False)

    @property
    def order(self) -> int:
        return len(self.coef)

    @property
    def constant(self) -> float:
        return float(self._constant + ar_forecast.constant(self._centre, self.coef))

    @property
    def mean(self) -> float:
        """Of the fitted process; NaN if it is not stationary."""
        if not self.stationary:
            return NAN
        return float(self._centre + ar_forecast.process_mean(self._constant, self.coef))

    @cached_property
    def stationary(self) -> bool:
        return bool((np.abs(np.roots([1, *-self.coef])) < 1 - 1e-12).all())

    @cached_property
    def residuals(self) -> Array:
        """From time p + 1 on."""
        lagged, now = _lagged(self._deviations, self.order)

        def compute(rows: slice) -> Array:
            expected = ar_forecast.next_value(self._constant, self.coef, lagged[rows].T)
            return np.asarray(now[rows] - expected)

        return by_blocks(len(now), compute) if self.sigma2 else np.zeros(len(now))

    @np.errstate(over="ignore", invalid="ignore")
    def forecast(self, steps: int, level: float = 0.95) -> Forecast:
        inputs.whole_number(steps, "The number of steps", 1, _MOST_STEPS)
        mean = self._centre + self._continued(self._deviations, self._constant, steps)
        # ψ is the path of the series after one shock of size 1.
        shock = np.append(np.zeros(self.order), 1)
        psi = np.append(1, self._continued(shock, 0, steps - 1))
        se = np.sqrt(ar_forecast.added_variance(self.sigma2, psi).cumsum())
        return Forecast(mean, se, interval(mean, se, level, None), level)

    def _continued(self, past: Array, constant: float, steps: int) -> Array:
        p = self.order
        path = np.append(past[-p:], np.empty(steps))
        for t in range(steps):
            path[t + p] = ar_forecast.next_value(constant, self.coef, path[t : t + p][::-1])
        return path[p:]


def _lagged(series: Array, order: int) -> tuple[Array, Array]:
    """Rows of (x_{t−1}, ..., x_{t−p}), and x_t."""
    return sliding_window_view(series[:-1], order)[:, ::-1], series[order:]


def _moments(
    series: ArrayLike, lags: int | None, name: str, what: str
) -> tuple[Array, float, Array]:
    """The deviations, the mean, and the autocovariances up to the lag."""
    values = inputs.flat(inputs.floats(series, name), name)
    n = len(values)
    inputs.require_rows(n, 2, "a series")
    most = min(n - 1, inputs.MOST_COEFFICIENTS)
    lags = min(most, int(10 * np.log10(n))) if lags is None else lags
    inputs.whole_number(lags, f"For {n} observations, {what}", 1, most)
    deviations, mean = inputs.varying(values, name, "autocorrelation")
    products = np.zeros(lags + 1)
    for rows in inputs.blocks(n, _BLOCK):
        block = deviations[rows]
        later = deviations[rows.start : rows.stop + lags]
        if short := len(block) + lags - len(later):
            later = np.append(later, np.zeros(short))
        products += np.correlate(later, block)
    return deviations, mean, formulas.autocovariance(products, n)


def _toeplitz_factor(gamma: Array, name: str) -> Factor:
    lags = np.arange(len(gamma) - 1)
    found = factor(gamma[np.abs(lags[:, None] - lags)], 1e9)
    if found is None:
        raise InputError(
            f"The {len(lags)} lags of '{name}' are nearly collinear: the series is too smooth. "
            "Use fewer lags, or its differences."
        )
    return found


def _correlogram(values: Array, n: int) -> Correlogram:
    bound = tails.critical_value(0.95, None) / np.sqrt(n)
    return Correlogram(np.arange(1, len(values) + 1), values, float(bound))


def acf(series: ArrayLike, lags: int | None = None, *, name: str = "series") -> Correlogram:
    """Autocorrelations with divisor n, by default up to lag 10·log₁₀ n."""
    deviations, _, gamma = _moments(series, lags, name, "the number of lags")
    return _correlogram(formulas.autocorrelation(gamma[1:], gamma[0]), len(deviations))


def pacf(series: ArrayLike, lags: int | None = None, *, name: str = "series") -> Correlogram:
    """The last Yule–Walker coefficient of each order."""
    deviations, _, gamma = _moments(series, lags, name, "the number of lags")
    whole = _toeplitz_factor(gamma, name)
    # The factor of each smaller system is a corner of the whole one's.
    last = [
        formulas.coefficients(gamma[1 : k + 1], Factor(whole.root[:k, :k], whole.condition).solve)[
            -1
        ]
        for k in range(1, len(gamma))
    ]
    return _correlogram(np.array(last), len(deviations))


def _lag_names(order: int) -> tuple[str, ...]:
    return tuple(f"ar{lag}" for lag in range(1, order + 1))


def yule_walker(series: ArrayLike, order: int, *, name: str = "series") -> AutoregressiveFit:
    """AR(order) from the autocovariances about the mean, with divisor n."""
    deviations, mean, gamma = _moments(series, order or 0, name, "the order")
    n, solve = len(deviations), _toeplitz_factor(gamma, name).solve
    phi = formulas.coefficients(gamma[1:], solve)
    sigma2 = float(formulas.noise_variance(gamma[0], phi, gamma[1:]))
    return AutoregressiveFit(
        names=_lag_names(order),
        coef=phi,
        cov=formulas.covariance(sigma2, n, np.eye(order), solve),
        n=n,
        df=None,
        topics=("yule-walker", "ar-forecast"),
        method="Yule–Walker",
        sigma2=sigma2,
        autocovariances=gamma,
        _centre=mean,
        _constant=0.0,
        _deviations=deviations,
    )


def autoregression(series: ArrayLike, order: int, *, name: str = "series") -> AutoregressiveFit:
    """AR(order) by least squares of x_t on its lags and a constant, from time order + 1 on."""
    deviations, mean, gamma = _moments(series, order or 0, name, "the order")
    inputs.require_rows(len(deviations), 2 * order + 1, f"order {order} by least squares")
    lagged, now = _lagged(inputs.column(series, name), order)
    fit = ols(lagged, now, names=_lag_names(order), response=name)
    lagged, now = _lagged(deviations, order)
    phi = fit.coef[1:]
    return AutoregressiveFit(
        names=fit.names[1:],
        coef=phi,
        cov=fit.cov[1:, 1:],
        n=len(deviations),
        df=fit.df,
        topics=("normal-equations", "ols-covariance", "ar-forecast"),
        method="least squares",
        sigma2=fit.mse,
        autocovariances=gamma,
        _centre=mean,
        _constant=float(now.mean() - ar_forecast.next_value(0, phi, lagged.mean(axis=0))),
        _deviations=deviations,
    )

"""Linear least squares, with its analysis of variance, predictions and diagnostics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs, tails
from numeric.basis import by_blocks
from numeric.errors import CollinearityError, InputError
from numeric.extended import Numbers, Values, rounded
from numeric.fitters.squares import SquaresFit, normal_log_likelihood
from numeric.generated import (
    anova_identity,
    autocorrelated_errors,
    definitions,
    error_variance,
    leave_one_out,
    leverage,
    multivariate_regression,
    partial_regression,
    r_squared,
    weighted_least_squares,
)
from numeric.inference import NAN, Prediction, TestResult, above_zero, chi_square_test, read_only
from numeric.inputs import Kept, Predictors
from numeric.primitives import Array
from numeric.solver import Solution, least_squares

_NOISE = 1e-12  # a share this small of a leverage or a sum of squares is rounding


@dataclass(frozen=True)
class Line:
    """The sums behind a fit with one predictor and an intercept."""

    x_bar: float
    y_bar: float
    s_xx: float
    s_xy: float
    s_yy: float


@dataclass(frozen=True)
class AnovaRow:
    name: str
    df: int
    ss: float
    ms: float
    f: float
    p: float


@dataclass(frozen=True, eq=False)
class LinearFit(SquaresFit):
    """Sums of squares are weighted if the fit is, and uncentred if it has no intercept."""

    intercept: bool
    _solution: Solution = field(repr=False)
    _x: Kept = field(repr=False)
    _y: Kept = field(repr=False)
    _weights: Kept | None = field(repr=False)

    @property
    def df_model(self) -> int:
        return len(self.coef) - self.intercept

    @property
    def ssr(self) -> float:
        return float(partial_regression.extra_sum(self._solution.effects))

    @property
    def sst(self) -> float:
        return float(anova_identity.total_sum(self.ssr, self.sse))

    @property
    def msr(self) -> float:
        return float(definitions.mean_square(self.ssr, above_zero(self.df_model)))

    @property
    def r2(self) -> float:
        return float(r_squared.r_squared(self.ssr, above_zero(self.sst)))

    @property
    def adj_r2(self) -> float:
        sst, df = above_zero(self.sst), above_zero(self.df)
        return float(r_squared.adjusted(self.sse, sst, df, self.df + self.df_model))

    @property
    def multiple_r(self) -> float:
        return float(np.sqrt(self.r2))

    @property
    def f(self) -> float:
        return self._f(self.ssr, self.df_model)

    @property
    def f_p(self) -> float:
        return tails.f_tail(self.f, self.df_model, self.df)

    @cached_property
    def x_mean(self) -> Array:
        return self._solution.means[:-1] if self.intercept else self._mean(self._x)

    @cached_property
    def y_mean(self) -> float:
        return float(self._solution.means[-1] if self.intercept else self._mean(self._y))

    @property
    def cv(self) -> float:
        """The coefficient of variation s/|ȳ|, as a fraction; undefined at a mean of 0."""
        if abs(self.y_mean) <= _NOISE * self.sigma or not self.y_mean:
            return NAN
        return float(definitions.coefficient_of_variation(self.sigma, self.y_mean))

    @property
    def line(self) -> Line | None:
        if not self.intercept or self.df_model != 1:
            return None
        (s_xx, s_xy), (_, s_yy) = self._solution.spreads.tolist()
        return Line(float(self.x_mean[0]), self.y_mean, s_xx, s_xy, s_yy)

    @property
    def vif(self) -> Array:
        """One variance inflation factor for each predictor."""
        return self._solution.vif

    def anova(self, terms: Sequence[tuple[str, int]] | None = None) -> tuple[AnovaRow, ...]:
        """Sequential sums of squares. `terms` groups the columns, as (name, how many)."""
        if terms is None:
            terms = [(name, 1) for name in self.names[self.intercept :]]
        if sum(df for _, df in terms) != self.df_model or any(df < 1 for _, df in terms):
            raise InputError(f"The terms must share out the fit's {self.df_model} predictors.")
        rows, start = [], 0
        for name, df in terms:
            ss = float(partial_regression.extra_sum(self._solution.effects[start : start + df]))
            f, ms = self._f(ss, df), definitions.mean_square(ss, df)
            rows.append(AnovaRow(name, df, ss, ms, f, tails.f_tail(f, df, self.df)))
            start += df
        return (*rows, AnovaRow("Residuals", self.df, self.sse, self.mse, NAN, NAN))

    def predict(self, x_new: Numbers, level: float = 0.95, weights: ArrayLike = 1) -> Prediction:
        """Fitted means at new points, whose observations would have the given weights."""
        x = self._model.new_rows(x_new)
        h = self._distance(x)
        least, most, farthest = self._reach
        outside = ((rounded(x) < least) | (rounded(x) > most)).any(axis=1)
        extrapolates = outside | (h > farthest * (1 + 1e-9))
        return self._prediction(self._solution.fitted(x), h, level, weights, extrapolates)

    @cached_property
    def fitted(self) -> Array:
        return read_only(self._solution.fitted(self._x.read()))

    @cached_property
    def residuals(self) -> Array:
        if self.perfect:
            return read_only(np.zeros(self.n))
        return read_only(self._solution.residuals(self._x.read(), self._y.read()))

    @cached_property
    def weighted_residuals(self) -> Array:
        """√w·e, which the residual tests use; the residuals themselves without weights."""
        if self._w is None:
            return self.residuals
        return read_only(weighted_least_squares.weighted(self.residuals, self._w))

    @cached_property
    def leverage(self) -> Array:
        h = self._distance(self._x.read()) * (1 if self._w is None else self._w)
        return read_only(np.where(h > 1 - _NOISE, 1.0, h))

    @cached_property
    def std_resid(self) -> Array:
        """Internally studentized."""
        return self._standardized(self.sigma)

    @cached_property
    def student_resid(self) -> Array:
        """Externally studentized: each against the σ of a fit without its row."""
        rest = leave_one_out.deleted_error_sum(self.sse, self.weighted_residuals, self._below_one)
        if self.df < 2:
            return np.full(self.n, NAN)
        rest[rest <= _NOISE * self.sse] = NAN
        mse = error_variance.mean_square_error(rest, self.n - 1, len(self.coef))
        return self._standardized(np.sqrt(mse))

    @cached_property
    def cooks_d(self) -> Array:
        p = len(self.coef)
        return np.asarray(leave_one_out.cooks_distance(self.std_resid, self._below_one, p))

    @cached_property
    def durbin_watson(self) -> float:
        if self.perfect:
            return NAN
        return float(autocorrelated_errors.durbin_watson(self.weighted_residuals))

    def breusch_pagan(self) -> TestResult:
        """Koenker's studentized form, which does not assume normal errors."""
        statistic, df = NAN, self.df_model
        squares = (self.weighted_residuals / above_zero(self.sigma)) ** 2
        if np.ptp(squares) > 1e-9 and self.df > 1:
            x = self._x.read()
            try:
                auxiliary = ols(x, squares)
            except CollinearityError:  # the predictors already make up a column of ones
                auxiliary = ols(x, squares - squares.mean(), intercept=False)
                df -= 1
            statistic = definitions.breusch_pagan(self.n, auxiliary.r2)
        return chi_square_test("Breusch–Pagan", statistic, df)

    @property
    def _model(self) -> Predictors:
        names = self.names[self.intercept :]
        return Predictors(np.empty((0, len(names))), names, self.intercept)

    @property
    def _w(self) -> Array | None:
        return None if self._weights is None else rounded(self._weights.read())

    @property
    def _below_one(self) -> Array:
        return np.where(self.leverage < 1, self.leverage, NAN)

    @cached_property
    def _reach(self) -> tuple[Array, Array, float]:
        x = self._x.read()
        return rounded(x).min(axis=0), rounded(x).max(axis=0), self._distance(x).max()

    def _distance(self, x: Values) -> Array:
        """x′(X′WX)⁻¹x for each row."""
        basis = self._solution.basis
        return by_blocks(len(x), lambda rows: leverage.leverage(basis.columns(x[rows])))

    def _mean(self, kept: Kept) -> Array:
        return np.asarray(np.average(rounded(kept.read()), axis=0, weights=self._w))

    def _f(self, ss: float, df: int) -> float:
        return float(partial_regression.f_statistic(ss, above_zero(df), above_zero(self.mse)))

    def _standardized(self, sigma: Array | float) -> Array:
        e = self.weighted_residuals
        return read_only(leverage.standardized(e, self._below_one, above_zero(sigma)))


def ols(
    x: Numbers,
    y: Numbers,
    intercept: bool = True,
    *,
    weights: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    response: str = "y",
) -> LinearFit:
    """Minimise Σ w_i (y_i − x_i′β)². x is (n,) or (n, p); the intercept comes first."""
    model = inputs.predictors(x, names, intercept)
    return _fit(model, y, weights, response)


def _fit(model: Predictors, y: Numbers, weights: ArrayLike | None, response: str) -> LinearFit:
    n, k = len(model.x), len(model.terms)
    values, w = inputs.response_column(y, response, n), inputs.positive_weights(weights, n)
    model.require_estimable(k)
    kept, solution = inputs.keep_during(model.x, lambda: least_squares(model, values, w, response))
    if not model.intercept:
        topics = ("normal-equations", "through-origin", "ols-covariance")
    elif k == 2 and w is None:
        topics = ("sse-minimization", "anova-identity", "slope-distribution")
    else:
        topics = ("normal-equations", "anova-identity", "ols-covariance")
    weighted = () if w is None else ("weighted-least-squares",)
    return LinearFit(
        names=model.terms,
        coef=solution.coef,
        cov=solution.cov,
        n=n,
        df=n - k,
        topics=(*weighted, *topics, "error-variance", "t-and-f", "r-squared"),
        loglik=normal_log_likelihood(solution.sse, n, w),
        sse=solution.sse,
        intercept=model.intercept,
        _solution=solution,
        _x=kept,
        _y=Kept(values),
        _weights=None if w is None else Kept(w),
    )


@dataclass(frozen=True, eq=False)
class MultivariateFit:
    """Several responses on the same predictors. `coef` and `se` have a column for each."""

    responses: tuple[str, ...]
    fits: tuple[LinearFit, ...] = field(repr=False)
    coef: Array
    se: Array
    topics: tuple[str, ...] = ("multivariate-regression",)

    @cached_property
    def residual_cov(self) -> Array:
        errors = np.column_stack([fit.weighted_residuals for fit in self.fits])
        with np.errstate(invalid="ignore"):
            cov = multivariate_regression.residual_covariance(errors, len(errors), len(self.coef))
        return np.asarray(cov)


def multivariate(
    x: Numbers,
    y: Numbers,
    intercept: bool = True,
    *,
    weights: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    responses: Sequence[str] | None = None,
) -> MultivariateFit:
    """Least squares for each column of y."""
    model, targets = (
        inputs.predictors(x, names, intercept),
        inputs.predictors(y, responses, stem="y"),
    )
    if not targets.names:
        raise InputError("'y' has no columns. Give at least one response.")
    fits = tuple(
        _fit(model, targets.x[:, j], weights, name) for j, name in enumerate(targets.names)
    )
    coef, se = np.column_stack([f.coef for f in fits]), np.column_stack([f.se for f in fits])
    return MultivariateFit(targets.names, fits, coef, se)

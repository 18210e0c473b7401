"""Nonlinear least squares: a trust region to get close, then Gauss–Newton for the last digits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs
from numeric.cholesky import Factor
from numeric.errors import ConvergenceError, listed
from numeric.fitters.squares import SquaresFit, normal_log_likelihood
from numeric.generated import (
    anova_identity,
    error_variance,
    gauss_newton,
    leverage,
    ols_covariance,
    weighted_least_squares,
)
from numeric.inference import NAN, Prediction
from numeric.newton import described, shaped, starting_values
from numeric.primitives import EPSILON, Array, Value

_MOST_EVALUATIONS = 5000
_MOST_POLISHING_STEPS = 200


@dataclass(frozen=True, eq=False)
class NonlinearFit(SquaresFit):
    residuals: Array = field(repr=False)
    iterations: int
    _root: Array = field(repr=False)

    def predict(
        self, mean: ArrayLike, gradient: ArrayLike, level: float = 0.95, weights: ArrayLike = 1
    ) -> Prediction:
        """Delta-method intervals, from the model and its (m, k) gradient at the new points."""
        values = inputs.column(np.atleast_1d(mean), "mean")
        slopes = shaped(gradient, (len(values), len(self.coef)), "gradient")
        return self._prediction(
            values, leverage.leverage(slopes @ self._root), level, weights, None
        )


@dataclass(frozen=True, eq=False)
class _Linearised:
    theta: Array
    r: Array
    step: Array
    offset: float  # the length of the residuals' part in the tangent plane: 0 at a minimum
    noise: float  # how long rounding alone could make the residuals
    lengths: Array  # of the Jacobian's columns
    factor: Factor


def nonlinear(
    residual: Callable[[Array], Value],
    jacobian: Callable[[Array], Value],
    start: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    weights: ArrayLike | None = None,
) -> NonlinearFit:
    """Minimise Σ w_i r_i(θ)². `residual` gives r, of shape (n,); `jacobian` gives ∂r/∂θ, (n, k)."""
    first = starting_values(start)
    k, labels = len(first), inputs.named(names, len(first), "theta")
    with np.errstate(all="ignore"):
        n = inputs.floats(residual(first), "residual").size
        inputs.require_rows(n, k, f"{k} parameters")
        w = inputs.positive_weights(weights, n)
        each = np.ones(n) if w is None else w

        def r(theta: Array) -> Value:
            return weighted_least_squares.weighted(shaped(residual(theta), (n,), "residual"), each)

        def j(theta: Array) -> Value:
            slopes = shaped(jacobian(theta), (n, k), "jacobian")
            return weighted_least_squares.weighted(slopes, each[:, None])

        best, iterations = _minimum(r, j, first, labels)
    perfect = n == k or np.linalg.norm(best.r) <= best.noise
    # A parameter that runs off to infinity can make the fit perfect by ceasing to matter.
    idle = (
        best.lengths * np.maximum(np.abs(best.theta), np.abs(first) + (first == 0))
        < 1e3 * best.noise
    )
    if perfect and idle.any():
        raise _undetermined(labels, best.theta, idle)
    sse = 0.0 if perfect else float(anova_identity.error_sum(best.r))
    mse = error_variance.mean_square_error(sse, n, k) if n > k else NAN
    return NonlinearFit(
        names=labels,
        coef=best.theta,
        cov=ols_covariance.covariance(mse, np.eye(k), best.factor.solve),
        n=n,
        df=n - k,
        topics=("gauss-newton",),
        loglik=normal_log_likelihood(sse, n, w),
        sse=sse,
        residuals=np.zeros(n) if perfect else best.r / np.sqrt(each),
        iterations=iterations,
        _root=best.factor.root,
    )


def _minimum(
    r: Callable[[Array], Array], j: Callable[[Array], Array], start: Array, names: Sequence[str]
) -> tuple[_Linearised, int]:
    from scipy.optimize import least_squares

    def finite_j(theta: Array) -> Array:
        slopes = j(theta)
        _require_finite(slopes, "a derivative of the model", names, theta)
        return slopes

    _require_finite(r(start) ** 2, "the model", names, start)
    close = least_squares(
        r, start, finite_j, xtol=1e-12, ftol=1e-14, gtol=None, max_nfev=_MOST_EVALUATIONS
    )
    best = _linearised(close.x, r(close.x), finite_j(close.x), names)
    iterations = close.njev or 0
    # SSE is flat to rounding over the last eight digits of θ, but the offset is not.
    length = 1.0
    for _ in range(_MOST_POLISHING_STEPS):
        theta = best.theta + length * best.step
        values, slopes = r(theta), j(theta)
        no_worse = np.linalg.norm(values) <= np.linalg.norm(best.r) * (1 + 1e-10) + best.noise
        if no_worse and np.isfinite(slopes).all():
            trial = _linearised(theta, values, slopes, names)
            if trial.offset < best.offset:
                best, iterations = trial, iterations + 1
                continue
        length /= 2
        if best.offset <= best.noise or length < 0.01:
            break
    if best.offset > 1e-7 * np.linalg.norm(best.r) + 10 * best.noise:
        raise ConvergenceError(
            f"The fit did not converge: it stopped at {described(names, best.theta)}, where SSE "
            "was still falling. Try other starting values; the minimum may also lie at infinity."
        )
    return best, iterations


def _require_finite(values: Array, what: str, names: Sequence[str], theta: Array) -> None:
    finite = np.isfinite(values).reshape(len(values), -1).all(axis=1)
    if not finite.all():
        raise ConvergenceError(
            f"The fit cannot converge: {what} is not finite in row {np.argmin(finite) + 1} at "
            f"{described(names, theta)}. Check that row, or try other starting values."
        )


def _undetermined(names: Sequence[str], theta: Array, which: Array) -> ConvergenceError:
    lost = listed(list(compress(names, which)))
    return ConvergenceError(
        f"The fit did not converge to a single minimum: at {described(names, theta)} the data "
        f"do not determine {lost}. Try other starting values, or drop a parameter."
    )


def _linearised(theta: Array, r: Array, jacobian: Array, names: Sequence[str]) -> _Linearised:
    lengths = np.linalg.norm(jacobian, axis=0)
    lengths[lengths < 1e-150] = np.inf
    q, triangle = np.linalg.qr(jacobian / lengths)
    _, singular, axes = np.linalg.svd(triangle)
    if singular[-1] <= 1e-12 * singular[0]:
        raise _undetermined(names, theta, np.abs(axes[-1]) > 0.01)
    root = np.linalg.inv(triangle) / lengths[:, None]
    return _Linearised(
        theta=theta,
        r=r,
        # This Jacobian is of the residuals, so it is minus that of the fitted values.
        step=gauss_newton.step(r, lambda v: -root @ (q.T @ v)),
        offset=float(np.linalg.norm(q.T @ r)),
        noise=4 * EPSILON * float(np.linalg.norm(np.abs(jacobian) @ np.abs(theta))),
        lengths=lengths,
        factor=Factor(root, (singular[0] / singular[-1]) ** 2),
    )

"""The one Newton loop, for any smooth objective."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs
from numeric.cholesky import Factor, factor
from numeric.errors import ConvergenceError, InputError, listed
from numeric.generated import irls, logistic
from numeric.primitives import Array, Value

TOLERANCE = 1e-21
_MOST_ITERATIONS = 500
_SLOW = 15  # iterations; a likelihood with a maximum seldom takes more
_WORST_CONDITION = 1e14


@dataclass(frozen=True, eq=False)
class Iterate:
    theta: Array
    value: float


@dataclass(frozen=True, eq=False)
class Point(Iterate):
    score: Array = field(repr=False)
    hessian: Array = field(repr=False)

    @property
    def finite(self) -> bool:
        return isfinite(self.value + (self.score + self.hessian).sum())


@dataclass(frozen=True, eq=False)
class Maximum(Point):
    cov: Array = field(repr=False)  # the inverse of −hessian
    iterates: tuple[Iterate, ...] = field(repr=False)  # from the start to the maximum

    @property
    def se(self) -> Array:
        return np.sqrt(self.cov.diagonal())


Evaluate: TypeAlias = Callable[[Array], Point]


def maximize(
    objective: Callable[[Array], Value],
    score: Callable[[Array], Value],
    hessian: Callable[[Array], Value],
    start: ArrayLike,
    *,
    names: Sequence[str] | None = None,
) -> Maximum:
    """A local maximum. Outside its domain the objective may be NaN or infinite."""
    first = starting_values(start)
    k = len(first)

    def evaluate(theta: Array) -> Point:
        value = float(shaped(objective(theta), (), "objective"))
        if not np.isfinite(value):
            return Point(theta, value, np.zeros(k), np.zeros((k, k)))
        slope, curvature = score(theta), hessian(theta)
        return Point(
            theta, value, shaped(slope, (k,), "score"), shaped(curvature, (k, k), "hessian")
        )

    return climb(evaluate, first, inputs.named(names, k, "theta"))


def starting_values(start: ArrayLike) -> Array:
    first = inputs.column(np.atleast_1d(inputs.floats(start, "start")), "start").copy()
    if not first.size:
        raise InputError("'start' is empty. Give a starting value for each parameter.")
    return first


def shaped(result: Value, shape: tuple[int, ...], name: str) -> Array:
    """What a caller's function returned, copied, and without its spare axes."""
    array = inputs.floats(result, name)
    if array.squeeze().shape != tuple(side for side in shape if side != 1):
        raise InputError(f"'{name}' returned shape {array.shape}, where {shape} was expected.")
    return array.reshape(shape).copy()


def described(names: Sequence[str], theta: Array) -> str:
    return ", ".join(f"{name} = {value:.6g}" for name, value in zip(names[:8], theta, strict=False))


@np.errstate(all="ignore")
def climb(
    evaluate: Evaluate,
    start: Array,
    names: Sequence[str],
    when_slow: Callable[[], None] | None = None,
    tolerance: float = TOLERANCE,
) -> Maximum:
    """Newton's method with step halving. `when_slow` may raise to say why there is no maximum.

    It stops when a step would gain less than `tolerance` of the objective, and takes that step.
    The Hessian is then right to about √tolerance, and the estimate to about tolerance.
    """
    here = evaluate(start)
    if not here.finite:
        raise ConvergenceError(
            f"The objective or a derivative is not finite at the start, {described(names, start)}. "
            "Start inside the range that the parameters may take."
        )
    iterates = [Iterate(here.theta, here.value)]
    widths, last_gain = None, np.inf
    while len(iterates) <= _MOST_ITERATIONS:
        found = factor(-here.hessian, _WORST_CONDITION)
        if found is None:
            steps, last_gain = _uphill(here, names), np.inf
        else:
            step = logistic.newton_step(here.score, found.solve)
            if widths is None:  # a size for each parameter, should its estimate be 0
                widths = np.sqrt(abs(here.value) / -here.hessian.diagonal())
            gain = float(here.score @ step)
            if _settled(here, step, widths, gain, last_gain, tolerance):
                return _maximum(here, step, found, iterates)
            steps, last_gain = [step], gain
        reached = [there for step in steps if (there := _shortened(evaluate, here, step))]
        if not reached:
            if found and (here.theta + step == here.theta).all():
                return _maximum(here, step, found, iterates)
            break
        here = max(reached, key=lambda there: there.value)
        iterates.append(Iterate(here.theta, here.value))
        if when_slow and len(iterates) == _SLOW:
            when_slow()
    raise ConvergenceError(
        f"Newton's method did not converge: after {len(iterates) - 1} steps it was at "
        f"{described(names, here.theta)}. The optimum may lie at infinity or on the edge of the "
        "parameters' range; otherwise try other starting values."
    )


def _settled(
    here: Point, step: Array, widths: Array, gain: float, last_gain: float, tolerance: float
) -> bool:
    """A small gain is not enough: on the way to infinity it vanishes while the steps do not."""
    only_rounding_is_left = last_gain / 2 <= gain
    small_gain = gain <= abs(here.value) * max(tolerance, 1e-12 * only_rounding_is_left)
    if not (small_gain or only_rounding_is_left):
        return False
    moves, sizes = np.abs(step), np.maximum(np.abs(here.theta), widths)
    return bool((moves <= (max(1e-6, 3 * tolerance**0.5) if small_gain else 1e-13) * sizes).all())


def _maximum(here: Point, step: Array, found: Factor, iterates: list[Iterate]) -> Maximum:
    theta = here.theta + step
    cov = irls.covariance(np.eye(len(theta)), found.solve)
    path = (*iterates[:-1], Iterate(theta, here.value))
    return Maximum(theta, here.value, here.score, here.hessian, cov, path)


def _shortened(evaluate: Evaluate, here: Point, step: Array) -> Point | None:
    """The longest of step, step/2, ... that stays in the domain and goes up."""
    length, slope = 1.0, here.score @ step
    while isfinite(slope) and ((theta := here.theta + length * step) != here.theta).any():
        there = evaluate(theta)
        if there.finite:
            fall = here.value - there.value
            # Close to the top, rounding hides the rise; the slope still shows the progress.
            hidden = fall <= 1e-9 * abs(here.value) and (
                abs(there.score @ step) <= slope / 2 or slope <= 1e-12 * abs(here.value)
            )
            if fall <= 0 or hidden:
                return there
        length /= 2 if length > 1e-6 else 256
    return None


def _uphill(here: Point, names: Sequence[str]) -> list[Array]:
    """Steps to try where the objective is not concave.

    They are Newton's, with every curvature turned downwards and kept above a floor. A low floor
    is quick along a ridge, and a high one does not jam against the edge of the domain.
    """
    scale = np.sqrt(np.abs(here.hessian.diagonal()))
    scale[scale < 1e-100] = 1
    curvatures, axes = np.linalg.eigh(-here.hessian / scale / scale[:, None])
    size = max(np.abs(curvatures).max(), 1)
    along = axes.T @ (here.score / scale)
    moves = [along / np.maximum(np.abs(curvatures), floor * size) for floor in (1e-10, 1e-3, 1)]
    if along @ moves[0] > 1e-18 * abs(here.value):
        return [axes @ move / scale for move in moves]
    if curvatures[0] < -1e-8 * size:  # a saddle or a minimum: leave by the steepest way up
        return [axes[:, 0] / scale * np.sqrt(abs(here.value) or 1)]
    flat = [name for name, share in zip(names, axes[:, 0], strict=True) if abs(share) > 0.01]
    raise ConvergenceError(
        f"Newton's method did not converge to a single optimum: the objective is flat in "
        f"{listed(flat)} at {described(names, here.theta)}. The data may not determine them; "
        "drop a parameter, centre the predictors, or try other starting values."
    )

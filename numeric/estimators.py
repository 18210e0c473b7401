"""The ways to run a generated estimator: by its formulas, or by one of the shared solvers.

Each takes a `Problem`, a start (which formulas have no use for) and generated functions.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from numeric.errors import CollinearityError, ConvergenceError, NumericError, listed
from numeric.estimation import Estimates, Floats, Generated, Problem
from numeric.fitters.gauss_newton import nonlinear
from numeric.fitters.linear import ols
from numeric.newton import Point, climb

Start: TypeAlias = Mapping[str, float] | Sequence[float] | None

# Condition numbers of a scaled matrix of cross-products: a formula loses about as many digits.
SAFE_CONDITION, WORST_CONDITION = 1e4, 1e9
_MANY_ROWS, _THINNING, _BLOCK = 50_000, 32, 1 << 14


@np.errstate(all="ignore")
def likelihood_formulas(
    problem: Problem, start: Start, solution: Generated, information: Generated | None = None
) -> Estimates:
    """`solution` gives the estimates and then, if it has to be tested, minus the Hessian."""
    names = problem.model.parameters
    collinear = CollinearityError(
        f"These data do not determine {listed(names)}: a column is constant, or the terms are "
        "collinear or nearly so. Drop a term, or give more varied data."
    )
    try:
        results = solution(*problem.inputs)
    except np.linalg.LinAlgError:
        raise collinear from None
    theta = np.array(results[: len(names)], dtype=float)
    if len(results) > len(names) and np.isfinite(curvature := np.atleast_2d(results[-1])).all():
        if condition(curvature) > WORST_CONDITION:
            raise collinear
        if np.linalg.eigvalsh(_scaled(curvature))[0] < 0:
            raise NumericError("For these data the root of the score is not a maximum.")

    def cov() -> Floats:
        return _inverse(problem.at(information)(theta) if information else _unknown(theta))

    return problem.estimates(theta, cov)


@np.errstate(all="ignore")
def likelihood_newton(
    problem: Problem,
    start: Start,
    derivatives: Generated,
    totals: Generated | None = None,
    information: Generated | None = None,
) -> Estimates:
    """`derivatives` takes the rows or, where they are sufficient, their `totals`."""

    def on(inputs: Sequence[Any]) -> Callable[[Floats], Point]:
        # All three results are sums over the rows, and a block's temporaries stay in the cache.
        blocks = [totals(*inputs)] if totals else _blocks(inputs)

        def evaluate(theta: Floats) -> Point:
            parts = zip(*(derivatives(*block, *theta) for block in blocks), strict=True)
            value, score, hessian = map(sum, parts)
            return Point(theta, value, np.ravel(score), np.atleast_2d(hessian))

        return evaluate

    def within(evaluate: Callable[[Floats], Point]) -> Callable[[Floats], Point]:
        return lambda theta: evaluate(theta if problem.allows(theta) else theta * np.nan)

    names, whole = problem.model.parameters, on(problem.inputs)
    rough = whole if totals else on(problem.sample())
    theta = _start(problem, start, lambda theta: rough(theta).value)
    if problem.rows > _MANY_ROWS and not totals:
        with suppress(ConvergenceError):
            theta = climb(within(on(problem.sample(problem.rows // _THINNING))), theta, names).theta
    try:
        top = climb(within(whole), theta, names)
    except ConvergenceError as error:
        if problem.model.whole_numbers and len(problem.model.columns) > 1:
            hint = "There is no finite estimate if a predictor separates the outcomes."
            raise ConvergenceError(f"{error} {hint}") from None
        raise
    return problem.estimates(
        top.theta, lambda: _inverse(problem.at(information)(top.theta)) if information else top.cov
    )


def _blocks(inputs: Sequence[Any]) -> list[list[Any]]:
    firsts = range(0, len(inputs[0]), _BLOCK)
    return [[v[first : first + _BLOCK] if np.ndim(v) else v for v in inputs] for first in firsts]


@np.errstate(all="ignore")
def squares_formulas(
    problem: Problem,
    start: Start,
    solution: Generated,
    residuals: Generated,
    jacobian: Generated,
    penalty: Generated | None = None,
) -> Estimates:
    """`solution` gives the estimates, then the Hessian. Where they lose digits, a solver runs."""
    try:
        *values, hessian = solution(*problem.inputs)
    except np.linalg.LinAlgError:
        values, hessian = [0] * len(problem.model.parameters), 0
    squares = _Squares(problem, residuals, jacobian, penalty)
    theta = np.array(values, dtype=float)
    if condition(hessian) > SAFE_CONDITION:
        theta = squares.solved(np.zeros(len(values)), linear=True)
    return problem.estimates(theta, lambda: squares.cov(theta))


@np.errstate(all="ignore")
def squares_gauss_newton(
    problem: Problem,
    start: Start,
    residuals: Generated,
    jacobian: Generated,
    penalty: Generated | None = None,
) -> Estimates:
    """`residuals` gives the residuals and the weights; `jacobian` the fitted values' slopes."""
    sample = problem.sample()

    def fit(theta: Floats) -> float:
        r, w = residuals(*sample, *theta)
        return float(-np.sum(w * r * r))

    squares = _Squares(problem, residuals, jacobian, penalty)
    theta = squares.solved(_start(problem, start, fit), linear=False)
    return problem.estimates(theta, lambda: squares.cov(theta))


@np.errstate(all="ignore")
def moments(
    problem: Problem, start: Start, equations: Generated, solution: Generated | None = None
) -> Estimates:
    """`equations` gives each row's term in each equation, then the Jacobian of their sums."""

    def parts(theta: Floats) -> tuple[Floats, Floats]:
        *terms, jacobian = problem.at(equations)(theta)
        return problem.per_row(terms), np.atleast_2d(jacobian)

    def sandwich() -> Floats:
        terms, jacobian = parts(theta)
        influence = np.linalg.solve(jacobian, terms.T)
        return np.asarray(influence @ influence.T)

    if solution:
        theta = np.array(solution(*problem.inputs), dtype=float)
    else:
        theta = _root(problem, start, parts)
    return problem.estimates(theta, sandwich)


def _root(
    problem: Problem, start: Start, parts: Callable[[Floats], tuple[Floats, Floats]]
) -> Floats:
    response = problem.inputs[0]
    scale = problem.rows * (response.std() or 1) ** np.arange(1, len(problem.model.parameters) + 1)

    def evaluate(theta: Floats) -> Point:
        terms, jacobian = parts(theta)
        gaps, slopes = terms.sum(axis=0) / scale, jacobian / scale[:, None]
        value = -1 - gaps @ gaps / 2 if problem.allows(theta) else np.nan
        return Point(theta, value, -slopes.T @ gaps, -slopes.T @ slopes)

    first = _start(problem, start, lambda theta: evaluate(theta).value)
    top = climb(evaluate, first, problem.model.parameters)
    if top.value < -1 - 1e-12:
        raise ConvergenceError("No values of the parameters match the moments of these data.")
    return top.theta


class _Squares:
    """Σ w r² + penalty. `penalty` gives its value, its gradient and its Hessian."""

    def __init__(
        self, problem: Problem, residuals: Generated, jacobian: Generated, penalty: Generated | None
    ) -> None:
        self._problem, self._penalty = problem, penalty and problem.at(penalty)
        self._residuals, self._jacobian = problem.at(residuals), problem.at(jacobian)

    def solved(self, start: Floats, *, linear: bool) -> Floats:
        names = self._problem.model.parameters
        if self._penalty:
            return climb(self._point, start, names).theta
        r, w = self._residuals(start)
        weights = None if np.ndim(w) == 0 else w
        if linear:
            return ols(self._design(start), r, False, weights=weights, names=names).coef
        return nonlinear(
            lambda theta: self._residuals(theta)[0],
            lambda theta: -self._design(theta),
            start,
            names=names,
            weights=weights,
        ).coef

    def cov(self, theta: Floats) -> Floats:
        """s²(J′WJ)⁻¹; with a penalty, the sandwich, on the effective degrees of freedom."""
        r, w = self._residuals(theta)
        q, triangle = np.linalg.qr(self._design(theta) * np.reshape(np.sqrt(w), (-1, 1)))
        if self._penalty:
            root = np.linalg.solve(-self._point(theta).hessian / 2, triangle.T)
        else:
            root = np.linalg.inv(triangle)
        hat = triangle @ root
        freedom = len(q) - np.trace(2 * hat - hat @ hat)
        return np.sum(w * r * r) / freedom * root @ root.T if freedom > 1e-6 else _unknown(theta)

    def _design(self, theta: Floats) -> Floats:
        return self._problem.per_row(self._jacobian(theta))

    def _point(self, theta: Floats) -> Point:
        assert self._penalty
        (r, w), design = self._residuals(theta), self._design(theta)
        value, gradient, hessian = self._penalty(theta)
        weighted = 2 * design.T * w
        curvature = -weighted @ design - hessian
        return Point(theta, -np.sum(w * r * r) - value, weighted @ r - gradient, curvature)


def _start(problem: Problem, start: Start, merit: Callable[[Floats], float]) -> Floats:
    """The caller's start, or the best found by trying one parameter at a time on a few rows."""
    if start is not None:
        return problem.start(start)

    def best_of(trials: Iterable[Floats]) -> Floats:
        rated = [(value, theta) for theta in trials if np.isfinite(value := merit(theta))]
        for _, theta in sorted(rated, key=lambda pair: -pair[0]):
            if problem.allows(theta, rows=1) and problem.allows(theta):
                return theta
        names = listed(problem.model.parameters)
        raise NumericError(f"No starting values were found. Pass `start`, with values of {names}.")

    sample, count = problem.sample()[0], len(problem.model.parameters)
    low, middle, high = np.percentile(sample, [0, 50, 100])
    levels = [0.5, 0.0, middle, 2 * high - low, low - (high - low) / 8, low / 2, 2.0, 0.01]
    corners = product(levels, repeat=count) if count <= 3 else ([v] * count for v in levels)
    best = best_of(map(np.array, corners))
    sizes = [sign * 10.0**k for k in range(-6, 7) for sign in (1, -1)]
    for _ in range(2):
        before = best
        for at in range(count):
            trials = np.tile(best, (len(sizes) + 1, 1))
            trials[1:, at] = sizes
            best = best_of(trials)
        if (best == before).all():
            break
    return best


def _scaled(square: Floats) -> Floats:
    scale = np.sqrt(np.abs(square.diagonal()))
    return np.asarray(square / scale / scale[:, None])


def condition(matrix: Any) -> float:
    scaled = _scaled(np.atleast_2d(matrix))
    return float(np.linalg.cond(scaled)) if np.isfinite(scaled).all() else np.inf


def _unknown(theta: Floats) -> Floats:
    return np.full((len(theta), len(theta)), np.nan)


def _inverse(information: Any) -> Floats:
    """NaN in the rows and columns of the parameters that have no information."""
    matrix = np.atleast_2d(information).astype(float)
    cov, diagonal = _unknown(matrix), matrix.diagonal()
    known = np.isfinite(diagonal) & (diagonal > 0)
    block, scale = np.ix_(known, known), np.sqrt(np.outer(diagonal[known], diagonal[known]))
    with suppress(np.linalg.LinAlgError):
        cov[block] = np.linalg.inv(matrix[block] / scale) / scale
    return cov

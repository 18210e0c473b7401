"""Maximum likelihood for the logistic models: blocked passes over the rows, for the Newton loop."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Protocol

import numpy as np

from numeric.basis import Basis, sample_rows
from numeric.cholesky import factor
from numeric.errors import ConvergenceError
from numeric.extended import Extended, Values, rounded
from numeric.inputs import LARGEST, SMALLEST, Predictors, blocks
from numeric.newton import TOLERANCE, Maximum, Point, climb
from numeric.primitives import Array, gram
from numeric.separation import refuse_separated
from numeric.solver import least_squares

_BLOCK_CELLS = 2**16
_MOST_CELLS_HELD = 2**21
_SAMPLE_STRIDE = 16
_ROUGH_TOLERANCE = 1e-4
_LARGE_TOLERANCE = 1e-16  # nine digits in the standard errors, where one more pass is costly
_MOST_APPROACHES = 30


class Family(Protocol):
    """A model's formulas on one block: X holds its rows of [1, x], and y their outcomes."""

    @property
    def start(self) -> Array: ...

    @property
    def owners(self) -> Array:
        """The column of X that each parameter multiplies."""

    def to_original(self, linear: Array) -> Array:
        """The change of θ that goes with a change of the coefficients of X."""

    def score(self, X: Array, y: Array, theta: Array) -> Array:
        """The gradient alone. It only steers, so its exponentials may be in fast float32."""

    def terms(self, X: Array, y: Array, theta: Array) -> tuple[float, Array, Array]:
        """The log-likelihood, its gradient and its Hessian."""

    def margins(self, X: Array, y: Array) -> Array:
        """Rows a, such that the observed outcomes grow more likely as each a′θ grows."""


@dataclass(frozen=True, eq=False)
class _Rows:
    x: Values
    y: Array
    basis: Basis

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        return iter(self._held) if self.small else self._blocks()

    @property
    def small(self) -> bool:
        return rounded(self.x).size <= _MOST_CELLS_HELD

    @cached_property
    def _held(self) -> list[tuple[Array, Array]]:
        return list(self._blocks())

    def _blocks(self) -> Iterator[tuple[Array, Array]]:
        for rows in blocks(len(self.y), self._block_rows):
            yield self.basis.columns(self.x[rows]), self.y[rows]

    def as_given(self) -> Iterator[tuple[Array, Array]]:
        """Blocks of [1, x] in one reused buffer: half the work of putting them in the basis."""
        x, first = rounded(self.x), int(self.basis.intercept)
        buffer = np.ones_like(x, shape=(min(len(x), self._block_rows), first + x.shape[1]))
        for rows in blocks(len(x), self._block_rows):
            y = self.y[rows]
            buffer[: len(y), first:] = x[rows]
            yield buffer[: len(y)], y

    @property
    def _block_rows(self) -> int:
        return max(512, _BLOCK_CELLS // (self.x.shape[1] + 4))


def _evaluator(family: Family, rows: Iterable[tuple[Array, Array]]) -> Callable[[Array], Point]:
    def evaluate(theta: Array) -> Point:
        parts = (family.terms(X, y, theta) for X, y in rows)
        value, score, hessian = next(parts)
        for more_value, more_score, more_hessian in parts:
            value, score, hessian = value + more_value, score + more_score, hessian + more_hessian
        return Point(theta, float(value), score, hessian)

    return evaluate


def maximum_likelihood(
    family: Family, model: Predictors, y: Array, names: tuple[str, ...], response: str
) -> tuple[Maximum, Basis]:
    """The maximum, in the coordinates of the basis that comes with it."""
    rows = _Rows(model.x, y, _basis(model, response))

    @cache
    def look_for_separation() -> None:
        _refuse_separated(family, model, y, response)

    try:
        start = _warm_start(family, rows, names)
        tolerance = TOLERANCE if start is None else _LARGE_TOLERANCE
        start = family.start if start is None else start
        maximum = climb(_evaluator(family, rows), start, names, look_for_separation, tolerance)
    except ConvergenceError:
        model.require_finite()
        look_for_separation()
        raise
    return maximum, rows.basis


def _warm_start(family: Family, rows: _Rows, names: tuple[str, ...]) -> Array | None:
    """For many rows, a start so close that Newton's method needs one Hessian of them all."""

    def give_up() -> None:
        raise ConvergenceError

    start = family.start
    if len(rows.y) < _SAMPLE_STRIDE * max(256, 20 * len(start)):
        return None
    sample = _Rows(rows.x[::_SAMPLE_STRIDE], rows.y[::_SAMPLE_STRIDE], rows.basis)
    try:
        rough = climb(_evaluator(family, sample), start, names, give_up, _ROUGH_TOLERANCE)
    except ConvergenceError:
        return None
    return _approach(family, rows, rough)


@np.errstate(all="ignore")
def _approach(family: Family, rows: _Rows, rough: Maximum) -> Array:
    """Steps on gradients alone, with the sample's curvature corrected along the way (BFGS)."""
    back = family.to_original(rows.basis.to_original())
    inverse, enough = (
        rough.cov / _SAMPLE_STRIDE,
        _LARGE_TOLERANCE * abs(rough.value) * _SAMPLE_STRIDE,
    )

    def score_at(theta: Array) -> Array:
        if rows.small:
            return np.asarray(sum(family.score(X, y, theta) for X, y in rows))
        coef = back @ theta
        return np.asarray(back.T @ sum(family.score(X, y, coef) for X, y in rows.as_given()))

    theta, score = rough.theta, score_at(rough.theta)
    for _ in range(_MOST_APPROACHES):
        step = inverse @ score
        next_score = score_at(theta + step)
        gain, next_gain = score @ step, next_score @ inverse @ next_score
        if not next_gain < gain / 2:
            break
        change = score - next_score
        across = np.eye(len(step)) - np.outer(step, change) / (step @ change)
        inverse = across @ inverse @ across.T + np.outer(step, step) / (step @ change)
        theta, score = theta + step, next_score
        if next_gain * (next_gain / gain) < enough / 4:  # what will be left after one more step
            return np.asarray(theta + inverse @ score)
    return theta


def _median_basis(model: Predictors, sample: Values) -> Basis:
    """Medians, because a far outlier has no weight in the fit and must not move the centre."""
    middle = np.sort(rounded(sample), axis=0)[len(sample) // 2]
    return Basis(model.intercept, middle if model.intercept else np.zeros(len(middle)))


@np.errstate(all="ignore")
def _basis(model: Predictors, response: str) -> Basis:
    """Shifted columns if a sample shows them to be far from collinear; else orthonormal ones."""
    sample = model.x[sample_rows(len(model.x), max(256, 10 * len(model.terms)))]
    basis = _median_basis(model, sample)
    X = basis.columns(sample)
    products = gram(X)
    squares = products.diagonal()[int(model.intercept) :] / len(X)
    in_range = (squares > np.maximum(SMALLEST**2, 1e-22 * basis.shift**2)) & (squares < LARGEST**2)
    if in_range.all() and factor(products, 1e3):
        return basis
    basis = least_squares(model, np.arange(len(model.x)) % 2.0, None, response).basis
    if not model.intercept or basis.root is None:
        return basis
    # The first column stays a column of ones, and no other takes a share of it.
    root = Extended.of(basis.root)
    for part, corner in ((root.high, 1), (root.low, 0)):
        part[0], part[0, 0] = 0, corner
    return replace(basis, root=root if isinstance(basis.root, Extended) else root.high)


def _refuse_separated(family: Family, model: Predictors, y: Array, response: str) -> None:
    sample = model.x[sample_rows(len(y), 4096)]
    basis = _median_basis(model, sample)
    # Each column is put in units of its typical deviation, which outliers do not inflate.
    sizes = [np.median(c[c > 0]) if c.any() else 1 for c in np.abs(basis.columns(sample)).T]
    rows = _Rows(model.x, y, basis)
    # A multinomial row has a margin for each other class, so blocks are cut down further.
    step = max(1, _MOST_CELLS_HELD * len(sizes) // len(family.owners) ** 2)

    def margins() -> Iterator[Array]:
        for X, outcomes in rows:
            for part in blocks(len(X), step):
                yield family.margins(X[part] / sizes, outcomes[part])

    refuse_separated(margins, family.owners - model.intercept, model.names, response)

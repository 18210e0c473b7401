"""Maximum likelihood for the logistic models: blocked passes over the rows, for the Newton loop."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Protocol

import numpy as np

from numeric.basis import Basis, sample_rows
from numeric.cholesky import factor
from numeric.errors import ConvergenceError
from numeric.extended import Extended, Values, rounded
from numeric.inputs import LARGEST, SMALLEST, Predictors, blocks
from numeric.newton import Maximum, Point, climb
from numeric.primitives import Array
from numeric.separation import refuse_separated
from numeric.solver import least_squares

_BLOCK_CELLS = 2**16
_MOST_CELLS_HELD = 2**21
_WARM_UP_STRIDE = 16


class Family(Protocol):
    """A model's formulas on one block: X holds its rows of [1, x], and y their outcomes."""

    @property
    def start(self) -> Array: ...

    @property
    def owners(self) -> Array:
        """The column of X that each parameter multiplies."""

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
        return iter(self._held) if rounded(self.x).size <= _MOST_CELLS_HELD else self._blocks()

    @cached_property
    def _held(self) -> list[tuple[Array, Array]]:
        return list(self._blocks())

    def _blocks(self) -> Iterator[tuple[Array, Array]]:
        n, p = self.x.shape
        for rows in blocks(n, max(512, _BLOCK_CELLS // (p + 8))):
            yield self.basis.columns(self.x[rows]), self.y[rows]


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

    evaluate = _evaluator(family, rows)
    try:
        maximum = climb(evaluate, _warm_start(family, rows, names), names, look_for_separation)
    except ConvergenceError:
        model.require_finite()
        look_for_separation()
        raise
    return maximum, rows.basis


def _warm_start(family: Family, rows: _Rows, names: tuple[str, ...]) -> Array:
    """The fit to every 16th row, where they are enough to land near the answer."""

    def give_up() -> None:
        raise ConvergenceError

    start = family.start
    if len(rows.y) >= _WARM_UP_STRIDE * max(256, 30 * len(start)):
        some = _Rows(rows.x[::_WARM_UP_STRIDE], rows.y[::_WARM_UP_STRIDE], rows.basis)
        with suppress(ConvergenceError):
            return climb(
                _evaluator(family, some), _warm_start(family, some, names), names, give_up
            ).theta
    return start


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
    products = X.T @ X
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
    refuse_separated(
        lambda: (family.margins(X / sizes, outcomes) for X, outcomes in rows),
        family.owners - model.intercept,
        model.names,
        response,
    )

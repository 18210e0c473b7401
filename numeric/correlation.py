"""Association between columns of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs, tails
from numeric.errors import InputError
from numeric.generated import correlation_test, definitions, fisher_z, t_and_f
from numeric.generated import pearson as formulas
from numeric.inference import NAN, TestResult, interval
from numeric.inputs import Predictors
from numeric.primitives import Array
from numeric.products import shifted_products
from numeric.solver import least_squares


@dataclass(frozen=True)
class Correlation:
    """A coefficient with its t test. At ±1, t is infinite, and it and p are left undefined."""

    name: str
    value: float
    t: float
    p: float
    n: int
    topics: tuple[str, ...]

    @property
    def df(self) -> int:
        return self.n - 2

    def conf_int(self, level: float = 0.95) -> Array:
        """Fisher's interval, (low, high)."""
        return np.asarray(fisher_z.correlation(interval(*self._z(), level, None)))

    def fisher_z_test(self, rho: float = 0) -> TestResult:
        """Test that the population's correlation is rho."""
        if not -1 < rho < 1:
            raise InputError(f"The correlation to test must lie between −1 and 1, not {rho}.")
        z, se = self._z()
        statistic = float(t_and_f.pivot(z, fisher_z.z(rho), se))
        p = float(tails.two_sided(statistic, None))
        return TestResult("Fisher's z", statistic, p, topics=("fisher-z",))

    def _z(self) -> tuple[float, float]:
        if self.n < 4 or abs(self.value) == 1:
            return NAN, NAN
        return fisher_z.z(self.value), fisher_z.standard_error(self.n)


def _pair(x: ArrayLike, y: ArrayLike, names: Sequence[str]) -> tuple[Array, Array]:
    first = inputs.column(x, names[0])
    second = inputs.column(y, names[1], len(first))
    inputs.require_rows(len(first), 3, "a test of correlation")
    return first, second


def pearson(x: ArrayLike, y: ArrayLike, *, names: Sequence[str] = ("x", "y")) -> Correlation:
    first, second = _pair(x, y, names)
    for values, name in zip((first, second), names, strict=True):
        inputs.require_varying(values, name, "correlation")
    # The line's SSE gives 1 − r² without cancellation, and tells a perfect fit from a close one.
    line = least_squares(Predictors(first[:, None], (names[0],), True), second, None, names[1])
    (s_xx, s_xy), (_, s_yy) = line.spreads
    n, r, t = len(first), float(np.sign(s_xy)), NAN
    if line.sse:
        r = float(np.clip(formulas.correlation(s_xy, s_xx, s_yy), -1, 1))
        t = float(correlation_test.t_statistic(r, line.sse / s_yy, n))
    p = float(tails.two_sided(t, n - 2))
    return Correlation("Pearson's r", r, t, p, n, ("pearson", "correlation-test", "fisher-z"))


def mean_ranks(values: Array) -> Array:
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((sizes.cumsum() - (sizes - 1) / 2)[group])


def spearman(x: ArrayLike, y: ArrayLike, *, names: Sequence[str] = ("x", "y")) -> Correlation:
    """Pearson's r on mean ranks, with p from the t approximation."""
    first, second = _pair(x, y, names)
    on_ranks = pearson(mean_ranks(first), mean_ranks(second), names=names)
    return replace(on_ranks, name="Spearman's ρ", topics=("spearman", *on_ranks.topics))


def point_biserial(
    group: ArrayLike, y: ArrayLike, *, names: Sequence[str] = ("group", "y")
) -> Correlation:
    """Positive when the group whose label sorts second has the higher mean."""
    codes, labels = inputs.coded(group, names[0])
    if len(labels) != 2:
        raise InputError(f"'{names[0]}' must have two distinct values, but it has {len(labels)}.")
    on_codes = pearson(codes, y, names=names)
    return replace(on_codes, name="Point-biserial r", topics=("point-biserial", *on_codes.topics))


def _spreads(columns: Predictors) -> Array:
    """Centred sums of squares and products."""
    x, n = inputs.floats(columns.x, "x"), len(columns.x)
    inputs.require_rows(n, 2, "a covariance")
    columns.require_finite()
    for size, name in zip(np.maximum(x.max(axis=0), -x.min(axis=0)), columns.names, strict=True):
        inputs.require_in_range(size, name)
    products = shifted_products(x, np.zeros(n), None, np.append(x.mean(axis=0), 0))
    sums = products[0, 1:-1]
    return np.asarray(products[1:-1, 1:-1] - np.outer(sums, sums) / n)


def covariance_matrix(x: ArrayLike, *, names: Sequence[str] | None = None) -> Array:
    """Of the columns of x, with divisor n − 1."""
    columns = inputs.predictors(x, names)
    return np.asarray(definitions.sample_covariance(_spreads(columns), len(columns.x)))


def correlation_matrix(x: ArrayLike, *, names: Sequence[str] | None = None) -> Array:
    columns = inputs.predictors(x, names)
    spreads = _spreads(columns)
    for values, name in zip(inputs.floats(columns.x, "x").T, columns.names, strict=True):
        inputs.require_varying(values, name, "correlation")
    squares = spreads.diagonal()
    matrix = np.clip(formulas.correlation(spreads, squares, squares[:, None]), -1, 1)
    np.fill_diagonal(matrix, 1)
    return np.asarray(matrix)

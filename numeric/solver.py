"""Linear least squares: in float64 where an error estimate allows it, and otherwise exactly.

The normal equations square the condition number. The fast path accepts that only when it leaves
about 13 digits; the exact path forms them without rounding and solves them in 120 digits.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Context, localcontext

import numpy as np

from numeric.basis import Basis, by_blocks, sample_rows, unshifted
from numeric.cholesky import Factor, decimal_factor, factor
from numeric.errors import CollinearityError, listed
from numeric.extended import Extended, Values, less, rounded
from numeric.generated import (
    anova_identity,
    collinearity,
    error_variance,
    normal_equations,
    ols_covariance,
    sse_minimization,
    weighted_least_squares,
)
from numeric.inputs import COMPUTED_ULPS, LARGEST, SMALLEST, Predictors, blocks
from numeric.primitives import EPSILON, Array, Value
from numeric.products import decimals, exact_products, shifted_products

_ROUNDING = 2 * EPSILON  # the relative error taken for a cross product
_TOLERANCE = 1e-13
_TOLERANCE_WHEN_LARGE = 1e-11  # where the exact path would take more than about 0.1 s
_WORST_FLOAT_BASIS = 1e6  # the condition up to which leverage keeps 13 digits in float64


@dataclass(frozen=True, eq=False)
class Solution:
    coef: Array
    cov: Array
    sse: float  # 0 if the residuals are no larger than the rounding of the data
    effects: Array  # the coordinates of y along the orthonormalised predictors
    root: Array  # of the inverse of the shifted columns' cross products
    basis: Basis
    y_shift: float
    shifted_coef: Values  # of y − y_shift on the shifted columns; Extended from the exact path
    products: Array  # of the shifted columns and y

    @property
    def means(self) -> Array:
        """Of x and y, in a model with an intercept."""
        shift = np.append(self.basis.shift, self.y_shift)
        return np.asarray(shift + self.products[0, 1:] / self.products[0, 0])

    @property
    def spreads(self) -> Array:
        """The sums of squares and products of x and y, centred if there is an intercept."""
        if not self.basis.intercept:
            return self.products
        sums = self.products[0, 1:]
        return np.asarray(self.products[1:, 1:] - np.outer(sums, sums / self.products[0, 0]))

    @property
    def vif(self) -> Array:
        inverse_diagonal = (self.root[int(self.basis.intercept) :] ** 2).sum(axis=1)
        squares = self.spreads.diagonal()[:-1]
        return np.asarray(collinearity.variance_inflation(squares, inverse_diagonal))

    def fitted(self, x: Values) -> Array:
        def compute(rows: slice) -> Array:
            shifted = anova_identity.fitted(self._shifted(x[rows]), self.shifted_coef)
            return rounded(shifted + self.y_shift)

        return by_blocks(len(x), compute)

    def residuals(self, x: Values, y: Values) -> Array:
        def compute(rows: slice) -> Array:
            X = self._shifted(x[rows])
            exact = isinstance(X, Extended)
            shifted = Extended.of(y[rows]) - self.y_shift if exact else less(y[rows], self.y_shift)
            return rounded(normal_equations.residuals(shifted, X, self.shifted_coef))

        return by_blocks(len(x), compute)

    def _shifted(self, x: Values) -> Values:
        return self.basis.shifted(x, extended=isinstance(self.shifted_coef, Extended))


@np.errstate(all="ignore")
def least_squares(model: Predictors, y: Values, weights: Array | None, response: str) -> Solution:
    return _fast(model, y, weights) or _exact(model, y, weights, response)


def _fast(model: Predictors, y: Values, weights: Array | None) -> Solution | None:
    n, p = model.x.shape
    k = p + model.intercept
    large = n * k * (k + 100) + 5000 * k**3 > 2e8  # the exact path's cost, in half nanoseconds
    tolerance = _TOLERANCE_WHEN_LARGE if large else _TOLERANCE
    shift = np.zeros(p + 1)
    if model.intercept:
        rows = sample_rows(n, 256)
        sample = rounded(model.x)[rows]
        shares = np.full(len(sample), 1 / len(sample))
        shift[:-1], shift[-1] = shares @ sample, shares @ rounded(y)[rows]
    line = None
    if p == 1 and model.intercept and weights is None:
        products, line = _line(model.x[:, 0], y, shift)
    else:
        products = shifted_products(model.x, y, weights, shift)
    total = products[0, 0]
    if not model.intercept:
        products = products[1:, 1:]
    squares = products.diagonal()
    found = factor(products[:-1, :-1], tolerance / _ROUNDING)
    # Near the rounding of the stored values, only the exact path can tell what is noise.
    offsets = total * shift**2
    too_small = squares[k - p :] <= SMALLEST**2 * n + 1e-22 * offsets
    if (
        n == k
        or found is None
        or np.count_nonzero(too_small)
        or not sum(squares.tolist()) < LARGEST**2
    ):
        return None
    b = normal_equations.coefficients(products[:-1, -1], found.solve) if line is None else line
    sse = anova_identity.error_sum_from_products(products[-1, -1], b, products[:-1, -1])
    # The squared size of what cancels in the residuals: in the shifted columns, and the shifts.
    b_squared = b * b
    size = b_squared @ squares[:-1] + squares[-1]
    offset = b_squared[k - p :] @ offsets[:-1] + offsets[-1]
    if not sse > size * (_ROUNDING / tolerance) ** 2 + 1e-24 * offset:
        return None
    solution = _solution(products, found, b, sse, shift, n)
    if _ROUNDING * size > tolerance * sse:
        e = solution.residuals(model.x, y)
        e = e if weights is None else weighted_least_squares.weighted(e, weights)
        solution = _solution(products, found, b, anova_identity.error_sum(e), shift, n)
    if line is not None:
        x_bar, y_bar = solution.means
        solution.coef[0] = sse_minimization.intercept(y_bar, b[1], x_bar)

    # The squared errors of the coefficients, in units of the rounding of a cross product.
    errors = (solution.basis.to_original() @ found.root.T) ** 2 @ (squares[:-1] * size)
    errors[0] += offset / total
    # A coefficient lost in its own standard error is judged against that, not against itself.
    scales = np.maximum(
        solution.coef**2, solution.cov.diagonal() * (n if large else max(1, n / 1000))
    )
    accurate = errors <= (tolerance / _ROUNDING) ** 2 * scales
    return solution if np.count_nonzero(accurate) == k else None


def _line(x: Values, y: Values, shift: Array) -> tuple[Array, Array]:
    """The cross products of the shifted [1, x, y] and the coefficients, by way of S_xx and S_xy."""
    n = len(x)

    def shifted() -> Iterator[tuple[Array, Array]]:
        return ((less(x[rows], shift[0]), less(y[rows], shift[1])) for rows in blocks(n, 8192))

    x_bar, y_bar = np.sum([(u.sum(), v.sum()) for u, v in shifted()], axis=0) / n
    s_xx = s_xy = s_yy = 0
    for u, v in shifted():
        s_xx += sse_minimization.s_xx(u, x_bar)
        s_xy += sse_minimization.s_xy(u, v, x_bar, y_bar)
        s_yy += sse_minimization.s_xx(v, y_bar)
    b_1 = sse_minimization.slope(s_xy, s_xx)
    means = np.array([1, x_bar, y_bar])
    products = n * means[:, None] * means
    products[1:, 1:] += [[s_xx, s_xy], [s_xy, s_yy]]
    return products, np.array([sse_minimization.intercept(y_bar, b_1, x_bar), b_1])


def _exact(model: Predictors, y: Values, weights: Array | None, response: str) -> Solution:
    model.require_finite()
    first = int(not model.intercept)
    with localcontext(Context(prec=120)):
        exact = exact_products(model.x, y, weights, (*model.names, response))
        products = exact.matrix[first:, first:]
        stored_sizes = np.sqrt(products.diagonal().astype(float))
        shift = decimals(np.zeros(len(model.names) + 1))
        if model.intercept:
            shift = decimals((products[0, 1:] / products[0, 0]).astype(float))
            products[1:] -= np.outer(shift, products[0])
            products[:, 1:] -= np.outer(products[:, 0], shift)
        sizes = np.sqrt(np.abs(products.diagonal().astype(float)))

        def dependence(j: int, shifted_coef: Array, left_over: Value) -> Array | None:
            """The earlier columns that column j is made of, if it is to within rounding."""
            coef = shifted_coef
            if model.intercept and j:
                coef = unshifted(shifted_coef, shift[: j - 1])
                coef[0] += shift[j - 1]
            multiples = np.append(np.abs(coef.astype(float)), 1)
            terms = multiples * stored_sizes[: j + 1]
            # What rounding could leave: of the stored values, and above all of column j, which
            # may have been computed; of arithmetic on exact ones; and of the cross products.
            inexact = terms * ~exact.unrounded[first:][: j + 1]
            noise = EPSILON * (2 * inexact.sum() + COMPUTED_ULPS * inexact[j])
            noise += min(16 * EPSILON * terms.sum(), 1e-12 * sizes[j]) + 1e-28 * terms.sum()
            if float(left_over) > noise**2:
                return None
            return np.flatnonzero(multiples[:j] * sizes[:j] > max(10 * noise, 1e-8 * sizes[j]))

        def refuse_collinear(j: int, shifted_coef: Array, left_over: Value) -> None:
            if (earlier := dependence(j, shifted_coef, left_over)) is not None:
                raise _collinear(model, j, earlier)

        found = decimal_factor(products[:-1, :-1], refuse_collinear)
        b = normal_equations.coefficients(products[:-1, -1], found.solve)
        sse = anova_identity.error_sum_from_products(products[-1, -1], b, products[:-1, -1])
        needed = dependence(len(b), b, sse)
        if needed is not None:
            sse *= 0
        solution = _solution(products, found, b, sse, shift, len(y))
        if needed is not None and not (needed >= int(model.intercept)).any():
            solution = replace(solution, effects=solution.effects * 0)  # a constant response
        if found.condition > _WORST_FLOAT_BASIS:
            solution = replace(solution, basis=replace(solution.basis, root=_extended(found.root)))
        return replace(solution, shifted_coef=_extended(b))


def _extended(values: Array) -> Extended:
    high = values.astype(float)
    return Extended(high, (values - decimals(high)).astype(float))


def _solution(
    products: Array, found: Factor, b: Array, sse: Value, shift: Array, n: int
) -> Solution:
    """Everything that follows from the factor, in floats or in Decimals, rounded at the end."""
    k = len(b)
    first = k - (len(shift) - 1)  # 1 with an intercept
    mse = error_variance.mean_square_error(sse, n, k) if n > k else type(sse)("nan")
    coef, cov = b, ols_covariance.covariance(mse, np.eye(k, dtype=b.dtype), found.solve)
    if first:
        coef = unshifted(b, shift[:-1])
        coef[0] += shift[-1]
        cov[0] -= shift[:-1] @ cov[1:]
        cov[:, 0] -= cov[:, 1:] @ shift[:-1]
    root = np.asarray(found.root, float)
    return Solution(
        coef=np.asarray(coef, float),
        cov=np.asarray(cov, float),
        sse=float(sse),
        effects=np.asarray(products[:-1, -1] @ found.root[:, first:], float),
        root=root,
        basis=Basis(bool(first), np.asarray(shift[:-1], float), root),
        y_shift=float(shift[-1]),
        shifted_coef=np.asarray(b, float),
        products=np.asarray(products, float),
    )


def _collinear(model: Predictors, j: int, earlier: Array) -> CollinearityError:
    name = model.terms[j]
    others = [model.terms[i] for i in earlier if i or not model.intercept]
    if others:
        what = f"'{name}' is a linear function of {listed(others)}"
        advice = "so their coefficients cannot be told apart. Drop one of them."
    elif model.intercept:
        what, advice = f"'{name}' is constant", "so it repeats the intercept. Drop it."
    else:
        what, advice = f"'{name}' is 0 in every row", "so it has no coefficient. Drop it."
    return CollinearityError(f"Collinear columns: {what}, {advice}", [*others, name])

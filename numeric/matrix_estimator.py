"""What a generated estimator with a vector of coefficients runs on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from numeric.domain import named, numbers, read_start
from numeric.errors import CollinearityError, ConvergenceError, NumericError
from numeric.estimation import Floats, Generated, Model, Problem
from numeric.estimators import SAFE_CONDITION, WORST_CONDITION, condition
from numeric.fitters.linear import ols
from numeric.newton import Point, climb

_COLLINEAR = "The columns of the design are collinear or nearly so. Drop one, or centre them."
# A column depends on those before it if no more than this share of its length is its own.
_DEPENDENT = 1e-11


class VectorEstimates(dict[str, Any]):
    """Estimates by name, the first of them a vector. `cov` has its entries first."""

    def __init__(self, estimates: Mapping[str, Any], cov: Floats) -> None:
        super().__init__(estimates)
        self.cov = cov

    @property
    def se(self) -> dict[str, Any]:
        errors, (vector, *others) = np.sqrt(self.cov.diagonal()), self
        size = len(self[vector])
        return {vector: errors[:size], **dict(zip(others, errors[size:].tolist(), strict=True))}


@np.errstate(all="ignore")
def solved(
    name: str,
    data: Any,
    shapes: Mapping[str, Sequence[str]],
    solution: Generated,
    spread: Generated,
    *,
    plain: bool,
) -> VectorEstimates:
    """`shapes` names the size of each axis. A `plain` model has no weights and no penalty."""
    inputs = [numbers(key, named(data, key, "The data have")) for key in shapes]
    sizes: dict[str, int] = {}
    for (key, axes), value in zip(shapes.items(), inputs, strict=True):
        lengths = zip(axes, value.shape, strict=False)
        if value.ndim != len(axes) or any(sizes.setdefault(a, size) != size for a, size in lengths):
            wanted = " × ".join(axes) or "one number"
            raise NumericError(
                f"{key} must be {wanted}, to fit the rest; its shape is {value.shape}."
            )
    # A singular matrix is reported below, with its cause.
    estimate, hessian, design, response = solution(*inputs, solve=_solved_or_nan)
    if plain and condition(hessian) > SAFE_CONDITION:
        fit = ols(design, response, intercept=False)
        return VectorEstimates({name: fit.coef}, fit.cov)
    if condition(hessian) > WORST_CONDITION:
        raise CollinearityError(_COLLINEAR)
    squares, gram = spread(*inputs, estimate)
    # With a penalty this is a sandwich, on the effective degrees of freedom.
    hat = np.linalg.solve(hessian / 2, gram)
    freedom = len(design) - np.trace(2 * hat - hat @ hat)
    variance = squares / freedom if freedom > 1e-6 else np.nan
    return VectorEstimates({name: estimate}, variance * np.linalg.solve(hessian / 2, hat.T))


@np.errstate(all="ignore")
def climbed(
    model: Model,
    design_name: str,
    data: Any,
    start: Any,
    rows: Generated,
    information: Generated,
    scale: Generated | None = None,
) -> VectorEstimates:
    """Newton's method in orthonormal columns, so that a column's level costs no digits.

    A scale, such as a variance, does not move the root of the score. It is 1 until that is found.
    """
    vector, *others = model.parameters
    inputs, ones = Problem(model, data).given, [1.0] * len(others)
    basis, triangle = _orthonormal(design_name, data, len(inputs[0]))

    def evaluate(theta: Floats) -> Point:
        eta = basis @ theta
        value, slopes, curvatures = rows(*inputs, eta, *ones)
        if model.parameter_conditions.fault(*inputs, eta, *ones):
            value = np.nan
        return Point(
            theta,
            value,
            np.broadcast_to(slopes, len(basis)) @ basis,
            (basis.T * curvatures) @ basis,
        )

    if start is None:
        levels = (0.0, 0.5, np.mean(inputs[0]), 1 / np.mean(inputs[0]))
        trials = (evaluate(level * basis.sum(axis=0)) for level in levels)
        best = max((t for t in trials if t.finite), key=lambda t: t.value, default=None)
        if best is None:
            raise NumericError(f"No starting values were found. Pass `start`, with {vector}.")
        first = best.theta
    else:
        given = named(start, vector, "The start has") if isinstance(start, Mapping) else start
        first = triangle @ read_start(given, [f"{vector}[{k}]" for k in range(len(triangle))])
    try:
        theta = climb(evaluate, first, [vector] * len(first)).theta
    except ConvergenceError:
        raise ConvergenceError(
            f"Newton's method found no maximum in {vector}. There is none if the predictors "
            "separate the outcomes; otherwise pass `start`."
        ) from None
    eta = basis @ theta
    found = [float(scale(*inputs, eta))] if scale else []
    if fault := model.parameter_conditions.fault(*inputs, eta, *found):
        raise NumericError(f"These data give no estimate inside the model, which needs {fault}.")
    weights, *own = information(*inputs, eta, *found)
    back = np.linalg.solve(triangle, np.eye(len(theta)))
    cov = np.diag([*np.zeros(len(theta)), *np.reciprocal(own)])
    cov[: len(theta), : len(theta)] = back @ np.linalg.solve((basis.T * weights) @ basis, back.T)
    estimates = (np.linalg.solve(triangle, theta), *found)
    return VectorEstimates(dict(zip(model.parameters, estimates, strict=True)), cov)


def _orthonormal(name: str, data: Any, rows: int) -> tuple[Floats, Floats]:
    design = numbers(name, named(data, name, "The data have"))
    if design.ndim != 2 or not 0 < design.shape[1] <= len(design) == rows:
        raise NumericError(
            f"{name} must be a matrix with {rows} rows, and at most as many columns; its shape is "
            f"{design.shape}."
        )
    basis, triangle = np.linalg.qr(design)
    if (np.abs(triangle.diagonal()) <= _DEPENDENT * np.linalg.norm(triangle, axis=0)).any():
        raise CollinearityError(_COLLINEAR)
    return basis, triangle


def _solved_or_nan(matrix: Floats, right: Floats) -> Floats:
    try:
        return np.asarray(np.linalg.solve(matrix, right))
    except np.linalg.LinAlgError:
        return np.full(np.shape(right), np.nan)

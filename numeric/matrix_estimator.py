"""What a generated estimator for y = Xβ runs on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from numeric.domain import named, numbers
from numeric.errors import CollinearityError, NumericError
from numeric.estimation import Floats, Generated
from numeric.estimators import SAFE_CONDITION, WORST_CONDITION, condition
from numeric.fitters.linear import ols


def solved(
    name: str, data: Any, shapes: Mapping[str, Sequence[str]], solution: Generated, *, plain: bool
) -> dict[str, Floats]:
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
        return {name: ols(design, response, intercept=False).coef}
    if condition(hessian) > WORST_CONDITION:
        raise CollinearityError(
            "The columns of the design are collinear or nearly so. Drop one, or centre them."
        )
    return {name: estimate}


def _solved_or_nan(matrix: Floats, right: Floats) -> Floats:
    try:
        return np.asarray(np.linalg.solve(matrix, right))
    except np.linalg.LinAlgError:
        return np.full(np.shape(right), np.nan)

"""Factoring a positive definite matrix once, to solve with it many times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from numeric.primitives import Array, Value


@dataclass(frozen=True, eq=False)
class Factor:
    """An upper triangular `root` with root′·G·root = I. For G = X′X, X·root is orthonormal."""

    root: Array
    # The largest G_jj (G⁻¹)_jj: how much a solve magnifies rounding, whatever the units.
    condition: float

    def solve(self, right: Value) -> Value:
        return self.root @ (self.root.T @ right)


def _with_condition(root: Array, matrix: Array) -> Factor:
    return Factor(root, float((np.vecdot(root, root) * matrix.diagonal()).max()))


def factor(matrix: Array, worst_condition: float) -> Factor | None:
    """None unless the matrix is positive definite and no worse conditioned than allowed."""
    try:
        found = _with_condition(np.linalg.inv(np.linalg.cholesky(matrix).T), matrix)
    except np.linalg.LinAlgError:
        return None
    return found if found.condition <= worst_condition else None


def decimal_factor(matrix: Array, inspect: Callable[[int, Array, Value], None]) -> Factor:
    """The same for Decimals, a column at a time.

    `inspect` sees each column's index, its coefficients on the earlier columns and its residual
    sum of squares, and must raise if that is too small to divide by.
    """
    root = matrix * 0
    for j in range(len(matrix)):
        along = matrix[:j, j] @ root[:j, :j]
        coefficients = root[:j, :j] @ along
        left_over = matrix[j, j] - along @ along
        inspect(j, coefficients, left_over)
        root[:j, j] = -coefficients / left_over.sqrt()
        root[j, j] = 1 / left_over.sqrt()
    return _with_condition(root, matrix)

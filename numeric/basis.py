"""The coordinates that fits work in: columns shifted to their centre, then made orthonormal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from numeric.extended import Extended, Values, less, rounded
from numeric.inputs import blocks
from numeric.primitives import Array


def sample_rows(n: int, wanted: int) -> slice:
    """Evenly spaced rows: all of them, or at least as many as wanted."""
    return slice(None, None, max(1, n // wanted))


def by_blocks(n: int, compute: Callable[[slice], Array]) -> Array:
    return np.concatenate([compute(rows) for rows in blocks(n)])


@dataclass(frozen=True, eq=False)
class Basis:
    intercept: bool
    shift: Array  # zeros without an intercept
    # Makes the shifted columns orthonormal; Extended where float64 would lose digits in doing so.
    root: Values | None = None

    def shifted(self, x: Values, extended: bool = False) -> Values:
        """[1, x − shift], or x without an intercept."""
        if extended:
            ones = np.ones((len(x), int(self.intercept)))
            return Extended.column_stack([ones, Extended.of(x) - self.shift])
        # Each column is contiguous, so that scaling the rows is fast.
        block = np.empty((x.shape[1] + self.intercept, len(x)))
        block[: int(self.intercept)] = 1
        less(x, self.shift, out=block[int(self.intercept) :].T)
        return block.T

    def columns(self, x: Values) -> Array:
        """The rows of x in these coordinates."""
        if isinstance(self.root, Extended):
            return (Extended.of(self.shifted(x, extended=True)) @ self.root).high
        block = rounded(self.shifted(x))
        return block if self.root is None else (self.root.T @ block.T).T

    def to_original(self) -> Array:
        """The matrix that turns coefficients in these coordinates into those of [1, x]."""
        matrix = (
            np.eye(len(self.shift) + self.intercept) if self.root is None else rounded(self.root)
        )
        return unshifted(matrix, self.shift) if self.intercept else matrix


def unshifted(coefficients: Array, shift: Array) -> Array:
    """Coefficients of [1, x − shift], along the first axis, as coefficients of [1, x]."""
    result = coefficients.copy()
    result[0] -= shift @ coefficients[1:]
    return result

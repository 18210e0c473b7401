"""What generated formulas may call besides NumPy: functions that keep their digits in the tails."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# One formula serves floats, arrays of floats, arrays of Decimals and Extended arrays.
Value: TypeAlias = Any
Solve: TypeAlias = Callable[[Value], Value]

EPSILON = float(np.finfo(float).eps)
_LARGEST_UNTHREADED = 400_000


@np.errstate(over="ignore")
def expit(x: Value) -> Value:
    """1/(1 + exp(−x))."""
    return 1 / (1 + np.exp(-x))


def log_expit(x: Value) -> Value:
    """−log(1 + exp(−x))."""
    return np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x)))


def logsumexp(x: Value) -> Value:
    """log Σ exp x, over the first axis."""
    top = np.max(x, axis=0)
    return top + np.log(np.sum(np.exp(x - top), axis=0))


def softmax(x: Value) -> Value:
    """exp x/Σ exp x, over the first axis."""
    powers = x - x.max(axis=0)
    np.exp(powers, out=powers)
    powers *= 1 / powers.sum(axis=0)
    return powers


def gram(X: Value, w: Value = None) -> Value:
    """X′diag(w)X for w ≥ 0, or X′X."""
    if w is not None:
        X = X * np.sqrt(w)[:, None]
    n, p = X.shape
    # BLAS spreads a longer product over threads, which takes a thin one up to four times as long.
    rows = max(256, _LARGEST_UNTHREADED // (p + 1) ** 2)
    total = X[:rows].T @ X[:rows]
    for start in range(rows, n, rows):
        total += X[start : start + rows].T @ X[start : start + rows]
    return total


def xlogy(x: Value, y: Value) -> Value:
    """x log y, taken as 0 where x is 0."""
    return x * np.log(np.where(x == 0, 1, y))

"""The cross products of [1, x, y], in one pass over blocks of rows: quickly, or exactly."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from numeric.extended import Extended, Values, less, rounded
from numeric.generated import weighted_least_squares
from numeric.inputs import BLOCK_ROWS, blocks, require_in_range
from numeric.primitives import Array

# Products of two 21-bit whole numbers, summed over 2¹¹ rows, fill the 53 bits of a float.
_SLICE_BITS = 21
_SLICES = 5
_BLOCKS_PER_INT64 = 512


def shifted_products(x: Values, y: Values, weights: Array | None, shift: Array) -> Array:
    """Z′WZ in float64, for Z = [1, x − shift[:-1], y − shift[-1]]."""
    n, p = x.shape
    size = min(n, BLOCK_ROWS)
    # Subtracting a tile of the same shape is twice as fast as broadcasting a short row.
    tile = np.empty_like(rounded(x)[:size])
    tile[:] = shift[:-1]
    inner, outer = np.empty_like(tile), np.ones((2, size))
    xx, xo, oo = np.zeros((p, p)), np.zeros((2, p)), np.zeros((2, 2))
    for rows in blocks(n):
        high = rounded(x)[rows]
        block = np.subtract(high, tile[: len(high)], out=inner[: len(high)])
        if isinstance(x, Extended):
            block += x.low[rows]
        ends = outer[:, : len(high)]
        ends[1] = less(y[rows], shift[-1])
        if weights is not None:
            block = weighted_least_squares.weighted(block, weights[rows, None])
            ends = weighted_least_squares.weighted(ends, weights[rows])
        xx += block.T @ block
        xo += ends @ block
        oo += ends @ ends.T
    products = np.empty((p + 2, p + 2))
    first_and_last = slice(None, None, p + 1)
    products[1:-1, 1:-1] = xx
    products[first_and_last, 1:-1] = xo
    products[1:-1, first_and_last] = xo.T
    products[first_and_last, first_and_last] = oo
    return products


@dataclass(frozen=True, eq=False)
class ExactProducts:
    matrix: Array  # of Decimals
    # Columns of whole numbers, or with digits beyond float64, owe nothing to rounding.
    unrounded: Array


def exact_products(
    x: Values, y: Values, weights: Array | None, names: tuple[str, ...]
) -> ExactProducts:
    """Z′WZ for Z = [1, x, y], with each column kept to 105 bits and no rounding after that.

    Each column is cut into slices of small whole numbers, which one matrix product multiplies
    without error. `names` are those of x and y.
    """
    n, k = len(x), x.shape[1] + 2
    sizes, whole, longer = np.zeros(k), np.ones(k, bool), np.zeros(k, bool)
    for rows in blocks(n):
        block = _columns(x[rows], y[rows])
        sizes = np.maximum(sizes, np.abs(block.high).max(axis=1))
        whole &= (block.high == np.rint(block.high)).all(axis=1)
        longer |= block.low.any(axis=1)
    for name, size in zip(names, sizes[1:], strict=True):
        require_in_range(size, name)
    unrounded = longer | (whole & (sizes < 2.0**53))
    if weights is not None:
        require_in_range(weights.max(), "weights")
        sizes = sizes * np.sqrt(weights.max())
    exponents = np.frexp(sizes)[1] + 1

    # levels[s] sums the products of slices a and b with a + b = s.
    levels = np.zeros((2 * _SLICES - 1, k, k), dtype=object)
    for stretch in blocks(n, BLOCK_ROWS * _BLOCKS_PER_INT64):
        sums = np.zeros((_SLICES * k, _SLICES * k), dtype=np.int64)
        for start in range(stretch.start, min(stretch.stop, n), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            block = _columns(x[rows], y[rows])
            if weights is not None:
                block = block * Extended.of(weights[rows]).sqrt()
            slices = _slices(block, exponents)
            sums[: len(slices), : len(slices)] += (slices @ slices.T).astype(np.int64)
        by_slice = sums.reshape(_SLICES, k, _SLICES, k)
        for a, b in np.ndindex(_SLICES, _SLICES):
            levels[a + b] += by_slice[a, :, b].astype(object)
    total = levels[0]
    for level in levels[1:]:
        total = (total << _SLICE_BITS) + level
    units = decimals(np.ldexp(1.0, exponents - _SLICES * _SLICE_BITS))
    return ExactProducts(total * np.outer(units, units), unrounded)


def decimals(values: Array) -> Array:
    return np.asarray(np.frompyfunc(Decimal, 1, 1)(values), dtype=object)


def _columns(x: Values, y: Values) -> Extended:
    """[1, x, y], transposed."""
    high, low = np.ones((x.shape[1] + 2, len(x))), np.zeros((x.shape[1] + 2, len(x)))
    for place, values in ((slice(1, -1), x), (slice(-1, None), y)):
        high[place] = rounded(values).T
        if isinstance(values, Extended):
            low[place] = values.low.T
    return Extended(high, low)


def _slices(block: Extended, exponents: Array) -> Array:
    """The leading 21 bits of every column, then the next 21, for as long as any are left."""
    scale = np.ldexp(1.0, -exponents)[:, None]
    high, *lows = [part * scale for part in (block.high, block.low)[: 1 + block.low.any()]]
    slices = np.empty((_SLICES, *high.shape))
    for count, piece in enumerate(slices, 1):
        high *= 2.0**_SLICE_BITS
        high -= np.rint(high, out=piece)
        for low in lows:
            low *= 2.0**_SLICE_BITS
            taken = np.rint(low)
            low -= taken
            piece += taken
        if not lows and not high.any():
            return slices[:count].reshape(-1, high.shape[1])
    return slices.reshape(-1, high.shape[1])

"""The cross products of [1, x, y], in one pass over blocks of rows: quickly, or exactly."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from numeric.extended import Extended, Values, less, rounded
from numeric.generated import weighted_least_squares
from numeric.inputs import BLOCK_ROWS, blocks, require_in_range
from numeric.primitives import Array, gram

# Products of two 21-bit whole numbers, summed over 2¹¹ rows, fill the 53 bits of a float.
_SLICE_BITS = 21
_SLICES = 5
_BLOCKS_PER_INT64 = 512
_WIDE = 8
_TILE_ROWS = 1792


def shifted_products(x: Values, y: Values, weights: Array | None, shift: Array) -> Array:
    """Z′WZ in float64, for Z = [1, x − shift[:-1], y − shift[-1]]."""
    n, p = x.shape
    plain = weights is None and not isinstance(x, Extended)
    if plain and n > BLOCK_ROWS and p >= _WIDE and rounded(x).flags.c_contiguous:
        return _products_by_rows(rounded(x), y, shift)
    products = np.zeros((p + 2, p + 2))
    for rows in blocks(n):
        last = less(y[rows], shift[-1])
        Z = np.empty((p + 2, len(last)))
        Z[0], Z[-1] = 1, last
        less(x[rows], shift[:-1], out=Z[1:-1].T)
        products += gram(
            (Z if weights is None else weighted_least_squares.weighted(Z, weights[rows])).T
        )
    return products


def _products_by_rows(x: Array, y: Values, shift: Array) -> Array:
    """The same for long rows that lie one after another, without turning them into columns."""
    # Subtracting a tile of the same shape is twice as fast as broadcasting a row.
    tile = np.tile(shift[:-1], (_TILE_ROWS, 1))
    buffer, ones = np.empty_like(tile), np.ones(_TILE_ROWS)
    last, p = less(y, shift[-1]), x.shape[1]
    xx, sums, xy = np.zeros((p, p)), np.zeros(p), np.zeros(p)
    for rows in blocks(len(x), _TILE_ROWS):
        m = len(last[rows])
        X = np.subtract(x[rows], tile[:m], out=buffer[:m])
        xx += gram(X)
        sums += ones[:m] @ X
        xy += last[rows] @ X
    first_row = np.concatenate([[len(x)], sums, [last.sum()]])
    last_row = np.concatenate([first_row[-1:], xy, [np.square(last, out=last).sum()]])
    return np.vstack([first_row, np.column_stack([sums, xx, xy]), last_row])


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

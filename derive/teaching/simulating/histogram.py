"""Counting draws in bins with round edges."""

from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from derive.teaching.simulating.noise import Array

# A few far draws would squeeze the rest into one bar.
_TAIL, _FARTHEST_IN_SPREADS = 0.0005, 6


@dataclass(frozen=True)
class Histogram:
    """`beyond` counts the draws outside the edges. With a `lattice`, each bar is one value."""

    edges: Array
    counts: Array
    beyond: int
    lattice: bool

    @property
    def width(self) -> float:
        return float(self.edges[1] - self.edges[0])

    @property
    def centres(self) -> Array:
        return self.edges[:-1] + self.width / 2

    @property
    def density(self) -> Array:
        return self.counts / ((float(self.counts.sum()) + self.beyond) * self.width)


def histogram(draws: Array, bars: int) -> Histogram:
    """About so many bars. A count's bars each hold equally many of its possible values."""
    low, first, third, high = np.quantile(draws, [_TAIL, 0.25, 0.75, 1 - _TAIL], method="nearest")
    if reach := _FARTHEST_IN_SPREADS * (third - first):
        low, high = max(low, first - reach), min(high, third + reach)
    if high - low <= 1e-9 * abs(high):
        step = width = max(abs(high), 1.0) / 100
    elif step := _step(draws[(low <= draws) & (draws <= high)][:5000]):
        width = step * ceil((high - low) / step / (1.5 * bars))
    else:
        width = _round_above((high - low) / (1.3 * bars))
    start = low - step / 2 if step else floor(low / width) * width
    edges = start + width * np.arange(floor((high - start) / width) + 2)
    counts = np.histogram(draws, edges)[0]
    return Histogram(edges, counts.astype(float), len(draws) - int(counts.sum()), width == step)


def _step(draws: Array) -> float:
    """The gap between neighbouring values, if they lie on a lattice; or else 0."""
    gaps = np.diff(np.sort(draws))
    gaps = gaps[gaps > 1e-9 * np.ptp(draws)]
    if not 0 < len(gaps) < len(draws) / 2:
        return 0.0
    steps = gaps / gaps.min()
    return float(gaps.min()) if np.allclose(steps, np.round(steps), atol=1e-4) else 0.0


def _round_above(size: float) -> float:
    unit = 10.0 ** floor(log10(size))
    return next(factor * unit for factor in (1, 2, 2.5, 5, 10) if factor * unit >= size)

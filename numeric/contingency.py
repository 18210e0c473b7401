"""Association in a table of counts."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs, tails
from numeric.errors import InputError
from numeric.generated import chi_square as formulas
from numeric.generated import definitions
from numeric.generated import tetrachoric as latent
from numeric.inference import TestResult
from numeric.primitives import Array

_MOST_CELLS = 10**7


@dataclass(frozen=True, eq=False)
class ChiSquare:
    value: float
    p: float
    df: int
    expected: Array = field(repr=False)
    topics: tuple[str, ...] = ("chi-square",)


@dataclass(frozen=True)
class Tetrachoric:
    value: float
    p: float  # of the likelihood-ratio test of independence
    cosine: float  # the approximation cos(π/(1 + √(ad/bc)))
    thresholds: tuple[float, float]  # where the latent normals of the rows and columns are cut
    topics: tuple[str, ...] = ("tetrachoric",)


def crosstab(a: ArrayLike, b: ArrayLike) -> Array:
    """Counts, with a row for each label of a and a column for each label of b, both sorted."""
    rows, row_labels = inputs.coded(a, "a")
    columns, column_labels = inputs.coded(b, "b", len(rows))
    height, width = len(row_labels), len(column_labels)
    if height * width > _MOST_CELLS:
        raise InputError(f"A {height} × {width} table is too large. Group the values first.")
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)


def _observed_and_expected(table: ArrayLike) -> tuple[Array, Array]:
    counts = inputs.floats(table, "table")
    if counts.ndim != 2 or min(counts.shape) < 2:
        raise InputError(f"A table needs two or more rows and columns, not shape {counts.shape}.")
    whole = (counts >= 0) & (counts < 2.0**53) & (counts == np.rint(counts))
    if not whole.all():
        i, j = np.argwhere(~whole)[0]
        raise InputError(
            f"The table holds {counts[i, j]:g} in row {i + 1}, column {j + 1}. "
            "Give counts, not proportions or percentages."
        )
    by_row, by_column = counts.sum(axis=1), counts.sum(axis=0)
    for side, totals in (("Row", by_row), ("Column", by_column)):
        if not totals.all():
            raise InputError(f"{side} {totals.argmin() + 1} of the table is empty. Drop it.")
    return counts, formulas.expected(by_row[:, None], by_column, counts.sum())


def _require_two_by_two(counts: Array, what: str) -> None:
    if counts.shape != (2, 2):
        raise InputError(f"{what} is for a 2 × 2 table, not {len(counts)} × {counts.shape[1]}.")


def chi_square(table: ArrayLike, *, yates: bool = False) -> ChiSquare:
    """Pearson's test of independence."""
    observed, expected = _observed_and_expected(table)
    if yates:
        _require_two_by_two(observed, "Yates's correction")
        observed = observed - np.clip(observed - expected, -0.5, 0.5)
    value = float(formulas.statistic(observed, expected))
    df = (observed.shape[0] - 1) * (observed.shape[1] - 1)
    return ChiSquare(value, tails.chi_square_tail(value, df), df, expected)


def cramers_v(table: ArrayLike) -> TestResult:
    """With the p-value of the χ² test."""
    test = chi_square(table)
    v = formulas.cramers_v(test.value, test.expected.sum(), min(test.expected.shape))
    return TestResult("Cramér's V", min(float(v), 1.0), test.p, (test.df,), test.topics)


def tetrachoric(table: ArrayLike) -> Tetrachoric:
    """The maximum-likelihood correlation of two normal variables, each cut in two.

    An empty cell puts the maximum at ±1.
    """
    from scipy import special

    observed, expected = _observed_and_expected(table)
    _require_two_by_two(observed, "The tetrachoric correlation")
    (a, b), (c, d) = observed
    n = observed.sum()
    h, k = float(special.ndtri((a + b) / n)), float(special.ndtri((a + c) / n))
    value = float(np.sign(a * d - b * c))
    if value and observed.all():
        # Three parameters fit three free cells exactly. The cell that shrinks as the correlation
        # grows is matched, the rarer of the two, so that its probability keeps its digits.
        cells = [(b, h, -k), (c, -h, k)] if value > 0 else [(a, h, k), (d, -h, -k)]
        count, first, second = min(cells)
        value *= -_correlation_for(count / n, first, second)
    gain = definitions.saturated_log_likelihood(observed, expected).sum()  # Σ O log(O/E)
    statistic = max(definitions.likelihood_ratio(gain, 0), 0)
    p = tails.chi_square_tail(statistic, 1)
    with np.errstate(divide="ignore"):  # an infinite odds ratio gives 1
        return Tetrachoric(value, p, float(latent.cosine(a, b, c, d)), (h, k))


def _correlation_for(share: float, h: float, k: float) -> float:
    """The ρ ≤ 0 at which P(X < h, Y < k) = share, where h + k ≤ 0."""
    from scipy.integrate import quad
    from scipy.optimize import brentq

    def density(angle: float) -> float:
        """Plackett's ∂P/∂ρ, for ρ = −cos(angle)."""
        exponent = ((h + k) / np.sin(angle)) ** 2 / 2 - h * k / (1 + np.cos(angle))
        return float(np.exp(-exponent) / (2 * np.pi))

    def excess(angle: float) -> float:
        area = quad(density, 0, angle, epsabs=1e-13 * share, epsrel=1e-12, full_output=True)[0]
        return float(area - share)

    return -float(np.cos(brentq(excess, 1e-100, 2, xtol=1e-15)))

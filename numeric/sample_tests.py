"""Tests on one sample, such as a fit's residuals: of normality, and of its centre."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs, tails
from numeric.errors import InputError
from numeric.generated import definitions, sse_minimization, t_and_f
from numeric.inference import TestResult
from numeric.primitives import EPSILON, Array

_MOST_FOR_SHAPIRO_WILK = 5000  # its p-value is calibrated no further
_SIMULATIONS = 9999
_MOST_SIMULATED_ROWS = 200
_MOST_ENUMERATED = 13
_SEED = 0


def _deviations(sample: ArrayLike, least: int, test: str) -> tuple[Array, float]:
    values = inputs.column(sample, "sample")
    inputs.require_rows(len(values), least, f"the {test} test")
    return inputs.varying(values, "sample", f"{test} test")


def _standardized(sample: ArrayLike, least: int, test: str) -> Array:
    deviations, _ = _deviations(sample, least, test)
    return np.asarray(deviations / deviations.std(ddof=1))


def shapiro_wilk(sample: ArrayLike) -> TestResult:
    from scipy import stats

    z = _standardized(sample, 3, "Shapiro–Wilk")
    if len(z) > _MOST_FOR_SHAPIRO_WILK:
        raise InputError(
            f"The Shapiro–Wilk test takes at most {_MOST_FOR_SHAPIRO_WILK} values, not {len(z)}. "
            "Use Anderson–Darling."
        )
    return _result("Shapiro–Wilk", stats.shapiro(z))


def jarque_bera(sample: ArrayLike) -> TestResult:
    """With the large-sample χ² p-value."""
    from scipy import stats

    return _result("Jarque–Bera", stats.jarque_bera(_standardized(sample, 3, "Jarque–Bera")), 2)


def anderson_darling(sample: ArrayLike) -> TestResult:
    return _fit_to_normal("Anderson–Darling", "ad", sample, lambda n: 1 + 0.75 / n + 2.25 / n**2)


def cramer_von_mises(sample: ArrayLike) -> TestResult:
    return _fit_to_normal("Cramér–von Mises", "cvm", sample, lambda n: 1 + 0.5 / n)


def kolmogorov_smirnov(sample: ArrayLike) -> TestResult:
    """Lilliefors' test."""
    return _fit_to_normal("Kolmogorov–Smirnov", "ks", sample, lambda n: n**0.5 + 0.18)


def _fit_to_normal(
    name: str, statistic: str, sample: ArrayLike, steadying: Callable[[int], float]
) -> TestResult:
    """A seeded simulation that estimates the mean and the variance afresh in each sample.

    Long samples are compared with shorter simulated ones: times `steadying`(n), the statistic has
    nearly the same law at every n.
    """
    z = _standardized(sample, 4, name)
    m = min(len(z), _MOST_SIMULATED_ROWS)
    observed = float(_simulate(statistic, z, 1).statistic)
    null = _null_distribution(statistic, m)
    as_large = np.count_nonzero(null * steadying(m) >= observed * steadying(len(z)))
    return TestResult(name, observed, (int(as_large) + 1) / (_SIMULATIONS + 1))


def _simulate(statistic: Any, values: Array, samples: int) -> Any:
    from scipy import stats

    rng = np.random.default_rng(_SEED)
    return stats.goodness_of_fit(
        stats.norm, values, statistic=statistic, n_mc_samples=samples, random_state=rng
    )


@lru_cache(maxsize=30)
def _null_distribution(statistic: str, n: int) -> Array:
    return np.asarray(_simulate(statistic, np.arange(n), _SIMULATIONS).null_distribution)


def normality_tests(sample: ArrayLike) -> tuple[TestResult, ...]:
    """Each of the five tests that applies to a sample of this size."""
    n = len(inputs.column(sample, "sample"))
    tests = [shapiro_wilk] * (n <= _MOST_FOR_SHAPIRO_WILK) + [jarque_bera]
    tests += [anderson_darling, cramer_von_mises, kolmogorov_smirnov] * (n > 3)
    return tuple(test(sample) for test in tests)


def t_test(sample: ArrayLike, centre: float = 0) -> TestResult:
    deviations, _ = _deviations(sample, 2, "t")
    n = len(deviations)
    variance = definitions.sample_covariance(sse_minimization.s_xx(deviations, 0), n)
    t = float(t_and_f.pivot(_differences(sample, centre).mean(), 0, np.sqrt(variance / n)))
    return TestResult("t", t, float(tails.two_sided(t, n - 1)), (n - 1,), ("t-and-f",))


def sign_test(sample: ArrayLike, centre: float = 0) -> TestResult:
    """The statistic counts the values above the centre. Values at it are left out."""
    from scipy import stats

    differences = _signed_differences(sample, centre)
    above = int(np.count_nonzero(differences > 0))
    return TestResult("Sign", above, float(stats.binomtest(above, len(differences)).pvalue))


def signed_rank_test(sample: ArrayLike, centre: float = 0) -> TestResult:
    """Wilcoxon's test. The statistic sums the ranks of the values above the centre."""
    from scipy import stats

    differences = _signed_differences(sample, centre)
    # 0.3 − 0.2 and 0.2 − 0.1 are a tie, though not in floating point.
    order = np.argsort(np.abs(differences))
    steps = np.diff(np.abs(differences[order]), prepend=0) > _rounding(differences, centre)[order]
    ranks = stats.rankdata(steps.cumsum())
    signed = ranks * np.sign(differences[order])
    return TestResult("Signed rank", float(_positive_sum(signed)), _signed_rank_p(signed))


def _positive_sum(signed_ranks: Array, axis: int = 0) -> Any:
    return np.maximum(signed_ranks, 0).sum(axis=axis)


def _signed_rank_p(signed_ranks: Array) -> float:
    from scipy import stats

    if not 1 < len(signed_ranks) <= _MOST_ENUMERATED:
        return float(stats.wilcoxon(signed_ranks).pvalue)
    # What wilcoxon does for a few tied values, but a hundred times as fast.
    return float(
        stats.permutation_test((signed_ranks,), _positive_sum, permutation_type="samples").pvalue
    )


def _differences(sample: ArrayLike, centre: float) -> Array:
    return np.asarray(inputs.column(sample, "sample") - inputs.column([centre], "centre"))


def _rounding(differences: Array, centre: float) -> Array:
    return np.asarray(2 * EPSILON * (np.abs(differences) + abs(centre)))


def _signed_differences(sample: ArrayLike, centre: float) -> Array:
    differences = _differences(sample, centre)
    away = differences[np.abs(differences) > _rounding(differences, centre)]
    if not len(away):
        raise InputError(
            f"No value of 'sample' differs from {centre}, so there is no sign to test."
        )
    return np.asarray(away)


def _result(name: str, outcome: Any, *df: int) -> TestResult:
    return TestResult(name, float(outcome.statistic), float(outcome.pvalue), df)

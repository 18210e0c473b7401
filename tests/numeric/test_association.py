import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats
from statsmodels.stats.diagnostic import lilliefors, normal_ad

import numeric
from tests.numeric.oracles import close, digits, generators, linear_data

few = settings(max_examples=15)


@few
@given(generators, st.sampled_from([0, 1e9]))
def test_correlations_match_scipy(rng, offset):
    x, y = linear_data(rng, p=3)
    far = x + offset
    x = far - offset
    ours, theirs = numeric.pearson(far[:, 0], y), stats.pearsonr(x[:, 0], y)
    digits([ours.value, ours.p], theirs, 10)
    close(ours.conf_int(0.9), theirs.confidence_interval(0.9))
    close(ours.fisher_z_test(ours.conf_int(0.9)[0]).p, 0.1)
    ours = numeric.spearman(x[:, 0].round(), y.round())
    close([ours.value, ours.p], stats.spearmanr(x[:, 0].round(), y.round()))
    above = x[:, 0] > np.median(x[:, 0])
    ours = numeric.point_biserial(np.where(above, "yes", "no"), y)
    close([ours.value, ours.p], stats.pointbiserialr(above, y))
    close(numeric.covariance_matrix(far), np.cov(x.T), 1e-14)
    close(numeric.correlation_matrix(far), np.corrcoef(x.T), 1e-14)


def test_a_perfect_correlation_has_no_p_value():
    x = np.array([1, 2, 4, 7.0])
    result = numeric.pearson(x, 0.3 - 0.1 * x)
    assert result.value == -1
    assert np.isnan([result.p, *result.conf_int()]).all()


@few
@given(generators, st.booleans())
def test_tables_match_scipy(rng, yates):
    table = rng.integers(1, 30, (2, 2) if yates else rng.integers(2, 5, 2))
    ours, theirs = numeric.chi_square(table, yates=yates), stats.chi2_contingency(table, yates)
    close([ours.value, ours.p, ours.df], theirs[:3])
    close(ours.expected, theirs.expected_freq)
    close(numeric.cramers_v(table).value, stats.contingency.association(table))
    rows, columns = np.divmod(np.repeat(np.arange(table.size), table.ravel()), table.shape[1])
    assert (numeric.crosstab(rows, columns) == table).all()


@settings(max_examples=25)
@given(generators)
def test_tetrachoric_reproduces_the_table(rng):
    table = np.ceil(10 ** rng.uniform(0, 4, (2, 2)))
    result = numeric.tetrachoric(table)
    (h, k), rho = result.thresholds, result.value

    def density(x):
        return np.exp(-x * x / 2) * stats.norm._cdf((k - rho * x) / np.sqrt(1 - rho**2))

    share = integrate.quad(density, -9, h, epsabs=1e-13, epsrel=1e-13)[0] / np.sqrt(2 * np.pi)
    assert abs(share * table.sum() - table[0, 0]) < 1e-7
    digits(result.p, stats.chi2_contingency(table, False, "log-likelihood").pvalue, 7)


def test_tetrachoric_special_tables():
    even = numeric.tetrachoric([[40, 10], [10, 40]])
    digits([even.value, even.cosine], [np.cos(np.pi / 5)] * 2, 12)
    tables = ([[5, 0], [3, 9]], [[0, 5], [3, 9]], [[2, 4], [3, 6]])
    assert [numeric.tetrachoric(table).value for table in tables] == [1, -1, 0]


@few
@given(generators)
def test_sample_tests_match_scipy(rng):
    x = rng.normal(size=20)
    pairs = [
        (numeric.shapiro_wilk(x * 1e-30), stats.shapiro(x)),
        (numeric.jarque_bera(x), stats.jarque_bera(x)),
        (numeric.t_test(x, 0.2), stats.ttest_1samp(x, 0.2)),
    ]
    for ours, theirs in pairs:
        close([ours.value, ours.p], [theirs.statistic, theirs.pvalue], 1e-6)
    close(numeric.sign_test([*x, 0.2], 0.2).p, stats.binomtest(int((x > 0.2).sum()), 20).pvalue)
    close(numeric.signed_rank_test(x, 0.2).p, stats.wilcoxon(x - 0.2).pvalue)


def test_ties_in_decimals_are_ties():
    result = numeric.signed_rank_test([0.1, 0.3, 0.6, 0.9], 0.2)
    assert (result.value, result.p) == (8.5, stats.wilcoxon([-1, 1, 4, 7]).pvalue)


@pytest.mark.parametrize(("n", "seed"), [(20, 1), (20, 2), (3000, 3), (3000, 4)])
def test_simulated_p_values_allow_for_the_estimated_parameters(n, seed):
    x = np.random.default_rng(seed).normal(5, 3, n)
    _, _, anderson, cramer, kolmogorov = numeric.normality_tests(x)
    for ours, (value, p) in ((anderson, normal_ad(x)), (kolmogorov, lilliefors(x))):
        close(ours.value, value)
        assert abs(ours.p - p) < 0.04
    as_if_known = stats.cramervonmises(x, "norm", (x.mean(), x.std(ddof=1)))
    close(cramer.value, as_if_known.statistic)
    assert cramer.p < as_if_known.pvalue
    assert numeric.cramer_von_mises(x) == cramer


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.pearson([1, 2, 3], [4, 4, 4]), "'y' is constant"),
        (lambda: numeric.correlation_matrix([[1, 2], [1, 3]], names="ab"), "'a' is constant"),
        (lambda: numeric.spearman([1, 2], [1, 2]), "Too few rows"),
        (lambda: numeric.point_biserial([0, 1, 2], [1, 2, 3]), "two distinct"),
        (lambda: numeric.chi_square([[0.2, 0.3], [0.1, 0.4]]), "counts"),
        (lambda: numeric.chi_square([[1, 0], [2, 0]]), "Column 2"),
        (lambda: numeric.tetrachoric(np.ones((3, 2))), "2 × 2"),
        (lambda: numeric.normality_tests(np.zeros(9)), "constant"),
        (lambda: numeric.sign_test([0, 0]), "differs"),
        (lambda: numeric.shapiro_wilk(np.arange(5001)), "at most 5000"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(numeric.InputError, match=message):
        call()

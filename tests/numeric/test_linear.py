import tracemalloc
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson

import numeric
from numeric import Extended
from tests.numeric.oracles import (
    close,
    digits,
    exact_ols,
    generators,
    linear_data,
    to_mp,
    with_ones,
)

few = settings(max_examples=15)


@few
@given(generators, st.booleans(), st.booleans())
def test_inference_matches_statsmodels(rng, intercept, weighted):
    x, y = linear_data(rng)
    w = rng.uniform(0.2, 5, len(y)) if weighted else None
    expand = with_ones if intercept else np.asarray
    fit, peer = (
        numeric.ols(x, y, intercept, weights=w),
        sm.WLS(y, expand(x), 1 if w is None else w).fit(),
    )
    pairs = {
        "coef": "params",
        "se": "bse",
        "stat": "tvalues",
        "p": "pvalues",
        "sse": "ssr",
        "ssr": "ess",
        "r2": "rsquared",
        "adj_r2": "rsquared_adj",
        "f": "fvalue",
        "f_p": "f_pvalue",
        "loglik": "llf",
        "msr": "mse_model",
        "residuals": "resid",
        "fitted": "fittedvalues",
    }
    for ours, theirs in pairs.items():
        close(getattr(fit, ours), getattr(peer, theirs))
    close([fit.aic, fit.bic], [peer.aic + 2, peer.bic + np.log(len(y))])  # σ counts, as in R
    close(fit.cv, np.sqrt(peer.scale) / abs(np.average(y, weights=w)))
    close(fit.conf_int(0.9), peer.conf_int(0.1))
    new = rng.normal(size=(3, x.shape[1]))
    ours, theirs = (
        fit.predict(new, 0.9, weights=2),
        peer.get_prediction(expand(new), weights=2.0),
    )
    close(ours.confidence, theirs.conf_int(alpha=0.1))
    close(ours.prediction, theirs.conf_int(obs=True, alpha=0.1))
    contrast = rng.normal(size=(1, len(fit.coef)))
    close(fit.wald(contrast, 0.3).p, peer.f_test((contrast, [0.3])).pvalue)
    close(fit.wald(fit.names[intercept:]).value, fit.f)


@few
@given(generators)
def test_diagnostics_match_statsmodels(rng):
    x, y = linear_data(rng)
    fit, peer = numeric.ols(x, y), sm.OLS(y, with_ones(x)).fit()
    influence = peer.get_influence()
    close(fit.leverage, influence.hat_matrix_diag)
    close(fit.std_resid, influence.resid_studentized_internal)
    close(fit.student_resid, influence.resid_studentized_external)
    close(fit.cooks_d, influence.cooks_distance[0])
    close(fit.durbin_watson, durbin_watson(peer.resid))
    close(fit.vif, [variance_inflation_factor(with_ones(x), j + 1) for j in range(x.shape[1])])
    test = fit.breusch_pagan()
    close([test.value, test.p], het_breuschpagan(peer.resid, with_ones(x))[:2])


def test_breusch_pagan_does_not_depend_on_how_the_intercept_is_coded():
    rng = np.random.default_rng(0)
    group, y = np.arange(30) % 2, rng.normal(size=30)
    cells = numeric.ols(np.column_stack([group, 1 - group]), y, intercept=False)
    close(cells.breusch_pagan().p, numeric.ols(group, y).breusch_pagan().p)


@few
@given(generators)
def test_anova_and_nested_tests(rng):
    x, y = linear_data(rng, p=3)
    peers = [sm.OLS(y, with_ones(x[:, :j])).fit() for j in (0, 1, 3)]
    small, large = numeric.ols(x[:, 0], y), numeric.ols(x, y)
    rows = large.anova([("a", 1), ("b", 2)])
    close([row.ss for row in rows], -np.diff([*(peer.ssr for peer in peers), 0]))
    test, ratio = numeric.f_test(small, large), numeric.likelihood_ratio_test(small, large)
    close([test.value, test.p, test.df[0]], peers[2].compare_f_test(peers[1]))
    close([rows[1].f, rows[1].p], [test.value, test.p])
    close([ratio.value, ratio.p], peers[2].compare_lr_test(peers[1])[:2])
    close(numeric.f_test(numeric.ols(x[:, :0], y), large).value, large.f)


def test_fits_that_are_not_nested_are_refused():
    x, y = linear_data(np.random.default_rng(1), p=3)
    large = numeric.ols(x[:, :2], y)
    for other in (
        numeric.ols(x[:, 2], y),
        numeric.ols(x[:, 0], 9 * y),
        numeric.ols(x[1:, 0], y[1:]),
        large,
    ):
        with pytest.raises(numeric.InputError, match="not nested"):
            numeric.f_test(other, large)


def test_several_responses():
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=(20, 2)), rng.normal(size=(20, 3))
    fit, coef = numeric.multivariate(x, y), np.linalg.lstsq(with_ones(x), y)[0]
    close(fit.coef, coef)
    close(fit.residual_cov, np.cov((y - with_ones(x) @ coef).T, ddof=3))


@settings(max_examples=60)
@given(generators, st.sampled_from([0, 1e3, 1e9]), st.sampled_from([1, 1e-3, 1e-7]), st.booleans())
def test_offsets_scales_and_close_fits_keep_their_digits(rng, offset, noise, weighted):
    x, _ = linear_data(rng, n=14)
    scales = 10.0 ** rng.integers(-6, 8, x.shape[1])
    y = x.sum(axis=1) + noise * rng.normal(size=len(x)) + offset * (noise > 1e-6)
    x, w = (x + offset * (noise > 1e-6)) * scales, rng.uniform(0.1, 9, len(x)) if weighted else None
    fit = numeric.ols(x, y, weights=w)
    coef, se, e, leverage = exact_ols(with_ones(x), y, 1 if w is None else w)
    assert (np.abs(fit.coef - coef) <= 2e-13 * np.maximum(np.abs(coef), se)).all()
    digits(fit.se, se, 12.7)
    close(fit.residuals, e, 1e-12)
    close(fit.leverage, leverage, 1e-12)


@pytest.mark.parametrize(("offset", "degree"), [(-6, 10), (2000, 4), (1e9, 2)])
def test_polynomials_of_decimals_keep_14_digits(offset, degree):
    rng = np.random.default_rng(3)
    texts = [[f"{v:.5f}" for v in rng.uniform(-3, 3, 40) + shift] for shift in (offset, 0)]
    x, y = (Extended.from_decimals(np.array(text, float)) for text in texts)
    fit = numeric.ols(Extended.column_stack(x**k for k in range(1, degree + 1)), y)
    with mpmath.workdps(150):
        exact_x, exact_y = to_mp(np.array(texts, object))
        coef, se, e, leverage = exact_ols(exact_x[:, None] ** np.arange(degree + 1), exact_y)
    for got, want in ((fit.coef, coef), (fit.se, se)):
        digits(got, want, 13)
    close(fit.residuals, e, 1e-12)
    close(fit.leverage, leverage, 1e-12)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("noise", [1, 1e-2, 1e-9])
def test_many_blocks_give_the_same_fit(order, noise):
    rng = np.random.default_rng(4)
    x = np.asarray(rng.normal(size=(5000, 9)) + 3, order=order)
    y = x.sum(axis=1) + noise * rng.normal(size=len(x))
    fit, peer = numeric.ols(x, y), sm.OLS(y, with_ones(x)).fit()
    close(fit.coef, peer.params, 1e-12)
    close(fit.se, peer.bse, 1e-13 / noise)


@given(generators)
def test_extended_arithmetic_has_30_digits(rng):
    def exact(values):
        return Fraction(values.high[0]) + Fraction(values.low[0])

    texts = [f"{rng.uniform(1, 9):.9f}e{rng.integers(-9, 9)}" for _ in range(2)]
    (a, b), (p, q) = [Extended.from_decimals([float(t)]) for t in texts], map(Fraction, texts)
    pairs = [
        (a, p),
        (a + b, p + q),
        (2 * a * b, 2 * p * q),
        (a / b, p / q),
        (a**-5, p**-5),
        (a.sqrt() ** 2, p),
        (-1 - a, -1 - p),
    ]
    assert all(abs(exact(got) / want - 1) < 1e-30 for got, want in pairs)


def test_a_long_line_matches_its_sums():
    x, y = linear_data(np.random.default_rng(7), n=20_000, p=1)
    fit, (s_xx, s_xy) = numeric.ols(x, y), np.cov(x[:, 0], y)[0] * (len(y) - 1)
    digits([fit.line.s_xx, fit.line.s_xy, fit.line.x_bar], [s_xx, s_xy, x.mean()], 13)
    digits(fit.coef, np.polyfit(x[:, 0], y, 1)[::-1], 12)


def test_a_computed_column_is_not_taken_for_decimals():
    assert not Extended.from_decimals([0.1, 1 / 3]).low.any()
    assert (1 / Extended.of([0.0])).high[0] == np.inf


X = np.array([1.0, 2, 4, 5, 7, 11])


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (X, 0.1 * X + 0.3),
        (X + 2000, 0.1 * (X + 2000) - 200),
        (X / 10 + 1e9, X / 3),
        (X, X * 0 + 0.1),
        (X, X * 0),
        (X, (X + 0.1) - X),
        (X[:2], X[:2] ** 2),
    ],
)
def test_no_test_is_made_of_rounding(x, y):
    fit = numeric.ols(x, y)
    assert fit.perfect
    undefined = [
        *fit.p,
        *fit.stat,
        fit.f,
        fit.f_p,
        fit.durbin_watson,
        fit.aic,
        *fit.cooks_d,
        *fit.student_resid,
        fit.breusch_pagan().p,
        fit.anova()[0].p,
        fit.wald([1]).p,
    ]
    assert np.isnan(undefined).all()


def test_a_constant_response_has_no_r_squared():
    assert np.isnan(numeric.ols(X, [0.3, 0.1 + 0.2] * 3).r2)
    assert numeric.ols(X, 0.1 * X).r2 == 1


def test_a_row_with_its_own_dummy_has_no_standardized_residual():
    fit = numeric.ols(np.column_stack([X / 7, X == 4]), np.sin(X))
    assert fit.leverage[2] == 1
    assert np.isnan(fit.std_resid).tolist() == (X == 4).tolist()


def test_hidden_extrapolation_is_flagged():
    x = np.column_stack([X, X + np.sin(X)])
    flags = numeric.ols(x, np.cos(X)).predict([*x, [2, 10], [12, 12]]).extrapolates
    assert flags.tolist() == [False] * 6 + [True, True]


@pytest.mark.parametrize(
    "fitter", [numeric.ols, numeric.logistic, numeric.multinomial, numeric.ordinal]
)
@pytest.mark.parametrize(
    ("third", "named"),
    [
        (0.1 * X - 0.7, "ac"),
        (X / 3 + np.sin(X), "abc"),
        (X * 0 + 0.1, "c"),
        (X * 0, "c"),
        (X / 7 + 1e9, "ac"),
    ],
)
def test_collinear_columns_are_named(fitter, third, named):
    with pytest.raises(numeric.CollinearityError, match="'c'") as caught:
        fitter(np.column_stack([X, np.sin(X), third]), [0, 1, 0, 1, 1, 0], names="abc")
    assert caught.value.columns == tuple(named)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.ols([1, np.nan, 3], [1, 2, 4], names=["dose"]), "'dose' is nan in row 2"),
        (lambda: numeric.ols([1, 2, 3], [1, 2, np.inf]), "'y' is inf in row 3"),
        (lambda: numeric.ols(np.eye(3), [1, 2, 3]), "Too few rows"),
        (lambda: numeric.ols([], []), "Too few rows"),
        (lambda: numeric.ols([1, 2, 3], [1, 2]), "2 values for 3 rows"),
        (lambda: numeric.ols(["a", "b"], [1, 2]), "real numbers"),
        (lambda: numeric.ols(X * 1j, X), "real numbers"),
        (lambda: numeric.ols(np.ma.masked_equal(X, 2), X), "masked"),
        (lambda: numeric.ols(X * 1e200, np.sin(X)), "units"),
        (lambda: numeric.ols(X, np.sin(X) * 1e-200), "units"),
        (lambda: numeric.ols(X, X, weights=X - 2), "positive"),
        (lambda: numeric.ols(X, np.sin(X)).conf_int(95), "0.95"),
        (lambda: numeric.ols(X, np.sin(X)).predict([[1, 2]]), "columns"),
        (lambda: numeric.ols(X, np.sin(X)).wald([1, 1]), "repeat"),
        (lambda: numeric.ols(X, np.sin(X)).wald("z"), "name"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(numeric.InputError, match=message):
        call()


def test_changing_small_inputs_changes_nothing():
    x, y = linear_data(np.random.default_rng(5))
    w = np.arange(1.0, 26)
    fit, want = numeric.ols(x, y, weights=w), numeric.ols(x, y, weights=w).cooks_d
    x[0], y[1], w[2] = 9, 9, 9
    close(fit.cooks_d, want, 0)
    with pytest.raises(ValueError, match="read-only"):
        fit.residuals.sort()


@pytest.mark.parametrize("fitter", [numeric.ols, numeric.logistic])
def test_large_inputs_are_not_copied_and_changes_are_noticed(fitter):
    rng = np.random.default_rng(6)
    x, y = rng.random((150_000, 20)), 1.0 * (rng.random(150_000) < 0.4)
    tracemalloc.start()
    fit = fitter(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4
    x[[5000, 9000]] = x[[9000, 5000]]
    with pytest.raises(numeric.InputError, match="changed after the fit"):
        _ = fit.fitted
    x[[5000, 9000]] = x[[9000, 5000]]
    close(fit.fitted.mean(), y.mean())

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from statsmodels.miscmodels.ordinal_model import OrderedModel

import numeric
from tests.numeric.oracles import (
    class_data,
    close,
    derivative,
    digits,
    exact_logistic,
    generators,
    with_ones,
)

few = settings(max_examples=10)
KINDS = [numeric.logistic, numeric.multinomial, numeric.ordinal]


@few
@given(generators, st.booleans())
def test_binary_and_grouped_match_statsmodels(rng, grouped):
    x = rng.normal(size=(60, 2))
    m = rng.integers(1, 9, 60) if grouped else np.ones(60, int)
    y = rng.binomial(m, 1 / (1 + np.exp(-x[:, 0])))
    fit = numeric.logistic(x, y, trials=m if grouped else None)
    peer = sm.GLM(np.column_stack([y, m - y]), with_ones(x), sm.families.Binomial()).fit(tol=1e-13)
    pairs = {
        "coef": "params",
        "se": "bse",
        "p": "pvalues",
        "loglik": "llf",
        "deviance": "deviance",
        "null_deviance": "null_deviance",
        "aic": "aic",
        "fitted": "mu",
        "pearson_resid": "resid_pearson",
        "deviance_resid": "resid_deviance",
    }
    for ours, theirs in pairs.items():
        close(getattr(fit, ours), getattr(peer, theirs), 1e-6)
    close(fit.odds_ratios()[:, 1:], np.exp(peer.conf_int()), 1e-6)
    close(fit.predict(x[:3]).confidence, peer.get_prediction(with_ones(x[:3])).conf_int(), 1e-6)
    close(fit.wald([1, 2]).p, peer.wald_test(np.eye(3)[1:], scalar=True).pvalue, 1e-4)
    close(fit.likelihood_ratio().value, peer.null_deviance - peer.deviance, 1e-6)
    null = numeric.logistic(x[:, :0], y, trials=m if grouped else None)
    close(numeric.likelihood_ratio_test(null, fit).p, fit.likelihood_ratio().p)
    positive = peer.mu >= 0.4
    close(fit.confusion(0.4).sensitivity, y[positive].sum() / y.sum())
    close(fit.confusion(0.4).specificity, (m - y)[~positive].sum() / (m - y).sum())


@few
@given(generators, st.integers(2, 4))
def test_multinomial_matches_statsmodels(rng, classes):
    x, y = class_data(rng, classes)
    fit = numeric.multinomial(x, np.array(list("abcd"))[y])
    peer = sm.MNLogit(y, with_ones(x)).fit(disp=0, tol=1e-12)
    close(fit.coef, peer.params.T.ravel())
    close(fit.se, peer.bse.T.ravel())
    close(fit.loglik, peer.llf)
    close(fit.probabilities(), peer.predict())
    assert fit.classify(x[:5]).tolist() == ["abcd"[k] for k in peer.predict()[:5].argmax(axis=1)]
    close(fit.null_loglik, numeric.multinomial(x[:, :0], y).loglik)


@few
@given(generators, st.integers(2, 5))
def test_ordinal_maximises_the_statsmodels_likelihood(rng, classes):
    x, y = class_data(rng, classes)
    fit, peer = numeric.ordinal(x, y), OrderedModel(y, x, distr="logit")

    def in_peer_terms(theta):
        return np.append(theta[:3], np.log(np.diff(theta[2:])))

    def score(theta):
        return derivative(lambda t: peer.loglike(in_peer_terms(t)), theta, 1e-4)

    close(fit.loglik, peer.loglike(in_peer_terms(fit.coef)))
    assert np.abs(score(fit.coef)).max() < 1e-5
    close(fit.cov, np.linalg.inv(-derivative(score, fit.coef, 1e-4)), 1e-5)
    close(fit.probabilities(), peer.predict(in_peer_terms(fit.coef)))


@few
@given(generators, st.sampled_from([0, 1e9]), st.sampled_from([1, 1e-5]))
def test_offsets_scales_and_near_collinearity_match_the_exact_fit(rng, offset, independence):
    x, y = class_data(rng, 2, n=40)
    x[:, 1] = x[:, 0] + independence * x[:, 1]
    x = (x + offset) * [1e-6, 1e7]
    fit = numeric.logistic(x, y)
    coef, se = exact_logistic(with_ones(x), y, fit.coef)
    assert (np.abs(fit.coef - coef) < 1e-13 / independence * se).all()
    digits(fit.se, se, 9.5)
    digits(numeric.multinomial(x, y).coef, coef, 9)
    digits(numeric.ordinal(x, y).coef, [*coef[1:], -coef[0]], 9)


@pytest.mark.parametrize("fitter", KINDS)
@pytest.mark.parametrize("rare", [False, True])
def test_the_warm_start_for_many_rows_changes_nothing(fitter, rare):
    x, y = class_data(np.random.default_rng(0), 2 if fitter is numeric.logistic else 3, n=100)
    if rare:  # a dummy that every 16th row misses
        x[:, 1] = np.arange(100) % 4 == 1
    few_rows, many = fitter(x + 50, y), fitter(np.tile(x + 50, (64, 1)), np.tile(y, 64))
    digits(many.coef, few_rows.coef, 11)
    digits(many.se * 8, few_rows.se, 7.5)


@pytest.mark.parametrize("fitter", KINDS)
@pytest.mark.parametrize("far", [800, 1e9])
def test_a_far_point_on_the_right_side_changes_nothing(fitter, far):
    x, y = [1, 2, 3, 4, 5, 6], [0, 0, 1, 0, 1, 1]
    fit = fitter([*x, -far, far], [*y, 0, 1])
    digits(fit.coef, fitter(x, y).coef, 10)
    digits(fit.se, fitter(x, y).se, 9)
    assert np.isfinite(fit.probabilities()).all()


@pytest.mark.parametrize("fitter", KINDS)
@pytest.mark.parametrize("overlap", [1e-2, 1e-6, 1e-9])
def test_nearly_separated_data_fit(fitter, overlap):
    x, y = np.array([1, 2, 3 + overlap, 3, 4, 5, 6, 7, 8]), np.array([0, 0, 0, 1, 1, 1, 1, 1, 1])
    coef, se = exact_logistic(with_ones(x), y, numeric.logistic(x, y).coef)
    fit = fitter(x, y)
    slope = fit.names.index("x" if fitter is not numeric.multinomial else "1:x")
    digits([fit.coef[slope], fit.se[slope]], [coef[1], se[1]], 15 + np.log10(overlap) - 2.5)


@pytest.mark.parametrize("fitter", KINDS)
@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("tie", [False, True])
def test_separation_is_named_with_its_column(fitter, offset, tie):
    dose = np.array([1, 2, 3, 4 if tie else 3.5, 4, 5, 6, 7]) + offset
    with pytest.raises(numeric.SeparationError, match="'dose' predicts") as caught:
        fitter(
            np.column_stack([[1, 4, 2, 3, 3, 1, 5, 2], dose]),
            [0] * 4 + [1] * 4,
            names=["age", "dose"],
        )
    assert caught.value.complete is not tie


@pytest.mark.parametrize("fitter", [numeric.logistic, numeric.multinomial])
def test_a_coefficient_that_only_near_certain_rows_decide(fitter):
    """The dummy's two rows have η near −50 and 70, so their likelihood is 1 to rounding."""
    x = np.array([[1, 2, 3, 4, 5, 6, -40, 60], [0, 0, 0, 0, 0, 0, 1, 1]]).T
    fit = fitter(x, [0, 0, 1, 0, 1, 1, 0, 1])
    digits(fit.coef[2], -fit.coef[0] - 10 * fit.coef[1], 5)


def test_separation_is_found_among_many_rows():
    x, y = class_data(np.random.default_rng(1), 2, n=6000)
    rare = np.zeros(6000)
    rare[np.flatnonzero(y)[-3:]] = 1
    with pytest.raises(numeric.SeparationError, match=r"Quasi-complete.*'x3' predicts"):
        numeric.logistic(np.column_stack([x, rare]), y)
    with pytest.raises(numeric.SeparationError, match=r"Complete.*'x1' and 'x2' together"):
        numeric.logistic(x, x.sum(axis=1) > 0)


def overlaps(x, y, ordered):
    """Stiemke's alternative: positive weights balance the rows unless they are separated."""
    unit, rows = np.eye(y.max() + 1), []
    for point, k in zip(x, y, strict=True):
        if ordered:
            rows += [np.append(-point, unit[k, :-1])] * int(k < y.max())
            rows += [np.append(point, -unit[k - 1, :-1])] * int(k > 0)
        else:
            rows += [np.kron(unit[k] - other, [1, *point]) for other in unit]
    rows = np.array(rows)
    return linprog(
        np.zeros(len(rows)), A_eq=rows.T, b_eq=np.zeros(rows.shape[1]), bounds=(1, None)
    ).success


@settings(max_examples=60)
@given(generators, st.sampled_from(KINDS))
def test_small_tables_fit_exactly_when_they_overlap(rng, fitter):
    n, classes = rng.integers(5, 13), 2 if fitter is numeric.logistic else 3
    x, y = rng.integers(0, 4, (n, 2)), rng.permutation(np.arange(n) % classes)
    assume(np.linalg.matrix_rank(with_ones(x)) == 3)
    if overlaps(x, y, fitter is numeric.ordinal):
        assert np.isfinite(fitter(x, y).se).all()
    else:
        with pytest.raises(numeric.SeparationError):
            fitter(x, y)


def test_the_iterates_are_newtons():
    x, y = class_data(np.random.default_rng(2), 2)
    fit, design, beta = numeric.logistic(x + 3, y), with_ones(x + 3), np.zeros(3)
    for iterate in fit.iterates:
        p = 1 / (1 + np.exp(-design @ beta))
        np.testing.assert_allclose(iterate.theta, beta, atol=1e-9)
        close(iterate.value, np.log(np.where(y, p, 1 - p)).sum())
        beta = beta + np.linalg.solve((design.T * p * (1 - p)) @ design, design.T @ (y - p))
    close(fit.iterates[-1].theta, fit.coef, 0)


def test_median_point_and_other_bases():
    fit = numeric.logistic([1, 2, 3, 4, 5, 6], [0, 0, 1, 0, 1, 1])
    close(fit.median_point, 3.5)
    close(10 ** fit.in_base(10), np.exp(fit.coef))
    assert fit.classify([3.4, 3.6]).tolist() == [0, 1]
    assert fit.predict([3, 7]).extrapolates.tolist() == [False, True]


def test_empirical_logits():
    by_bin = numeric.empirical_logits([0, 1, 1, 3, 4], [0, 1, 0, 1, 1], bins=2)
    close(by_bin.x, [2 / 3, 3.5])
    close(by_bin.logit, np.log([1.5 / 2.5, 2.5 / 0.5]))
    plain = numeric.empirical_logits([2, 1], [5, 1], trials=[5, 4], correction=0)
    np.testing.assert_allclose([plain.logit, plain.se**2], [[-np.log(3), np.nan], [4 / 3, np.nan]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: numeric.logistic([1, 2, 3], [0, 2, 1]), "multinomial"),
        (lambda: numeric.logistic([1, 2, 3], [1, 1, 1]), "only successes"),
        (lambda: numeric.logistic([1, 2, 3], [0.5, 0.2, 1], trials=9), "proportions"),
        (lambda: numeric.logistic([1, np.inf, 3], [0, 1, 0]), "inf in row 2"),
        (
            lambda: numeric.logistic(np.append(np.arange(5001), np.nan), np.arange(5002) % 2),
            "row 5002",
        ),
        (lambda: numeric.multinomial([1, 2, 3], [0, np.nan, 1]), "missing"),
        (lambda: numeric.multinomial([1, 2, 3], ["a", None, "b"]), "missing"),
        (lambda: numeric.multinomial([1, 2, 3], ["a", np.nan, "b"]), "missing"),
        (lambda: numeric.multinomial([1, 2, 3], [0, 2, 0], classes="abc"), "No row of 'y' is 'b'"),
        (lambda: numeric.ordinal([1, 2, 3], ["low", "high", "low"]), "order"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(numeric.InputError, match=message):
        call()

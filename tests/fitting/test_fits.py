import json
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats

import derive
from derive.data.bundled import bundled_path


def frame(name):
    return pd.read_csv(bundled_path(name))


def close(got, expected, rtol=1e-7):
    np.testing.assert_allclose(np.array(got, dtype=float), expected, rtol=rtol)


def test_rows_are_dropped_only_for_columns_in_use():
    fit = derive.fit("systolic ~ age + weight", "clinic")
    peer = smf.ols("systolic ~ age + weight", frame("clinic")).fit()
    close(fit.coef, peer.params)
    assert fit.n == peer.nobs == 14
    assert "4 rows dropped" in str(fit)


@pytest.mark.parametrize("weights", ["1/size", 1 / frame("house")["size"]])
def test_weights(weights):
    house = frame("house")
    peer = smf.wls("price ~ size + rooms", house, weights=1 / house["size"]).fit()
    fit = derive.fit("price ~ .", "house", weights=weights)
    close([*fit.coef, *fit.se, fit.r2], [*peer.params, *peer.bse, peer.rsquared])


def test_anova_and_nested_tests():
    fit = derive.fit("volume ~ flour * oven", "bread")
    full, small = (smf.ols(f"volume ~ {r}", frame("bread")).fit() for r in ("flour * oven", "oven"))
    table = sm.stats.anova_lm(full)
    close(fit.anova().ss[:-1], table.sum_sq)
    close(fit.term_tests().p, table["PR(>F)"].iloc[2:3])
    expected = full.compare_f_test(small)[:2]
    for test in (
        fit.compare("volume ~ oven"),
        derive.fit("volume ~ oven", "bread").compare(fit),
    ):
        close([test.value[1], test.p[1]], expected)


def test_nesting_is_a_matter_of_columns_not_names():
    fit = derive.fit("price ~ size + rooms", "house")
    assert fit.compare("price ~ I(size + 100 * rooms)").df[1] == 1
    with pytest.raises(derive.ModelError, match="not nested"):
        fit.compare("price ~ log(size)")


def test_a_comparison_never_mixes_rows():
    with pytest.raises(derive.ModelError, match="same rows"):
        derive.fit("systolic ~ age", "clinic").compare("systolic ~ age + weight")
    with pytest.raises(derive.ModelError, match="differ in their rows"):
        derive.fit("systolic ~ age", "clinic").compare(derive.fit("systolic ~ .", "clinic"))


def test_predictions_use_the_coding_of_the_fit():
    new = {"water": [20, 90], "soil": "sand"}
    peer = smf.ols("height ~ soil + water + I(water**2)", frame("plants")).fit()
    expected = peer.get_prediction(pd.DataFrame(new)).summary_frame(alpha=0.1)
    for right in ("poly(water, 2)", "scale(water) + I((water - mean(water))^2)"):
        found = derive.fit(f"height ~ soil + {right}", "plants").predict(new, level=0.9)
        close(found.confidence_low, expected.mean_ci_lower)
        close(found.prediction_high, expected.obs_ci_upper)
        assert list(found.extrapolates) == [False, True]
    with pytest.raises(derive.DataError, match=r"'peat'.*levels: clay, loam, sand"):
        derive.fit("height ~ soil", "plants").predict({"soil": "peat"})


def test_the_ways_to_write_grouped_outcomes_agree():
    tumor = frame("tumor")
    peer = sm.GLM(
        np.c_[tumor.tumor, tumor.n - tumor.tumor],
        sm.add_constant(tumor.conc),
        sm.families.Binomial(),
    ).fit(tol=1e-13)
    long = {
        "conc": [*tumor.conc] * 2,
        "y": ["yes"] * 6 + ["no"] * 6,
        "k": [*tumor.tumor, *(tumor.n - tumor.tumor)],
    }
    for fit in (
        derive.fit("cbind(tumor, n - tumor) ~ conc", "tumor", family="logistic"),
        derive.fit("tumor/n ~ conc", "tumor", family="logistic", weights="n"),
        derive.fit("y ~ conc", long, family="logistic", weights="k"),
        derive.fit("y ~ conc", long, family="multinomial", weights="k"),
    ):
        close([*fit.coef, *fit.se], [*peer.params, *peer.bse], 1e-6)


def test_levels_choose_the_success():
    usual = derive.fit("renewed ~ visits", "renewals", family="logistic")
    turned = derive.fit("renewed ~ visits", "renewals", family="logistic", levels=["yes", "no"])
    close(turned.coef, -usual.coef)
    assert "A success is renewed = no" in str(turned)
    close(
        derive.fit("passed ~ hours", "hours", family="logistic", levels=[1, 0]).coef,
        [4.0777, -1.5046],
        1e-4,
    )


def test_an_ordinal_response_in_words_needs_its_order():
    words = ["poor", "fair", "good", "best"]
    data = frame("ratings").assign(word=lambda d: np.array(words)[d.rating - 1])
    with pytest.raises(derive.ModelError, match="levels"):
        derive.fit("word ~ wait", data, family="ordinal")
    fit = derive.fit("word ~ wait", data, family="ordinal", levels=words)
    close(fit.coef, derive.fit("rating ~ wait", data, family="ordinal").coef)
    assert fit.terms == ["wait", "poor|fair", "fair|good", "good|best"]


def test_multinomial_term_tests():
    tests = derive.fit("mode ~ distance + income", "commute", family="multinomial").term_tests()
    data = frame("commute")
    full, small = (
        sm.MNLogit(data["mode"], sm.add_constant(data[names])).fit(disp=0)
        for names in (["distance", "income"], ["distance"])
    )
    close(tests.value[1], 2 * (full.llf - small.llf))
    b, cov = full.params.to_numpy()[2], full.cov_params().to_numpy()[np.ix_([2, 5], [2, 5])]
    close(tests.wald[1], b @ np.linalg.solve(cov, b), 1e-6)


def test_classification_counts():
    hours = frame("hours")
    chosen = smf.logit("passed ~ hours", hours).fit(disp=0).predict() > 0.3
    found = derive.fit("passed ~ hours", "hours", family="logistic").classification(0.3)
    assert list(found.predicted_1) == pd.crosstab(hours.passed, chosen)[True].tolist()


def test_a_nonlinear_fit_follows_the_order_of_its_start():
    x = np.arange(8.0)  # at 0, the derivative x^rate·log x is a limit
    y = np.array([0.1, 2.1, 3.2, 4.4, 5.2, 6.3, 6.9, 7.9])
    fit = derive.fit("y = top * x^rate", {"x": x, "y": y}, start={"rate": 1, "top": 1})
    coef, cov = optimize.curve_fit(lambda x, rate, top: top * x**rate, x, y)
    assert fit.terms == ["rate", "top"]
    close([*fit.coef, *fit.se], [*coef, *np.sqrt(cov.diagonal())], 1e-5)
    close(fit.predict({"x": 3}).mean, [coef[1] * 3 ** coef[0]], 1e-6)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (None, "--start a=1,b=1"),
        ({"a": 1}, "b has no starting value"),
        ({"a": 1, "b": 1, "c": 1}, "c has a starting value"),
        ({"a": 1, "b": "x"}, "must be a number"),
        ({"a": 1, "b": 100}, "no value in line 4"),
    ],
)
def test_bad_starting_values(start, message):
    with pytest.raises(derive.ModelError, match=message):
        derive.fit("depth = a*exp(b*mileage)", "tire", start=start)


def test_a_series():
    fit = derive.fit("sunspots", "sunspots", family="ar", order=2)
    values = frame("sunspots").sunspots.to_numpy()
    centred = values - values.mean()
    c0, c1, c2 = (centred[k:] @ centred[: len(values) - k] for k in range(3))
    phi = np.linalg.solve([[c0, c1], [c1, c0]], [c1, c2])
    close(fit.coef, phi)
    close(fit.forecast(1).mean, [values.mean() + phi @ centred[:-3:-1]])


def test_a_series_may_lack_its_ends_but_has_no_gap():
    values = [3, 1, 4, 1, 5, 9, 2, 6]
    padded = derive.fit("x", {"x": [None, *values, None]}, family="ar")
    close(padded.coef, derive.fit("x", {"x": values}, family="ar").coef)
    with pytest.raises(derive.DataError, match="row 9"):
        derive.fit("x", {"x": [*values, None, *values]}, family="ar")


def selection_data():
    random = np.random.default_rng(3)
    data = pd.DataFrame(random.normal(size=(80, 4)), columns=list("abcd"))
    data["g"] = random.choice(list("pqr"), 80)
    data["y"] = 2 * data.a + 3 * (data.g == "q") + 2 * data.b * data.c + random.normal(size=80)
    return data


@pytest.mark.parametrize("direction", ["backward", "forward", "stepwise"])
@pytest.mark.parametrize("criterion", ["bic", "p"])
def test_selection_keeps_a_factor_together(direction, criterion):
    data = selection_data().assign(y=lambda d: d.y - 2 * d.b * d.c)
    fit = derive.fit("y ~ .", data, select=direction, criterion=criterion)
    assert fit.terms == ["(Intercept)", "a", "gq", "gr"]
    trace = fit.to_dict()["selection"]
    if criterion == "bic":
        # statsmodels does not count the error variance as a parameter.
        close(trace["bic"], [smf.ols(m, data).fit().bic + np.log(80) for m in trace["model"]])


def test_selection_keeps_the_margins_of_an_interaction():
    fit = derive.fit("y ~ a + g + b * c + d", selection_data(), select="backward", criterion="bic")
    assert fit.formula == "y ~ a + g + b + c + b:c"


def test_forward_selection_takes_more_candidates_than_rows():
    x = np.random.default_rng(1).normal(size=(12, 20))
    data = {f"x{k}": x[:, k] for k in range(20)} | {"y": 5 * x[:, 7] + np.sin(np.arange(12)) / 9}
    assert derive.fit("y ~ .", data, select="forward", alpha=0.001).formula == "y ~ x7"


def test_a_perfect_fit_is_null_in_json():
    found = json.loads(derive.fit("y ~ x + I(x^2)", "parabola").render("json"))
    assert found["p"] == [None] * 3
    assert found["f"] is None
    assert found["r2"] == 1


@pytest.mark.parametrize("format", ["html", "latex", "markdown"])
def test_names_stay_text(format):
    name = r"<b>$\input{x}$"
    fit = derive.fit(f"y ~ `{name}`", {"y": [1, 3, 2, 5], name: [1, 2, 3, 4]})
    page = fit.including(fit.anova(), fit.predict({name: 2})).render(format)
    assert {"html": "<b>$", "latex": r"\input{x}", "markdown": name}[format] not in page
    assert name in str(fit)


def test_an_option_that_would_do_nothing_is_refused():
    with pytest.raises(derive.ModelError, match="method does not apply"):
        derive.fit("depth ~ mileage", "tire", method="yule-walker")
    with pytest.raises(derive.ModelError, match="Odds ratios are for"):
        derive.fit("depth ~ mileage", "tire").odds_ratios()


def test_a_fit_survives_pickling():
    fit = derive.fit("height ~ soil + log(water)", "plants")
    assert pickle.loads(pickle.dumps(fit)).to_dict() == fit.to_dict()


def test_correlations():
    house = frame("house")
    close(derive.correlate("house").matrix, house.corr())
    close(derive.correlate("house", method="spearman").matrix, house.corr("spearman"))
    close(derive.correlate("house", method="covariance").matrix, house.cov())
    pair = derive.correlate("clinic", ["age", "weight"])
    close(
        [pair.value, pair.p],
        stats.pearsonr(*frame("clinic")[["age", "weight"]].dropna().T.to_numpy()),
    )


def test_text_columns_get_the_method_that_suits_them():
    data = frame("renewals")
    mixed = derive.correlate(data, ["visits", "renewed"])
    close([mixed.value, mixed.p], stats.pointbiserialr(data.renewed == "yes", data.visits))
    counts = pd.crosstab(data.renewed, data.plan)
    tallied = data.groupby(["renewed", "plan"]).size().reset_index(name="k")
    for found in (
        derive.correlate(data, ["renewed", "plan"]),
        derive.correlate(pd.crosstab(data.renewed, data.plan, margins=True), counts=True),
        derive.correlate(tallied, weights="k"),
    ):
        close([found.value, found.p], stats.chi2_contingency(counts, correction=False)[:2])


@pytest.mark.parametrize("family", ["ols", "logistic"])
def test_an_offset_changes_no_slope(family):
    hours = frame("hours").assign(z=np.arange(20) % 3, far=lambda d: d.hours + 1e9)
    near, far = (derive.fit(f"passed ~ {x} + z", hours, family=family) for x in ("hours", "far"))
    close([*far.coef[1:], *far.se[1:]], [*near.coef[1:], *near.se[1:]], 1e-11)

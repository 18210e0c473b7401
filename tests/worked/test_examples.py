"""Worked examples, against statsmodels, SciPy and published figures."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.tsa.stattools import levinson_durbin

import derive
from derive.cli import main
from derive.data.bundled import bundled_path

CURVE = {"model": "depth = a*exp(-b*mileage)", "start": {"a": 300, "b": 0.1}}
TABLES = {
    "house": "normal-equations ridge partial-regression collinearity omitted-variable spearman "
    "ols-covariance sample-mean sample-variance bias-variance weighted-least-squares",
    "hours": "logistic odds-ratio irls point-biserial grouped-logistic",
    "plants": "dummy-variables interactions",
    "renewals": "chi-square tetrachoric cramer-rao",
    "sunspots": "yule-walker ar-forecast",
    "death_penalty": "multivariate-regression autocorrelated-errors",
    "commute": "multinomial",
    "ratings": "ordinal",
}
OPTIONS = {
    "gauss-newton": CURVE,
    "weighted-least-squares": {"weights": "1/size"},
    "cramer-rao": {"model": "visits"},
}


def frame(name):
    return pd.read_csv(bundled_path(name))


def values(topic, data, model=None, **options):
    return derive.topic(topic, data=data, model=model, **options).values


def example_text(worked):
    return str(worked).partition("Worked example")[2]


def assert_formulas_give_the_fit(worked):
    for one in worked.example.sheet.calculations:
        assert np.ravel(one.from_formula) == pytest.approx(np.ravel(one.value), 1e-7, 1e-9), (
            one.name
        )


@pytest.mark.parametrize("topic", derive.topics())
def test_every_topic_has_an_example_whose_formulas_give_the_fits_values(topic):
    data = next((name for name, topics in TABLES.items() if topic in topics.split()), "tire")
    worked = derive.topic(topic, data=data, **OPTIONS.get(topic, {}))
    assert_formulas_give_the_fit(worked)
    found = json.loads(worked.render("json"))["example"]
    assert found["formulas"] and found["tables"] and found["interpretation"]
    assert "ndefined" not in example_text(worked)
    assert max(map(len, example_text(worked).replace("\u0302", "").splitlines())) <= 104


@pytest.mark.parametrize(
    "topic",
    [
        "anova-identity",
        "r-squared",
        "hat-matrix",
        "leverage",
        "leave-one-out",
        "partial-regression",
        "collinearity",
        "error-variance",
        "t-and-f",
        "prediction",
        "ols-covariance",
        "ridge",
        "normal-equations",
    ],
)
def test_examples_in_matrices_take_factors(topic):
    assert_formulas_give_the_fit(derive.topic(topic, data="plants", model="height ~ water + soil"))


def test_the_command_shows_the_tire_example(capsys):
    main(["show", "sse-minimization", "--data", "tire", "--model", "depth ~ mileage"])
    page = capsys.readouterr().out
    assert "S_xx = Σ(xᵢ − x̄)² = 960\n" in page
    assert "b₁ = S_xy/S_xx = −6989.4/960 = −7.280625\n" in page
    assert "SSE = Σ(yᵢ − ŷᵢ)² = 2531.529425" in page
    assert "depth is 7.281 lower" in " ".join(page.split())


def test_logistic_has_the_published_figures_and_newtons_steps():
    found, hours = values("logistic", "hours", "passed ~ hours"), frame("hours")
    assert found["coefficients"] == pytest.approx([-4.0777, 1.5046], abs=5e-5)
    assert found["standard errors"] == pytest.approx([1.7610, 0.6287], abs=5e-5)
    X, beta = np.column_stack([np.ones(20), hours.hours]), np.zeros(2)
    for shown in found["iterations"]:
        assert shown == pytest.approx(beta, abs=1e-6)
        p = 1 / (1 + np.exp(-X @ beta))
        beta = beta + np.linalg.solve(X.T * (p * (1 - p)) @ X, X.T @ (hours.passed - p))


def test_yule_walker_matches_statsmodels():
    variance, phi, *_ = levinson_durbin(frame("sunspots").sunspots, 2)
    found = values("yule-walker", "sunspots", order=2)
    assert found["phi"] == pytest.approx(phi)
    assert found["phi_2 of order 2"] == pytest.approx(phi[1])
    assert found["sigma^2"] == pytest.approx(variance)


def test_inference_and_deletion_match_statsmodels():
    model, house = "price ~ size + rooms", frame("house")
    peer = smf.ols(model, house).fit()
    assert values("ols-covariance", house, model)["sandwich"] == pytest.approx(peer.cov_HC0)
    found = values("prediction", house, model, at={"size": 2000, "rooms": 4})
    limits = peer.get_prediction(pd.DataFrame({"size": [2000], "rooms": [4]})).conf_int(obs=True)[0]
    assert [found["lower limit (new)"], found["upper limit (new)"]] == pytest.approx(limits)
    found = values("leave-one-out", house, model)
    without = smf.ols(model, house.drop(found["row"] - 1)).fit()
    assert found["deleted SSE"] == pytest.approx(without.ssr)
    assert found["change in beta"] == pytest.approx((peer.params - without.params).to_numpy())


def test_ridge_matches_the_penalised_normal_equations():
    house = frame("house")
    X = (house - house.mean())[["size", "rooms"]].to_numpy()
    slopes = np.linalg.solve(X.T @ X + 0.3 * np.diag((X**2).sum(axis=0)), X.T @ house.price)
    assert values("ridge", house, "price ~ .", penalty=0.3)["slopes"] == pytest.approx(slopes)


def test_ties_fail_spearmans_condition_and_leave_r_right():
    worked, house = derive.topic("spearman", data="house", model="price ~ rooms"), frame("house")
    assert worked.values["r"] == pytest.approx(stats.spearmanr(house.price, house.rooms).statistic)
    failed = [c["condition"] for c in worked.to_dict()["example"]["conditions"] if not c["holds"]]
    assert len(failed) == 1 and "ties" in failed[0]


def test_numbers_keep_the_digits_that_an_offset_needs():
    x = 1e9 + np.array([0.1, 0.25, 0.7, 1.3])
    worked = derive.topic("sse-minimization", data={"x": x, "y": [1, 3, 2, 5]})
    assert worked.values["b_1"] == pytest.approx(np.polyfit(x - 1e9, [1, 3, 2, 5], 1)[0])
    assert "1000000000.25" in example_text(worked)
    assert "Here x is x" not in example_text(worked)


def test_a_long_table_is_cut_and_totals_every_row():
    x = np.arange(1, 100_001)
    worked = derive.topic("sse-minimization", data={"x": x, "y": x % 7})
    rows = worked.to_dict()["example"]["tables"][0]["rows"]
    assert len(rows) == 12 and rows[-1][:2] == ["Σ", "5000050000"]


@pytest.mark.parametrize("topic", ["sse-minimization", "r-squared", "pearson", "leverage"])
def test_a_perfect_fit_is_worked(topic):
    text = example_text(derive.topic(topic, data={"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}))
    assert "nan" not in text and "What it says" in text


@pytest.mark.parametrize(
    ("topic", "options", "advice"),
    [
        ("sse-minimization", {"data": "house", "model": "price ~ size + rooms"}, "one predictor"),
        ("sse-minimization", {"model": "y ~ x"}, "Give data too"),
        ("sse-minimization", {"data": "tire", "order": 2}, "order does not apply"),
        ("logistic", {"data": "tire"}, "two outcomes"),
        ("logistic", {"data": "tumor", "model": "cbind(tumor, n - tumor) ~ conc"}, "grouped-"),
        ("yule-walker", {"data": {"a": [1, 3, 2], "b": [2, 2, 5]}}, "one of a, b"),
        ("weighted-least-squares", {"data": "house"}, "--weights"),
        ("t-and-f", {"data": {"x": [1, 2, 3], "y": [2, 4, 6]}}, "fits every row exactly"),
    ],
)
def test_what_does_not_suit_is_refused_with_advice(topic, options, advice):
    with pytest.raises(derive.DeriveError, match=advice):
        derive.topic(topic, **options)


def test_terminal_output_loads_no_slow_library():
    script = (
        "import derive, sys; str(derive.topic('normal-equations', data='tire'));"
        "print({'matplotlib', 'scipy', 'sympy', 'polars'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("n", [6, 7, 15, 49])
def test_rounding_error_does_not_fail_a_condition(n):
    worked = derive.topic("sample-mean", data={"x": np.arange(n) ** 2})
    assert {one["holds"] for one in worked.to_dict()["example"]["conditions"]} == {True}


def test_rounded_inputs_give_a_rounded_answer():
    assert (
        "≈ 53418.7 " in example_text(derive.topic("anova-identity", data="tire")).split("SST =")[1]
    )


def test_the_conditions_of_an_added_term_count_its_columns_once():
    example = derive.topic("partial-regression", data="house").to_dict()["example"]
    evidence = {one["condition"]: one["evidence"] for one in example["conditions"]}
    assert evidence["n > p + q"] == "n = 15, p + q = 3"


def test_an_interaction_is_interpreted_in_every_group():
    plants = frame("plants")
    sand = plants[plants.soil == "sand"]
    slope = np.polyfit(sand.water, sand.height, 1)[0]
    example = derive.topic("interactions", data="plants").to_dict()["example"]
    assert f"Where it is sand, the change is {slope:.4g}." in example["interpretation"]

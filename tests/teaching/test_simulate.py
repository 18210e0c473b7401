import json
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import derive
from derive.cli import main

X = np.array([1.0, 2, 4, 8, 16])
SXX = ((X - X.mean()) ** 2).sum()
DESIGN = np.array([[1, 1, 2], [1, 2, 1], [1, 3, 7], [1, 4, 4], [1, 0, 0], [1, 5, 2.0]])
AR_MEAN = sum(0.6 ** abs(i - j) for i in range(8) for j in range(8)) / 64 / (1 - 0.36)


@pytest.mark.parametrize(
    ("statistic", "options", "mean", "variance"),
    [
        ("b_1", {"values": {"beta_1": 2, "sigma": 3, "x": X}}, 2, 9 / SXX),
        (
            "b_1",
            {"values": "beta_1=-1/2, sigma^2=4, x=1,2,4,8,16", "errors": "heavy"},
            -0.5,
            4 / SXX,
        ),
        ("MSE", {"n": 12, "values": {"sigma": 2}}, 4, 2 * 16 / 10),
        ("s^2", {"n": 10, "errors": "skewed"}, 1, (9 - 7 / 9) / 10),
        ("s^2", {"n": 10, "errors": "uniform"}, 1, (1.8 - 7 / 9) / 10),
        ("s_xy", {"n": 11, "values": {"rho": 0.5, "sigma_y": 2}}, 1, (4 + 1) / 10),
        (
            "b_2",
            {"values": {"X": DESIGN[:, 1:], "beta_2": 3}},
            3,
            np.linalg.inv(DESIGN.T @ DESIGN)[2, 2],
        ),
        ("SSE", {"context": "multiple", "n": 9, "values": {"p": 4}}, 5, 10),
        ("xbar", {"context": "ar1", "n": 8, "values": {"phi": 0.6}}, 0, AR_MEAN),
        ("y_0 - yhat_0", {"values": {"x": X, "x_0": 0}}, 0, 1.2 + X.mean() ** 2 / SXX),
        ("xbar", {"assume": "x_i ~ Exponential(a)", "values": {"a": 2}, "n": 5}, 0.5, 0.05),
        ("sum(x_i)", {"assume": "x_i ~ Poisson(3)", "n": 4}, 12, 12),
        ("ybar", {"assume": "epsilon_i ~ Uniform(-3, 3)", "n": 3, "context": "simple"}, 2, 1),
        ("b_0", {"assume": ["xbar = 0", "beta_0 = 7"], "values": {"x": [-1, 0, 1]}}, 7, 1 / 3),
    ],
)
def test_the_derived_moments_are_the_textbook_ones_and_the_draws_agree(
    statistic, options, mean, variance
):
    result = derive.simulate(statistic, replications=40_000, **options)
    assert result.derived_mean == pytest.approx(mean)
    assert result.derived_variance == pytest.approx(variance)
    assert abs(result.mean - mean) < 4 * result.mean_error
    assert abs(result.variance - variance) < 4 * result.variance_error
    assert result.mean_error == pytest.approx((variance / 40_000) ** 0.5, rel=0.05)


@pytest.mark.parametrize(
    ("statistic", "options", "law"),
    [
        ("(b_1 - beta_1)/se(b_1)", {"n": 6}, stats.t(4)),
        ("F", {"context": "multiple", "n": 10, "values": "beta=5,0,0"}, stats.f(2, 7)),
        ("r^2", {"n": 7}, stats.beta(0.5, 2.5)),
        ("x_1", {"errors": "skewed"}, stats.expon(-1)),
        ("x_1", {"errors": "heavy-tailed"}, stats.t(5, scale=0.6**0.5)),
        ("x_1", {"context": "ar1", "values": "phi=0.99"}, stats.norm(0, (1 - 0.99**2) ** -0.5)),
        ("max(x_i)", {"assume": "x_i ~ Uniform(0, 1)", "n": 5}, stats.beta(5, 1)),
    ],
)
def test_the_draws_have_the_known_distribution(statistic, options, law):
    assert stats.kstest(derive.simulate(statistic, **options).draws, law.cdf).pvalue > 0.001


def test_r_follows_rho_and_has_no_formula():
    result = derive.simulate("r", values={"rho": 0.6}, n=40)
    assert result.mean == pytest.approx(0.6 - 0.6 * 0.64 / 80, abs=0.004)
    assert (result.derived_mean, result.derived_variance) == (None, None)
    assert "no formula for the mean or variance" in str(result)


def test_yule_walker_estimates_approach_the_coefficients():
    settings = {"n": 2000, "replications": 200, "values": {"phi_1": 0.9, "phi_2": -0.4}}
    assert derive.simulate(r"\hat\phi_1", **settings).mean == pytest.approx(0.9, abs=0.01)
    assert derive.simulate(r"\hat\phi_2", **settings).mean == pytest.approx(-0.4, abs=0.01)


def test_a_seed_gives_the_same_samples_to_every_statistic():
    def draws(statistic, count, seed=5):
        return derive.simulate(statistic, context="sample", replications=count, seed=seed).draws

    np.testing.assert_array_equal(draws("xbar", 5000)[:70], draws("xbar", 70))
    np.testing.assert_allclose(
        draws("xbar + ybar", 5000), draws("xbar", 5000) + draws("ybar", 5000)
    )
    assert not np.any(draws("xbar", 70) == draws("xbar", 70, seed=6))


@pytest.mark.parametrize("statistic", ["xbar", "s^2", "b_0", "MSE", "b_2"])
def test_an_exact_interval_has_its_stated_coverage(statistic):
    result = derive.simulate(statistic, n=5, coverage=0.9, replications=40_000)
    assert result.coverage == pytest.approx(0.9, abs=0.006)


def test_the_variance_interval_fails_under_skewness():
    result = derive.simulate("s^2", errors="skewed", coverage=0.95)
    assert result.coverage < 0.8
    assert "below the stated 95%" in " ".join(str(result).split())


def test_an_inequality_gives_its_chance_and_the_side_of_each_miss():
    result = derive.simulate("xbar - 1 < mu < xbar + 1/2", n=4, replications=40_000)
    assert result.coverage == pytest.approx(stats.norm.cdf(2) - stats.norm.cdf(-1), abs=0.008)
    assert result.experiment.coverage.failures == pytest.approx((0.023, 0.159), abs=0.008)
    assert "too high in 2." in " ".join(str(result).split())


def test_undefined_draws_are_counted_and_left_out():
    result = derive.simulate("log(xbar)", replications=1000)
    assert 400 < result.to_dict()["undefined"] == np.isnan(result.draws).sum() < 600
    assert result.mean == pytest.approx(np.nanmean(result.draws))


def test_memory_does_not_grow_with_the_samples():
    derive.simulate("b_1", n=200, replications=2)
    tracemalloc.start()
    derive.simulate("b_1", n=200, replications=50_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * 50_000 * 8 / 10


@pytest.mark.parametrize(
    ("statistic", "options", "words"),
    [
        ("beta_1", {}, "Nothing in"),
        (r"\hat\beta", {}, "not one number"),
        ("e_i", {}, "for each i"),
        ("e_31", {}, "entry 31 of 30"),
        ("sum(x_t x_{t-1})", {"context": "ar1"}, "entry 0 of 30"),
        ("c xbar", {}, "c needs a value"),
        ("b_1 = 2", {}, "use `verify`"),
        ("b_1", {"values": {"slope": 2}}, "slope"),
        ("b_1", {"values": {"sigma": -1}}, "above 0"),
        ("b_1", {"values": "sigma=lots"}, "must be a number"),
        ("b_1", {"values": {"x": [0.1] * 3}}, "different values"),
        ("b_1", {"values": {"x": X}, "n": 7}, "needs 7 numbers"),
        ("b_2", {"values": {"X": [[1, 2], [2, 4], [3, 6], [5, 10]]}}, "collinear"),
        ("r", {"values": {"rho": 2}}, "between"),
        ("xbar", {"context": "ar1", "values": {"phi": 1}}, "not stationary"),
        ("b_0", {"assume": "xbar = 0"}, "fails in this model"),
        ("xbar", {"assume": "x_i > 0"}, "fails in this model"),
        ("xbar", {"assume": "normal", "errors": "skewed"}, "settled already"),
        ("xbar", {"assume": "x_i ~ Poisson(a)", "values": {"a": -1}}, "fails|outside"),
        ("xbar", {"errors": "wild"}, "Choose from"),
        ("MSE", {"n": 2}, "undefined"),
        ("R^2", {"coverage": 0.95}, "as an inequality"),
        ("b_1", {"coverage": 95}, "such as 0.95"),
        ("b_1", {"n": 2.5}, "whole number"),
        ("b_1", {"seed": -1}, "whole number"),
        ("b_1", {"replications": 10**8}, "10,000,000"),
        ("b_1", {"n": 10**6}, "the limit is"),
        ("sum_i sum_j abs(x_i - x_j)", {"n": 10**5}, "5,000 at most"),
    ],
)
def test_bad_input_is_explained(statistic, options, words):
    with pytest.raises(derive.DeriveError, match=words):
        derive.simulate(statistic, **options)


def test_the_command_draws_a_histogram_beside_the_formula(capsys):
    assert main(["simulate", r"\hat\beta_1", "--n", "20", "--values", "beta_1=2"]) == 0
    text = capsys.readouterr().out
    assert "█" in text
    assert "Var(β̂₁) = σ²/S_xx ≈ 0.0015038" in text
    assert main(["simulate", "b_2", "--format", "json", "--replications", "500"]) == 0
    bars = json.loads(capsys.readouterr().out)["histogram"]
    assert sum(bars["counts"]) + bars["beyond"] == 500


def test_a_count_gets_a_bar_for_each_value():
    result = derive.simulate("sum(x_i)", assume="x_i ~ Bernoulli(1/2)", n=4)
    assert result.to_dict()["histogram"]["edges"] == [-0.5, 0.5, 1.5, 2.5, 3.5, 4.5]


def test_it_plots_and_saves(tmp_path, pyplot):
    result = derive.simulate("b_1", coverage=0.95, replications=500)
    ax = pyplot.subplots()[1]
    assert result.plot(ax=ax) is ax
    assert sum(bar.get_height() * bar.get_width() for bar in ax.patches) == pytest.approx(1, 0.01)
    assert sum(len(c.get_segments()) for c in result.plot("intervals").collections) == 100
    result.save(tmp_path / "slope.html")
    assert (tmp_path / "slope.html").read_text(encoding="utf-8").count("<figure>") == 2


@pytest.mark.parametrize("context", [None, "simple"])
def test_a_model_of_ones_own_has_a_fixed_design(context):
    found = derive.simulate(
        "sum(y_i sqrt(x_i))/sum(x_i)",
        context=context,
        assume="y_i ~ Normal(b sqrt(x_i), 1)",
        values={"b": 2, "x": [1, 2, 3, 4]},
    )
    assert (found.derived_mean, found.derived_variance) == pytest.approx((2, 0.1))
    assert abs(found.variance - 0.1) < 4 * found.variance_error
    assert "β₀" not in str(found)


def test_a_ratio_without_moments_is_told_from_a_statistic_that_has_them():
    assert "may not exist" in " ".join(str(derive.simulate("ybar/xbar", n=20)).split())
    assert "may not exist" not in " ".join(str(derive.simulate("r", n=20)).split())

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import derive
from derive.fitting.printed import check_on_data
from derive.fitting.slips import diagnosis

TIRE = "tire", "depth ~ mileage"
POWER = "kwatts", "kwatts ~ temp + I(temp^2)"
HOURS = "hours", "passed ~ hours"


@pytest.mark.parametrize(
    ("claim", "fit", "words"),
    [
        ("R^2 = 0.953", TIRE, "agrees to 3 digits"),
        ("S_{xx} = 960", TIRE, "exactly"),
        ("R^2_{adj} = 94.6%", TIRE, "3 digits"),
        ("R^2 = 95%", TIRE, "2 digits"),
        ("p_1 = 6.87e-06", TIRE, "3 digits"),
        ("t^2 = F", TIRE, "exactly"),
        ("se(b_1) = 0.614", TIRE, "3 digits"),
        (r"\beta_1 = -7.28", TIRE, "3 digits"),
        (r"\hat y = 360.64 - 7.28 x", TIRE, "5 digits"),
        ("b_2 = 15.87004", POWER, "7 digits"),
        ("b_0 = 0", ("parabola", "y ~ x + I(x^2)"), "exactly"),
        ("e^{b_1} = 4.50", HOURS, "3 digits"),
        ("b_1 = 0.2346", HOURS, "4 digits"),
        (r"\phi = 0.82", ("sunspots", "sunspots"), "2 digits"),
    ],
)
def test_right_figures_agree(claim, fit, words):
    verdict = check_on_data(claim, *fit)
    assert verdict.outcome == "proved"
    assert verdict.scope != "general"
    assert words in verdict.reason


@pytest.mark.parametrize(
    ("claim", "fit", "true", "slip"),
    [
        ("SSE = 2351.3", TIRE, "2531.5", "transposed"),
        ("R^2 = 59%", TIRE, "0.95", ""),
        ("b_1 = 7.28", TIRE, "-7.28", "sign"),
        (r"\hat y_i = 360.64 - 7.82 x_i", TIRE, "-7.28", "transposed"),
        ("b_2 = 1587.004", POWER, "15.87004", "a factor of 100"),
    ],
)
def test_wrong_figures_get_the_true_one_and_the_slip(claim, fit, true, slip):
    verdict = check_on_data(claim, *fit)
    assert verdict.outcome == "refuted"
    assert true in verdict.reason
    assert slip in verdict.reason


def test_the_context_settles_the_family():
    assert check_on_data("b_1 = 0.2346", *HOURS, context="logistic").outcome == "refuted"
    assert check_on_data("b_1 = 1.5046", *HOURS, context="simple").outcome == "refuted"


def test_without_an_intercept_there_is_no_b0():
    fit = "fuel", "litres ~ 0 + distance + idle"
    assert check_on_data("b_1 = 0.067", *fit).outcome == "proved"
    for adjusted in ("R^2_{adj}", "R_a^2", r"\bar R^2"):
        assert check_on_data(f"{adjusted} = 0.99623", *fit).outcome == "proved"
    with pytest.raises(derive.DataError, match="no b_0"):
        check_on_data("b_0 = 0.067", *fit)


def test_a_fit_of_any_kind_can_be_the_model():
    fit = derive.fit("depth = a*exp(-b*mileage)", "tire", start={"a": 300, "b": 0.1})
    assert check_on_data("a = 381.3", None, fit).outcome == "proved"
    weighted = derive.fit("price ~ size + rooms", "house", weights="1/size")
    assert check_on_data(f"b_2 = {weighted.coef[2]:.1f}", None, weighted).outcome == "proved"


def test_rounding_error_of_a_large_fit_refutes_nothing():
    x, y = np.random.default_rng(0).normal(size=(2, 5000))
    data = {"x": x, "y": y}
    assert check_on_data("r^2 = R^2", data, "y ~ x").outcome != "refuted"
    assert check_on_data(f"r = {np.corrcoef(x, y)[0, 1]:.6f}", data, "y ~ x").outcome == "proved"


def test_an_unrelated_figure_gets_no_diagnosis():
    assert diagnosis(Decimal("4817.2"), Fraction("2531.53")) == ""


def test_dollar_signs_in_names_stay_text():
    data = {"cost $": [1, 2, 3, 5], "price $": [2, 3, 5, 9]}
    verdict = derive.verify("b_1 = 1.8", data=data, model="`price $` ~ `cost $`")
    assert "`price $` ~ `cost $`" in str(verdict)
    assert "`price $` ~ `cost $`" in " ".join(verdict.to_dict()["conventions"])

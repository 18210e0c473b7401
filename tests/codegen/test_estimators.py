import pickle
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import derive
from derive.codegen.stabilise import IDENTITIES
from derive.core.context import Context
from derive.core.expr import Relation
from derive.steps.checking import holds
from numeric import NumericError

rng = np.random.default_rng(2)
X = np.arange(40.0) / 4
Y = 1 + 0.5 * X + rng.normal(size=40)
PASSED = (Y > 3.5).astype(float)


@cache
def logistic():
    return derive.topic("logistic")


@cache
def counts():
    return derive.maximum_likelihood("y_i ~ Poisson(lambda t_i)").lambdify()


@pytest.mark.parametrize("identity", IDENTITIES)
def test_each_stabilising_identity_is_proved(identity):
    assert holds(Relation(identity[0], "=", identity[1]), Context())


@pytest.mark.parametrize("offset", [0, 1e9])
def test_logistic_agrees_with_statsmodels_wherever_the_origin_is(offset):
    reference = sm.Logit(PASSED, sm.add_constant(X)).fit(disp=False, tol=1e-14)
    estimates = logistic().lambdify()({"x": X + offset, "y": PASSED})
    intercept, slope = reference.params
    np.testing.assert_allclose(
        list(estimates.values()), [intercept - slope * offset, slope], rtol=1e-9
    )
    assert estimates.se["beta_1"] == pytest.approx(reference.bse[1], rel=1e-8)


def test_logistic_with_many_rows_a_far_outlier_and_separated_classes():
    estimate = logistic().lambdify()
    few = estimate({"x": X, "y": PASSED})
    many = estimate({"x": [*np.tile(X, 1500), 2000], "y": [*np.tile(PASSED, 1500), 1]})
    assert many == pytest.approx(few, rel=1e-9)
    with pytest.raises(NumericError, match="separates"):
        estimate({"x": X, "y": X > 5})


def test_logistic_topic_ends_in_matrices():
    results = logistic().to_dict()["results"]
    assert results["gradient"].endswith(r"\mathbf{X}'(\mathbf{y} - \mathbf{p})")
    assert results["Hessian"].endswith(r"-\mathbf{X}'\mathbf{W} \mathbf{X}")


@pytest.mark.parametrize(
    ("model", "column"),
    [(r"y_i = a + b (x_i - \bar x)", X - X.mean()), ("y_i = a + k b x_i", 3 * X)],
)
def test_a_column_with_a_summary_or_a_constant_in_it(model, column):
    estimates = derive.least_squares(model, params="a b").lambdify()({"x": X, "y": Y, "k": 3})
    np.testing.assert_allclose([estimates["b"], estimates["a"]], np.polyfit(column, Y, 1))


def test_a_weighted_line_and_its_errors():
    estimate = derive.least_squares("y_i = a + b x_i", weights="w_i").lambdify()
    reference = sm.WLS(Y, sm.add_constant(X), 1 + X).fit()
    estimates = estimate(pd.DataFrame({"x": X, "y": Y, "w": 1 + X}))
    np.testing.assert_allclose(list(estimates.values()), reference.params)
    np.testing.assert_allclose(estimates.cov, reference.cov_params())
    assert pickle.loads(pickle.dumps(estimates)).se == estimates.se
    assert estimate({"x": X + 1e9, "y": Y, "w": 1 + X})["b"] == pytest.approx(
        estimates["b"], rel=1e-12
    )
    with pytest.raises(NumericError, match="Collinear"):
        estimate({"x": X * 0 + 0.1, "y": Y, "w": 1 + X})


def test_a_nonlinear_model_needs_no_start():
    estimate = derive.least_squares("y_i = V x_i/(K + x_i)").lambdify()
    assert estimate({"x": X, "y": 70 * X / (3 + X)}) == pytest.approx({"V": 70, "K": 3})


def test_a_model_in_matrices():
    design = np.vander(X + 100, 4)
    estimate = derive.least_squares("y = X beta").lambdify()
    fitted = design @ estimate({"X": design, "y": Y})["beta"]
    np.testing.assert_allclose(fitted, np.polyval(np.polyfit(X, Y, 3), X), atol=1e-8)
    with pytest.raises(NumericError, match="shape"):
        estimate({"X": design, "y": Y[1:]})


@pytest.mark.parametrize(
    ("in_matrices", "in_sums"),
    [
        ({}, {}),
        ({"weights": "W"}, {"weights": "w_i"}),
        ({"penalty": "k beta' beta"}, {"penalty": "k (a^2 + b^2)"}),
    ],
)
def test_a_model_in_matrices_has_the_standard_errors_of_its_entries(in_matrices, in_sums):
    weights = np.linspace(1, 2, len(X))
    data = {"X": np.vander(X, 2), "W": np.diag(weights), "x": X, "w": weights, "y": Y, "k": 3}
    whole = derive.least_squares("y = X beta", params="beta", **in_matrices).lambdify()(data)
    apart = derive.least_squares("y_i = a x_i + b", params="a, b", **in_sums).lambdify()(data)
    np.testing.assert_allclose(whole.cov, apart.cov)
    np.testing.assert_allclose(whole.se["beta"], list(apart.se.values()))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"y": [1, -2], "t": [1, 1]}, "yᵢ ≥ 0; in row 2"),
        ({"y": [1, 2.5], "t": [1, 1]}, "whole number, but is 2.5 in row 2"),
        ({"y": [1, 2], "t": [0, 1]}, "tᵢ > 0; in row 1"),
        ({"y": [1, None], "t": [1, 1]}, "missing or infinite value in row 2"),
        ({"y": np.ma.array([1, 2], mask=[0, 1]), "t": [1, 1]}, "missing"),
        ({"y": [1, "many"], "t": [1, 1]}, "real numbers"),
        ({"y": [1, 2], "t": [1]}, "differ in length"),
        ({"y": [1, 2]}, "no t"),
        ({"y": [], "t": []}, "too few rows"),
        ([1, 2], "by name"),
    ],
)
def test_data_outside_the_model_are_refused_with_the_cause(data, words):
    with pytest.raises(NumericError, match=words):
        counts()(data)


def test_counts_that_are_all_zero_and_a_file(tmp_path):
    (tmp_path / "counts.csv").write_text("t,y\n1.5,0\n2,0\n")
    assert counts()(tmp_path / "counts.csv") == {"lambda": 0}


def test_the_saved_module_runs_without_sympy_or_derive(tmp_path):
    logistic().save(tmp_path / "estimator.py")
    script = (
        "import sys; sys.modules.update(sympy=None, derive=None); import estimator; "
        "print(estimator.estimate({'x': [0, 0, 1, 1, 1], 'y': [0, 1, 0, 1, 1]})['beta_1'])"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True
    )
    assert float(run.stdout) == pytest.approx(np.log(2))

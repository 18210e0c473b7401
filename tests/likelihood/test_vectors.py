"""Models in x_i′β, against the same models with their coefficients written out."""

import numpy as np
import pytest
from scipy import special

import derive
from derive.core.errors import ModelError
from numeric.errors import NumericError

rng = np.random.default_rng(8)
X, T = rng.uniform(0, 2, 40), rng.uniform(1, 3, 40)
DESIGN = np.column_stack([np.ones(40), X])
COUNTS, WAITS = rng.poisson(T * np.exp(X)), rng.exponential(np.exp(X))
OUTCOMES = (rng.random(40) < special.expit(2 * X - 2)).astype(float)


@pytest.mark.parametrize(
    ("model", "response"),
    [
        ("y_i ~ Poisson(t_i exp({}))", COUNTS),
        ("y_i ~ Poisson({})", COUNTS),
        ("y_i ~ Bernoulli(1/(1 + exp(-{})))", OUTCOMES),
        ("y_i ~ Bernoulli(Phi({}))", OUTCOMES),
        ("y_i ~ Exponential(exp({}))", WAITS),
        ("y_i ~ Normal({}, sigma^2)", WAITS),
    ],
)
def test_a_vector_agrees_with_its_entries(model, response):
    data = {"X": DESIGN, "x": X, "t": T, "y": response}
    whole = derive.maximum_likelihood(model.format("x_i' beta")).lambdify()(data)
    apart = derive.maximum_likelihood(model.format("(a + b x_i)")).lambdify()(data)
    np.testing.assert_allclose(np.hstack(list(whole.values())), list(apart.values()), rtol=1e-7)
    np.testing.assert_allclose(whole.cov, apart.cov, rtol=1e-6, atol=1e-12)
    np.testing.assert_allclose(
        np.hstack(list(whole.se.values())), list(apart.se.values()), rtol=1e-6
    )


def test_the_normal_model_is_least_squares():
    derivation = derive.maximum_likelihood("y_i ~ N(x_i' beta, sigma^2)")
    assert derivation.closed_form and "β̂ = (X′X)⁻¹X′y" in str(derivation)


def test_a_design_far_from_zero_and_designs_that_give_no_estimate():
    estimate = derive.maximum_likelihood("y_i ~ Bernoulli(expit(x_i' beta))").lambdify()
    near = estimate({"X": DESIGN, "y": OUTCOMES}, start=[0, 0])["beta"]
    far = estimate({"X": DESIGN + np.array([0, 1e7]), "y": OUTCOMES})["beta"]
    assert far[1] == pytest.approx(near[1], rel=1e-6)
    for design, response, words in (
        (DESIGN[:, [0, 1, 1]], OUTCOMES, "collinear"),
        (DESIGN[1:], OUTCOMES, "40 rows"),
        (DESIGN, X > 1, "separate"),
        (DESIGN, 2 * OUTCOMES, "yᵢ ≤ 1"),
    ):
        with pytest.raises(NumericError, match=words):
            estimate({"X": design, "y": response})


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("y_i ~ Poisson(exp(a + x_i' beta))", "column of ones"),
        ("y_i ~ Gamma(k, exp(x_i' beta))", "give it with the data"),
        ("y_i ~ Normal(x_i' beta, exp(z_i' gamma))", "one vector"),
        ("y_i ~ Laplace(x_i' beta, 1)", "smooth"),
    ],
)
def test_what_a_vector_cannot_go_with(model, words):
    with pytest.raises(ModelError, match=words):
        derive.maximum_likelihood(model)

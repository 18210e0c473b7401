"""Each derived estimator against SciPy's own densities, which share no code with it."""

from functools import cache
from unicodedata import normalize

import numpy as np
import pytest
from scipy import optimize, special, stats

import derive
from derive.contexts.families import FAMILIES
from derive.methods.densities import Trials
from derive.methods.sample_reading import read_sample_model

rng = np.random.default_rng(4)
X, Z = rng.gamma(3, 1, 30) + 0.2, rng.normal(size=30)
COUNTS, SHARES = rng.integers(1, 7, 30), rng.uniform(0.1, 0.95, 30)
Y, OUTCOMES = 1 + 2 * X + Z, (rng.random(30) < special.expit(Z)).astype(float)


@cache
def mle(model):
    return derive.maximum_likelihood(model)


REGULAR = {
    "x_i ~ Poisson(lambda)": (True, {"x": COUNTS}, lambda m: stats.poisson.logpmf(COUNTS, m)),
    "x_i ~ N(mu, sigma^2)": (True, {"x": Z}, lambda m, v: stats.norm.logpdf(Z, m, v**0.5)),
    "x_i ~ N(theta, theta)": (True, {"x": X}, lambda t: stats.norm.logpdf(X, t, t**0.5)),
    "x_i ~ Binomial(n, p)": (
        True,
        {"x": COUNTS, "n": 8},
        lambda p: stats.binom.logpmf(COUNTS, 8, p),
    ),
    "x_i ~ Beta(t, 1)": (True, {"x": SHARES}, lambda t: stats.beta.logpdf(SHARES, t, 1)),
    "x_i ~ Bernoulli(pi)": (True, {"x": OUTCOMES}, lambda p: stats.bernoulli.logpmf(OUTCOMES, p)),
    "x_i ~ Gamma(k, s)": (False, {"x": X}, lambda k, s: stats.gamma.logpdf(X, k, scale=s)),
    "f(x) = 3 x^2/a^3 exp(-(x/a)^3), x > 0": (
        True,
        {"x": X},
        lambda a: stats.weibull_min.logpdf(X, 3, scale=a),
    ),
    "f(x) = exp(-(x - m) - exp(-(x - m)))": (True, {"x": Z}, lambda m: stats.gumbel_r.logpdf(Z, m)),
    "P(X = x) = p (1 - p)^x, x >= 0": (
        True,
        {"x": COUNTS},
        lambda p: stats.geom.logpmf(COUNTS + 1, p),
    ),
    "y_i ~ Poisson(exp(a + b z_i))": (
        False,
        {"y": COUNTS, "z": Z},
        lambda a, b: stats.poisson.logpmf(COUNTS, np.exp(a + b * Z)),
    ),
}


@pytest.mark.parametrize("model", REGULAR)
def test_estimate_is_the_maximum_and_its_error_is_the_curvature(model):
    closed_form, data, log_density = REGULAR[model]
    derivation = mle(model)
    estimates = derivation.lambdify()(data)
    theta = np.array(list(estimates.values()))
    assert derivation.closed_form is closed_form

    def loss(values):
        return -log_density(*values).sum()

    best = optimize.minimize(loss, theta * 1.1, method="Nelder-Mead", tol=1e-12).x
    np.testing.assert_allclose(theta, best, rtol=1e-5)
    steps = 1e-4 * np.eye(len(theta))
    curvature = [
        [
            loss(theta + a + b) - loss(theta + a - b) - loss(theta - a + b) + loss(theta - a - b)
            for a in steps
        ]
        for b in steps
    ]
    np.testing.assert_allclose(estimates.cov, np.linalg.inv(curvature) * 4e-8, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("x_i ~ Uniform(a, b)", [X.min(), X.max()]),
        ("x_i ~ Uniform(-t, t)", [X.max()]),
        ("f(x) = 2x/t^2, 0 < x < t", [X.max()]),
        ("x_i ~ Pareto(m, alpha)", [X.min(), 1 / np.log(X / X.min()).mean()]),
        ("x_i ~ Laplace(m, b)", [np.median(X), np.abs(X - np.median(X)).mean()]),
    ],
)
def test_maxima_at_boundaries_and_corners(model, expected):
    estimates = mle(model).lambdify()(X)
    np.testing.assert_allclose(list(estimates.values()), expected)
    assert np.isnan(next(iter(estimates.se.values())))


@pytest.mark.parametrize(
    ("model", "line"),
    [
        ("x_i ~ Bernoulli(p)", "p̂ = x̄"),
        ("x_i ~ Binomial(m, p)", "p̂ = x̄/m"),
        ("x_i ~ Rayleigh(s)", "ŝ = √((1/(2n))Σxᵢ²)"),
        ("x_i ~ Rayleigh(s)", "I(s) = 4n/s²"),
        (
            "P(X = x) = -p^x/(x log(1 - p)), x >= 1, 0 < p < 1",
            "∂ℓ(p)/∂p = (1/p)Σxᵢ + n/((1 − p) log(1 − p))",
        ),
    ],
)
def test_a_result_is_in_the_form_of_a_book(model, line):
    results = normalize("NFC", str(mle(model)).rpartition("Results")[2])
    assert normalize("NFC", line) in [row.strip() for row in results.splitlines()]


def test_the_range_of_a_named_argument_is_a_condition_unless_it_always_holds():
    def conditions(model):
        return str(mle(model)).split("Condition")[-1]

    assert "1 − exp(−λdᵢ) > 0" in conditions("y_i ~ Bernoulli(1 - exp(-lambda d_i))")
    assert "exp" not in conditions("y_i ~ Poisson(exp(a + b x_i))")


def test_a_location_far_from_zero_with_a_likelihood_that_is_not_concave():
    near = mle("x_i ~ Cauchy(m, s)").lambdify()(Z)
    np.testing.assert_allclose(list(near.values()), stats.cauchy.fit(Z), rtol=1e-3)
    far = mle("x_i ~ Cauchy(m, s)").lambdify()(Z + 1e9)
    np.testing.assert_allclose([far["m"] - 1e9, far["s"]], list(near.values()), atol=1e-6)


def test_regression_with_several_terms_far_from_the_origin():
    estimate = mle("y_i ~ Normal(a + b x_i + c x_i^2, v)").lambdify()
    x = np.arange(30.0)
    (square, _, _), (squares,), *_ = np.polyfit(x, Y, 2, full=True)
    estimates = estimate({"x": x + 1e9, "y": Y})
    np.testing.assert_allclose([estimates["c"], estimates["v"]], [square, squares / 30], rtol=1e-9)
    with pytest.raises(ValueError, match="collinear"):
        estimate({"x": x % 2, "y": Y})


def test_bias_and_variance_of_the_normal_estimators():
    results = mle("x_i ~ N(mu, sigma^2)").results

    def value(name):
        return results[name].subs(
            {s: {"n": 5, "sigma": 2}[s.name] for s in results[name].free_symbols}
        )

    assert [
        float(value(name)) for name in ("E[sigma^2]", "bias(sigma^2)", "Var(sigma^2)", "Var(mu)")
    ] == [3.2, -0.8, 5.12, 0.8]


@pytest.mark.parametrize(
    ("model", "law"),
    [
        ("x_i ~ Gamma(k, s)", lambda k, s: stats.gamma(k, scale=s)),
        ("x_i ~ Uniform(a, b)", lambda a, b: stats.uniform(a, b - a)),
        ("x_i ~ Weibull(k, s)", lambda k, s: stats.weibull_min(k, scale=s)),
        ("f(x) = t (1 - x)^(t - 1), 0 < x < 1", lambda t: stats.beta(1, t)),
        ("f(x) = t/(1 + x)^(t + 1), x > 0", stats.lomax),
        ("f(x) = x/s^2 exp(-x^2/(2 s^2)), x > 0", lambda v: stats.rayleigh(scale=v**0.5)),
        ("f(x) = r exp(-r (x - a)), x > a", lambda r, a: stats.expon(a, 1 / r)),
    ],
)
def test_moment_estimates_match_the_sample(model, law):
    estimates = derive.method_of_moments(model).lambdify()(SHARES)
    orders = range(1, len(estimates) + 1)
    fitted = law(*estimates.values())
    np.testing.assert_allclose(
        [fitted.moment(k) for k in orders], [np.mean(SHARES**k) for k in orders]
    )


def test_a_moment_without_the_parameter_is_passed_over():
    estimates = derive.method_of_moments("f(x) = exp(-|x|/b)/(2b)").lambdify()(Z)
    assert estimates["b"] == pytest.approx(np.sqrt(np.mean(Z**2) / 2))
    assert estimates.se["b"] == pytest.approx(np.std(Z**2) / np.sqrt(30) / (4 * estimates["b"]))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_each_family_has_the_mass_and_the_moments_that_it_states(family):
    letters = ["8" if letter == family.count else letter for _, letter, _ in family.arguments]
    model = read_sample_model(f"y_i ~ {family.name}({', '.join(letters)})")
    trials = Trials(model)
    point = next(trials.points())
    assert trials.mean(point) == pytest.approx(1, rel=1e-4)
    if model.mean:
        mean, variance = (trials.function(part)(point, 0) for part in (model.mean, model.variance))
        moments = [trials.mean(point, 1), trials.mean(point, 2)]
        assert moments == pytest.approx([mean, variance + mean**2], rel=1e-3)

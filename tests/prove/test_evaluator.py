"""The evaluator alone: true claims survive it, false ones fall, and assumptions are met."""

from fractions import Fraction

import pytest

from derive.contexts.reading import read_claim, read_formula
from derive.core.budget import Budget
from derive.core.context import Context
from derive.core.errors import DataError
from derive.core.expr import ONE, Name, Neg, Relation, symbol
from derive.prove.evaluator.given import value_of
from derive.prove.evaluator.trial import NO_DATA, try_relation

NORMAL_EQUATIONS = [r"\sum (y_i - a - b x_i) = 0", r"\sum x_i (y_i - a - b x_i) = 0"]
SCORES = [r"\sum (y_i - p_i) = 0", r"\sum x_i (y_i - p_i) = 0"]
GAMMA_MOMENTS = [r"a b = \bar x", "a b^2 = S_{xx}/n", "a > 0"]
UNCORRELATED = [r"Var(X_i) = \sigma^2", "X_i uncorrelated"]
# The left side, a right side that is true, one that is false, the context and the assumptions.
PAIRS = [
    ("SST", "SSR + SSE", "SSR + SSE + 10^{-30}", "simple", []),
    (r"\sum (x_i - \bar x)^2", "(n - 1) s^2", r"\sqrt{2 \sum (x_i - \bar x)^4}", "sample", []),
    (r"\sqrt{R^2}", "|r|", "r", "simple", []),
    ("Var(s^2)", r"\mu_4/n - \frac{n-3}{n(n-1)} \sigma^4", r"2\sigma^4/(n-1)", "sample", []),
    ("Var(s^2)", r"2\sigma^4/(n-1)", r"2\sigma^4/n", "sample", ["normal"]),
    (r"E[\bar x^3]", r"\mu^3 + 3\mu\sigma^2/n", r"\mu^3", "sample", [r"\mu_3 = 0"]),
    (r"Cov(\bar x, \bar y)", r"\sigma_{xy}/n", "0", "sample", []),
    (r"Cov(x_3, \bar x)", r"\sigma^2/n", r"\sigma^2", "sample", []),
    ("E[x_1/x_2]", "E[x_1] E[1/x_2]", "1", "sample", []),
    ("Cov(e_i, e_j)", r"\sigma^2 (\delta_{ij} - h_{ij})", r"-\sigma^2 h_{ij}", "simple", []),
    ("Cov(e_i, e_j)", r"-\sigma^2 h_{ij}", "0", "simple", [r"i \ne j"]),
    (r"se(\hat\beta_1)", r"s/\sqrt{S_{xx}}", "s/S_{xx}", "simple", []),
    ("E[x^3]", r"\lambda^3 + 3\lambda^2 + \lambda", r"\lambda^3", None, [r"x ~ Poisson(\lambda)"]),
    ("E[x^3]", r"6/\lambda^3", r"2/\lambda^3", None, [r"x ~ Exponential(\lambda)"]),
    ("E[XY]", "E[X] E[Y]", "0", None, ["Cov(X, Y) = 0"]),
    ("E[X^2]", r"\mu^2 + \sigma^2", r"\mu^2", None, [r"E[X] = \mu", r"Var(X) = \sigma^2"]),
    (r"Var(\partial\ell/\partial\beta)", "X'WX", "X'X", "logistic", []),
    (r"\frac{\partial^2\ell}{\partial\beta\partial\beta'}", "-X'WX", "X'WX", "logistic", []),
    ("y_i^2", "y_i", "1", "logistic", []),
    (r"\frac{\partial}{\partial X} \log\det(X'X)", "2X(X'X)^{-1}", "X(X'X)^{-1}", "multiple", []),
    (r"\frac{\partial}{\partial \sigma^2} \log\sigma", r"1/(2\sigma^2)", r"1/\sigma", "sample", []),
    (r"\partial SSE/\partial\hat\beta_0", r"-2 \sum e_i", r"\sum e_i^2", "simple", []),
    (r"\gamma_k", r"\phi^k \gamma_0", r"\phi^{2k} \gamma_0", "ar1", [r"k \ge 0"]),
    (r"\gamma_k", r"\phi^{|k|} \gamma_0", r"\phi^k \gamma_0", "ar1", []),
    (r"Cov(x_t, \epsilon_{t-1})", r"\phi_1 \sigma^2", "0", "ar", []),
    (r"x_t - \epsilon_t", r"\phi_1 x_{t-1} + \phi_2 x_{t-2}", r"\phi_1 x_{t-1}", "ar2", []),
    (r"H \mathbf{1}", r"\mathbf{1}", "0", "multiple", []),
    ("D H", "0", "D", "multiple", ["D X = 0"]),
    ("A^3", "A", "A'", None, ["A is n by n", "A A = A"]),
    ("Q^{-1}", "Q'", "Q", None, ["Q is n by n", "Q'Q = I"]),
    (r"|\det(A)|", r"\det(A)", "1", None, ["A is positive definite"]),
    ("b S_{xx}", "S_{xy}", "S_{yy}", "sample", NORMAL_EQUATIONS),
    (r"\sum p_i", r"n \bar y", "n/2", "logistic", SCORES),
    ("a S_{xx}", r"n \bar x^2", r"\bar x^2", "sample", GAMMA_MOMENTS),
    ("S_{xx}", "1", "n", "sample", [r"\bar x = 0", r"\sum x_i^2 = 1"]),
    (r"\int_0^a t^2 dt", "a^3/3", "a^3/2", None, []),
    (r"E[\int_0^1 (t - x_1)^2 dt]", r"E[x_1^2] - \mu + 1/3", r"E[x_1^2] - \mu", "sample", []),
    (r"E[\int_0^1 t |X| dt]", "E[|X|]/2", "E[|X|]/3", None, []),
    (r"\int_0^1 \int_0^1 (u - t)^2 du dt", "1/6", "0", None, []),
    (r"\sum_{t=1}^n \int_0^1 t dt", "n/2", "n (n + 1)/2", None, []),
    (r"\Gamma(a + 1)", r"a \Gamma(a)", r"\Gamma(a)", None, []),
    (r"\sum_{j=1}^\infty a^{2j}", "a^2/(1 - a^2)", "1/(1 - a^2)", None, ["-1 < a < 1"]),
    (r"Var(\sum X_i)", r"n \sigma^2", r"n^2 \sigma^2", "general", UNCORRELATED),
    (r"\sum_{i=1}^k \sum_{j=1}^{m_i} 1/m_i", "k", "1", "general", []),
    ("f(a, b) - f(a)", "-f(a) + f(a, b)", "b", None, []),
    ("f(a + b)", "f(b + a)", "f(a) + f(b)", None, []),
]


def trial(text, context=None, assume=None, *, thorough=False):
    claim = read_claim(text, context=context, assume=assume)
    return try_relation(claim.links[0], claim.context, thorough=thorough)


@pytest.mark.parametrize(("left", "true", "false", "context", "assume"), PAIRS)
def test_tells_the_true_side_from_the_false(left, true, false, context, assume):
    holds = trial(f"{left} = {true}", context, assume)
    assert holds.counterexample is None
    assert holds.agreements > 0
    fails = trial(f"{left} = {false}", context, assume, thorough=True).counterexample
    assert fails.left != fails.right


@pytest.mark.parametrize("text", ["a^2 > 0", r"a^2 \ge a", "r^2 < 1", r"Var(\bar x) < \sigma^2"])
def test_inequalities_are_tried_at_their_edges(text):
    assert trial(text, thorough=True).counterexample


def test_a_counterexample_is_shrunk_to_small_whole_numbers():
    example = trial(r"\sum x_i^2 = (\sum x_i)^2/n", thorough=True).counterexample
    values = dict(example.values)
    assert values["n"] == "2"
    assert values["x"] in ("(0, 1)", "(1, 0)")
    assert (example.left, example.right) == ("1", "1/2")


def test_a_counterexample_prints_its_law_and_keeps_roots_exact():
    example = trial(r"E[s] = \sigma", "sample", thorough=True).counterexample
    assert dict(example.values)["law of xᵢ"] == "(-1, 1) with probabilities (1/2, 1/2)"
    assert (example.left, example.right) == ("√2/2", "1")


def test_a_fact_about_random_names_holds_at_every_outcome():
    found = trial(r"E[\bar x] > 0", "sample", ["x_i > 0"])
    assert found.agreements > 0
    assert found.counterexample is None


def test_no_other_law_stands_in_for_a_named_one():
    found = trial("E[x^5] = 120", None, ["x ~ Exponential(1)"], thorough=True)
    assert (found.counterexample, found.agreements) == (None, 0)


@pytest.mark.parametrize(
    "text",
    [
        r"\int_0^1 E[(x_1 - t)^2] dt = E[x_1^2] - \mu + 1/3",
        r"E[\frac{d}{d x_1} (x_1 E[x_1^2])] = E[x_1^2]",
    ],
)
def test_what_is_held_fixed_outside_an_expectation_is_not_averaged(text):
    assert trial(text, "sample", thorough=True).counterexample is None


def test_data_on_which_a_side_is_undefined_are_skipped():
    found = trial(r"\log(a b) = \log a + \log b", thorough=True)
    assert found.agreements > 0
    assert found.counterexample is None


def test_contradictory_facts_leave_no_data():
    found = trial("a = b", None, ["a > b", "a + 1 < b"], thorough=True)
    assert (found.counterexample, found.agreements, found.reason) == (None, 0, NO_DATA)


@pytest.mark.parametrize(
    "text", ["10^{10^{10}} = 1", "n^{1000000} = n", r"\sum_{i=1}^{10^9} i = 1", "(10^7)! = 1"]
)
def test_what_would_explode_ends_with_a_reason(text):
    assert "too large" in trial(text, "sample").reason


def test_deep_nesting_and_a_spent_budget_end_with_a_reason():
    deep = symbol("a")
    for _ in range(5000):
        deep = Neg(deep)
    assert "nested" in try_relation(Relation(deep, "=", ONE), Context()).reason
    claim = read_claim(r"\sum_{i=1}^{900000} i = 1")
    assert "too long" in try_relation(claim.links[0], claim.context, budget=Budget(0)).reason


def test_values_on_given_data_are_exact():
    data = {Name("x"): [0, 1, 2], Name("y"): [0.1, 0.4, 0.5]}

    def value(text, **more):
        expr, context, _ = read_formula(text, context="simple")
        return value_of(expr, context, data | {Name("S", k): x for k, x in more.items()})

    assert value("b_1").exact == Fraction(1, 5)
    assert value("b_1", xx=4).exact == Fraction(1, 10)
    assert str(value(r"\sqrt{S_{xx}}")) == "√2"
    assert float(value(r"\log S_{xx}")) == pytest.approx(0.6931471805599453)
    with pytest.raises(DataError, match="σ has no value"):
        value(r"\sigma^2/S_{xx}")

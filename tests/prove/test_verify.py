import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import derive
from derive.cli import main
from derive.contexts.reading import read_claim
from derive.prove.evaluator.trial import try_relation

SLIPS = [
    (r"E[SSE] = (n - 1)\sigma^2", "simple", "with n − 2 in place of n − 1"),
    (r"Cov(b_0, b_1) = \sigma^2 \bar x/S_{xx}", "simple", "with the opposite sign"),
    ("SSE = S_{yy} - S_{xy}/S_{xx}", "simple", "with S_xy² in place of S_xy"),
    ("b_1 = S_{xy}/S_{yy}", "simple", "with S_xx in place of S_yy"),
    (r"b_1 = r \frac{s_x}{s_y}", "simple", "with s_y/s_x in place of s_x/s_y"),
    (r"S_{xx} = \sum x_i^2 - \bar x^2", "sample", "with nx̄² in place of x̄²"),
    (r"Var(\hat\beta) = \sigma^2 X'X", "multiple", "with σ²(X′X)⁻¹ in place of σ²X′X"),
    (r"\hat\beta = (X'X)^{-1} X y", "multiple", "with X′ in place of X"),
    ("(A B)' = A' B'", None, "with B′A′ in place of A′B′"),
    (r"E[SSR] = \beta_1^2 S_{xx}", "simple", "with σ² added"),
    (r"Cov(\bar y, b_0) = 0", "simple", "with σ²/n on the right"),
    ("a^2 > 0", None, "with ≥ in place of >"),
]


def test_a_proof_states_its_reading_conventions_and_conditions():
    result = derive.verify("SST = SSR + SSE")
    found = result.to_dict()
    assert result
    assert (found["verdict"], found["scope"], found["context"]) == ("proved", "general", "simple")
    assert found["read_as"] == r"\mathrm{SST} = \mathrm{SSR} + \mathrm{SSE}"
    assert any("S_xx > 0" in condition for condition in found["conditions"])
    assert "Proved for all n" in str(result)
    assert "explained sum of squares" in str(result)


@pytest.mark.parametrize(("claim", "context", "edit"), SLIPS)
def test_a_slip_gets_its_natural_repair_which_verifies(claim, context, edit):
    found = derive.verify(claim, context=context).to_dict()
    assert (found["verdict"], found["edit"]) == ("refuted", edit)
    assert derive.verify(found["suggestion"], context=context).verdict == "proved"


@pytest.mark.parametrize("claim", ["A H = H A", r"E[s] = \sigma", "10/3 = 3"])
def test_no_trivial_repair_is_offered(claim):
    result = derive.verify(claim)
    assert (result.verdict, result.suggestion) == ("refuted", None)


def test_the_first_false_link_is_named_and_the_chain_repaired():
    chain = r"S_{xx} = \sum (x_i - \bar x) x_i = \sum x_i^2 + n \bar x^2 = (n - 1) s^2"
    found = derive.verify(chain, context="sample").to_dict()
    assert found["link"] == 2
    assert found["suggestion"].count(" = ") == 3


def test_shapes_that_cannot_conform_are_refuted_with_no_sides():
    example = derive.verify("X'X = X X'", context="multiple").to_dict()["counterexample"]
    assert (example["left"], example["right"]) == (None, None)
    assert example["values"]["n"] != example["values"]["p"]


@pytest.mark.parametrize(
    "assume", [["a > 0", "a < 0"], ["a = b + 1", "b = a + 1"], ["a b = 1", "a^2 + b^2 = 1"]]
)
def test_contradictory_assumptions_prove_nothing(assume):
    for claim in ("a + b = b + a", "a = a + 2"):
        assert derive.verify(claim, assume=assume).verdict == "undecided"


@pytest.mark.parametrize("claim", ["VIF = 1/(1 - R^2)", r"dq/d\eta = q (1 - q)"])
def test_a_name_that_means_more_than_was_read_is_undecided_with_a_hint(claim):
    found = derive.verify(claim).to_dict()
    assert found["verdict"] == "undecided"
    assert "let" in found["reason"]


def test_words_about_a_sequence_count_in_any_order():
    claim, variance = r"Var(\sum X_i) = n \sigma^2", r"Var(X_i) = \sigma^2"
    assert derive.verify(claim, context="general", assume=[variance, "X_i independent"])
    uncorrelated = read_claim(
        r"Var(\sum X_i) = \sum Var(X_i)", assume="X_i uncorrelated", context="general"
    )
    trial = try_relation(uncorrelated.links[0], uncorrelated.context)
    assert (trial.counterexample, trial.agreements > 0) == (None, True)


def test_a_rival_meaning_and_a_forgotten_assumption_are_pointed_out():
    assert "residual sum of squares" in derive.verify(r"SSR = \sum e_i^2").to_dict()["remarks"][0]
    assert "independent" in derive.verify("E[XY] = E[X] E[Y]").to_dict()["remarks"][0]


@pytest.mark.parametrize(
    ("claim", "verdict", "words"),
    [
        (r"\ln(5/49) = -2.28", "proved", "agrees to 3 digits"),
        (r"\ln(5/49) = -3.28", "refuted", "−2.28 in place of −3.28"),
        ("2/3 = 0.666", "refuted", "0.667"),
        (r"2/1700 = 1.2 \times 10^{-3}", "proved", "agrees to 2 digits"),
        (r"1.96 \times 0.614 = 1.204", "proved", "inputs are rounded"),
        (r"0.5 \times 10 = 5.4", "undecided", "too few digits"),
        ("0.3 = 0.4", "refuted", "0.3"),
        ("a/3 = 0.333 a", "undecided", "only by rounding"),
    ],
)
def test_decimals_are_compared_to_the_digits_printed(claim, verdict, words):
    result = derive.verify(claim)
    assert (result.verdict, result.to_dict()["scope"]) == (verdict, "rounded")
    assert words in str(result).lower()
    assert "Proved" not in str(result)


def test_exact_arithmetic_is_proved_and_given_figures_are_used():
    assert derive.verify("0.1 + 0.2 = 0.3").to_dict()["scope"] == "general"
    assert derive.verify("MSE = 335.9", let="SSE = 2351.3", assume="n = 9").verdict == "proved"


def test_a_verdict_is_the_same_in_any_thread_and_at_any_time():
    def verdict(_=None):
        return derive.verify(r"Var(b_1) = \sigma^2/\sum x_i^2").to_dict()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(verdict, range(2))) == [verdict(), verdict()]


@pytest.mark.parametrize(
    ("claim", "status"), [("a + a = 2a", 0), ("a + a = a", 1), ("a + = a", 2), ("VIF = 1", 3)]
)
def test_the_command_exits_with_the_verdict(claim, status, capsys):
    assert main(["verify", claim, "--format", "json"]) == status
    if status != 2:
        assert json.loads(capsys.readouterr().out)["read_as"]


@pytest.mark.parametrize("family", ["Exponential(lambda)", "Gamma(k, theta)", "Geometric(p)"])
def test_a_named_family_brings_its_support(family):
    verdict = derive.verify("x_i >= 0", assume=[f"x_i ~ {family}"])
    assert verdict.to_dict()["verdict"] == "proved"

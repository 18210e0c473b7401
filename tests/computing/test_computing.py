"""`compute`, and proofs shown in steps."""

import json

import pytest
import sympy

import derive
from derive.cli import main
from derive.core.errors import DeriveError
from derive.notation.printer import pretty


def reasons(derivation):
    return " ".join(step.reason for step in derivation.record.steps).lower()


VALUES = [
    (r"Var(\hat\beta_1)", None, "σ²/S_xx", 6),
    (r"Var(\hat\beta_0)", None, "σ²(1/n + x̄²/S_xx)", 6),
    (r"E[\sum (x_i - \bar x)^2]", None, "(n − 1)σ²", 6),
    ("E[SSR]", None, "σ² + β₁² S_xx", 6),
    (r"Var(\hat\beta)", None, "σ²(X′X)⁻¹", 4),
    ("E[e'e]", None, "(n − p)σ²", 6),
    ("tr(I - H)", None, "n − p", 4),
    (r"\sum x_i e_i", None, "0", 4),
    (r"\sum_i \sum_j (x_i - x_j)^2", None, "2n S_xx", 4),
    (r"\frac{\partial}{\partial b} \sum (y_i - a - b x_i)^2", None, "−2Σxᵢ(yᵢ − a − bxᵢ)", 3),
    (r"\nabla_\beta (y - X\beta)'(y - X\beta)", None, "−2X′y + 2X′Xβ", 3),
    (r"\frac{\partial \ell}{\partial \beta_1}", "logistic", "Σxᵢ(yᵢ − pᵢ)", 3),
    ("Cov(x_t, x_{t-2})", "ar1", "φ²σ²/(1 − φ²)", 6),
    ("Var(a X + b Y)", None, "a² Var(X) + b² Var(Y) + 2ab Cov(X, Y)", 1),
    ("(a + b)^2", None, "a² + 2ab + b²", 1),
    (r"\int_0^1 x^2 dx", None, "1/3", 1),
    ("[1, 2; 3, 4]^{-1}", None, "[−2, 1; 3/2, −1/2]", 1),
]


@pytest.mark.parametrize(("expression", "context", "value", "fewest_steps"), VALUES)
def test_a_formula_is_worked_out_in_proved_steps(expression, context, value, fewest_steps):
    record = derive.compute(expression, context=context).record
    assert pretty(record.results[0].statement.right) == value
    assert len(record.steps) >= fewest_steps
    assert {step.status for step in record.steps} == {"proved"}


ASSUMPTIONS = ("independen", "equal variance", "mean zero", "normality", "stationar")


@pytest.mark.parametrize(
    ("expression", "given", "used"),
    [
        (r"E[\hat\beta_1]", {}, {"mean zero"}),
        (r"Var(\hat\beta_1)", {}, {"independen", "equal variance"}),
        ("Cov(x_1, x_2)", {"context": "sample"}, {"independen"}),
        ("Var(x_1^2)", {"context": "sample", "assume": "normal"}, {"equal variance", "normality"}),
        ("Var(X + Y)", {"assume": "independent"}, {"independen"}),
        ("Var(X + Y)", {"assume": "uncorrelated"}, set()),
        ("Var(a X + b)", {}, set()),
        ("Var(x_t)", {"context": "ar1"}, {"independen", "stationar"}),
    ],
)
def test_the_steps_name_the_assumptions_they_use_and_no_others(expression, given, used):
    said = reasons(derive.compute(expression, **given))
    assert {word for word in ASSUMPTIONS if word in said} == used


def test_statistics_that_are_only_uncorrelated_are_not_called_independent():
    working = derive.compute(r"Var(\bar y - \hat\beta_1 \bar x)").record.sections[-1]
    assert not any("ndependen" in step.reason for step in working.steps)


def test_a_side_result_comes_before_the_one_that_uses_it():
    steps = derive.compute(r"Var(\hat y_0)").record.steps
    starts = [pretty(step.statement.left) for step in steps if not step.continues]
    assert starts.index("Var(β̂₁)") < starts.index("Var(β̂₀)")
    assert r"\bar{x}) = 0$" in reasons(derive.compute("Var(b_1)"))


def test_definitions_are_used_and_the_value_is_a_sympy_expression():
    value = derive.compute(r"\sum k_i x_i", let=r"k_i = (x_i - \bar x)/S_{xx}").results["value"]
    assert value == sympy.Integer(1)


def test_a_mean_with_no_closed_form_is_left_as_it_is():
    derivation = derive.compute("E[s]", context="sample")
    assert not derivation.record.steps and "No simpler form" in str(derivation)


@pytest.mark.parametrize(
    ("expression", "message"),
    [("a = b", "verify"), ("1/0", "0 ≠ 0"), ("((a + b + c)^8 + d)^8", "too many terms")],
)
def test_what_cannot_be_worked_out_is_refused(expression, message):
    with pytest.raises(DeriveError, match=message):
        derive.compute(expression)


@pytest.mark.parametrize(
    ("claim", "fewest_steps"),
    [
        ("SST = SSR + SSE", 6),
        (r"\sum (x_i - \bar x)^2 = \sum x_i^2 - n \bar x^2 = S_{xx}", 5),
        (r"\sigma^2/S_{xx} = Var(\hat\beta_1)", 6),
        ("H H = H", 3),
        ("Cov(X, Y) = E[XY] - E[X] E[Y]", 4),
        ("b_1 = r s_y/s_x", 5),
        ("t^2 = (n - 2) r^2/(1 - r^2)", 8),
        (r"\sum x_i^2 \ge n \bar x^2", 3),
        ("a + b = b + a", 1),
    ],
)
def test_a_proof_in_steps_joins_the_two_sides_of_every_link(claim, fewest_steps):
    verdict = derive.verify(claim)
    proof = verdict.derivation.record
    assert len(proof.steps) >= fewest_steps
    start, ends = None, set()
    for step in proof.steps:
        start = start if step.continues else step.statement.left
        ends.add(frozenset((start, step.statement.right)))
    assert all(frozenset((link.left, link.right)) in ends for link in verdict.record.claim.links)


@pytest.mark.parametrize("claim", ["SST = SSR - SSE", "ln(5/49) = -2.28"])
def test_only_a_proof_has_steps(claim):
    verdict = derive.verify(claim, steps=True)
    assert verdict.derivation is None and verdict.to_dict()["steps"] is None
    assert str(verdict) == str(derive.verify(claim))


@pytest.mark.parametrize(
    ("claim", "why"),
    [
        (r"h_{ii} \ge 1/n", "signs of its parts"),
        (r"r^2 \le 1", "squares"),
        (r"e^x \ge 1 + x", "e^u"),
    ],
)
def test_an_inequality_says_how_its_sign_is_found(claim, why):
    assert why in reasons(derive.verify(claim).derivation)


def test_only_the_conventions_that_matter_are_stated():
    assert "MSE" not in str(derive.compute("Var(b_1)"))
    assert "s² = MSE = SSE/(n − 2)" in str(derive.compute("E[MSE]"))


def test_the_commands(capsys):
    assert main(["compute", "Var(xbar)", "--format", "json"]) == 0
    assert r"\frac{\sigma^2}{n}" in json.loads(capsys.readouterr().out)["results"]["value"]
    assert main(["verify", "sum(e_i) = 0", "--steps"]) == 0
    assert "Sum term by term" in capsys.readouterr().out
    assert main(["verify", "sum(e_i) = 0"]) == 0
    assert "Sum term by term" not in capsys.readouterr().out

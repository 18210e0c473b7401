"""What a verdict says beside its outcome."""

import pytest

from derive.prove.checking import check_claim


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("(X + Y)^2 = X^2 + 2XY + Y^2", "holds for numbers"),
        (r"\frac{\partial}{\partial x} x'Ax = 2Ax", "is symmetric"),
        ("E[XY] = E[X] E[Y]", "are independent"),
    ],
)
def test_a_refutation_names_what_was_left_unsaid(claim, words):
    verdict = check_claim(claim)
    assert verdict.outcome == "refuted"
    (remark,) = verdict.remarks
    assert words in remark


def test_a_claim_false_for_numbers_too_gets_no_such_remark():
    assert check_claim("(X + Y)^2 = X^2 + XY + Y^2").remarks == ()


def test_agreement_on_degenerate_data_is_not_reported():
    verdict = check_claim(r"s = \sqrt{(n\bar x^2 - \sum x_i^2)/(n-1)}")
    assert verdict.outcome == "undecided"
    assert "held" not in verdict.reason

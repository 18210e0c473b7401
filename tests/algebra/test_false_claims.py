"""The algebra alone, with no evaluator behind it, accepts none of these.

Each line of the list is just beyond one of the guards on which soundness rests. The true
claims pin the values that rarely used rules give, since a wrong value would prove something false.
"""

from pathlib import Path

import pytest

from derive.algebra.deciding import conditions_for
from derive.contexts.reading import read_claim
from derive.core.budget import Budget
from derive.core.errors import OutOfReachError, ShapeError
from derive.notation.printer import pretty

LINES, TRUE_LINES = (
    Path(__file__).with_name(f"{kind}_claims.txt").read_text(encoding="utf-8").splitlines()
    for kind in ("false", "true")
)
# True only under a condition, which the proof must therefore list.
CONDITIONAL = [
    ("a/a = 1", "a ≠ 0"),
    (r"\sum_{i=1}^n a^i = a(a^n - 1)/(a - 1)", "a ≠ 1"),
    (r"\sum_{i=0}^\infty a^i = 1/(1 - a)", "|a| < 1"),
    ("a = 2 ;; assume a + 1 = 3", "a + 1 = 3"),
    ("a^{-n} a^n = 1", "a ≠ 0"),
    (r"\tan a \cos a = \sin a", "cos a ≠ 0"),
    (r"\binom{n}{k} k! (n - k)! = n!", "n ≥ k"),
    (r"\binom{a}{b} = \binom{a}{a - b}", "b ≥ 0"),
    (r"|a|/|a| = 1", "a ≠ 0"),
    ("a^2/a^2 = 1", "a ≠ 0"),
    ("(a b)/(a b) = 1", "b ≠ 0"),
    ("a^{-1} a = 1", "a ≠ 0"),
    ("(a^{1/2})^2 = |a|", "a ≥ 0"),
    ("(a^b)^2 = a^{2b}", "a > 0"),
    ("A^{-1} A = I", "det(A) ≠ 0"),
    (r"\sum_{i=3}^n 1 = n - 2", "n ≥ 2"),
    (r"\sum_{j=1}^n \delta_{j3} = 1", "n ≥ 3"),
    ("[I]_{33} + 0 H_{11} = 1 ;; context multiple", "n ≥ 3"),
    (r"\mathsf{e}_3'\beta = [\beta]_3 ;; context multiple", "p ≥ 3"),
    (r"x'A x \ge 0 ;; assume A positive definite", "A > 𝟎"),
    (r"(X'X)^{-1} X'X = I", "det(X′X) > 0"),
    ("|a| = a ;; assume a > 0", "a > 0"),
    (r"\det(A) \ne 0 ;; assume A invertible", "det(A) ≠ 0"),
    (r"A'A > 0 ;; assume A full rank", "det(A′A) > 0"),
    ("a^{-1/2} a^{1/2} = 1", "a > 0"),
    ("x'y/x'y = 1", "x′y ≠ 0"),
    ("a^b/a^b = 1", "a > 0"),
    (r"\sqrt{3 - n}^2 = 3 - n", "3 − n ≥ 0"),
    ("(i - 2) x_i/(i - 2) = x_i", "i ≠ 2"),
    ("(n - 1/2 - a)/(n - 1/2 - a) = 1", "n − 1/2 − a ≠ 0"),
]


def claim_in(line):
    text, *options = line.split(" ;; ")
    given = {"context": [], "assume": []}
    for option in options:
        kind, value = option.split(" ", 1)
        given[kind].append(value)
    return read_claim(text, context=next(iter(given["context"]), None), assume=given["assume"])


@pytest.mark.parametrize("line", LINES)
def test_a_false_claim_is_not_accepted(line):
    claim = claim_in(line)
    with pytest.raises((OutOfReachError, ShapeError)):
        conditions_for(claim.links[0], claim.context, Budget(5))


@pytest.mark.parametrize("line", TRUE_LINES)
def test_a_true_claim_is_accepted_without_assuming_itself(line):
    claim = claim_in(line)
    facts = conditions_for(claim.links[0], claim.context, Budget(5))
    assert claim.links[0] not in [fact.relation for fact in facts]


@pytest.mark.parametrize(("line", "condition"), CONDITIONAL)
def test_a_proof_lists_what_it_rests_on(line, condition):
    claim = claim_in(line)
    facts = conditions_for(claim.links[0], claim.context, Budget(5))
    assert condition in [pretty(fact.relation) for fact in facts]

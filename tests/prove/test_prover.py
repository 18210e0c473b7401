"""A proof needs both the algebra and the evaluator."""

import pytest

import derive
from derive.contexts.reading import read_claim
from derive.core.claim import Counterexample
from derive.core.context import Fact
from derive.notation.reader import read_chain
from derive.prove import prover, verdicts
from derive.prove.prover import Proof, Unproved, prove
from derive.steps.checking import distinct_conditions


def outcome(text, **given):
    claim = read_claim(text, **given)
    return prove(claim.links[0], claim.context)


def test_the_evaluator_stops_an_algebra_that_errs(monkeypatch):
    monkeypatch.setattr(prover, "conditions_for", lambda *_: ())
    assert outcome("(a + b)^2 = a^2 + b^2").counterexample


def test_a_disagreement_is_neither_a_proof_nor_a_refutation(monkeypatch):
    disagreement = Unproved("internal error", Counterexample((), "0", "1"))
    monkeypatch.setattr(verdicts, "prove", lambda *_: disagreement)
    verdict = verdicts.judge(read_claim("a = a"), repair=False)
    assert (verdict.outcome, verdict.reason) == ("undecided", "internal error")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("SSE < SST", "proved"), ("SSE > SST", "refuted"), ("SSE < SSE", "refuted")],
)
def test_an_inequality_on_data_is_judged_by_its_sides(claim, verdict):
    assert derive.verify(claim, data="tire", model="depth ~ mileage").verdict == verdict


@pytest.mark.parametrize(
    ("claim", "verdict"), [("a/3 = 0.333 a", "undecided"), ("a/3 = 0.433 a", "refuted")]
)
def test_rounding_excuses_only_a_small_gap(claim, verdict):
    assert derive.verify(claim).verdict == verdict


def test_only_a_square_needs_no_more_than_a_nonzero_base():
    facts = tuple(Fact(read_chain(text)[0]) for text in ("a^3 > 0", r"a \ne 0"))
    assert distinct_conditions(facts) == facts


def test_agreement_on_data_is_no_proof():
    assert isinstance(outcome(r"a^2 \ne 2"), Unproved)


def test_a_proof_says_whether_any_data_met_its_assumptions():
    assert outcome("a + a = 2a").witnessed
    assert not outcome("a + a = 2a", assume="e^a + e^{-a} < 1").witnessed


def test_no_other_code_can_make_a_proof():
    claim = read_claim("a = b")
    with pytest.raises(TypeError):
        Proof(claim.links[0], (), True)

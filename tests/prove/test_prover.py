"""A proof needs both the algebra and the evaluator."""

import pytest

from derive.contexts.reading import read_claim
from derive.prove import prover
from derive.prove.prover import Proof, Unproved, prove


def outcome(text, **given):
    claim = read_claim(text, **given)
    return prove(claim.links[0], claim.context)


def test_the_evaluator_stops_an_algebra_that_errs(monkeypatch):
    monkeypatch.setattr(prover, "conditions_for", lambda *_: ())
    assert outcome("(a + b)^2 = a^2 + b^2").counterexample


def test_agreement_on_data_is_no_proof():
    assert isinstance(outcome(r"a^2 \ne 2"), Unproved)


def test_a_proof_says_whether_any_data_met_its_assumptions():
    assert outcome("a + a = 2a").witnessed
    assert not outcome("a + a = 2a", assume="e^a + e^{-a} < 1").witnessed


def test_no_other_code_can_make_a_proof():
    claim = read_claim("a = b")
    with pytest.raises(TypeError):
        Proof(claim.links[0], (), True)

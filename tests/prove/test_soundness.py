"""Generated identities and slips: no proof is false, and every counterexample is real.

DERIVE_SOUNDNESS_CASES sets how many claims are tried in all.
"""

import os
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.contexts.reading import read_claim
from derive.prove.evaluator.trial import try_relation
from derive.prove.prover import Proof, prove
from tests.prove import identities, oracle

CASES = int(os.environ.get("DERIVE_SOUNDNESS_CASES", "144"))
SQUARE = {"context": "general", "assume": [f"{name} is n by n" for name in "ABC"]}
FAMILIES = {
    "sums": (identities.sums(), {"context": "sample"}),
    "shifted limits": (identities.shifted_limits(), {"context": "sample"}),
    "moments": (identities.moments(), {"context": "sample", "assume": "a, b and w_i are constant"}),
    "matrices": (identities.matrices(), SQUARE),
    "derivatives": (identities.derivatives(), {"context": "sample"}),
    "logs and roots": (identities.logs_and_roots(), {"context": "sample"}),
}
TOLERANCE = 1e-25


def outcome(left, right, reading):
    typed = f"{oracle.text(left)} = {oracle.text(right)}"
    claim = read_claim(typed, **reading)
    (link,) = claim.links
    proof = prove(link, claim.context)
    if isinstance(proof, Proof):
        generator = Random(typed)
        for n, positive in ((2, False), (3, False), (3, True), (4, False)):
            try:
                gap = oracle.relative_gap(
                    left, right, oracle.random_data(generator, n, positive=positive)
                )
            except oracle.NoValueError:
                continue
            assert gap < TOLERANCE, f"proved, but false: {typed}"
        return "proved"
    assert proof.counterexample is None, f"the algebra accepts a false claim: {typed}"
    example = try_relation(link, claim.context, thorough=True).counterexample
    if example is None:
        return "undecided"
    gap = oracle.relative_gap(left, right, oracle.read_data(example.values))
    assert gap > TOLERANCE, f"not a counterexample to {typed}: {example}"
    return "refuted"


@pytest.mark.parametrize("family", FAMILIES)
def test_no_proof_is_false_and_every_counterexample_is_real(family):
    strategy, reading = FAMILIES[family]
    true, slipped = Counter(), Counter()

    @settings(max_examples=CASES // (2 * len(FAMILIES)))
    @given(strategy, st.integers(0, 10_000))
    def check(identity, choice):
        left, right = identity
        found = outcome(left, right, reading)
        assert found != "refuted"
        true[found] += 1
        mutants = [(left, slip) for slip in (*identities.slips(right), ("+", right, right))]
        mutants += [(slip, right) for slip in identities.slips(left)]
        slipped[outcome(*mutants[choice % len(mutants)], reading)] += 1

    check()
    print(f"{family}: identities {dict(true)}, slips {dict(slipped)}")
    assert true["proved"] > true.total() / 2
    assert slipped["refuted"] > 0

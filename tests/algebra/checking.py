"""Running a check on random formulas, with the evaluator as the oracle."""

import os

from hypothesis import given, settings

from derive.core.budget import Budget
from derive.core.errors import OutOfReachError
from derive.notation.printer import pretty
from derive.prove.evaluator.trial import try_relation

EXAMPLES = int(os.environ.get("DERIVE_ALGEBRA_CASES", "25"))


def agreements(relation, context):
    trial = try_relation(relation, context, thorough=False, budget=Budget(1))
    assert trial.counterexample is None, f"{pretty(relation)} fails at {trial.counterexample}"
    return bool(trial.agreements)


def checked_share(formulas, check):
    """Run `check` on random formulas, and give the share on which the evaluator had a say."""
    outcomes = []

    @settings(max_examples=EXAMPLES)
    @given(formulas)
    def run(expr):
        try:
            outcomes.append(check(expr))
        except OutOfReachError:
            outcomes.append(False)

    run()
    return sum(outcomes) / len(outcomes)

"""What holds for every topic: it is complete, and no corrupted step gets past the checker."""

from dataclasses import replace
from itertools import islice

import pytest

import derive
from derive.catalogue.index import derivation_of
from derive.core.errors import DeriveError
from derive.core.expr import ONE, TWO, Add, Filled, N, Neg, Pow, Sym
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import children, with_children
from derive.notation.printer import pretty
from derive.steps.checking import StepError, check


def wrong_sign(node):
    if isinstance(node, Add):
        return Add((*node.terms[:-1], Neg(node.terms[-1])))
    return node.arg if isinstance(node, Neg) else None


def wrong_power(node):
    if isinstance(node, Pow):
        return node.base
    return Pow(node, TWO) if isinstance(node, Sym) and is_scalar(node) else None


def wrong_count(node):
    return N - 1 if node == N else None


SLIPS = [wrong_sign, wrong_power, wrong_count]


def slipped(expr, slip):
    """The formula with the slip made at each place in turn."""
    if (wrong := slip(expr)) is not None:
        yield wrong
    parts = () if isinstance(expr, Sym) else children(expr)
    for place, part in enumerate(parts):
        for wrong in slipped(part, slip):
            yield with_children(expr, (*parts[:place], wrong, *parts[place + 1 :]))


def corruptions(relation, turn):
    """Slips of each kind, starting from another kind for each step; last of all, an added 1."""
    for slip in SLIPS[turn % 3 :] + SLIPS[: turn % 3]:
        yield from (
            replace(relation, right=wrong) for wrong in islice(slipped(relation.right, slip), 2)
        )
        yield from (
            replace(relation, left=wrong) for wrong in islice(slipped(relation.left, slip), 1)
        )
    one = ONE if is_scalar(relation.right) else Filled("ones", shape_of(relation.right))
    yield replace(
        relation, right=relation.right + (Neg(one) if "<" in relation.comparison else one)
    )


def is_rejected(step, statement):
    """A slip may be harmless, such as the sign of a zero. Then data must bear it out."""
    try:
        proofs = check(replace(step, statement=statement))
    except StepError as error:
        assert "internal error" not in str(error)
        return True
    assert all(proof.witnessed for proof in proofs) or not all(p.witnessed for p in check(step))
    return False


@pytest.mark.parametrize("name", derive.topics())
def test_every_step_is_rejected_once_corrupted(name):
    checked = [
        step for step in derivation_of(name).steps if step.status in ("proved", "approximation")
    ]
    assert len(checked) >= 2
    for turn, step in enumerate(checked):
        wrong = corruptions(step.statement, turn)
        assert any(is_rejected(step, statement) for statement in wrong), pretty(step.statement)


@pytest.mark.parametrize("name", derive.topics())
def test_topic_is_complete(name):
    record = derivation_of(name)
    assert record.motivation and record.assumptions and record.results
    assert set(record.uses) <= set(derive.topics())
    # A rule that no longer fits is skipped, which leaves a result twice.
    assert len({result.statement for result in record.results}) == len(record.results)
    statuses = [step.status for step in record.steps]
    assert statuses.count("cited") <= statuses.count("proved")
    assert all(step.reason.endswith(".") for step in record.steps)
    sizes = [len(record.at_detail(detail).steps) for detail in ("brief", "normal", "full")]
    assert sizes == sorted(sizes) and sizes[-1] == len(record.steps)
    assert derive.topic(name).to_dict()["results"].keys() >= derive.topic(name).results.keys()


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("sse-minimisation", "Did you mean sse-minimization"),
        ("least squares", "Did you mean sse-minimization or normal-equations"),
        ("OLS", "Did you mean normal-equations or ols-covariance"),
        ("tire", r"'tire'\. `derive list`"),
    ],
)
def test_a_topic_that_is_not_found_gets_the_nearest(typed, hint):
    with pytest.raises(DeriveError, match=hint):
        derive.topic(typed)

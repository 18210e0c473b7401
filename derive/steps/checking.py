"""Checking a step, and keeping the conditions that its proof needs."""

from collections.abc import Iterable

from derive.core.context import Fact
from derive.core.expr import ZERO, Expr, N, Relation, as_number
from derive.core.tree import free_symbols
from derive.notation.printer import pretty
from derive.prove.prover import Proof, prove
from derive.steps.record import Step


class StepError(Exception):
    """A step that the checker did not prove. No derivation can be built with it."""


def check(step: Step) -> Proof:
    """The proof of a proved step, or of the expansion behind an approximation."""
    claim = step.statement
    if not isinstance(claim, Relation):
        raise StepError("Only an equation or an inequality can be proved.")
    if step.dropped is not None:
        claim = Relation(claim.left, "=", claim.right + step.dropped)
    outcome = prove(claim, step.context)
    if isinstance(outcome, Proof):
        return outcome
    given = "".join(f"\n  given {pretty(premise)}" for premise in step.premises)
    raise StepError(f"{pretty(claim)} is not proved: {outcome.reason}{given}\n  ({step.reason})")


def distinct_conditions(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """Each condition once, in its words if it has any, without those that always hold."""
    kept: dict[Relation, Fact] = {}
    for fact in facts:
        if not _trivial(fact.relation) and (fact.words or fact.relation not in kept):
            kept[fact.relation] = fact
    positive = {relation.left for relation in kept if _is_positive(relation)}
    return tuple(
        fact
        for relation, fact in kept.items()
        if not (relation.comparison in ("!=", ">=") and _about(relation) in positive)
    )


def _about(relation: Relation) -> Expr | None:
    return relation.left if relation.right == ZERO else None


def _is_positive(relation: Relation) -> bool:
    return relation.comparison == ">" and relation.right == ZERO


def _trivial(relation: Relation) -> bool:
    if not free_symbols(relation.left) | free_symbols(relation.right):
        return True
    least = 1 if relation.comparison == ">=" else 0
    return relation.left == N and as_number(relation.right) in (0, least)

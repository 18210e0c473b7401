"""Checking a step, and keeping the conditions that its proof needs."""

from collections.abc import Hashable, Iterable, Iterator

from derive.algebra.calculus import differentiate
from derive.algebra.unfolding import unfolded
from derive.core.context import Context, Fact
from derive.core.expr import TWO, ZERO, Expr, N, Pow, Relation, as_number
from derive.core.tree import free_symbols, substitute
from derive.notation.printer import pretty
from derive.prove.prover import Proof, prove
from derive.steps.record import Step
from derive.steps.terms import spelling


class StepError(Exception):
    """A step that the checker did not prove. No derivation can be built with it."""


def check(step: Step) -> tuple[Proof, ...]:
    """The proof of a proved step, or the proofs of the expansion behind an approximation."""
    return tuple(_proof(claim, step) for claim in _claims(step))


def holds(claim: Relation, context: Context) -> bool:
    """For choosing a route only: a line that is shown needs `check`, for its conditions."""
    return isinstance(prove(claim, context), Proof)


def _proof(claim: Relation, step: Step) -> Proof:
    outcome = prove(claim, step.context)
    if isinstance(outcome, Proof):
        return outcome
    given = "".join(f"\n  given {pretty(premise)}" for premise in step.premises)
    raise StepError(f"{pretty(claim)} is not proved: {outcome.reason}{given}\n  ({step.reason})")


def _claims(step: Step) -> Iterator[Relation]:
    claim, dropped = step.statement, step.dropped
    if not isinstance(claim, Relation):
        raise StepError("Only an equation or an inequality can be proved.")
    if dropped is None:
        yield claim
    elif isinstance(dropped, Expr):
        yield Relation(claim.left, "=", claim.right + dropped)
    else:
        centre = dict(zip(dropped.variables, dropped.centres, strict=True))
        sides = [[unfolded(side, step.context) for side in (claim.left, claim.right)]]
        for order in range(dropped.order + 1):
            if order:
                sides = [
                    [differentiate(side, variable, step.context) for side in pair]
                    for pair in sides
                    for variable in dropped.variables
                ]
            yield from (
                Relation(substitute(a, centre), "=", substitute(b, centre)) for a, b in sides
            )


def distinct_conditions(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """Each condition once, in its words if it has any, without those that always hold."""
    kept: dict[Hashable, Fact] = {}
    for fact in facts:
        relation = fact.relation
        key = spelling(relation.left), relation.comparison, spelling(relation.right)
        if not _trivial(relation) and not (key in kept and (kept[key].words or not fact.words)):
            kept[key] = fact
    needed = (fact for fact in kept.values() if kept.keys().isdisjoint(_stronger(fact.relation)))
    return tuple({fact.words or fact: fact for fact in needed}.values())


def _stronger(relation: Relation) -> list[Hashable]:
    """The keys of the conditions that make this one needless."""
    left, right = relation.left, spelling(relation.right)
    if relation.comparison in ("!=", ">="):
        return [(spelling(left), ">", right)]
    if isinstance(left, Pow) and (left.exponent, relation.right) == (TWO, ZERO):
        return [(spelling(left.base), sign, right) for sign in ("!=", ">")]
    return []


def _trivial(relation: Relation) -> bool:
    if not free_symbols(relation.left) | free_symbols(relation.right):
        return True
    least = 1 if relation.comparison == ">=" else 0
    return relation.left == N and as_number(relation.right) in (0, least)

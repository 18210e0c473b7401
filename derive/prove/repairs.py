"""The nearest true claim to a false one: edits are screened on data, then proved."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from derive.algebra.tidy import worked_out
from derive.core.budget import Budget
from derive.core.claim import Repair
from derive.core.context import Context
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import Add, Comparison, Div, Expr, Mul, Relation, Sym, as_number, mul
from derive.core.shapes import is_scalar
from derive.core.tree import children, walk, with_children
from derive.notation.printer import pretty
from derive.prove.edits import Edit, Vocabulary, edited_sides, negated
from derive.prove.evaluator.survey import Glossary
from derive.prove.evaluator.trial import survives
from derive.prove.prover import Proof, prove

Links: TypeAlias = tuple[Relation, ...]
# Slips are likelier in the answer than in the question.
_LEFT_SIDE_COST = 1.5
_SECONDS_EACH = 0.7
_MOST_NODES = 300
_OTHER_SIGNS: dict[Comparison, tuple[Comparison, ...]] = {
    "<": ("<=", ">", ">="), "<=": (">=",), ">": (">=", "<", "<="), ">=": ("<=",), "!=": ("=",),
}  # fmt: skip


def find_repair(
    links: Links, false: int, context: Context, budget: Budget, accept: Callable[[Links], bool]
) -> Repair | None:
    """A proved edit of link number `false`: the whole chain if that mends it, or just the link."""
    link = links[false]
    if _length(link.left) + _length(link.right) > _MOST_NODES:
        return None

    def proved(relation: Relation) -> bool:
        return survives(relation, context, budget) and isinstance(
            prove(relation, context, budget.share(_SECONDS_EACH)), Proof
        )

    alone = None
    with suppress(OutOfReachError):
        for relation, edit in _candidates(link, context, budget):
            budget.check()
            if not survives(relation, context, budget) or _is_trivial(relation):
                continue
            chain = _rejoined(links, false, relation)
            if proved(relation):
                if all(proved(other) for other in chain if other != relation) and accept(chain):
                    return Repair(chain, edit.words)
                if alone is None and len(chain) > 1 and accept((relation,)):
                    alone = Repair((relation,), edit.words)
    return alone


def _rejoined(links: Links, place: int, new: Relation) -> Links:
    chain = [*links[:place], new, *links[place + 1 :]]
    if place:
        chain[place - 1] = replace(chain[place - 1], right=new.left)
    if place + 1 < len(chain):
        chain[place + 1] = replace(chain[place + 1], left=new.right)
    return tuple(chain)


def _candidates(
    link: Relation, context: Context, budget: Budget
) -> Iterator[tuple[Relation, Edit]]:
    for comparison in _OTHER_SIGNS.get(link.comparison, ()):
        old, new = (_SIGN.get(sign, sign) for sign in (link.comparison, comparison))
        words = f"with {new} in place of {old}"
        yield replace(link, comparison=comparison), Edit(0, link.right, link.right, words)
    vocabulary = _vocabulary(link, context)
    rights = [
        (e.cost, replace(link, right=new), e) for e, new in edited_sides(link.right, vocabulary)
    ]
    lefts = [
        (e.cost + _LEFT_SIDE_COST, replace(link, left=new), e)
        for e, new in edited_sides(link.left, vocabulary)
    ]
    seen = {link}
    for _, relation, edit in sorted(rights + lefts, key=lambda candidate: candidate[0]):
        if relation not in seen:
            seen.add(relation)
            yield relation, edit
    if link.comparison == "=":
        for edit in _worked_edits(link, context, budget):
            yield replace(link, right=edit.new), edit


_SIGN = {"<=": "≤", ">=": "≥", "!=": "≠"}


def _worked_edits(link: Relation, context: Context, budget: Budget) -> Iterator[Edit]:
    """What the algebra says is missing, or else what the left side comes to."""
    left, right = link.left, link.right

    def worked(expr: Expr) -> Expr | None:
        try:
            return worked_out(expr, context, budget=budget.share(_SECONDS_EACH))
        except (OutOfReachError, ShapeError):
            return None

    answer = worked(left)
    longest = _length(answer) if answer and not _is_trivial(replace(link, right=answer)) else 20
    if as_number(right) is None:
        if (term := worked(left - right)) and _length(term) < longest and term != answer:
            is_minus = _length(negated(term)) < _length(term)
            words = "with {} subtracted" if is_minus else "with {} added"
            yield Edit(0, right, right + term, words, (negated(term) if is_minus else term,))
        with suppress(ShapeError):
            factor = is_scalar(right) and worked(Div(left, right))
            if factor and _length(factor) < min(longest, 8):
                yield Edit(0, right, mul(factor, right), "with a factor {}", (factor,))
    if answer:
        yield Edit(0, right, answer, "with {} on the right", (answer,))


def _vocabulary(link: Relation, context: Context) -> Vocabulary:
    sides = (link.left, link.right)
    written = [node for side in sides for node in walk(side) if isinstance(node, Sym)]
    heads = [d.head for d in context.definitions if isinstance(d.head, Sym)]
    sizes = sorted(Glossary(context).mentions(sides).in_sizes, key=repr)
    return Vocabulary(
        _distinct(written), _distinct([*context.symbols, *heads]), tuple(map(Sym, sizes))
    )


def _distinct(syms: Sequence[Sym]) -> tuple[Sym, ...]:
    return tuple(dict.fromkeys(syms))


def _length(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))


def _is_trivial(relation: Relation) -> bool:
    """a = a, perhaps with terms or scalar factors in another order."""

    def arranged(expr: Expr) -> Expr:
        parts = [arranged(part) for part in children(expr)]
        if isinstance(expr, Add | Mul):
            free = [isinstance(expr, Add) or is_scalar(part) for part in parts]
            movable = sorted((p for p, f in zip(parts, free, strict=True) if f), key=pretty)
            parts = movable + [p for p, f in zip(parts, free, strict=True) if not f]
        return with_children(expr, tuple(parts))

    try:
        return arranged(relation.left) == arranged(relation.right)
    except ShapeError:
        return True

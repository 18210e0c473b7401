"""The nearest true claim to a false one: edits are screened on data, then proved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise
from math import inf
from typing import TypeAlias

from derive.algebra.tidy import worked_out
from derive.core.budget import Budget
from derive.core.claim import Repair
from derive.core.context import Context
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import (
    ONE,
    ZERO,
    Add,
    Call,
    Comparison,
    Derivative,
    Div,
    Expr,
    Mul,
    Neg,
    Num,
    Relation,
    Sum,
    Sym,
    as_number,
)
from derive.core.shapes import is_scalar
from derive.core.tree import children, walk, with_children
from derive.notation.printer import pretty
from derive.prove.edits import Edit, Vocabulary, length, local_edits, negated, sweeping_edits, times
from derive.prove.evaluator.survey import Glossary
from derive.prove.evaluator.trial import survives
from derive.prove.prover import Proof, prove

Links: TypeAlias = tuple[Relation, ...]
Candidate: TypeAlias = tuple[Relation, Edit]
Editor: TypeAlias = Callable[[Expr, Vocabulary], Iterator[tuple[Edit, Expr]]]
# Slips are likelier in the answer than in the question.
_LEFT_COST = 1.5
# Edits that change the question cost more than working out its answer.
_WORKED_COST = 5.0
_LONGEST_PATCH = 14
_MOMENTS = ("E", "Var", "Cov")
_SIGN = {"<=": "≤", ">=": "≥", "!=": "≠"}
_SECONDS_EACH = 0.7
_MOST_NODES = 300
_MOST_ATTEMPTS = 5
_OTHER_SIGNS: dict[Comparison, tuple[Comparison, ...]] = {
    "<": ("<=", ">", ">="), "<=": (">=",), ">": (">=", "<", "<="), ">=": ("<=",), "!=": ("=",),
}  # fmt: skip


def find_repair(
    links: Links, false: int, context: Context, budget: Budget, accept: Callable[[Links], bool]
) -> Repair | None:
    """A proved edit of link number `false`: the whole chain if that mends it, or just the link."""
    link = links[false]
    if length(link.left) + length(link.right) > _MOST_NODES:
        return None

    def proved(relation: Relation) -> bool:
        return survives(relation, context, budget) and isinstance(
            prove(relation, context, budget.share(_SECONDS_EACH)), Proof
        )

    def is_random(side: Expr) -> bool:
        found = glossary.mentions([side])
        return found.averages and not found.names.isdisjoint(glossary.laws)

    alone, attempts, glossary = None, 0, Glossary(context)
    with suppress(OutOfReachError):
        for relation, edit in _candidates(link, context, budget):
            budget.check()
            if not survives(relation, context, budget) or _is_trivial(relation, context):
                continue
            if is_random(link.left) and not is_random(relation.left):
                continue  # E[σ] = σ is no repair of E[s] = σ
            if clumsiness(relation) > clumsiness(link):
                continue
            mended = _rejoined(links, false, relation)
            if proved(relation):
                if all(proved(other) for other in mended if other != relation) and accept(mended):
                    return Repair(mended, edit.words)
                if alone is None and len(mended) > 1 and accept((relation,)):
                    alone = Repair((relation,), edit.words)
            if (attempts := attempts + 1) == _MOST_ATTEMPTS:
                break
    return alone


def _rejoined(links: Links, place: int, new: Relation) -> Links:
    mended = [*links[:place], new, *links[place + 1 :]]
    if place:
        mended[place - 1] = replace(mended[place - 1], right=new.left)
    if place + 1 < len(mended):
        mended[place + 1] = replace(mended[place + 1], left=new.right)
    return tuple(mended)


def _candidates(link: Relation, context: Context, budget: Budget) -> Iterator[Candidate]:
    for comparison in _OTHER_SIGNS.get(link.comparison, ()):
        words = "with {} in place of {}".format(
            *(_SIGN.get(s, s) for s in (comparison, link.comparison))
        )
        yield replace(link, comparison=comparison), Edit(0, link.right, link.right, words)
    vocabulary = vocabulary_of(link, context)
    is_question = any(map(_is_operator, walk(link.left)))

    def rights(edits: Editor) -> Iterator[Candidate]:
        for edit, new in edits(link.right, vocabulary):
            yield replace(link, right=new), edit

    def lefts(edits: Editor) -> Iterator[Candidate]:
        for edit, new in edits(link.left, vocabulary):
            asks_anew = edit.renames or (is_question and new is not edit.new)
            cost = edit.cost + (_WORKED_COST if asks_anew else _LEFT_COST)
            yield replace(link, left=new), replace(edit, cost=cost)

    worked = ((replace(link, right=e.new), e) for e in _worked_edits(link, context, budget))
    # Each kind is made only when all that cost less than its cheapest edit have failed.
    kinds = [
        (rights(local_edits), 2.5),
        (lefts(local_edits), 3.3),
        (rights(sweeping_edits), _WORKED_COST),
        (chain(lefts(sweeping_edits), worked if link.comparison == "=" else ()), inf),
    ]
    if not vocabulary.written:
        kinds = kinds[-1:]  # plain arithmetic has one right answer
    waiting: list[Candidate] = []
    for made, next_cheapest in kinds:
        waiting += (each for each in made if link.comparison == "=" or not _gives_up(each[0], link))
        waiting.sort(key=lambda candidate: candidate[1].cost)
        yield from (each for each in waiting if each[1].cost < next_cheapest)
        waiting = [each for each in waiting if each[1].cost >= next_cheapest]


def _gives_up(new: Relation, old: Relation) -> bool:
    """An inequality is easily made true, and pointless, by negating or erasing a side."""
    pairs = ((new.left, old.left), (new.right, old.right))
    return any(a != b and (a == ZERO or isinstance(a, Neg)) for a, b in pairs)


def _is_operator(node: Expr) -> bool:
    return isinstance(node, Derivative) or (isinstance(node, Call) and node.function in _MOMENTS)


def _worked_edits(link: Relation, context: Context, budget: Budget) -> Iterator[Edit]:
    """What the left side comes to, and what the algebra says that the right side lacks."""
    left, right = link.left, link.right

    def worked(expr: Expr) -> Expr | None:
        try:
            return worked_out(expr, context, budget=budget.share(_SECONDS_EACH))
        except (OutOfReachError, ShapeError):
            return None

    def edit(new: Expr, words: str, part: Expr, extra: float) -> Edit:
        return Edit(_WORKED_COST + extra + length(part) / 6, right, new, words, (part,))

    if (answer := worked(left)) and length(answer) <= _LONGEST_PATCH + length(right):
        yield edit(answer, "with {} on the right", answer, 0)
    if as_number(right) is not None or (answer and length(answer) <= 3):
        return
    term = worked(left - right)
    if term and term != answer and length(term) <= _LONGEST_PATCH and left not in walk(term):
        if length(negated(term)) < length(term):
            yield edit(right + term, "with {} subtracted", negated(term), 0.3)
        else:
            yield edit(right + term, "with {} added", term, 0.3)
    elif (factor := worked(Div(left, right))) and length(factor) <= _LONGEST_PATCH / 2:
        yield edit(times(factor, right), "with a factor {}", factor, 0.3)


def vocabulary_of(link: Relation, context: Context) -> Vocabulary:
    sides = (link.left, link.right)
    nodes = [node for side in sides for node in walk(side)]
    heads = [d.head for d in context.definitions if isinstance(d.head, Sym)]
    sizes = sorted(Glossary(context).mentions(sides).in_sizes, key=repr)
    return Vocabulary(
        written=tuple(dict.fromkeys(node for node in nodes if isinstance(node, Sym))),
        standard=tuple(dict.fromkeys([*context.symbols, *heads])),
        sizes=tuple(map(Sym, sizes)),
        totals=tuple(dict.fromkeys(x for x in nodes if isinstance(x, Sum) and length(x) < 8)),
    )


def clumsiness(relation: Relation) -> int:
    """How often something is written only to be cancelled, as in n + 1 − 1 or 2n/n."""
    count = 0
    for node in (*walk(relation.left), *walk(relation.right)):
        if isinstance(node, Add):
            count += sum(as_number(term) is not None for term in node.terms) > 1
            count += any(negated(term) in node.terms for term in node.terms)
        elif isinstance(node, Mul | Div):
            above, below = _factors(node)
            count += any(factor in below for factor in above)
            count += any(a == b and isinstance(a, Sym) for a, b in pairwise(above))
            count += any(sum(isinstance(x, Num) for x in part) > 1 for part in (above, below))
    return count


def _factors(expr: Expr) -> tuple[list[Expr], list[Expr]]:
    """The factors above and below the line."""
    if isinstance(expr, Div):
        (a, b), (c, d) = _factors(expr.top), _factors(expr.bottom)
        return a + d, b + c
    if not isinstance(expr, Mul):
        return [] if expr == ONE else [expr], []
    pairs = [_factors(factor) for factor in expr.factors]
    return [x for above, _ in pairs for x in above], [x for _, below in pairs for x in below]


def _is_trivial(relation: Relation, context: Context) -> bool:
    """a = a, perhaps with terms or scalar factors in another order, or by another name."""
    sides = (relation.left, relation.right)
    for name, other in (sides, sides[::-1]):
        if isinstance(name, Sym) and isinstance(other, Sym) and context.meaning(name) == other:
            return True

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

"""x₁ + … + x_n as a sum, by the pattern of the terms on either side of the dots."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.core.expr import ONE, Expr, Name, Neg, Num, Pow, Product, Sum, Sym, as_expr, as_number
from derive.core.tree import children, fresh_index, walk, with_children

if TYPE_CHECKING:
    from derive.notation.resolver import Resolver

DOTS = Sym(Name("…"))
NO_PATTERN = r"The pattern around these dots is unclear. Write it with \sum or \prod."


def filled_in(
    resolver: Resolver, parts: list[Expr], kind: type[Sum | Product], at: int
) -> list[Expr]:
    while gaps := [place for place, part in enumerate(parts) if part in (DOTS, Neg(DOTS))]:
        gap = gaps[0]
        if any(_is_relabelled(node, resolver) for node in walk(parts[gap - 1])):
            raise resolver.fail(NO_PATTERN, at)
        found = progression(parts[:gap], parts[gap + 1]) if 0 < gap < len(parts) - 1 else None
        if not found:
            raise resolver.fail(NO_PATTERN, at)
        body, index, low, high, used = found
        whole = (
            Neg(Sum(body.arg, index, low, high))
            if isinstance(body, Neg) and kind is Sum
            else kind(body, index, low, high)
        )
        parts = [*parts[: gap - used], whole, *parts[gap + 2 :]]
    return parts


def _is_relabelled(node: Expr, resolver: Resolver) -> bool:
    """Where β₀ is the first entry of β, the label of β₁ is not its index."""
    if not isinstance(node, Sym) or not node.name.label.isdigit():
        return False
    return resolver.glossary.matrix(Name(node.name.base)) is not None


def progression(before: list[Expr], last: Expr) -> tuple[Expr, Sym, Expr, Expr, int] | None:
    """The general term, its index and limits, and how many terms of `before` it covers.

    The terms must count up by one from 0 or 1, so that 1 + 3 + … is never taken for 1 + 2 + ….
    """
    index = fresh_index(*before, last)
    ends: set[tuple[int, Expr]] = set()
    body = _generalised(before[-1], last, index, ends)
    if body is None or len(ends) != 1:
        return None
    (low, high), used = ends.pop(), 1
    while used < len(before) and low > 0:
        if _generalised(before[-used - 1], body, index, ends) != body or ends != {(low - 1, index)}:
            break
        low, used = low - 1, used + 1
        ends.clear()
    is_indexed = isinstance(body, Sym) and used == len(before) == 1
    return (body, index, as_expr(low), high, used) if low <= 1 or is_indexed else None


def _generalised(early: Expr, late: Expr, index: Sym, ends: set[tuple[int, Expr]]) -> Expr | None:
    if early == late:
        return late
    if isinstance(early, Num) and early.value.denominator == 1:
        if as_number(late) is None or isinstance(late, Num):
            ends.add((int(early.value), late))
            return index
    if isinstance(late, Pow) and early == late.base:  # x + x² + …
        early = Pow(early, ONE)
    if isinstance(early, Sym) and isinstance(late, Sym) and early.name.label.isdigit():
        name = Name(early.name.base, "", early.name.accent)
        early = Sym(name, (*early.indices, as_expr(int(early.name.label))))
        if early.indices[:-1] and early.indices[:1] == late.indices[-1:]:  # x_{1i}
            early = Sym(name, early.indices[::-1])
    old, new = children(early), children(late)
    if type(early) is not type(late) or len(old) != len(new) or with_children(early, new) != late:
        return None
    parts = [_generalised(a, b, index, ends) for a, b in zip(old, new, strict=True)]
    found = tuple(part for part in parts if part is not None)
    return with_children(late, found) if len(found) == len(parts) else None

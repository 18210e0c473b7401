"""Small rules and measures that every part of the search for steps uses."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from math import comb, prod

from derive.core.context import Context
from derive.core.expr import Add, Apply, Derivative, Expr, Name, Pow, Relation, Sym, as_number
from derive.core.tree import children, walk
from derive.steps import rules as r
from derive.steps.dependence import stands_for
from derive.steps.rules.rule import listed
from derive.steps.terms import everywhere, spliced

_MOST_TERMS = 40
_COUNTLESS = 10_000


def can_expand(expr: Expr, most: int = _MOST_TERMS) -> bool:
    return _term_count(expr) <= most


def _term_count(expr: Expr) -> int:
    """At most how many terms any part has when it is multiplied out."""
    counts = [_term_count(child) for child in children(expr)]
    if isinstance(expr, Pow) and counts[0] > 1:
        power = min(abs(int(as_number(expr.exponent) or 1)), _COUNTLESS)
        return comb(min(counts[0], _COUNTLESS) + power - 1, power)
    return sum(counts) if isinstance(expr, Add) else prod(counts)


def opening(chosen: Callable[[Expr], bool]) -> r.Rule:
    """Replaces the chosen names by their definitions. A name may be a square, such as s²."""

    def opened(expr: Expr, context: Context) -> Expr:
        if (body := stands_for(expr, context)) is not None:
            return body if chosen(expr) else expr
        if isinstance(expr, Derivative):
            return replace(expr, body=opened(expr.body, context))
        return expr if isinstance(expr, Sym) else spliced(expr, lambda c: opened(c, context))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        uses = filter(chosen, defined_in(before, context))
        return f"Definition of {listed(Sym(u.name) if isinstance(u, Apply) else u for u in uses)}."

    return r.Rule(opened, reason=reason)


def defined_in(expr: Expr, context: Context) -> Iterator[Expr]:
    if stands_for(expr, context) is not None:
        yield expr
    elif not isinstance(expr, Sym):
        for child in children(expr):
            yield from defined_in(child, context)


def opening_latest(uses: Iterable[Expr], context: Context) -> r.Rule:
    """Opens the name that was defined last, so that the earlier ones may cancel unopened."""
    order = {definition.head.name: place for place, definition in enumerate(context.definitions)}
    last = max(map(_name_of, uses), key=order.__getitem__, default=None)
    return opening(lambda use: _name_of(use) == last)


def _name_of(use: Expr) -> Name:
    return next(node.name for node in walk(use) if isinstance(node, Sym | Apply))


def putting_in(value: Callable[[Expr, Context], Expr]) -> r.Rule:
    """Replaces each part by its value, and quotes those that change."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        return everywhere(expr, lambda node: value(node, context))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        known = ((node, value(node, context)) for node in walk(before))
        changed = [Relation(part, "=", found) for part, found in known if part != found]
        return f"Since {listed(changed)}." if changed else "Simplify."

    return r.Rule(rewrite, reason=reason)

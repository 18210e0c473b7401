"""∂f/∂x, d/dx, second derivatives and ∇."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.core.expr import Apply, Derivative, Expr, Pow, Sym, Transpose
from derive.notation.syntax import Item, Macro, Side, Term, bracketed, factors_of

if TYPE_CHECKING:
    from derive.notation.resolver import Resolver, Run

MAX_ORDER = 4


def _is_d(item: Item) -> bool:
    return item.text in ("d", "partial") and not item.script("_")


def with_quotients(items: list[Item]) -> list[Item]:
    """Each slashed derivative, such as ∂f/∂x or d/dx, turned into a fraction."""
    done: list[Item] = []
    place, start = 0, None
    while place < len(items):
        item = items[place]
        is_below = item.joint == "/" and _is_d(item) and place + 1 < len(items)
        if _is_d(item) and item.joint != "/":
            start = len(done)
        if not is_below or start is None or done[start].text != item.text:
            done.append(item)
            place += 1
            continue
        top = done[start:]
        end, order = place + 2, _order(top[0]) or 1
        while end - place < 2 * order and end + 1 < len(items) and _is_d(items[end]):
            end += 2
        parts = (
            [replace(top[0], joint=""), *top[1:]],
            [replace(item, joint=""), *items[place + 1 : end]],
        )
        halves = tuple(bracketed(Side((Term(0, tuple(part)),))) for part in parts)
        done[start:] = [Item(Macro("frac", halves), top[0].at, (), top[0].joint)]
        place, start = end, None
    return done


def _order(item: Item) -> int | None:
    power = item.script("^")
    if power is None:
        return 1
    return int(power.text) if power.text.isdigit() and 0 < int(power.text) <= MAX_ORDER else None


def quotient(resolver: Resolver, items: Run, place: int) -> tuple[Expr, int] | None:
    """The derivative that this fraction writes, if it is one."""
    item = items[place]
    assert isinstance(item.core, Macro)
    top, bottom = (factors_of(half) for half in item.core.args)
    if not (top and bottom and all(half[0].text[:1] in ("d", "p") for half in (top, bottom))):
        return None
    top, bottom = (tuple(resolver.split(half)) for half in (top, bottom))
    if not (_is_d(top[0]) and _is_d(bottom[0]) and len(bottom) > 1):
        return None
    variables = _variables(resolver, bottom, _order(top[0]))
    if len(top) > 1:
        return resolver.scripted(_derived(resolver.run(top[1:]), variables), item), place + 1
    if place + 1 == len(items) or item.scripts:
        raise resolver.fail("What to differentiate should follow here.", item.at)
    return _derived(resolver.run(items[place + 1 :]), variables), len(items)


def _variables(resolver: Resolver, bottom: Run, order: int | None) -> list[Expr]:
    written = [item for item in bottom if not _is_d(item)]
    variables: list[Expr] = []
    for item in written:
        repeats = _order(item) if len(written) != order else 1
        if repeats and repeats > 1:
            item = replace(item, scripts=tuple(s for s in item.scripts if s.mark != "^"))
        variables += [variable(resolver, item)] * (repeats or 1)
    if len(variables) != order:
        raise resolver.fail(
            "The order of this derivative does not match its variables.", bottom[0].at
        )
    return variables


def variable(resolver: Resolver, item: Item) -> Expr:
    value = resolver.argument(item)
    inner = value.base if isinstance(value, Pow) else value
    if not isinstance(inner.arg if isinstance(inner, Transpose) else inner, Sym):
        raise resolver.fail("A derivative is taken by a name, such as β or σ².", item.at)
    return value


def _derived(body: Expr, variables: list[Expr]) -> Expr:
    for each in variables:
        body = Derivative(body, each)
    return body


def gradient(resolver: Resolver, items: Run, place: int) -> tuple[Expr, int]:
    """∇_β f, ∂_x f, ∇f(β) and the Hessian ∇²f."""
    item, order = items[place], _order(items[place])
    if place + 1 == len(items) or order not in (1, 2):
        raise resolver.fail("What to differentiate should follow this sign.", item.at)
    body = resolver.run(items[place + 1 :])
    if below := item.script("_"):
        by = variable(resolver, below)
    else:
        use = resolver.glossary.functions.get(body.name) if isinstance(body, Sym) else body
        if item.text != "nabla" or not isinstance(use, Apply) or len(use.args) != 1:
            raise resolver.fail(r"Say by what to differentiate, as in \nabla_\beta.", item.at)
        by = at_a_name(resolver, use, item)
    return _derived(body, [by, Transpose(by) if item.text == "nabla" else by][:order]), len(items)


def at_a_name(resolver: Resolver, use: Apply, item: Item) -> Sym:
    """The θ of ℓ′(θ)."""
    if len(use.args) != 1 or not isinstance(use.args[0], Sym):
        raise resolver.fail("A derivative can be taken only at a name, as in f'(x).", item.at)
    return use.args[0]

"""Walking formulas, and substituting into them without capturing an index."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count

from derive.core.expr import (
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Filled,
    Grid,
    Mul,
    Name,
    Neg,
    Pow,
    Ranged,
    Shape,
    Stack,
    Sym,
    Transpose,
    Unit,
)  # fmt: skip


def children(expr: Expr) -> tuple[Expr, ...]:
    """The formulas directly inside `expr`, without its sizes and the indices that it binds."""
    if isinstance(expr, Sym):  # by far the commonest, and quicker than a pattern
        return expr.indices
    match expr:
        case Mul(parts) | Add(parts) | Call(_, parts) | Apply(_, parts):
            return parts
        case Neg(arg) | Transpose(arg) | Stack(arg) | Unit(arg):
            return (arg,)
        case Div(first, second) | Pow(first, second) | Derivative(first, second):
            return (first, second)
        case Entry(matrix, indices):
            return (matrix, *indices)
        case Grid(rows):
            return tuple(chain.from_iterable(rows))
    return (expr.body, expr.low, expr.high) if isinstance(expr, Ranged) else ()


def with_children(expr: Expr, parts: tuple[Expr, ...]) -> Expr:
    """`expr` with `parts` in place of its `children`."""
    match expr:
        case Add() | Mul():
            return type(expr)(parts)
        case Neg() | Transpose() | Div() | Pow() | Derivative():
            return type(expr)(*parts)
        case Call() | Apply():
            return replace(expr, args=parts)
        case Sym():
            return Sym(expr.name, parts, expr.shape)
        case Stack():
            return replace(expr, body=parts[0])
        case Unit():
            return Unit(parts[0], expr.size)
        case Entry():
            return Entry(parts[0], parts[1:])
        case Grid(rows):
            cells = iter(parts)
            return Grid(tuple(tuple(next(cells) for _ in row) for row in rows))
    if isinstance(expr, Ranged):
        return replace(expr, body=parts[0], low=parts[1], high=parts[2])
    return expr


def map_children(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    old = children(expr)
    new = tuple(map(change, old))
    return expr if all(a is b for a, b in zip(old, new, strict=True)) else with_children(expr, new)


def walk(expr: Expr) -> Iterator[Expr]:
    """Every subformula in reading order, outermost first."""
    pending = [expr]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(children(node)))


def bound_indices(expr: Expr) -> tuple[Sym, ...]:
    """The indices that this node binds in its first child."""
    if isinstance(expr, Stack):
        return (expr.row, expr.column) if expr.column else (expr.row,)
    return (expr.index,) if isinstance(expr, Ranged) else ()


def sizes(expr: Expr) -> tuple[Expr, ...]:
    """The sizes written on this node."""
    if isinstance(expr, Sym | Apply | Filled | Stack):
        return expr.shape or ()
    return (expr.size,) if isinstance(expr, Unit) else ()


def free_symbols(expr: Expr) -> set[Sym]:
    """Every `Sym` but the bound indices. Σ x_i gives x_i and n."""
    return set(_free_symbols(expr))


@lru_cache(maxsize=1 << 15)
def _free_symbols(expr: Expr) -> frozenset[Sym]:
    found = [_free_symbols(child) for child in children(expr)]
    if bound := bound_indices(expr):
        found[0] -= set(bound)
    return frozenset([expr] if isinstance(expr, Sym) else []).union(*found)


def names(expr: Expr) -> set[Name]:
    """The names of the free symbols and of the author's functions."""
    functions = {node.name for node in walk(expr) if isinstance(node, Apply)}
    return functions | {sym.name for sym in free_symbols(expr)}


def fresh_index(*avoid: Expr) -> Sym:
    """An index letter that none of the formulas uses."""
    used = {n for expr in avoid for node in walk(expr) for n in (node, *bound_indices(node))}
    taken = {node.name for node in used if isinstance(node, Sym)}
    letters = chain(map(Name, "ijklm"), (Name("j", str(k)) for k in count(1)))
    return Sym(next(name for name in letters if name not in taken))


def rename_index(expr: Expr, old: Sym, new: Sym) -> Expr:
    """A sum, product or stack with one of its bound indices renamed."""
    if isinstance(expr, Stack):
        row, column = (new if expr.row == old else expr.row), expr.column
        return Stack(
            substitute(expr.body, {old: new}), row, new if column == old else column, expr.shape
        )
    assert isinstance(expr, Ranged)
    return replace(expr, body=substitute(expr.body, {old: new}), index=new)


def substitute(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """Replace subformulas all at once. A bound index is renamed where it would capture a name.

    Replacing a vector replaces its entries too: with b for β, β_j becomes entry j of b.
    """
    if not replacements:
        return expr
    if expr in replacements:
        return replacements[expr]
    if isinstance(expr, Sym) and len(expr.indices) == 1 and expr.shape is None:
        for old, new in replacements.items():
            if isinstance(old, Sym) and old.name == expr.name and old.shape and not old.indices:
                return Entry(new, (substitute(expr.indices[0], replacements),))
    if not (bound := bound_indices(expr)):
        return _resized(map_children(expr, lambda c: substitute(c, replacements)), replacements)
    inside = {old: new for old, new in replacements.items() if free_symbols(old).isdisjoint(bound)}
    incoming = set().union(*map(free_symbols, inside.values()))
    for index in incoming.intersection(bound):
        expr = rename_index(expr, index, fresh_index(expr, *inside, *inside.values()))
    body, *limits = children(expr)
    parts = (substitute(body, inside), *(substitute(limit, replacements) for limit in limits))
    return _resized(with_children(expr, parts), replacements)


def _resized(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    if isinstance(expr, Unit):
        return Unit(expr.position, substitute(expr.size, replacements))
    if isinstance(expr, Sym | Apply | Filled | Stack) and expr.shape:
        rows, columns = expr.shape
        shape: Shape = (substitute(rows, replacements), substitute(columns, replacements))
        return expr if shape == expr.shape else replace(expr, shape=shape)
    return expr

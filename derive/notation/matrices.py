"""Brackets, and the matrices and entries that are written with them."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.core.expr import ONE, Entry, Expr, Filled, Grid, Stack, Sym, Transpose, call, symbol
from derive.notation import dots, operators
from derive.notation.syntax import Chain, Group, Item, Side, parts_of, run_of, spelling

if TYPE_CHECKING:
    from derive.notation.resolver import Resolver


def bracket(resolver: Resolver, item: Item, group: Group) -> Expr:
    below = item.script("_")
    if group.given:
        raise resolver.fail("A condition can go only inside E, Var or Cov.", item.at)
    if below and parts_of(below)[0].signs and group.bracket == "[":
        return _stack(resolver, item, group, below)
    if group.bracket == "||" and below:
        if below.text != "2":
            raise resolver.fail("Only the Euclidean norm is known.", below.at)
        item = replace(item, scripts=tuple(s for s in item.scripts if s.mark != "_"))
    if len(group.parts) > 1:
        return resolver.scripted(_listed(resolver, item, group), item)
    value = resolver.lone(group.parts[0])
    if group.bracket:
        operators.close(resolver.scope, value)
    if group.bracket == "<":
        raise resolver.fail("Angle brackets need two vectors, as in ⟨u, v⟩.", item.at)
    if group.bracket in ("|", "||"):
        value = call("abs" if group.bracket == "|" else "norm", value)
    return resolver.scripted(value, item)


def _listed(resolver: Resolver, item: Item, group: Group) -> Expr:
    if group.bracket == "<" and len(group.parts) == 2:
        return Transpose(resolver.lone(group.parts[0])) * resolver.lone(group.parts[1])
    if group.bracket not in ("(", "["):
        raise resolver.fail("A list has no value here.", item.at)
    runs = [run_of(part) for part in group.parts]
    inner = [run[0].core for run in runs if len(run) == 1 and not run[0].scripts]
    rows = [core.parts for core in inner if isinstance(core, Group) and core.bracket == "["]
    if len(rows) == len(runs):  # [[a, b], [c, d]]
        return _grid(resolver, [[resolver.lone(cell) for cell in row] for row in rows], item.at)
    cells = listed_values(resolver, group.parts)
    if dots.DOTS in cells:
        return Transpose(column(resolver, cells, item.at))
    return Grid((tuple(cells),))


def listed_values(resolver: Resolver, parts: tuple[Chain, ...]) -> list[Expr]:
    return [dots.DOTS if _is_dots(part.sides[0]) else resolver.lone(part) for part in parts]


def _is_dots(side: Side) -> bool:
    return [item.text for item in run_of(Chain((side,)))] == ["dots"]


def column(resolver: Resolver, cells: list[Expr], at: int) -> Expr:
    """The vector x₁, …, x_n, or one with every entry written."""
    if dots.DOTS not in cells:
        return Grid(tuple((cell,) for cell in cells))
    found = dots.progression(cells[:-2], cells[-1]) if cells[1:][-2:-1] == [dots.DOTS] else None
    if found and found[2] == ONE and found[4] == len(cells) - 2:
        body, index, _, high, _ = found
        return Stack(body, index, None, (high, ONE))
    raise resolver.fail(dots.NO_PATTERN, at)


def table(resolver: Resolver, rows: tuple[tuple[Side, ...], ...], at: int) -> Expr:
    cells = [listed_values(resolver, tuple(Chain((side,)) for side in row)) for row in rows]
    if not any(dots.DOTS in row for row in cells):
        return _grid(resolver, cells, at)
    whole = _grid(resolver, cells, at)
    given = [list(each) for each in zip(*whole.rows, strict=True)]
    if all(row[0] != dots.DOTS for row in cells):  # the dots run along the rows
        return Transpose(_of_columns(resolver, cells, at))
    return _of_columns(resolver, given, at)


def _of_columns(resolver: Resolver, given: list[list[Expr]], at: int) -> Expr:
    columns = [
        None if set(each) == {ONE, dots.DOTS} else column(resolver, each, at) for each in given
    ]
    heights = [each.shape for each in columns if isinstance(each, Stack)]
    if not heights:
        raise resolver.fail(dots.NO_PATTERN, at)
    blocks = tuple(each or Filled("ones", heights[0]) for each in columns)
    return blocks[0] if len(blocks) == 1 else Grid((blocks,))


def _grid(resolver: Resolver, cells: list[list[Expr]], at: int) -> Grid:
    if len(set(map(len, cells))) > 1:
        raise resolver.fail("The rows of this matrix differ in length.", at)
    return Grid(tuple(map(tuple, cells)))


def entry(resolver: Resolver, matrix: Expr, subscript: Item) -> Expr:
    """[A⁻¹]_ij."""
    spelt = spelling(subscript)
    if len(spelt) == 2 and spelt.isalnum():
        return Entry(matrix, tuple(map(resolver.expression, spelt)))
    indices = tuple(map(resolver.lone, parts_of(subscript)))
    if len(indices) > 2 or (isinstance(matrix, Sym) and matrix.indices):
        raise resolver.fail("This subscript is one too many.", subscript.at)
    return Entry(matrix, indices)


def _stack(resolver: Resolver, item: Item, group: Group, below: Item) -> Expr:
    """[x_i − x̄]_{i=1}^n, the vector of these entries."""
    above, starts = item.script("^"), parts_of(below)
    sizes = [resolver.lone(part) for part in parts_of(above)] if above else []
    letters = ["".join(each.text for each in run_of(Chain(s.sides[:1]))) for s in starts]
    from_one = all(s.signs == ("=",) and resolver.side(s.sides[1]) == ONE for s in starts)
    if not (from_one and all(letters) and len(sizes) == len(starts) <= 2 > len(group.parts)):
        raise resolver.fail("Write a vector of entries as [x_i]_{i=1}^n.", below.at)
    indices = [symbol(letter) for letter in letters]
    resolver.scope.bound += indices
    body = resolver.lone(group.parts[0])
    del resolver.scope.bound[-len(indices) :]
    shape = (sizes[0], sizes[1] if len(sizes) == 2 else ONE)
    stack = Stack(body, indices[0], indices[1] if len(indices) == 2 else None, shape)
    return resolver.scripted(stack, replace(item, scripts=item.scripts[2:]))

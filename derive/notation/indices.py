"""The free indices of a formula, and the ranges that they must stay in."""

from collections.abc import Iterator

from derive.core.errors import ShapeError
from derive.core.expr import ONE, Call, Entry, Expr, N, Sym, Unit
from derive.core.shapes import shape_of
from derive.core.tree import bound_indices, children, free_symbols
from derive.notation.glossary import Glossary
from derive.notation.sizes import UNKNOWN


def positions(expr: Expr, glossary: Glossary) -> Iterator[tuple[Expr, Expr | None]]:
    """Each subscript that uses no bound index, with the size that it counts up to if it has one."""
    match expr:
        case Sym(name, indices):
            size = None if name in glossary.series else glossary.length(name)
            yield from ((index, size) for index in indices)
        case Entry(matrix, indices):
            yield from zip(indices, _sizes(matrix), strict=False)
        case Unit(position, size):
            yield position, None if size == UNKNOWN else size
        case Call("delta", indices):
            yield from ((index, None) for index in indices)
    bound = bound_indices(expr)
    for place, child in enumerate(children(expr)):
        for index, limit in positions(child, glossary):
            if place or not bound or free_symbols(index).isdisjoint(bound):
                yield index, limit


def _sizes(matrix: Expr) -> list[Expr]:
    try:
        return [N if size == UNKNOWN else size for size in shape_of(matrix) if size != ONE] or [
            N,
            N,
        ]
    except ShapeError:  # its free names have no shapes yet
        return [N, N]


def free_indices(expr: Expr, glossary: Glossary) -> list[Sym]:
    found = (s for index, _ in positions(expr, glossary) for s in free_symbols(index))
    sizes = {size for _, size in positions(expr, glossary)}
    letters = {sym for sym in found if not sym.indices and sym not in sizes}
    return sorted(letters, key=lambda sym: (sym.name.base, sym.name.label))

"""The free indices of a formula, and the ranges that they must stay in."""

from collections.abc import Iterator

from derive.core.errors import ShapeError
from derive.core.expr import ONE, Call, Entry, Expr, N, Sym, Transpose, Unit, symbol
from derive.core.shapes import shape_of
from derive.core.tree import bound_indices, children, free_symbols, map_children, walk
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


def with_row_index(body: Expr, glossary: Glossary) -> Expr:
    """School books write Σxy for Σxᵢyᵢ. A body that has an index is left as it is."""

    def indexed(expr: Expr) -> Expr:
        if not isinstance(expr, Sym):
            return expr if bound_indices(expr) else map_children(expr, indexed)
        name = glossary.standard(expr.name, 1)
        is_free = not (glossary.knows(name) or name.accent or name.label)
        is_column = glossary.has(name, 1) or (is_free and name.base in tuple("duvwxyz"))
        if (
            expr.indices
            or not is_column
            or glossary.length(name) != N
            or glossary.shapes.get((name, 1))
        ):
            return expr
        return Sym(name, (symbol("i"),))

    has_matrices = any(isinstance(node, Transpose) for node in walk(body))
    return body if has_matrices or free_indices(body, glossary) else indexed(body)

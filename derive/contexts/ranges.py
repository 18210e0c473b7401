"""A free index stands for every value at which its subscripts exist."""

from collections.abc import Sequence
from dataclasses import replace

from derive.contexts.building import sides
from derive.core.context import Context, IndexRange
from derive.core.expr import ONE, Add, Expr, N, Sym, as_expr, as_number
from derive.core.tree import free_symbols
from derive.notation.glossary import Glossary
from derive.notation.indices import free_indices, positions


def with_ranges(formulas: Sequence[Expr], context: Context) -> Context:
    """In x_i − x_{i−1}, i runs from 2 to n; in β_j, j runs from 1 to p."""
    glossary = Glossary(context)
    ranges = {each.index: each for each in context.ranges}
    stated = [side for fact in context.facts for side in sides(fact)]
    for group, overrides in ((stated, False), (formulas, True)):
        uses = [use for formula in group for use in positions(formula, glossary)]
        for index in {index for formula in group for index in free_indices(formula, glossary)}:
            is_size = index == N or glossary.has(index.name, 0)
            if not is_size and (overrides or index not in ranges):
                ranges[index] = _range(index, uses, open_ended=bool(glossary.series))
    ordered = sorted(ranges.values(), key=lambda each: each.index.name.base)
    return replace(context, ranges=tuple(ordered))


def _range(index: Sym, uses: list[tuple[Expr, Expr | None]], *, open_ended: bool) -> IndexRange:
    sized = [(at, size) for at, size in uses if size and index in free_symbols(at)]
    if not sized:
        return IndexRange(index, None, None) if open_ended else IndexRange(index, ONE, N)
    shifts = [_shift(at, index) for at, _ in sized]
    # Of two sizes, the number of coefficients is the smaller.
    size = next((size for _, size in sized if size != N), N)
    assert size
    return IndexRange(
        index, as_expr(1 - min(0, *shifts)), size - max(shifts) if max(shifts) > 0 else size
    )


def _shift(subscript: Expr, index: Sym) -> int:
    if isinstance(subscript, Add) and subscript.terms[0] == index:
        return int(sum(as_number(term) or 0 for term in subscript.terms[1:]))
    return 0

"""The values that free indices, and a few customary names, stand for."""

from collections.abc import Sequence
from dataclasses import replace

from derive.contexts.building import reached, sides
from derive.core.context import Context, Fact, IndexRange
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Filled,
    N,
    Pow,
    Relation,
    Sym,
    as_expr,
    as_number,
    symbol,
)
from derive.core.tree import bound_indices, children, free_symbols, walk
from derive.notation.glossary import Glossary
from derive.notation.indices import free_indices, positions
from derive.notation.printer import latex
from derive.notation.vocabulary import GREEK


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
    stated_names = set().union(*map(free_symbols, stated))
    for index, span in _counted(formulas).items():
        if not (index in stated_names or glossary.has(index.name, 0)):
            ranges.setdefault(index, span)
    ordered = sorted(ranges.values(), key=lambda each: each.index.name.base)
    return replace(context, ranges=tuple(ordered))


def with_customary_bounds(formulas: Sequence[Expr], context: Context) -> Context:
    """What a free σ₁, ρ, n₁ or Σ is taken to be, unless something is assumed of it."""
    stated = {use.name for fact in context.facts for use in reached(sides(fact), context)}
    for use in reached(formulas, context):
        if isinstance(use, Sym) and not (use.indices or use.name in stated or context.meaning(use)):
            context = context.assuming(*_customary(use))
    return context


def _customary(use: Sym) -> list[Fact | Relation]:
    base, label = use.name.base, use.name.label
    is_own = len(label) < 2 or label in GREEK  # σ₁₂ and Σ_xy are covariances of two things
    if use.shape:
        if base in ("Sigma", "Omega") and is_own and use.shape[0] == use.shape[1]:
            relation = Relation(use, ">=", Filled("zeros", use.shape))
            return [Fact(relation, f"${latex(use)}$ is a covariance matrix")]
    elif base == "rho":
        return [Relation(use, ">=", MINUS_ONE), Relation(use, "<=", ONE)]
    elif base == "sigma" and is_own:
        return [Relation(use, ">", ZERO)]
    elif base == "n" and label:
        return [Relation(use, ">=", ONE)]
    return []


def _counted(formulas: Sequence[Expr]) -> dict[Sym, IndexRange]:
    """The k of (−1)ᵏ is a whole number, and that of k! is not negative either."""
    found: dict[Sym, IndexRange] = {}
    nodes = [node for formula in formulas for node in walk(formula)]
    limits = {
        s for node in nodes if bound_indices(node) for end in children(node)[1:] for s in walk(end)
    }
    letters = set().union(*map(free_symbols, formulas)) & {*map(symbol, "jkm")} - limits
    for node in nodes:
        if isinstance(node, Pow) and node.base == MINUS_ONE:
            found = {k: IndexRange(k, None, None) for k in letters & free_symbols(node)} | found
        elif isinstance(node, Call) and node.function == "factorial":
            found |= {k: IndexRange(k, ZERO, None) for k in letters & set(node.args)}
    return found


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

"""The pieces from which contexts are put together."""

from collections.abc import Iterable
from dataclasses import replace

from derive.core.context import Context, Fact, IndexRange, Law
from derive.core.expr import ONE, Apply, Expr, Name, Sym, symbol
from derive.core.tree import walk
from derive.notation.reader import read_chain, read_definition, read_name


def matrix(base: str, rows: Expr, columns: Expr = ONE) -> Sym:
    """A free matrix, or a column if `columns` is left out."""
    return Sym(Name(base), (), (rows, columns))


def declaring(context: Context, *symbols: Sym | str) -> Context:
    """Free names of a known kind: `matrix("Z", n, q)`, or scalars and sequences as text."""
    added = [each if isinstance(each, Sym) else _symbol(each) for each in symbols]
    forms = {(sym.name, len(sym.indices)) for sym in added}
    kept = (sym for sym in context.symbols if (sym.name, len(sym.indices)) not in forms)
    return replace(context, symbols=(*kept, *added))


def defining(context: Context, *texts: str) -> Context:
    """Definitions in order, each read with those before it."""
    for text in texts:
        context = context.defining(read_definition(text, context))
    return context


def requiring(context: Context, text: str, words: str = "") -> Context:
    return context.assuming(*(Fact(link, words) for link in read_chain(text, context)))


def aliasing(context: Context, spellings: dict[str, str]) -> Context:
    """Other spellings of standard names: {"SSE": "RSS SS_res"}."""
    pairs = tuple(
        (_symbol(other).name, _symbol(standard).name)
        for standard, others in spellings.items()
        for other in others.split()
    )
    return replace(context, aliases=context.aliases + pairs)


def ranging(context: Context, letters: str, low: Expr | None, high: Expr | None) -> Context:
    added = tuple(IndexRange(symbol(letter), low, high) for letter in letters)
    kept = tuple(each for each in context.ranges if each.index.name.base not in tuple(letters))
    return replace(context, ranges=kept + added)


def with_laws(context: Context, *laws: Law) -> Context:
    return replace(context, laws=context.laws + laws)


def saying(context: Context, *conventions: str) -> Context:
    added = tuple(line for line in conventions if line not in context.conventions)
    return replace(context, conventions=context.conventions + added)


def without_definitions(context: Context, *kept: str) -> Context:
    """The model alone, for a derivation that arrives at the standard names itself."""
    names = {_symbol(text).name for text in kept}
    definitions = tuple(each for each in context.definitions if each.head.name in names)
    lost = {each.head.name for each in context.definitions} - names
    facts = tuple(
        fact
        for fact in context.facts
        if lost.isdisjoint(sym.name for sym in reached(sides(fact), Context()))
    )
    return replace(context, definitions=definitions, facts=facts)


def sides(fact: Fact) -> tuple[Expr, Expr]:
    return fact.relation.left, fact.relation.right


def reached(formulas: Iterable[Expr], context: Context) -> list[Sym | Apply]:
    """One use of each name in the formulas and, at any depth, in their definitions."""
    found: dict[tuple[type, Name, int], Sym | Apply] = {}
    pending = list(formulas)[::-1]
    while pending:
        for node in walk(pending.pop()):
            if isinstance(node, Sym | Apply):
                key = (type(node), node.name, len(node.indices) if isinstance(node, Sym) else 0)
                if key not in found:
                    found[key] = node
                    pending += filter(None, [context.meaning(node)])
    return list(found.values())


def _symbol(text: str) -> Sym:
    name = read_name(text)
    assert isinstance(name, Sym)
    return name

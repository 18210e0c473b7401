"""A routine's formula in terms of its arguments alone, proved equal to the derivation's."""

from dataclasses import dataclass

from derive.codegen.indexing import Argument
from derive.codegen.library.forms import entry_picked
from derive.codegen.library.routines import Formula, GenerationError, Routine
from derive.codegen.operations import identifier
from derive.contexts.building import declaring
from derive.core.context import Context, Definition
from derive.core.expr import Apply, Expr, Name, Relation, Sym
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import free_symbols, map_children, walk
from derive.notation.printer import pretty
from derive.notation.reader import read_expression
from derive.prove.prover import Unproved, prove
from derive.steps import rules as r
from derive.steps.lines import Stated
from derive.steps.rules.matrices import transposed
from derive.steps.terms import spliced


@dataclass(frozen=True)
class Binding:
    """The Python argument `name` holds `part`, and `symbol` takes its place in the formula."""

    name: str
    part: Expr
    symbol: Sym

    @property
    def argument(self) -> Argument:
        return Argument(self.symbol, self.name)


@dataclass(frozen=True)
class Bound:
    """`form` equals the formula that it came from, and has no name but the `bindings`' symbols."""

    form: Expr
    bindings: tuple[Binding, ...]
    context: Context


def bound(routine: Routine, formula: Formula) -> Bound:
    context = formula.context
    form = derived = formula.statement.right
    for rule in routine.rules:
        form = rule.rewrite(form, context)
    bindings = tuple(_binding(text, form, context) for text in routine.arguments)
    named = [binding for binding in bindings if binding.symbol != binding.part]
    context = context.defining(*(Definition(b.symbol, b.part) for b in named))

    given = {_key(binding.symbol) for binding in bindings}
    before = None
    while form != before:
        before = _with_symbols(form, named, context)
        form = _opened(before, given, context)

    if form != derived:
        proof = prove(Relation(derived, "=", form), context)
        if isinstance(proof, Unproved):
            raise GenerationError(f"{pretty(form)} is not proved equal to it: {proof.reason}")
    used = set(map(_key, free_symbols(form)))
    if unused := [binding.name for binding in bindings if _key(binding.symbol) not in used]:
        raise GenerationError(f"{pretty(form)} does not use {', '.join(unused)}.")
    return Bound(form, bindings, context)


def _binding(text: str, form: Expr, context: Context) -> Binding:
    """A part keeps the subscripts that the formula sums over. NumPy broadcasts over the others."""
    name, _, written = text.rpartition(": ")
    matrices = (sym for sym in walk(form) if isinstance(sym, Sym) and sym.shape and not sym.indices)
    part = read_expression(written, declaring(context, *matrices))
    subscripts = [index for sym in walk(part) if isinstance(sym, Sym) for index in sym.indices]
    letters = [s for index in subscripts for s in walk(index) if s in free_symbols(part)]
    summed = tuple(dict.fromkeys(s for s in letters if s not in free_symbols(form)))
    if isinstance(part, Sym):
        whole = part.indices == summed or (summed and not name)
        name = name or identifier(part.name)
        if whole and not (part.indices and part.shape):
            return Binding(name, part, part)
    shape = None if is_scalar(part) else shape_of(part)
    return Binding(name, part, Sym(Name(name, "given"), summed, shape))


def _with_symbols(form: Expr, bindings: list[Binding], context: Context) -> Expr:
    """Larger parts go first, lest smaller ones break them up. A name must match exactly."""
    names = {b.part: b.symbol for b in bindings if isinstance(b.part, Sym)}
    pairs: list[tuple[Expr, Expr]] = [(b.part, b.symbol) for b in bindings if b.part not in names]
    pairs.sort(key=lambda pair: -len(list(walk(pair[0]))))
    pairs += [(transposed(part), symbol.T) for part, symbol in pairs if not is_scalar(part)]
    replacing = r.substitute(*(Stated(Relation(part, "=", symbol)) for part, symbol in pairs))

    def renamed(node: Expr) -> Expr:
        return names.get(node, node) if isinstance(node, Sym) else map_children(node, renamed)

    return renamed(replacing.rewrite(form, context))


def _key(sym: Sym) -> tuple[Name, bool]:
    return sym.name, bool(sym.indices or sym.shape)


def _opened(expr: Expr, given: set[tuple[Name, bool]], context: Context) -> Expr:
    """With one level of definitions unfolded, but not those of the arguments."""
    if isinstance(expr, Sym) and _key(expr) in given:
        return expr
    if isinstance(expr, Sym | Apply) and (body := context.meaning(expr)):
        return entry_picked(body)
    return spliced(expr, lambda child: _opened(child, given, context))

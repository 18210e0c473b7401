"""`let`: the user's own definitions, and the shapes that they give to free names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from derive.contexts.building import declaring, reached
from derive.core.context import Context, Definition, Fact, RandomVector
from derive.core.errors import NotationError
from derive.core.expr import TWO, Add, Apply, Derivative, Div, Expr, Mul, Neg, Pow, Relation, Sym
from derive.core.tree import bound_indices, children, free_symbols, map_children, substitute, walk
from derive.notation.glossary import Glossary, form_of, names_in
from derive.notation.indices import free_indices
from derive.notation.printer import pretty
from derive.notation.reader import UnreadableError, read_defining

_MOST_SYMBOLS, _MOST_LEVELS = 20_000, 200


def with_let(context: Context, text: str) -> Context:
    """Define a name. If it was defined, every name defined from it changes too."""
    return letting(context, text)[0]


def letting(context: Context, text: str) -> tuple[Context, tuple[str, ...]]:
    definition, reading = read_defining(text, context, resize=True)
    context, head, body = resized(context, reading.resized), definition.head, definition.body
    if isinstance(head, Apply):
        body = _spelt_out(body, head, context)
    if any(definition.applied_to(use) is not None for use in reached([body], context)):
        problem = f"{pretty(head)} would be defined from itself. State an equation with `assume`."
        raise UnreadableError(problem, text, 0)
    _require_own_indices(Definition(head, body), context, text)
    require_modest_size([body], context)
    context = with_shapes(context, [body])
    # What was said of the standard meaning is no longer true.
    stale = (f"{pretty(head)} ", f"{pretty(head)}²")
    kept = tuple(line for line in context.conventions if not line.startswith(stale))
    context = replace(context, conventions=kept)
    if isinstance(head, Sym):
        _require_same_shape(head, context, text)
        others = tuple(sym for sym in context.symbols if form_of(sym) != form_of(head))
        context = replace(context, symbols=others)
    return context.defining(Definition(head, body)), reading.choices


def require_modest_size(formulas: Iterable[Expr], context: Context) -> None:
    """Twenty short definitions, each using the last one twice, stand for a million symbols."""
    sizes: dict[Expr, int] = {}

    def size(expr: Expr, level: int) -> int:
        if expr not in sizes:
            body = context.meaning(expr) if isinstance(expr, Sym | Apply) else None
            total = _MOST_SYMBOLS if level > _MOST_LEVELS else 1
            for part in children(expr) if body is None else (body,):
                total += size(part, level + 1) if total < _MOST_SYMBOLS else 0
            sizes[expr] = total * (3 if isinstance(expr, Derivative) else 1)  # the product rule
        return sizes[expr]

    if any(size(formula, 0) >= _MOST_SYMBOLS for formula in formulas):
        raise NotationError("The formula is too large when it is written out in full.")


def signed_square(context: Context, text: str) -> Definition | None:
    """For `R^2 = 1 - a/b`, the name and its square, if that is a difference or a mere name."""
    definition, reading = read_defining(text, context, resize=True)
    square = top = reading.sides[0]
    while isinstance(top, Div | Mul):
        top = top.top if isinstance(top, Div) else top.factors[-1]
    is_free = isinstance(top, Sym) and context.meaning(top) is None
    is_signed = is_free or (isinstance(top, Add) and any(isinstance(t, Neg) for t in top.terms))
    return Definition(definition.head, square) if is_signed and definition.body != square else None


def with_squares_written_out(expr: Expr, squares: Sequence[Definition]) -> Expr:
    """Left as the square of a root, R² would be taken to be at least 0."""
    if isinstance(expr, Pow) and isinstance(expr.base, Sym) and expr.exponent == TWO:
        for square in reversed(squares):
            if body := square.applied_to(expr.base):
                return with_squares_written_out(body, squares)
    return map_children(expr, lambda child: with_squares_written_out(child, squares))


def _require_own_indices(definition: Definition, context: Context, text: str) -> None:
    """With c = x_i − x̄, would Σc run over that i?"""
    glossary, own = Glossary(context), free_symbols(definition.head)
    bodies = (each.body for each in (*context.definitions, definition))
    counters = {index for body in bodies for node in walk(body) for index in bound_indices(node)}
    if definition.head in counters:
        problem = f"{pretty(definition.head)} is the index of a sum. Choose another name."
        raise UnreadableError(problem, text, 0)
    for index in free_indices(definition.body, glossary):
        if index not in own and index.name.base in ("i", "j") and not glossary.series:
            problem = (
                f"The right side depends on {pretty(index)}, so the name needs that index too."
            )
            raise UnreadableError(problem, text, 0)


def _require_same_shape(head: Sym, context: Context, text: str) -> None:
    if head.indices and head.shape and Glossary(context).matrix(head.name):
        problem = f"{pretty(head)} is one number, but the right side is a vector or a matrix."
        raise UnreadableError(problem, text, 0)
    stated = [side for fact in context.facts for side in (fact.relation.left, fact.relation.right)]
    for formula in (*(definition.body for definition in context.definitions), *stated):
        for use in walk(formula):
            if isinstance(use, Sym) and form_of(use) == form_of(head) and use.shape != head.shape:
                problem = f"Other names rely on the shape of {pretty(head)}. Choose another name."
                raise UnreadableError(problem, text, 0)


def _spelt_out(body: Expr, head: Apply, context: Context) -> Expr:
    """In Q(β) = ε′ε, the argument is hidden in ε, where no substitution would reach it."""
    arguments = set().union(*map(names_in, head.args))

    def opened(expr: Expr) -> Expr:
        if isinstance(expr, Sym) and expr.name not in arguments:
            meaning = context.meaning(expr)
            if meaning and any(use.name in arguments for use in reached([meaning], context)):
                return opened(meaning)
        return map_children(expr, opened)

    return opened(body)


def with_shapes(context: Context, formulas: Iterable[Expr]) -> Context:
    """Remember the shapes that free names took, so that later formulas agree."""
    glossary = Glossary(context)
    shaped = {
        form_of(sym): sym
        for formula in formulas
        for sym in sorted(free_symbols(formula), key=repr)
        if sym.shape and not glossary.has(*form_of(sym))
    }
    return declaring(context, *shaped.values()) if shaped else context


def resized(context: Context, sizes: Mapping[Expr, Expr]) -> Context:
    """The context with sizes that were arbitrary now fixed."""
    if not sizes:
        return context

    def fixed(expr: Expr) -> Expr:
        return substitute(expr, sizes)

    def fixed_name(name: Sym) -> Sym:
        return replace(name, shape=name.shape and (fixed(name.shape[0]), fixed(name.shape[1])))

    def fixed_head(head: Sym | Apply) -> Sym | Apply:
        new = fixed(head)
        assert isinstance(new, Sym | Apply)
        return new

    def fixed_fact(fact: Fact) -> Fact:
        old = fact.relation
        return Fact(Relation(fixed(old.left), old.comparison, fixed(old.right)), fact.words)

    return replace(
        context,
        symbols=tuple(map(fixed_name, context.symbols)),
        facts=tuple(map(fixed_fact, context.facts)),
        definitions=tuple(
            Definition(fixed_head(each.head), fixed(each.body)) for each in context.definitions
        ),
        laws=tuple(
            RandomVector(fixed_name(law.vector), fixed(law.mean), fixed(law.covariance), law.normal)
            if isinstance(law, RandomVector)
            else law
            for law in context.laws
        ),
    )

"""A claim or a formula as a user gives it, with its context, definitions and assumptions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from derive.contexts.ambiguity import (
    require_entrywise_functions,
    require_one_definition,
    require_one_spelling,
)
from derive.contexts.assuming import SIZED, formulas_in, with_assumption, with_assumptions
from derive.contexts.bearing import require_definitions_to_apply, without_bearing
from derive.contexts.building import reached, sides
from derive.contexts.choosing import chosen_context
from derive.contexts.letting import (
    letting,
    require_modest_size,
    resized,
    signed_square,
    with_let,
    with_shapes,
    with_squares_written_out,
)
from derive.contexts.randomness import with_random_names, with_variables_defined
from derive.contexts.ranges import with_customary_bounds, with_ranges
from derive.core.claim import Claim
from derive.core.context import Context, Definition
from derive.core.expr import ONE, Expr, Relation, Sym
from derive.notation.glossary import Glossary, form_of
from derive.notation.printer import latex, pretty
from derive.notation.reader import Reading, UnreadableError, parse, read, require_relation
from derive.notation.syntax import Chain

__all__ = ["finished", "read_claim", "read_formula", "with_assumption", "with_let"]

Texts: TypeAlias = object | Sequence[object] | None


def read_claim(
    text: object, *, context: str | Context | None = None, let: Texts = None, assume: Texts = None
) -> Claim:
    """A claim whose shapes cannot conform is returned with its likeliest ones, to be refuted."""
    typed = as_text(text)
    require_relation(typed)
    reading, meaning = _read(typed, context, as_texts(let), as_texts(assume))
    return Claim(reading.links, meaning, reading.choices)


def read_formula(
    text: object, *, context: str | Context | None = None, let: Texts = None, assume: Texts = None
) -> tuple[Expr, Context, tuple[str, ...]]:
    typed = as_text(text)
    if signs := parse(typed).sign_positions:
        problem = "Give one expression. To check a relation, use `verify`."
        raise UnreadableError(problem, typed, signs[0])
    reading, meaning = _read(typed, context, as_texts(let), as_texts(assume))
    return reading.sides[0], meaning, reading.choices


def finished(formulas: Sequence[Expr], context: Context) -> tuple[Context, tuple[str, ...]]:
    """The context with shapes, laws and ranges for the free names, and the readings."""
    context, readings = with_random_names(formulas, context)
    context = with_customary_bounds(formulas, context)
    return with_ranges(formulas, with_shapes(context, formulas)), tuple(readings)


def as_text(given: object) -> str:
    """A SymPy object is printed and read, so that its names get their standard meanings."""
    if isinstance(given, str):
        return given
    if not isinstance(given, Expr | Relation):
        from derive.notation.sympy_bridge import statement_from_sympy

        return latex(statement_from_sympy(given))
    return latex(given)


def as_texts(given: Texts) -> list[str]:
    if given is None:
        return []
    return [as_text(each) for each in (given if isinstance(given, list | tuple) else [given])]


def _read(
    text: str, context: str | Context | None, lets: list[str], assumptions: list[str]
) -> tuple[Reading, Context]:
    stated = [formula for each in assumptions for formula in formulas_in(each)]
    chains = [parse(text), *map(parse, lets), *filter(None, map(_parsed_if_maths, stated))]
    start = chosen_context(context, chains)
    reading, meaning = _read_in(text, start, lets, assumptions)
    # A name that `let` or `assume` took for a scalar may have turned out to be a matrix.
    earlier = [*(each.body for each in meaning.definitions[len(start.definitions) :])]
    earlier += [side for fact in meaning.facts[len(start.facts) :] for side in sides(fact)]
    shaped = with_shapes(meaning, reading.sides).symbols[len(start.symbols) :]
    scalars = {
        form_of(s) for s in reached(earlier, Context()) if isinstance(s, Sym) and not s.shape
    }
    if late := [sym for sym in shaped if sym.shape and form_of(sym) in scalars]:
        reading, meaning = _read_in(text, with_shapes(start, late), lets, assumptions)
    if assumptions:
        meaning = with_variables_defined(reading.sides, meaning)
    meaning, readings = finished(reading.sides, meaning)
    choices = (*reading.choices, *_shape_readings(meaning, start), *readings)
    return replace(reading, choices=choices), meaning


def _parsed_if_maths(text: str) -> Chain | None:
    try:
        return parse(text)
    except UnreadableError:  # reading the assumption reports it
        return None


def _read_in(
    text: str, context: Context, lets: list[str], assumptions: list[str]
) -> tuple[Reading, Context]:
    choices: tuple[str, ...] = ()
    # Sizes come first, because definitions may rely on them.
    sizes = [each for each in assumptions if SIZED.fullmatch(each.strip())]
    for each in sizes:
        context = with_assumption(context, each)
    squares: list[Definition] = []
    start, given = context, len(context.definitions)
    for each in lets:
        squares += filter(None, [signed_square(context, each)])
        context, made = letting(context, each)
        choices += made
    require_one_definition(context.definitions[given:])
    heads = [each.head for each in context.definitions[given:]]
    context = with_assumptions(context, [each for each in assumptions if each not in sizes])
    require_one_spelling(parse(text), context)
    reading = read(text, context, resize=True, strict=not parse(text).signs)
    require_modest_size(reading.sides, context)
    require_entrywise_functions(reading.sides)
    if lets or assumptions:
        require_definitions_to_apply(reading.sides, context, start, heads)
        choices += tuple(without_bearing(reading.sides, context, start, heads))
    written = tuple(with_squares_written_out(side, squares) for side in reading.sides)
    if written != reading.sides:
        choices += ("a name defined as a square is written out, as its value may be negative",)
    choices = tuple(dict.fromkeys(choices + reading.choices))
    return replace(reading, sides=written, choices=choices), resized(context, reading.resized)


def _shape_readings(context: Context, start: Context) -> list[str]:
    known = Glossary(start)
    return [
        f"{pretty(sym)} is read as a column of length {pretty(sym.shape[0])}"
        if sym.shape[1] == ONE
        else f"{pretty(sym)} is read as a matrix of size {'×'.join(map(_size, sym.shape))}"
        for sym in context.symbols
        if sym.shape and not known.has(*form_of(sym))
    ]


def _size(size: Expr) -> str:
    text = pretty(size)
    return f"({text})" if " " in text else text

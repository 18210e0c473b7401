"""A module of the table as Python source: bind, stabilise, vectorise, print."""

import re
import textwrap

from derive.catalogue.index import derivation_of
from derive.codegen.functions import Argument, Function, function_source
from derive.codegen.library.binding import Binding, Bound, bound
from derive.codegen.library.lowering import PRIMITIVES, SOLVE, OnPrimitives
from derive.codegen.library.routines import Formula, GenerationError, Module, Routine
from derive.codegen.operations import identifier
from derive.core.errors import DeriveError
from derive.core.expr import Apply, Expr, Mul, Name, Sym, mul, symbol
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import map_children
from derive.notation.printer import pretty

NOTICE = "Written by `derive generate`. Do not edit."
_WIDTH = 100
_IDENTITY = "identity"


def module_text(module: Module) -> str:
    functions = [_located(module, routine) for routine in module.routines]
    code = re.sub(r'(?s)""".*?"""', "", "\n".join(functions))
    needed = [name for name in ("Solve", "Value", *PRIMITIVES) if re.search(rf"\b{name}\b", code)]
    title = "Statistics that are defined, not derived."
    if module.topic:
        title = f"{derivation_of(module.topic).title}: `derive show {module.topic}`."
    head = [
        f'"""{textwrap.fill(title, _WIDTH - 3)}\n\n{NOTICE}\n"""',
        *["import numpy as np"] * ("np." in code),
        f"from numeric.primitives import {', '.join(needed)}",
    ]
    return "\n\n\n".join(["\n\n".join(head), *functions]) + "\n"


def _located(module: Module, routine: Routine) -> str:
    try:
        return _routine_text(routine, routine.source(module.topic))
    except DeriveError as error:
        raise GenerationError(f"Cannot write {routine.name} in {module.file}: {error}") from error


def _routine_text(routine: Routine, formula: Formula) -> str:
    found = bound(routine, formula)
    form, arguments = _with_solve(found)
    source = function_source(Function(routine.name, arguments, form), OnPrimitives)
    # The formatter writes a power of a plain name without spaces.
    body = re.sub(r"\b(\w+) \*\* (\w+)\b(?![(\[])", r"\1**\2", source.split("\n", 1)[1])
    names = [argument.name for argument in arguments]
    signature = ", ".join(f"{name}: {'Solve' if name == SOLVE.base else 'Value'}" for name in names)
    heading = f"def {routine.name}({signature}) -> Value:"
    if len(heading) > _WIDTH:
        heading = f"def {routine.name}(\n    {signature}\n) -> Value:"
    return f"{heading}\n{_docstring(formula, found)}\n{body.rstrip()}"


def _with_solve(found: Bound) -> tuple[Expr, tuple[Argument, ...]]:
    """The inverse is applied to the factors after it or, if there are none, to an identity."""
    inverse = next((b.symbol for b in found.bindings if b.name == SOLVE.base), None)
    arguments = [binding.argument for binding in found.bindings if binding.symbol != inverse]
    if inverse is None:
        return found.form, tuple(arguments)

    def applied(expr: Expr) -> Expr:
        factors = expr.factors if isinstance(expr, Mul) else (expr,)
        if inverse not in factors:
            return map_children(expr, applied)
        place = factors.index(inverse)
        after = factors[place + 1 :]
        if all(map(is_scalar, after)):
            identity = Sym(Name(_IDENTITY), (), inverse.shape)
            arguments.append(Argument(identity, _IDENTITY))
            return mul(*factors[:place], *after, Apply(SOLVE, (identity,), inverse.shape))
        return mul(*factors[:place], Apply(SOLVE, (mul(*after),), shape_of(mul(inverse, *after))))

    form = applied(found.form)
    return form, (*arguments, Argument(symbol(SOLVE.base), SOLVE.base))


def _docstring(formula: Formula, found: Bound) -> str:
    statement = pretty(formula.statement).replace(" = ", " ≈ ", int(formula.approximate))
    summary = f"{statement}, by {formula.origin}." if formula.origin else f"{statement}."
    notes = [note for binding in found.bindings if (note := _note(binding))]
    if not notes and len(summary) <= _WIDTH - 10:
        return f'    """{summary}"""'
    paragraphs = [f'"""{summary}', *[f"Here {', '.join(notes)}."] * bool(notes)]
    text = "\n\n".join(textwrap.fill(paragraph, _WIDTH - 4) for paragraph in paragraphs)
    return textwrap.indent(f'{text}\n"""', "    ")


def _note(binding: Binding) -> str:
    """What an argument holds, unless its name says so."""
    part = binding.part
    if binding.name == SOLVE.base:
        return f"`solve(v)` is {pretty(part)}v"
    if isinstance(part, Sym) and binding.name == identifier(part.name):
        return ""
    return f"`{binding.name}` is {pretty(part)}"

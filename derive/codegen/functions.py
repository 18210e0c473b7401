"""Formulas to Python functions: stabilise, vectorise, then print through `sympy.lambdify`."""

import inspect
import linecache
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import sympy

from derive.codegen.arrays import FIRST_INDEX, aligned
from derive.codegen.indexing import Argument, OpenIndex
from derive.codegen.operations import ArrayPrinter, Code, Operation, operation, safe_name
from derive.codegen.stabilise import Stabiliser
from derive.codegen.vectorise import Scope, Vectoriser
from derive.core.context import Context
from derive.core.expr import Entry, Expr, Sym, Unit
from derive.core.tree import children, free_symbols, walk

__all__ = ["Argument", "Function", "compiled", "function_source", "load", "module_source"]

_LONGEST_FORMULA = 72
_SOLVE = "solve("


@dataclass(frozen=True)
class Function:
    """A function to generate. It returns one array for a formula, and a tuple for a tuple.

    The context's definitions are unfolded, unless their names are arguments. Sizes such as n are
    read off the arguments. A free index, as in y_i − a − b x_i, is an axis of the result, after the
    batch and before a matrix's own axes. If a formula has an inverse, the function takes a last
    argument `solve(a, b)`, which is `numpy.linalg.solve` unless the caller passes another.
    """

    name: str
    arguments: tuple[Argument | Expr, ...]
    returns: Expr | tuple[Expr, ...]
    context: Context = Context()  # noqa: RUF009 (frozen)
    summary: str = ""


def compiled(function: Function) -> Callable[..., Any]:
    """The function itself. It takes float arrays and numbers, in the order of its arguments."""
    result: Callable[..., Any] = load(module_source("", [function]))[safe_name(function.name)]
    return result


def module_source(
    summary: str, functions: Iterable[Function], imports: Sequence[str] = (), ending: str = ""
) -> str:
    parts = [*map(function_source, functions), *([ending] if ending else [])]
    lines = ["import numpy as np"]
    if any(re.search(r"\bspecial\.", part) for part in parts):
        lines.append("from scipy import special")
    if used := [
        name for name in ("expit", "log_expit") if re.search(rf"\b{name}\(", "".join(parts))
    ]:
        imports = [*imports, f"from numeric.primitives import {', '.join(used)}"]
    blocks = [docstring(summary)] * bool(summary) + ["\n".join(lines)]
    header = "\n\n".join(blocks + ["\n".join(imports)] * bool(imports))
    return "\n\n\n".join([header, *(part.rstrip() for part in parts)]) + "\n"


def load(source: str) -> dict[str, Any]:
    """The names that generated source defines. `inspect.getsource` can show its functions."""
    file = f"<generated {sha256(source.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    namespace: dict[str, Any] = {"__name__": "generated"}
    exec(compile(source, file, "exec"), namespace)
    return namespace


def docstring(text: str) -> str:
    """A string literal from which no text can escape."""
    printable = "".join(c if c.isprintable() or c == "\n" else " " for c in text)
    escaped = printable.replace("\\", "\\\\").replace('"', '\\"')
    return f'"""{escaped}\n"""' if "\n" in text else f'"""{escaped}"""'


def function_source(function: Function, lowering: type[Vectoriser] = Vectoriser) -> str:
    arguments = [a if isinstance(a, Argument) else Argument(a) for a in function.arguments]
    taken: set[str] = set()
    symbols = {a: _unused(safe_name(a.identifier), taken) for a in arguments}
    formulas = function.returns if isinstance(function.returns, tuple) else (function.returns,)

    stabiliser = Stabiliser(function.context, frozenset(a.sym for a in arguments))
    stable = [stabiliser.stable(formula) for formula in formulas]
    vectoriser = lowering(symbols, stabiliser.hints)
    arrays = [vectoriser.lower(f, _free_indices(f, vectoriser, function.context)) for f in stable]
    codes = [aligned(array, tuple(sorted(array.axes))) for array in arrays]
    if isinstance(function.returns, tuple):
        codes = [operation(", ".join(["{}"] * len(codes)) + "," * (len(codes) == 1), *codes)]
    assignments, result = _shared(codes[0], vectoriser.names, taken)

    printed = sympy.lambdify(
        list(symbols.values()),
        result,
        modules=[{}],
        printer=ArrayPrinter(),
        cse=lambda expr: (assignments, expr),
        use_imps=False,
        docstring_limit=0,
    )
    body = inspect.getsource(printed).split("\n", 1)[1]
    signature = [*map(str, symbols.values()), *["solve=np.linalg.solve"] * (_SOLVE in body)]
    summary = f"    {docstring(function.summary)}\n" if function.summary else ""
    return f"def {safe_name(function.name)}({', '.join(signature)}):\n{summary}{body}"


def _free_indices(formula: Expr, vectoriser: Vectoriser, context: Context) -> Scope:
    free = free_symbols(formula)
    holders = (node for node in walk(formula) if isinstance(node, Sym | Entry | Unit))
    subscripts = (i for h in holders for i in children(h)[isinstance(h, Entry) :])
    found = {
        sym
        for subscript in subscripts
        for sym in walk(subscript)
        if isinstance(sym, Sym) and sym in free and not sym.indices and not vectoriser.knows(sym)
    }
    limits = {r.index: (r.low, r.high) for r in context.ranges if r.low and r.high}
    ordered = sorted(found, key=lambda sym: (sym.name.base, sym.name.label))
    return {
        index: OpenIndex(axis, *limits.get(index, (None, None)))
        for axis, index in enumerate(ordered, FIRST_INDEX)
    }


def _shared(
    result: Code, names: dict[Code, str], taken: set[str]
) -> tuple[list[tuple[Code, Code]], Code]:
    """Gives a line of its own to whatever is used twice, has a name, or is long."""
    uses: Counter[Code] = Counter()
    pending = [result]
    while pending:
        uses[code := pending.pop()] += 1
        if uses[code] == 1 and isinstance(code, Operation):
            pending.extend(code.operands)
    assignments: list[tuple[Code, Code]] = []
    done: dict[Code, Code] = {}
    printer = ArrayPrinter()

    def assigned(code: Code, name: str = "") -> Code:
        unnamed = (f"t{k}" for k in range(1, len(taken) + 2) if f"t{k}" not in taken)
        assignments.append((_unused(name or next(unnamed), taken), code))
        return assignments[-1][0]

    def visit(code: Code) -> Code:
        if not isinstance(code, Operation) or not code.operands:
            return code
        if code not in done:
            operands = [visit(operand) for operand in code.operands]
            while len(printer.doprint(operation(code.form, *operands))) > _LONGEST_FORMULA:
                longest = max(operands, key=lambda operand: len(printer.doprint(operand)))
                if not isinstance(longest, Operation):
                    break
                operands[operands.index(longest)] = assigned(longest)
            done[code] = operation(code.form, *operands)
            if code in names or (uses[code] > 1 and code.form != "{}.T"):
                done[code] = assigned(done[code], names.get(code, ""))
        return done[code]

    return assignments, visit(result)


def _unused(name: str, taken: set[str]) -> Code:
    while name in taken:
        name += "_"
    taken.add(name)
    return sympy.Symbol(name)

"""Formulas compiled for a batch of samples, and what they need before they can run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from derive.algebra.unfolding import unfolded
from derive.codegen.functions import Argument, Function, compiled
from derive.contexts.building import reached
from derive.core.context import Context
from derive.core.errors import DeriveError
from derive.core.expr import (
    ONE,
    Add,
    Entry,
    Expr,
    Mul,
    N,
    Name,
    Neg,
    Ranged,
    Stack,
    Sym,
    Unit,
    as_number,
    symbol,
)
from derive.core.shapes import shape_of
from derive.core.tree import bound_indices, children, walk
from derive.notation.printer import pretty
from derive.teaching.simulating.moments import computable
from derive.teaching.simulating.noise import Array
from derive.teaching.simulating.question import is_random
from derive.teaching.simulating.values import P, Values

ROW = symbol("i")
MOST_ENTRIES = 25_000_000


@dataclass(frozen=True)
class Program:
    function: Callable[..., Any]
    fixed: tuple[Sym, ...]
    drawn: tuple[Name, ...]
    formulas: tuple[Expr, ...]
    # The most axes of length n in any one array, and in any that differs from sample to sample.
    axes: int
    random_axes: int

    def bound(self, values: Values) -> Callable[[Mapping[Name, Array]], tuple[Array, ...]]:
        """The formulas as a function of the drawn columns alone."""
        sizes: dict[Expr, int] = {N: values.n, Sym(P): values.p}
        constants = [sizes[sym] if sizes.get(sym) else values.of(sym) for sym in self.fixed]
        for formula in self.formulas:
            _require_in_range(formula, {size: (k,) for size, k in sizes.items()})
        if values.n**self.axes > MOST_ENTRIES:
            most = int(MOST_ENTRIES ** (1 / self.axes))
            raise DeriveError(f"This formula pairs rows with rows, so n can be {most:,} at most.")

        def run(columns: Mapping[Name, Array]) -> tuple[Array, ...]:
            try:
                with np.errstate(all="ignore"):
                    results = self.function(values.n, *constants, *map(columns.get, self.drawn))
            except (np.linalg.LinAlgError, ArithmeticError):
                raise DeriveError(
                    "With these values the formula divides by zero, or inverts a singular matrix. "
                    "Try a larger n, or a design whose columns are not collinear."
                ) from None
            return tuple(np.asarray(result, dtype=float) for result in results)

        return run


@lru_cache(maxsize=256)
def program(formulas: tuple[Expr, ...], context: Context) -> Program:
    plain = tuple(computable(formula, context) for formula in formulas)
    whole = tuple(unfolded(formula, context) for formula in plain)
    nodes = [node for formula in whole for node in walk(formula)]
    indices = {ROW, N, *(index for node in nodes for index in bound_indices(node))}
    indices |= {each.index for each in context.ranges if each.low and each.high}
    shaped = {s.name: s for s in (*nodes, *context.symbols) if isinstance(s, Sym) and s.shape}
    free: dict[Name, Sym] = {}
    for use in reached(whole, context):
        if isinstance(use, Sym) and use not in indices:
            free[use.name] = shaped.get(use.name) or Sym(use.name, (ROW,) * len(use.indices))
    drawn = [sym for sym in free.values() if is_random(sym, context)]
    fixed = [sym for sym in free.values() if sym not in drawn]
    arguments = tuple(Argument(sym, batched=sym in drawn) for sym in (N, *fixed, *drawn))
    function = compiled(Function("statistic", arguments, plain, context))
    names = tuple(sym.name for sym in drawn)
    footprints: list[tuple[int, bool]] = []
    for formula in whole:
        _survey(formula, indices - {N}, set(names), footprints)
    axes = max(count for count, _ in footprints)
    random_axes = max([1, *(count for count, varies in footprints if varies)])
    return Program(function, tuple(fixed), names, whole, axes, random_axes)


def evaluated(formulas: tuple[Expr, ...], context: Context, values: Values) -> tuple[Array, ...]:
    """The values of formulas in which nothing is random."""
    return program(formulas, context).bound(values)({})


def _survey(
    expr: Expr, indices: set[Sym], drawn: set[Name], found: list[tuple[int, bool]]
) -> tuple[set[Expr], bool]:
    """The open indices of `expr` and whether it is random. Notes each array's number of axes."""
    parts = [_survey(child, indices, drawn, found) for child in children(expr)]
    open_ = set().union(*(part[0] for part in parts), {expr} & indices) - set(bound_indices(expr))
    varies = any(part[1] for part in parts) or (isinstance(expr, Sym) and expr.name in drawn)
    found.append((len(open_) + shape_of(expr).count(N), varies))
    return open_, varies


def _require_in_range(expr: Expr, ends: Mapping[Expr, tuple[int, ...]]) -> None:
    """NumPy would take a subscript of 0 for the last row, so every subscript is checked first."""
    match expr:
        case Sym(name, subscripts, None):
            is_coefficient = name.base in ("phi", "beta") or name == Name("x", "0")
            sizes: tuple[Expr, ...] = (Sym(P) if is_coefficient else N,) * len(subscripts)
        case Entry(matrix, subscripts):
            sizes = tuple(size for size in shape_of(matrix) if size != ONE or subscripts[1:])
        case Unit(position, size):
            subscripts, sizes = (position,), (size,)
        case _:
            subscripts = sizes = ()
    for subscript, size in zip(subscripts, sizes, strict=False):
        for most, place in product(_ends(size, ends), _ends(subscript, ends)):
            if not 1 <= place <= most:
                advice = (
                    "a larger p in `values`" if size == Sym(P) else "other limits, or another n"
                )
                raise DeriveError(
                    f"The formula needs entry {place} of {most}, at the subscript "
                    f"{pretty(subscript)}. Try {advice}."
                )
    if isinstance(expr, Ranged):
        lows, highs = _ends(expr.low, ends), _ends(expr.high, ends)
        if lows and highs and min(lows) > max(highs):
            raise DeriveError(f"{pretty(expr)} has no terms. Try a larger n.")
        ends = {**ends, expr.index: lows + highs}
    elif isinstance(expr, Stack):
        ends = {index: span for index, span in ends.items() if index not in bound_indices(expr)}
    for child in children(expr):
        _require_in_range(child, ends)


def _ends(expr: Expr, ends: Mapping[Expr, tuple[int, ...]]) -> tuple[int, ...]:
    """The values that a subscript takes at the ends of its sums; none if that is not known."""
    if (number := as_number(expr)) is not None:
        return (int(number),)
    corners = product(*(_ends(child, ends) for child in children(expr)))
    match expr:
        case Neg():
            return tuple(-value for (value,) in corners)
        case Add():
            return tuple({sum(corner) for corner in corners})
        case Mul():
            return tuple({int(np.prod(corner)) for corner in corners})
    return ends.get(expr, ())

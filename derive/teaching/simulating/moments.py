"""What the algebra can prove about a statistic's mean and variance."""

from functools import lru_cache

from derive.algebra.tidy import worked_out
from derive.algebra.unfolding import has_moments, unfolded
from derive.core.budget import Budget
from derive.core.context import Autoregression, Context
from derive.core.errors import DeriveError, OutOfReachError
from derive.core.expr import (
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Grid,
    Mul,
    Neg,
    Pow,
    Relation,
    Stack,
    Sum,
    Sym,
    Transpose,
    as_number,
)
from derive.core.tree import children, map_children, walk
from derive.notation.printer import pretty
from derive.prove.prover import Proof, prove
from derive.teaching.simulating.question import is_random

_SECONDS = 4.0


@lru_cache(maxsize=256)
def proved_form(expr: Expr, context: Context) -> Expr | None:
    """`expr` without E or Var, if the algebra finds such a formula and the prover accepts it."""
    try:
        formula = worked_out(expr, context, budget=Budget(_SECONDS))
    except OutOfReachError:
        return None
    if has_moments(formula) or not isinstance(prove(Relation(expr, "=", formula), context), Proof):
        return None
    return formula


@lru_cache(maxsize=256)
def computable(expr: Expr, context: Context) -> Expr:
    """`expr` with formulas for the moments and derivatives in it, such as the Var in se(b₁)."""
    if isinstance(expr, Sym | Apply) and (body := context.meaning(expr)) is not None:
        return expr if (plain := computable(body, context)) == body else plain
    if not _is_operator(expr, context):
        return map_children(expr, lambda child: computable(child, context))
    formula = proved_form(expr, context)
    if formula is None or any(_is_operator(node, context) for node in walk(formula)):
        raise DeriveError(
            f"The algebra has no formula for {pretty(expr)}, so it cannot be computed from a "
            "sample. Write it out in the data, or put a number in its place."
        )
    return formula


@lru_cache(maxsize=256)
def degree(statistic: Expr, context: Context) -> int | None:
    """Its degree as a polynomial in the random data. None if it is no polynomial, as r is."""
    return _degree(unfolded(computable(statistic, context), context), context)


def _degree(expr: Expr, context: Context) -> int | None:
    match expr:
        case Sym():
            return int(is_random(expr, context))
        case Pow(Call("sqrt", (inside,)), power) if (k := as_number(power)) and k % 2 == 0:
            return _raised(_degree(inside, context), int(k) // 2)
        case Pow(Call("norm", (inside,)) | Call("abs", (inside,)), power) if as_number(power) == 2:
            return _raised(_degree(inside, context), 2)
        case Pow(base, power) if (k := as_number(power)) and k.denominator == 1:
            return _raised(_degree(base, context), int(k))
    parts = [degree for part in children(expr) if (degree := _degree(part, context)) is not None]
    if len(parts) < len(children(expr)):
        return None
    match expr:
        case Mul():
            return sum(parts)
        case Div():
            return None if parts[1] else parts[0]
        case Add() | Neg() | Sum() | Transpose() | Entry() | Stack() | Grid() | Call("tr" | "diag"):
            return max(parts)
    return None if any(parts) else 0


def _raised(degree: int | None, power: int) -> int | None:
    return None if degree is None or (degree and power < 0) else degree * power


def _is_operator(expr: Expr, context: Context) -> bool:
    if isinstance(expr, Sym):
        series = (law for law in context.laws if isinstance(law, Autoregression))
        return any(expr.name == law.autocovariance for law in series)
    is_moment = isinstance(expr, Call) and expr.function in ("E", "Var", "Cov")
    return is_moment or isinstance(expr, Derivative)

"""Small choices about how a formula is written down."""

from fractions import Fraction

from derive.core.expr import ONE, Div, Expr, Neg, Num, Pow, Ranged, Sym, add, as_expr, mul
from derive.core.tree import (
    bound_indices,
    children,
    free_symbols,
    fresh_index,
    map_children,
    rename_index,
    walk,
)  # fmt: skip


def length(expr: Expr) -> float:
    """How much there is to read. A sum counts for more, so that a name for it is preferred."""
    if isinstance(expr, Sym):
        return 0.99 if len(expr.indices) == 2 else 1  # h_ii rather than h_i
    if isinstance(expr, Num):
        return 1
    if isinstance(expr, Ranged):
        return 4 + length(expr.body)
    own = 0.1 if isinstance(expr, Neg) else 0.5
    return own + sum(map(length, children(expr))) if children(expr) else 1


def signed(negative: bool, expr: Expr) -> Expr:
    if not negative:
        return expr
    return expr.arg if isinstance(expr, Neg) else Neg(expr)


def summed(terms: list[Expr]) -> Expr:
    """In the order given, but starting with a positive term if there is one."""
    flat = add(*terms)
    parts = list(getattr(flat, "terms", [flat]))
    first = next((term for term in parts if not isinstance(term, Neg)), parts[0])
    parts.remove(first)
    return add(first, *parts)


def fraction(constant: Fraction, factors: list[tuple[Expr, int]]) -> Expr:
    """A number times powers, with the negative powers under a bar."""
    sides = []
    for side, number in ((1, abs(constant.numerator)), (-1, constant.denominator)):
        powers = [(base, side * power) for base, power in factors if side * power > 0]
        parts = [base if power == 1 else Pow(base, as_expr(power)) for base, power in powers]
        sides.append(mul(*([as_expr(number)] if number != 1 else []), *parts))
    return signed(constant < 0, sides[0] if sides[1] == ONE else Div(*sides))


def scaled(factor: Expr, expr: Expr) -> Expr:
    """A scalar in front of a formula, with any minus sign outermost."""
    if isinstance(factor, Neg):
        return signed(True, scaled(factor.arg, expr))
    if isinstance(expr, Neg):
        return signed(True, scaled(factor, expr.arg))
    return expr if factor == ONE else mul(factor, expr)


def divided(top: Expr, bottom: Expr) -> Expr:
    if isinstance(top, Neg):
        return Neg(divided(top.arg, bottom))
    return Div(top.top, mul(top.bottom, bottom)) if isinstance(top, Div) else Div(top, bottom)


def with_plain_indices(expr: Expr) -> Expr:
    """Give the algebra's dummies the letters i, j, k, …"""
    for index in bound_indices(expr):
        if index.name.base.startswith("#"):
            inner = [i for node in walk(expr) for i in bound_indices(node)]
            expr = rename_index(expr, index, fresh_index(*free_symbols(expr), *inner))
    return map_children(expr, with_plain_indices)

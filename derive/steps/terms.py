"""Taking formulas apart into terms and factors, and putting them back as a book would."""

from derive.core.expr import ZERO, Add, Expr, Filled, Mul, add, mul
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import map_children


def flat(expr: Expr) -> Expr:
    expr = map_children(expr, flat)
    return (
        add(*expr.terms)
        if isinstance(expr, Add)
        else mul(*expr.factors)
        if isinstance(expr, Mul)
        else expr
    )


def zero_like(expr: Expr) -> Expr:
    return ZERO if is_scalar(expr) else Filled("zeros", shape_of(expr))

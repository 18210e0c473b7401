"""The one kind of infinite sum whose value a few terms settle: a geometric series."""

from collections.abc import Callable

from derive.core.errors import OutOfReachError
from derive.core.expr import Add, Call, Div, Expr, Mul, Neg, Pow, Sum, Sym
from derive.core.tree import free_symbols
from derive.prove.evaluator.functions import apply, definite
from derive.prove.evaluator.limits import UndefinedError
from derive.prove.evaluator.reals import Scalar, reciprocal, sign


def geometric_sum(node: Sum, term: Callable[[int], Scalar]) -> Scalar:
    """`term(0)` is the first term."""
    if not _is_geometric(node.body, node.index):
        raise OutOfReachError("an infinite sum is worked out only if it is geometric")
    first = term(0)
    ratio = term(1) * reciprocal(first)
    if sign(1 - apply("abs", definite(ratio))) != 1:
        raise UndefinedError("a series does not converge")
    return first * reciprocal(1 - ratio)


def _is_geometric(expr: Expr, index: Sym) -> bool:
    match expr:
        case _ if index not in free_symbols(expr):
            return True
        case Mul(factors):
            return all(_is_geometric(factor, index) for factor in factors)
        case Div(top, bottom):
            return _is_geometric(top, index) and _is_geometric(bottom, index)
        case Neg(arg):
            return _is_geometric(arg, index)
        case Pow(base, exponent) if index in free_symbols(base):
            return _is_geometric(base, index) and index not in free_symbols(exponent)
        case Pow(_, exponent) | Call("exp", (exponent,)):
            return _is_affine(exponent, index)
    return False


def _is_affine(expr: Expr, index: Sym) -> bool:
    match expr:
        case Add(terms):
            return all(_is_affine(term, index) for term in terms)
        case Neg(arg):
            return _is_affine(arg, index)
        case Mul(factors):
            varying = [factor for factor in factors if index in free_symbols(factor)]
            return len(varying) < 2 and all(_is_affine(factor, index) for factor in varying)
    return expr == index or index not in free_symbols(expr)

"""Telling a new line from an old one in other words.

All the lines of a chain are equal, so equality cannot show that a student took a step. A line is a
copy if school arithmetic alone turns it into the other, with each name, sum, function, moment and
derivative left as it stands. That is tested on random numbers modulo a large prime.
"""

from collections.abc import Mapping
from hashlib import blake2b
from math import prod

from derive.core.expr import (
    Add,
    Div,
    Expr,
    Filled,
    Mul,
    Neg,
    Num,
    Pow,
    Relation,
    Sym,
    Transpose,
    as_number,
)
from derive.core.shapes import is_scalar
from derive.core.tree import bound_indices, children

_PRIME = 2**61 - 1


def is_copy(one: Expr | Relation, other: Expr | Relation) -> bool:
    """Equations are copies if moving terms and multiplying by a number turns one into the other."""
    (a, b), (c, d) = ([_value(_whole(x), salt, {}) for salt in (0, 1)] for x in (one, other))
    if isinstance(one, Relation) and isinstance(other, Relation):
        return (a * d - b * c) % _PRIME == 0 and bool(a) == bool(c)
    return (a, b) == (c, d)


def _whole(line: Expr | Relation) -> Expr:
    return line.left - line.right if isinstance(line, Relation) else line


def _value(expr: Expr, salt: int, bound: Mapping[Expr, int]) -> int:
    if expr in bound:
        return _hashed("index", bound[expr], salt)
    inside = dict(bound)
    for index in bound_indices(expr):
        inside[index] = max(inside.values(), default=0) + 1
    parts = [_value(child, salt, inside) for child in children(expr)]
    match expr:
        case Num(value):
            return value.numerator * _inverse(value.denominator) % _PRIME
        case Filled("identity" | "zeros" as kind):
            return int(kind == "identity")
        case Add():
            return sum(parts) % _PRIME
        case Neg():
            return -parts[0] % _PRIME
        case Mul():
            return prod(parts) % _PRIME
        case Div():
            return parts[0] * _inverse(parts[1]) % _PRIME
        case Pow(_, exponent) if (power := as_number(exponent)) is not None and power % 1 == 0:
            return pow(parts[0], int(power) % (_PRIME - 1), _PRIME)
        case Transpose(Transpose(twice)):
            return _value(twice, salt, bound)
        case Transpose(arg) if is_scalar(arg):
            return parts[0]
        case Sym(name):
            return _hashed(name, parts, salt)
    marks = [getattr(expr, field, "") for field in ("function", "name", "which", "kind")]
    return _hashed(type(expr).__name__, marks, parts, salt)


def _inverse(number: int) -> int:
    return pow(number, _PRIME - 2, _PRIME)


def _hashed(*parts: object) -> int:
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest()) % _PRIME

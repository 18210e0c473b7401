"""The arithmetic inside a formula, as a tree that can be differentiated and evaluated."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from derive.core.errors import ModelError
from derive.core.expr import (
    Add,
    Builtin,
    Call,
    Const,
    Div,
    Expr,
    Mul,
    Neg,
    Num,
    Pow,
    Sym,
    as_number,
    call,
)
from derive.fitting.syntax import DEEPEST_NESTING, Chain, Function, Node, Number, Signed, bare
from numeric.extended import rounded

_HIGHEST_EXACT_POWER = 64


def _special(name: str) -> Callable[[Any], Any]:
    def function(values: Any) -> Any:
        from scipy import special

        return getattr(special, name)(values)

    return function


_NUMPY: dict[Builtin, Callable[[Any], Any]] = {
    "exp": np.exp, "log": np.log, "sqrt": np.sqrt, "abs": np.abs,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "tanh": np.tanh,
    "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "atanh": np.arctanh,
    "expit": _special("expit"), "logit": _special("logit"), "Phi": _special("ndtr"),
}  # fmt: skip
_BUILTINS: dict[str, Builtin] = {name: name for name in _NUMPY}
_BUILTINS |= {
    "ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctanh": "atanh",
    "plogis": "expit", "qlogis": "logit", "pnorm": "Phi",
}  # fmt: skip
_COMPOSITES: dict[str, Callable[[Expr], Expr]] = {
    "log2": lambda x: call("log", x) / call("log", 2),
    "log10": lambda x: call("log", x) / call("log", 10),
    "log1p": lambda x: call("log", 1 + x),
    "sinh": lambda x: (call("exp", x) - call("exp", -x)) / 2,
    "cosh": lambda x: (call("exp", x) + call("exp", -x)) / 2,
}
ELEMENTARY = (*_BUILTINS, *_COMPOSITES)
_OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "^": operator.pow,
}  # fmt: skip


def as_tree(node: Node, leaf: Callable[[Node], Expr]) -> Expr:
    """The formula of a node. `leaf` gives one for each name, and whatever is not arithmetic."""
    match node := bare(node):
        case Number(text):
            if len(text) > 400 or math.isinf(float(text)):
                raise ModelError(f"The number {text[:30]} is too large or too long.")
            return Num(Fraction(text))
        case Signed(sign, inner):
            return Neg(as_tree(inner, leaf)) if sign == "-" else as_tree(inner, leaf)
        case Chain(first, rest) if rest[0][0] in _OPERATORS:
            if sum(symbol == "/" for symbol, _ in rest) > DEEPEST_NESTING:
                raise ModelError(
                    f"A product has over {DEEPEST_NESTING} divisions, which is the limit."
                )
            tree = as_tree(first, leaf)
            for symbol, operand in rest:
                tree = _OPERATORS[symbol](tree, as_tree(operand, leaf))
            return tree
        case Function("log"):
            given = node.bound(1, "x", "base")
            logs = {key: call("log", as_tree(value, leaf)) for key, value in given.items()}
            return logs["x"] / logs["base"] if "base" in logs else logs["x"]
        case Function(name) if name in ELEMENTARY:
            inner_tree = as_tree(node.bound(1, "x")["x"], leaf)
            if name in _COMPOSITES:
                return _COMPOSITES[name](inner_tree)
            return call(_BUILTINS[name], inner_tree)
    return leaf(node)


def evaluate(tree: Expr, values: Mapping[Expr, Any], *, zero_wins: bool = False) -> Any:
    """A tree's values, row by row. Arithmetic on `Extended` values keeps their precision.

    With `zero_wins`, 0·∞ is 0: the limit that a derivative such as x^b·log x has at x = 0.
    """

    def of(part: Expr) -> Any:
        match part:
            case Sym():
                return values[part]
            case Num(value):
                return np.float64(value)
            case Const("pi"):
                return np.float64(np.pi)
            case Neg(arg):
                return -of(arg)
            case Add(terms):
                return reduce(operator.add, map(of, terms))
            case Mul(factors):
                parts = list(map(of, factors))
                product = reduce(operator.mul, parts)
                if zero_wins and np.isnan(product).any():
                    return np.where(reduce(operator.or_, (f == 0 for f in parts)), 0.0, product)
                return product
            case Div(top, bottom):
                return of(top) / of(bottom)
            case Pow(base, exponent):
                power = as_number(exponent)
                if power and power.denominator == 1 and abs(power) <= _HIGHEST_EXACT_POWER:
                    return of(base) ** int(power)
                return rounded(of(base)) ** rounded(of(exponent))
            case Call(function, (arg,)) if function in _NUMPY:
                return _NUMPY[function](rounded(of(arg)))
        raise ModelError(f"A {type(part).__name__} cannot be computed in a model.")

    with np.errstate(all="ignore"):
        return of(tree)

"""SymPy objects as our formulas, with fractions and minus signs where a textbook has them."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import Any, cast

import sympy

from derive.core import expr as tree
from derive.core.errors import NotationError
from derive.core.expr import ONE, Expr, Name, Relation, Shape, Sym, add, as_expr, call, mul
from derive.core.shapes import is_scalar
from derive.notation.sympy_bridge.vocabulary import (
    FUNCTIONS,
    RELATIONS,
    MatrixFunction,
    name_spelt,
)

_BUILTINS = {function: name for name, function in FUNCTIONS.items()}
_COMPARISONS = {relation: comparison for comparison, relation in RELATIONS.items()}
_CONSTANTS = {
    sympy.pi: tree.Const("pi"),
    sympy.oo: tree.Const("infinity"),
    -sympy.oo: -tree.Const("infinity"),
    sympy.E: call("exp", 1),
}
_RANGED = {sympy.Sum: tree.Sum, sympy.Product: tree.Product, sympy.Integral: tree.Integral}
# By class name, because sympy.stats is slow to import.
_MOMENTS = {"Expectation": "E", "Variance": "Var", "Covariance": "Cov"}


def statement_from_sympy(obj: Any) -> Expr | Relation:
    """Like `from_sympy`, but an equation or an inequality is welcome too."""
    if isinstance(obj, sympy.logic.boolalg.BooleanAtom):
        raise NotationError(
            f"SymPy has reduced this claim to {obj}. Write Eq(left, right, evaluate=False)."
        )
    if type(obj) in _COMPARISONS:
        return Relation(from_sympy(obj.lhs), _COMPARISONS[type(obj)], from_sympy(obj.rhs))
    return from_sympy(obj)


def from_sympy(obj: Any) -> Expr:
    if isinstance(obj, sympy.MatrixBase):
        return tree.Grid(tuple(_all(row) for row in obj.tolist()))
    if obj in _CONSTANTS:
        return _CONSTANTS[obj]
    match obj:
        case sympy.Rational():
            whole = as_expr(abs(obj.p)) if obj.q == 1 else tree.Div(*_all((abs(obj.p), obj.q)))
            return -whole if obj.p < 0 else whole
        case int():
            return as_expr(obj)
        case sympy.Float():
            digits = repr(abs(float(obj)))
            number = tree.Num(Fraction(digits), digits)
            return -number if obj < 0 else number
        case sympy.Symbol() | sympy.Idx():
            return _symbol(obj.name)
        case sympy.Indexed():
            return Sym(name_spelt(obj.base.name), _all(obj.indices))
        case sympy.Add():
            return _sum(obj)
        case sympy.MatMul():
            scalar, matrices = obj.as_coeff_matrices()
            return _quotient(scalar, _all(matrices))
        case sympy.Mul() | sympy.Pow():
            return _quotient(obj, ())
        case sympy.Derivative():
            variables = [v for v, times in obj.variable_count for _ in range(int(times))]
            return reduce(tree.Derivative, _all(variables), from_sympy(obj.expr))
        case sympy.Sum() | sympy.Product() | sympy.Integral() if _is_definite(obj):
            body = from_sympy(obj.function)
            for index, low, high in map(_all, obj.limits):
                body = _RANGED[type(obj)](body, cast(Sym, index), low, high)
            return body
    return _function(obj) or _matrix(obj)


def _all(parts: Iterable[Any]) -> tuple[Expr, ...]:
    return tuple(map(from_sympy, parts))


def _is_definite(obj: Any) -> bool:
    return all(len(limit) == 3 for limit in obj.limits)


def _symbol(text: str) -> Sym:
    name = name_spelt(text)
    if name.label in ("i", "j", "k", "t"):
        return Sym(Name(name.base, "", name.accent), (tree.symbol(name.label),))
    return Sym(name)


def _sum(obj: Any) -> Expr:
    terms = list(_all(obj.args if obj.is_Matrix else obj.as_ordered_terms()))
    positive = next((k for k, term in enumerate(terms) if not isinstance(term, tree.Neg)), 0)
    return add(terms.pop(positive), *terms)


def _quotient(scalar: Any, matrices: tuple[Expr, ...]) -> Expr:
    coefficient, rest = scalar.as_coeff_Mul()
    numbers = sympy.fraction(abs(coefficient))
    above, below = ([] if number == 1 else [from_sympy(number)] for number in numbers)
    for factor in rest.as_ordered_factors() if rest != 1 else ():
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if exponent.is_Number and exponent < 0:
            below.append(_power(base, -exponent))
        else:
            above.append(_power(base, exponent))
    top = mul(*above, *matrices)
    whole = tree.Div(top, mul(*below)) if below else top
    return -whole if coefficient < 0 else whole


def _power(base: Any, exponent: Any) -> Expr:
    if exponent == sympy.S.Half:
        return call("sqrt", from_sympy(base))
    return from_sympy(base) if exponent == 1 else from_sympy(base) ** from_sympy(exponent)


def _function(obj: Any) -> Expr | None:
    kind = type(obj)
    if kind in _BUILTINS:
        args = _all(obj.args)
        is_redundant = kind is sympy.Trace and is_scalar(args[0])
        return args[0] if is_redundant else tree.Call(_BUILTINS[kind], args)
    if kind is sympy.polygamma and obj.args[0] in (0, 1):
        return call("trigamma" if obj.args[0] else "digamma", from_sympy(obj.args[1]))
    if kind is sympy.loggamma:
        return call("log", call("gamma", from_sympy(obj.args[0])))
    if kind is sympy.erf:
        return 2 * call("Phi", from_sympy(sympy.sqrt(2) * obj.args[0])) - 1
    if kind.__name__ == "RandomSymbol":
        return from_sympy(obj.symbol)
    if isinstance(obj, sympy.core.function.AppliedUndef) or kind.__name__ in _MOMENTS:
        return _named(_MOMENTS.get(kind.__name__, kind.__name__), _all(obj.args), None)
    return None


def _named(name: str, args: tuple[Expr, ...], shape: Shape | None) -> Expr:
    match name, args:
        case "E" | "Var" | "Cov", _:
            return tree.Call(cast(tree.Builtin, name), args)
        case "partial", (body, variable):
            return tree.Derivative(body, variable)
        case "sum", (body, Sym() as index, low, high):
            return tree.Sum(body, index, low, high)
        case "max" | "min", (body, Sym() as index, low, high):
            return tree.Extreme(body, index, low, high, "max" if name == "max" else "min")
    if name.endswith("_"):
        return Sym(name_spelt(name[:-1]), args, shape)
    return tree.Apply(name_spelt(name), args, shape)


def _matrix(obj: Any) -> Expr:
    expressions = sympy.matrices.expressions
    if isinstance(obj, expressions.matexpr.MatrixElement):
        places = (obj.i + 1,) if obj.parent.cols == 1 else (obj.i + 1, obj.j + 1)
        return tree.Entry(from_sympy(obj.parent), _all(places))
    if isinstance(obj, sympy.MatrixExpr):
        shape = (from_sympy(obj.rows), from_sympy(obj.cols))
        match obj:
            case sympy.MatrixSymbol():
                return Sym(name_spelt(obj.name), (), shape)
            case MatrixFunction():
                return _named(obj.args[0].name, _all(obj.args[1]), shape)
            case sympy.Transpose():
                return from_sympy(obj.arg).T
            case sympy.MatPow():
                return _power(obj.base, obj.exp)
            case sympy.Identity():
                return tree.Filled("identity", shape)
            case sympy.ZeroMatrix() | sympy.OneMatrix():
                return tree.Filled("zeros" if obj.is_ZeroMatrix else "ones", shape)
            case sympy.DiagMatrix():
                return call("diag", from_sympy(obj.args[0]))
            case sympy.BlockMatrix():
                return from_sympy(obj.blocks)
            case sympy.FunctionMatrix():
                i, j = obj.lamda.variables
                row, column = (cast(Sym, index) for index in _all((i, j)))
                body = from_sympy(obj.lamda(i - 1, j - 1))
                return tree.Stack(body, row, None if shape[1] == ONE else column, shape)
            case expressions.applyfunc.ElementwiseApplyFunction():
                i = sympy.Dummy("i")
                entry = from_sympy(
                    obj.function(expressions.matexpr.MatrixElement(obj.expr, i - 1, 0))
                )
                if shape[1] == ONE:
                    return tree.Stack(entry, tree.symbol("i"), None, shape)
    raise NotationError(
        f"SymPy's {type(obj).__name__} has no counterpart here. Write the formula as text."
    )

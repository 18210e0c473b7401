"""Our formulas as SymPy objects. Sequences count from 1, and SymPy's matrices from 0."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy.core.symbol import Str

from derive.core import expr as tree
from derive.core.expr import Expr, Ranged, Relation, Sym
from derive.core.shapes import SCALAR, is_scalar, shape_of
from derive.notation.sympy_bridge.vocabulary import FUNCTIONS, RELATIONS, MatrixFunction, spelt

_COMPOSED: dict[str, Any] = {
    "sqrt": sympy.sqrt,
    "digamma": lambda x: sympy.polygamma(0, x),
    "trigamma": lambda x: sympy.polygamma(1, x),
    "expit": lambda x: 1 / (1 + sympy.exp(-x)),
    "logit": lambda p: sympy.log(p / (1 - p)),
    "Phi": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
}
_RANGED = {tree.Sum: sympy.Sum, tree.Product: sympy.Product, tree.Integral: sympy.Integral}


def to_sympy(expr: Expr | Relation) -> Any:
    """β̂₁ is `Symbol("betahat_1")`, x_i is `IndexedBase("x")[i]`, and X a `MatrixSymbol`."""
    match expr:
        case Relation(left, comparison, right):
            return RELATIONS[comparison](to_sympy(left), to_sympy(right), evaluate=False)
        case tree.Num(value):
            return sympy.Rational(value.numerator, value.denominator)
        case tree.Const(name):
            return sympy.pi if name == "pi" else sympy.oo
        case Sym():
            return _symbol(expr)
        case tree.Apply(name, args):
            return _opaque(spelt(name), _all(args), expr)
        case tree.Add(terms):
            return (sympy.Add if is_scalar(expr) else sympy.MatAdd)(*_all(terms))
        case tree.Neg(arg):
            return -to_sympy(arg)
        case tree.Mul(factors):
            return _product(factors)
        case tree.Div(top, bottom):
            return to_sympy(top) / to_sympy(bottom)
        case tree.Pow(base, exponent):
            return to_sympy(base) ** to_sympy(exponent)
        case tree.Call():
            return _call(expr)
        case tree.Derivative(body, variable):
            if isinstance(variable, Sym) and is_scalar(variable) and is_scalar(body):
                return sympy.Derivative(to_sympy(body), to_sympy(variable))
            return _opaque("partial", _all((body, variable)), expr)
    if isinstance(expr, Ranged):
        body, *limits = _all((expr.body, expr.index, expr.low, expr.high))
        if isinstance(expr, tree.Extreme):
            return _opaque(expr.which, [body, *limits], expr)
        if not is_scalar(expr):
            return _opaque("sum", [body, *limits], expr)
        return _RANGED[type(expr)](body, tuple(limits))
    return _matrix(expr)


def _all(parts: Sequence[Expr]) -> list[Any]:
    return [to_sympy(part) for part in parts]


def _symbol(symbol: Sym) -> Any:
    name, indices = spelt(symbol.name), _all(symbol.indices)
    if is_scalar(symbol):
        return sympy.IndexedBase(name)[tuple(indices)] if indices else sympy.Symbol(name)
    if indices:
        return _opaque(name + "_", indices, symbol)
    return sympy.MatrixSymbol(name, *_all(shape_of(symbol)))


def _opaque(name: str, operands: list[Any], expr: Expr) -> Any:
    if is_scalar(expr):
        return sympy.Function(name)(*operands)
    return MatrixFunction(Str(name), sympy.Tuple(*operands), *_all(shape_of(expr)))


def _product(factors: Sequence[Expr]) -> Any:
    """In SymPy y′y is a matrix, so each run of factors that comes to 1×1 is put in a trace."""
    scalar, runs = sympy.S.One, []
    for factor in _all(factors):
        if not factor.is_Matrix:
            scalar *= factor
            continue
        runs.append(factor)
        while len(runs) > 1 and runs[-2].cols == runs[-1].rows and runs[-1].shape != (1, 1):
            runs[-2:] = [runs[-2] * runs[-1]]
        if runs[-1].shape == (1, 1):
            scalar *= sympy.Trace(runs.pop())
    return scalar * runs[0] if runs else scalar


def _call(call: tree.Call) -> Any:
    args = _all(call.args)
    on_matrix = not is_scalar(call.args[0])
    match call.function:
        case "E" | "Var" | "Cov":
            return _opaque(call.function, args, call)
        case "norm":
            return sympy.sqrt(sympy.Trace(args[0].T * args[0])) if on_matrix else abs(args[0])
        case "tr" | "det" | "diag" if not on_matrix:
            return args[0]
        case "diag":
            return sympy.DiagMatrix(args[0])
    function = _COMPOSED.get(call.function) or FUNCTIONS[call.function]
    return function(*args) if is_scalar(call) else args[0].applyfunc(function)


def _matrix(expr: Expr) -> Any:
    rows, columns = _all(shape_of(expr))
    match expr:
        case tree.Transpose(arg) | tree.Entry(arg) if is_scalar(arg):
            return to_sympy(arg)
        case tree.Transpose(arg):
            return to_sympy(arg).T
        case tree.Entry(matrix, indices):
            whole, places = to_sympy(matrix), [index - 1 for index in _all(indices)]
            if len(places) == 1:
                places.insert(1 if whole.cols == 1 else 0, 0)
            return sympy.matrices.expressions.matexpr.MatrixElement(whole, *places)
        case tree.Filled(kind) if shape_of(expr) == SCALAR:
            return sympy.Integer(kind != "zeros")
        case tree.Filled("identity"):
            return sympy.Identity(rows)
        case tree.Filled(kind):
            return (sympy.ZeroMatrix if kind == "zeros" else sympy.OneMatrix)(rows, columns)
        case tree.Unit(position):
            i, j = sympy.Dummy("i"), sympy.Dummy("j")
            entry = sympy.KroneckerDelta(i + 1, to_sympy(position))
            return sympy.FunctionMatrix(rows, 1, sympy.Lambda((i, j), entry))
        case tree.Stack(body, row, column):
            i, j = to_sympy(row), to_sympy(column) if column else sympy.Dummy("j")
            entry = to_sympy(body).xreplace({i: i + 1, j: j + 1})
            return sympy.FunctionMatrix(rows, columns, sympy.Lambda((i, j), entry))
        case tree.Grid(cells):
            return _grid([_all(row) for row in cells])
    raise TypeError(f"{expr!r} is not a formula")


def _grid(rows: list[list[Any]]) -> Any:
    if not any(cell.is_Matrix for row in rows for cell in row):
        return rows[0][0] if len(rows) == len(rows[0]) == 1 else sympy.ImmutableMatrix(rows)
    return sympy.BlockMatrix(
        [[c if c.is_Matrix else sympy.ImmutableMatrix([[c]]) for c in row] for row in rows]
    )

"""Derivatives of formulas. A gradient is assembled from the derivative by one entry."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from derive.algebra.field import TOO_LARGE
from derive.algebra.unfolding import unfolded, variable_name
from derive.core.context import Context
from derive.core.errors import OutOfReachError
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    ZERO,
    Add,
    Apply,
    Call,
    Const,
    Derivative,
    Div,
    Entry,
    Expr,
    Filled,
    Grid,
    Integral,
    Mul,
    Neg,
    Pow,
    Product,
    Ranged,
    Shape,
    Stack,
    Sum,
    Sym,
    Transpose,
    Unit,
    add,
    as_expr,
    as_number,
    call,
    mul,
)  # fmt: skip
from derive.core.shapes import SCALAR, is_scalar, shape_of
from derive.core.tree import (
    bound_indices,
    children,
    free_symbols,
    fresh_index,
    map_children,
    names,
    rename_index,
    walk,
    with_children,
)  # fmt: skip

# Each derivative multiplies the size of a formula, and no budget is polled here.
MAX_SYMBOLS = 20_000


def differentiate(expr: Expr, variable: Expr, context: Context) -> Expr:
    """∂expr/∂variable, with definitions expanded and no attempt at a tidy form."""
    body = _inner_first(unfolded(expr, context, {variable_name(variable)}), context)
    match variable:
        case Transpose(vector):
            return _by_array(body, vector, transposed=True)
        case Sym(shape=shape) if shape:
            return _by_array(body, variable, transposed=False)
        case Pow(Sym(shape=None) as base, power) if as_number(power):
            return Div(_by_scalar(body, base), _by_scalar(variable, base))
        case Sym() | Entry(Sym()):
            return _by_scalar(body, variable)
    raise OutOfReachError("only a name, or a power of one, can be a variable of differentiation")


def _inner_first(expr: Expr, context: Context) -> Expr:
    if isinstance(expr, Derivative):
        return differentiate(expr.body, expr.variable, context)
    return map_children(expr, lambda child: _inner_first(child, context))


def _by_scalar(body: Expr, variable: Expr) -> Expr:
    if isinstance(variable, Entry) and len(variable.indices) == 1:
        if isinstance(variable.matrix, Sym) and not variable.matrix.indices:
            variable = Sym(variable.matrix.name, variable.indices)
    slope = _Slope(variable).of(body) or _zero_like(body)
    if any(True for _ in islice(walk(slope), MAX_SYMBOLS, None)):
        raise OutOfReachError(TOO_LARGE)
    return slope


def _by_array(body: Expr, array: Expr, transposed: bool) -> Expr:
    if not isinstance(array, Sym) or not array.shape:
        raise OutOfReachError("only a named vector or matrix can be a variable of differentiation")
    rows, columns = array.shape
    row = fresh_index(body, array, rows, columns)
    if ONE not in array.shape:
        column = fresh_index(body, row, rows, columns)
        gradient = Stack(_by_scalar(body, Entry(array, (row, column))), row, column, array.shape)
        return gradient.T if transposed else gradient
    size = columns if rows == ONE else rows
    slope = _by_scalar(body, Entry(array, (row,)))
    if shape_of(body)[1] == ONE and not is_scalar(body):
        slope = slope.T
    gradient_rows = Sum(Mul((Unit(row, size), slope)), row, ONE, size)
    return gradient_rows.T if transposed != (rows == ONE) else gradient_rows


def _zero_like(expr: Expr) -> Expr:
    shape = shape_of(expr)
    return ZERO if shape == SCALAR else Filled("zeros", shape)


def _total(*terms: Expr | None) -> Expr | None:
    present = [term for term in terms if term is not None]
    return add(*present) if present else None


def _times(factor: Expr, slope: Expr) -> Expr:
    return factor if slope == ONE else mul(factor, slope)


@dataclass(frozen=True)
class _Slope:
    """The derivative by one scalar or one entry. None stands for zero."""

    variable: Expr

    def of(self, expr: Expr) -> Expr | None:
        if variable_name(self.variable) not in names(expr):
            return None
        for index in set(bound_indices(expr)) & free_symbols(self.variable):
            expr = rename_index(expr, index, fresh_index(expr, self.variable))
        match expr:
            case Sym():
                return self._symbol(expr)
            case Add(terms):
                return _total(*map(self.of, terms))
            case Mul(factors):
                slopes = [(k, self.of(factor)) for k, factor in enumerate(factors)]
                return _total(*(_in_place(factors, k, slope) for k, slope in slopes if slope))
            case Div(top, bottom):
                above, below = self.of(top), self.of(bottom)
                return _total(above and above / bottom, below and -(_times(top, below) / bottom**2))
            case Pow():
                return self._power(expr)
            case Call():
                return self._call(expr)
            case Grid():
                cells = children(expr)
                return with_children(expr, tuple(self.of(c) or _zero_like(c) for c in cells))
            case Neg() | Transpose() | Entry() | Stack() | Sum() | Product() | Integral():
                return self._linear(expr)
            case Apply(args=args) if all(isinstance(arg, Sym) for arg in args):
                if args.count(self.variable) == 1 == sum(self.of(a) is not None for a in args):
                    return Derivative(expr, self.variable)
            case Derivative():
                return Derivative(expr, self.variable)
        raise OutOfReachError("a part of the formula has no derivative that the rules know")

    def _symbol(self, sym: Sym) -> Expr | None:
        self._constant(*sym.indices)
        match self.variable:
            case Entry(Sym(_, family, shape), at) if shape and sym.shape == shape:
                if len(family) == len(sym.indices):
                    return mul(*_deltas(sym.indices, family), _unit_at(at, shape))
            case Sym(_, (_,) as at) if sym.shape and not sym.indices and ONE in sym.shape:
                return _unit_at(at, sym.shape)
            case Sym(_, indices) if not sym.shape and len(indices) == len(sym.indices):
                return mul(*_deltas(sym.indices, indices))
        raise OutOfReachError("the variable of differentiation is used with two different shapes")

    def _constant(self, *parts: Expr) -> None:
        if any(variable_name(self.variable) in names(part) for part in parts):
            raise OutOfReachError("an index or a limit depends on the variable of differentiation")

    def _linear(self, expr: Expr) -> Expr | None:
        inner, *rest = children(expr)
        self._constant(*rest)
        if (slope := self.of(inner)) is None:
            return None
        if isinstance(expr, Integral) and Const("infinity") in (expr.high, *children(expr.low)):
            raise OutOfReachError("a derivative cannot be moved inside an improper integral")
        if isinstance(expr, Ranged) and Const("infinity") == expr.high:
            raise OutOfReachError("a derivative cannot be moved inside an infinite sum")
        if isinstance(expr, Product):
            return expr * Sum(slope / inner, expr.index, expr.low, expr.high)
        return with_children(expr, (slope, *rest))

    def _power(self, power: Pow) -> Expr | None:
        base, exponent = power.base, power.exponent
        slope, number = self.of(base), as_number(exponent)
        if not is_scalar(base):
            if number is None or number.denominator != 1 or abs(number) > 16:
                raise OutOfReachError("only a small whole power of a matrix can be differentiated")
            if number == -1:
                return slope and -Mul((power, slope, power))
            factor = base if number > 0 else Pow(base, MINUS_ONE)
            return self.of(mul(*[factor] * abs(int(number))))
        lowered = exponent - 1 if number is None else as_expr(number - 1)
        outer = exponent * (base if lowered == ONE else base**lowered)
        rate = self.of(exponent)
        return _total(
            slope and _times(outer, slope), rate and _times(power * call("log", base), rate)
        )

    def _call(self, expr: Call) -> Expr | None:
        arg = expr.args[0]
        if expr.function == "binomial":
            chosen = expr.args[1]
            ways = call("factorial", chosen) * call("factorial", arg - chosen)
            return self.of(call("factorial", arg) / ways)
        if expr.function in ("E", "Var", "Cov", "delta"):
            raise OutOfReachError(f"this {expr.function} cannot be differentiated")
        if (slope := self.of(arg)) is None:
            return None
        match expr.function:
            case "tr" | "diag":
                return replace(expr, args=(slope,))
            case "det":
                return expr * call("tr", Mul((Pow(arg, MINUS_ONE), slope)))
            case "norm":
                return call("tr", Mul((arg.T, slope))) / expr
        outer = _outer_derivative(expr)
        if is_scalar(arg):
            return _times(outer, slope)
        row = fresh_index(expr, slope)
        entrywise = _outer_derivative(replace(expr, args=(Entry(arg, (row,)),)))
        return Stack(entrywise * Entry(slope, (row,)), row, None, shape_of(arg))


def _deltas(mine: tuple[Expr, ...], its: tuple[Expr, ...]) -> list[Expr]:
    return [call("delta", a, b) for a, b in zip(mine, its, strict=True) if a != b]


def _unit_at(position: tuple[Expr, ...], shape: Shape) -> Expr:
    """Zeros of this shape, with a one at `position`."""
    if len(position) == 2:
        return Unit(position[0], shape[0]) * Unit(position[1], shape[1]).T
    return Unit(position[0], shape[1]).T if shape[0] == ONE else Unit(position[0], shape[0])


def _in_place(factors: tuple[Expr, ...], position: int, slope: Expr) -> Expr:
    kept = () if slope == ONE else (slope,)
    parts = (*factors[:position], *kept, *factors[position + 1 :])
    return parts[0] if len(parts) == 1 else Mul(parts)


def _outer_derivative(expr: Call) -> Expr:
    """f′(u) for the call f(u)."""
    u = expr.args[0]
    match expr.function:
        case "exp":
            return expr
        case "log":
            return 1 / u
        case "sqrt":
            return 1 / (2 * expr)
        case "abs":
            return u / expr
        case "expit":
            return expr * (1 - expr)
        case "logit":
            return 1 / (u * (1 - u))
        case "sin":
            return call("cos", u)
        case "cos":
            return -call("sin", u)
        case "tan":
            return 1 + expr**2
        case "asin":
            return 1 / call("sqrt", 1 - u**2)
        case "acos":
            return -(1 / call("sqrt", 1 - u**2))
        case "atan":
            return 1 / (1 + u**2)
        case "tanh":
            return 1 - expr**2
        case "atanh":
            return 1 / (1 - u**2)
        case "factorial":
            return expr * call("digamma", u + 1)
        case "gamma":
            return expr * call("digamma", u)
        case "digamma":
            return call("trigamma", u)
        case "Phi":
            return call("exp", -(Fraction(1, 2) * u**2)) / call("sqrt", 2 * Const("pi"))
    raise OutOfReachError(f"the derivative of {expr.function} is not among the rules")

"""From a formula to whole-array operations: a sum is a reduction, and no row is visited alone."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

import sympy

from derive.codegen import matrices
from derive.codegen.arrays import (
    COLUMN,
    FIRST_INDEX,
    ROW,
    Array,
    Axis,
    contracted,
    elementwise,
    reduced,
    relabelled,
    stacked,
)
from derive.codegen.indexing import Argument, OpenIndex, axis_sizes, picked, shifted, sliced
from derive.codegen.operations import Code, NoCodeError, identifier, number, operation
from derive.codegen.special import scalar_function
from derive.contexts.families import MEDIAN
from derive.core.expr import (
    ONE,
    Add,
    Apply,
    Call,
    Const,
    Div,
    Entry,
    Expr,
    Extreme,
    Grid,
    Mul,
    Neg,
    Num,
    Pow,
    Product,
    Stack,
    Sum,
    Sym,
    Transpose,
    add,
    as_expr,
    as_number,
)
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import children, free_symbols

Scope: TypeAlias = Mapping[Expr, OpenIndex]


class Vectoriser:
    """Lowers the formulas of one function. `names` collects names for intermediate arrays."""

    def __init__(self, arguments: Mapping[Argument, Code], hints: Mapping[Expr, str]) -> None:
        self.hints = hints
        self.names: dict[Code, str] = {}
        self._given = {(a.sym.name, bool(a.sizes)): (a, code) for a, code in arguments.items()}
        self._sizes: dict[Expr, Code] = {}
        for argument, code in arguments.items():
            for axis, size in argument.sizes.items():
                if isinstance(size, Sym) and size not in self._sizes:
                    at = argument.axes.index(axis)
                    self._sizes[size] = operation(f"{{}}.shape[{at}]" if at else "len({})", code)
                    self.names[self._sizes[size]] = identifier(size.name)

    def knows(self, scalar: Sym) -> bool:
        return scalar in self._sizes or (scalar.name, False) in self._given

    def lower(self, expr: Expr, scope: Scope) -> Array:
        array = self._lower(expr, scope)
        if expr in self.hints:
            self.names.setdefault(array.code, self.hints[expr])
        return array

    def _lower(self, expr: Expr, scope: Scope) -> Array:
        if special := scalar_function(expr):
            form, operands = special
            return elementwise(form, *(self.lower(operand, scope) for operand in operands))
        match expr:
            case Num(value):
                return Array(number(value))
            case Const(name):
                return Array(operation("np.pi" if name == "pi" else "np.inf"))
            case Sym():
                return self._symbol(expr, scope)
            case Neg(arg):
                return elementwise("-{}", self.lower(arg, scope))
            case Add(terms):
                total = self.lower(terms[0], scope)
                for term in terms[1:]:
                    sign, size = ("-", term.arg) if isinstance(term, Neg) else ("+", term)
                    total = elementwise(sign, total, self.lower(size, scope))
                return total
            case Mul():
                return _product(self._factors(expr, scope))
            case Div(top, bottom):
                return elementwise("/", self.lower(top, scope), self.lower(bottom, scope))
            case Pow(base, exponent) if is_scalar(base):
                return self._power(base, exponent, scope)
            case Sum() | Product() | Extreme():
                return self._reduction(expr, scope)
            case Apply(name, (column,)) if name == MEDIAN:
                array = self.lower(column, scope)
                return Array(operation("np.median({}, axis=-1)", array.code), array.axes[:-1])
            case Stack():
                return self._stack(expr, scope)
            case Transpose(arg):
                return relabelled(self.lower(arg, scope), {ROW: COLUMN, COLUMN: ROW})
            case Entry(matrix, indices):
                sizes = axis_sizes(shape_of(matrix))
                if len(indices) > len(sizes):
                    indices = tuple(indices[axis - ROW] for axis in sizes)
                return self.subscripted(self.lower(matrix, scope), sizes, indices, scope)
            case Grid(rows) if all(map(is_scalar, children(expr))):
                lines = [_along([self.lower(c, scope) for c in row], COLUMN) for row in rows]
                return _along(lines, ROW)
        return matrices.lower(self, expr, scope)

    def _symbol(self, sym: Sym, scope: Scope) -> Array:
        if sym in scope:
            return self._counter(scope[sym], scope)
        found = self._given.get((sym.name, bool(sym.indices or sym.shape)))
        if found is None and sym in self._sizes:
            return Array(self._sizes[sym])
        if found is None or (sym.indices and sym.shape):
            raise NoCodeError(f"The formula needs a value for {identifier(sym.name)}.")
        argument, code = found
        whole = Array(code, argument.axes)
        if argument.power != 1:
            return _raised(whole, Fraction(1, argument.power))
        if not sym.indices:
            return whole
        return self.subscripted(whole, argument.sizes, sym.indices, scope, argument.first)

    def _counter(self, index: OpenIndex, scope: Scope) -> Array:
        if index.low is None or index.high is None:
            raise NoCodeError("An index is used as a number, but its range is not given.")
        low, high = self.fixed(index.low, scope), self.fixed(index.high, scope)
        return Array(operation("np.arange({}, {})", low, shifted(high, 1)), (index.axis,))

    def fixed(self, limit: Expr, scope: Scope) -> Code:
        """A size or a limit, which must be the same throughout an array."""
        array = self.lower(limit, scope)
        if array.axes or Const("infinity") in (limit, *children(limit)):
            raise NoCodeError("No code is generated for an infinite or a triangular sum.")
        return array.code

    def subscripted(
        self,
        array: Array,
        sizes: Mapping[Axis, Expr | None],
        positions: Sequence[Expr],
        scope: Scope,
        first: int = 1,
    ) -> Array:
        if len(sizes) != len(positions):
            raise NoCodeError("A name is used with differing numbers of subscripts.")
        for (axis, size), position in zip(sizes.items(), positions, strict=True):
            terms = position.terms if isinstance(position, Add) else (position,)
            moving = [term for term in terms if free_symbols(term) & set(scope)]
            if len(moving) != 1 or moving[0] not in scope:
                offsets = self.lower(position, scope)
                array = picked(array, axis, Array(shifted(offsets.code, -first), offsets.axes))
                continue
            index, rest = scope[moving[0]], [term for term in terms if term != moving[0]]
            if rest or (index.low and (index.low, index.high) != (as_expr(first), size)):
                if index.low is None or index.high is None:
                    raise NoCodeError("A shifted subscript needs the range of its index.")
                start = shifted(self.fixed(add(index.low, *rest), scope), -first)
                stop = shifted(self.fixed(add(index.high, *rest), scope), 1 - first)
                array = sliced(array, axis, start, stop)
            array = relabelled(array, {axis: index.axis})
        return array

    def _power(self, base: Expr, exponent: Expr, scope: Scope) -> Array:
        power = as_number(exponent)
        if power is None:
            return elementwise("**", self.lower(base, scope), self.lower(exponent, scope))
        if isinstance(base, Sym) and not base.indices and (base.name, False) in self._given:
            argument, code = self._given[base.name, False]
            return _raised(Array(code, argument.axes), power / argument.power)
        if isinstance(base, Call) and base.function == "sqrt" and power % 2 == 0:
            return _raised(self.lower(base.args[0], scope), power / 2)
        return _raised(self.lower(base, scope), power)

    def _factors(self, expr: Expr, scope: Scope) -> list[Array]:
        """Arrays whose entrywise product is `expr`."""
        if isinstance(expr, Mul):
            return matrices.factors(self, expr.factors, scope)
        return [self.lower(expr, scope)]

    def _finest_factors(self, expr: Expr, scope: Scope) -> list[Array]:
        """Split so that Σ 2x² and Σ 2/x² are dot products, with the 2 outside."""
        match expr:
            case Pow(base, exponent) if as_number(exponent) == 2 and is_scalar(base):
                return [self.lower(base, scope)] * 2
            case Div(Num() as top, Pow(base, exponent)) if as_number(exponent) == 2:
                return self._finest_factors(_times(top, Pow(Div(ONE, base), exponent)), scope)
            case Div(Num() as top, bottom) if top != ONE:
                return [self.lower(top, scope), self.lower(Div(ONE, bottom), scope)]
            case Mul(parts) if all(map(is_scalar, parts)):
                return [factor for part in parts for factor in self._finest_factors(part, scope)]
        return self._factors(expr, scope)

    def _reduction(self, expr: Sum | Product | Extreme, scope: Scope) -> Array:
        axis = next_axis(scope)
        inside = {**scope, expr.index: OpenIndex(axis, expr.low, expr.high)}
        for limit in (expr.low, expr.high):
            self.fixed(limit, scope)
        count = expr.high if expr.low == ONE else expr.high - expr.low + 1
        if isinstance(expr, Sum):
            return self._total(expr.body, axis, count, inside)
        body = self.lower(expr.body, inside)
        if axis in body.axes:
            return reduced(expr.which if isinstance(expr, Extreme) else "prod", body, axis)
        if isinstance(expr, Extreme):
            return body
        return elementwise("**", body, self.lower(count, scope))

    def _total(self, body: Expr, axis: Axis, count: Expr, scope: Scope) -> Array:
        match body:
            case Neg(arg):
                return elementwise("-{}", self._total(arg, axis, count, scope))
            case Div(top, bottom) if axis not in (divisor := self.lower(bottom, scope)).axes:
                return elementwise("/", self._total(top, axis, count, scope), divisor)
        factors = self._finest_factors(body, scope)
        steady = [factor for factor in factors if axis not in factor.axes]
        moving = sorted((f for f in factors if axis in f.axes), key=lambda f: len(f.axes))
        if not moving:
            return _product([self.lower(count, scope), *steady])
        if len(moving) == 1:
            return _product([*steady, reduced("sum", moving[0], axis)])
        return _product([*steady, contracted(_product(moving[:-1]), moving[-1], axis)])

    def _stack(self, stack: Stack, scope: Scope) -> Array:
        inside, labels = dict(scope), {}
        for index, size, label in zip(
            (stack.row, stack.column), stack.shape, (ROW, COLUMN), strict=True
        ):
            if index is not None:
                inside[index] = OpenIndex(next_axis(inside), ONE, size)
                labels[inside[index].axis] = label
        array = relabelled(self.lower(stack.body, inside), labels)
        if set(labels.values()) <= set(array.axes):
            return array
        return elementwise("*", array, matrices.filled(self, "ones", stack.shape, scope))


def next_axis(scope: Scope) -> Axis:
    return max((index.axis + 1 for index in scope.values()), default=FIRST_INDEX)


def _product(factors: Sequence[Array]) -> Array:
    return reduce(lambda left, right: elementwise("*", left, right), factors)


def _times(number: Num, expr: Expr) -> Expr:
    return expr if number == ONE else number * expr


def _along(cells: Sequence[Array], axis: Axis) -> Array:
    return cells[0] if len(cells) == 1 else stacked(cells, axis)


def _raised(base: Array, power: Fraction) -> Array:
    if power < 0:
        return elementwise("/", Array(sympy.Integer(1)), _raised(base, -power))
    if power == 1:
        return base
    if power == Fraction(1, 2):
        return elementwise("np.sqrt({})", base)
    if power in (3, 4) and base.axes:  # NumPy's general power is many times slower than products
        return elementwise("*", _raised(base, Fraction(2)), _raised(base, power - 2))
    return elementwise("**", base, Array(number(power)))

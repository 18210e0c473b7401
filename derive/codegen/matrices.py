"""Matrix formulas as array operations. No product forms an inverse or a diagonal matrix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from derive.codegen.arrays import (
    COLUMN,
    INNER,
    ROW,
    Array,
    aligned,
    all_axes,
    contracted,
    elementwise,
    reduced,
    relabelled,
)
from derive.codegen.indexing import axis_sizes
from derive.codegen.operations import NoCodeError, number, operation
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    Call,
    Expr,
    Filled,
    Grid,
    Mul,
    N,
    Pow,
    Shape,
    Transpose,
    Unit,
    as_number,
)
from derive.core.shapes import SCALAR, is_scalar, shape_of

if TYPE_CHECKING:
    from derive.codegen.vectorise import Scope, Vectoriser

_TRANSPOSED = {ROW: COLUMN, COLUMN: ROW}
_LARGEST_POWER = 16


def lower(outer: Vectoriser, expr: Expr, scope: Scope) -> Array:
    match expr:
        case Filled(kind, shape):
            return filled(outer, kind, shape, scope)
        case Unit(position, size):
            ranks = operation("np.arange(1, {} + 1)", outer.fixed(size, scope))
            form = "np.where(np.equal({}, {}), 1.0, 0.0)"
            return elementwise(form, Array(ranks, (ROW,)), outer.lower(position, scope))
        case Pow(base, exponent) if (power := as_number(exponent)) and power.denominator == 1:
            if abs(power) <= _LARGEST_POWER:
                factor = base if power > 0 else Pow(base, MINUS_ONE)
                return _chain(outer, [factor] * abs(int(power)), scope)
        case Call("tr", (matrix,)):
            return reduced("sum", relabelled(outer.lower(matrix, scope), {COLUMN: ROW}), ROW)
        case Call("det", (matrix,)):
            array = outer.lower(matrix, scope)
            axes = all_axes([array])
            return Array(operation("np.linalg.det({})", aligned(array, axes)), axes[:-2])
        case Call("norm", (arg,)):
            squares = elementwise("**", outer.lower(arg, scope), Array(number(2)))
            for axis in axis_sizes(shape_of(arg)):
                squares = reduced("sum", squares, axis)
            return elementwise("np.sqrt({})", squares)
        case Call("diag", (vector,)):
            identity = filled(outer, "identity", shape_of(expr), scope)
            return elementwise("*", outer.lower(vector, scope), identity)
        case Grid():
            return _blocks(outer, expr, scope)
    what = expr.function if isinstance(expr, Call) else type(expr).__name__.lower()
    raise NoCodeError(f"No code is generated for '{what}'. Work it out first.")


def filled(outer: Vectoriser, kind: str, shape: Shape, scope: Scope) -> Array:
    sizes = {axis: outer.fixed(size, scope) for axis, size in axis_sizes(shape).items()}
    if not sizes:
        return Array(number(int(kind != "zeros")))
    if kind == "identity":
        return Array(operation("np.eye({})", sizes[ROW]), (ROW, COLUMN))
    form = f"np.{kind}({'({}, {})' if len(sizes) == 2 else '{}'})"
    return Array(operation(form, *sizes.values()), tuple(sizes))


def factors(outer: Vectoriser, parts: Sequence[Expr], scope: Scope) -> list[Array]:
    """The scalars of a product, then its matrix part; an outer product stays as two factors."""
    scalars: list[Array] = []
    runs: list[list[Expr]] = []
    for part in _flattened(parts):
        if is_scalar(part):
            scalars.append(outer.lower(part, scope))
            continue
        runs.append([part])
        while len(runs) > 1 and shape_of(runs[-2][-1])[1] == shape_of(runs[-1][0])[0] != ONE:
            runs[-2:] = [runs[-2] + runs[-1]]
        if (shape_of(runs[-1][0])[0], shape_of(runs[-1][-1])[1]) == SCALAR:
            scalars.append(_chain(outer, runs.pop(), scope))
    return scalars + [_chain(outer, run, scope) for run in runs]


def _flattened(parts: Sequence[Expr]) -> Iterator[Expr]:
    """Opens an n×n product such as the hat matrix, so that it is applied and never formed."""
    for part in parts:
        if isinstance(part, Mul) and shape_of(part) == (N, N):
            yield from _flattened(part.factors)
        else:
            yield part


def _chain(outer: Vectoriser, run: Sequence[Expr], scope: Scope) -> Array:
    """A product of conforming matrices, from right to left."""
    *before, last = run
    match last:
        case Unit(position, size) if before:
            matrix = _chain(outer, before, scope)
            return outer.subscripted(matrix, {COLUMN: size}, [position], scope)
        case Call("diag", (vector,)) if before:
            weights = relabelled(outer.lower(vector, scope), _TRANSPOSED)
            return elementwise("*", _chain(outer, before, scope), weights)
        case Pow(base, exponent) if as_number(exponent) == -1:
            if before:
                sides = (outer.lower(base, scope), _chain(outer, before, scope))
                return relabelled(
                    _solved(*(relabelled(s, _TRANSPOSED) for s in sides)), _TRANSPOSED
                )
            result = _applied(outer, last, filled(outer, "identity", shape_of(base), scope), scope)
        case _:
            result = outer.lower(last, scope)
    for factor in reversed(before):
        result = _applied(outer, factor, result, scope)
    return result


def _applied(outer: Vectoriser, factor: Expr, right: Array, scope: Scope) -> Array:
    match factor:
        case Call("diag", (vector,)):
            return elementwise("*", outer.lower(vector, scope), right)
        case Pow(Call("diag", (vector,)), exponent) if as_number(exponent) == -1:
            return elementwise("/", right, outer.lower(vector, scope))
        case Pow(base, exponent) if as_number(exponent) == -1:
            return _solved(outer.lower(base, scope), right)
        case Transpose(Unit(position, size)):
            return outer.subscripted(right, {ROW: size}, [position], scope)
        case Transpose(Filled("ones", (_, columns))) if columns == ONE:
            return reduced("sum", right, ROW)
    left = relabelled(outer.lower(factor, scope), {COLUMN: INNER})
    return contracted(left, relabelled(right, {ROW: INNER}), INNER)


def _solved(matrix: Array, right: Array) -> Array:
    others = tuple(axis for axis in right.axes if axis != ROW)
    if len(matrix.axes) == 2 and len(others) < 2:
        axes = (ROW, *others)
        operands = aligned(matrix, (ROW, COLUMN)), aligned(right, axes)
        return Array(operation("solve({}, {})", *operands), axes)
    axes = all_axes([matrix, right])
    code = operation("solve({}, {})", aligned(matrix, axes), aligned(right, axes))
    if COLUMN in right.axes:
        return Array(code, axes)
    return Array(operation("{}[..., 0]", code), axes[:-1])


def _blocks(outer: Vectoriser, grid: Grid, scope: Scope) -> Array:
    cells = [outer.lower(cell, scope) for row in grid.rows for cell in row]
    if not set(all_axes(cells)) <= {ROW, COLUMN}:
        raise NoCodeError("No code is generated for a batch of block matrices.")
    layout = ", ".join(f"[{', '.join(['{}'] * len(row))}]" for row in grid.rows)
    code = operation(f"np.block([{layout}])", *(aligned(cell, (ROW, COLUMN)) for cell in cells))
    axes = tuple(axis_sizes(shape_of(grid)))
    return Array(code if len(axes) == 2 else operation("{}.ravel()", code), axes)

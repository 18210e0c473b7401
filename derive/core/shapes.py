"""The shape of a formula. Sizes are compared as written, so k + 1 has one spelling per claim."""

from functools import lru_cache

from derive.core.errors import ShapeError
from derive.core.expr import (
    ONE,
    Add,
    Apply,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Filled,
    Grid,
    Mul,
    Neg,
    Pow,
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
)  # fmt: skip

SCALAR: Shape = (ONE, ONE)


def is_scalar(expr: Expr) -> bool:
    return shape_of(expr) == SCALAR


@lru_cache(maxsize=1 << 14)
def shape_of(expr: Expr) -> Shape:
    """Rows and columns; `SCALAR` for a scalar or a 1×1 product."""
    match expr:
        case Sym() | Apply() | Filled() | Stack():
            return expr.shape or SCALAR
        case Unit(_, size):
            return (size, ONE)
        case Neg(arg) | Sum(arg):
            return shape_of(arg)
        case Transpose(arg):
            return shape_of(arg)[::-1]
        case Add(terms):
            shapes = set(map(shape_of, terms))
            _require(len(shapes) == 1, "terms of different shapes are added")
            return shapes.pop()
        case Mul(factors):
            return product_shape([shape_of(factor) for factor in factors])
        case Div(top, bottom):
            _require(is_scalar(bottom), "a matrix is used as a divisor")
            return shape_of(top)
        case Pow(base, exponent):
            rows, columns = shape_of(base)
            _require(is_scalar(exponent), "a matrix is used as an exponent")
            _require(
                rows == columns, "a matrix that is not square is inverted or raised to a power"
            )
            return (rows, columns)
        case Call():
            return _call_shape(expr)
        case Derivative(body, variable):
            return _derivative_shape(shape_of(body), shape_of(variable))
        case Entry(matrix, indices):
            _require(
                len(indices) == 2 or ONE in shape_of(matrix), "a matrix entry needs two indices"
            )
        case Grid():
            heights, widths = block_sizes(expr)
            return (total_size(heights), total_size(widths))
    if isinstance(expr, Ranged):
        _require(is_scalar(expr.body), "only a sum can run over matrices")
    return SCALAR


def product_shape(shapes: list[Shape]) -> Shape:
    """Neighbours that multiply to 1×1 are a scalar, so y′y A needs no brackets."""
    open_runs: list[Shape] = []
    for rows, columns in shapes:
        if (rows, columns) == SCALAR:
            continue
        open_runs.append((rows, columns))
        while len(open_runs) > 1 and open_runs[-2][1] == open_runs[-1][0]:
            last = open_runs.pop()
            open_runs[-1] = (open_runs[-1][0], last[1])
            if open_runs[-1] == SCALAR:
                open_runs.pop()
        if open_runs and open_runs[-1] == SCALAR:
            open_runs.pop()
    _require(len(open_runs) < 2, "the factors of a product do not conform")
    return open_runs[0] if open_runs else SCALAR


def block_sizes(grid: Grid) -> tuple[list[Expr], list[Expr]]:
    """The height of each row of blocks, and the width of each column."""
    shapes = [[shape_of(cell) for cell in row] for row in grid.rows]
    heights, widths = [row[0][0] for row in shapes], [shape[1] for shape in shapes[0]]
    fitting = [[(height, width) for width in widths] for height in heights]
    _require(shapes == fitting, "the blocks of a matrix do not line up")
    return heights, widths


def total_size(parts: list[Expr]) -> Expr:
    """The sum of sizes, with the numbers added up and put last."""
    known = sum(as_number(part) or 0 for part in parts)
    unknown = [part for part in parts if as_number(part) is None]
    return add(*unknown, *([as_expr(known)] if known else []))


def _call_shape(call: Call) -> Shape:
    shapes = [shape_of(arg) for arg in call.args]
    rows, columns = shapes[0]
    match call.function:
        case "E":
            return (rows, columns)
        case "tr" | "det":
            _require(rows == columns, f"{call.function} needs a square matrix")
            return SCALAR
        case "norm":
            return SCALAR
        case "Var" | "Cov" | "diag":
            _require(all(s[1] == ONE for s in shapes), f"{call.function} needs a column vector")
            return (rows, shapes[-1][0])
        case "binomial" | "delta":
            _require(set(shapes) == {SCALAR}, f"{call.function} needs scalars")
    _require(columns == ONE, f"{call.function} needs a scalar or a column vector")
    return (rows, columns)


def _derivative_shape(body: Shape, variable: Shape) -> Shape:
    if SCALAR in (body, variable):
        return variable if body == SCALAR else body
    _require(ONE in body and ONE in variable, "a matrix is differentiated by a vector or a matrix")
    outputs = body[0] if body[1] == ONE else body[1]
    return (variable[0], outputs) if variable[1] == ONE else (outputs, variable[1])


def _require(conforms: bool, fault: str) -> None:
    if not conforms:
        raise ShapeError(f"The shapes do not conform: {fault}.")

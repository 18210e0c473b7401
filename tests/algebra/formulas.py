"""Random formulas, as trees, for holding the normal forms against the evaluator."""

from fractions import Fraction

from hypothesis import strategies as st

from derive.core.context import Context, IndependentRows, IndexRange
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    ZERO,
    Add,
    Derivative,
    Div,
    Entry,
    Filled,
    Mul,
    N,
    Name,
    Neg,
    Pow,
    Product,
    Stack,
    Sum,
    Sym,
    Transpose,
    Unit,
    as_expr,
    call,
    symbol,
)  # fmt: skip

A, B, P, M = map(symbol, "abpm")
FREE = symbol("l")
INDICES = [symbol(letter) for letter in "ijk"]
ROW = symbol("r")
CONTEXT = Context(
    laws=(IndependentRows((Name("y"),), ROW, (A * symbol("x", ROW),)),),
    ranges=(IndexRange(FREE, ONE, N),),
    symbols=(A, B),
)
SIZES = [N, P]
POWERS = [2, 3, -1, Fraction(1, 2), Fraction(3, 2)]


def _pick(draw, options):
    return draw(st.sampled_from(options))


@st.composite
def scalars(draw, depth=3, bound=(), kinds=("add", "mul", "neg", "square", "sum")):
    def inner(indices=bound):
        return draw(scalars(depth - 1, indices, kinds))

    if depth == 0 or draw(st.integers(0, 9)) == 0:
        rows = [*bound, *bound, *bound, FREE, ONE, N]
        if draw(st.integers(0, 3)):
            return symbol(_pick(draw, "xy"), _pick(draw, rows))
        return _pick(draw, [A, B, N, ONE, as_expr(2), *bound])
    match _pick(draw, kinds):
        case "add":
            return Add((inner(), inner()))
        case "mul":
            return Mul((inner(), inner()))
        case "neg":
            return Add((inner(), Neg(inner())))
        case "square":
            return Pow(inner(), as_expr(2))
        case "div":
            return Div(inner(), inner())
        case "power":
            return Pow(inner(), _pick(draw, [*map(as_expr, POWERS), N, A]))
        case "call":
            return call(_pick(draw, ["exp", "log", "sqrt", "abs", "expit", "sin", "cos"]), inner())
        case "derivative":
            return Derivative(Mul((B, inner())), B)
        case "product":
            index = _pick(draw, INDICES)
            return Product(inner((*bound, index)), index, ONE, N)
        case "shifted":
            index = _pick(draw, INDICES)
            lagged = symbol("x", index - 1)
            return Sum(Mul((lagged, inner((*bound, index)))), index, as_expr(2), N)
        case "partial":
            index = _pick(draw, [i for i in INDICES if i not in bound] or [ROW])
            end = _pick(draw, [*bound, FREE])
            limits = _pick(draw, [(ONE, end), (ONE, end - 1), (end, N), (end + 1, N), (ONE, N - 1)])
            return Sum(inner((*bound, index)), index, *limits)
    index = _pick(draw, INDICES)  # it may hide an outer index of the same letter
    return Sum(inner((*bound, index)), index, ONE, N)


@st.composite
def matrices(draw, rows, columns, depth=3):
    def inner(shape=(rows, columns)):
        return draw(matrices(*shape, depth - 1))

    if rows == columns == ONE and depth <= 0:
        return _pick(draw, [A, B, as_expr(2)])
    if depth <= 0 or (draw(st.integers(0, 9)) == 0 and (rows, columns) != (ONE, ONE)):
        return _pick(draw, _named(rows, columns))
    middle = _pick(draw, [*SIZES, *SIZES, ONE])
    options = ["add", "mul", "mul", "transpose"]
    if rows == columns:
        options += ["trace", "det", "entry"] if rows == ONE else ["inverse", "diag", "update"]
    match _pick(draw, options):
        case "add":
            return Add((inner(), Neg(inner())))
        case "transpose":
            return Transpose(inner((columns, rows)))
        case "inverse":
            return Pow(inner(), MINUS_ONE)
        case "update":
            return Pow(Add((inner(), Mul((inner((rows, ONE)), inner((ONE, rows)))))), MINUS_ONE)
        case "diag":
            return call("diag", inner((rows, ONE)))
        case "trace" | "det" as function:
            size = _pick(draw, SIZES)
            return call("tr" if function == "trace" else "det", inner((size, size)))
        case "entry":
            index = symbol("jkuv"[depth % 4])
            entries = Mul((Entry(inner((N, N)), (index, FREE)), Entry(inner((N, ONE)), (index,))))
            return Sum(entries, index, ONE, N)
    return Mul((inner((rows, middle)), inner((middle, columns))))


def _named(rows, columns):
    if rows == ONE:
        return [Transpose(column) for column in _named(columns, ONE)]
    shape, ones = (rows, columns), Filled("ones", (rows, columns))
    if columns == ONE:
        letters = "xy" if rows == N else "cd"
        squares = Stack(symbol(letters[0], ROW) ** 2 + ZERO, ROW, None, shape)
        vectors = [Sym(Name(letter), (), shape) for letter in letters]
        return [*vectors, *vectors, ones, squares, Unit(ONE, rows)]
    letters = {(N, N): "AB", (N, P): "XZ", (P, P): "CD", (P, N): "GK"}[shape]
    named = [Sym(Name(letter), (), shape) for letter in letters]
    return [*named, *named, ones, *([Filled("identity", shape)] if rows == columns else [])]


def any_matrix(depth=3):
    shapes = st.tuples(*[st.sampled_from([*SIZES, ONE])] * 2)
    return shapes.flatmap(lambda shape: matrices(*shape, depth))

"""Formulas as written: immutable trees that never reorder, cancel or evaluate themselves.

A tree is self-contained. Every sum has its index and limits, and every matrix has its shape, so
the printer, the algebra and the evaluator need no symbol table.

Subtraction is `Add(a, Neg(b))`. A product keeps its order, and may mix scalars and matrices; a
1×1 product such as y′y is a scalar. The inverse of a matrix is `Pow(A, -1)`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, TypeAlias, TypeVar, dataclass_transform

Operand: TypeAlias = "Expr | int | Fraction"
Shape: TypeAlias = "tuple[Expr, Expr]"
Accent: TypeAlias = Literal["", "hat", "bar", "tilde", "star"]
Comparison: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">="]


class Expr:
    """Any formula. The operators build trees, flattening only nested sums and products."""

    __slots__ = ("_hash",)
    _hash: int

    def __add__(self, other: Operand) -> Expr:
        return add(self, as_expr(other))

    def __radd__(self, other: Operand) -> Expr:
        return add(as_expr(other), self)

    def __sub__(self, other: Operand) -> Expr:
        return add(self, Neg(as_expr(other)))

    def __rsub__(self, other: Operand) -> Expr:
        return add(as_expr(other), Neg(self))

    def __mul__(self, other: Operand) -> Expr:
        return mul(self, as_expr(other))

    def __rmul__(self, other: Operand) -> Expr:
        return mul(as_expr(other), self)

    def __truediv__(self, other: Operand) -> Expr:
        return Div(self, as_expr(other))

    def __rtruediv__(self, other: Operand) -> Expr:
        return Div(as_expr(other), self)

    def __pow__(self, other: Operand) -> Expr:
        return Pow(self, as_expr(other))

    def __neg__(self) -> Expr:
        return Neg(self)

    @property
    def T(self) -> Expr:
        return Transpose(self)


Node = TypeVar("Node", bound=Expr)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _node(cls: type[Node]) -> type[Node]:
    """A frozen dataclass that keeps its hash, because trees are dictionary keys everywhere."""
    made = dataclass(frozen=True, slots=True)(cls)
    of_fields = made.__hash__

    def kept_hash(self: Node) -> int:
        try:
            return self._hash
        except AttributeError:
            object.__setattr__(self, "_hash", hash((cls.__name__, of_fields(self))))
            return self._hash

    made.__hash__ = kept_hash  # type: ignore[assignment,method-assign]
    return made


@dataclass(frozen=True, slots=True)
class Name:
    """A name without its indices: β̂₁ is `Name("beta", "1", "hat")`, S_xx is `Name("S", "xx")`.

    Greek letters are spelt out. Whether a subscript is a label or an index is settled on reading.
    """

    base: str
    label: str = ""
    accent: Accent = ""


@_node
class Num(Expr):
    """An exact number, never negative. `printed` keeps a decimal's digits, as in "0.80"."""

    value: Fraction
    printed: str = field(default="", compare=False)


@_node
class Const(Expr):
    """π, or ∞ as a limit of a sum or an integral. The number e is `Call("exp", (ONE,))`."""

    name: Literal["pi", "infinity"]


@_node
class Sym(Expr):
    """A scalar (σ), a member of a sequence (x_i, γ_k, h_ii), or with `shape` a matrix (X, y).

    A column vector and the sequence of its name are one object: y_i is entry i of y. Entries of a
    matrix are written with `Entry`. A name with indices and a shape is one of a family of
    matrices, such as the row x_i of X.
    """

    name: Name
    indices: tuple[Expr, ...] = ()
    shape: Shape | None = None


@_node
class Add(Expr):
    terms: tuple[Expr, ...]


@_node
class Neg(Expr):
    arg: Expr


@_node
class Mul(Expr):
    factors: tuple[Expr, ...]


@_node
class Div(Expr):
    """A scalar or a matrix over a scalar."""

    top: Expr
    bottom: Expr


@_node
class Pow(Expr):
    base: Expr
    exponent: Expr


Builtin: TypeAlias = Literal[
    # Of scalars. On a column vector they act entry by entry.
    "exp", "log", "sqrt", "abs", "expit", "logit", "sin", "cos", "tan", "asin", "acos", "atan",
    "tanh", "atanh", "factorial", "gamma", "digamma", "trigamma", "Phi",
    # Of two scalars: the binomial coefficient and Kronecker's delta.
    "binomial", "delta",
    # Of matrices. `diag` makes a diagonal matrix of a vector; `norm` is the Euclidean length.
    "tr", "det", "diag", "norm",
    # Of random scalars or vectors. `Var` of a vector is its covariance matrix.
    "E", "Var", "Cov",
]  # fmt: skip
MOMENTS: tuple[Builtin, ...] = ("E", "Var", "Cov")


@_node
class Call(Expr):
    function: Builtin
    args: tuple[Expr, ...]


@_node
class Apply(Expr):
    """A function that an author names, such as ℓ(θ). Without a definition it is arbitrary."""

    name: Name
    args: tuple[Expr, ...]
    shape: Shape | None = None


@_node
class Sum(Expr):
    """Σ of a scalar or a matrix, for `index` from `low` to `high`."""

    body: Expr
    index: Sym
    low: Expr
    high: Expr


@_node
class Product(Expr):
    body: Expr
    index: Sym
    low: Expr
    high: Expr


@_node
class Extreme(Expr):
    """The largest or smallest of `body`, for `index` from `low` to `high`."""

    body: Expr
    index: Sym
    low: Expr
    high: Expr
    which: Literal["max", "min"]


@_node
class Integral(Expr):
    body: Expr
    index: Sym
    low: Expr
    high: Expr


@_node
class Stack(Expr):
    """The matrix whose entry (`row`, `column`) is `body`. A vector has no `column`."""

    body: Expr
    row: Sym
    column: Sym | None
    shape: Shape


@_node
class Derivative(Expr):
    """∂`body`/∂`variable`, the other names held fixed; a second derivative is two of these.

    The variable is a `Sym`, a power of one (σ²), or a transposed vector (the Jacobian ∂v/∂β′).
    A gradient has its variable's shape. A vector by a vector, ∂v/∂β, is (∂v/∂β′)′.
    """

    body: Expr
    variable: Expr


@_node
class Transpose(Expr):
    arg: Expr


@_node
class Entry(Expr):
    """One entry of a vector (one index) or of a matrix (two), counted from 1."""

    matrix: Expr
    indices: tuple[Expr, ...]


@_node
class Filled(Expr):
    """I, a matrix of zeros, or a matrix of ones (𝟏, J)."""

    kind: Literal["identity", "zeros", "ones"]
    shape: Shape


@_node
class Unit(Expr):
    """The column of length `size` with 1 at `position` and 0 elsewhere."""

    position: Expr
    size: Expr


@_node
class Grid(Expr):
    """A matrix written out, row by row. Its cells are scalars or blocks."""

    rows: tuple[tuple[Expr, ...], ...]


@dataclass(frozen=True, slots=True)
class Relation:
    """An equation or an inequality. It holds for every value of its free indices."""

    left: Expr
    comparison: Comparison
    right: Expr


Ranged: TypeAlias = Sum | Product | Extreme | Integral

ZERO = Num(Fraction(0))
ONE = Num(Fraction(1))
TWO = Num(Fraction(2))
MINUS_ONE = Neg(ONE)


def as_expr(value: Operand) -> Expr:
    if isinstance(value, Expr):
        return value
    return Num(Fraction(value)) if value >= 0 else Neg(Num(Fraction(-value)))


def as_number(expr: Expr) -> Fraction | None:
    """The value of a plain number such as 2, −1 or 1/2."""
    match expr:
        case Num(value):
            return value
        case Neg(arg):
            inner = as_number(arg)
            return None if inner is None else -inner
        case Div(top, bottom):
            above, below = as_number(top), as_number(bottom)
            return above / below if above is not None and below else None
    return None


def terms(expr: Expr) -> tuple[Expr, ...]:
    return expr.terms if isinstance(expr, Add) else (expr,)


def factors(expr: Expr) -> tuple[Expr, ...]:
    return expr.factors if isinstance(expr, Mul) else (expr,)


def unsigned(expr: Expr) -> Expr:
    return expr.arg if isinstance(expr, Neg) else expr


def is_call(expr: Expr, *functions: str) -> bool:
    return isinstance(expr, Call) and expr.function in functions


def is_moment(expr: Expr) -> bool:
    return is_call(expr, *MOMENTS)


def add(*parts: Expr) -> Expr:
    flat = tuple(term for part in parts for term in terms(part))
    return Add(flat) if len(flat) > 1 else flat[0] if flat else ZERO


def mul(*parts: Expr) -> Expr:
    flat = tuple(factor for part in parts for factor in factors(part))
    return Mul(flat) if len(flat) > 1 else flat[0] if flat else ONE


def call(function: Builtin, *args: Operand) -> Expr:
    return Call(function, tuple(map(as_expr, args)))


def symbol(base: str, *indices: Operand) -> Sym:
    return Sym(Name(base), tuple(map(as_expr, indices)))


N = symbol("n")

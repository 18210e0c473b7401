"""Where brackets go. The notations differ only in how they spell each construct."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import ClassVar, TypeAlias

from derive.core import expr as tree
from derive.core.expr import ONE, Comparison, Expr, Name, Ranged, Relation, Sym
from derive.core.tree import free_symbols

Printable: TypeAlias = Expr | Relation | Sequence[Relation]

# These take a name or a number without brackets, as in log x and log L(θ).
_LOOSE_FUNCTIONS = {"log", "sin", "cos", "tan", "tanh"}
# tr(A)² could be the trace of a square.
_BRACKETED_UNDER_POWER = {*_LOOSE_FUNCTIONS, "tr", "det", "diag"}


class Roughly(Relation):
    """An equation between rounded numbers, which is printed with ≈."""


class Rank(IntEnum):
    """How tightly a printed formula holds together."""

    SUM = 0
    NEGATED = 1
    SLASHED = 2
    PRODUCT = 3
    FACTOR = 4
    ATOM = 5


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    rank: Rank = Rank.ATOM
    # It ends in something like Σ x or log x, which would swallow a following factor.
    open: bool = False
    # The indices of the sums in which it ends. They would swallow a term that uses them.
    binds: frozenset[Sym] = frozenset()


class Layout(ABC):
    minus: ClassVar[str]
    roughly: ClassVar[str]
    comparisons: ClassVar[Mapping[Comparison, str]]
    constants: ClassVar[Mapping[str, str]]

    def statement(self, maths: Printable) -> str:
        if isinstance(maths, Expr):
            return self.text(maths)
        links = (maths,) if isinstance(maths, Relation) else maths
        text, previous = "", None
        for link in links:
            if link.left != previous:
                text += (self.separator() if text else "") + self.text(link.left)
            sign = self.roughly if isinstance(link, Roughly) else self.comparisons[link.comparison]
            text += f" {sign} {self.text(link.right)}"
            previous = link.right
        return text

    def text(self, expr: Expr) -> str:
        return self.piece(expr).text

    def piece(self, expr: Expr) -> Piece:
        match expr:
            case tree.Num():
                return self._number(expr)
            case tree.Const(name):
                return Piece(self.constants[name])
            case Sym(name, indices, shape):
                return self._named(name, indices, bold=shape is not None)
            case tree.Apply(name, args, shape):
                return Piece(
                    self.applied(self.name(name, [], shape is not None), self._texts(args))
                )
            case tree.Add(terms):
                return self._sum(terms)
            case tree.Neg(arg):
                term = self._later_term(arg)
                return replace(term, text=self.minus + term.text, rank=Rank.NEGATED)
            case tree.Mul(factors):
                return self._product(factors, may_be_signed=True)
            case tree.Div(top, bottom):
                return self.fraction(self.piece(top), self.piece(bottom))
            case tree.Pow(base, exponent):
                return Piece(self.power(self._base(base), self.text(exponent)), Rank.FACTOR)
            case tree.Transpose(arg):
                return Piece(self.transposed(self._base(arg)), Rank.FACTOR)
            case tree.Call():
                return self._call(expr)
            case tree.Derivative():
                return self._derivative(expr)
        return self._ranged(expr) if isinstance(expr, Ranged) else self._matrix(expr)

    def at_least(self, rank: Rank, piece: Piece) -> Piece:
        return piece if piece.rank >= rank else self.bracketed(piece)

    def closed(self, piece: Piece) -> Piece:
        return self.bracketed(piece) if piece.open else piece

    def _texts(self, parts: Sequence[Expr]) -> list[str]:
        return [self.text(part) for part in parts]

    def _base(self, expr: Expr) -> str:
        return self.at_least(Rank.ATOM, self.piece(expr)).text

    def _number(self, number: tree.Num) -> Piece:
        digits, _, exponent = number.printed.lower().partition("e")
        if exponent:
            scale = self.power("10", self.text(tree.as_expr(int(exponent))))
            return Piece(self.joined(digits, scale), Rank.PRODUCT)
        if digits or number.value.denominator == 1:
            return Piece(digits or str(number.value))
        return self.fraction(*(Piece(str(part)) for part in number.value.as_integer_ratio()))

    def _named(self, name: Name, indices: Sequence[Expr], *, bold: bool) -> Piece:
        if name.base.endswith("²"):  # not a square, since an adjusted R² can be negative
            return self.piece(tree.Sym(replace(name, base=name.base[:-1]), tuple(indices)) ** 2)
        rank = Rank.FACTOR if name.accent == "star" else Rank.ATOM
        texts = self._texts(indices)
        if name.label == "()":  # an order statistic, or an estimate with a row left out
            name, texts = replace(name, label=""), [f"({','.join(texts)})"]
        return Piece(self.name(name, texts, bold), rank)

    def _later_term(self, term: Expr) -> Piece:
        """A term that follows a sign, and so cannot start with one."""
        if isinstance(term, tree.Mul):
            return self._product(term.factors, may_be_signed=False)
        return self.at_least(Rank.SLASHED, self.piece(term))

    def _sum(self, terms: Sequence[Expr]) -> Piece:
        parts: list[str] = []
        for place, term in enumerate(terms):
            if place == 0:
                sign, piece = "", self.at_least(Rank.NEGATED, self.piece(term))
            elif isinstance(term, tree.Neg):
                sign, piece = f" {self.minus} ", self._later_term(term.arg)
            else:
                sign, piece = " + ", self._later_term(term)
            if piece.binds and any(piece.binds & free_symbols(t) for t in terms[place + 1 :]):
                piece = self.bracketed(piece)
            parts += sign, piece.text
        return Piece("".join(parts), Rank.SUM)

    def _product(self, factors: Sequence[Expr], *, may_be_signed: bool) -> Piece:
        first, *others = factors
        if may_be_signed and isinstance(first, tree.Neg):
            return self.piece(tree.Neg(tree.Mul((first.arg, *others))))
        *leading, last = (self.at_least(Rank.PRODUCT, self.piece(factor)) for factor in factors)
        if last.binds and any(piece.binds for piece in leading):
            last = self.bracketed(last)  # (Σx)(Σy), for symmetry
        text = ""
        for piece in (*map(self.closed, leading), last):
            text = self.joined(text, piece.text) if text else piece.text
        return replace(last, text=text, rank=Rank.PRODUCT)

    def _call(self, call: tree.Call) -> Piece:
        function, argument = call.function, call.args[0]
        if function == "factorial":
            return Piece(self._base(argument) + "!", Rank.FACTOR)
        if function == "delta":
            return self._named(Name("delta"), call.args, bold=False)
        pieces = [self.piece(arg) for arg in call.args]
        is_gamma = isinstance(argument, tree.Call) and argument.function == "gamma"
        is_simple = is_gamma or isinstance(argument, Sym | tree.Num | tree.Apply)
        if function in _LOOSE_FUNCTIONS and is_simple and pieces[0].rank == Rank.ATOM:
            return Piece(f"{self.function(function)} {pieces[0].text}", Rank.FACTOR, open=True)
        if special := self.special_call(function, pieces):
            return special
        text = self.applied(self.function(function), [piece.text for piece in pieces])
        return Piece(text, Rank.FACTOR if function in _BRACKETED_UNDER_POWER else Rank.ATOM)

    def _operated(self, operator: str, body: Expr, binds: frozenset[Sym] = frozenset()) -> Piece:
        operand = self.at_least(Rank.PRODUCT, self.piece(body))
        if binds & operand.binds:
            operand = self.bracketed(operand)  # Σxᵢ Σyᵢ is a product of two sums.
        text = self.prefixed(operator, operand.text)
        return Piece(text, Rank.FACTOR, open=True, binds=operand.binds | binds)

    def _ranged(self, expr: Ranged) -> Piece:
        index, low, high = self._texts((expr.index, expr.low, expr.high))
        if isinstance(expr, tree.Integral):
            body = self.closed(self.at_least(Rank.SLASHED, self.piece(expr.body))).text
            return Piece(self.integral(body, index, low, high), Rank.FACTOR, open=True)
        kind = expr.which if isinstance(expr, tree.Extreme) else type(expr).__name__.lower()
        operator = self.operator(kind, index, low, high)
        return self._operated(operator, expr.body, frozenset({expr.index}))

    def _derivative(self, expr: tree.Derivative) -> Piece:
        body, variables = expr.body, [expr.variable]
        if isinstance(inner := body, tree.Derivative):
            body, variables = inner.body, [inner.variable, expr.variable]
        partial = self.constants["partial"]
        top = partial if len(variables) == 1 else self.power(partial, "2")
        if len(variables) == 2 and variables[0] == variables[1]:
            below = [self.power(self._base(variables[0]), "2")]
        else:
            below = [self._base(v) if isinstance(v, tree.Pow) else self.text(v) for v in variables]
        if isinstance(body, Sym | tree.Apply):
            return self.differential_quotient(top, self.text(body), below)
        operator = self.differential_quotient(top, "", below).text
        return replace(self._operated(operator + " ", body), rank=Rank.PRODUCT)

    def _matrix(self, expr: Expr) -> Piece:
        match expr:
            case tree.Entry(Sym(name, (), _), indices):
                return self._named(name, indices, bold=False)
            case tree.Entry(matrix, indices):
                return Piece(self.squared(self.text(matrix)) + self.subscript(self._texts(indices)))
            case tree.Stack(body, row, column, (rows, columns)):
                ranges = [(row, rows), (column, columns)] if column else [(row, rows)]
                lows = ",".join(f"{self.text(index)}=1" for index, _ in ranges)
                highs = ",".join(self.text(size) for _, size in ranges)
                return Piece(self.squared(self.text(body)) + self.limits(lows, highs), Rank.FACTOR)
            case tree.Filled("ones", (rows, columns)) if rows == ONE != columns:
                return Piece(self.transposed(self.constants["ones"]), Rank.FACTOR)
            case tree.Filled("ones", (_, columns)) if columns != ONE:
                return Piece(self.constants["square of ones"])
            case tree.Filled(kind):
                return Piece(self.constants[kind])
            case tree.Unit(position):
                return Piece(self.constants["unit"] + self.subscript([self.text(position)]))
            case tree.Grid(cells):
                return Piece(self.grid([self._texts(row) for row in cells]))
        raise TypeError(f"{expr!r} is not a formula")

    @abstractmethod
    def separator(self) -> str:
        """What stands between two relations that do not form a chain."""

    @abstractmethod
    def name(self, name: Name, indices: list[str], bold: bool) -> str: ...

    @abstractmethod
    def subscript(self, indices: list[str]) -> str: ...

    @abstractmethod
    def limits(self, low: str, high: str) -> str: ...

    @abstractmethod
    def bracketed(self, piece: Piece) -> Piece: ...

    @abstractmethod
    def squared(self, text: str) -> str:
        """`text` in square brackets."""

    @abstractmethod
    def joined(self, left: str, right: str) -> str:
        """Two factors side by side."""

    @abstractmethod
    def prefixed(self, operator: str, operand: str) -> str: ...

    @abstractmethod
    def fraction(self, top: Piece, bottom: Piece) -> Piece: ...

    @abstractmethod
    def power(self, base: str, exponent: str) -> str: ...

    @abstractmethod
    def transposed(self, base: str) -> str: ...

    @abstractmethod
    def function(self, function: tree.Builtin) -> str: ...

    @abstractmethod
    def special_call(self, function: tree.Builtin, args: list[Piece]) -> Piece | None:
        """A function that has a notation of its own, such as a root."""

    @abstractmethod
    def applied(self, function: str, args: list[str]) -> str: ...

    @abstractmethod
    def operator(self, kind: str, index: str, low: str, high: str) -> str:
        """The sign of a "sum", "product", "max" or "min", with its range."""

    @abstractmethod
    def integral(self, body: str, variable: str, low: str, high: str) -> str: ...

    @abstractmethod
    def differential_quotient(self, top: str, body: str, variables: list[str]) -> Piece: ...

    @abstractmethod
    def grid(self, rows: list[list[str]]) -> str: ...


_STARRED_NAME_IN_BRACKETS = re.compile(r"(\\left)?\([^\s()]*[*∗][^\s()]*\)")


def looks_applied(left: str, right: str) -> bool:
    """Side by side, these factors would be read as a function and its argument: Ex, f(a + b)."""
    if _STARRED_NAME_IN_BRACKETS.match(right) and not left.isdigit():
        return True
    letters = "Efg" if right.startswith(("(", r"\left(")) else "E"
    return bool(re.search(rf"(?<![A-Za-z_^])[{letters}]$", left))


def index_list(parts: Sequence[str]) -> str:
    """Subscripts run together, as in ij, while that cannot be misread: 1,2 is not 12."""
    apart = any(len(part) > 1 for part in parts) or any(part.isdigit() for part in parts[1:])
    return ("," if apart else "").join(parts)

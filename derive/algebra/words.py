"""Matrices in normal form: sums of words in noncommuting letters, with scalar coefficients.

The only vectors are 𝟏 and the unit vectors e_k. Any other column y is diag(y_i)·𝟏, which makes
y′y and Σy_i² one atom. Whatever multiplies out to 1×1 leaves the word and becomes a scalar.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from derive.algebra.field import Scalar
from derive.core.expr import ONE, Call, Expr, Filled, Mul, Stack, Sym, Transpose, add, mul

Kind: TypeAlias = Literal["matrix", "inverse", "diagonal", "table", "ones", "unit"]

# Up to this size, a matrix of known size is written out entry by entry.
MAX_WRITTEN_OUT = 6


@dataclass(eq=False)
class Letter:
    """`value` is a unit vector's position, or a diagonal's entry at `index`."""

    kind: Kind
    expr: Expr
    rows: Scalar
    columns: Scalar
    rank: int
    free: frozenset[Sym]
    value: Scalar | None = None
    index: Sym | None = None
    inverts: Matrix | None = None
    flipped: Letter = field(init=False)

    @property
    def is_column(self) -> bool:
        return self.columns.is_one

    @property
    def is_row(self) -> bool:
        return self.rows.is_one


Word: TypeAlias = tuple[Letter, ...]
Terms: TypeAlias = dict[Word, Scalar]


@dataclass(frozen=True, eq=False)
class Matrix:
    """The empty word is the identity. A 1×1 matrix has no other word: it is a scalar."""

    terms: Terms
    rows: Scalar
    columns: Scalar

    @property
    def is_scalar(self) -> bool:
        return self.rows.is_one and self.columns.is_one

    @property
    def scalar(self) -> Scalar:
        assert self.is_scalar
        return self.terms.get((), self.rows.field.zero)

    @property
    def key(self) -> tuple[frozenset[tuple[Word, Scalar]], Scalar, Scalar]:
        return frozenset(self.terms.items()), self.rows, self.columns

    @property
    def free(self) -> frozenset[Sym]:
        letters = (letter.free for word in self.terms for letter in word)
        return frozenset().union(*letters, *(c.free for c in self.terms.values()))

    @property
    def leading(self) -> Word:
        return max(self.terms, key=word_order)

    def __add__(self, other: Matrix) -> Matrix:
        return Matrix(accumulated(dict(self.terms), other.terms), self.rows, self.columns)

    def __neg__(self) -> Matrix:
        return Matrix({word: -c for word, c in self.terms.items()}, self.rows, self.columns)

    def __sub__(self, other: Matrix) -> Matrix:
        return self + -other

    def scaled(self, factor: Scalar) -> Matrix:
        return Matrix(accumulated({}, self.terms, factor), self.rows, self.columns)

    @property
    def expr(self) -> Expr:
        if self.is_scalar:
            return self.scalar.expr
        shape = (self.rows.expr, self.columns.expr)
        terms = []
        for word in sorted(self.terms, key=word_order):
            factor, body = self.terms[word], word_expr(word) if word else Filled("identity", shape)
            terms.append(body if factor.is_one else Mul((factor.expr, body)))
        return add(*terms) if terms else Filled("zeros", shape)


def positions(size: Scalar) -> list[Scalar] | None:
    """1, 2, …, `size`, if that is a small number."""
    if size.integer is None or size.integer > MAX_WRITTEN_OUT:
        return None
    return [size.field.number(k + 1) for k in range(size.integer)]


def as_matrix(value: Scalar) -> Matrix:
    return Matrix({(): value} if value else {}, value.field.one, value.field.one)


def accumulated(total: Terms, terms: Terms, factor: Scalar | None = None) -> Terms:
    """Add `terms`, times `factor`, into `total`."""
    for word, coefficient in terms.items():
        if factor is not None and not factor.is_one:
            coefficient = coefficient * factor
        if word in total:
            coefficient = total.pop(word) + coefficient
        if coefficient:
            total[word] = coefficient
    return total


def word_order(word: Word) -> tuple[int, list[int]]:
    return len(word), [letter.rank for letter in word]


def flipped(word: Word) -> Word:
    return tuple(letter.flipped for letter in reversed(word))


def word_expr(word: Word) -> Expr:
    """The product of the letters, with diag(y_i)·𝟏 written as y."""
    parts: list[Expr] = []
    for before, letter, after in zip((None, *word), word, (*word[1:], None), strict=False):
        if letter.kind == "diagonal" and after and after.kind == "ones":
            parts.append(_column(letter))
        elif letter.kind == "diagonal" and before and before.kind == "ones":
            parts[-1] = Transpose(_column(letter))
        elif not (letter.kind == "ones" and letter.is_column and before and before.index):
            parts.append(letter.expr)
    return mul(*parts)


def _column(diagonal: Letter) -> Expr:
    assert isinstance(diagonal.expr, Call)
    column = diagonal.expr.args[0]
    assert isinstance(column, Stack)
    body = column.body
    if isinstance(body, Sym) and body.indices == (column.row,):
        return Sym(body.name, (), (column.shape[0], ONE))
    return column

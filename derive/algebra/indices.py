"""Whole-number names: sizes, free indices, and the dummy indices that sums are written in."""

from __future__ import annotations

from collections.abc import Collection
from itertools import count as levels
from typing import TYPE_CHECKING

from derive.algebra.field import Scalar
from derive.algebra.signs import NONNEGATIVE
from derive.core.expr import Call, Const, Expr, Name, Sum, Sym

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

Span = tuple[Scalar | None, Scalar | None]


class Indices:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.whole: set[Sym] = set()
        self.dummies: dict[Sym, Span] = {}
        self._by_span: dict[tuple[Span, int], Sym] = {}
        self.sizes: dict[Expr, Scalar] = {}
        self.counts: set[Expr] = set()

    def dummy(self, low: Scalar | None, high: Scalar | None, avoid: Collection[Sym]) -> Sym:
        """The first dummy for this span that is not in `avoid`, so equal sums get equal dummies."""
        taken = set(avoid).union(*(end.free for end in (low, high) if end is not None))
        for other in reversed(self.dummies):  # a dummy in use holds on to those in its limits
            if other in taken:
                taken.update(*(end.free for end in self.dummies[other] if end is not None))
        for level in levels():
            if (index := self._by_span.get(((low, high), level))) is None:
                index = Sym(Name("#", str(len(self.dummies))))
                self._by_span[(low, high), level] = index
                self.dummies[index] = (low, high)
                self.declare(index, low, high)
            if index not in taken:
                return index
        raise AssertionError

    def position(self, size: Scalar, avoid: Collection[Sym]) -> Sym:
        return self.dummy(self.algebra.field.one, size, avoid)

    def declare(self, index: Sym, low: Scalar | None, high: Scalar | None) -> None:
        self.whole.add(index)
        value = self.algebra.atom(index)
        gaps = [value - low] if low is not None else []
        self.algebra.signs.learn_index(value, gaps if high is None else [*gaps, high - value])

    def size(self, expr: Expr) -> Scalar:
        """A number of rows or columns, which is whole and at least 1."""
        value = self.algebra.scalar(expr)
        if self.sizes.get(expr) != value:
            self.sizes[expr] = value
            self.subscript(value)
            self.algebra.signs.learn(value - 1, NONNEGATIVE)
        return value

    def count(self, expr: Expr) -> None:
        """Note a whole number that may be 0."""
        self.subscript(value := self.algebra.scalar(expr))
        self.algebra.signs.learn(value, NONNEGATIVE)
        self.counts.add(expr)

    def is_size(self, expr: Expr) -> bool:
        return expr in self.sizes

    def subscript(self, value: Scalar) -> None:
        """Note that `value` counts something: in 2k + 1 or i − j, the names are whole numbers."""
        if value.is_polynomial:
            for powers, coefficient in value.terms:
                if len(powers) == 1 and powers[0][1] == 1 == coefficient.denominator:
                    atom = value.field.exprs[powers[0][0]]
                    if isinstance(atom, Sym):
                        self.whole.add(atom)

    def is_whole(self, value: Scalar) -> bool:
        if not value.is_polynomial or any(c.denominator != 1 for _, c in value.terms):
            return False
        return all(self._is_whole_atom(value.field.exprs[atom]) for atom in value.atoms)

    def _is_whole_atom(self, expr: Expr) -> bool:
        if isinstance(expr, Call) and expr.function == "abs":
            return self.is_whole(self.algebra.scalar(expr.args[0]))
        if isinstance(expr, Sum) and expr.high != Const("infinity"):
            return self.is_whole(self.algebra.scalar(expr.body))
        return expr in self.whole

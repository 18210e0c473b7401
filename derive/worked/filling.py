"""Putting numbers into a formula.

A value is a number, a column (one dimension, with an entry for each row of the data), or a small
matrix (two dimensions). Any part of a formula can have one, and is recognised by how it prints.
"""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from typing import Any

import numpy as np

from derive.core import expr as tree
from derive.core.expr import Expr
from derive.core.tree import children, map_children
from derive.render.lines import in_unicode
from derive.worked.numerals import MOST_DIGITS, cancelled, is_short, numeral, total
from numeric.generated.logistic import probability

LARGEST_MATRIX = 4
# An ill-conditioned matrix cancels in earnest, so its entries keep more digits than a total.
_KEPT = 1e-5
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "exp": np.exp, "log": np.log, "sqrt": np.sqrt, "abs": np.abs, "cos": np.cos, "tanh": np.tanh,
    "atanh": np.arctanh, "expit": probability, "det": np.linalg.det,
}  # fmt: skip


class UnboundError(LookupError):
    """A part of the formula has no value."""


@cache
def key_of(maths: Expr | str) -> str:
    """The same for a tree and for its LaTeX, whatever the spacing and the bold type."""
    text = re.sub(r"[\s{}]", "", in_unicode(maths))
    return "".join(unicodedata.normalize("NFKC", c) if ord(c) > 0xFFFF else c for c in text)


@dataclass(frozen=True)
class Known:
    """Values by `key_of`. With a `row`, a column outside a sum stands for its entry there."""

    values: Mapping[str, Any] = field(default_factory=dict)
    row: int | None = None

    def __contains__(self, expr: Expr) -> bool:
        return not isinstance(expr, tree.Num) and key_of(expr) in self.values

    def value(self, expr: Expr) -> Any:
        with np.errstate(all="ignore"):
            if expr not in self:
                found = self._computed(expr)
                return found[0, 0] if np.shape(found) == (1, 1) else found
        found = self.values[key_of(expr)]
        return found[self.row] if self.row is not None and np.ndim(found) == 1 else found

    def _computed(self, expr: Expr) -> Any:
        match expr:
            case tree.Num(number):
                return np.float64(number)
            case tree.Const("pi"):
                return np.float64(np.pi)
            case tree.Neg(arg):
                return -self.value(arg)
            case tree.Add(terms):
                return reduce(operator.add, map(self.value, terms))
            case tree.Mul(factors):
                return reduce(_times, map(self.value, self._runs(factors)))
            case tree.Div(top, bottom):
                return self.value(top) / self.value(bottom)
            case tree.Pow(base, exponent):
                return _power(self.value(base), self.value(exponent))
            case tree.Transpose(arg):
                return np.transpose(self.value(arg))
            case tree.Call(function, (arg,)) if function in _FUNCTIONS:
                return _FUNCTIONS[function](self.value(arg))
            case tree.Grid(rows):
                return np.array([[self.value(cell) for cell in row] for row in rows])
            case tree.Sum(tree.Sum() as inner):  # the cells of a table, as one column
                return self.value(inner)
            case tree.Sum(body) if np.ndim(terms := replace(self, row=None).value(body)) == 1:
                return total(terms)
        raise UnboundError(in_unicode(expr))

    def _runs(self, factors: tuple[Expr, ...]) -> Iterator[Expr]:
        """The factors, with neighbours joined where their product is known, as X′X is."""
        start = 0
        while start < len(factors):
            ends = range(len(factors), start + 1, -1)
            end = next((k for k in ends if tree.Mul(factors[start:k]) in self), start + 1)
            yield tree.mul(*factors[start:end])
            start = end

    def filled(self, expr: Expr, digits: int) -> Expr:
        """`expr` with a number for each known part and each sum. Other names stay."""
        if expr in self or isinstance(expr, tree.Sum):
            return as_tree(self.value(expr), digits)
        if isinstance(expr, tree.Mul):
            return tree.Mul(tuple(self.filled(run, digits) for run in self._runs(expr.factors)))
        if isinstance(expr, tree.Sym):
            return expr
        match found := map_children(expr, lambda part: self.filled(part, digits)):
            case tree.Div(tree.Neg(top), bottom):
                return tree.Neg(tree.Div(top, bottom))
        return found

    def parts(self, expr: Expr) -> Iterator[Any]:
        """The values that `filled` puts in."""
        if expr in self or isinstance(expr, tree.Sum):
            yield self.value(expr)
        elif not isinstance(expr, tree.Sym):
            inner = self._runs(expr.factors) if isinstance(expr, tree.Mul) else children(expr)
            for part in inner:
                yield from self.parts(part)

    def reproducing(self, expr: Expr, answer: Any, digits: int) -> Expr:
        """`expr` filled with enough digits that a calculator gets the answer from it."""
        slack = 10.0 ** (1 - digits) * np.abs(answer)
        for count in range(digits, MOST_DIGITS):
            shown = self.filled(expr, count)
            if not np.any(answer) or (np.abs(Known().value(shown) - answer) <= slack).all():
                return shown
        return self.filled(expr, MOST_DIGITS)


def as_tree(value: Any, digits: int) -> Expr:
    if np.ndim(value) == 0:
        return numeral(float(value), digits)
    if len(value) == value.shape[1]:  # An entry of a square is measured against the diagonal.
        sizes = np.sqrt(np.abs(value.diagonal()))
        value = cancelled(value, _KEPT * np.outer(sizes, sizes))
    return tree.Grid(tuple(tuple(numeral(cell, digits) for cell in row) for row in value.tolist()))


def is_exact(value: Any) -> bool:
    return all(map(is_short, np.ravel(value).tolist()))


def can_be_shown(value: Any) -> bool:
    is_small = np.ndim(value) != 1 and max(np.shape(value), default=0) <= LARGEST_MATRIX
    return is_small and bool(np.isfinite(value).all())


def _times(first: Any, second: Any) -> Any:
    if np.ndim(first) == np.ndim(second) == 2:
        return cancelled(first @ second, _KEPT * np.abs(first) @ np.abs(second))
    return first * second


def _power(base: Any, exponent: Any) -> Any:
    if np.ndim(base) < 2:
        return base**exponent
    try:
        return np.linalg.matrix_power(base, int(exponent))
    except np.linalg.LinAlgError:  # rounding has made it singular
        return np.full_like(base, np.nan)

"""Matrices and tables with a stated structure, which no amount of drawing would hit on."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from derive.core.expr import TWO, Expr, Filled, Mul, Pow, Relation, Sym, Transpose, Unit
from derive.core.tree import walk
from derive.prove.evaluator import matrices
from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.data import Data
from derive.prove.evaluator.matrices import Value, cells, inverse, product, transposed
from derive.prove.evaluator.scope import Bound


def restructured(data: Data, relation: Relation, bound: Bound) -> Iterator[Data]:
    """The data with one matrix rebuilt from its present entries to suit the fact."""
    scope = data.scope()
    for sym in dict.fromkeys(n for side in (relation.left, relation.right) for n in walk(side)):
        if isinstance(sym, Sym) and sym.shape and sym.name not in scope.glossary.definitions:
            keys, old = cells(scope.keys(sym, bound)), scope.value(sym, bound)
            for left, right in ((relation.left, relation.right), (relation.right, relation.left)):
                if relation.comparison != "=":
                    new = _definite(old) if relation.comparison != "!=" else None
                elif isinstance(left, Mul) and isinstance(unit := left.factors[-1], Unit):
                    matches = left.factors == (sym, unit) and sym not in walk(right)
                    column = scope.count(unit.position, bound) - 1
                    new = _with_column(old, column, scope.value(right, bound)) if matches else None
                else:
                    new = _rebuilt(sym, left, right, old, data.scatter(sym.name) + data.plan.seed)
                if new is not None:
                    yield data.changed(dict(zip(keys, cells(new), strict=True)))
                    break


def _definite(old: Value) -> Value | None:
    height, width = matrices.size_of(old)
    if height != width:
        return None
    return matrices.plus(product((transposed(old), old)), matrices.identity(width))


def _with_column(old: Value, column: int, new: Value) -> Value:
    pairs = zip(matrices.rows_of(old), cells(new), strict=False)
    return matrices.matrix([[*row[:column], x, *row[column + 1 :]] for row, x in pairs])


def _rebuilt(sym: Sym, left: Expr, right: Expr, old: Value, choice: int) -> Value | None:
    rows, (height, width) = matrices.rows_of(old), matrices.size_of(old)
    if left == Transpose(sym) and right == sym and height == width:
        return matrices.tabulate(height, width, lambda r, c: rows[min(r, c) - 1][max(r, c) - 1])
    if left in (Mul((sym, sym)), Pow(sym, TWO)) and right == sym and height > 1:
        # A projection on the first columns along the first rows: symmetric if the matrix was.
        rank = 1 + choice % (height - 1)
        onto, along = matrices.matrix([row[:rank] for row in rows]), matrices.matrix(rows[:rank])
        return product((onto, inverse(product((along, onto))), along))
    squares = (Mul((Transpose(sym), sym)), Mul((sym, Transpose(sym))))
    if left in squares and isinstance(right, Filled) and right.kind == "identity":
        # Cayley's transform of a skew matrix is a rational rotation.
        size = max(height, width)
        padded = matrices.tabulate(size, size, lambda r, c: rows[(r - 1) % height][(c - 1) % width])
        skew, unit = matrices.minus(padded, transposed(padded)), matrices.identity(size)
        turn = product((matrices.minus(unit, skew), inverse(matrices.plus(unit, skew))))
        flip = (-1) ** (choice % 2)
        return matrices.tabulate(
            height, width, lambda r, c: matrices.entry(turn, (r, c)) * (flip if r == 1 else 1)
        )
    return None


def uncorrelated_table(data: Data, keys: Sequence[Key]) -> Data:
    """A joint table of signs, in which each variable has mean 0 and variance 1 and no two covary.

    The columns are Walsh functions, which are not independent.
    """
    entries = [key for key in keys if key.kind == "outcome"]
    variables = dict.fromkeys((key.name, key.indices, key.part[2:]) for key in entries)
    rows = 1 << len(variables).bit_length()
    values = {key: fmpq(rows) for key in keys if key.kind == "outcomes"}
    for column, (name, indices, part) in enumerate(variables, 1):
        for row in range(rows):
            sign = (-1) ** (column & row).bit_count()
            values[Key(name, indices, ("outcome", row + 1, *part))] = fmpq(sign)
    return data.changed(values)

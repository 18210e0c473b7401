"""Building and multiplying matrices in normal form."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.algebra import sums
from derive.algebra.definiteness import of_closed_word
from derive.algebra.field import TOO_LARGE, Scalar
from derive.algebra.functions import delta
from derive.algebra.rewriting import Rules
from derive.algebra.signs import ANY, Signs
from derive.algebra.words import (
    Kind,
    Letter,
    Matrix,
    Terms,
    Word,
    accumulated,
    as_matrix,
    flipped,
    positions,
    word_expr,
    word_order,
)  # fmt: skip
from derive.core.context import Fact
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import ONE, Expr, Filled, Grid, Stack, Sym, Transpose, Unit, call
from derive.core.tree import free_symbols

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

MAX_WORD = 60
MAX_TERM_PAIRS = 20_000


class Matrices:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.field = algebra, algebra.field
        self.rules = Rules(self)
        self.inverses: dict[object, Matrix] = {}
        self.invertible: dict[object, tuple[Fact | None, Scalar]] = {}
        self.definite: dict[object, tuple[Signs, Fact | None]] = {}
        # The word behind each atom that is a 1×1 product or a trace.
        self.closed_words: dict[Expr, Word] = {}
        self.reductions: dict[Word, Terms] = {}
        self._letters: dict[Expr, Letter] = {}

    def letter(
        self, kind: Kind, expr: Expr, rows: Scalar, columns: Scalar, *, symmetric: bool = False,
        value: Scalar | None = None, index: Sym | None = None,
    ) -> Letter:  # fmt: skip
        if (known := self._letters.get(expr)) is None:
            rank, free = 2 * len(self._letters), frozenset(free_symbols(expr))
            known = other = Letter(kind, expr, rows, columns, rank, free, value, index)
            if not symmetric:
                other = Letter(kind, Transpose(expr), columns, rows, rank + 1, free, value)
            known.flipped, other.flipped = other, known
            self._letters[expr] = known
        return known

    def of_word(self, word: Word) -> Matrix:
        return Matrix(dict(self.reduce(word)), word[0].rows, word[-1].columns)

    def identity(self, size: Scalar) -> Matrix:
        if size.is_one or (places := positions(size)) is None:
            return Matrix({(): self.field.one}, size, size)
        units = [self.unit_letter(place, size) for place in places]
        return Matrix({(unit, unit.flipped): self.field.one for unit in units}, size, size)

    def ones(self, size: Scalar) -> Matrix:
        if (places := positions(size)) is not None:
            return sum((self.unit(k, size) for k in places), Matrix({}, size, self.field.one))
        expr = Filled("ones", (size.expr, ONE))
        return self.of_word((self.letter("ones", expr, size, self.field.one),))

    def unit(self, position: Scalar, size: Scalar) -> Matrix:
        if not self.algebra.signs.is_between(position, self.field.one, size):
            raise OutOfReachError("an index may fall outside its vector or matrix")
        if size.is_one:
            return as_matrix(size)
        if position.constant is None and (places := positions(size)) is not None:
            parts = (self.unit(k, size).scaled(delta(self.algebra, position - k)) for k in places)
            return sum(parts, Matrix({}, size, self.field.one))
        return self.of_word((self.unit_letter(position, size),))

    def unit_letter(self, position: Scalar, size: Scalar) -> Letter:
        expr = Unit(position.expr, size.expr)
        return self.letter("unit", expr, size, self.field.one, value=position)

    def diagonal_letter(self, entry: Scalar, index: Sym, size: Scalar) -> Letter:
        expr = call("diag", Stack(entry.expr, index, None, (size.expr, ONE)))
        return self.letter("diagonal", expr, size, size, symmetric=True, value=entry, index=index)

    def named(self, expr: Expr, rows: Scalar, columns: Scalar, kind: Kind = "matrix") -> Matrix:
        """A matrix that cannot be taken apart."""
        whole = self.of_word((self.letter(kind, expr, rows, columns),))
        return self.product(self.identity(rows), whole, self.identity(columns))

    def block_selectors(self, sizes: list[Scalar]) -> list[Matrix]:
        """For a vector cut into parts of these sizes, the matrices that put each part in place."""
        total, offset, selectors = sum(sizes, self.field.zero), self.field.zero, []
        if len(sizes) == 1:
            return [self.identity(total)]
        known = len(self._letters)
        for number, size in enumerate(sizes):
            selector = Matrix({}, total, size)
            for place in positions(size) or ():
                part = self.transpose(self.unit(place, size))
                selector += self.product(self.unit(offset + place, total), part)
            if not selector.terms:
                kinds = [Filled("zeros", (other.expr, size.expr)) for other in sizes]
                kinds[number] = Filled("identity", (size.expr, size.expr))
                selector = self.named(Grid(tuple((cell,) for cell in kinds)), total, size)
            selectors.append(selector)
            offset += size
        if len(self._letters) > known and positions(total) is None:
            self._relate_selectors(selectors)
        return selectors

    def _relate_selectors(self, selectors: list[Matrix]) -> None:
        covered = -self.identity(selectors[0].rows)
        for first in selectors:
            covered += self.product(first, self.transpose(first))
            for second in selectors:
                inner = self.product(self.transpose(first), second)
                self.rules.add(inner - self.identity(first.columns) if first is second else inner)
        self.rules.add(covered)

    def product(self, *factors: Matrix) -> Matrix:
        """Neighbours that multiply to 1×1 are a scalar, wherever they stand."""
        scale, runs = self.field.one, []
        for factor in factors:
            runs.append(factor)
            while runs:
                if runs[-1].is_scalar:
                    scale *= runs.pop().scalar
                elif len(runs) > 1 and runs[-2].columns == runs[-1].rows:
                    runs[-2:] = [self._times(*runs[-2:])]
                else:
                    break
        if len(runs) > 1:
            raise ShapeError("The shapes do not conform: the factors of a product do not fit.")
        return runs[0].scaled(scale) if runs else as_matrix(scale)

    def _times(self, left: Matrix, right: Matrix) -> Matrix:
        if len(left.terms) * len(right.terms) > MAX_TERM_PAIRS:
            raise OutOfReachError(TOO_LARGE)
        terms: Terms = {}
        for first, a in left.terms.items():
            for second, b in right.terms.items():
                accumulated(terms, self.reduce(first + second), a * b)
        return Matrix(terms, left.rows, right.columns)

    def transpose(self, matrix: Matrix) -> Matrix:
        return self.reduced(self.flipped_as_written(matrix))

    def flipped_as_written(self, matrix: Matrix) -> Matrix:
        terms: Terms = {}
        for word, coefficient in matrix.terms.items():  # A and A′ flip alike once A is symmetric
            accumulated(terms, {flipped(word): coefficient})
        return Matrix(terms, matrix.columns, matrix.rows)

    def entry(self, matrix: Matrix, row: Scalar, column: Scalar) -> Scalar:
        left, right = self.unit(row, matrix.rows), self.unit(column, matrix.columns)
        return self.product(self.transpose(left), matrix, right).scalar

    def reduced(self, matrix: Matrix) -> Matrix:
        return Matrix(self._reduced_terms(matrix.terms), matrix.rows, matrix.columns)

    def _reduced_terms(self, terms: Terms) -> Terms:
        total: Terms = {}
        for word, coefficient in terms.items():
            accumulated(total, self.reduce(word), coefficient)
        return total

    def reduce(self, word: Word) -> Terms:
        if (known := self.reductions.get(word)) is None:
            self.field.budget.check()
            if len(word) > MAX_WORD:
                raise OutOfReachError(TOO_LARGE)
            step = self._rewritten(word)
            known = {word: self.field.one} if step is None else self._reduced_terms(step)
            self.reductions[word] = known
        return known

    def _rewritten(self, word: Word) -> Terms | None:
        def spliced(start: int, stop: int, middle: Terms) -> Terms:
            return {word[:start] + part + word[stop:]: c for part, c in middle.items()}

        for start in range(len(word) - 1):
            if (middle := self._merged(word[start], word[start + 1])) is not None:
                return spliced(start, start + 2, middle)
        if found := self.rules.match(word):
            return self.rules.applied(word, *found)
        for start in (k for k, letter in enumerate(word) if letter.is_row):
            for stop in (k + 1 for k in range(start, len(word)) if word[k].is_column):
                return spliced(start, stop, {(): self._closed(word[start:stop])})
        return None

    def _merged(self, left: Letter, right: Letter) -> Terms | None:
        algebra = self.algebra
        match left.kind, right.kind:
            case "diagonal", "diagonal":
                index = algebra.indices.position(left.rows, left.free | right.free)
                place = algebra.atom(index)
                entry = self.entry_of(left, place) * self.entry_of(right, place)
                return sums.diagonal(algebra, entry, index, left.rows).terms
            case "diagonal", "unit":
                assert right.value is not None
                return {(right,): self.entry_of(left, right.value)}
            case "diagonal", "ones":
                column = sums.rejoined_column(algebra, left)
                return column.terms if column else None
            case "unit" | "ones", "diagonal":
                terms = self._merged(right, left.flipped)
                return None if terms is None else {flipped(w): c for w, c in terms.items()}
            case "unit" | "ones", "unit" | "ones" if left.is_row:
                if left.value is not None and right.value is not None:
                    return {(): delta(algebra, left.value - right.value)}
                return {(): left.columns if left.kind == right.kind else self.field.one}
        return None

    def entry_of(self, diagonal: Letter, position: Scalar) -> Scalar:
        assert diagonal.value is not None and diagonal.index is not None
        return self.algebra.at(diagonal.value, diagonal.index, position)

    def _closed(self, word: Word) -> Scalar:
        """The scalar that a row, some matrices and a column multiply to."""
        if len(word) == 3 and word[1].kind == "diagonal":
            return self._diagonal_sum(word[1])
        if tables := [k for k, letter in enumerate(word) if letter.kind == "table"]:
            return self._through_table(word, tables[0])
        word = min(word, flipped(word), key=word_order)
        return self._closed_atom(word_expr(word), word)

    def _closed_atom(self, expr: Expr, word: Word) -> Scalar:
        self.closed_words[expr] = word
        return self.algebra.atom(expr)

    def signs_of_closed(self, expr: Expr) -> Signs:
        word = self.closed_words.get(expr)
        return ANY if word is None else of_closed_word(self.algebra, word)

    def _diagonal_sum(self, diagonal: Letter) -> Scalar:
        assert diagonal.value is not None and diagonal.index is not None
        return sums.scalar_total(self.algebra, diagonal.value, diagonal.index)

    def _through_table(self, word: Word, place: int) -> Scalar:
        """a′Tb as ΣΣ a_r T_rc b_c, when T is known only by its entries."""
        algebra, table = self.algebra, word[place]
        taken = frozenset().union(*(letter.free for letter in word))
        row = algebra.indices.position(table.rows, taken)
        column = algebra.indices.position(table.columns, taken | {row})
        left = self.of_word((*word[:place], self.unit_letter(algebra.atom(row), table.rows)))
        unit = self.unit_letter(algebra.atom(column), table.columns)
        right = self.of_word((unit.flipped, *word[place + 1 :]))
        stack, at = table.expr, (row, column)
        if isinstance(stack, Transpose):
            stack, at = stack.arg, (column, row)
        assert isinstance(stack, Stack) and stack.column is not None
        entry = algebra.substituted(stack.body, {stack.row: at[0], stack.column: at[1]})
        term = left.scalar * entry * right.scalar
        return sums.scalar_total(algebra, sums.scalar_total(algebra, term, column), row)

    def trace(self, matrix: Matrix) -> Scalar:
        parts = (c * self._trace(word, matrix.rows) for word, c in matrix.terms.items())
        return sum(parts, self.field.zero)

    def _trace(self, word: Word, size: Scalar) -> Scalar:
        if not word:
            return size
        turns = [word[k:] + word[:k] for k in range(len(word))]
        if closed := [turn for turn in turns if turn[0].is_row]:
            return self.of_word(closed[0]).scalar
        if len(word) == 1 and word[0].kind == "diagonal":
            return self._diagonal_sum(word[0])
        if any(letter.kind == "table" for letter in word):
            index = self.algebra.indices.position(size, self.of_word(word).free)
            place = self.algebra.atom(index)
            entry = self.entry(self.of_word(word), place, place)
            return sums.scalar_total(self.algebra, entry, index)
        least = _least_turn(word)
        for turn in turns:
            turned = self.of_word(turn)
            if all(word_order(_least_turn(other)) < word_order(least) for other in turned.terms):
                return self.trace(turned)
        return self._closed_atom(call("tr", word_expr(least)), least)


def _least_turn(word: Word) -> Word:
    """A trace is unchanged by turning its word round or flipping it."""
    turns = [side[k:] + side[:k] for side in (word, flipped(word)) for k in range(len(word))]
    return min(turns, key=word_order, default=word)

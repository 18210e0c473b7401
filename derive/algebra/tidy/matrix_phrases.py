"""Writing a matrix normal form with its common factors outside and its parts named."""

from collections.abc import Iterator
from functools import cached_property, reduce

from derive.algebra.field import Scalar
from derive.algebra.tidy.scalar_phrases import ScalarPhrases
from derive.algebra.tidy.spelling import length, scaled, summed
from derive.algebra.words import Letter, Matrix, Word, flipped, word_order
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    Add,
    Expr,
    Filled,
    Mul,
    Neg,
    Pow,
    Stack,
    Sym,
    Transpose,
    call,
    mul,
)  # fmt: skip
from derive.core.tree import free_symbols


class MatrixPhrases(ScalarPhrases):
    @cached_property
    def _named(self) -> list[tuple[Sym, Matrix]]:
        return list(self.names.matrices())

    def of(self, matrix: Matrix) -> Expr:
        if matrix.is_scalar:
            return self.scalar(matrix.scalar)
        return min(self._forms(matrix), key=length) if matrix.terms else matrix.expr

    def _forms(self, matrix: Matrix) -> Iterator[Expr]:
        for name, value in self._named:
            if value.terms.keys() == matrix.terms.keys() and value.rows == matrix.rows:
                scale = matrix.terms[value.leading] / value.terms[value.leading]
                if value.scaled(scale).key == matrix.key:
                    yield scaled(self.scalar(scale), name)
        words = sorted(matrix.terms, key=lambda word: (self._shown_length(word), word_order(word)))
        if words[0] == () and len(words) > 1 and not matrix.terms[()].is_one:
            words = [*words[1:], ()]  # X′X + λI, but I − H
        if len(words) > 1 and not (common := self._common_scalar(matrix)).is_one:
            yield scaled(self.scalar(common), self.of(matrix.scaled(common**-1)))
        yield from self._entry_by_entry(matrix)
        if len(words) > 1:
            yield from self._with_common_ends(matrix)
        identity = Filled("identity", (matrix.rows.expr, matrix.columns.expr))
        yield summed([
            scaled(self.scalar(matrix.terms[word]), self.word(word) if word else identity)
            for word in words
        ])  # fmt: skip

    def _shown_length(self, word: Word) -> float:
        return length(self.word(word)) if word else 0

    def _common_scalar(self, matrix: Matrix) -> Scalar:
        values = list(matrix.terms.values())
        top, bottom = (
            reduce(lambda a, b: a.gcd(b), polys)
            for polys in ([v.num for v in values], [v.den for v in values])
        )
        common = self.field.quotient(top, bottom)
        leads = [(value / common).terms[0][1] for value in values]
        content = min(map(abs, leads))
        whole = all((lead / content).denominator == 1 for lead in leads) and content > 1
        return common * (content if whole else 1) * (-1 if all(lead < 0 for lead in leads) else 1)

    def _with_common_ends(self, matrix: Matrix) -> Iterator[Expr]:
        words = list(matrix.terms)
        if all(words) and len({word[0] for word in words}) == 1:
            first = words[0][0]
            rest = {word[1:]: c for word, c in matrix.terms.items()}
            if first.kind != "diagonal" and not first.is_row:
                yield self._times(
                    self.word((first,)), self.of(Matrix(rest, first.columns, matrix.columns))
                )
        if all(words) and len({word[-1] for word in words}) == 1:
            last = words[0][-1]
            rest = {word[:-1]: c for word, c in matrix.terms.items()}
            cut = 2 if last.is_column and len({word[-2:] for word in words}) == 1 else 1
            if cut == 2 and len(words[0]) > 1:
                rest = {word[:-2]: c for word, c in matrix.terms.items()}
            if not last.is_column or cut == 2:
                end = words[0][-cut:]
                yield self._times(self.of(Matrix(rest, matrix.rows, end[0].rows)), self.word(end))

    def _times(self, left: Expr, right: Expr) -> Expr:
        """A product with its scalars and sign in front."""
        if isinstance(left, Neg) or isinstance(right, Neg):
            return (
                scaled(left, right)
                if not isinstance(right, Neg)
                else scaled(MINUS_ONE, self._times(left, right.arg))
            )
        if isinstance(right, Mul) and self.algebra.value(right.factors[0]).is_scalar:
            return mul(right.factors[0], self._times(left, mul(*right.factors[1:])))
        return mul(left, right)

    def _entry_by_entry(self, matrix: Matrix) -> Iterator[Expr]:
        """A diagonal matrix or a plain column, from a formula for its entries."""
        column = matrix.columns.is_one
        kinds = {tuple(letter.kind for letter in word) for word in matrix.terms}
        if kinds <= ({("ones",), ("diagonal", "ones")} if column else {(), ("diagonal",)}):
            if kinds - {(), ("ones",)}:
                index = self.algebra.indices.position(matrix.rows, matrix.free)
                place = self.algebra.atom(index)
                entry = self.algebra.matrices.entry(
                    matrix, place, self.field.one if column else place
                )
                vector = self._vector(self.scalar(entry), index, matrix.rows.expr)
                yield vector if column else call("diag", vector)

    def _vector(self, entry: Expr, index: Sym, size: Expr) -> Expr:
        """The column of these entries: y − p for y_i − p_i."""
        match entry:
            case Sym(name, (at,), None) if at == index:
                return Sym(name, (), (size, ONE))
            case Neg(arg):
                return Neg(self._vector(arg, index, size))
            case Add(terms):
                return Add(tuple(self._vector(term, index, size) for term in terms))
            case Mul((*front, last)) if index not in free_symbols(mul(*front)):
                return mul(*front, self._vector(last, index, size))
        if index not in free_symbols(entry):
            return scaled(entry, Filled("ones", (size, ONE)))
        return Stack(entry, index, None, (size, ONE))

    def word(self, word: Word) -> Expr:
        if not word:
            return ONE
        known: list[tuple[Expr, Word]] = [
            (name, value.leading) for name, value in self._named if self._is_word(value)
        ]
        known += [(Transpose(name), flipped(part)) for name, part in known]
        for name, part in sorted(known, key=lambda pair: -len(pair[1])):
            for start in range(len(word) - len(part) + 1):
                if word[start : start + len(part)] == part:
                    before, after = word[:start], word[start + len(part) :]
                    # diag(y)·𝟏 is one vector, and must not be cut in two.
                    if not self._cuts_a_vector(before, part) and not self._cuts_a_vector(
                        part, after
                    ):
                        return mul(*self._some(before), name, *self._some(after))
        for start in range(len(word) - 1):
            pair = word[start : start + 2]
            if self._cuts_a_vector(pair[:1], pair[1:]):
                upright = pair if pair[1].is_column else flipped(pair)
                one = Matrix({upright: self.field.one}, upright[0].rows, self.field.one)
                vector = next(self._entry_by_entry(one))
                middle = vector if upright is pair else Transpose(vector)
                return mul(*self._some(word[:start]), middle, *self._some(word[start + 2 :]))
        return mul(*map(self._letter, word))

    def _some(self, word: Word) -> list[Expr]:
        return [self.word(word)] if word else []

    def _is_word(self, matrix: Matrix) -> bool:
        return (
            len(matrix.terms) == 1 and bool(matrix.leading) and matrix.terms[matrix.leading].is_one
        )

    def _cuts_a_vector(self, left: Word, right: Word) -> bool:
        return bool(left and right) and {left[-1].kind, right[0].kind} == {"diagonal", "ones"}

    def _letter(self, letter: Letter) -> Expr:
        if letter.inverts:
            return Pow(self.of(letter.inverts), MINUS_ONE)
        if letter.kind == "diagonal":
            one = Matrix({(letter,): self.field.one}, letter.rows, letter.rows)
            return next(self._entry_by_entry(one))
        return letter.expr

"""The sign of a symmetric matrix's quadratic form: positive definite, semidefinite, or unknown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.algebra.inverses import is_known_invertible, note_invertible
from derive.algebra.signs import ANY, NEGATIVE, NONNEGATIVE, NULL, POSITIVE, Signs, plus, times
from derive.algebra.words import Matrix, Terms, Word, accumulated, flipped
from derive.core.context import Fact

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra


def note_definite(algebra: Algebra, matrix: Matrix, signs: Signs, source: Fact | None) -> None:
    algebra.matrices.definite[matrix.key] = (signs, source)
    algebra.matrices.definite[(-matrix).key] = (times(signs, NEGATIVE), source)
    if 0 not in signs:
        note_invertible(algebra, matrix, source)


def definiteness(algebra: Algebra, matrix: Matrix) -> Signs:
    """The signs that v′Av can have for v ≠ 0; `ANY` if A may not be symmetric."""
    matrices = algebra.matrices
    if matrix.is_scalar:
        return algebra.signs.of(matrix.scalar)
    if matrix.rows != matrix.columns:
        return ANY
    if matrix.key in matrices.definite:
        signs, source = matrices.definite[matrix.key]
        algebra.signs.used.update([source] if source else [])
        return signs
    signs = _by_terms(algebra, matrix)
    if signs == ANY and len(matrix.terms) < 10 and matrices.transpose(matrix).key == matrix.key:
        square = matrices.product(matrix, matrix)  # a multiple of a projection has A² = cA
        if matrix.leading in square.terms:
            scale = square.terms[matrix.leading] / matrix.terms[matrix.leading]
            if square.key == matrix.scaled(scale).key and algebra.signs.is_nonzero(scale):
                signs = algebra.signs.of(scale) | NULL
    if len(signs) == 2 and 0 in signs and is_known_invertible(algebra, matrix):
        return signs - NULL
    return signs


def flanked(algebra: Algebra, flank: Matrix, middle: Signs) -> Signs:
    """The signs of B′AB, for the flank B and the signs of A."""
    if 0 not in middle:
        gram = algebra.matrices.product(algebra.matrices.transpose(flank), flank)
        if gram.is_scalar:
            return middle if algebra.signs.is_nonzero(gram.scalar) else middle | NULL
        if is_known_invertible(algebra, gram):
            return middle
    return middle | NULL


def of_closed_word(algebra: Algebra, word: Word) -> Signs:
    """The signs of v′Av, or of tr(B′AB)."""
    if (parts := _mirrored(word)) is None or len(word) == 1:
        return ANY
    size = parts[0][0].rows
    return _of_letters(algebra, Matrix({parts[1]: algebra.field.one}, size, size)) | NULL


def _mirrored(word: Word) -> tuple[Word, Word] | None:
    """The flank B and the middle A of a word B′AB, where A is one letter or none."""
    half = len(word) // 2
    flank, middle = word[len(word) - half :], word[half : len(word) - half]
    return (flank, middle) if word[:half] == flipped(flank) else None


def _by_terms(algebra: Algebra, matrix: Matrix) -> Signs:
    """Each term must read the same both ways, B′AB. Terms with one flank B are taken together."""
    middles: dict[Word, Terms] = {}
    total = NULL
    for word, coefficient in matrix.terms.items():
        if (parts := _mirrored(word)) is None:
            return ANY
        accumulated(middles.setdefault(parts[0], {}), {parts[1]: coefficient})
    for flank, terms in middles.items():
        size = flank[0].rows if flank else matrix.rows
        signs = _of_letters(algebra, Matrix(terms, size, size))
        total = plus(
            total, flanked(algebra, algebra.matrices.of_word(flank), signs) if flank else signs
        )
    return total


def _of_letters(algebra: Algebra, matrix: Matrix) -> Signs:
    """For a sum of single letters."""
    matrices, total = algebra.matrices, NULL
    diagonal = {w: c for w, c in matrix.terms.items() if not w or w[0].kind == "diagonal"}
    if diagonal:
        part = Matrix(diagonal, matrix.rows, matrix.rows)
        if not part.is_scalar:
            place = algebra.atom(algebra.indices.position(matrix.rows, part.free))
            total = algebra.signs.of(matrices.entry(part, place, place))
        else:
            total = algebra.signs.of(part.scalar)
    for word, coefficient in matrix.terms.items():
        if word not in diagonal:
            alone = Matrix({word: algebra.field.one}, matrix.rows, matrix.rows)
            if word[0].inverts:
                signs = definiteness(algebra, word[0].inverts) - NULL
            else:
                signs = definiteness(algebra, alone) if alone.key in matrices.definite else ANY
            total = plus(total, times(signs, algebra.signs.of(coefficient)))
    return total if total <= NONNEGATIVE or not total & POSITIVE else ANY

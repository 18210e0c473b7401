"""Inverses and determinants of matrices in normal form."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.algebra import sums
from derive.algebra.field import Scalar, UndefinedError
from derive.algebra.functions import power
from derive.algebra.words import Letter, Matrix, Word, as_matrix, positions
from derive.core.context import Fact
from derive.core.expr import MINUS_ONE, ONE, Pow, Product, Sym, call

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra


def note_invertible(algebra: Algebra, matrix: Matrix, source: Fact | None = None) -> None:
    if matrix.terms and not matrix.is_scalar:
        for version in (matrix, algebra.matrices.transpose(matrix)):
            scale, monic = _monic(version)
            algebra.matrices.invertible.setdefault(monic.key, (source, scale))


def is_known_invertible(algebra: Algebra, matrix: Matrix) -> bool:
    if not matrix.terms:
        return False
    if set(matrix.terms) == {()}:
        return algebra.signs.is_nonzero(matrix.terms[()])
    scale, monic = _monic(matrix)
    if monic.key not in algebra.matrices.invertible:
        return False
    if source := algebra.matrices.invertible[monic.key][0]:
        algebra.signs.used.add(source)
    return algebra.signs.is_nonzero(scale / algebra.matrices.invertible[monic.key][1])


def inverse(algebra: Algebra, matrix: Matrix) -> Matrix:
    if not matrix.terms:
        raise UndefinedError("a matrix of zeros is inverted")
    if matrix.is_scalar:
        return as_matrix(matrix.scalar**-1)
    if (entries := _written_out(algebra, matrix)) is not None:
        return _adjugate(algebra, entries).scaled(_laplace(algebra, entries) ** -1)
    if (found := _diagonal_entry(algebra, matrix)) is not None:
        return sums.diagonal(algebra, found[0] ** -1, found[1], matrix.rows)
    scale, monic = _monic(matrix)
    return _inverse_of_monic(algebra, monic).scaled(scale**-1)


def _inverse_of_monic(algebra: Algebra, matrix: Matrix) -> Matrix:
    matrices = algebra.matrices
    if halves := _square_halves(algebra, matrix):
        return matrices.product(inverse(algebra, halves[1]), inverse(algebra, halves[0]))
    if (letter := _only_letter(matrix)) and letter.inverts:
        return letter.inverts
    if update := _rank_one_updates(algebra, matrix):
        result = inverse(algebra, update[0])
        for column, row in update[1]:  # Sherman–Morrison
            pivot = matrices.product(row, result, column).scalar + 1
            result -= matrices.product(result, column, row, result).scaled(pivot**-1)
        return result
    if matrix.key not in matrices.inverses:
        _name_inverse(algebra, matrix)
    return matrices.reduced(matrices.inverses[matrix.key])


def _name_inverse(algebra: Algebra, matrix: Matrix) -> None:
    matrices, size = algebra.matrices, matrix.rows
    transposed = matrices.transpose(matrix)
    symmetric = transposed.key == matrix.key
    letter = matrices.letter(
        "inverse", Pow(matrix.expr, MINUS_ONE), size, size, symmetric=symmetric
    )
    letter.inverts, letter.flipped.inverts = matrix, transposed
    scale, monic = _monic(transposed)
    matrices.inverses[monic.key] = Matrix({(letter.flipped,): scale}, size, size)
    named = matrices.inverses[matrix.key] = Matrix({(letter,): algebra.field.one}, size, size)
    for order in ((named, matrix), (matrix, named)):
        matrices.rules.add(matrices.product(*order) - matrices.identity(size))


def determinant(algebra: Algebra, matrix: Matrix) -> Scalar:
    matrices = algebra.matrices
    if not matrix.terms or matrix.is_scalar:
        return matrix.terms.get((), algebra.field.zero)
    if (entries := _written_out(algebra, matrix)) is not None:
        return _laplace(algebra, entries)
    if (found := _diagonal_entry(algebra, matrix)) is not None:
        return algebra.scalar(Product(found[0].expr, found[1], ONE, matrix.rows.expr))
    if halves := _square_halves(algebra, matrix):
        return determinant(algebra, halves[0]) * determinant(algebra, halves[1])
    if update := _rank_one_updates(algebra, matrix):
        base, result = update[0], determinant(algebra, update[0])
        for column, row in update[1]:  # the matrix determinant lemma
            result *= matrices.product(row, inverse(algebra, base), column).scalar + 1
            base += matrices.product(column, row)
        return result
    if len(matrix.terms) == 1 and not (split := _monic(matrix))[0].is_one:
        return power(algebra, split[0], matrix.rows) * determinant(algebra, split[1])
    if (letter := _only_letter(matrix)) and letter.inverts:
        return determinant(algebra, letter.inverts) ** -1
    of_transpose = call("det", matrices.transpose(matrix).expr)
    known = algebra.field.has_atom(of_transpose)
    return algebra.atom(of_transpose if known else call("det", matrix.expr))


def _monic(matrix: Matrix) -> tuple[Scalar, Matrix]:
    scale = matrix.terms[matrix.leading]
    return scale, matrix.scaled(scale**-1)


def _only_letter(matrix: Matrix) -> Letter | None:
    return matrix.leading[0] if len(matrix.terms) == 1 == len(matrix.leading) else None


def _square_halves(algebra: Algebra, matrix: Matrix) -> tuple[Matrix, Matrix] | None:
    """Two square matrices whose product is this single word."""
    if len(matrix.terms) == 1:
        ((word, scale),) = matrix.terms.items()
        for cut in range(1, len(word)):
            if word[cut].rows == matrix.rows:
                of_word = algebra.matrices.of_word
                return of_word(word[:cut]).scaled(scale), of_word(word[cut:])
    return None


def _diagonal_entry(algebra: Algebra, matrix: Matrix) -> tuple[Scalar, Sym] | None:
    if any(len(word) > 1 or (word and word[0].kind != "diagonal") for word in matrix.terms):
        return None
    index = algebra.indices.position(matrix.rows, matrix.free)
    place = algebra.atom(index)
    return algebra.matrices.entry(matrix, place, place), index


def _rank_one_updates(
    algebra: Algebra, matrix: Matrix
) -> tuple[Matrix, list[tuple[Matrix, Matrix]]] | None:
    """The matrix as one known to be invertible, plus columns times rows."""
    rows: dict[Word, Matrix] = {}
    rest = {}
    for word, coefficient in matrix.terms.items():
        cut = next((k + 1 for k, letter in enumerate(word) if letter.is_column), None)
        if cut is None:
            rest[word] = coefficient
        else:
            row = algebra.matrices.of_word(word[cut:]).scaled(coefficient)
            rows[word[:cut]] = rows[word[:cut]] + row if word[:cut] in rows else row
    base = Matrix(rest, matrix.rows, matrix.columns)
    if not rows or not is_known_invertible(algebra, base):
        return None
    return base, [(algebra.matrices.of_word(column), row) for column, row in rows.items()]


def _written_out(algebra: Algebra, matrix: Matrix) -> list[list[Scalar]] | None:
    if (places := positions(matrix.rows)) is None:
        return None
    return [[algebra.matrices.entry(matrix, row, column) for column in places] for row in places]


def _cofactor(algebra: Algebra, entries: list[list[Scalar]], row: int, column: int) -> Scalar:
    minor = [line[:column] + line[column + 1 :] for k, line in enumerate(entries) if k != row]
    return -_laplace(algebra, minor) if (row + column) % 2 else _laplace(algebra, minor)


def _laplace(algebra: Algebra, entries: list[list[Scalar]]) -> Scalar:
    if not entries:
        return algebra.field.one
    terms = (cell * _cofactor(algebra, entries, 0, k) for k, cell in enumerate(entries[0]) if cell)
    return sum(terms, algebra.field.zero)


def _adjugate(algebra: Algebra, entries: list[list[Scalar]]) -> Matrix:
    size = algebra.field.number(len(entries))
    units = [algebra.matrices.unit_letter(place, size) for place in positions(size) or ()]
    cofactors: dict[Word, Scalar] = {
        (right, left.flipped): _cofactor(algebra, entries, row, column)
        for row, left in enumerate(units)
        for column, right in enumerate(units)
    }
    return algebra.matrices.reduced(Matrix(cofactors, size, size))

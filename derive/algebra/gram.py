"""New coordinates in which Cauchy–Schwarz and Pythagoras are plain to see.

The sums Σf_i g_i in a polynomial are inner products of a few vectors. Gram–Schmidt writes each
vector as a combination of orthogonal ones, so every inner product is a polynomial in the weights,
which are free, and the squared lengths, which are not negative.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from derive.algebra import sums
from derive.algebra.field import Atom, Scalar
from derive.algebra.signs import ANY, NONNEGATIVE, Signs
from derive.algebra.words import Matrix, as_matrix
from derive.core.expr import Call, Sym

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

MAX_VECTORS = 6
InnerProduct = Callable[[Matrix, Matrix], Scalar]


def in_orthogonal_coordinates(algebra: Algebra, poly: Scalar) -> Iterator[Scalar]:
    """`poly` in the coordinates of its own vectors, after 𝟏, and after one row and 𝟏."""
    columns, draws = _column_spaces(algebra, poly), _random_space(algebra, poly)
    tried = {poly}
    for lead in (1, 2, 0):
        coordinates = _Coordinates(algebra)
        for vectors, inner in columns:
            first = _fixed_vectors(algebra, poly, vectors[0].rows)[::-1][:lead][::-1]
            rest = [vector for vector in vectors if all(vector.key != v.key for v in first)]
            coordinates.orthogonalise((first + rest)[:MAX_VECTORS], inner)
        coordinates.orthogonalise(*draws)
        if (moved := poly.replaced(coordinates.images)) not in tried:
            tried.add(moved)
            yield moved


class _Coordinates:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.images: dict[Atom, Scalar] = {}
        self._unknowns: list[Atom] = []

    def orthogonalise(self, vectors: list[Matrix], inner: InnerProduct) -> None:
        """Each vector kept gets weights on the earlier directions, and one direction of its own."""
        kept: list[tuple[Matrix, list[Scalar]]] = []
        lengths: list[Scalar] = []
        for vector in vectors:
            before = dict(self.images)
            weights: list[Scalar] = []
            for (other, its), length in zip(kept, lengths, strict=True):
                shared = self._combined(weights, its, lengths)
                weight = self._weight(inner(other, vector), shared, length)
                if weight is None:
                    self.images = before
                    break
                weights.append(weight)
            else:
                rest = inner(vector, vector) - self._combined(weights, weights, lengths)
                rest = rest.replaced(self.images)
                length = self._unknown(NONNEGATIVE)
                solved = self._solve(rest - length) or self._solve(rest - length, but=length)
                lengths.append(length if solved else rest)
                kept.append((vector, weights))

    def _combined(self, left: list[Scalar], right: list[Scalar], lengths: list[Scalar]) -> Scalar:
        terms = (a * b * length for a, b, length in zip(left, right, lengths, strict=False))
        return sum(terms, self.algebra.field.zero)

    def _weight(self, product: Scalar, shared: Scalar, length: Scalar) -> Scalar | None:
        rest, length = (product - shared).replaced(self.images), length.replaced(self.images)
        if length.is_zero:
            return length
        quotient = rest / length
        if quotient.is_polynomial:
            return quotient
        weight = self._unknown(ANY)
        if self._solve(rest - weight * length):
            return weight
        return quotient if self.algebra.signs.is_positive(length) else None

    def _unknown(self, signs: Signs) -> Scalar:
        unknown = self.algebra.signs.slack(signs, 100 + len(self._unknowns))
        self._unknowns.extend(unknown.atoms)
        return unknown

    def _solve(self, zero: Scalar, but: Scalar | None = None) -> bool:
        """Solve for a sum. With `but`, solve for any coordinate but that one instead."""
        for atom in reversed(zero.atoms):
            is_sum = not isinstance(zero.field.exprs[atom], Sym)
            if is_sum if but is None else atom in self._unknowns and atom not in but.atoms:
                solution = zero.solved_for(atom)
                if solution and self.algebra.signs.is_nonzero(solution[0]):
                    image = {atom: solution[1]}
                    self.images = {a: v.replaced(image) for a, v in self.images.items()} | image
                    return True
        return False


def _square_root(algebra: Algebra, value: Scalar) -> tuple[Scalar, Scalar] | None:
    """`value` as a weight that is not negative, times a square."""
    weight, root = algebra.field.one, algebra.field.one
    for factor, power in algebra.field.factors(value)[1]:
        weight, root = weight * factor ** (power % 2), root * factor ** (power // 2)
    return (weight, root) if algebra.signs.is_nonnegative(weight) else None


def _column_spaces(algebra: Algebra, poly: Scalar) -> list[tuple[list[Matrix], InnerProduct]]:
    matrices = algebra.matrices
    spaces: dict[object, tuple[Matrix, dict[object, Matrix]]] = {}

    def add(metric: Matrix, vector: Matrix) -> None:
        if vector.terms:
            spaces.setdefault(metric.key, (metric, {}))[1].setdefault(vector.key, vector)

    def inner_with(metric: Matrix) -> InnerProduct:
        return lambda a, b: matrices.product(matrices.transpose(a), metric, b).scalar

    for expr in (algebra.field.exprs[atom] for atom in poly.atoms):
        word = matrices.closed_words.get(expr, ())
        for cut in range(1, len(word)) if word and word[0].is_row else ():
            for half in (
                matrices.of_word(word[cut:]),
                matrices.transpose(matrices.of_word(word[:cut])),
            ):
                metric = matrices.identity(half.rows)
                if set(inner_with(metric)(half, half).atoms) <= set(poly.atoms):
                    add(metric, half)
        if (found := sums.opened(algebra, expr, poly.free)) and (
            split := _square_root(algebra, found[0])
        ):
            index = found[1]
            low, size = algebra.indices.dummies[index]
            if size is not None and low is not None and low.is_one:
                entries = matrices.unit(algebra.atom(index), size).scaled(split[1])
                add(
                    sums.diagonal(algebra, split[0], index, size),
                    sums.total(algebra, entries, index),
                )
    # A projection is a longer word than what it projects, and has to come before it.
    return [
        (sorted(vectors.values(), key=lambda vector: -len(vector.leading)), inner_with(metric))
        for metric, vectors in spaces.values()
    ]


def _fixed_vectors(algebra: Algebra, poly: Scalar, size: Scalar) -> list[Matrix]:
    """The unit vector of a row that `poly` mentions, if there is one, and 𝟏."""
    exprs = (algebra.field.exprs[atom] for atom in poly.atoms)
    rows = [algebra.scalar(at) for expr in exprs if isinstance(expr, Sym) for at in expr.indices]
    inside = [row for row in rows if algebra.signs.is_between(row, algebra.field.one, size)]
    return [*(algebra.matrices.unit(row, size) for row in inside[:1]), algebra.matrices.ones(size)]


def _random_space(algebra: Algebra, poly: Scalar) -> tuple[list[Matrix], InnerProduct]:
    roots = [algebra.field.one]
    for expr in (algebra.field.exprs[atom] for atom in poly.atoms):
        if isinstance(expr, Call) and expr.function == "E" and not algebra.constrained:
            split = _square_root(algebra, algebra.scalar(expr.args[0]))
            if split and split[0].is_one:
                roots.append(split[1])
    vectors = [as_matrix(root) for root in roots]
    return vectors[:MAX_VECTORS], lambda a, b: algebra.moments.scalar_mean(a.scalar * b.scalar)

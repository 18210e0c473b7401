"""New coordinates in which Cauchy–Schwarz and Pythagoras are plain to see.

The sums Σf_i g_i in a polynomial are inner products of a few vectors. Gram–Schmidt writes each
vector as a combination of orthogonal ones, so every inner product is a polynomial in the weights,
which are free, and the squared lengths, which are not negative.
"""

from __future__ import annotations

from collections.abc import Callable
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


def in_orthogonal_coordinates(algebra: Algebra, poly: Scalar) -> Scalar | None:
    coordinates = _Coordinates(algebra)
    for vectors, inner in [*_column_spaces(algebra, poly), *_random_space(algebra, poly)]:
        coordinates.orthogonalise(vectors[:MAX_VECTORS], inner)
    return poly.replaced(coordinates.images) if coordinates.images else None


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
                lengths.append(length if self._solve(rest - length) else rest)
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

    def _solve(self, zero: Scalar) -> bool:
        for atom in reversed(zero.atoms):
            if atom not in self._unknowns and not isinstance(zero.field.exprs[atom], Sym):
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
    return [
        (_ordered(algebra, poly, metric.rows, [*vectors.values()]), inner_with(metric))
        for metric, vectors in spaces.values()
    ]


def _ordered(algebra: Algebra, poly: Scalar, size: Scalar, vectors: list[Matrix]) -> list[Matrix]:
    """Single rows first, then 𝟏, then each projection before what it projects."""
    matrices = algebra.matrices
    rows = sorted({at for sym in poly.free for at in sym.indices}, key=repr)
    places = [algebra.scalar(at) for at in rows]
    units = [
        matrices.unit(place, size)
        for place in places[:1]
        if algebra.signs.is_between(place, algebra.field.one, size)
    ]
    first = [*units, matrices.ones(size)]
    rest = [
        vector for vector in vectors if vector.terms and all(vector.key != v.key for v in first)
    ]
    if any(letter.kind == "unit" for vector in rest for word in vector.terms for letter in word):
        return sorted(first + rest, key=lambda vector: -len(vector.leading) * (vector not in first))
    return first + sorted(rest, key=lambda vector: -len(vector.leading))


def _random_space(algebra: Algebra, poly: Scalar) -> list[tuple[list[Matrix], InnerProduct]]:
    roots = [algebra.field.one]
    for expr in (algebra.field.exprs[atom] for atom in poly.atoms):
        if isinstance(expr, Call) and expr.function == "E" and not algebra.constrained:
            split = _square_root(algebra, algebra.scalar(expr.args[0]))
            if split and split[0].is_one:
                roots.append(split[1])
    vectors = [as_matrix(root) for root in roots]
    return [(vectors, lambda a, b: algebra.moments.scalar_mean(a.scalar * b.scalar))]

"""Sums of scalars and matrices over an index.

Every sum is brought to run from 1, and split into basis functions of its index. Each of those is
summed in closed form (a delta, a polynomial, a geometric series, a matrix product) or is an atom.
"""

from __future__ import annotations

from fractions import Fraction
from math import comb
from typing import TYPE_CHECKING

from flint import fmpq_poly

from derive.algebra import series
from derive.algebra.field import TOO_LARGE, Scalar
from derive.algebra.splitting import separated
from derive.algebra.words import Letter, Matrix, Word, as_matrix, flipped, positions
from derive.core.errors import OutOfReachError
from derive.core.expr import (
    ONE,
    ZERO,
    Call,
    Const,
    Expr,
    Pow,
    Relation,
    Stack,
    Sum,
    Sym,
    call,
)
from derive.core.tree import free_symbols

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

MAX_TERMS_WRITTEN_OUT = 120
MAX_WEIGHT_DEGREE = 6


def total(algebra: Algebra, body: Matrix, index: Sym) -> Matrix:
    """Σ `body` over the whole span of the dummy `index`."""
    low, high = algebra.indices.dummies[index]
    assert low is not None and high is not None
    if (gap := (high - low).integer) is not None and gap < MAX_TERMS_WRITTEN_OUT:
        return _written_out(algebra, body, index, low - 1, gap + 1)
    if low.is_one and high in algebra.indices.sizes.values():
        return _by_basis(algebra, body, index)  # over all k + 1 columns, it may be a product
    return _from_one(algebra, body, index)


def _from_one(algebra: Algebra, body: Matrix, index: Sym) -> Matrix:
    """As the difference of two sums from 1, with the terms past n or short of it written out."""
    low, high = algebra.indices.dummies[index]
    assert low is not None and high is not None
    ends = [(high, high.constant_term), (low - 1, (low - 1).constant_term)]
    if not all(algebra.signs.is_nonnegative(end - extra) for end, extra in ends):
        if not all(algebra.signs.is_nonnegative(end) for end, _ in ends):
            return _by_basis(algebra, body, index)
        ends = [(end, Fraction(0)) for end, _ in ends]
    upper, lower = (_up_to(algebra, body, index, end - extra, int(extra)) for end, extra in ends)
    return upper - lower


def scalar_total(algebra: Algebra, body: Scalar, index: Sym) -> Scalar:
    return total(algebra, as_matrix(body), index).scalar


def diagonal(algebra: Algebra, entry: Scalar, index: Sym, size: Scalar) -> Matrix:
    """The diagonal matrix with `entry` at position `index`."""
    unit = algebra.matrices.unit(algebra.atom(index), size)
    place = algebra.matrices.product(unit, algebra.matrices.transpose(unit))
    return total(algebra, place.scaled(entry), index)


def rejoined_column(algebra: Algebra, letter: Letter) -> Matrix | None:
    """diag(f_i·v_i)·𝟏 as diag(f_i)·v, if v is a product of matrices."""
    assert letter.value is not None and letter.index is not None
    columns, loops, _ = _entries_in(algebra, letter.value, letter.index)
    if len(columns) != 1 or loops:
        return None
    unit = algebra.matrices.unit(algebra.atom(letter.index), letter.rows)
    return total(algebra, unit.scaled(letter.value), letter.index)


def opened(algebra: Algebra, atom: Expr, avoid: frozenset[Sym]) -> tuple[Scalar, Sym] | None:
    """The summand and a fresh dummy, if the atom is a finite sum."""
    if not isinstance(atom, Sum) or atom.high == Const("infinity"):
        return None
    low, high = algebra.scalar(atom.low), algebra.scalar(atom.high)
    index = algebra.indices.dummy(low, high, avoid | free_symbols(atom))
    return algebra.substituted(atom.body, {atom.index: index}), index


def infinite_total(algebra: Algebra, body: Scalar, index: Sym, low: Scalar) -> Scalar | None:
    """The sum to infinity, if it is made of geometric series."""
    parts = [(c, _geometric(algebra, basis, index)) for c, basis in _split(algebra, body, index)]
    result = algebra.field.zero
    for constant, found in parts:
        if found is None:
            return None
        algebra.facts.require(Relation(call("abs", found[0].expr), "<", ONE))
        result -= constant * algebra.at(found[1], index, low)
    return result


def _split(algebra: Algebra, value: Scalar, index: Sym) -> list[tuple[Scalar, Scalar]]:
    return separated(value, lambda atom: index in algebra.field.free[atom])


def _written_out(algebra: Algebra, body: Matrix, index: Sym, after: Scalar, count: int) -> Matrix:
    """The `count` terms that follow `after`; for a negative count, minus those that lead to it."""
    if abs(count) > MAX_TERMS_WRITTEN_OUT:
        raise OutOfReachError(TOO_LARGE)
    result = Matrix({}, body.rows, body.columns)
    for step in range(1, count + 1):
        result += algebra.matrix_at(body, index, after + step)
    for step in range(-count):
        result -= algebra.matrix_at(body, index, after - step)
    return result


def _up_to(algebra: Algebra, body: Matrix, index: Sym, base: Scalar, extra: int) -> Matrix:
    """The sum from 1 to `base` + `extra`."""
    if base.is_zero and extra > MAX_TERMS_WRITTEN_OUT:
        base, extra = base + extra, 0
    result = _written_out(algebra, body, index, base, extra)
    if base.is_zero:
        return result
    if algebra.indices.dummies[index] != (algebra.field.one, base):
        fresh = algebra.indices.position(base, body.free - {index})
        body, index = algebra.matrix_at(body, index, algebra.atom(fresh)), fresh
    return result + _by_basis(algebra, body, index)


def _by_basis(algebra: Algebra, body: Matrix, index: Sym) -> Matrix:
    result = Matrix({}, body.rows, body.columns)
    for word, coefficient in body.terms.items():
        for constant, basis in _split(algebra, coefficient, index):
            key = (basis, word, index, body.rows)
            if key not in algebra.totals:
                term = Matrix({word: basis}, body.rows, body.columns)
                algebra.totals[key] = _basis_total(algebra, term, index)
            result += algebra.totals[key].scaled(constant)
    return result


def _basis_total(algebra: Algebra, term: Matrix, index: Sym) -> Matrix:
    ((word, basis),) = term.terms.items()
    if (chosen := _chosen_by_delta(algebra, basis, index)) is not None:
        return algebra.matrix_at(term, index, chosen)
    low, high = algebra.indices.dummies[index]
    first = algebra.indices.dummy(low, high, term.free - {index})
    if first != index:
        return _by_basis(algebra, algebra.matrix_at(term, index, algebra.atom(first)), first)
    if any(index in letter.free for letter in word):
        return _word_total(algebra, term, index)
    return Matrix({word: algebra.field.one}, term.rows, term.columns).scaled(
        _scalar_basis_total(algebra, basis, index)
    )


def _chosen_by_delta(algebra: Algebra, basis: Scalar, index: Sym) -> Scalar | None:
    """The one value of the index that a delta in the summand lets through."""
    low, high = algebra.indices.dummies[index]
    assert low is not None and high is not None
    for atom in basis.numerator.atoms_with(index):
        expr = algebra.field.exprs[atom]
        if not (isinstance(expr, Call) and expr.function == "delta"):
            continue
        solution = algebra.scalar(expr.args[0]).solved_for(algebra.atom(index).atoms[0])
        if (
            solution is None
            or index in solution[1].free
            or not algebra.indices.is_whole(solution[1])
        ):
            continue
        chosen = solution[1]
        if chosen.constant is not None and algebra.signs.is_nonnegative(chosen - low):
            if isinstance(high.as_atom, Sym) and high.as_atom not in algebra.indices.dummies:
                algebra.facts.require(Relation(high.expr, ">=", chosen.expr))
        if algebra.signs.is_between(chosen, low, high):
            return chosen
    return None


def _scalar_basis_total(algebra: Algebra, basis: Scalar, index: Sym) -> Scalar:
    low, high = algebra.indices.dummies[index]
    assert low is not None and high is not None
    place = algebra.atom(index)
    if basis.is_polynomial and set(basis.atoms) <= set(place.atoms):
        degree = max(basis.coefficients(place.atoms[0]))
        return _power_sum(high, degree) - _power_sum(low - 1, degree)
    if found := _geometric(algebra, basis, index):
        algebra.facts.require(Relation(found[0].expr, "!=", ONE))
        return algebra.at(found[1], index, high + 1) - algebra.at(found[1], index, low)
    columns, loops, weight = _entries_in(algebra, basis, index)
    if len(columns) + 2 * len(loops) in (1, 2) and _spans(algebra, index, (columns + loops)[0]):
        matrices, middle = algebra.matrices, diagonal(algebra, weight, index, high)
        if loops:
            return matrices.trace(matrices.product(matrices.of_word(loops[0]), middle))
        left, right = [*map(matrices.of_word, columns), matrices.ones(high)][:2]
        return matrices.product(matrices.transpose(left), middle, right).scalar
    if high.constant is None and high.constant_term and high in algebra.indices.sizes.values():
        if low.is_one and algebra.signs.is_nonnegative(high - high.constant_term):
            return _from_one(algebra, as_matrix(basis), index).scalar
    if (known := series.yule_walker_sum(algebra, basis, index)) is not None:
        return known
    if (shifted := _without_shift(algebra, basis, index)) is not None:
        return shifted
    if (by_lags := _along_diagonals(algebra, basis, index)) is not None:
        return by_lags
    atom = algebra.atom(Sum(basis.expr, index, low.expr, high.expr))
    return _in_first_order_met(algebra, atom, basis, index)


def _power_sum(high: Scalar, degree: int) -> Scalar:
    """1^degree + … + high^degree, by Faulhaber's formula, up to a constant."""
    result = high.field.zero
    for c in reversed(fmpq_poly.bernoulli_poly(degree + 1).coeffs()):
        result = result * (high + 1) + Fraction(int(c.p), int(c.q))
    return result / (degree + 1)


def _geometric(algebra: Algebra, basis: Scalar, index: Sym) -> tuple[Scalar, Scalar] | None:
    """For the summand kᵐrᵏ, the ratio r, and a function of k that grows by the summand."""
    place = algebra.atom(index)
    degree = max(basis.numerator.coefficients(place.atoms[0]))
    powers = basis / place**degree
    if degree > MAX_WEIGHT_DEGREE or (ratio := _ratio(algebra, powers, index)) is None:
        return None
    weights: list[Scalar] = []  # wₘ solves r·wₘ(k + 1) − wₘ(k) = kᵐ
    for m in range(degree + 1):
        lower = sum((weight * comb(m, j) for j, weight in enumerate(weights)), place.field.zero)
        weights.append((place**m - ratio * lower) / (ratio - 1))
    return ratio, weights[-1] * powers


def _ratio(algebra: Algebra, basis: Scalar, index: Sym) -> Scalar | None:
    """The common ratio, if the summand is geometric."""
    atoms = [algebra.field.exprs[atom] for atom in basis.atoms]
    if not atoms or any(index in sym.indices for sym in basis.free):
        return None
    if not all(isinstance(a, Pow) or (isinstance(a, Call) and a.function == "exp") for a in atoms):
        return None
    ratio = algebra.at(basis, index, algebra.atom(index) + 1) / basis
    return None if index in ratio.free or ratio.is_one else ratio


def _without_shift(algebra: Algebra, basis: Scalar, index: Sym) -> Scalar | None:
    """Σx_{i−1} as Σx_i and its end terms."""
    place = algebra.atom(index)
    subscripts = {at for sym in basis.free for at in sym.indices if index in free_symbols(at)}
    offsets = []
    for subscript in map(algebra.scalar, subscripts):
        slope = (algebra.at(subscript, index, place + 1) - subscript).integer
        if slope in (1, -1) and subscript.constant_term.denominator == 1:
            offsets.append(slope * int(subscript.constant_term))
    shift = min(offsets, default=0)
    if not shift or index in algebra.shifting:
        return None
    low, high = algebra.indices.dummies[index]
    assert low is not None and high is not None
    algebra.shifting.add(index)
    try:
        moved = as_matrix(algebra.at(basis, index, place - shift))
        ends = _written_out(algebra, as_matrix(basis), index, high, -shift)
        starts = _written_out(algebra, as_matrix(basis), index, low - 1, -shift)
        return (_by_basis(algebra, moved, index) - ends + starts).scalar
    finally:
        algebra.shifting.discard(index)


def _along_diagonals(algebra: Algebra, basis: Scalar, index: Sym) -> Scalar | None:
    """ΣᵢΣⱼ f(i − j) over a square, as n f(0) + Σₖ (n − k)(f(k) + f(−k))."""
    span, one = algebra.indices.dummies[index], algebra.field.one
    found = basis.as_atom and opened(algebra, basis.as_atom, basis.free | {index})
    if not found or span[0] != one or algebra.indices.dummies[found[1]] != span:
        return None
    (summand, other), count, indices = found, span[1], algebra.indices
    assert count is not None

    def at_lag(lag: Scalar) -> Scalar:
        return algebra.substituted(summand.expr, {index: lag.expr, other: ZERO})

    # Indices with no limits, so that nothing is simplified that holds only inside the square.
    row = indices.dummy(None, None, summand.free)
    column = indices.dummy(None, None, summand.free | {row})
    anywhere = algebra.substituted(summand.expr, {index: row, other: column})
    if anywhere != at_lag(algebra.scalar(row - column)):
        return None
    lag = algebra.atom(step := indices.position(count - 1, summand.free))
    pairs = (count - lag) * (at_lag(lag) + at_lag(-lag))
    return count * at_lag(algebra.field.zero) + scalar_total(algebra, pairs, step)


def _in_first_order_met(algebra: Algebra, atom: Scalar, basis: Scalar, index: Sym) -> Scalar:
    """Of the two orders of a double sum, keep whichever was met first."""
    inner = [a for a in basis.atoms_with(index) if isinstance(algebra.field.exprs[a], Sum)]
    if algebra.swapping or len(inner) != 1 or atom.as_atom is None:
        return atom
    rest, nested = basis / algebra.field.generator(inner[0]), algebra.field.exprs[inner[0]]
    found = None if inner[0] in rest.atoms else opened(algebra, nested, basis.free | {index})
    if found is None:
        return atom
    (summand, other), one = found, algebra.field.one
    (low, high), inner_span = algebra.indices.dummies[index], algebra.indices.dummies[other]
    outer, term = index, summand * rest
    if inner_span == (one, algebra.atom(index)) and low == one:  # a triangle: j ≤ i
        assert high is not None
        moved = algebra.indices.position(high, term.free | {index})
        term, other = algebra.at(term, other, algebra.atom(moved)), moved
        outer = algebra.indices.dummy(algebra.atom(moved), high, term.free)
        term = algebra.at(term, index, algebra.atom(outer))
    elif any(end is None or index in end.free for end in inner_span):
        return atom
    kept, algebra.totals, algebra.swapping = algebra.totals, {}, True
    try:
        swapped = scalar_total(algebra, scalar_total(algebra, term, outer), other)
    finally:
        algebra.totals, algebra.swapping = kept, False
    mine = atom.atoms[0]
    if (solution := (swapped - atom).solved_for(mine)) is None or solution[0].constant is None:
        return atom
    newer = [algebra.field.exprs[a] for a in solution[1].atoms if a > mine]
    return atom if any(_is_double_sum(algebra, expr) for expr in newer) else solution[1]


def _is_double_sum(algebra: Algebra, expr: Expr) -> bool:
    if not isinstance(expr, Sum):
        return False
    body = algebra.scalar(expr.body)
    return any(isinstance(algebra.field.exprs[a], Sum) for a in body.atoms_with(expr.index))


def _is_unit_at(letter: Letter, index: Sym) -> bool:
    return letter.kind == "unit" and letter.value is not None and letter.value.as_atom == index


def _spans(algebra: Algebra, index: Sym, word: Word) -> bool:
    return algebra.indices.dummies[index] == (algebra.field.one, word[0].rows)


def _entries_in(
    algebra: Algebra, basis: Scalar, index: Sym
) -> tuple[list[Word], list[Word], Scalar]:
    """A summand as entries v_i of columns, diagonal entries A_ii, and what is left."""
    columns: list[Word] = []
    loops: list[Word] = []
    for atom, power in basis.terms[0][0] if len(basis.terms) == 1 else ():
        word = algebra.matrices.closed_words.get(algebra.field.exprs[atom], ())
        uses = [letter for letter in word if index in letter.free]
        if not uses or not all(_is_unit_at(letter, index) for letter in uses):
            continue
        word = word if _is_unit_at(word[0], index) else flipped(word)
        if _spans(algebra, index, word[1:]):
            found, part = (loops, word[1:-1]) if len(uses) == 2 else (columns, word[1:])
            found.extend([part] * power)
            basis /= algebra.field.generator(atom) ** power
    return columns, loops, basis


def _word_total(algebra: Algebra, term: Matrix, index: Sym) -> Matrix:
    """Σ f_i·A e_i e_i′ B is A diag(f) B, and Σ f_i·A e_i is A diag(f) 𝟏."""
    ((word, basis),) = term.terms.items()
    matrices = algebra.matrices
    places = [k for k, letter in enumerate(word) if index in letter.free]
    unit = word[places[0]] if word[places[0]].is_column else word[places[0]].flipped
    if not all(_is_unit_at(word[k], index) for k in places) or not _spans(algebra, index, (unit,)):
        return _by_entries(algebra, term, index)
    size, before, after = unit.rows, word[: places[0]], word[places[-1] + 1 :]
    if len(places) == 2:
        middle = matrices.identity(size)
        if not basis.is_one:
            middle = matrices.of_word((matrices.diagonal_letter(basis, index, size),))
    else:
        columns, loops, weight = _entries_in(algebra, basis, index)
        joined = len(columns) == 1 and not loops
        column = matrices.of_word(columns[0]) if joined else matrices.ones(size)
        middle = matrices.product(
            diagonal(algebra, weight if joined else basis, index, size), column
        )
        middle = middle if word[places[0]].is_column else matrices.transpose(middle)
    terms = {before + part + after: c for part, c in middle.terms.items()}
    return matrices.reduced(Matrix(terms, term.rows, term.columns))


def _by_entries(algebra: Algebra, term: Matrix, index: Sym) -> Matrix:
    """A sum of matrices that is no product is known only by its entries."""
    matrices, taken = algebra.matrices, term.free | {index}
    row = algebra.indices.position(term.rows, taken)
    column = algebra.indices.position(term.columns, taken | {row})
    at = [algebra.field.one if size.is_one else algebra.atom(dummy)
          for dummy, size in ((row, term.rows), (column, term.columns))]  # fmt: skip
    entry = scalar_total(algebra, matrices.entry(term, *at), index)
    return tabulated(algebra, entry, row, column)


def tabulated(algebra: Algebra, entry: Scalar, row: Sym, column: Sym) -> Matrix:
    """The matrix with `entry` at the position given by two dummies."""
    matrices = algebra.matrices
    rows, columns = algebra.indices.dummies[row][1], algebra.indices.dummies[column][1]
    assert rows is not None and columns is not None
    unit = matrices.transpose(matrices.unit(algebra.atom(column), columns))
    place = matrices.product(matrices.unit(algebra.atom(row), rows), unit)
    result = Matrix({}, rows, columns)
    for constant, basis in separated(entry, lambda a: bool({row, column} & algebra.field.free[a])):
        inner = total(algebra, place.scaled(basis), column)
        letters = [letter for word in inner.terms for letter in word if letter.kind != "unit"]
        if positions(rows) is None and any(row in letter.free for letter in letters):
            first = algebra.indices.position(rows, basis.free - {row, column})
            second = algebra.indices.position(columns, basis.free - {row, column} | {first})
            body = algebra.substituted(basis.expr, {row: first, column: second})
            table = Stack(body.expr, first, second, (rows.expr, columns.expr))
            result += _table(algebra, table, rows, columns).scaled(constant)
        else:
            result += total(algebra, inner, row).scaled(constant)
    return result


def _table(algebra: Algebra, table: Stack, rows: Scalar, columns: Scalar) -> Matrix:
    assert table.column is not None
    swapped: dict[Expr, Expr] = {table.row: table.column, table.column: table.row}
    symmetric = rows == columns and algebra.substituted(table.body, swapped).expr == table.body
    letter = algebra.matrices.letter("table", table, rows, columns, symmetric=symmetric)
    return algebra.matrices.of_word((letter,))

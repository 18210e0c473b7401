"""Expectations.

A sum under E is opened, one dummy at a time, until a product of single rows is left. The mean of
that product is a sum, over the ways to partition it, of joint cumulants; rows are independent, so
a cumulant across rows is zero unless the rows are the same. What is out of reach stays an atom.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING

from derive.algebra import series, sums
from derive.algebra.field import TOO_LARGE, Atom, Scalar
from derive.algebra.functions import delta
from derive.algebra.splitting import separated
from derive.algebra.unfolding import unfolded
from derive.algebra.words import Matrix
from derive.core.context import (
    Autoregression,
    IndependentRows,
    JointLaw,
    Law,
    RandomVector,
    variables_of,
)
from derive.core.errors import OutOfReachError
from derive.core.expr import (
    ONE,
    Entry,
    Expr,
    Name,
    Pow,
    Sum,
    Sym,
    as_expr,
    call,
    is_moment,
    mul,
)  # fmt: skip
from derive.core.tree import bound_indices, children, names

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

MAX_ROWS_MULTIPLIED = 8
Block = tuple[int, ...]


def _blocks_with_first(members: Block) -> Iterator[tuple[Block, Block]]:
    """Every subset that holds the first member, with what it leaves."""
    for size in range(len(members)):
        for others in combinations(members[1:], size):
            yield (members[0], *others), tuple(m for m in members[1:] if m not in others)


class Moments:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra, self.field = algebra, algebra.field
        self._laws = {name: law for law in algebra.context.laws for name in variables_of(law)}
        self._draws: dict[Atom, frozenset[tuple[Sym, bool]]] = {}
        self._means: dict[Scalar, Scalar] = {}

    def mean(self, value: Matrix) -> Matrix:
        if not any(self._draws_in(letter.expr) for word in value.terms for letter in word):
            means = {word: self.scalar_mean(c) for word, c in value.terms.items()}
            return Matrix({w: c for w, c in means.items() if c}, value.rows, value.columns)
        algebra = self.algebra
        row = algebra.indices.position(value.rows, value.free)
        column = algebra.indices.position(value.columns, value.free | {row})
        at = [size if size.is_one else algebra.atom(dummy)
              for dummy, size in ((row, value.rows), (column, value.columns))]  # fmt: skip
        entry = self.scalar_mean(algebra.matrices.entry(value, *at))
        return sums.tabulated(algebra, entry, row, column)

    def covariance(self, left: Matrix, right: Matrix) -> Matrix:
        matrices = self.algebra.matrices
        turned = matrices.transpose(right - self.mean(right))
        return self.mean(matrices.product(left - self.mean(left), turned))

    def scalar_mean(self, value: Scalar) -> Scalar:
        total = self.field.zero
        for constant, basis in separated(value, self.is_random):
            if basis not in self._means:
                self._means[basis] = self._basis_mean(basis)
            total += constant * self._means[basis]
        return total

    def parameters(self) -> set[Name]:
        """The names on which the laws depend."""
        parts: list[Expr] = []
        for law in self._laws.values():
            if isinstance(law, IndependentRows):
                parts += [*law.means, *(moment for _, moment in law.central)]
            elif isinstance(law, RandomVector):
                parts += [law.mean, law.covariance]
            elif isinstance(law, Autoregression):
                parts += [law.variance, *law.coefficients, law.coefficient or ONE]
        context = self.algebra.context
        parts += [fact.relation.left - fact.relation.right for fact in context.facts]
        return set().union(*(names(unfolded(part, context)) for part in parts))

    def is_random(self, atom: Atom) -> bool:
        return bool(self._draws_of(atom))

    def _draws_of(self, atom: Atom) -> frozenset[tuple[Sym, bool]]:
        if atom not in self._draws:
            self._draws[atom] = self._draws_in(self.field.exprs[atom])
        return self._draws[atom]

    def _draws_in(self, expr: Expr, single: bool = True) -> frozenset[tuple[Sym, bool]]:
        """The random symbols outside any E, each with whether it names one row."""
        if is_moment(expr):
            return frozenset()
        single = single and not bound_indices(expr)
        inner = frozenset().union(*(self._draws_in(part, single) for part in children(expr)))
        if isinstance(expr, Sym) and (law := self._laws.get(expr.name)):
            if not isinstance(law, JointLaw):
                subscripts = 0 if isinstance(law, IndependentRows) and law.index is None else 1
                if not expr.shape and len(expr.indices) != subscripts:
                    return inner  # another thing of the same name, such as a new point x
            return inner | {(expr, single and not expr.shape)}
        return inner

    def _basis_mean(self, basis: Scalar) -> Scalar:
        if basis.is_one:
            return basis
        for atom in basis.numerator.atoms:
            if self.is_random(atom) and (found := self._opened(atom, basis.free)):
                if not basis.is_polynomial or len(basis.terms) > 1:
                    break
                rest = basis / self.field.generator(atom)
                return sums.scalar_total(self.algebra, self.scalar_mean(found[0] * rest), found[1])
        by_law: dict[Law, list[tuple[Scalar, int]]] = {}
        constant, factors = self.field.factors(basis)
        result = self.field.number(constant)
        for factor, power in factors:
            draws = {draw for atom in factor.atoms for draw in self._draws_of(atom)}
            laws = {self._laws[sym.name] for sym, _ in draws}
            if len(laws) > 1 or not all(single for _, single in draws):
                return self._unknown(basis)
            if laws:
                by_law.setdefault(laws.pop(), []).append((factor, power))
            else:
                result *= factor**power
        for law, parts in by_law.items():
            result *= self._mean_under(law, parts)
        return result

    def _opened(self, atom: Atom, avoid: frozenset[Sym]) -> tuple[Scalar, Sym] | None:
        """A random sum, 1×1 product or trace as a sum over one of its random rows."""
        algebra, matrices, expr = self.algebra, self.algebra.matrices, self.field.exprs[atom]
        if isinstance(expr, Sum) and self._draws_in(expr.high - expr.low):
            return None  # a random number of terms
        word = matrices.closed_words.get(expr, ())
        for place, letter in enumerate(word):
            if letter.kind == "diagonal" and self._draws_in(letter.expr):
                index = algebra.indices.position(letter.rows, avoid)
                unit = matrices.unit_letter(algebra.atom(index), letter.rows)
                cut = matrices.of_word((*word[:place], unit, unit.flipped, *word[place + 1 :]))
                return matrices.trace(cut) * matrices.entry_of(letter, algebra.atom(index)), index
        return sums.opened(algebra, expr, avoid)

    def _unknown(self, value: Scalar) -> Scalar:
        return self.algebra.atom(call("E", value.expr))

    def _mean_under(self, law: Law, factors: list[tuple[Scalar, int]]) -> Scalar:
        whole = self.field.one
        for factor, power in factors:
            whole *= factor**power
        if isinstance(law, IndependentRows):
            rows: dict[tuple[Expr, ...], Scalar] = {}
            for factor, power in factors:
                at = {sym.indices for atom in factor.atoms for sym, _ in self._draws_of(atom)}
                if len(at) > 1:
                    return self._unknown(whole)
                row = at.pop()
                rows[row] = rows.get(row, self.field.one) * factor**power
            return self._mean_of_rows(law, list(rows.items()))
        atoms = [factor.as_atom if power > 0 else None for factor, power in factors]
        draws = [a for a, (_, k) in zip(atoms, factors, strict=True) for _ in range(k)]
        terms = [draw for draw in draws if isinstance(draw, Sym)]
        if isinstance(law, JointLaw) or not all(isinstance(atom, Sym) for atom in atoms):
            return self._unknown(whole)
        if len(terms) > 2 and not (isinstance(law, RandomVector) and law.normal):
            return self._unknown(whole)
        return self._from_cumulants(
            len(terms), lambda b: self._cumulant(law, [terms[k] for k in b])
        )

    def _cumulant(self, law: RandomVector | Autoregression, terms: list[Sym]) -> Scalar:
        if isinstance(law, Autoregression):
            return series.covariance(self.algebra, law, *terms) if terms[1:] else self.field.zero
        if len(terms) > 2:
            return self.field.zero
        source = law.covariance if terms[1:] else law.mean
        return self.algebra.scalar(Entry(source, tuple(term.indices[0] for term in terms)))

    def _from_cumulants(self, count: int, cumulant: Callable[[Block], Scalar]) -> Scalar:
        if count > MAX_ROWS_MULTIPLIED:
            raise OutOfReachError(TOO_LARGE)
        cumulant = cache(cumulant)

        @cache
        def moment(members: Block) -> Scalar:
            total = self.field.zero if members else self.field.one
            for block, rest in _blocks_with_first(members):
                if cumulant(block):
                    total += cumulant(block) * moment(rest)
            return total

        return moment(tuple(range(count)))

    def _mean_of_rows(
        self, law: IndependentRows, rows: list[tuple[tuple[Expr, ...], Scalar]]
    ) -> Scalar:
        algebra = self.algebra

        @cache
        def raw(block: Block, home: int) -> Scalar:
            product, row = self.field.one, rows[home][0]
            for at, value in (rows[member] for member in block):
                moves: dict[Expr, Expr] = {Sym(name, at): Sym(name, row) for name in law.columns}
                product *= value if at == row else algebra.substituted(value.expr, moves)
            return self._row_mean(law, product, row)

        @cache
        def within_row(block: Block, home: int) -> Scalar:
            total = raw(block, home)
            for part, rest in _blocks_with_first(block):
                if rest:
                    total -= within_row(part, home) * raw(rest, home)
            return total

        def cumulant(block: Block) -> Scalar:
            same = self.field.one
            for member in block[1:]:
                same *= delta(algebra, algebra.scalar(rows[member][0][0] - rows[block[0]][0][0]))
            return same * within_row(block, block[0]) if same else same

        return self._from_cumulants(len(rows), cumulant)

    def _row_mean(self, law: IndependentRows, value: Scalar, row: tuple[Expr, ...]) -> Scalar:
        """E of a function of one row."""
        algebra, total = self.algebra, self.field.zero
        columns = [Sym(name, row) for name in law.columns]
        means = [self._in_row(law, mean, row) for mean in law.means]
        if law.family == "bernoulli" and len(columns) == 1:
            failure, success = (
                algebra.substituted(value.expr, {columns[0]: as_expr(k)}) for k in (0, 1)
            )
            return failure + (success - failure) * means[0]
        atoms = [self.field.atom(column).atoms[0] for column in columns]
        shifts = {a: self.field.generator(a) + m for a, m in zip(atoms, means, strict=True)}
        for constant, basis in separated(value, self.is_random):
            if basis.is_polynomial and set(basis.atoms) <= set(atoms):
                for powers, factor in (centred := basis.replaced(shifts)).collected(atoms).items():
                    orders = tuple(dict(powers).get(atom, 0) for atom in atoms)
                    total += (
                        constant * factor / centred.denominator * self._central(law, orders, row)
                    )
                continue
            if row and law.identical and not any(law.index in self._free(m) for m in law.means):
                moves: dict[Expr, Expr] = {c: Sym(c.name, (ONE,)) for c in columns}
                basis = algebra.substituted(basis.expr, moves)
            total += constant * self._unknown(basis)
        return total

    def _free(self, expr: Expr) -> frozenset[Sym]:
        return self.algebra.scalar(expr).free

    def _in_row(self, law: IndependentRows, expr: Expr, row: tuple[Expr, ...]) -> Scalar:
        return self.algebra.substituted(expr, {law.index: row[0]} if law.index else {})

    def _central(
        self, law: IndependentRows, orders: Sequence[int], row: tuple[Expr, ...]
    ) -> Scalar:
        total, listed = sum(orders), dict(law.central)
        if total < 2:
            return self.field.number(1 - total)
        if law.family == "poisson" and len(orders) == 1:
            lower = (self._central(law, (k,), row) * comb(total - 1, k) for k in range(total - 1))
            return self._in_row(law, law.means[0], row) * sum(lower, self.field.zero)
        if law.family == "normal" and total > 2:
            columns = [column for column, order in enumerate(orders) for _ in range(order)]

            def pair(block: Block) -> Scalar:
                powers = [[columns[k] for k in block].count(c) for c in range(len(orders))]
                return self._central(law, powers, row) if len(block) == 2 else self.field.zero

            return self._from_cumulants(total, pair)
        if tuple(orders) in listed:
            return self._in_row(law, listed[tuple(orders)], row)
        row = (ONE,) if row and law.identical else row
        deviations = [
            Pow(Sym(name, row) - self._in_row(law, mean, row).expr, as_expr(order))
            for name, mean, order in zip(law.columns, law.means, orders, strict=True)
            if order
        ]
        return self.algebra.atom(call("E", mul(*deviations)))

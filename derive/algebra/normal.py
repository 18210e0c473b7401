"""The normal form of any formula."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from derive.algebra import functions, ranged, series, sums
from derive.algebra.calculus import differentiate
from derive.algebra.facts import Facts
from derive.algebra.field import TOO_LARGE, Atom, Field, OutOfAtomsError, Scalar
from derive.algebra.indices import Indices
from derive.algebra.inverses import determinant, inverse
from derive.algebra.matrices import MAX_WORD, Matrices
from derive.algebra.moments import Moments
from derive.algebra.signs import NONNEGATIVE, SignKnowledge
from derive.algebra.unfolding import has_moments, meaning, unfolded, variable_name
from derive.algebra.words import Matrix, Word, as_matrix
from derive.core.budget import Budget
from derive.core.context import Autoregression, Context
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import (
    ONE,
    Add,
    Apply,
    Call,
    Const,
    Derivative,
    Div,
    Entry,
    Expr,
    Filled,
    Grid,
    Mul,
    N,
    Neg,
    Num,
    Pow,
    Ranged,
    Stack,
    Sym,
    Transpose,
    Unit,
    call,
    mul,
)  # fmt: skip
from derive.core.shapes import block_sizes
from derive.core.tree import free_symbols, names, substitute

Result = TypeVar("Result")

# Every term of a polynomial stores an exponent for each possible atom, so small rings are faster.
CAPACITIES = (48, 192, 768)


def with_enough_atoms(work: Callable[[int], Result]) -> Result:
    """Run `work` with ever more room for atoms."""
    for capacity in CAPACITIES:
        try:
            return work(capacity)
        except OutOfAtomsError:
            continue
        except RecursionError:
            raise OutOfReachError("the formula is nested too deeply") from None
    raise OutOfReachError(TOO_LARGE)


class Algebra:
    """Normal forms under one context. They can be compared only within one `Algebra`.

    Assumed equations are used only by a `constrained` algebra, which takes formulas whose moments
    and derivatives are already worked out: an equation that holds at one point, or for one sample,
    must not reach inside either.
    """

    def __init__(
        self, context: Context, capacity: int, budget: Budget, constrained: bool = False
    ) -> None:
        self.context, self.constrained = context, constrained
        self.field = Field(capacity, budget)
        self.signs = SignKnowledge(self)
        self.indices = Indices(self)
        self.matrices = Matrices(self)
        self.moments = Moments(self)
        self.facts = Facts(self)
        self.totals: dict[tuple[Scalar, Word, Sym, Scalar], Matrix] = {}
        self.autocovariances: dict[Autoregression, list[Scalar]] = {}
        self.shifting: set[Sym] = set()
        self.swapping = False
        self._values: dict[Expr, Matrix] = {}
        self._moved: dict[tuple[Atom, Sym, Scalar], Scalar] = {}

    def forget(self) -> None:
        """Something new is known, so normal forms found so far may reduce further."""
        for cache in (self._values, self._moved, self.totals, self.matrices.reductions):
            cache.clear()

    def atom(self, expr: Expr) -> Scalar:
        solved = self.facts.solved.get(expr) if self.facts.solved else None
        return self.field.atom(expr) if solved is None else self.scalar(solved)

    def scalar(self, expr: Expr) -> Scalar:
        value = self.value(expr)
        if not value.is_scalar:
            raise ShapeError("The shapes do not conform: a matrix stands where a scalar must.")
        return value.scalar

    def value(self, expr: Expr) -> Matrix:
        if (known := self._values.get(expr)) is None:
            self.field.budget.check()
            found = self._worked_out(expr)
            known = self._values[expr] = as_matrix(found) if isinstance(found, Scalar) else found
        return known

    def substituted(self, expr: Expr, replacements: Mapping[Expr, Expr]) -> Scalar:
        return self.scalar(substitute(expr, replacements))

    def at(self, value: Scalar, index: Sym, position: Scalar) -> Scalar:
        """`value` with `position` in place of `index`, inside atoms too."""
        if position.as_atom == index:
            return value
        images = {}
        for atom in value.atoms_with(index):
            if (image := self._moved.get((atom, index, position))) is None:
                image = self.substituted(self.field.exprs[atom], {index: position.expr})
            images[atom] = self._moved[atom, index, position] = image
        return value.replaced(images)

    def matrix_at(self, matrix: Matrix, index: Sym, position: Scalar) -> Matrix:
        result = Matrix({}, matrix.rows, matrix.columns)
        for word, coefficient in matrix.terms.items():
            term = Matrix({word: self.field.one}, matrix.rows, matrix.columns)
            if any(index in letter.free for letter in word):
                term = self.value(substitute(term.expr, {index: position.expr}))
            result += term.scaled(self.at(coefficient, index, position))
        return result

    def _worked_out(self, expr: Expr) -> Matrix | Scalar:
        matrices = self.matrices
        match expr:
            case Num(number):
                return self.field.number(number)
            case Const("pi"):
                return self.atom(expr)
            case Sym() | Apply():
                body = meaning(expr, self.context)
                return self._free_name(expr) if body is None else self.value(body)
            case Add(terms):
                return self._added([self.value(term) for term in terms])
            case Neg(arg):
                return -self.value(arg)
            case Mul(factors):
                return matrices.product(*map(self.value, factors))
            case Div(top, bottom):
                return self.value(top).scaled(self.scalar(bottom) ** -1)
            case Pow(Call("norm", (vector,)), Num(power)) if power == 2:
                return self.value(call("tr", vector.T * vector))
            case Pow(base, exponent):
                return self._power(self.value(base), self.scalar(exponent))
            case Transpose(arg):
                return matrices.transpose(self.value(arg))
            case Call():
                return self._call(expr)
            case Derivative():
                return self._derivative(expr)
            case Entry(matrix, indices):
                return self._entry(matrix, indices)
            case Unit(position, size):
                return matrices.unit(self._subscript(position), self.indices.size(size))
            case Filled() | Stack() | Grid():
                return self._written_matrix(expr)
        if isinstance(expr, Ranged):
            return ranged.worked_out(self, expr)
        raise OutOfReachError("∞ can only be a limit of a sum or an integral")

    def _added(self, terms: list[Matrix]) -> Matrix:
        if len({(term.rows, term.columns) for term in terms}) > 1:
            raise ShapeError("The shapes do not conform: terms of different shapes are added.")
        return sum(terms[1:], terms[0])

    def _subscript(self, expr: Expr) -> Scalar:
        value = self.scalar(expr)
        self.indices.subscript(value)
        self.facts.meet(value)
        return value

    def _free_name(self, expr: Sym | Apply) -> Matrix | Scalar:
        if isinstance(expr, Apply):
            expr = replace(expr, args=tuple(self.value(arg).expr for arg in expr.args))
        elif expr.indices:
            expr = replace(expr, indices=tuple(self._subscript(at).expr for at in expr.indices))
            if (body := meaning(expr, self.context)) is not None:
                return self.value(body)
        if expr.shape:
            return self._named_matrix(expr, *map(self.indices.size, expr.shape))
        for law in self.context.laws:
            if isinstance(law, Autoregression) and isinstance(expr, Sym) and len(expr.indices) == 1:
                if expr.name == law.autocovariance:
                    return series.autocovariance(self, law, self.scalar(expr.indices[0]))
                if expr.name == law.noise and self.constrained:
                    return self.scalar(series.noise_at(law, expr.indices[0]))
        return self.atom(expr)

    def _named_matrix(self, expr: Sym | Apply, rows: Scalar, columns: Scalar) -> Matrix:
        expr = replace(expr, shape=(rows.expr, columns.expr))
        if not (rows.is_one or columns.is_one):
            return self.matrices.named(expr, rows, columns)
        size = rows * columns
        index = self.indices.position(size, free_symbols(expr))
        if isinstance(expr, Sym) and not expr.indices:
            entry = self.scalar(Sym(expr.name, (index,)))
        else:
            entry = self.atom(Entry(expr, (index,)))
        column = sums.total(self, self.matrices.unit(self.atom(index), size).scaled(entry), index)
        return self.matrices.transpose(column) if rows.is_one else column

    def _entry(self, matrix: Expr, indices: tuple[Expr, ...]) -> Scalar:
        at = [self._subscript(index) for index in indices]
        if len(at) == 1 and isinstance(matrix, Sym | Apply) and not meaning(matrix, self.context):
            if isinstance(matrix, Sym) and not matrix.indices:
                return self.scalar(Sym(matrix.name, indices))
            if isinstance(matrix, Sym):
                matrix = replace(matrix, indices=tuple(self.scalar(k).expr for k in matrix.indices))
            else:
                matrix = replace(matrix, args=tuple(self.value(arg).expr for arg in matrix.args))
            return self.atom(Entry(matrix, (at[0].expr,)))
        value = self.value(matrix)
        if len(at) == 1:
            at.insert(0 if value.rows.is_one else 1, self.field.one)
        return self.matrices.entry(value, *at)

    def _written_matrix(self, expr: Filled | Stack | Grid) -> Matrix:
        matrices = self.matrices
        if isinstance(expr, Grid):
            heights, widths = ([self.indices.size(s) for s in part] for part in block_sizes(expr))
            return self._added([
                matrices.product(down, self.value(cell), matrices.transpose(across))
                for row, down in zip(expr.rows, matrices.block_selectors(heights), strict=True)
                for cell, across in zip(row, matrices.block_selectors(widths), strict=True)
            ])  # fmt: skip
        rows, columns = map(self.indices.size, expr.shape)
        if isinstance(expr, Stack):
            row = self.indices.position(rows, free_symbols(expr))
            column = self.indices.position(columns, free_symbols(expr) | {row})
            moves: dict[Expr, Expr] = {expr.row: row} | (
                {expr.column: column} if expr.column else {}
            )
            return sums.tabulated(self, self.substituted(expr.body, moves), row, column)
        if expr.kind == "ones":
            return matrices.product(matrices.ones(rows), matrices.transpose(matrices.ones(columns)))
        if expr.kind == "identity" and rows != columns:
            raise ShapeError("The shapes do not conform: an identity matrix is square.")
        return matrices.identity(rows) if expr.kind == "identity" else Matrix({}, rows, columns)

    def _power(self, base: Matrix, exponent: Scalar) -> Matrix | Scalar:
        if base.is_scalar:
            return functions.power(self, base.scalar, exponent)
        if base.rows != base.columns:
            raise ShapeError("The shapes do not conform: only a square matrix has powers.")
        if (count := exponent.integer) is None or abs(count) > MAX_WORD:
            raise OutOfReachError("a matrix can be raised only to a small whole power")
        factor = base if count >= 0 else inverse(self, base)
        return self.matrices.product(self.matrices.identity(base.rows), *[factor] * abs(count))

    def _call(self, expr: Call) -> Matrix | Scalar:
        if expr.function in ("E", "Var", "Cov"):
            return self._moment(expr)
        args = [self.value(arg) for arg in expr.args]
        first, matrices = args[0], self.matrices
        match expr.function:
            case "tr" if first.rows == first.columns:
                return matrices.trace(first)
            case "det" if first.rows == first.columns:
                return determinant(self, first)
            case "norm":
                square = matrices.trace(matrices.product(matrices.transpose(first), first))
                self.signs.learn(square, NONNEGATIVE)
                return functions.root_power(self, square, Fraction(1, 2))
        if all(arg.is_scalar for arg in args) and expr.function != "diag":
            return functions.apply_function(self, expr.function, [arg.scalar for arg in args])
        if not first.columns.is_one or len(args) > 1:
            raise ShapeError(f"The shapes do not conform: {expr.function} cannot take this matrix.")
        index = self.indices.position(first.rows, first.free)
        entry = matrices.entry(first, self.atom(index), self.field.one)
        if expr.function == "diag":
            return sums.diagonal(self, entry, index, first.rows)
        entry = functions.apply_function(self, expr.function, [entry])
        return sums.total(self, matrices.unit(self.atom(index), first.rows).scaled(entry), index)

    def _moment(self, expr: Call) -> Matrix | Scalar:
        if self.constrained:
            if expr.function != "E":
                raise OutOfReachError("a variance was met where it can no longer be worked out")
            for sym in sorted(free := free_symbols(expr), key=repr):
                for at in sym.indices:
                    if free_symbols(at) <= free:
                        self._subscript(at)  # an assumed moment is applied where its row is met
            return self.atom(call("E", self._respelt(expr.args[0])))
        args = [self.value(arg) for arg in expr.args]
        if expr.function == "E":
            return self.moments.mean(args[0])
        return self.moments.covariance(args[0], args[-1])

    def _respelt(self, expr: Expr) -> Expr:
        """A product of names in one fixed order, with no equation applied to the names."""
        powers: Counter[Sym] = Counter()
        for factor in expr.factors if isinstance(expr, Mul) else (expr,):
            base, power = (
                (factor.base, factor.exponent) if isinstance(factor, Pow) else (factor, ONE)
            )
            if not (isinstance(base, Sym) and isinstance(power, Num)) or base.shape:
                return expr
            if power.value.denominator != 1:
                return expr
            indices = tuple(self._subscript(at).expr for at in base.indices)
            powers[replace(base, indices=indices)] += int(power.value)
        return mul(*(s if powers[s] == 1 else s ** powers[s] for s in sorted(powers, key=repr)))

    def _derivative(self, expr: Derivative) -> Matrix | Scalar:
        context, variable = self.context, variable_name(expr.variable)
        body = unfolded(expr.body, context, {variable})
        is_defined = any(definition.head.name == variable for definition in context.definitions)
        if variable not in names(body) and not has_moments(body):
            # The zero would be wrong if the author takes a name to be a function of the variable.
            known = {N, *context.symbols, *self.indices.whole}
            unknown = [s for s in free_symbols(body) - known if not (s.indices or s.shape)]
            if is_defined or (unknown and not isinstance(body, Derivative)):
                raise OutOfReachError(
                    "a formula is differentiated by a name that it does not mention; "
                    "define how it depends on that name"
                )
        if has_moments(body):
            if is_defined or self.constrained:
                raise OutOfReachError("this expectation cannot be differentiated")
            body = self.value(body).expr
            if has_moments(body) and variable in self.moments.parameters():
                raise OutOfReachError("an unknown moment may depend on the variable")
        slope = differentiate(body, expr.variable, context)
        if isinstance(slope, Derivative):  # of an author's function that has no definition
            return self._unknown_derivative(slope)
        return self.value(slope)

    def _unknown_derivative(self, expr: Derivative) -> Scalar:
        inner = expr.body
        while isinstance(inner, Derivative):
            inner = inner.body
        if not isinstance(inner, Apply) or inner.shape:
            raise OutOfReachError("a function without a definition is differentiated")
        return self.atom(expr)

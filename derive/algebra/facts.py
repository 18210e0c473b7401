"""Putting assumptions and conditions to use.

An inequality becomes knowledge of signs. An equation is solved for one atom, or becomes a rule
for words. A statement about every i is applied at each subscript as it is met.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING

from derive.algebra.definiteness import note_definite
from derive.algebra.domain import Domain, Requirement
from derive.algebra.field import Atom, Scalar, UndefinedError
from derive.algebra.functions import settle_absolute_values
from derive.algebra.indices import Span
from derive.algebra.inequalities import evident_signs
from derive.algebra.inverses import note_invertible
from derive.algebra.signs import ALLOWED, NONNEGATIVE, NONZERO, NULL, POSITIVE, Signs
from derive.algebra.unfolding import has_moments
from derive.core.context import Context, Fact, IndexRange
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import (
    ZERO,
    Call,
    Comparison,
    Entry,
    Expr,
    Filled,
    N,
    Pow,
    Relation,
    Sym,
    Unit,
)
from derive.core.tree import children, free_symbols, substitute, walk
from derive.notation.printer import latex

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

MAX_INSTANCES = 200
CONTRADICTION = "the assumptions and conditions contradict each other"


@dataclass(frozen=True)
class Statement:
    """`difference` has one of `signs`, for all values of the `spans` that meet the `guards`."""

    difference: Expr
    signs: Signs
    source: Fact | None
    spans: tuple[IndexRange, ...] = ()
    guards: tuple[Relation, ...] = ()


def difference_of(relation: Relation) -> Expr:
    left, right = relation.left, relation.right
    is_zero = right == ZERO or (isinstance(right, Filled) and right.kind == "zeros")
    return left if is_zero else left - right


def statements(context: Context) -> list[Statement]:
    """A fact is about every i if i is a subscript in it. Otherwise, like k ≥ 1, it restricts i."""
    indices = {span.index for span in context.ranges}
    spans = {fact: _subscripts(fact.relation, context) for fact in context.facts}
    restrictions = [fact.relation for fact in context.facts if not spans[fact]]
    found = []
    for fact in context.facts:
        mine, guards = {span.index for span in spans[fact]}, []
        for relation in restrictions:
            used = indices & free_symbols(difference_of(relation))
            if used & mine and (used <= mine or relation.comparison != "!="):
                guards.append(relation)
        signs = ALLOWED[fact.relation.comparison]
        found.append(Statement(difference_of(fact.relation), signs, fact, spans[fact], (*guards,)))
    return found


def _subscripts(relation: Relation, context: Context) -> tuple[IndexRange, ...]:
    whole = difference_of(relation)
    used: set[Sym] = set()
    for node in walk(whole):
        if isinstance(node, Sym | Entry | Unit):
            used.update(*map(free_symbols, children(node)[isinstance(node, Entry) :]))
    return tuple(span for span in context.ranges if span.index in used & free_symbols(whole))


class Facts:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        # What the formulas need in order to have a value, beyond what is assumed.
        self.conditions: list[Statement] = []
        # Signs that were plain from how a formula was written, though not from its normal form.
        self.evident: list[Statement] = []
        self.solved: dict[Expr, Expr] = {}
        self._general: list[Statement] = []
        self._met: list[Scalar] = []
        self._applied: set[tuple[Statement, tuple[Scalar, ...]]] = set()
        self._required: set[Requirement] = set()
        self._imposed: list[tuple[Relation, Expr, bool]] = []
        self._nesting = 0

    def declare_indices(self, sizes: Iterable[Expr] = ()) -> None:
        algebra, ranges = self.algebra, self.algebra.context.ranges
        for size in dict.fromkeys((N, *sizes)):
            if all(span.index != size for span in ranges):
                algebra.indices.size(size)
        for span in ranges:
            algebra.indices.declare(span.index, *self._ends(span, {}))

    def _ends(self, span: IndexRange, moves: dict[Expr, Expr]) -> Span:
        low, high = (
            None if end is None else self.algebra.substituted(end, moves)
            for end in (span.low, span.high)
        )
        return low, high

    def prepare(self, *exprs: Expr) -> None:
        """Learn the context's inequalities, then the conditions under which `exprs` have values."""
        context = self.algebra.context
        self.declare_indices(size for sym in context.symbols for size in sym.shape or ())
        for statement in statements(context):
            if statement.signs != NULL:
                self.learn(statement)
        self.require_values(*exprs)

    def require_values(self, *exprs: Expr) -> None:
        domain, before = Domain(self.algebra.context), len(self.conditions)
        requirements = [requirement for expr in exprs for requirement in domain.of(expr)]
        for size in domain.sizes:
            self.algebra.indices.size(size)
        for count in domain.counts:
            self.algebra.indices.count(count)
        for requirement in requirements:
            if requirement not in self._required:
                self._require(requirement)
                self._required.add(requirement)
        if len(self.conditions) > before:
            self.algebra.forget()
            settle_absolute_values(self.algebra)

    def require_room(self, judge: Algebra) -> None:
        """√(a − b) and √(b − a) have values together only where a = b: that proves nothing.

        The `judge` is this algebra, or one that knows the assumed equations too.
        """
        for relation, difference, is_in_sum in reversed(self._imposed):
            signs = ALLOWED[relation.comparison]
            if 0 not in signs or (judge.constrained and (is_in_sum or has_moments(difference))):
                continue
            with judge.signs.aside():
                found = judge.signs.of(value := judge.scalar(difference))
            if not (value.is_zero or found & (signs - NULL)):  # k = 0 may have been assumed
                raise UndefinedError(
                    f"it needs ${latex(relation)}$, which can hold only with equality"
                )

    def learn(self, statement: Statement) -> None:
        if not statement.spans:
            self._apply(statement, statement.difference)
            return
        self._general.append(statement)
        self._applied = {done for done in self._applied if done[0] != statement}
        self._apply_general()

    def meet(self, subscript: Scalar) -> None:
        # A fact about x_{i−1} meets i − 1, then i − 2, and so on without this limit.
        if self._nesting < 2 and subscript not in self._met:
            self._met.append(subscript)
            self._apply_general()

    def require(self, relation: Relation) -> None:
        """A condition that a rule needs, such as r ≠ 1 for a geometric sum."""
        self._require(Requirement(relation))

    def _apply_general(self) -> None:
        self._nesting += 1
        try:
            for statement in list(self._general):
                for values in product(list(self._met), repeat=len(statement.spans)):
                    if (statement, values) in self._applied or len(self._applied) > MAX_INSTANCES:
                        continue
                    self._applied.add((statement, values))
                    if (difference := self._instance(statement, values)) is not None:
                        self._apply(statement, difference)
        finally:
            self._nesting -= 1

    def _instance(self, statement: Statement, values: tuple[Scalar, ...]) -> Expr | None:
        algebra = self.algebra
        moves: dict[Expr, Expr] = {}
        bounds: list[tuple[Expr, Signs]] = []
        for span, value in zip(statement.spans, values, strict=True):
            ends = (span.low and value.expr - substitute(span.low, moves),
                    span.high and substitute(span.high, moves) - value.expr)  # fmt: skip
            bounds += [(gap, NONNEGATIVE) for gap in ends if gap is not None]
            moves[span.index] = value.expr
        for guard in statement.guards:
            bounds.append((substitute(difference_of(guard), moves), ALLOWED[guard.comparison]))
        if all(algebra.signs.has(algebra.scalar(gap), signs) for gap, signs in bounds):
            return substitute(statement.difference, moves)
        return None

    def _apply(self, statement: Statement, difference: Expr) -> None:
        algebra, signs = self.algebra, statement.signs
        try:
            if isinstance(difference, Call) and difference.function == "det" and signs <= NONZERO:
                note_invertible(algebra, algebra.value(difference.args[0]), statement.source)
            value = algebra.value(difference)
        except (OutOfReachError, ShapeError) as error:
            algebra.field.budget.check()
            if isinstance(error, UndefinedError):
                raise
            return  # Leaving a fact unused can lose a proof, but never make one.
        if not value.is_scalar:
            if signs == NULL:
                algebra.matrices.rules.add(value)
            elif signs != NONZERO:
                note_definite(algebra, value, signs, statement.source)
        elif not algebra.signs.peek(value.scalar) & signs:
            raise UndefinedError(CONTRADICTION)
        elif signs == NULL:
            self.equate(value.scalar)
        else:
            algebra.signs.learn(value.scalar, signs, statement.source)

    def equate(self, zero: Scalar) -> None:
        """Take `zero` = 0 as known."""
        algebra, field = self.algebra, self.algebra.field
        if not algebra.constrained or zero.is_zero:
            return
        rest = field.one
        for factor, power in field.factors(zero)[1]:
            if power > 0 and not algebra.signs.is_nonzero(factor):
                rest *= factor
        if rest.is_one:
            raise UndefinedError(CONTRADICTION)
        if solutions := sorted(self._solutions(rest), key=lambda found: found[0]):
            _, atom, value = solutions[0]
            self.solved[field.exprs[atom]] = value.expr
        else:
            field.add_identity(rest)
        algebra.forget()

    def _solutions(self, zero: Scalar) -> Iterator[tuple[tuple[bool, ...], Atom, Scalar]]:
        """Each way to solve for one atom, ranked so that sizes stay and nothing is divided by."""
        algebra, exprs = self.algebra, self.algebra.field.exprs
        for atom in zero.atoms:
            expr, solution = exprs[atom], zero.solved_for(atom)
            if solution is None or expr in algebra.indices.dummies or expr in self.solved:
                continue
            inside_others = any(_holds(exprs[other], expr) for other in zero.atoms if other != atom)
            if not inside_others and algebra.signs.is_nonzero(solution[0]):
                divides = solution[0].constant is None
                is_row = isinstance(expr, Sym) and bool(expr.indices)
                # Solving for log x would leave x itself unexplained.
                is_function = isinstance(expr, Call | Pow) and not has_moments(expr)
                rank = (expr in algebra.indices.whole, divides, is_function, not is_row)
                yield rank, atom, solution[1]

    def _require(self, requirement: Requirement) -> None:
        algebra, relation = self.algebra, requirement.relation
        moves: dict[Expr, Expr] = {}
        taken = free_symbols(difference_of(relation))
        for span in requirement.spans:
            moves[span.index] = index = algebra.indices.dummy(*self._ends(span, moves), taken)
            taken.add(index)
        if requirement.exponent is not None:
            exponent = algebra.substituted(requirement.exponent, moves)
            if algebra.indices.is_whole(exponent):
                if algebra.signs.is_nonnegative(exponent):
                    return
                relation = replace(relation, comparison="!=")
        difference = substitute(difference_of(relation), moves)
        known = evident_signs(algebra, difference)
        signs = known & ALLOWED[relation.comparison]
        if signs == known:
            if isinstance(difference, Call) and difference.function == "det":
                note_invertible(algebra, algebra.value(difference.args[0]))
            elif algebra.signs.peek(value := algebra.scalar(difference)) != known:
                algebra.signs.learn(value, known)
                self.evident.append(
                    Statement(difference_of(relation), known, None, requirement.spans)
                )
            return
        if not signs or self._fails_at_a_term(difference, signs, moves.values()):
            raise UndefinedError(f"it needs ${latex(relation)}$, which cannot hold")
        if free_symbols(difference_of(relation)) & algebra.indices.dummies.keys():
            raise OutOfReachError("a condition would have to be stated inside a sum")
        fact = self._worded(relation, algebra.scalar(difference), signs)
        signs = ALLOWED[fact.relation.comparison]
        condition = Statement(difference_of(fact.relation), signs, fact, requirement.spans)
        self.conditions.append(condition)
        self._imposed.append((relation, difference, bool(moves)))
        self._apply(condition, substitute(condition.difference, moves))
        if condition.spans:
            self.learn(condition)

    def _fails_at_a_term(self, difference: Expr, signs: Signs, indices: Iterable[Expr]) -> bool:
        """Σ1/(i − 2) has no value: its condition on every i fails at the second."""
        algebra = self.algebra
        for index, (low, high) in list(algebra.indices.dummies.items()):
            if index not in indices or not (value := algebra.value(difference)).is_scalar:
                continue
            if (atom := algebra.atom(index).atoms[0]) not in value.scalar.atoms:
                continue
            places = [end for end in (low, high) if end is not None]
            root = (value.scalar.solved_for(atom) or [None])[-1]
            if root is not None and low is not None and (root - low).integer is not None:
                is_past = high is not None and algebra.signs.peek(root - high) == POSITIVE
                places += [] if is_past or (root - low).leads_negative else [root]
            values = (algebra.at(value.scalar, index, place) for place in places)
            if not all(algebra.signs.peek(each) & signs for each in values):
                return True
        return False

    def _worded(self, relation: Relation, value: Scalar, signs: Signs) -> Fact:
        """The condition as a book states it: S_xx > 0, n > 2, A is invertible."""
        left, indices = relation.left, self.algebra.indices
        if isinstance(left, Call) and left.function == "det" and relation.comparison == "!=":
            return Fact(relation, f"${latex(left.args[0])}$ is invertible")
        sizes = [value.field.exprs[atom] for atom in value.atoms]
        if indices.is_whole(value) and all(map(indices.is_size, sizes)):
            size = self.algebra.atom(N if N in sizes else sizes[0])
            solution = value.solved_for(size.atoms[0])
            if solution and solution[0].constant is not None and signs & POSITIVE:
                rising = not solution[0].leads_negative or signs == NONZERO
                if rising and 1 in self.algebra.signs.peek(size - solution[1]):
                    strict: Comparison = ">=" if 0 in signs else ">"
                    return Fact(Relation(size.expr, strict, solution[1].expr))
        if signs == POSITIVE and relation.comparison == "!=":
            return Fact(replace(relation, comparison=">"))
        return Fact(relation)


def _holds(outer: Expr, inner: Expr) -> bool:
    """Whether solving for `inner` in terms of `outer` could go round in a circle."""
    if isinstance(inner, Sym) and any(sym.name == inner.name for sym in free_symbols(outer)):
        return not isinstance(outer, Sym) or inner in free_symbols(outer)
    return inner in walk(outer)

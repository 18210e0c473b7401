"""Whether a relation follows from a context, and under which conditions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.algebra.bounds import learn_classical_bounds
from derive.algebra.facts import CONTRADICTION, Statement, difference_of, statements
from derive.algebra.field import Scalar
from derive.algebra.functions import settle_absolute_values
from derive.algebra.inequalities import evident_signs, searched_signs
from derive.algebra.normal import Algebra, with_enough_atoms
from derive.algebra.signs import ALLOWED, NONZERO, NULL, Signs
from derive.algebra.unfolding import has_moments, unfolded
from derive.algebra.words import Matrix
from derive.core.budget import Budget
from derive.core.context import Autoregression, Context, Fact, IndependentRows, IndexRange, Law
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import ONE, Call, Derivative, Expr, N, Pow, Relation, Sym, as_number
from derive.core.shapes import is_scalar
from derive.core.tree import free_symbols, walk

MAX_CASES = 6
MAX_INVERSES_CLEARED = 3


def conditions_for(relation: Relation, context: Context, budget: Budget) -> tuple[Fact, ...]:
    """The conditions and assumptions from which `relation` follows.

    Raises `OutOfReachError` if it is not shown to follow.
    """
    return with_enough_atoms(lambda capacity: _decide(relation, Algebra(context, capacity, budget)))


def _decide(relation: Relation, plain: Algebra) -> tuple[Fact, ...]:
    difference, signs = difference_of(relation), ALLOWED[relation.comparison]
    plain.facts.prepare(relation.left, relation.right)
    holds = _holds(plain, difference, signs)
    plain.facts.require_room(plain)
    if holds:
        return _conditions(plain, set())
    for assumed in _sets_of_equations(plain.context):
        # log x = a says that x > 0, and so does x^a = b.
        plain.facts.require_values(*(s.difference for s in assumed if _takes_log(s.difference)))
        algebra = constrained(plain, assumed)
        if _holds(algebra, without_operators(plain, difference), signs):
            plain.facts.require_room(algebra)
            return _conditions(plain, algebra.signs.used | {s.source for s in assumed if s.source})
    if signs == NULL:
        raise OutOfReachError("the two sides have different normal forms")
    raise OutOfReachError("the difference of the two sides was not reduced to a sum of squares")


def _takes_log(expr: Expr) -> bool:
    return any(
        (isinstance(node, Call) and node.function == "log")
        or (isinstance(node, Pow) and as_number(node.exponent) is None)
        for node in walk(expr)
    )


def _conditions(plain: Algebra, used: set[Fact]) -> tuple[Fact, ...]:
    used = used | plain.signs.used
    assumed = [fact for fact in plain.context.facts if fact in used]
    needed = [condition.source for condition in plain.facts.conditions if condition.source]
    return tuple(dict.fromkeys(assumed + needed))


def equations(context: Context) -> list[Statement]:
    """The assumed equations. A definite matrix is symmetric."""
    found = []
    for statement in statements(context):
        matrix = statement.difference
        if statement.signs == NULL:
            found.append(statement)
        elif statement.signs != NONZERO and not is_scalar(matrix):
            found.append(replace(statement, difference=matrix - matrix.T, signs=NULL))
    return found


def _sets_of_equations(context: Context) -> Iterator[list[Statement]]:
    """First without the model's own (the intercept), so that it is listed only when needed."""
    every = equations(context)
    unworded = [
        statement for statement in every if not (statement.source and statement.source.words)
    ]
    if unworded and unworded != every:
        yield unworded
    if every:
        yield every
    if of_laws := [zero for law in context.laws for zero in _equations_of(law)]:
        yield every + of_laws
    elif not every and any(isinstance(law, Autoregression) for law in context.laws):
        yield []  # a constrained algebra writes the noise in terms of the series


def _equations_of(law: Law) -> Iterator[Statement]:
    """A Bernoulli variable is its own square."""
    if isinstance(law, IndependentRows) and law.family == "bernoulli":
        spans = (IndexRange(law.index, ONE, N),) if law.index else ()
        for column in law.columns:
            draw = Sym(column, tuple(span.index for span in spans))
            yield Statement(draw**2 - draw, NULL, None, spans)


def constrained(plain: Algebra, assumed: list[Statement]) -> Algebra:
    """An algebra that knows what `plain` knows, and these equations too."""
    field = plain.field
    algebra = Algebra(plain.context, field.capacity, field.budget, constrained=True)
    bounds = [s for s in statements(plain.context) if s.signs != NULL] + plain.facts.conditions
    bounds += plain.facts.evident
    bounds, assumed = (list(_carried_over(plain, group)) for group in (bounds, assumed))
    algebra.indices.whole |= plain.indices.whole - plain.indices.dummies.keys()
    for equalities in (assumed, []):  # an equation changes the spelling of what is known
        algebra.facts.declare_indices(plain.indices.sizes)
        for count in plain.indices.counts:
            algebra.indices.count(count)
        for statement in bounds + equalities:
            algebra.facts.learn(statement)
    settle_absolute_values(algebra)
    return algebra


def _carried_over(plain: Algebra, group: list[Statement]) -> Iterator[Statement]:
    ranged = {span.index for span in plain.context.ranges}
    for statement in group:
        try:
            worked = without_operators(plain, statement.difference)
        except (OutOfReachError, ShapeError):
            plain.field.budget.check()
            continue
        # Worked out for a free index, it holds only for the values that this index stands for.
        own = {span.index for span in statement.spans if span not in plain.context.ranges}
        if worked is statement.difference or not own & (ranged | free_symbols(worked)):
            yield replace(statement, difference=worked)


def without_operators(plain: Algebra, expr: Expr) -> Expr:
    """`expr` with its moments and derivatives worked out, before any equation is used."""
    whole = unfolded(expr, plain.context)
    if has_moments(whole) or any(isinstance(node, Derivative) for node in walk(whole)):
        return plain.value(expr).expr
    return expr


def _holds(algebra: Algebra, difference: Expr, signs: Signs) -> bool:
    if signs >= NULL:
        rules = len(algebra.matrices.rules.by_lead), len(algebra.facts.solved)
        if vanishes(algebra, algebra.value(difference)):
            return True
        if rules != (len(algebra.matrices.rules.by_lead), len(algebra.facts.solved)):
            algebra.forget()  # rules found on the way may reduce what came before them
            if vanishes(algebra, algebra.value(difference)):
                return True
    if signs == NULL:
        return False
    known, value = evident_signs(algebra, difference), algebra.value(difference)
    if value.is_scalar and not known <= signs:
        known &= searched_signs(algebra, value.scalar)
        if not known <= signs and learn_classical_bounds(algebra, value.scalar):
            known &= searched_signs(algebra, value.scalar)
    if not known:
        raise OutOfReachError(CONTRADICTION)
    return known <= signs


def vanishes(algebra: Algebra, matrix: Matrix, inverses_left: int = MAX_INVERSES_CLEARED) -> bool:
    if all(_vanishes_in_every_case(algebra, c, MAX_CASES) for c in matrix.terms.values()):
        return True
    if matrix.is_scalar:
        return False
    if inverses_left and (cleared := _times_an_inverted_matrix(algebra, matrix)):
        if vanishes(algebra, cleared, inverses_left - 1):
            return True
    if inverses_left < MAX_INVERSES_CLEARED:
        return False
    row = algebra.indices.position(matrix.rows, matrix.free)
    column = algebra.indices.position(matrix.columns, matrix.free | {row})
    entry = algebra.matrices.entry(matrix, algebra.atom(row), algebra.atom(column))
    return _vanishes_in_every_case(algebra, entry, MAX_CASES)


def _times_an_inverted_matrix(algebra: Algebra, matrix: Matrix) -> Matrix | None:
    """If M⁻¹ starts or ends a term, the matrix is zero exactly when its product with M is."""
    ends = [
        (word[side].rank, side, word[side].inverts)
        for word in matrix.terms
        if word
        for side in (0, -1)
    ]
    found = [(rank, side, inverted) for rank, side, inverted in ends if inverted]
    if not found:
        return None
    _, side, inverted = max(found, key=lambda end: end[:2])
    return algebra.matrices.product(*((matrix, inverted) if side else (inverted, matrix)))


def _vanishes_in_every_case(algebra: Algebra, value: Scalar, cases_left: int) -> bool:
    """Split on each delta: either its two indices differ, or they are the same."""
    if value.is_zero or not cases_left:
        return value.is_zero
    for atom in value.atoms:
        expr = algebra.field.exprs[atom]
        if not (isinstance(expr, Call) and expr.function == "delta"):
            continue
        gap = algebra.scalar(expr.args[0])
        for unknown in reversed(gap.atoms):
            index, solution = algebra.field.exprs[unknown], gap.solved_for(unknown)
            if not (isinstance(index, Sym) and solution and solution[0].constant is not None):
                continue
            if index.indices or index in solution[1].free or algebra.indices.is_size(index):
                continue
            apart = value.numerator.replaced({atom: algebra.field.zero})
            return _vanishes_in_every_case(algebra, apart, cases_left - 1) and (
                _vanishes_in_every_case(
                    algebra, algebra.at(value.numerator, index, solution[1]), cases_left - 1
                )
            )
    return False

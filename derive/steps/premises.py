"""Whether a cited statement is the one that a theorem gives from the premises shown.

Each check takes the statement, then its premises. What has no formula, such as that the errors are
normal or that a model is regular, is stated in a topic's setting and is not checked.
"""

from collections.abc import Callable
from typing import TypeAlias

from derive.core.expr import (
    MINUS_ONE,
    ONE,
    ZERO,
    Call,
    Derivative,
    Div,
    Entry,
    Expr,
    Grid,
    Mul,
    Pow,
    Relation,
    Transpose,
    call,
)
from derive.core.tree import substitute
from derive.steps.record import Distributed, Independent, Statement
from derive.steps.terms import is_zero

Lines: TypeAlias = tuple[Statement, ...]
# Whether two formulas are equal in the context of the citation.
Same: TypeAlias = Callable[[Expr, Expr], bool]
Check: TypeAlias = Callable[[Lines, Same], bool]


def none_needed(lines: Lines, same: Same) -> bool:
    return True


def two_moments(lines: Lines, same: Same) -> bool:
    match lines:
        case Distributed(subject, "N", (mean, variance)), first, second:
            return _says(first, call("E", subject), mean, same) and _says(
                second, call("Var", subject), variance, same
            )
    return False


def uncorrelated(lines: Lines, same: Same) -> bool:
    match lines:
        case Independent(first, second), Relation(Call("Cov", (one, other)), "=", value):
            return is_zero(value) and same(first, one) and same(second, other)
    return False


def projection(lines: Lines, same: Same) -> bool:
    """Q/σ² ~ χ²_k, from Q = ε′Aε, A′A = A and tr A = k."""
    match lines:
        case (
            Distributed(Div(squares), "chi2", (freedom,)),
            Relation(total, "=", Mul((Transpose(row), matrix, column))),
            square,
            trace,
        ):
            return (
                row == column
                and same(squares, total)
                and _says(square, matrix.T * matrix, matrix, same)
                and _says(trace, call("tr", matrix), freedom, same)
            )
    return False


def normal_over_chi(lines: Lines, same: Same) -> bool:
    match lines:
        case (
            Distributed(ratio, "t", (freedom,)),
            Distributed(normal, "N", (mean, variance), False),
            Distributed(squares, "chi2", (its,), False),
            Independent(),
        ):
            standard = (normal - mean) ** 2 / variance
            return same(freedom, its) and same(ratio**2 * squares, standard * freedom)
    return False


def chi_over_chi(lines: Lines, same: Same) -> bool:
    match lines:
        case (
            Distributed(ratio, "F", freedoms),
            Distributed(top, "chi2", (above,), False),
            Distributed(bottom, "chi2", (below,), False),
            Independent(),
        ):
            counted = all(same(*pair) for pair in zip(freedoms, (above, below), strict=True))
            return counted and same(ratio * bottom * above, top * below)
    return False


def squared_slope(lines: Lines, same: Same) -> bool:
    match lines:
        case (
            Distributed(image, "N", (mean, variance), True),
            Distributed(subject, "N", (centre, spread)),
            scaled,
        ):
            moved = same(image, substitute(mean, {centre: subject}))
            return moved and _says(scaled, Derivative(mean, centre) ** 2 * spread, variance, same)
    return False


def inverse_information(lines: Lines, same: Same) -> bool:
    """The premise gives the information, or its inverse worked out."""
    match lines:
        case (
            Distributed(_, "N", (_, variance), True) | Relation(Call("Var"), ">=", variance),
            Relation(name, "=", value),
        ):
            if _inverted(name):
                rows = value.rows if isinstance(value, Grid) else ((value,),)
                return any(row[k] == variance for k, row in enumerate(rows))
            match variance:
                case Entry(inverse, (row, column)) if row == column:
                    variance = inverse
            return _inverted(variance) in (name, value)
    return False


def counted_freedom(lines: Lines, same: Same) -> bool:
    match lines:
        case Distributed(_, "chi2", (freedom,), True), Relation(_, "=", count):
            return same(freedom, count)
    return False


def cut_at_zero(lines: Lines, same: Same) -> bool:
    match lines:
        case _, Relation(_, "=", first), Relation(_, "=", second):
            return first == second == ZERO
    return False


def negative_coefficient(lines: Lines, same: Same) -> bool:
    match lines:
        case _, Relation(_, "<", zero):
            return zero == ZERO
    return False


def _says(line: Statement, left: Expr, right: Expr, same: Same) -> bool:
    match line:
        case Relation(subject, "=", value):
            return same(value, right) and same(subject, left)
    return False


def _inverted(expr: Expr) -> Expr | None:
    match expr:
        case Pow(base, exponent) if exponent == MINUS_ONE:
            return base
        case Div(top, bottom) if top == ONE:
            return bottom
    return None

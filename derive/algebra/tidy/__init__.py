"""A normal form written back as a short formula in the context's names.

This only proposes. Whoever shows the result has the prover check it.
"""

from collections.abc import Collection

from derive.algebra.deciding import constrained, equations, without_operators
from derive.algebra.normal import Algebra, with_enough_atoms
from derive.algebra.tidy.matrix_phrases import MatrixPhrases
from derive.algebra.tidy.spelling import length, with_plain_indices
from derive.core.budget import Budget
from derive.core.context import Context
from derive.core.expr import Expr, Name

SECONDS = 4.0


def worked_out(
    expr: Expr,
    context: Context,
    names: Collection[Name] | None = None,
    budget: Budget | None = None,
) -> Expr:
    """The shortest form found, using only the defined `names` if those are given.

    Raises `OutOfReachError` if the algebra cannot work the formula out.
    """
    allowance = budget or Budget(SECONDS)

    def shortest(capacity: int) -> Expr:
        plain = Algebra(context, capacity, allowance)
        plain.facts.prepare(expr)
        value = plain.value(expr)
        forms = [MatrixPhrases(plain, names, expr).of(value)]
        if value.terms and (assumed := equations(context)):
            algebra = constrained(plain, assumed)
            reduced = algebra.value(without_operators(plain, expr))
            if length(reduced.expr) < length(value.expr):
                forms.append(MatrixPhrases(algebra, names, expr).of(reduced))
        return with_plain_indices(min(forms, key=length))

    return with_enough_atoms(shortest)

"""Solving several linear equations by elimination."""

from collections.abc import Sequence

from derive.core.expr import Expr, Neg, Relation
from derive.notation.printer import latex
from derive.steps import rules
from derive.steps.checking import StepError
from derive.steps.dependence import mentions
from derive.steps.rules.arithmetic import collected, expanded
from derive.steps.rules.calculus import derivative
from derive.steps.rules.rule import Formula
from derive.steps.terms import merged, product, signed_terms, total
from derive.steps.working import Equation


def solve_system(
    equations: Sequence[Equation], unknowns: Sequence[Formula], *, explicit: bool = False
) -> list[Equation]:
    """`unknown = formula` for each, the last unknown first.

    A formula may use the unknowns before it in the list, unless `explicit`.
    """
    if not unknowns:
        return []
    unknown = equations[0].work.read(unknowns[0])
    pivot = next((e for e in equations if mentions(e.left - e.right, unknown)), None)
    if pivot is None:
        raise StepError("The equations do not determine every unknown.")
    solved = pivot.apply(rules.solve_for(unknown))
    if solved.left != unknown or mentions(solved.right, unknown):
        raise StepError("The equations are not linear in the unknowns.")
    if len(unknowns) == 1:
        return [solved]
    others = [line.apply(rules.substitute(solved)) for line in equations if line is not pivot]
    later = solve_system(others, unknowns[1:], explicit=explicit)
    if explicit:
        solved = solved.apply(rules.substitute(*later).right(), rules.simplify().right())
    return [*later, solved]


def eliminate(equations: Sequence[Equation], unknowns: Sequence[Expr]) -> list[Equation]:
    """Like `solve_system`, but two equations `a·u + b·v = c` are solved by cross-multiplying."""
    if len(unknowns) != 2:
        return solve_system(equations, unknowns)
    first, second = equations
    solutions = []
    for wanted, unwanted in (unknowns, unknowns[::-1]):
        a, b = (derivative(line.left, unwanted, line.work.context) for line in equations)
        pairs = [(b, first), (a, second)][:: 1 if wanted == unknowns[0] else -1]
        (times, kept), (less, taken) = pairs
        sides = [
            total([product(times, mine), Neg(product(less, theirs))])
            for mine, theirs in ((kept.left, taken.left), (kept.right, taken.right))
        ]
        left = total(merged(signed_terms(expanded(sides[0], list(unknowns)))))
        order = ("first", "second") if kept is first else ("second", "first")
        reason = (
            f"To eliminate ${latex(unwanted)}$, take ${latex(times)}$ times the {order[0]}"
            f" equation less ${latex(less)}$ times the {order[1]}."
        )
        line = kept.work.show(Relation(collected(left, wanted), "=", sides[1]), reason, *equations)
        solutions.append(line.apply(rules.divide_by_coefficient(wanted).key()))
    return solutions

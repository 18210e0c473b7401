"""Solving several linear equations by elimination."""

from collections.abc import Sequence

from derive.core.expr import Expr, Neg, Relation
from derive.notation.printer import latex
from derive.steps import rules
from derive.steps.checking import StepError
from derive.steps.dependence import mentions
from derive.steps.rules.calculus import derivative
from derive.steps.rules.rule import Formula
from derive.steps.terms import product, total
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
    lines = [line.apply(rules.collect(*unknowns).left()) for line in equations]
    work = lines[0].work
    solutions = []
    for place, order in ((0, ("first", "second")), (1, ("second", "first"))):
        wanted, unwanted = unknowns[place], unknowns[1 - place]
        kept, taken = lines[place], lines[1 - place]
        (mine, less), (theirs, times) = (
            [derivative(line.left, unknown, work.context) for unknown in (wanted, unwanted)]
            for line in (kept, taken)
        )
        determinant, right = (
            total([product(times, ours), Neg(product(less, others))])
            for ours, others in ((mine, theirs), (kept.right, taken.right))
        )
        reason = (
            f"To eliminate ${latex(unwanted)}$, take ${latex(times)}$ times the {order[0]}"
            f" equation less ${latex(less)}$ times the {order[1]}."
        )
        line = work.show(Relation(product(wanted, determinant), "=", right), reason, *lines)
        solutions.append(line.apply(rules.divide_by_coefficient(wanted).key()))
    return solutions

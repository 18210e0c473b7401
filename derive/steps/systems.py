"""Solving several linear equations by elimination."""

from collections.abc import Sequence

from derive.steps import rules
from derive.steps.checking import StepError
from derive.steps.dependence import mentions
from derive.steps.rules.rule import Formula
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
        return [solved.apply(rules.simplify().right())]
    others = [line.apply(rules.substitute(solved)) for line in equations if line is not pivot]
    later = solve_system(others, unknowns[1:], explicit=explicit)
    if explicit:
        solved = solved.apply(rules.substitute(*later).right(), rules.simplify().right())
    return [*later, solved]

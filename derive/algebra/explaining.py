"""In words, how the sign of a formula is found. It proves nothing."""

from contextlib import suppress

from derive.algebra.field import OutOfAtomsError
from derive.algebra.inequalities import evident_signs, searched_signs
from derive.algebra.normal import CAPACITIES, Algebra
from derive.algebra.signs import NONZERO
from derive.algebra.unfolding import unfolded
from derive.core.budget import Budget
from derive.core.context import Context
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import Expr, is_call
from derive.core.tree import walk

SECONDS = 1.0
_TANGENTS = {"log": r"\log u \le u - 1", "exp": r"e^u \ge 1 + u"}


def why_signed(expr: Expr, context: Context) -> str:
    with suppress(OutOfReachError, OutOfAtomsError, ShapeError):
        algebra = Algebra(context, CAPACITIES[1], Budget(SECONDS))
        algebra.facts.prepare(expr)
        if not evident_signs(algebra, expr) >= NONZERO:
            return "By the signs of its parts."
        if not searched_signs(algebra, algebra.scalar(expr)) >= NONZERO:
            return "By completing squares, as for the Cauchy–Schwarz inequality."
    for node in walk(unfolded(expr, context)):
        for function, bound in _TANGENTS.items():
            if is_call(node, function):
                return f"Since ${bound}$."
    return "By the assumptions, and the bounds on its parts."

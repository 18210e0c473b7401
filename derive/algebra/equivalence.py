"""A quick test of equality, for rules that look for a way forward. It proves nothing."""

from threading import local

from derive.algebra.deciding import constrained, equations, vanishes, without_operators
from derive.algebra.field import OutOfAtomsError
from derive.algebra.normal import CAPACITIES, Algebra
from derive.core.budget import Budget
from derive.core.context import Context
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import Expr

SECONDS = 2.0
CONTEXTS_KEPT = 16


class _Comparer:
    """Normal forms are kept from one question to the next."""

    def __init__(self, context: Context) -> None:
        self.plain = Algebra(context, CAPACITIES[1], Budget(SECONDS))
        self.plain.facts.prepare()
        self._equations = equations(context)
        self._constrained: Algebra | None = None
        self._prepared: set[Expr] = set()

    def same(self, left: Expr, right: Expr) -> bool:
        plain = self.plain
        plain.field.budget = Budget(SECONDS)
        plain.facts.require_values(*({left, right} - self._prepared))
        self._prepared |= {left, right}
        if vanishes(plain, plain.value(left - right)):
            return True
        if not self._equations:
            return False
        algebra = self._constrained = self._constrained or constrained(plain, self._equations)
        algebra.field.budget = plain.field.budget
        sides = without_operators(plain, left) - without_operators(plain, right)
        return vanishes(algebra, algebra.value(sides))


class _Comparers(local):
    def __init__(self) -> None:
        self.by_context: dict[Context, _Comparer] = {}


_comparers = _Comparers()


def equivalent(left: Expr, right: Expr, context: Context) -> bool:
    """False also when the answer is out of reach or the shapes differ."""
    known = _comparers.by_context
    for _ in range(2):
        try:
            if (comparer := known.get(context)) is None:
                if len(known) >= CONTEXTS_KEPT:
                    del known[next(iter(known))]
                comparer = known[context] = _Comparer(context)
            return left == right or comparer.same(left, right)
        except OutOfAtomsError:
            known.pop(context, None)
        except (OutOfReachError, ShapeError, RecursionError):
            break
    return False

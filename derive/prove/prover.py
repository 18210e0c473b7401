"""The one place where anything becomes proved."""

from dataclasses import InitVar, dataclass

from derive.algebra.deciding import conditions_for
from derive.algebra.field import UndefinedError
from derive.core.budget import Budget
from derive.core.claim import Counterexample
from derive.core.context import Context, Fact
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import Relation
from derive.prove.evaluator.trial import try_relation

SECONDS = 5.0
_SEAL = object()


@dataclass(frozen=True)
class Proof:
    """`relation` holds for every size and all data that meet `conditions`.

    `witnessed` says that the evaluator found such data, so the assumptions are consistent.
    """

    relation: Relation
    conditions: tuple[Fact, ...]
    witnessed: bool
    seal: InitVar[object] = None

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("Only `prove` makes a Proof.")


@dataclass(frozen=True)
class Unproved:
    """A `counterexample` here means that the algebra and the evaluator disagree.

    `undefined` says that a side has no value, or has one only on degenerate data.
    """

    reason: str
    counterexample: Counterexample | None = None
    undefined: bool = False


def prove(relation: Relation, context: Context, budget: Budget | None = None) -> Proof | Unproved:
    budget = budget or Budget(SECONDS)
    try:
        conditions = conditions_for(relation, context, budget)
    except (OutOfReachError, ShapeError) as error:
        return Unproved(str(error), undefined=isinstance(error, UndefinedError))
    trial = try_relation(relation, context, thorough=False, budget=budget)
    if trial.counterexample:
        reason = "internal error: the algebra accepts this, but it fails on data; please report it"
        return Unproved(reason, trial.counterexample)
    return Proof(relation, conditions, trial.agreements > 0, _SEAL)

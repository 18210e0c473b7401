"""What keeps an evaluation short, and the two ways in which data can fail a formula."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from flint import ctx

from derive.core.budget import Budget
from derive.core.errors import OutOfReachError

PRECISION_BITS = 512
MOST_BITS = 50_000
MOST_TERMS = 1_000_000
MOST_CELLS = 250_000
MOST_OUTCOMES = 750
_STEPS_BETWEEN_CHECKS = 500


class UndefinedError(Exception):
    """The formula has no value on these data, or none that intervals can vouch for."""


class MisfitError(Exception):
    """Matrices do not conform at these sizes."""


@dataclass
class _Meter:
    budget: Budget
    steps: int = 0


_meter: ContextVar[_Meter] = ContextVar("meter")


@contextmanager
def working(budget: Budget) -> Iterator[None]:
    """All evaluation happens inside this."""
    token = _meter.set(_Meter(budget))
    try:
        with ctx.workprec(PRECISION_BITS):
            yield
    except RecursionError:
        raise OutOfReachError("the formula is nested too deeply") from None
    finally:
        _meter.reset(token)


def spend(steps: int) -> None:
    """Count work. Reading the clock costs more than a step, so it is read only now and then."""
    meter = _meter.get()
    meter.steps += steps
    if meter.steps > _STEPS_BETWEEN_CHECKS:
        meter.steps = 0
        meter.budget.check()


def at_most(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise OutOfReachError(f"{what} is too large to work out")

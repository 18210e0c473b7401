"""`derive.compute`."""

from collections.abc import Sequence

from derive.api.derivation import Derivation
from derive.api.result import recorded
from derive.contexts.reading import read_formula
from derive.core.errors import DeriveError, OutOfReachError
from derive.methods.computing import computation
from derive.render.writers.terminal import plain
from derive.steps.checking import StepError


@recorded
def compute(
    expression: object,
    *,
    context: str | None = None,
    let: str | Sequence[object] | None = None,
    assume: str | Sequence[object] | None = None,
) -> Derivation:
    """Work a formula out step by step, and give it in textbook names as `results["value"]`.

    `context` gives the standard names their meaning, and is inferred if left out. `let` defines
    names and `assume` adds facts.
    """
    reading = read_formula(expression, context=context, let=let, assume=assume)
    try:
        return Derivation(computation(*reading))
    except (OutOfReachError, StepError) as error:
        raise DeriveError(
            f"This formula is out of reach: {plain(str(error).splitlines()[0]).rstrip('.')}. Try a"
            " smaller part of it, or state the sign of each name in the assumptions."
        ) from None

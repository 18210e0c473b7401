"""`derive.compute`."""

from collections.abc import Sequence

from derive.api.derivation import Derivation
from derive.api.result import recorded
from derive.contexts.reading import read_formula
from derive.methods.computing import computation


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
    return Derivation(
        computation(*read_formula(expression, context=context, let=let, assume=assume))
    )

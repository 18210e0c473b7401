"""A verdict on a claim as it was typed, with what another reading of it would give."""

from derive.contexts.reading import Texts, read_claim
from derive.core.budget import Budget
from derive.core.claim import Verdict
from derive.core.context import Context
from derive.core.errors import DeriveError
from derive.notation.printer import latex
from derive.prove.repairs import Links
from derive.prove.verdicts import SECONDS, judge


def check_claim(
    text: object, *, context: str | Context | None = None, let: Texts = None, assume: Texts = None
) -> Verdict:
    budget = Budget(SECONDS)
    claim = read_claim(text, context=context, let=let, assume=assume)

    def reads_back(links: Links) -> bool:
        """A suggestion must verify when it is pasted back, though its context may be inferred anew."""
        try:
            again = read_claim(latex(links), context=context, let=let, assume=assume)
        except DeriveError:
            return False
        same = (again.links, again.context) == (links, claim.context)
        return same or judge(again, budget=budget, repair=False).outcome == "proved"

    return judge(claim, budget=budget, accept_repair=reads_back)

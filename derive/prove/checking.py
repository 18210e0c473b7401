"""A verdict on a claim as it was typed, with what another reading of it would give."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from derive.contexts.building import reached
from derive.contexts.reading import Texts, read_claim
from derive.core.budget import Budget
from derive.core.claim import Verdict
from derive.core.context import Context
from derive.core.errors import DeriveError
from derive.core.expr import Num, Relation, Sym
from derive.notation.printer import latex, pretty
from derive.prove.evaluator.survey import Glossary
from derive.prove.repairs import Links
from derive.prove.verdicts import SECONDS, is_proved, judge

# Assumptions that a book makes once and then leaves unsaid.
_FORGOTTEN = ("independent", "normal")


def check_claim(
    text: object, *, context: str | Context | None = None, let: Texts = None, assume: Texts = None
) -> Verdict:
    budget = Budget(SECONDS)
    claim = read_claim(text, context=context, let=let, assume=assume)

    def reads_back(links: Links) -> bool:
        """A suggestion must verify when pasted back, where its context is inferred anew."""
        try:
            again = read_claim(latex(links), context=context, let=let, assume=assume)
        except DeriveError:
            return False
        return (again.links, again.context) == (links, claim.context) or is_proved(again, budget)

    def holds_if(*more: str) -> bool:
        given = [] if assume is None else assume if isinstance(assume, list | tuple) else [assume]
        try:
            return is_proved(
                read_claim(text, context=context, let=let, assume=[*given, *more]), budget
            )
        except DeriveError:
            return False

    verdict = judge(claim, budget=budget, accept_repair=reads_back)
    if verdict.link is None or verdict.scope != "general":
        return verdict
    remarks = _remarks(claim.links[verdict.link], verdict, holds_if)
    return replace(verdict, remarks=(*verdict.remarks, *islice(remarks, 1)))


def _remarks(link: Relation, verdict: Verdict, holds_if: Callable[..., bool]) -> Iterator[str]:
    """What the author may have left unsaid, likeliest first."""
    context = verdict.claim.context
    if any(isinstance(side, Num) and side.printed for side in (link.left, link.right)):
        yield "To check a figure from a fit, give its data and model."
    if Glossary(context).mentions((link.left, link.right)).averages:
        for word in filter(holds_if, _FORGOTTEN):
            yield f"It holds if the random terms are {word}: assume “{word}”."
    squares = _free_square_matrices(link, context) if verdict.outcome == "refuted" else []
    for name in squares:
        if holds_if(f"{latex(name)} symmetric"):
            yield f"It holds if ${latex(name)}$ is symmetric: assume “{pretty(name)} symmetric”."
    if squares and holds_if(*(f"{pretty(name)} is 1 by 1" for name in squares)):
        yield "Capitals are read as matrices. It holds for numbers, which take small letters."


def _free_square_matrices(link: Relation, context: Context) -> list[Sym]:
    uses = (use for use in reached((link.left, link.right), context) if isinstance(use, Sym))
    square = (use for use in uses if use.shape and use.shape[0] == use.shape[1])
    return [use for use in square if context.meaning(use) is None]

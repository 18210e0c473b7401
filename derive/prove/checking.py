"""A verdict on a claim as it was typed, with what another reading of it would give."""

from dataclasses import replace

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

    def holds_if(word: str) -> bool:
        given = [] if assume is None else assume if isinstance(assume, list | tuple) else [assume]
        try:
            return is_proved(
                read_claim(text, context=context, let=let, assume=[*given, word]), budget
            )
        except DeriveError:
            return False

    verdict = judge(claim, budget=budget, accept_repair=reads_back)
    if verdict.link is None or verdict.scope != "general":
        return verdict
    link = claim.links[verdict.link]
    if any(isinstance(side, Num) and side.printed for side in (link.left, link.right)):
        remark = "To check a figure from a fit, give its data and model."
        return replace(verdict, remarks=(*verdict.remarks, remark))
    averages = Glossary(claim.context).mentions((link.left, link.right)).averages
    if averages and (word := next(filter(holds_if, _FORGOTTEN), None)):
        remark = f"It holds if the random terms are {word}: assume “{word}”."
        return replace(verdict, remarks=(*verdict.remarks, remark))
    for name in _free_square_matrices(link, claim.context):
        if verdict.outcome == "refuted" and holds_if(f"{latex(name)} symmetric"):
            remark = f"It holds if ${latex(name)}$ is symmetric: assume “{pretty(name)} symmetric”."
            return replace(verdict, remarks=(*verdict.remarks, remark))
    return verdict


def _free_square_matrices(link: Relation, context: Context) -> list[Sym]:
    uses = (use for use in reached((link.left, link.right), context) if isinstance(use, Sym))
    square = (use for use in uses if use.shape and use.shape[0] == use.shape[1])
    return [use for use in square if context.meaning(use) is None]

"""The page of a verdict: the claim as read, what became of it, and the conventions used."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.core.claim import Claim, Counterexample, Verdict
from derive.core.errors import NotationError
from derive.core.expr import Relation, Sym
from derive.notation.printer import pretty
from derive.notation.reader import read_expression
from derive.notation.sizes import is_arbitrary
from derive.prove.evaluator.survey import Glossary
from derive.render.page import (
    Block,
    Callout,
    Heading,
    Items,
    Line,
    Maths,
    Page,
    Prose,
    Steps,
    Table,
    Text,
    Verbatim,
    display,
)
from derive.render.pages.derivation import condition_text


def headline(verdict: Verdict) -> str:
    """Agreement on numbers is never called a proof."""
    if verdict.outcome == "undecided":
        return "Undecided"
    titles = {
        "general": (f"Proved{_for_all(verdict.claim)}", "Refuted"),
        "data": ("Agrees with these data", "Does not agree with these data"),
        "rounded": ("Agrees to the digits printed", "Does not agree to the digits printed"),
    }
    return titles[verdict.scope][verdict.outcome == "refuted"]


def worded(verdict: Verdict, words: str) -> Text:
    """The algebra writes prose with maths; words about data may quote a user's column."""
    return words if verdict.scope == "general" else Verbatim(words)


def _for_all(claim: Claim) -> str:
    sides = (side for link in claim.links for side in (link.left, link.right))
    names = Glossary(claim.context).mentions(sides).in_sizes
    named = sorted(pretty(Sym(name)) for name in names if not is_arbitrary(Sym(name)))
    *others, last = named + ["sizes of the matrices"] * (len(named) < len(names)) or [""]
    return last and " for all " + " and ".join(filter(None, (", ".join(others), last)))


def verdict_page(verdict: Verdict, proof: Sequence[Block] = ()) -> Page:
    claim = verdict.claim
    blocks: list[Block] = [
        Prose("Read as:"),
        _chain(claim.links),
        Callout(Verbatim(headline(verdict)), tuple(_findings(verdict)), verdict.outcome),
    ]
    blocks += proof
    if repair := verdict.repair:
        mended = "It holds" if len(repair.links) == len(claim.links) else "That link holds"
        blocks.append(
            Callout(Verbatim(f"{mended} {repair.edit}"), (_chain(repair.links),), "result")
        )
    blocks += map(Prose, verdict.remarks)
    if notes := (
        *claim.context.conventions,
        *(worded(verdict, _sentence(r)) for r in claim.readings),
    ):
        name = claim.context.name
        blocks += Heading(f"Context: {name}" if name else "Conventions", 2), Items(notes)
    return Page("Verdict", tuple(blocks))


def _chain(links: tuple[Relation, ...]) -> Steps:
    return Steps(tuple(Line(link, continues=place > 0) for place, link in enumerate(links)))


def _findings(verdict: Verdict) -> Iterator[Block]:
    links = verdict.claim.links
    if verdict.link is not None and len(links) > 1:
        which = "false" if verdict.outcome == "refuted" else "undecided"
        yield Prose(f"The first {which} link is number {verdict.link + 1} of {len(links)}:")
        yield display(links[verdict.link])
    if verdict.reason:
        words = _sentence(verdict.reason)
        yield Prose(words if verdict.scope == "general" else _typeset(words))
    if verdict.conditions:
        yield Prose("Provided that:")
        yield Items(tuple(map(condition_text, verdict.conditions)))
    if verdict.counterexample and (verdict.counterexample.values or not verdict.reason):
        yield from counterexample_blocks(verdict.counterexample)


def counterexample_blocks(example: Counterexample) -> Iterator[Block]:
    rows = list(example.values)
    if example.left is None or example.right is None:
        sizes = ", ".join(f"{name} = {value}" for name, value in rows)
        where = f"with {sizes}, " if sizes else ""
        yield Prose(Verbatim(f"The shapes do not conform: {where}{example.remark}."))
        return
    rows += ("left side", example.left), ("right side", example.right)
    cells = tuple((Verbatim(name), _value(value)) for name, value in rows)
    yield Table(("Counterexample", "") if example.values else (), cells, align="ll")
    if example.remark:
        yield Prose(Verbatim(example.remark))


def _value(text: str) -> Text:
    """A matrix of exact numbers is set as a matrix."""
    if text.startswith("[["):
        with suppress(NotationError):
            return Maths(read_expression(text))
    return _typeset(text)


def _typeset(text: str) -> Text:
    return Verbatim(re.sub(r"(?<![\w-])-(?=[\w√ ])", "−", text))


def _sentence(words: str) -> str:
    """A leading name such as c keeps its case."""
    start = words[0].upper() if re.match("[a-z]{2,} |a [a-z]{3}", words) else words[0]
    return start + words[1:].rstrip(".") + "."

"""The pages of the book: a table of contents, and each topic with links to its relatives."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from derive.catalogue import index
from derive.render.page import Block, Callout, Code, Heading, Items, Link, Page, Prose, Strong, Text
from derive.render.pages.derivation import derivation_page
from derive.steps.record import Derivation, Detail

CONTENTS = "index.html"


def site_pages(derivations: Sequence[Derivation], detail: Detail) -> Iterator[Page]:
    """The contents, then a page for each derivation."""
    links = {one.name: Link(one.title, f"{one.name}.html") for one in derivations}
    yield _contents(derivations, links)
    chapter_of = {entry.name: part.title for part in index.chapters() for entry in part.topics}
    for place, derivation in enumerate(derivations):
        page = derivation_page(derivation, detail)
        users = [other.name for other in derivations if derivation.name in other.uses]
        relatives = [
            Prose((Strong(label), " ", _listed(links.get(name, Code(name)) for name in names)))
            for label, names in (("Builds on:", derivation.uses), ("Used by:", users))
            if names
        ]
        neighbours = {"Previous": derivations[:place][-1:], "Next": derivations[place + 1 :][:1]}
        way_on = [(f"{k}: ", links[one.name]) for k, near in neighbours.items() for one in near]
        contents, chapter = Link("Contents", CONTENTS), chapter_of[derivation.name]
        trail = (contents, " › ", Link(chapter, f"{CONTENTS}#{_anchor(chapter)}"))
        blocks = (*_with_results(page.blocks, relatives), *map(Prose, way_on))
        yield replace(page, subtitle=trail, blocks=blocks)


def _contents(derivations: Sequence[Derivation], links: Mapping[str, Link]) -> Page:
    blocks: list[Block] = []
    chapters = [
        (chapter.title, entries)
        for chapter in index.chapters()
        if (entries := [entry for entry in chapter.topics if entry.name in links])
    ]
    for number, (title, entries) in enumerate(chapters, 1):
        items = tuple((links[entry.name], ": ", entry.summary) for entry in entries)
        blocks += Heading(f"{number}. {title}", anchor=_anchor(title)), Items(items)
    proved = sum(step.status == "proved" for one in derivations for step in one.steps)
    opening = Prose(
        f"Each topic starts from its model and ends at its results. The {proved:,} lines marked ✓ "
        "have been proved for every sample size. What is assumed, cited or approximate says so."
    )
    jumps = _listed(Link(title, f"#{_anchor(title)}") for title, _ in chapters)
    return Page("Regression, derived step by step", (opening, Prose(jumps), *blocks))


def _with_results(blocks: Sequence[Block], relatives: Sequence[Block]) -> list[Block]:
    """The links go at the foot of the box of results."""
    found = list(blocks)
    for place, block in reversed(list(enumerate(blocks))):
        if isinstance(block, Callout) and block.tone == "result":
            found[place] = replace(block, blocks=(*block.blocks, *relatives))
            return found
    return [*found, *relatives]


def _listed(texts: Iterable[Text]) -> Text:
    return tuple(part for text in texts for part in (" · ", text))[1:]


def _anchor(title: str) -> str:
    return title.lower().replace(" ", "-")

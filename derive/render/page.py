"""A page as plain data. Results build one, and each writer turns it into its format.

A `str` in a page is our own prose, with inline maths as $latex$. Whatever a user wrote, such as a
column's name, a path or a claim, goes in `Verbatim` or `Code` and stays text in every format.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from derive.notation.printer import Printable
from derive.steps.record import Status

Tone: TypeAlias = Literal["result", "note", "proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Verbatim:
    """Text in the ordinary typeface, in which no character is special."""

    text: str


@dataclass(frozen=True)
class Code:
    """Text in a typewriter face, in which no character is special."""

    text: str


@dataclass(frozen=True)
class Maths:
    """Inline maths: a formula's tree, or LaTeX of our own."""

    maths: Printable | str


@dataclass(frozen=True)
class Strong:
    text: Text


@dataclass(frozen=True)
class Link:
    """`target` is a relative address, or "#" and the anchor of a heading."""

    text: Text
    target: str


Text: TypeAlias = "str | Verbatim | Code | Maths | Strong | Link | tuple[Text, ...]"
Span: TypeAlias = Verbatim | Code | Maths | Strong | Link


@dataclass(frozen=True)
class Heading:
    """Level 1 is a section, just under the page's title."""

    text: Text
    level: int = 1
    anchor: str = ""


@dataclass(frozen=True)
class Prose:
    text: Text


@dataclass(frozen=True)
class Line:
    """One displayed formula: a tree, or LaTeX of our own.

    A line that `continues` leaves out its left side, which is the end of the line above. One
    that `follows` from the line above is set close to it. `finer` holds the lines that this one
    sums up; in HTML they unfold on a click. Later lines refer to this one by its `number`.
    """

    maths: Printable | str
    reason: Text = ""
    status: Status | None = None
    continues: bool = False
    finer: tuple[Line, ...] = ()
    follows: bool = False
    number: int | None = None

    @property
    def is_explained(self) -> bool:
        return bool(self.reason or self.status)

    @property
    def starts_afresh(self) -> bool:
        return not (self.continues or self.follows)


@dataclass(frozen=True)
class Steps:
    """Displayed formulas with their reasons. A chain lines up at its first relation sign."""

    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Table:
    """`align` has an "l" or an "r" for each column; by default only the first is on the left."""

    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    caption: Text = ""
    align: str = ""
    footer: tuple[Text, ...] = ()

    @property
    def alignment(self) -> str:
        return self.align or "l" + "r" * (len(self.header or self.rows[0]) - 1)


@dataclass(frozen=True)
class Preformatted:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Figure:
    """`draw` gives the picture as "svg", "png" or "pdf". Writers of text alone never call it.

    They print its caption instead, if it is `announced`.
    """

    draw: Callable[[Literal["svg", "png", "pdf"]], bytes]
    caption: Text
    announced: bool = True
    # The same picture in characters, for a terminal.
    in_text: str = ""


@dataclass(frozen=True)
class Items:
    items: tuple[Text, ...]
    numbered: bool = False


@dataclass(frozen=True)
class Callout:
    """Blocks set apart under a title: a result, a verdict, a note."""

    title: Text
    blocks: tuple[Block, ...] = ()
    tone: Tone = "note"


Block: TypeAlias = Heading | Prose | Steps | Table | Preformatted | Figure | Items | Callout


@dataclass(frozen=True)
class Page:
    title: Text
    blocks: tuple[Block, ...]
    subtitle: Text = ""


def display(*formulas: Printable | str) -> Steps:
    """Formulas on lines of their own, without reasons."""
    return Steps(tuple(map(Line, formulas)))


def spans(text: Text) -> Iterator[Span]:
    """`text` piece by piece, with prose split into its words and its maths."""
    if isinstance(text, tuple):
        for part in text:
            yield from spans(part)
    elif isinstance(text, str):
        for place, part in enumerate(re.split(r"\$((?:\\.|[^$\\])+)\$", text)):
            if part:
                yield Maths(part) if place % 2 else Verbatim(part)
    else:
        yield text

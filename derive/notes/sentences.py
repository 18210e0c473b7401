"""A document as sentences, each with the statements made in it and the words around them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from derive.notes import cues
from derive.notes.passages import Passage
from derive.notes.sources import DIRECTIVE, HEADING, REMARK, Token, joined
from derive.notes.statements import Statement, statements

_ABBREVIATION = r"(?<!\b[A-Za-z]\.[A-Za-z])(?<!\b[Ee]q)(?<!\bvs)(?<!\bcf)(?<!\b[Ee]qn)(?<!\bFig)"
_BREAK = re.compile(
    rf"(?P<section>{HEADING})|(?P<slide>\\begin\{{frame\}})"
    r"|(?P<paragraph>\n[ \t]*\n|\\item\b|\n[ \t]*(?:[-*]|\d+\.) )"
    rf"|(?P<sentence>(?:(?<={_ABBREVIATION}\.)|(?<=[?!]))[)*_\"']*(?=\s|$))"
)
_MARKUP = re.compile(
    r"\\(?:label|eqref|c?ref|cite\w*|index)\{[^}]*\}|\{#[^}]*\}|\\(?:begin|end)\{[\w*]+\}"
    r"|\\[A-Za-z]+|[{}*_~#\[\]]|:::+|<br ?/?>"
)


@dataclass(frozen=True)
class Said:
    """A statement in its sentence. In the words, which are in lower case, a formula is a $."""

    statement: Statement
    block: int  # statements of one display, or of one pair of dollars, share this number
    displayed: bool
    before: str
    near: str  # the part of `before` since the last relation
    after: str = ""
    adjoins: Statement | None = None  # the end of the block before, if no word comes between


@dataclass(frozen=True)
class Directive:
    """A comment addressed to the checker, and the block of mathematics that holds it, if any."""

    text: str
    origin: int
    block: int | None = None


@dataclass
class Sentence:
    opens: str = "sentence"  # or "paragraph", "slide" or "section"
    text: str = ""  # as written, with its formulas between dollars
    words: str = ""
    said: list[Said] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)


class _Gatherer:
    """A display belongs to the sentence that leads up to it, even across a full stop."""

    def __init__(self) -> None:
        self.done: list[Sentence] = []
        self.sentence = Sentence("section")
        self.near = ""
        self.pending = ""
        self.after_display = False
        self.latest: Said | None = None
        self.waiting: list[Directive] = []

    def prose(self, tokens: list[Token]) -> None:
        start = 0
        for position, token in enumerate(tokens):
            if token.text[0] == DIRECTIVE:
                self._paragraphs(joined(tokens[start:position]))
                self.waiting.append(Directive(token.text[1:].strip(), token.origin))
                start = position + 1
        self._paragraphs(joined(tokens[start:]))

    def _paragraphs(self, text: str) -> None:
        start = 0
        for found in _BREAK.finditer(text):
            self._prose_words(text[start : found.start()])
            if cues.LABEL.fullmatch(self.sentence.words.strip()) and not self.pending:
                start = found.end()  # "Definition." belongs to the sentence that follows it
                continue
            self.pending = max(self.pending, found.lastgroup or "", key=_STRENGTH.index)
            start = found.end()
        self._prose_words(text[start:])

    def _prose_words(self, text: str) -> None:
        text = _MARKUP.sub(" ", text)
        letter = re.search(r"[^\W\d]", text)
        if letter:
            if self.after_display and self.pending not in _HEADED:
                self.pending = (self.pending or "sentence") if letter[0].isupper() else ""
            self.after_display = False
            self.flush()
        self._words(text)

    def _words(self, text: str) -> None:
        if re.search(r"[^\W\d]", text):
            self.latest = None
        self.sentence.text += text
        self.sentence.words += text.lower()
        self.near += text.lower()

    def flush(self) -> None:
        if self.pending:
            words = self.sentence.words
            self.sentence.said = [
                replace(
                    said,
                    before=_tidy(said.before[-600:]),
                    near=_tidy(said.near[-600:]),
                    after=_tidy(words[len(said.before) + 1 :][:300]),
                )
                for said in self.sentence.said
            ]
            self.sentence.words, self.sentence.text = _tidy(words), _tidy(self.sentence.text)
            self.done.append(self.sentence)
            self.sentence, self.near, self.pending = Sentence(self.pending), "", ""
        self.sentence.directives += self.waiting
        self.waiting = []

    def maths(self, passage: Passage, block: int) -> None:
        if passage.displayed and self.pending not in _HEADED:
            self.pending = "sentence" if self.waiting else ""
        elif self.waiting:
            self.pending = self.pending or "sentence"
        self.flush()
        for part in statements(passage.tokens):
            if isinstance(part, Statement):
                self._statement(part, block, passage.displayed)
            elif part.text[0] == DIRECTIVE:
                self.sentence.directives.append(
                    Directive(part.text[1:].strip(), part.origin, block)
                )
            else:
                words = _MARKUP.sub(" ", re.sub(r"\$[^$]*\$", "$", part.text))
                if words[0] == REMARK or re.match(r" *[A-Z][a-z]* [a-z]", words):
                    self.pending = "sentence"
                    self.flush()
                self._words(words.lstrip(REMARK))
        self.after_display = passage.displayed
        if not passage.displayed and joined(passage.tokens).rstrip().endswith("."):
            self.pending = "sentence"

    def _statement(self, statement: Statement, block: int, displayed: bool) -> None:
        sentence = self.sentence
        said = Said(statement, block, displayed, sentence.words, self.near)
        if (latest := self.latest) and latest.displayed == displayed and latest.block != block:
            said = replace(said, adjoins=latest.statement)
            if (whole := latest.statement.completed_by(statement)) and latest in sentence.said[-1:]:
                self.latest = sentence.said[-1] = replace(latest, statement=whole)
                return
        sentence.said.append(said)
        self.latest = said
        sentence.text += f" ${statement}$ " if displayed else f"${str(statement).replace('$', '')}$"
        sentence.words += "$"
        self.near = "" if statement.signs else self.near + "$"


_HEADED = ("slide", "section")
_STRENGTH = ("", "sentence", "paragraph", *_HEADED)


def _tidy(text: str) -> str:
    return " ".join(text.split())


def sentences(passages: Iterable[Passage]) -> list[Sentence]:
    gatherer = _Gatherer()
    for block, passage in enumerate(passages):
        if passage.maths:
            gatherer.maths(passage, block)
        else:
            gatherer.prose(passage.tokens)
    for _ in range(2):  # the last sentence, then any comment after it
        gatherer.pending = "sentence"
        gatherer.flush()
    return [each for each in gatherer.done if each.words or each.directives]

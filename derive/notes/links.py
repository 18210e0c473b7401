"""One `=` link, with its chain and the words around it."""

import re
from dataclasses import dataclass

from derive.notes import cues
from derive.notes.sentences import Said
from derive.notes.spelling import head_of, is_plain_constant, keys
from derive.notes.statements import EQUALITIES


@dataclass(frozen=True)
class Link:
    """`sides[position]` = `sides[position + 1]`."""

    sides: tuple[str, ...]
    position: int
    said: Said
    line: int
    # The words make the statement a supposition: "when", "suppose", "H₀:".
    supposed: bool = False
    # Its sentence supposes something that was read.
    beside_supposition: bool = False
    # The statement starts with its sign, and so goes on from an earlier one.
    continued: bool = False

    @property
    def left(self) -> str:
        return self.sides[self.position]

    @property
    def right(self) -> str:
        return self.sides[self.position + 1]

    @property
    def sign(self) -> str:
        return self.said.statement.signs[self.position]

    @property
    def text(self) -> str:
        return f"{self.left} = {self.right}"

    @property
    def is_first(self) -> bool:
        return self.position == 0 and not self.continued

    @property
    def is_alone(self) -> bool:
        return self.is_first and self.next_side is None

    @property
    def next_side(self) -> str | None:
        """What the right side is said to equal in turn."""
        signs = self.said.statement.signs[self.position + 1 :]
        return self.sides[self.position + 2] if signs and signs[0] in EQUALITIES else None

    @property
    def sentence(self) -> str:
        return f"{self.said.before} $ {self.said.after}"


def is_supposed(said: Said, previous: Said | None) -> bool:
    """`previous` is the relation before it in the sentence, if that one was supposed."""
    near, sides = said.near, said.statement.sides
    if cues.JUST_SUPPOSED.search(near) or (
        cues.HYPOTHESIS.search(near[-30:]) and not said.displayed
    ):
        return True
    if cues.NULL.search(near) or (said.displayed and re.match("assum(ed|ption)[ \\d]*[.:]", near)):
        return True
    if previous and cues.LIST_GOES_ON.match(near):
        ends_clause = near == "," and previous.block != said.block and "then" not in said.after
        return not ends_clause and (previous.block == said.block or not said.displayed)
    is_short = len(sides) == 2 and (
        is_plain_constant(sides[1].text) or len(keys(sides[1].text)) < 2
    )
    if said.displayed or not is_short:
        return False
    if cues.AT_A_POINT.search(near) and head_of(sides[0].text):
        return True
    has_cue = cues.SUPPOSING.search(near) or cues.CONDITIONAL.search(near)
    return bool(has_cue and (cues.RESTATING.search(near) or "," not in near))

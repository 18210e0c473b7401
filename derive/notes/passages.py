"""A document as alternating prose and mathematics."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from pylatexenc.latexwalker import LatexWalker, LatexWalkerError
from pylatexenc.macrospec import LatexContextDb

from derive.notes.sources import DIRECTIVE, HEADING, Token, spellings

_ENVIRONMENT = re.compile(
    r"\\begin\{(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|dmath"
    r"|IEEEeqnarray|aligned|split)\*?\}"
)
_CLOSERS = {"$$": "$$", "$": "$", "\\[": "\\]", "\\(": "\\)", "\\\\[": "\\\\]", "\\\\(": "\\\\)"}
_LONGEST = 50_000  # characters in one display
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


@dataclass(frozen=True)
class Passage:
    tokens: list[Token]
    maths: bool = False
    displayed: bool = False


def passages(tokens: list[Token], *, markdown: bool) -> Iterator[Passage]:
    texts = spellings(tokens)
    text = "".join(texts)
    starts = list(accumulate(map(len, texts), initial=0))
    prose = position = 0
    while position < len(tokens):
        start = starts[position]
        opener = _opener(tokens[position].text, text[start : start + 3], markdown)
        end = _closer_start(text, start, opener, markdown) if opener else None
        if end is None:
            position += 2 if opener == "$$" else 1
            continue
        inside = tokens[bisect_left(starts, start + len(opener)) : bisect_left(starts, end)]
        if opener[0] == "\\" and opener not in _CLOSERS:  # an environment keeps its arguments
            inside = [tokens[position], *inside]
        yield Passage(tokens[prose:position])
        yield Passage(inside, maths=True, displayed=opener[-1] != "(" and opener != "$")
        prose = position = bisect_left(starts, end + len(_closer(opener)))
    yield Passage(tokens[prose:])


def _opener(token: str, ahead: str, markdown: bool) -> str:
    if token == "$":
        return "$$" if ahead[:2] == "$$" else "$"
    if token == "\\\\":
        return ahead if markdown and ahead in _CLOSERS else ""
    return token if token in _CLOSERS or _ENVIRONMENT.match(token) else ""


def _closer(opener: str) -> str:
    return _CLOSERS.get(opener) or opener.replace("begin", "end")


def _closer_start(text: str, start: int, opener: str, markdown: bool) -> int | None:
    """Where the mathematics ends. A delimiter that is never closed opens nothing."""
    closer, body = _closer(opener), start + len(opener)
    window = text[start : start + (2_000 if opener == "$" else _LONGEST)]
    found = re.compile(rf"(?<!\\)(?:\\\\)*?({re.escape(closer)})").search(window, len(opener))
    if found is None:
        return None
    end = start + found.start(1)
    content = text[body:end]
    if HEADING in content or (opener == "$" and _BLANK_LINE.search(content)):
        return None
    if opener == "$" and content.count("{") > content.count("}"):
        return _nested_end(_BLANK_LINE.split(window)[0], start) or end
    if opener == "$" and markdown and _is_money(content, text[end + 1 : end + 2]):
        return None
    # After a stray $$, prose would pass for mathematics and mathematics for prose.
    if opener == "$$" and _is_prose(content):
        return None
    return end


def _nested_end(window: str, start: int) -> int | None:
    r"""The end of inline mathematics that holds more of its kind, as in $\text{if $x$ is}$."""
    walker = LatexWalker(window, LatexContextDb(), tolerant_parsing=False)
    try:
        _, _, length = walker.get_latex_nodes(read_max_nodes=1)
    except (LatexWalkerError, RecursionError):
        return None
    return start + int(length) - 1


def _is_money(content: str, after: str) -> bool:
    if re.search(r"[\\_^]", content):
        return False
    return after.isdigit() or bool(re.match(r"\d.*\s[A-Za-z]{2}.*\s$", content, re.DOTALL))


def _is_prose(content: str) -> bool:
    outside_braces = re.sub(rf"\{{[^{{}}]*\}}|[%{DIRECTIVE}].*", "", content)
    return bool(_BLANK_LINE.search(content) and re.search(r"( [a-z]{2,}){4}", outside_braces))

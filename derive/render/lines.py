"""What all writers do alike with displayed lines: print them, split them and line them up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.notation.printer import Printable, latex, pretty
from derive.render.breaking import latex_rows, latex_sides, latex_width
from derive.render.mathml import as_unicode
from derive.render.page import Line
from derive.steps.record import Status

STATUS_WORDS: dict[Status, str] = {
    "proved": "proved",
    "definition": "definition",
    "assumption": "assumed",
    "cited": "cited",
    "approximation": "approximate",
}
# A chain lines up under its first relation sign, unless its left side takes more of the line.
_LEFT_SHARE = 0.25
# In print, the share of the line that formulas take when reasons stand beside them.
_FORMULA_SHARE = 0.63


class SetLine(NamedTuple):
    line: Line
    # LaTeX, flush left, with the indentation written in.
    rows: list[str]
    leaves_room_for_reason: bool


def in_latex(maths: Printable | str) -> str:
    return maths if isinstance(maths, str) else latex(maths)


def in_unicode(maths: Printable | str) -> str:
    return as_unicode(maths) if isinstance(maths, str) else pretty(maths)


def chains(lines: Sequence[Line]) -> list[list[Line]]:
    """Each line that has a left side, with the lines that continue it."""
    found: list[list[Line]] = []
    for line in lines:
        if not (line.continues and found):
            found.append([])
        found[-1].append(line)
    return found


def set_lines(lines: Sequence[Line], width: float) -> Iterator[SetLine]:
    """Lines for a printed page that is `width` ems wide."""
    room = _FORMULA_SHARE * width if any(line.is_explained for line in lines) else width
    for line, rows in _rows(lines, room):
        yield SetLine(line, rows, max(latex_width("{}" + row) for row in rows) <= room)


def _rows(lines: Sequence[Line], width: float) -> Iterator[tuple[Line, list[str]]]:
    for chain in chains(lines):
        left, _ = latex_sides(in_latex(chain[0].maths))
        taken = latex_width(left)
        indent = rf"\phantom{{{left}}}"
        if not left or taken > _LEFT_SHARE * width:
            indent, taken = r"\qquad", 2.0
        for line in chain:
            text = in_latex(line.maths)
            if line is chain[0]:
                first, *others = latex_rows(text, width, width - taken - 1)
            else:
                first, *others = latex_rows(latex_sides(text)[1], width - taken, width - taken - 1)
                first = f"{indent} {first}"
            yield line, [first, *(_run_on(row, indent) for row in others)]


def _run_on(row: str, indent: str) -> str:
    starts_with_relation = latex_sides("{}" + row)[0] == "{}"
    return f"{indent} {row}" if starts_with_relation else rf"{indent} \quad {{}} {row}"

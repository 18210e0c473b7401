"""A page as Unicode text, no wider than the terminal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from derive.render import page as blocks
from derive.render.breaking import columns, unicode_rows, unicode_sides
from derive.render.formats import Options
from derive.render.lines import STATUS_WORDS, chains, in_unicode
from derive.render.page import Block, Line, Page, Table, Text, Verbatim, spans

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "1;31", "32", "33", "36"
_TONES = {"proved": "1;32", "refuted": _RED, "undecided": "1;33"}
_COLOUR_CODE = re.compile("\x1b\\[[\\d;]*m")
# A control character in a user's text must not reach the terminal.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10}, "\ufffd") | {13: ""}
_KEEP_TOGETHER = "\xa0"
_NUMBER_MARGIN = 6
_NARROWEST_REASON = 30


def write(page: Page, options: Options) -> str:
    screen = _Screen(max(options.width, 40), options.colour)
    head = screen.heading(page.title, "═") + screen.wrapped(page.subtitle)
    return "\n".join(_spaced([head, *map(screen.block, page.blocks)])) + "\n"


def plain(text: Text) -> str:
    """`text` on one line, without markup."""
    return " ".join(_Screen(0, colour=False).inline(text).split())


@dataclass(frozen=True)
class _Screen:
    width: int
    colour: bool

    def painted(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and text else text

    def narrowed(self, by: int) -> "_Screen":
        return replace(self, width=self.width - by)

    def inline(self, text: Text) -> str:
        return "".join(map(self._span, spans(text)))

    def _span(self, span: blocks.Span) -> str:
        match span:
            case blocks.Maths(maths):
                text = in_unicode(maths).translate(_CONTROLS)
                return text.replace(" ", _KEEP_TOGETHER) if len(text) < 30 else text
            case blocks.Strong(inner):
                return self.painted(self.inline(inner), _BOLD)
            case blocks.Link(inner):
                return self.inline(inner)
        return span.text.translate(_CONTROLS)

    def wrapped(self, text: Text, code: str = "") -> list[str]:
        rows: list[str] = []
        for word in re.findall(r"[^ \t\n]+", self.inline(text)):
            if rows and _columns(rows[-1]) + 1 + _columns(word) <= self.width:
                rows[-1] += " " + word
            else:
                rows.append(word)
        rows = [row.replace(_KEEP_TOGETHER, " ") for row in rows]
        return [self.painted(row, code) for row in rows] if code else rows

    def heading(self, text: Text, rule: str) -> list[str]:
        rows = self.wrapped(text, _BOLD)
        return (
            [*rows, self.painted(rule * max(map(_columns, rows)), _DIM)] if rule and rows else rows
        )

    def block(self, block: Block) -> list[str]:
        match block:
            case blocks.Heading(text, level):
                return self.heading(text, "─" if level == 1 else "")
            case blocks.Prose(text):
                return self.wrapped(text)
            case blocks.Steps(lines):
                return list(self._steps(lines))
            case blocks.Table():
                return self.wrapped(block.caption) + self._table(block)
            case blocks.Preformatted(text):
                return [f"  {row}".rstrip() for row in text.translate(_CONTROLS).splitlines()]
            case blocks.Figure(in_text=in_text) if in_text:
                return self.block(blocks.Preformatted(in_text))
            case blocks.Figure(_, caption, announced):
                return self.wrapped(("Figure, in HTML and PDF: ", caption), _DIM) * announced
            case blocks.Items(items, numbered):
                marks = [f"{k}." if numbered else "•" for k in range(1, len(items) + 1)]
                return [r for m, i in zip(marks, items, strict=True) for r in self._hung(m, i)]
            case blocks.Callout(title, inner, tone):
                body = _spaced([self.narrowed(2).block(one) for one in inner])
                return self.wrapped(title, _TONES.get(tone, _BOLD)) + [
                    f"  {row}".rstrip() for row in body
                ]

    def _hung(self, mark: str, text: Text, code: str = "") -> list[str]:
        hang = _columns(mark) + 3
        first, *others = self.narrowed(hang).wrapped(text, code) or [""]
        return [f"  {mark} {first}".rstrip(), *(" " * hang + row for row in others)]

    def _steps(self, lines: tuple[Line, ...]) -> Iterator[str]:
        """Reasons stand beside their formulas if all leave room for that, and above if not."""
        explained = any(line.is_explained for line in lines)
        margin = _NUMBER_MARGIN if any(line.status or line.number for line in lines) else 2
        formulas = [
            [
                label.ljust(margin) + row
                for label, row in zip_longest(_label(line), rows, fillvalue="")
            ]
            for chain in chains(lines)
            for line, rows in zip(chain, _formulas(chain, self.width - margin), strict=True)
        ]
        column = max([self.width * 9 // 20, *(columns(row) for rows in formulas for row in rows)])
        for line, rows in zip(lines, formulas, strict=True):
            if explained and line.starts_afresh and line is not lines[0]:
                yield ""
            if self.width - column < _NARROWEST_REASON:
                yield from self._reason(line) + rows
                continue
            for row, reason in zip_longest(rows, self.narrowed(column)._reason(line), fillvalue=""):
                yield (_padded(row, column, "l") + reason).rstrip()

    def _reason(self, line: Line) -> list[str]:
        if line.status == "proved":
            return self._hung(self.painted("✓", _GREEN), line.reason, _DIM)
        if line.status is None:
            return ["  " + row for row in self.narrowed(2).wrapped(line.reason, _DIM)]
        label = f"[{STATUS_WORDS[line.status]}]"
        first, *others = self.narrowed(4).wrapped((label, " ", line.reason))
        code = _CYAN if line.status == "definition" else _YELLOW
        rest = self.painted(first.removeprefix(label), _DIM)
        return [
            f"  {self.painted(label, code)}{rest}",
            *("    " + self.painted(r, _DIM) for r in others),
        ]

    def _table(self, table: Table) -> list[str]:
        """A table that is too wide goes on below, with its first column repeated."""
        head, foot = ([row] if row else [] for row in (table.header, table.footer))
        cells = [[plain(cell) for cell in row] for row in (*head, *table.rows, *foot)]
        widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]
        widths = fitted_widths(widths, table.alignment, self.width)
        drawn = []
        for panel in _panels(widths, self.width):
            shape = [(widths[k], table.alignment[k]) for k in panel]
            rows = [self._row([row[k] for k in panel], shape) for row in cells]
            rule = ["  " + self.painted("─" * (sum(widths[k] + 2 for k in panel) - 2), _DIM)]
            rows[-1:-1] = [rule] * len(foot)
            rows[1:1] = [rule] * len(head)
            drawn.append(_spaced(rows, tight=True))
        return _spaced(drawn)

    def _row(self, cells: list[str], shape: list[tuple[int, str]]) -> list[str]:
        wrapped = (
            [cell] if columns(cell) <= width else _Screen(width, False).wrapped(Verbatim(cell))
            for cell, (width, _) in zip(cells, shape, strict=True)
        )
        return [
            "".join("  " + _padded(text, *k) for text, k in zip(row, shape, strict=True)).rstrip()
            for row in zip_longest(*wrapped, fillvalue="")
        ]


def fitted_widths(widths: list[int], alignment: str, room: int) -> list[int]:
    """Columns of words are narrowed, widest first, if the table then fits. Numbers never are."""
    for cap in range(max(widths, default=0), room // 4, -1):
        capped = [min(w, cap) if s == "l" else w for w, s in zip(widths, alignment, strict=True)]
        if sum(capped) + 2 * len(capped) <= room:
            return capped
    return widths


def _panels(widths: list[int], room: int) -> list[list[int]]:
    panels = [[0]]
    for place in range(1, len(widths)):
        if panels[-1][1:] and sum(widths[k] + 2 for k in (*panels[-1], place)) > room:
            panels.append([0])
        panels[-1].append(place)
    return panels


def _label(line: Line) -> list[str]:
    return [f" ({line.number})"] if line.number else []


def _formulas(chain: list[Line], room: int) -> Iterator[list[str]]:
    """The rows of each line of a chain."""
    left, _ = unicode_sides(in_unicode(chain[0].maths))
    indent = columns(left) + 1 if 0 < columns(left) <= room // 5 else 2
    for line in chain:
        text, start = in_unicode(line.maths).translate(_CONTROLS), 0
        if line is not chain[0]:
            text, start = unicode_sides(text)[1], indent
        first, *others = unicode_rows(text, room - start, room - indent - 2)
        hangs = (0 if unicode_sides("x " + row)[0] == "x" else 2 for row in others)
        later = (" " * (indent + hang) + row for hang, row in zip(hangs, others, strict=True))
        yield [" " * start + first, *later]


def _columns(text: str) -> int:
    return columns(_COLOUR_CODE.sub("", text))


def _padded(text: str, width: int, side: str) -> str:
    gap = " " * (width - columns(text))
    return text + gap if side == "l" else gap + text


def _spaced(groups: list[list[str]], tight: bool = False) -> list[str]:
    gap = [] if tight else [""]
    return [row for group in groups if group for row in (*gap, *group)][len(gap) :]

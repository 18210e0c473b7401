"""A page as Unicode text, no wider than the terminal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from derive.render import page as blocks
from derive.render.breaking import columns, unicode_rows, unicode_sides
from derive.render.formats import Options
from derive.render.lines import LEFT_SHARE, STATUS_WORDS, chains, in_unicode
from derive.render.page import Block, Line, Page, Table, Text, Verbatim, spans

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "1;31", "32", "33", "36"
_TONES = {"proved": "1;32", "refuted": _RED, "undecided": "1;33"}
_COLOUR_CODE = re.compile("\x1b\\[[\\d;]*m")
# A control character in a user's text must not reach the terminal.
_CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10}, "\ufffd") | {13: ""}
_KEEP_TOGETHER = "\xa0"
_FORMULA_INDENT = 6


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
                return _spaced(
                    [list(self._chain(chain)) for chain in chains(lines)], _is_bare(lines)
                )
            case blocks.Table():
                return self.wrapped(block.caption) + self._table(block)
            case blocks.Preformatted(text):
                return [f"  {row}".rstrip() for row in text.translate(_CONTROLS).splitlines()]
            case blocks.Figure(_, caption):
                return self.wrapped(("Figure, in HTML and PDF: ", caption), _DIM)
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

    def _chain(self, chain: list[Line]) -> Iterator[str]:
        margin = 2 if _is_bare(tuple(chain)) else _FORMULA_INDENT
        room = self.width - margin
        left, _ = unicode_sides(in_unicode(chain[0].maths))
        indent = columns(left) + 1 if 0 < columns(left) <= LEFT_SHARE * room else 2
        for line in chain:
            yield from self._reason(line)
            text, start = in_unicode(line.maths).translate(_CONTROLS), 0
            if line is not chain[0]:
                text, start = unicode_sides(text)[1], indent
            first, *others = unicode_rows(text, room - start, room - indent - 2)
            yield " " * (margin + start) + first
            for row in others:
                is_relation = unicode_sides("x " + row)[0] == "x"
                yield " " * (margin + indent + (0 if is_relation else 2)) + row

    def _reason(self, line: Line) -> list[str]:
        if line.status is None:
            return ["  " + row for row in self.narrowed(2).wrapped(line.reason)]
        if line.status == "proved":
            return self._hung(self.painted("✓", _GREEN), line.reason, _DIM)
        code = _CYAN if line.status == "definition" else _YELLOW
        return self._hung(self.painted(f"[{STATUS_WORDS[line.status]}]", code), line.reason, _DIM)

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


def _is_bare(lines: tuple[Line, ...]) -> bool:
    return not any(line.reason or line.status for line in lines)


def _columns(text: str) -> int:
    return columns(_COLOUR_CODE.sub("", text))


def _padded(text: str, width: int, side: str) -> str:
    gap = " " * (width - columns(text))
    return text + gap if side == "l" else gap + text


def _spaced(groups: list[list[str]], tight: bool = False) -> list[str]:
    gap = [] if tight else [""]
    return [row for group in groups if group for row in (*gap, *group)][len(gap) :]

"""Where the table lies among the rows of a file: its header, and the rows that are not data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derive.core.errors import DataError
from derive.core.wording import listing
from derive.data.cells import (
    MISSING,
    read_number,
    tidy,
)
from derive.data.table import Table, name_key, without_unit

HEADER_WITHIN = 100
MOST_COLUMNS = 20_000
_FOOTNOTE = re.compile(r"(sources?|notes?) ?:|[*†]+ ?[^\W\d]+ ", re.IGNORECASE)


class Likeness(NamedTuple):
    """How much a row looks like the header. Earlier fields outweigh later ones."""

    heads_wanted_columns: bool
    wanted_names: int
    is_words: bool
    heads_a_table: bool
    width: int
    unbroken_rows: int


@dataclass(frozen=True)
class Header:
    index: int
    names: tuple[str, ...]
    likeness: Likeness


def filled_width(row: Sequence[str]) -> int:
    return next((k for k in range(len(row), 0, -1) if row[k - 1].strip()), 0)


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> Header | None:
    """The first row that names the most wanted columns and has rows of its width below it."""
    keys = {name_key(name) for name in wanted}
    widths = [filled_width(row) for row in rows]
    best = None
    for index, row in enumerate(rows[:HEADER_WITHIN]):
        if not widths[index]:
            continue
        names = tuple(map(tidy, row))
        filled = [name for name in names if name]
        below = [k for k in range(index + 1, min(index + 21, len(rows))) if widths[k]]
        fitting = sum(widths[k] <= len(row) and len(rows[k]) >= widths[index] for k in below)
        heads = 2 * fitting >= len(below) > 0
        matched = len(keys.intersection(map(name_key, [*filled, *map(without_unit, filled)])))
        likeness = Likeness(
            heads and matched > 0,
            matched,
            # Years may head some columns, but then the row is the file's first.
            not any(name in MISSING or read_number(name) for name in filled[: 50 if index else 1]),
            heads,
            sum(name != "|" for name in filled) + (not names[0]),
            [*widths[index + 1 : index + 5], 0].index(0),
        )
        if best is None or likeness > best.likeness:
            best = Header(index, names, likeness)
        if likeness.heads_wanted_columns and matched == len(keys) > 1:
            break
    return best


def checked_header(header: Header | None, source: str) -> Header:
    if header is None:
        raise DataError(f"{source} is empty.")
    if not (header.likeness.wanted_names or header.likeness.is_words):
        raise DataError(f"{source} has no row of column names. Add one above the numbers.")
    if len(header.names) > MOST_COLUMNS:
        raise DataError(f"{source} has more than {MOST_COLUMNS:,} columns, which is the limit.")
    return header


def is_rule(row: Sequence[str]) -> bool:
    """Whether a row is a line drawn under the header."""
    return re.fullmatch(r"[ :]*[-=]{3}[-=: ]*", "".join(row)) is not None


def is_footnote(row: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a row at the foot is words alone, and too few of them to be an observation."""
    filled = [text for text in map(tidy, row) if text]
    if row[0].lstrip().startswith(("#", "```")) and not row[0].startswith("#N/A"):
        return len(filled) == 1 or len(row) != len(names)
    if filled_width(names) < 2 or not filled or any(map(read_number, filled[:1])):
        return False
    if _FOOTNOTE.match(filled[0]):
        return True
    return filled_width(row) == 1 and filled[0] not in MISSING and not filled[0].isalnum()


def trimmed_rows(
    records: Sequence[tuple[int, list[str]]], table: Table
) -> tuple[list[tuple[int, list[str]]], tuple[str, ...]]:
    """The numbered rows without the empty ones and the footnotes, and a note of the latter."""
    rows = [record for record in records if any(map(str.strip, record[1]))]
    if rows and is_rule(rows[0][1]):
        del rows[0]
    footnotes = []
    while rows and is_footnote(rows[-1][1], table.names):
        footnotes.append(f"{table.row_word} {rows.pop()[0]}")
    if rows and filled_width(table.names) == 1:
        # In a lone column an empty row is a missing value, and a series must not close the gap.
        rows = [(at, row or [""]) for at, row in records if rows[0][0] <= at <= rows[-1][0]]
    return rows, (f"Left out as footnotes: {listing(footnotes[::-1])}.",) if footnotes else ()

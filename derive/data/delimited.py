"""Tables in text: the csv module splits any file, and Polars a large and regular one."""

import csv
import io
import string
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
from charset_normalizer import from_bytes

from derive.core.errors import DataError
from derive.core.wording import counted
from derive.data.cells import (
    Columns,
    DecimalMark,
    read_number,
)
from derive.data.layout import (
    HEADER_WITHIN,
    Header,
    checked_header,
    filled_width,
    find_header,
    is_rule,
    trimmed_rows,
)
from derive.data.table import Table
from derive.data.written import typed_cells, written_columns

_SEPARATORS = ("\t", ";", ",", "|", " ")
# Below this many characters, importing Polars takes longer than it saves.
_LARGE = 300_000
_HEAD, _FOOT = 4_000_000, 10_000


def read_delimited(
    raw: bytes, source: str, wanted: Sequence[str], decimal: DecimalMark | None
) -> Table:
    readings = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    # Readings are ranked by how much they look like prose, which turns "−2" into "âˆ’2".
    decoded = max(readings, key=lambda reading: reading.encoding == "utf_8", default=None)
    if decoded is None:
        raise DataError(f"{source} is not text in a known encoding. Save it as CSV in UTF-8.")
    text = str(decoded)
    separator, header, header_line = _layout(text[:_HEAD], source, wanted)
    empty = Table(
        source,
        header.names,
        Columns(()),
        np.arange(0),
        "line",
        decimal=decimal,
        may_group_with_points=separator in "\t;" and len(header.names) > 1,
    )
    if len(text) > _LARGE and (table := _regular_table(text, separator, header_line, empty)):
        return table
    try:
        records = list(islice(_records(text, separator), header.index + 1, None))
    except csv.Error as error:
        raise DataError(f"{source} cannot be split into cells: {error}") from None
    records, notes = trimmed_rows(records, empty)
    if separator == " " and _has_row_names(text, records, header):
        records = [(line, row[1:]) for line, row in records]
    width = filled_width(header.names)
    for line, row in records:
        if len(row) < width or (len(row) > width and filled_width(row) > len(header.names)):
            raise DataError(
                f"Line {line} of {source} has {counted(len(row), 'cell')}, but the "
                f"header in line {header_line} has {width}. Give every line one cell for each "
                f"column, NA for a missing one, and quote a cell that has {separator!r} in it."
            )
    cells = written_columns([row for _, row in records], width, decimal)
    positions = np.array([line for line, _ in records], dtype=np.intp)
    return replace(empty, names=header.names[:width], cells=cells, positions=positions, notes=notes)


def _has_row_names(text: str, records: Sequence[tuple[int, list[str]]], header: Header) -> bool:
    """R's write.table starts each row with a quoted name, for which the header has no cell."""
    is_one_longer = all(len(row) == len(header.names) + 1 for _, row in records)
    return is_one_longer and text.startswith('"') and text.count('\n"') == len(records)


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            if reader.line_num > start and _swallows_rows(row, separator):
                raise csv.Error("a quote is opened and not closed")
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"in line {start}, {error}. Check the quotes there.") from None


def _swallows_rows(row: Sequence[str], separator: str) -> bool:
    """Whether a cell's later lines look like whole rows of the table."""
    least = max(1, len(row) - 1)
    later = [line for cell in row for line in cell.split("\n")[1:]]
    parts = [line.split(separator) for line in later]
    return any(len(part) > least and any(map(read_number, part)) for part in parts)


def _layout(head: str, source: str, wanted: Sequence[str]) -> tuple[str, Header, int]:
    """The separator under which the best header appears, that header, and its line."""
    found: list[tuple[str, Header, int]] = []
    for separator in _SEPARATORS:
        if separator != "\t" and separator not in head:
            continue
        records: list[tuple[int, list[str]]] = []
        # If this is the separator, the fault is reported when all the rows are read.
        with suppress(csv.Error):
            records.extend(islice(_records(head, separator), HEADER_WITHIN + 20))
        header = find_header([row for _, row in records], wanted)
        is_from_r = head.startswith('"') and '" "' in head.partition("\n")[0]
        if not header:
            continue
        line = records[header.index][0]
        # Where another separator also makes a table, the spaces belong to its cells.
        is_inside_cells = any(
            at <= line and other.likeness.width > 1 and other.likeness[:4] >= header.likeness[:4]
            for _, other, at in found
        )
        if separator != " " or is_from_r or (header.likeness.heads_a_table and not is_inside_cells):
            found.append((separator, header, line))
    if not found and head.strip(string.whitespace + "".join(_SEPARATORS) + '"'):
        raise DataError(f"{source} has no row of column names in its first {HEADER_WITHIN} lines.")
    best = max(found, key=lambda choice: choice[1].likeness, default=None)
    checked_header(best[1] if best else None, source)
    assert best
    return best


def _regular_table(text: str, separator: str, header_line: int, empty: Table) -> Table | None:
    """The table, if every line below the header is one whole row. Otherwise None."""
    import polars as pl

    start = 0
    for _ in range(header_line):
        start = text.find("\n", start) + 1
    if not start or text.count("\r") != text.count("\r\n"):
        return None
    end, notes = _end_of_rows(text, start, separator, empty)
    body = text[start:end].encode()
    width = len(empty.names)
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    try:
        frame = pl.read_csv(body, has_header=False, separator=separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    cells = Columns(typed_cells(series, empty.decimal) for series in frame)
    # Polars pads a short row without a word, so count the separators.
    quoted = sum(
        int(series.str.count_matches(separator, literal=True).sum())
        for series in (frame if b'"' in body else ())
    )
    codes = np.frombuffer(body, np.uint8)
    separators, breaks = (int(np.count_nonzero(codes == ord(mark))) for mark in (separator, "\n"))
    if (separators - quoted, breaks + 1) != (frame.height * (width - 1), frame.height):
        return None
    is_empty = pl.all_horizontal(pl.all().is_null())
    if is_rule([cell or "" for cell in frame.row(0)]) or frame.select(is_empty.any()).item():
        return None
    positions = np.arange(frame.height) + header_line + 1
    return replace(empty, cells=cells, positions=positions, notes=notes)


def _end_of_rows(
    text: str, start: int, separator: str, empty: Table
) -> tuple[int, tuple[str, ...]]:
    """Where the last row of values ends, and a note of the footnotes below it."""
    foot = max(start, text.rfind("\n", 0, max(0, len(text) - _FOOT)) + 1)
    lines = text[foot:].split("\n")
    first_line = text.count("\n", 0, foot) + 1
    try:
        rows = [next(_records(line + "\n", separator))[1] for line in lines]
    except csv.Error:
        return start, ()
    kept, notes = trimmed_rows(list(enumerate(rows, first_line)), empty)
    count = kept[-1][0] - first_line + 1 if kept else 0
    return foot + len("\n".join(lines[:count]).rstrip("\r")), notes

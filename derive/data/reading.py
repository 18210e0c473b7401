"""The one way in for every kind of table."""

import difflib
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from derive.core.errors import DataError
from derive.data.bundled import CREDITS, bundled_path
from derive.data.cells import DecimalMark, cell_text, tidy
from derive.data.frames import table_in_memory
from derive.data.table import Table
from derive.data.totals import without_totals

MOST_BYTES = 2 * 10**9
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MARKS: dict[str | None, DecimalMark | None] = {None: None, ".": ".", ",": ","}


def read_table(
    data: Any,
    wanted: Sequence[str] = (),
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: object = None,
) -> Table:
    """Read a path, a bundled data set, "-" (standard input), a mapping or a data frame.

    The `wanted` columns settle which row of a file is the header and what separates its cells.
    `missing` is a word or a number that marks a missing value, or a list of them.
    """
    if decimal not in _MARKS:
        raise DataError(f"The decimal mark is '.' or ',', not {decimal!r}.")
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        table = _read_file(os.fspath(data), wanted, _MARKS[decimal], sheet)
    else:
        table = table_in_memory(data, _MARKS[decimal])
    if missing is not None:
        marks = missing if isinstance(missing, list | tuple | set) else [missing]
        table = table.blanking([tidy(cell_text(mark)) for mark in marks])
    if table.is_written:
        table = without_totals(table)
    if not len(table):
        raise DataError(f"There are no rows of values in {table.source}.")
    return table


def _read_file(
    name: str, wanted: Sequence[str], decimal: DecimalMark | None, sheet: str | None
) -> Table:
    source = "standard input" if name == "-" else Path(name).name
    credit: tuple[str, ...] = ()
    try:
        if name == "-":
            raw = _limited(sys.stdin.buffer, source)
        else:
            path = Path(name).expanduser()
            if not path.is_file() and (bundled := bundled_path(name)):
                path, credit = bundled, (f"Bundled data set ({CREDITS[bundled.stem]}).",)
            _check_size(path.stat().st_size, source)
            with path.open("rb") as file:
                raw = _limited(file, source)
    except FileNotFoundError:
        close = difflib.get_close_matches(name.removesuffix(".csv"), CREDITS, 1)
        hint = f"Did you mean the bundled data set {close[0]}?" if close else "Check the path."
        raise DataError(f"There is no file {name}. {hint}") from None
    except OSError as error:
        raise DataError(f"{name} cannot be read: {error.strerror}.") from None
    if raw.startswith(_WORKBOOK_SIGNATURES):
        from derive.data.workbook import read_workbook

        table = read_workbook(raw, source, wanted, decimal, sheet)
    elif sheet is not None:
        raise DataError(f"{source} is not a workbook, so it has no sheet {sheet}.")
    else:
        from derive.data.delimited import read_delimited

        table = read_delimited(raw, source, wanted, decimal)
    return replace(table, is_written=True, notes=(*credit, *table.notes))


def _limited(file: BinaryIO, source: str) -> bytes:
    raw = file.read(MOST_BYTES + 1)
    _check_size(len(raw), source)
    return raw


def _check_size(size: int, source: str) -> None:
    if size > MOST_BYTES:
        raise DataError(
            f"{source} is larger than {MOST_BYTES // 10**9} GB, which is the limit. "
            f"Keep only the columns that you need, or pass a data frame in Python."
        )

"""Tables in spreadsheets."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from derive.core.errors import DataError
from derive.core.wording import listing
from derive.data.cells import Columns, DecimalMark, cell_text
from derive.data.layout import (
    HEADER_WITHIN,
    Header,
    Likeness,
    checked_header,
    filled_width,
    find_header,
    trimmed_rows,
)
from derive.data.table import Table
from derive.data.written import written_columns

_MOST_UNPACKED_BYTES = 2 * 10**9


def read_workbook(
    raw: bytes, source: str, wanted: Sequence[str], decimal: DecimalMark | None, sheet: str | None
) -> Table:
    try:
        if raw.startswith(b"PK"):
            members = zipfile.ZipFile(io.BytesIO(raw)).infolist()
            if sum(member.file_size for member in members) > _MOST_UNPACKED_BYTES:
                raise DataError(f"{source} unpacks to more than 2 GB, which is the limit.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        chosen, header = _chosen_sheet(book, source, wanted, sheet)
        rows = _rows(chosen)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            f"{source} cannot be opened as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    if len(book.sheet_names) > 1:
        source = f"{source} (sheet {chosen.name})"
    names = header.names[: filled_width(header.names)]
    empty = Table(source, names, Columns(()), np.arange(0), decimal=decimal)
    first_row = 1 + (chosen.start or (0, 0))[0]
    records, notes = trimmed_rows(list(enumerate(rows, first_row))[header.index + 1 :], empty)
    cells = written_columns([row for _, row in records], len(names), decimal)
    positions = np.array([at for at, _ in records], dtype=np.intp)
    return replace(empty, cells=cells, positions=positions, notes=notes)


def _rows(sheet: CalamineSheet, count: int | None = None) -> list[list[str]]:
    rows = sheet.to_python(nrows=count, preserve_errors=True)
    return [[cell_text(getattr(cell, "value", cell)) for cell in row] for row in rows]


def _chosen_sheet(
    book: CalamineWorkbook, source: str, wanted: Sequence[str], name: str | None
) -> tuple[CalamineSheet, Header]:
    """The sheet that is named, or else the one that has the wanted columns."""
    if name is not None and name not in book.sheet_names:
        raise DataError(f"{source} has no sheet {name}. It has {listing(book.sheet_names)}.")
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    found = []
    for title in visible if name is None else [name]:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        if header := find_header(_rows(sheet, HEADER_WITHIN + 20), wanted):
            found.append((sheet, header))
    found.sort(key=lambda choice: choice[1].likeness, reverse=True)
    best = checked_header(found[0][1] if found else None, source)
    rivals = [sheet.name for sheet, header in found if _is_rival(header.likeness, best.likeness)]
    if len(rivals) > 1:
        raise DataError(
            f"{source} has tables on the sheets {listing(rivals)}. "
            f"Choose one with --sheet (sheet= in Python)."
        )
    return found[0]


def _is_rival(other: Likeness, best: Likeness) -> bool:
    """A lone column of words beside a table is a page of notes."""
    return other[:4] == best[:4] and (other.wanted_names > 0 or other.width >= min(2, best.width))

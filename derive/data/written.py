"""Columns from the text of a file's cells. Polars reads the numbers of a long one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.data.cells import (
    MISSING,
    Cells,
    Columns,
    DecimalMark,
    NumberCells,
    read_number,
    shown_mark,
    text_cells,
)
from derive.data.frames import polars_cells

if TYPE_CHECKING:
    import polars as pl

# Below this many cells, importing Polars takes longer than it saves.
_MANY_CELLS = 40_000


def written_columns(
    rows: Sequence[Sequence[str]], width: int, decimal: DecimalMark | None
) -> Columns:
    columns = ([row[k] for row in rows] for k in range(width))
    if len(rows) * width < _MANY_CELLS:
        return Columns(map(text_cells, columns))
    import polars as pl

    return Columns(typed_cells(pl.Series(texts, dtype=pl.String), decimal) for texts in columns)


def typed_cells(series: "pl.Series", decimal: DecimalMark | None) -> Cells:
    """Numbers, where they are all plain and their decimal mark is beyond doubt. Otherwise text."""
    import polars as pl

    shown = shown_mark(read_number(cell.strip()) for cell in series.head(200).drop_nulls())
    mark = decimal or shown
    plain = series
    if mark != "." and series.str.contains(".", literal=True).any():
        return polars_cells(series)
    if mark == ",":
        plain = series.str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    if numbers.null_count() > series.null_count():
        plain = plain.str.strip_chars()
        numbers = plain.cast(pl.Float64, strict=False)
        if not plain.filter(numbers.is_null()).drop_nulls().is_in(list(MISSING)).all():
            return polars_cells(series)
    return NumberCells(numbers.to_numpy(), shown)

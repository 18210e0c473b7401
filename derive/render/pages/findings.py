"""Tables of figures, aligned as R aligns them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from derive.fitting.figures import Figure, Findings, plain
from derive.render.page import Block, Code, Heading, Prose, Table, Text, Verbatim

_DIGITS = 5
_MOST_ROWS = 1000
_UNDEFINED = "NA"
_READ_ONE_BY_ONE = ("coef", "se", "natural", "odds_ratio", "low", "high", "ss", "ms")


def figure(value: float, digits: int = _DIGITS) -> str:
    """A number to so many significant digits, or whole if it has more before the point."""
    if not math.isfinite(value):
        return _UNDEFINED
    whole = 10**digits - 0.5 <= abs(value) < 1e12
    return _signed(f"{value:.0f}" if whole else f"{value + 0.0:.{digits}g}")


def p_value(value: float) -> str:
    if math.isnan(value):
        return _UNDEFINED
    if value < 2e-16:
        return "<2e-16"
    return f"{value:.2e}" if value < 1e-4 else f"{value:#.3g}"


def _signed(text: str) -> str:
    if not text.startswith("-"):
        return text
    return f"−{text[1:]}" if float(text) else text[1:]


def _aligned(values: Sequence[float | None], is_each_read: bool) -> list[str]:
    """One count of decimals for the column, unless its numbers differ too much in size."""
    sizes = [abs(value) for value in values if value and math.isfinite(value)] or [1.0]
    low, high = (math.floor(math.log10(size)) for size in (min(sizes), max(sizes)))
    if not is_each_read:
        low = max(low + 1, high - 1)  # among many rows, some value is near zero by chance
    decimals = max(0, _DIGITS - 1 - min(low, high))
    if decimals > 8 or decimals + high > 10:
        return ["" if value is None else figure(value) for value in values]
    return [
        "" if v is None else _signed(f"{v:.{decimals}f}") if math.isfinite(v) else _UNDEFINED
        for v in values
    ]


def _cells(column: Figure) -> list[str]:
    values: list[Any] = list(column.values[:_MOST_ROWS])
    if column.kind == "number":
        return _aligned(values, column.key in _READ_ONE_BY_ONE or len(values) < 4)
    if column.kind == "text":
        return [v if isinstance(v, str) else "yes" if plain(v) else "" for v in values]
    write = p_value if column.kind == "p" else "{:.0f}".format
    return ["" if value is None else write(value) for value in values]


def figures_table(columns: Sequence[Figure]) -> Table:
    """A column with nothing in it, such as one of flags of which none is raised, is left out."""
    cells = {column: _cells(column) for column in columns}
    columns = [column for column in columns if any(cells[column])] or columns
    rows = zip(*(cells[column] for column in columns), strict=True)
    return Table(
        tuple(Verbatim(column.heading) for column in columns),
        tuple(tuple(map(Verbatim, row)) for row in rows),
        align="".join("l" if column.kind == "text" else "r" for column in columns),
    )


def remarks(notes: Iterable[str]) -> list[Block]:
    text = " ".join(notes)
    return [Prose(Verbatim(text))] if text else []


def findings_blocks(findings: Findings, *, titled: bool = True) -> list[Block]:
    heading = [Heading(Verbatim(findings.title))] if titled and findings.title else []
    rows = len(findings.columns[0].values)
    cut = [f"These are the first {_MOST_ROWS:,} of {rows:,} rows; JSON has them all."]
    notes = [*findings.notes, *(cut if rows > _MOST_ROWS else [])]
    return [*heading, figures_table(findings.columns), *remarks(notes)]


def derivation_pointer(topics: Sequence[str]) -> list[Block]:
    if not topics:
        return []
    others: Text = f" (also {', '.join(topics[1:4])})." if topics[1:] else ""
    return [Prose(("Derivation: ", Code(f"derive show {topics[0]}"), others))]

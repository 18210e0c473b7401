"""Rows of totals, means and the like, which a spreadsheet has but a fit must not."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from derive.core.errors import DataError
from derive.core.wording import listing
from derive.data.cells import (
    Cells,
    Floats,
    Indices,
    NumberCells,
    TextCells,
    read_number,
    shown_mark,
)
from derive.data.table import Table

_STATISTICS: dict[str, tuple[str, Callable[[Floats], Any]]] = {
    "total": (r"(grand |sub-? ?)?totals?\b.*|.* total|sum|all|overall|Σ", np.sum),
    "mean": ("mean|average|avg", np.mean),
    "median": ("median", np.median),
    "sd": (r"sd|st(d|andard)?[. ]*(dev|deviation)?", lambda values: np.std(values, ddof=1)),
    "variance": ("var|variance", lambda values: np.var(values, ddof=1)),
    "min": ("min|minimum", np.min),
    "max": ("max|maximum", np.max),
    "count": ("n|count", len),
}
_LABEL = re.compile(
    "(?:" + "|".join(f"(?P<{key}>{label})" for key, (label, _) in _STATISTICS.items()) + ")[.:]?",
    re.IGNORECASE,
)
_MOST_SUBTOTALS = 1000
_MOST_LABELS = 100_000


def without_totals(table: Table) -> Table:
    """Leave out such rows, and say so. A row that only may be one is an error.

    A label is not enough, since "total" and "average" can be levels of a factor.
    """
    labelled = _labelled_rows(table)
    if not (summaries := _summary_rows(table, labelled) if labelled else []):
        _refuse_doubtful_total(table, labelled)
        return table
    places = listing(map(table.place, summaries))
    kept = np.delete(np.arange(len(table)), summaries)
    return table.take(kept).noting(f"Totals or summaries are left out ({places}).")


def _labelled_rows(table: Table) -> dict[int, str]:
    """The statistic that each row's label names, unless it is common enough to be a level."""
    found: dict[int, str] = {}
    for cells in table.cells:
        if isinstance(cells, TextCells):
            # Among very many labels, only those at the ends are worth the time.
            ends = np.concatenate([cells.codes[:20], cells.codes[-20:]])
            is_long = len(cells.distinct) > _MOST_LABELS
            for code in set(ends.tolist()) if is_long else range(len(cells.distinct)):
                if len(text := cells.distinct[code]) < 60 and (match := _LABEL.fullmatch(text)):
                    key = next(key for key in _STATISTICS if match[key])
                    rows = np.flatnonzero(cells.codes == code)
                    if len(rows) <= (_MOST_SUBTOTALS if key == "total" else 1):
                        found |= dict.fromkeys(rows.tolist(), key)
                if len(found) > _MOST_SUBTOTALS:
                    return {}
    return found


def _summary_rows(table: Table, labelled: dict[int, str]) -> list[int]:
    columns = list(map(_rough_numbers, table.cells))
    body = np.delete(np.arange(len(table)), list(labelled))
    foot = [row for row in labelled if len(body) and row > body[-1]]
    totals = sorted(row for row, key in labelled.items() if key == "total")
    groups = [body[(before < body) & (body < row)] for before, row in pairwise([-1, *totals])]
    add_up = all(
        any(_mostly(_matches(columns, rows, row, "total")) for rows in (group, body))
        for row, group in zip(totals, groups, strict=True)
    )
    matching = [row for row in foot if any(_matches(columns, body, row, labelled[row]))]
    # Once a total or a mean has opened a block of summaries, the rest of it is summaries too.
    is_block = len(matching) > 1 or any(labelled[row] in ("total", "mean") for row in matching)
    return sorted({*totals * add_up, *(row for row in foot if is_block and row >= min(matching))})


def _mostly(matches: list[bool]) -> bool:
    """A row of totals may hold a mean or two."""
    return 2 * sum(matches) >= len(matches) > 0


def _rough_numbers(cells: Cells) -> Floats:
    """A column's numbers, with NaN for anything else."""
    if isinstance(cells, NumberCells):
        return cells.values
    mark = shown_mark(cells.numbers) or "."
    values = [number.value(mark) if number else None for number in cells.numbers]
    return np.array(values, dtype=np.float64)[cells.codes]


def _matches(
    columns: Sequence[Floats], rows: Indices, row: int, statistic: str, within: float = 2e-3
) -> list[bool]:
    """For each number in `row`, whether it is that statistic of its column over `rows`."""
    found = []
    for values in columns:
        others = values[rows]
        others = others[np.isfinite(others)]
        if np.isfinite(values[row]) and len(others) > 1 and others.any():
            with np.errstate(all="ignore"):
                expected = _STATISTICS[statistic][1](others)
                found.append(bool(abs(expected - values[row]) <= within * abs(expected) < np.inf))
    return found


def _refuse_doubtful_total(table: Table, labelled: dict[int, str]) -> None:
    last = len(table) - 1
    if last < 3:
        return
    texts = [cells.text(last) for cells in table.cells]
    is_called_total = list(labelled.values()).count("total") == 1 and any(
        re.fullmatch(r"(grand )?totals?:?", text, re.IGNORECASE) for text in texts
    )
    columns = [
        _rough_numbers(c) for c, text in zip(table.cells, texts, strict=True) if read_number(text)
    ]
    # Among zeros and ones, or numbers of both signs, a sum turns up by chance.
    telling = [v for v in columns if (v[:last] > 0).sum() > 2 and not (v[:last] < 0).any()]
    sums = _matches(telling, np.arange(last), last, "total", within=1e-6)
    is_lone_sum = sums == [True] and len(columns) == 1 < len(texts) and (last > 5 or "" in texts)
    if is_called_total or sum(sums) >= 2 or is_lone_sum:
        raise DataError(
            f"The numbers in {table.place(last)} of {table.source} look like totals. "
            f"Delete that {table.row_word} or, if it is an observation, move it up."
        )

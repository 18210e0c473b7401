"""The findings of an analysis as a table, from which both its page and its dictionary are made."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from derive.core.errors import DeriveError
from numeric import TestResult


@dataclass(frozen=True, eq=False)
class Figure:
    """One column of findings. `key` names it in Python and JSON, and `heading` on a page."""

    key: str
    heading: str
    values: Any
    kind: Literal["number", "count", "p", "text"] = "number"


@dataclass(frozen=True, eq=False)
class Findings:
    """Titles, headings and notes are plain text, and may hold the user's names."""

    key: str
    title: str
    columns: tuple[Figure, ...]
    notes: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        found = {column.key: plain(column.values) for column in self.columns}
        return {**found, "notes": list(self.notes)}


def plain(value: Any) -> Any:
    """Numbers and arrays as JSON has them, with None for what is undefined."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def labels(key: str, values: Iterable[str], heading: str = "") -> Figure:
    return Figure(key, heading, list(values), "text")


def interval(key: str, heading: str, bounds: Any) -> tuple[Figure, Figure]:
    prefix = f"{key}_" if key else ""
    low = Figure(f"{prefix}low", f"{heading} low", bounds[:, 0])
    return low, Figure(f"{prefix}high", "high", bounds[:, 1])


def percent(level: float) -> str:
    return f"{100 * level:.6g}%"


def checked_share(name: str, value: float) -> float:
    if not (isinstance(value, int | float) and 0 < value < 1):
        raise DeriveError(f"The {name} must lie between 0 and 1, such as 0.9, not {value!r}.")
    return value


def test_columns(tests: Sequence[TestResult], heading: str = "Statistic") -> tuple[Figure, ...]:
    freedom = [", ".join(f"{df:g}" for df in test.df) for test in tests]
    return (
        Figure("value", heading, [test.value for test in tests]),
        *([labels("df", freedom, "df")] if any(freedom) else []),
        Figure("p", "p", [test.p for test in tests], "p"),
    )


def listed_tests(key: str, title: str, tests: Sequence[TestResult], *notes: str) -> Findings:
    names = labels("test", (test.name for test in tests))
    topics = tuple(dict.fromkeys(topic for test in tests for topic in test.topics))
    return Findings(key, title, (names, *test_columns(tests)), notes, topics)

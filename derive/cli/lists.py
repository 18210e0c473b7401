"""Option values that are lists, such as x=1,2,z=3."""

import re
from typing import Any

from derive.core.errors import DeriveError


def read_assignments(text: str, option: str) -> dict[str, list[str]]:
    """Read `x=1,2,3,z=4`, where a name may have several values."""
    found: dict[str, list[str]] = {}
    values = None
    for part in re.split("[,;]", text):
        name, sign, value = (piece.strip().strip("`") for piece in part.rpartition("="))
        if sign:
            values = found.setdefault(name, [])
        if values is None or not value:
            raise DeriveError(f"{option} takes names and values, as in x=1,z=2, not {text!r}.")
        values.append(value)
    return found


def _number(text: str, option: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise DeriveError(f"{option} takes numbers, and {text!r} is none.") from None


def read_start(texts: list[str]) -> dict[str, float]:
    given = read_assignments(",".join(texts), "--start")
    return {name: _number(",".join(values), "--start") for name, values in given.items()}


def read_levels(texts: list[str], formula: str) -> Any:
    # A level may hold the sign itself, as "<=50" does.
    named = [re.fullmatch(r"(?:([^=,<>]+)=)?(.*)", text, re.DOTALL) for text in texts]
    orders = {match[1]: match[2].split(",") for match in named if match}
    if list(orders) == [None]:
        return orders[None]
    response = formula.partition("~")[0]
    return {(name or response).strip().strip("`"): order for name, order in orders.items()}


def read_bins(text: str) -> int | list[float]:
    return int(text) if text.isdecimal() else [_number(edge, "--bins") for edge in text.split(",")]


def read_rows(texts: list[str], option: str) -> str | dict[str, list[str]]:
    if len(texts) == 1 and not re.search(r"=|^[-\d.,]*\d$", texts[0]):
        return texts[0]
    columns: dict[str, list[str]] = {}
    for text in texts:
        given = read_assignments(text, option)
        if any(re.fullmatch(r"0\d\d", value) for values in given.values() for value in values[1:]):
            raise DeriveError(f"In {option}, commas part values. Write {text} without thousands.")
        rows = max(map(len, given.values()))
        if columns and given.keys() != columns.keys():
            raise DeriveError(f"Each {option} must give values for the same columns.")
        for name, values in given.items():
            columns.setdefault(name, []).extend(values * rows if len(values) == 1 else values)
    return columns

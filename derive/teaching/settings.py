"""Checks on the whole numbers that a user sets."""

from numbers import Integral
from typing import Any

from derive.core.errors import DeriveError


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or not least <= int(value) <= most:
        raise DeriveError(f"{name} is a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def seed_from(seed: Any) -> int:
    return whole_number(1 if seed is None else seed, "The seed", 0, 10**18)

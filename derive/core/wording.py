"""Lists and counts, as a sentence has them."""

from collections.abc import Iterable


def with_and(words: Iterable[str]) -> str:
    """Such as "a, b and c". Empty if there are no words."""
    *others, last = [*words] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def listing(names: Iterable[str], most: int = 12) -> str:
    shown = list(names)
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

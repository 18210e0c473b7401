"""A claim, and what became of it."""

from dataclasses import dataclass
from typing import Literal

from derive.core.context import Context, Fact
from derive.core.expr import Relation


@dataclass(frozen=True)
class Claim:
    """A chain a = b ≤ c as its links, with the context in which it was read."""

    links: tuple[Relation, ...]
    context: Context
    # Choices that the reader made, in words: "c is read as a constant".
    readings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Counterexample:
    """Values that meet every assumption, and what the two sides come to.

    `values` pairs a printed name with its printed value. The sides are None when their shapes do
    not conform.
    """

    values: tuple[tuple[str, str], ...]
    left: str | None
    right: str | None
    remark: str = ""


@dataclass(frozen=True)
class Repair:
    """A nearby claim that is proved, and the edit in words: "n − 2 in place of n − 1"."""

    links: tuple[Relation, ...]
    edit: str


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    outcome: Literal["proved", "refuted", "undecided"]
    scope: Literal["general", "data", "rounded"] = "general"
    conditions: tuple[Fact, ...] = ()
    # The first link that is refuted or, failing that, undecided.
    link: int | None = None
    counterexample: Counterexample | None = None
    repair: Repair | None = None
    reason: str = ""
    remarks: tuple[str, ...] = ()

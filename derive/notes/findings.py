"""What became of each link of a document."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from derive.core.claim import Counterexample, Repair
from derive.core.context import Fact
from derive.core.expr import Relation
from derive.notes.sources import Place

Role: TypeAlias = Literal["definition", "assumption", "condition", "claim"]
Outcome: TypeAlias = Literal["proved", "refuted", "undecided", "unreadable"]
OUTCOMES: tuple[Outcome | None, ...] = ("proved", "refuted", "undecided", "unreadable", None)


@dataclass(frozen=True)
class Ruling:
    """`verdict` is None when there is nothing to check."""

    role: Role
    verdict: Outcome | None
    reason: str = ""
    read_as: Relation | None = None
    rounded: bool = False
    conditions: tuple[Fact, ...] = ()
    counterexample: Counterexample | None = None
    repair: Repair | None = None


@dataclass(frozen=True)
class Finding:
    """One `=` link, placed where its right side starts. Its sides have their macros expanded."""

    place: Place
    left: str
    right: str
    ruling: Ruling


@dataclass(frozen=True)
class Proofreading:
    findings: tuple[Finding, ...]
    files: tuple[str, ...]
    warnings: tuple[str, ...] = ()

    def count(self, verdict: Outcome | None) -> int:
        return sum(finding.ruling.verdict == verdict for finding in self.findings)

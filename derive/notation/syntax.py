"""A formula as typed, before any name has a meaning. `at` is a position in the text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from derive.core.errors import NotationError
from derive.core.expr import Accent

# "letters" is a run such as AB, which is a product unless the context knows it as one name.
WordKind: TypeAlias = Literal["letters", "name", "function", "operator", "dots"]
Core: TypeAlias = "Word | Number | Group | Macro | Table"


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    kind: WordKind = "name"
    accent: Accent = ""
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Number:
    text: str
    bold: bool = False


@dataclass(frozen=True, slots=True)
class Group:
    """What stands between brackets, split at commas. LaTeX's unseen braces are the bracket ""."""

    bracket: str
    parts: tuple[Chain, ...]
    given: tuple[Chain, ...] = ()


@dataclass(frozen=True, slots=True)
class Macro:
    """A fraction, binomial coefficient or root, or an accent over more than one name."""

    name: str
    args: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Table:
    rows: tuple[tuple[Side, ...], ...]


@dataclass(frozen=True, slots=True)
class Script:
    """A subscript "_" or superscript "^" with its `body`, a prime "'" or a factorial "!"."""

    mark: str
    body: Item | None = None


@dataclass(frozen=True, slots=True)
class Item:
    """One factor. `joint` is what precedes it: nothing, a space, "*" or "/"."""

    core: Core
    at: int
    scripts: tuple[Script, ...] = ()
    joint: str = ""

    def script(self, mark: str) -> Item | None:
        return next((script.body for script in self.scripts if script.mark == mark), None)

    @property
    def text(self) -> str:
        """The word or number, if that is what this is."""
        return self.core.text if isinstance(self.core, Word | Number) else ""

    @property
    def label(self) -> str:
        """As part of a subscript, where ŷ is not y."""
        return self.text + (self.core.accent if isinstance(self.core, Word) else "")


@dataclass(frozen=True, slots=True)
class Term:
    minuses: int
    items: tuple[Item, ...]


@dataclass(frozen=True, slots=True)
class Side:
    terms: tuple[Term, ...]

    @property
    def at(self) -> int:
        return self.terms[0].items[0].at


@dataclass(frozen=True, slots=True)
class Chain:
    """Sides, and the signs between them: = != < <= > >= := approx sim propto."""

    sides: tuple[Side, ...]
    signs: tuple[str, ...] = ()
    sign_positions: tuple[int, ...] = ()


class UnreadableError(NotationError):
    """A formula that cannot be read, with a caret under `position` in `text`."""

    def __init__(self, problem: str, text: str, position: int) -> None:
        self.problem, self.text, self.position = problem, text, position
        start = max(0, position - 60)
        before = "".join(c if c.isprintable() else " " for c in text[start:position])
        after = "".join(c if c.isprintable() else " " for c in text[position : position + 40])
        width = sum(not "\u0300" <= c <= "\u036f" for c in before)
        super().__init__(f"{problem}\n  {before}{after}\n  {' ' * width}^")

    def __reduce__(self) -> tuple[type[UnreadableError], tuple[str, str, int]]:
        return type(self), (self.problem, self.text, self.position)


def lone_side(item: Item) -> Side:
    return Side((Term(0, (item,)),))


def bracketed(side: Side, bracket: str = "") -> Item:
    return Item(Group(bracket, (Chain((side,)),)), side.at)


def parts_of(item: Item) -> tuple[Chain, ...]:
    """The comma-separated contents of a script or an argument."""
    if isinstance(item.core, Group) and not item.core.bracket and not item.scripts:
        return item.core.parts + item.core.given
    return (Chain((lone_side(item),)),)


def run_of(chain: Chain) -> tuple[Item, ...]:
    """The factors of a chain that is one unsigned term, and otherwise none."""
    terms = chain.sides[0].terms
    return terms[0].items if not chain.signs and len(terms) == 1 and not terms[0].minuses else ()


def factors_of(item: Item) -> tuple[Item, ...]:
    parts = parts_of(item)
    return run_of(parts[0]) if len(parts) == 1 else ()


def top_level(script: Item | None) -> list[Item]:
    """The factors of a script that are in no bracket, in order."""
    parts = parts_of(script) if script else ()
    return [item for part in parts for s in part.sides for term in s.terms for item in term.items]


def spelling(item: Item | None) -> str:
    """The letters and digits of a script such as {xx} or {12}; empty if it holds anything else."""
    run = factors_of(item) if item else ()
    plain = all(part.text and not part.scripts and part.joint in ("", " ") for part in run)
    return "".join(part.label for part in run) if plain else ""


def runs_in(chain: Chain) -> Iterator[tuple[Item, ...]]:
    """The factors of every term at any depth, those in scripts included."""
    pending = [term.items for side in chain.sides for term in side.terms]
    while pending:
        yield (run := pending.pop())
        for item in run:
            pending += [(script.body,) for script in item.scripts if script.body]
            match item.core:
                case Group(_, parts, given):
                    sides = (side for part in parts + given for side in part.sides)
                    pending += [term.items for side in sides for term in side.terms]
                case Table(rows):
                    pending += [term.items for row in rows for cell in row for term in cell.terms]
                case Macro(_, args):
                    pending += [(arg,) for arg in args]


def items_in(chain: Chain) -> Iterator[Item]:
    return (item for run in runs_in(chain) for item in run)

"""How a formula uses its names as a whole. One use often settles how to read another."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from derive.core.expr import Name
from derive.notation.syntax import Chain, Group, Item, Script, Word, run_of, runs_in, top_level

_LAST_TERMS = {(letter,) for letter in "pqmdDK"}


@dataclass(frozen=True, slots=True)
class Mention:
    """A name as typed, with the words and numbers of its subscript."""

    name: Name
    subscript: tuple[str, ...]
    bold: bool
    transposed: bool = False
    raised: bool = False
    # The words in the bracket that follows it, as in γ(k); None if there is no such bracket.
    arguments: tuple[str, ...] | None = None

    @property
    def called(self) -> bool:
        return self.arguments is not None


@dataclass
class Usage:
    mentions: list[Mention] = field(default_factory=list)
    sequences: set[Name] = field(default_factory=set)
    matrices: set[Name] = field(default_factory=set)
    limits: set[str] = field(default_factory=set)
    counts_from_zero: bool = False
    # A function and its bracket where it holds a whole power, as in E[(X + Y)²].
    holds_powers: set[tuple[str, str]] = field(default_factory=set)
    # Letters that stand somewhere other than alone in a superscript, where T may be a transpose.
    letters: set[str] = field(default_factory=set)


def usage_of(chains: Iterable[Chain]) -> Usage:
    usage = Usage()
    runs = [run for chain in chains for run in runs_in(chain)]
    items = [item for run in runs for item in run]
    called = {id(a): _words(b) for run in runs for a, b in pairwise(run) if _is_argument(b)}
    raised = {id(inner) for item in items for inner in top_level(item.script("^"))[-1:]}
    lowered = {id(inner) for item in items for inner in top_level(item.script("_"))}
    for function, bracket in (pair for run in runs for pair in pairwise(run)):
        if isinstance(group := bracket.core, Group) and len(inner := run_of(group.parts[0])) == 1:
            if isinstance(inner[0].core, Group) and inner[0].script("^"):
                usage.holds_powers.add((function.text, group.bracket))
    for item in items:
        if not isinstance(word := item.core, Word):
            continue
        below = tuple(inner.label for inner in top_level(item.script("_")))
        if word.kind == "operator":
            usage.limits |= {inner.text for inner in top_level(item.script("^"))}
            usage.counts_from_zero |= word.text != "int" and "0" in below
        if word.kind not in ("name", "letters"):
            continue
        if id(item) not in raised:
            usage.letters.add(word.text)
        is_transpose = id(item) in raised and word.text in ("T", "top") and not item.scripts
        if id(item) not in lowered and not is_transpose:
            *others, last = list(word.text) if word.kind == "letters" else [word.text]
            usage.mentions += [Mention(Name(other), (), word.bold) for other in others]
            name = Name(last, "", word.accent)
            turned = _is_transposed(item)
            usage.mentions.append(
                Mention(
                    name,
                    below,
                    word.bold,
                    turned,
                    item.script("^") is not None,
                    called.get(id(item)),
                )
            )
    has_dots = any(item.text == "dots" for item in items)
    for mention in usage.mentions:
        if has_dots and mention.subscript in _LAST_TERMS:  # θ₁ + … + θ_p
            usage.sequences.add(mention.name)
            usage.limits.add(mention.subscript[0])
        if not mention.subscript and mention.name.base.isupper():
            usage.matrices.add(mention.name)
        elif mention.subscript[:1] and mention.subscript[0] in ("i", "j", "k", "n", "t"):
            usage.sequences.add(mention.name)
    return usage


def _is_transposed(item: Item) -> bool:
    marks = ("T", "top", "t") if item.text[-1].isupper() else ("T", "top")
    power = [inner.text for inner in top_level(item.script("^"))]
    return (len(power) == 1 and power[0] in marks) or Script("'") in item.scripts


def _words(bracket: Item) -> tuple[str, ...]:
    assert isinstance(bracket.core, Group)
    return tuple(item.text for part in bracket.core.parts for item in run_of(part) or [bracket])


def _is_argument(item: Item) -> bool:
    is_bracket = isinstance(item.core, Group) and item.core.bracket in ("(", "[", "{")
    return is_bracket and item.joint in ("", " ")

"""How a formula uses its names as a whole. One use often settles how to read another."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from derive.core.expr import Name
from derive.notation.syntax import Chain, Group, Item, Word, parts_of, run_of, runs_in


@dataclass(frozen=True, slots=True)
class Mention:
    """A name as typed, with the words and numbers of its subscript."""

    name: Name
    subscript: tuple[str, ...]
    bold: bool
    transposed: bool = False
    # A bracket follows it, as in γ(k).
    called: bool = False


@dataclass
class Usage:
    mentions: list[Mention] = field(default_factory=list)
    sequences: set[Name] = field(default_factory=set)
    matrices: set[Name] = field(default_factory=set)
    limits: set[str] = field(default_factory=set)
    counts_from_zero: bool = False
    # Letters that stand somewhere other than alone in a superscript, where T may be a transpose.
    letters: set[str] = field(default_factory=set)


def usage_of(chains: Iterable[Chain]) -> Usage:
    usage = Usage()
    runs = [run for chain in chains for run in runs_in(chain)]
    items = [item for run in runs for item in run]
    called = {id(a) for run in runs for a, b in pairwise(run) if _is_argument(b)}
    raised = {id(inner) for item in items for inner in _inside(item.script("^"))[-1:]}
    lowered = {id(inner) for item in items for inner in _inside(item.script("_"))}
    for item in items:
        if not isinstance(word := item.core, Word):
            continue
        below = tuple(inner.text for inner in _inside(item.script("_")))
        if word.kind == "operator":
            usage.limits |= {inner.text for inner in _inside(item.script("^"))}
            usage.counts_from_zero |= word.text != "int" and "0" in below
        if word.kind not in ("name", "letters"):
            continue
        if id(item) not in raised:
            usage.letters.add(word.text)
        if id(item) not in lowered:
            *others, last = word.text if word.kind == "letters" else [word.text]
            usage.mentions += [Mention(Name(other), (), word.bold) for other in others]
            name = Name(last, "", word.accent)
            turned = _is_transposed(item)
            usage.mentions.append(Mention(name, below, word.bold, turned, id(item) in called))
    for mention in usage.mentions:
        if not mention.subscript and mention.name.base.isupper():
            usage.matrices.add(mention.name)
        elif mention.subscript[:1] and mention.subscript[0] in ("i", "j", "k", "n", "t"):
            usage.sequences.add(mention.name)
    return usage


def _inside(script: Item | None) -> list[Item]:
    """The factors at the top level of a script, in order."""
    parts = parts_of(script) if script else ()
    return [item for part in parts for s in part.sides for term in s.terms for item in term.items]


def _is_transposed(item: Item) -> bool:
    power = item.script("^")
    run = run_of(parts_of(power)[0]) if power else ()
    raised = len(run) == 1 and run[0].text in ("T", "top")
    return raised or any(script.mark == "'" for script in item.scripts)


def _is_argument(item: Item) -> bool:
    is_bracket = isinstance(item.core, Group) and item.core.bracket in ("(", "[", "{")
    return is_bracket and item.joint in ("", " ")

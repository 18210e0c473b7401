"""Everything that a document has established up to some point, and how long each part lasts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from derive.contexts.choosing import inferred_name
from derive.core.expr import Name
from derive.notation.glossary import Glossary
from derive.notation.usage import Mention
from derive.notes import cues
from derive.notes.entries import Entry
from derive.notes.models import Model, standard_model, with_width
from derive.notes.spelling import Head, has_moments, key_of, keys, mentions, parsed

Reach: TypeAlias = Literal["paragraph", "section", "model", "document"]
MOST_CONDITIONS = 8
MOST_DEFINITIONS = 60  # behind one link
_COMMON = {Name(base) for base in ("x", "y", "X", "n", "I", "E", "sigma", "epsilon", "beta")}
_REFITTED = {"e", "gamma", "rho", "s", "h", "ell", "L"}


@dataclass(frozen=True)
class Condition:
    """Something supposed. Past its reach it proves nothing, but may still excuse a link."""

    entry: Entry
    subject: str
    reach: Reach
    lapsed: bool = False

    @property
    def names(self) -> frozenset[Name]:
        return keys(formula_in(self.entry.text))


def formula_in(assumption: str) -> str:
    """A relation as it is, or for "A symmetric" one that mentions A."""
    subject = re.sub(r" ?(symmetric|idempotent|normal|independent)$", "", assumption)
    return assumption if subject == assumption else f"{subject} = {subject}"


class Scope:
    def __init__(self) -> None:
        self.section = 0
        self.model: Model | None = None
        self.guess: Model | None = None
        self.fixed = False  # a comment chose the model
        self.width = ""
        self.definitions: dict[Name, dict[bool, Entry]] = defaultdict(dict)
        self.shapes: dict[Name, Entry] = {}
        # By what they are about. A "?" marks one on a variable outside the model.
        self.laws: dict[str, Entry] = {}
        self.conditions: list[Condition] = []
        self.values: dict[str, str] = {}
        # Names that the document has explained in a way that could not be read, and why.
        self.clouded: dict[Name, str] = {}
        # Why the law of the data is not fully known, if it is not.
        self.unread_law = ""
        # Results were proved under the model's law, and a summary may return to them.
        self.has_used_law = False
        # A family was named in words, and only its mean and variance were read.
        self.has_two_moments = False
        # Conventions of other books that a proved link has ruled out.
        self.ruled_out: set[str] = set()
        # A name, a model or a condition has changed, so a summary may mix results from before it.
        self.has_changed = self.is_summary = False
        # The names of links that failed for want of a definition, with their line and section.
        self.unsettled: dict[Name, tuple[int, int]] = {}
        self.mentioned: set[Name] = set()
        # Names in sentences that speak of independence.
        self.independent: set[Name] = set()
        # Free names in links that were proved, which therefore need no further meaning.
        self.variables: set[Name] = set()
        # The words so far, of this paragraph and of this section.
        self.paragraph_words = self.section_words = ""
        self._users: dict[Name, list[Entry]] = defaultdict(list)

    def begin(self, opens: str, words: str) -> None:
        if opens == "section":
            self.section += 1
            self.section_words = ""
            self.values = {}
            self.laws = {about: law for about, law in self.laws.items() if about[0] != "?"}
            self.conditions = [
                each if each.reach in ("model", "document") else replace(each, lapsed=True)
                for each in self.conditions
                if (each.reach != "paragraph" and self.section - each.entry.section < 3)
                or each.reach in ("model", "document")
            ]
        if opens != "sentence":
            self.paragraph_words = ""
            self.lapse("paragraph")
        self.is_summary &= opens not in ("section", "slide")
        if opens != "sentence" and cues.SUMMARY.match(words) and len(words) < 20:
            self.is_summary = True
        self.paragraph_words = f"{self.paragraph_words[-2000:]} {words}"
        self.section_words = f"{self.section_words[:300]}{self.section_words[300:][-4000:]} {words}"

    def lapse(self, *reaches: Reach) -> None:
        self.conditions = [
            replace(each, lapsed=True) if each.reach in reaches else each
            for each in self.conditions
        ]

    def suppose(
        self, text: str, subject: str, reach: Reach, line: int, *, lapsed: bool = False
    ) -> None:
        entry = Entry("assume", text, line=line, section=self.section)
        self.has_changed |= "=" in text
        others = [each for each in self.conditions if each.subject != subject]
        lasting = [each for each in others if each.reach == "document"]
        passing = [each for each in others if each.reach != "document"][-MOST_CONDITIONS:]
        self.conditions = [*lasting, *passing, Condition(entry, subject, reach, lapsed)]

    def adopt(self, model: Model) -> None:
        """Under a new model, the standard estimators and the errors' law start afresh."""
        if self.fixed or model is self.model:
            return
        previous, self.model, self.guess = self.model, model, None
        self.has_used_law, self.unsettled = False, {}
        known = Glossary(model.context)
        for key in [key for key in self.definitions if known.knows(key)]:
            is_refitted = key.accent == "hat" or key.base in _REFITTED
            if (is_refitted and (previous or model.kind == "series")) or key in known.series:
                del self.definitions[key]
        for key in [key for key in self.clouded if known.knows(key)]:
            del self.clouded[key]
        if previous:
            self.has_changed = True
            self.laws, self.unread_law, self.has_two_moments = {}, "", False
            self.conditions = [each for each in self.conditions if each.reach != "model"]

    def definition(self, head: Head) -> Entry | None:
        return self.definitions.get(head.key, {}).get(head.indexed)

    def define(self, entry: Entry) -> None:
        assert entry.head
        key = entry.head.key
        if old := self.definition(entry.head):
            self.has_changed = True
            for user in self._users.pop(key, []):
                user.pinned += [old] if user is not old and key not in _arguments(user) else []
        self.conditions = [
            each for each in self.conditions if each.reach != "model" or key not in each.names
        ]
        self.definitions[key][entry.head.indexed] = entry
        self.clouded.pop(key, None)
        self.unsettled.pop(key, None)
        self.shapes.pop(key, None)
        for use in entry.uses - {key}:
            self._users[use].append(entry)

    def forget(self, head: Head) -> None:
        self.definitions.get(head.key, {}).pop(head.indexed, None)

    def behind(self, texts: Iterable[str]) -> tuple[Entry, ...]:
        """The shapes, laws and definitions on which the formulas rest, in an order to read them."""
        texts = list(texts)
        found, used = self._closure(texts)
        is_random = any(map(has_moments, (*texts, *(entry.text for entry in found))))
        laws = [law for law in self.laws.values() if is_random or law.uses & used - _COMMON]
        if laws:
            found, used = self._closure([*texts, *(law.text for law in laws)])
        shapes = [self.shapes[key] for key in used if key in self.shapes]
        return (*_in_order(shapes), *_in_order([*found, *laws]))

    def _closure(self, texts: list[str]) -> tuple[set[Entry], set[Name]]:
        found: set[Entry] = set()
        seen: set[Name] = set()
        pending = [key for text in texts for key in sorted(keys(text), key=repr)]
        while pending and len(found) < MOST_DEFINITIONS:
            key = pending.pop()
            if key in seen:
                continue
            seen.add(key)
            pending += [replace(key, label="")] if key.label.isdigit() else []
            entries = list(self.definitions.get(key, {}).values())
            while entries:
                if (entry := entries.pop()) not in found:
                    found.add(entry)
                    pending += sorted(entry.uses - _arguments(entry), key=repr)
                    entries += entry.pinned
        return found, seen.union(*(entry.uses for entry in found))

    def model_for(self, texts: Iterable[str]) -> tuple[Model, bool]:
        """The model in which to read the formulas, and whether the document stated it."""
        texts = list(texts)
        model = self._fitting_model(texts)
        is_stated = self.model is not None and model.context.name == self.model.context.name
        if not is_stated and model.kind in ("scalar", "matrix", "series", "logistic"):
            self.guess = model
        if model.kind == "matrix" and model.understood and self.width not in ("", "p"):
            return with_width(model, self.width), is_stated
        return model, is_stated and model.understood

    def _fitting_model(self, texts: list[str]) -> Model:
        used = [mention for text in texts for mention in mentions(text)]
        name = inferred_name([chain for text in texts if (chain := parsed(text))])
        has_matrices = any(map(_shows_matrices, used))
        has_line = not has_matrices and any(map(_shows_a_line, used))
        stated, usual = self.model, self.model or self.guess
        kind = usual.kind if usual else None
        has_coefficients = any(m.name.base == "beta" and not m.subscript for m in used)
        has_line &= not (stated and kind == "matrix" and has_coefficients)
        if (name == "logistic" and kind != "series") or (kind == "logistic" and stated):
            is_wide = has_matrices or any(m.name == Name("beta") and not m.subscript for m in used)
            was_wide = (
                usual and usual.context.name == "logistic" and not has_line and _is_wide(usual)
            )
            if not stated or kind == "logistic":
                return standard_model("logistic-matrix" if is_wide or was_wide else "logistic")
        if stated and (
            self.fixed or (kind == "series" and all(m.name.base != "beta" for m in used))
        ):
            return stated
        if name == "multiple" and has_matrices and kind != "matrix":
            return standard_model("multiple")
        if name == "simple" and has_line and kind != "scalar":
            return standard_model("simple")
        if kind == "matrix" and not has_matrices and any(map(_shows_a_spread, used)):
            return standard_model("simple")
        is_fitted = any(
            m.name.base in ("beta", "b", "SSE", "RSS")
            or (m.name.accent == "hat" and m.name.base in "yY")
            for m in used
        )
        if stated and not (kind == "sample" and name == "simple" and is_fitted):
            return stated
        if name in ("general", "sample") or (kind in ("scalar", "matrix") and name[:2] != "ar"):
            if usual and not (name == "sample" and any(m.name.base == "mu" for m in used)):
                return usual
        if name == "multiple" and not has_matrices and has_line:
            return standard_model("sample")
        return standard_model(name)


def _is_wide(model: Model) -> bool:
    return any(symbol.shape for symbol in model.context.symbols)


def _arguments(entry: Entry) -> set[Name]:
    return set(entry.head.arguments if entry.head else ())


def _in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.serial)


def _shows_matrices(mention: Mention) -> bool:
    if mention.transposed and not mention.called:
        return True
    base = mention.name.base
    is_bare = not mention.subscript and not mention.name.accent
    return is_bare and (base == "H" or (base == "X" and (mention.bold or mention.transposed)))


def _shows_a_line(mention: Mention) -> bool:
    key = key_of(mention)
    if key.base == "x":
        return len("".join(mention.subscript)) < 2 and not mention.bold
    return _shows_a_spread(mention) or key.label.lower() == "x"


def _shows_a_spread(mention: Mention) -> bool:
    return key_of(mention).label.lower() in ("xx", "xy")

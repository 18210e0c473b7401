"""Trying a link under each reading that the document allows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from derive.contexts.letting import with_shapes
from derive.contexts.reading import read_claim
from derive.core.budget import Budget
from derive.core.claim import Claim, Counterexample, Repair, Verdict
from derive.core.errors import DeriveError, OutOfReachError, ShapeError
from derive.core.expr import Name, Relation, Sym, Transpose
from derive.core.shapes import shape_of
from derive.core.tree import walk
from derive.notation.glossary import Glossary
from derive.notation.reader import UnreadableError, read
from derive.notes import cues
from derive.notes.entries import Entry, folded, leaves
from derive.notes.findings import Role, Ruling
from derive.notes.models import Model, standard_model, with_width
from derive.notes.scope import Scope, formula_in
from derive.notes.spelling import (
    Head,
    has_derivative,
    has_moments,
    head_of,
    keys,
    mentions,
    squeezed,
)
from derive.prove.evaluator.trial import try_relation
from derive.prove.prover import Proof, Unproved, prove
from derive.prove.repairs import find_repair
from derive.prove.verdicts import judge

GLANCE_SECONDS, PROOF_SECONDS, REPAIR_SECONDS = 0.4, 1.0, 1.5
LINK_SECONDS = 4.0  # over all its readings
Entries = tuple[Entry, ...]
_BARE_IDENTITY = re.compile(
    r"((?:tr|Tr|trace)\W*(?:\\left)?[(\[] ?(?:\\\w+\{I\}|I))(?= ?(?:\\right)?[)\]])"
)
_KUTNERS_VARIANCE = re.compile(
    r"\\sigma\^\{?2\}? ?(?=(?:\\left)?[({][^(){}]*(?:epsilon|\\hat|(?<![a-z\\])[ybYe](?![a-z])))"
)


@dataclass(frozen=True, eq=False)
class Attempt:
    """A link as read in one context. It is tried on data, and proved, only on demand."""

    claim: Claim | None
    error: str = ""
    unread: Entries = ()

    @property
    def relation(self) -> Relation | None:
        return self.claim.links[0] if self.claim else None

    @cached_property
    def _glance(self) -> tuple[Counterexample | None, int, str]:
        if not self.claim:
            return None, 0, self.error
        trial = try_relation(self.claim.links[0], self.claim.context, budget=Budget(GLANCE_SECONDS))
        return trial.counterexample, trial.agreements, trial.reason

    @cached_property
    def _proof(self) -> Proof | Unproved:
        if not self.claim:
            return Unproved(self.error)
        return prove(self.claim.links[0], self.claim.context, Budget(PROOF_SECONDS))

    @property
    def _has_proof(self) -> bool:
        """Whether a proof is in hand already, which saves trying the link on data again."""
        proof = self.__dict__.get("_proof")
        return isinstance(proof, Proof) and proof.witnessed

    @property
    def fails(self) -> bool:
        return not self._has_proof and self._glance[0] is not None

    @property
    def is_misshapen(self) -> bool:
        example = self._glance[0] if self.fails else None
        return example is not None and example.left is None

    @property
    def conforms(self) -> bool:
        """A misfit leaves no counterexample if no data meet the assumptions."""
        if not self.relation or self.is_misshapen:
            return False
        try:
            return shape_of(self.relation.left) == shape_of(self.relation.right)
        except ShapeError:
            return False

    @property
    def seems_true(self) -> bool:
        return self._has_proof or (not self.fails and self._glance[1] > 0)

    @cached_property
    def verdict(self) -> Verdict | None:
        """Proved or undecided. None if it is unreadable, or fails on data."""
        proof = self._proof
        if not self.claim or self.fails:
            return None
        if not isinstance(proof, Proof):
            held = "it held on the data tried, but " if self.seems_true else ""
            return Verdict(
                self.claim, "undecided", reason=f"{held}no proof was found: {proof.reason}"
            )
        if proof.witnessed:
            return Verdict(self.claim, "proved", conditions=proof.conditions)
        checked = judge(self.claim, budget=Budget(PROOF_SECONDS), repair=False)
        return None if checked.outcome == "refuted" else checked

    @property
    def is_proved(self) -> bool:
        verdict = self.verdict if isinstance(self._proof, Proof) else None
        return verdict is not None and verdict.outcome == "proved"

    @cached_property
    def repair(self) -> Repair | None:
        assert self.claim
        links, context = self.claim.links, self.claim.context
        return find_repair(links, 0, context, Budget(REPAIR_SECONDS), lambda _: True)

    def ruling(self, role: Role, reason: str = "") -> Ruling:
        """Anything but a refutation."""
        if not self.claim:
            return Ruling(role, "unreadable", self.error)
        if verdict := self.verdict:
            why = reason if self.is_proved else verdict.reason
            return Ruling(role, verdict.outcome, why, self.relation, conditions=verdict.conditions)
        return Ruling(role, "undecided", reason, self.relation)

    def refuted(self, role: Role) -> Ruling:
        """Of a link that fails, with its counterexample made small."""
        assert self.claim
        link, context = self.claim.links[0], self.claim.context
        trial = try_relation(link, context, thorough=True, budget=Budget(REPAIR_SECONDS))
        example = trial.counterexample or self._glance[0]
        return Ruling(role, "refuted", "", link, counterexample=example, repair=self.repair)


@lru_cache(maxsize=512)
def attempted(text: str, model: Model, entries: Entries, shapes: tuple[Sym, ...] = ()) -> Attempt:
    fold = folded(model, entries)
    try:
        claim = read_claim(
            text, context=with_shapes(fold.context, shapes) if shapes else fold.context
        )
    except (DeriveError, OutOfReachError) as error:
        return Attempt(None, problem_of(error), fold.unread)
    return Attempt(claim, unread=fold.unread)


def problem_of(error: Exception) -> str:
    """The first sentence: the reader's advice is for the user of a command line."""
    text = error.problem if isinstance(error, UnreadableError) else str(error)
    return re.split(r"(?<=[a-z)'}]\.) ", text)[0]


@dataclass(frozen=True)
class Weighed:
    """The attempt that proved a link or, failing that, the one that speaks for it."""

    attempt: Attempt
    reason: str = ""
    # The proof is of a reading that the author may not mean, and `reason` says which.
    is_doubtful: bool = False


class Setting:
    """The model and the entries in which the sides of one chain are read."""

    def __init__(self, scope: Scope, sides: Sequence[str], variables: Sequence[Name]) -> None:
        self.scope, self.sides = scope, sides
        self.budget = Budget(LINK_SECONDS)
        self.entries = scope.behind(sides)
        lets = [entry for entry in self.entries if entry.kind == "let"]
        self.texts = [*sides, *(entry.text for entry in lets)]
        self.model, self.is_stated = scope.model_for(self.texts)
        used = frozenset().union(*map(keys, self.texts))
        has_density = any(e.head and e.head.arguments and e.head.key == Name("p") for e in lets)
        if has_density and self.model.kind == "matrix" and self.model.understood:
            self.model = with_width(self.model, "K")  # p(y | β) has taken the letter
        self.has_moments = any(map(has_moments, self.texts))
        self.has_derivative = any(map(has_derivative, sides))
        arguments = {name for entry in lets if entry.head for name in entry.head.arguments}
        arguments |= {
            name
            for side in sides[:1]
            if (h := head_of(side))
            for name in h.arguments
            if name in variables
        }
        self.freed = tuple(
            name
            for name in variables
            if name in arguments or (self.has_derivative and name in used)
        )
        self.freed += tuple(sorted(arguments - set(self.freed), key=repr))

    @cached_property
    def loose(self) -> Entries:
        """The entries, with the arguments of functions and of derivatives as plain variables."""
        return self.freeing(self.freed)

    def freeing(
        self, names: Sequence[Name], entries: Entries | None = None, model: Model | None = None
    ) -> Entries:
        entries = self.entries if entries is None else entries
        glossary = Glossary((model or self.model).context)
        standard = [name for name in names if name in glossary.defined or name in glossary.aliases]
        kept = (e for e in entries if not (e.kind == "let" and e.head and e.head.key in names))
        # A bold s or r is a vector, and not the statistic of that letter.
        bold = {
            m.name: None
            for text in self.texts
            for m in mentions(text)
            if m.bold and not m.subscript
        }
        others = [
            name
            for name in bold
            if name in glossary.defined
            and name == Name(name.base[0])
            and glossary.shapes.get((name, 0), ()) is None
        ]
        marks = [_marked(name, "other") for name in others]
        return (*marks, *(_marked(name, "free") for name in standard if name not in others), *kept)

    @cached_property
    def shapes(self) -> tuple[Sym, ...]:
        """The shapes that the whole chain gives its free names, where one link might not."""
        context = folded(self.model, self.loose).context
        if len(self.sides) < 3 or not re.search(
            r"'|\^ ?\{? ?(\\top|T|t|\\mathrm)|\\(mathbf|bm|bold)", " ".join(self.sides)
        ):
            return ()
        try:
            sides = read(" = ".join(self.sides), context).sides
        except (DeriveError, OutOfReachError):
            return ()
        return with_shapes(context, sides).symbols[len(context.symbols) :]

    def attempt(self, text: str, entries: Entries | None = None) -> Attempt:
        self.budget.check()
        return attempted(text, self.model, self.loose if entries is None else entries, self.shapes)

    def conditions(self, text: str, *, lapsed: bool) -> Entries:
        """What is supposed here, other than the link itself."""
        own = {squeezed(text), squeezed("=".join(text.split(" = ")[::-1]))}
        chosen = []
        for condition in self.scope.conditions:
            said = condition.entry.text
            # In a model, "independent" is about the rows, which they are already.
            is_idle = condition.lapsed or (said == "independent" and self.model.kind != "general")
            is_apt = self.has_moments or not (said.isalpha() or has_moments(said))
            if is_apt and (lapsed or not is_idle) and squeezed(said) not in own:
                chosen.append(condition.entry)
        return tuple(chosen)

    def supposing(self, text: str, conditions: Entries) -> Attempt:
        """The attempt under those of the conditions that touch its names."""
        plain = self.attempt(text)
        behind = self.scope.behind([text, *(each.text for each in conditions)])
        definitions = self.freeing(self.freed, behind)
        touching = tuple(
            each
            for each in conditions
            if not plain.claim
            or each.text.isalpha()
            or self._touches(each, plain.claim, definitions)
        )
        if not touching:
            return plain
        behind = self.scope.behind([text, *(each.text for each in touching)])
        return self.attempt(text, self.freeing(self.freed, behind) + touching)

    def _touches(self, condition: Entry, claim: Claim, definitions: Entries) -> bool:
        other = attempted(formula_in(condition.text), self.model, definitions).claim
        if other is None:
            return False
        own, theirs = (
            {leaf.name for leaf in leaves((c.links[0].left, c.links[0].right), c.context)}
            - {Name("n")}
            for c in (claim, other)
        )
        return bool(own & theirs) or not theirs or self.has_moments or self.model.kind == "series"

    def weigh(self, text: str) -> Weighed:
        """Each reading that the document intends, the one that assumes least first."""
        first = Weighed(self.attempt(text))
        if first.attempt.is_proved:
            return first
        speaking = first
        for other in self._intended(text):
            if other.attempt.is_proved:
                return other
            is_better = speaking.attempt.fails or not speaking.attempt.claim
            if is_better and other.attempt.claim and not other.attempt.is_misshapen:
                speaking = other if not (other.attempt.fails and other.reason) else speaking
        lacks_a_name = any(entry.kind == "let" for entry in speaking.attempt.unread)
        if speaking.attempt.conforms and not lacks_a_name:
            return self._with_free_letters(text, speaking) or speaking
        return self._in_another_model(text) or speaking

    def _with_free_letters(self, text: str, unproved: Weighed) -> Weighed | None:
        """An identity in r is easier to prove when r is not written out as a ratio of sums."""
        if self.model.kind == "general" or self.has_moments or not unproved.attempt.seems_true:
            return None
        general = standard_model("general")
        attempt = attempted(text, general, self.freeing(self.freed, model=general))
        is_proved = (
            attempt.claim
            and not (attempt.unread or self._is_flattened(attempt.claim))
            and attempt.is_proved
        )
        return Weighed(attempt, "whatever its letters stand for") if is_proved else None

    def other_models(self) -> list[Model]:
        """Notes move between sums and matrices, and reuse X and y outside any model."""
        names = ("multiple", "simple", "general")
        return [standard_model(name) for name in names if name != self.model.context.name]

    def _in_another_model(self, text: str) -> Weighed | None:
        for model in self.other_models():
            entries = self.freeing(self.freed, model=model)
            attempt = attempted(text, model, entries)
            if attempt.claim and not (
                attempt.unread or self._is_flattened(attempt.claim) or attempt.fails
            ):
                return Weighed(attempt, f"read in the context '{model.context.name}'")
        return None

    def _is_flattened(self, claim: Claim) -> bool:
        """Whether a vector is read as a number. Numbers commute, so a false link could hold."""
        nodes = [*walk(claim.links[0].left), *walk(claim.links[0].right)]
        vectors = [node.arg for node in nodes if isinstance(node, Transpose)]
        if self.model.kind == "matrix" and self.is_stated:
            vectors += [n for n in nodes if isinstance(n, Sym) and n.name.base == "beta"]
        return any(
            isinstance(v, Sym) and not v.shape and not (v.name.base == "beta" and v.name.label)
            for v in vectors
        )

    def _intended(self, text: str) -> Iterator[Weighed]:
        if conditions := self.conditions(text, lapsed=False):
            yield Weighed(self.supposing(text, conditions))
        if (sized := _BARE_IDENTITY.sub(r"\1_{" + (self.scope.width or "p") + "}", text)) != text:
            yield Weighed(self.attempt(sized), "with I of the size that fits")
        if (spread := _KUTNERS_VARIANCE.sub("Var", text)) != text:
            if not (attempt := self.attempt(spread)).fails:
                yield Weighed(attempt, "with σ²(…) as a variance")
        if order := cues.ORDER.findall(self.scope.paragraph_words) or cues.ORDER.findall(
            self.scope.section_words
        ):
            name = "ar1" if order[-1] in ("1", "one") else "ar2"
            if self.model.context.name == "ar":
                conditions = tuple(each for each in conditions if Name("p") not in each.uses)
                attempt = attempted(text, standard_model(name), self.loose + conditions)
                yield Weighed(attempt, f"for order {name[-1]}")
        if self.loose != self.entries and not has_derivative(text):
            yield Weighed(self.attempt(text, self.entries), "with the estimates as the arguments")
        recent = tuple(e for e in self.loose if e.kind != "let" or not self._is_old_letter(e))
        if recent != self.loose and (fresh := self.attempt(text, recent)).is_proved:
            yield self._without_old_letters(text, fresh)

    def _without_old_letters(self, text: str, fresh: Attempt) -> Weighed:
        """A standard name that loses the author's meaning takes another, and is not left free."""
        known, own = Glossary(self.model.context), self.attempt(text)
        for entry in self.scope.behind([text]) if own.fails and not own.is_misshapen else ():
            key = entry.head and known.aliases.get(entry.head.key, entry.head.key)
            if key in known.defined and self._is_old_letter(entry) and not entry.doubtful:
                why = f"it holds with the standard meaning, not the one given on line {entry.line}"
                return Weighed(fresh, why, is_doubtful=True)
        return Weighed(fresh, "without the definitions of earlier sections")

    def _is_old_letter(self, entry: Entry) -> bool:
        return entry.section < self.scope.section and not entry.echo


@lru_cache(maxsize=256)
def _marked(name: Name, kind: Literal["free", "other"]) -> Entry:
    return Entry(kind, "", Head(name, False))

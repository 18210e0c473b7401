"""The rows by which a first-order condition is solved."""

from dataclasses import replace

from derive.contexts.building import sides
from derive.core.expr import Name
from derive.notation.glossary import Glossary
from derive.notes import cues
from derive.notes.claims import ChainState, Claims
from derive.notes.definitions import Definitions
from derive.notes.doubts import Doubt, in_the_words
from derive.notes.entries import Entry, assumption, leaves
from derive.notes.findings import Ruling
from derive.notes.links import Link
from derive.notes.scope import Scope
from derive.notes.solving import Solving, announces, sets_to_zero
from derive.notes.spelling import (
    Head,
    has_derivative,
    has_moments,
    head_of,
    is_number,
    is_zero,
    keys,
)
from derive.notes.weighing import Attempt, Setting, Weighed


class Conditions:
    def __init__(
        self, scope: Scope, claims: Claims, solving: Solving, definitions: Definitions
    ) -> None:
        self.scope, self.claims, self.solving, self.definitions = (
            scope,
            claims,
            solving,
            definitions,
        )
        # The statement before this one, from which an arrow leads, unless it had a slip.
        self.previous = ""

    def unread(self, link: Link) -> None:
        if self.solving.is_open and self.solving.concerns(link) and link.is_alone:
            self.solving.spoilt = f"line {link.line}, from which it may follow, could not be read"

    def rule(self, link: Link, setting: Setting, chain: ChainState) -> Ruling | None:
        """None if the link is no row."""
        solving = self.solving
        if sets_to_zero(link):
            return self._set_to_zero(link, setting)
        if (is_number(link.right) and not is_zero(link.right)) or has_derivative(link.text):
            return None
        head = head_of(link.left)
        if head and head.arguments:
            return None
        is_announced = announces(link.sentence)
        if (
            link.is_alone
            and is_announced
            and not solving.concerns(link)
            and self._hides_an_unknown(link, setting)
        ):
            return self._row(link, setting, chain)
        if (
            link.is_first
            and solving.concerns(link)
            and (is_announced or solving.is_open or link.said.statement.implied)
        ):
            if (
                head
                and head.key.accent != "bar"
                and not solving.concerns(replace(link, sides=(link.left, "0")))
            ):
                return None  # another name is defined from the unknowns
            return self._row(link, setting, chain)
        if (
            link.is_first
            and link.said.statement.implied
            and self.previous
            and not has_moments(link.text)
        ):
            return self._implied(link, setting, chain)
        if (
            link.is_alone
            and is_announced
            and (not head or head.key.accent == "bar")
            and not solving.concerns(link)
            and not (solving.is_open and solving.slopes)
            and not has_moments(link.text)
        ):
            return self._opening(link, setting)
        return None

    def at_the_solution(self, link: Link, setting: Setting) -> Ruling | None:
        """Once an equation is solved, its unknowns often stand for the solution without a word."""
        solving = self.solving
        if not solving.rows or has_derivative(link.text) or has_moments(link.text):
            return None
        plain = solving.assuming(link, setting, link.text, ())
        if not plain.claim or self._parameters(plain).isdisjoint(solving.unknowns):
            return None
        if not setting.weigh(link.text).attempt.fails:
            return None
        attempts = [attempt for _, attempt in solving.attempts(link, setting, link.text)]
        for attempt in attempts:
            if attempt.is_proved and not attempt.unread:
                weighed = Weighed(attempt, "it holds at the solution of the equations above")
                return self.claims.proved(weighed, setting, "condition")
        return attempts[-1].ruling("condition") if not attempts[-1].fails else None

    def _hides_an_unknown(self, link: Link, setting: Setting) -> bool:
        """X′(y − p) = 0 is an equation for β, which is inside p."""
        attempt = setting.attempt(link.text)
        if head_of(link.left) or has_moments(link.text) or not attempt.claim or not attempt.fails:
            return False
        return not self._parameters(attempt).isdisjoint(self.solving.unknowns)

    def _set_to_zero(self, link: Link, setting: Setting) -> Ruling | None:
        attempt = setting.attempt(link.text)
        if attempt.is_proved:
            return None
        self.solving.is_open = True
        other = link.left if is_zero(link.right) else link.right
        if attempt.claim and not (has_derivative(other) and not self._is_explained(attempt)):
            if (link.position and not has_derivative(other)) or not self.solving.slopes:
                self.solving.accept(link.text)
        return Ruling(
            "condition",
            None if attempt.claim else "unreadable",
            attempt.error or "a derivative is set to zero",
            attempt.relation,
        )

    def _is_explained(self, attempt: Attempt) -> bool:
        return bool(attempt.claim) and not attempt.seems_true

    def _opening(self, link: Link, setting: Setting) -> Ruling | None:
        """An equation to be solved, with no objective behind it: a moment or normal equation."""
        attempt = setting.weigh(link.text).attempt
        if not attempt.claim or not attempt.fails or attempt.is_misshapen:
            return None
        letters = {key for key in keys(link.text) if key.base == "b" and not key.accent}
        unknowns = (self._parameters(attempt) | letters) & keys(link.text)
        if not unknowns:
            return None
        if any(name.accent == "hat" for name in unknowns):  # β̂ is fitted together with γ̂
            unknowns |= {key for key in keys(link.text) if key.accent == "hat"}
        if not self.solving.is_open:
            self.solving.restart()
        self.solving.unknowns += sorted(unknowns - set(self.solving.unknowns), key=repr)
        self.solving.is_open = True
        self.solving.accept(link.text)
        return Ruling("condition", None, "it is the equation to be solved", attempt.relation)

    def _parameters(self, attempt: Attempt) -> set[Name]:
        """The free names that are neither data nor sizes."""
        assert attempt.claim
        relation = attempt.claim.links[0]
        found = leaves((relation.left, relation.right), attempt.claim.context)
        return {
            leaf.name
            for leaf in found
            if not getattr(leaf, "indices", ())
            and leaf.name.base not in ("n", "x", "y")
            and not (leaf.shape and leaf.name.base[0].isupper())
        }

    def _row(self, link: Link, setting: Setting, chain: ChainState) -> Ruling | None:
        solving, head = self.solving, head_of(link.left)
        head = head if head and head.key.accent != "bar" else None
        is_estimate = bool(head and (head.key not in solving.unknowns or head.key.accent))
        if solving.assuming(link, setting, link.text, ()).is_proved and not head:
            return None
        solving.is_open = True
        text = link.text
        attempts = []
        for premises, attempt in solving.attempts(link, setting, text):
            if attempt.is_proved and not attempt.unread:
                ruling = self.claims.proved(
                    Weighed(attempt, "it follows from the equations being solved"),
                    setting,
                    "condition",
                )
                source = premises[0] if premises == tuple(solving.rows[-1:]) else None
                return self._accepted(link, setting, ruling, is_estimate, source)
            attempts.append(attempt)
        last = attempts[-1] if attempts else solving.assuming(link, setting, text, ())
        is_own_method = (
            solving.is_complete and last.fails and not last.unread and not solving.spoilt
        )
        if (
            not (is_own_method and cues.OTHER_METHOD.search(self.scope.section_words))
            and setting.weigh(link.text).attempt.is_proved
        ):
            if not is_own_method or not is_estimate or self._is_echo(link, setting):
                return None
        if not last.claim:
            return None
        if not attempts and not last.is_misshapen:
            return self._accepted(
                link,
                setting,
                Ruling("condition", None, "it is the equation to be solved", last.relation),
                is_estimate,
            )
        if not last.fails:
            speaking = next((a for a in attempts if a.seems_true), last)
            ruling = speaking.ruling("condition")
            if ruling.verdict == "proved":
                ruling = replace(
                    ruling,
                    verdict="undecided",
                    reason="an earlier equation could not be read",
                    conditions=(),
                )
            return self._accepted(link, setting, ruling, is_estimate)
        found = self._doubts(link, setting, last)
        ruling = self.claims.failing(link, setting, chain, last, found, "condition")
        if ruling.verdict == "refuted":
            solving.spoilt = f"it may carry on the slip found on line {link.line}"
            if is_estimate:
                self.definitions.define(link.left, link.right, link, setting)
                if entry := self.definitions.latest:
                    entry.tainted = True
            return replace(ruling, reason="it does not follow from the equations being solved")
        if last.is_misshapen:
            solving.spoilt = f"it may follow from line {link.line}, whose shapes do not conform"
        if is_estimate:
            self._name(link, setting)
        elif not solving.spoilt and not solving.is_complete and not head:
            solving.accept(link.text)
        return ruling

    def _is_echo(self, link: Link, setting: Setting) -> bool:
        return not self.solving.rows and not announces(link.sentence)

    def _doubts(self, link: Link, setting: Setting, attempt: Attempt) -> list[Doubt]:
        solving = self.solving
        found = [
            doubt for doubt in in_the_words(link, setting) if "condition given" not in doubt.words
        ]
        if solving.spoilt:
            found.append(Doubt(solving.spoilt))
        every = (*solving.rows, *solving.slopes.values())
        if solving.assuming(link, setting, link.text, every, lapsed=True).seems_true:
            found.append(Doubt("it holds under a condition that was stated earlier"))
        if attempt.unread:
            found.append(Doubt("an equation from which it may follow could not be read"))
        premises = [*solving.rows, *solving.slopes.values()]
        texts = [each.text for each in premises]
        known = frozenset().union(*map(keys, texts), *(e.uses for e in self.scope.behind(texts)))
        strangers = {name for name in self._parameters(attempt) if name not in solving.unknowns}
        if strangers - known:
            found.append(Doubt("it has a name that the earlier equations lack"))
        relation = attempt.claim.links[0] if attempt.claim else None
        if relation and attempt.claim:
            stated = [
                side
                for fact in attempt.claim.context.facts
                if not fact.words
                for side in sides(fact)
            ]
            premised = {leaf.name for leaf in leaves(stated, attempt.claim.context)}
            for leaf in leaves((relation.left, relation.right), attempt.claim.context):
                if (
                    leaf.name not in premised
                    and leaf.name not in solving.unknowns
                    and leaf.name != Name("n")
                ):
                    found.append(Doubt("it has a name that the earlier equations lack"))
                if leaf.name in self.scope.clouded:
                    found.append(Doubt("one of its names is described in words"))
        is_determined = len(solving.slopes) >= len(solving.unknowns) and (
            solving.is_complete or not strangers
        )
        if not link.said.statement.implied:
            if not is_determined and len(solving.unknowns) + len(strangers) > 1:
                is_fresh = not head_of(link.left) and not cues.CONSEQUENCE.search(link.said.near)
                found.append(Doubt("it may be a further equation", not is_fresh))
            elif not (
                announces(link.sentence)
                or cues.CONSEQUENCE.search(link.said.before)
                or link.said.statement.new_row
            ):
                found.append(
                    Doubt("it may not be meant to follow from the equations before it", True)
                )
        if (
            cues.REDEFINING.search(link.said.near) and not announces(link.sentence)
        ) or "unbiased" in link.sentence:
            found.append(Doubt("it may be another estimator"))
        return found

    def _accepted(
        self,
        link: Link,
        setting: Setting,
        ruling: Ruling,
        is_estimate: bool,
        source: Entry | None = None,
    ) -> Ruling:
        if (not self.solving.renamed(link) and not self.solving.slopes) or not is_estimate:
            self.solving.accept(link.text, source)
        if is_estimate:
            self._name(link, setting)
        elif (head := head_of(link.left)) and head.key in self.solving.unknowns:
            self._keep_solution(link, head, setting)
        return ruling

    def _keep_solution(self, link: Link, head: Head, setting: Setting) -> None:
        """A Latin letter that was solved for is an estimator. A parameter stays a parameter."""
        scope, key = self.scope, head.key
        is_parameter = len(key.base) > 1 or key in Glossary(setting.model.context).names
        is_parameter |= any(key in law.uses for law in scope.laws.values())
        is_circular = any(
            key in keys(text)
            for text in (
                link.right,
                *(e.text.partition("=")[2] for e in scope.behind([link.right])),
            )
        )
        if is_parameter or is_circular:
            scope.suppose(link.text, link.left, "section", link.line, lapsed=True)
        elif not setting.attempt(link.text, setting.entries).is_proved:
            self.definitions.define(link.left, link.right, link, setting)

    def _name(self, link: Link, setting: Setting) -> None:
        """The solution defines its estimate from here on."""
        head = head_of(link.left)
        if head is None or keys(link.right) & {
            name for name in self.solving.unknowns if not name.accent
        }:
            return
        self.solving.solved.add(head.key)
        plain = setting.attempt(link.text, setting.entries)
        if not plain.is_proved:
            self.definitions.define(link.left, link.right, link, setting)
        elif not self.scope.definition(head):
            self.definitions.echo(link, setting)

    def _implied(self, link: Link, setting: Setting, chain: ChainState) -> Ruling | None:
        """After an arrow, the equation before it is a premise, whatever it was."""
        if setting.weigh(link.text).attempt.is_proved:
            return None
        before = setting.weigh(self.previous).attempt
        if not before.claim or not before.fails:
            return None
        behind = setting.freeing(setting.freed, self.scope.behind([link.text, self.previous]))
        attempt = setting.attempt(link.text, (*behind, assumption(self.previous)))
        if attempt.unread or not attempt.claim:
            return None
        if attempt.is_proved:
            return self.claims.proved(
                Weighed(attempt, "it follows from the equation before it"), setting, "condition"
            )
        if not attempt.fails:
            return attempt.ruling("condition")
        found = [
            *in_the_words(link, setting),
            Doubt(
                "it may use more than the equation before it",
                keys(link.text) <= keys(self.previous),
            ),
        ]
        return self.claims.failing(link, setting, chain, attempt, found, "condition")

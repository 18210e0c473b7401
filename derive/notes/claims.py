"""From a link that is claimed to its ruling: one finding for each slip, and none on a doubt."""

import re
from dataclasses import dataclass, field, replace

from derive.core.claim import Claim
from derive.core.expr import Expr, Relation
from derive.core.tree import substitute, walk
from derive.notation.glossary import Glossary
from derive.notes import cues
from derive.notes.arithmetic import is_arithmetic, with_values, worked
from derive.notes.doubts import Doubt, doubts, has_small_repair, idle_moment, is_definite
from derive.notes.entries import leaves
from derive.notes.excuses import excuse, rivals
from derive.notes.findings import Role, Ruling
from derive.notes.links import Link
from derive.notes.scope import Scope
from derive.notes.spelling import keys, mentions
from derive.notes.weighing import Attempt, Setting, Weighed

_SLIPS_REMEMBERED = 6
_MISSHAPEN = "the shapes of its terms do not conform as read, which may be a slip or a convention"


@dataclass
class ChainState:
    """What has happened so far in the chain a = b = c, which may go on in a later display."""

    sides: list[str]
    trusted: bool = False
    # The line of the link just before, if it was refuted.
    slip_line: int | None = None
    has_slip: bool = False
    first: Expr | None = None
    rulings: list[Ruling] = field(default_factory=list)


@dataclass(frozen=True)
class Slip:
    line: int
    # Formulas that were wrongly said to equal `wrong`.
    rightly: tuple[Expr, ...]
    wrong: Expr


class Claims:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.slips: list[Slip] = []

    def rule(self, link: Link, setting: Setting, chain: ChainState, *extra: Doubt) -> Ruling:
        weighed = setting.weigh(link.text)
        attempt = weighed.attempt
        if attempt.is_proved:
            return self.proved(weighed, setting)
        if (numbers := self._with_numbers(attempt, setting)) is not None:
            return numbers
        if not attempt.fails:
            return attempt.ruling("claim")
        if why := excuse(setting, link.text, attempt):
            return attempt.ruling("claim", why)
        found = [*extra, *doubts(link, setting, attempt, trusted=chain.trusted)]
        return self.failing(link, setting, chain, attempt, found)

    def proved(self, weighed: Weighed, setting: Setting, role: Role = "claim") -> Ruling:
        attempt, scope = weighed.attempt, self.scope
        assert attempt.claim
        if caveat := weighed.reason if weighed.is_doubtful else self._caveat(attempt, setting):
            return Ruling(role, "undecided", caveat, attempt.relation)
        relation = attempt.claim.links[0]
        if relation.left != relation.right:
            scope.has_used_law |= setting.has_moments and setting.model.kind in ("scalar", "matrix")
            found = leaves((relation.left, relation.right), attempt.claim.context)
            scope.variables |= {leaf.name for leaf in found if not is_definite(leaf)}
            scope.ruled_out |= {words for words, rival in rivals(setting, attempt) if rival.fails}
        unsure = (e.line for e in setting.entries if e.doubtful and e.kind == "let")
        resting = (f"with the new meaning given on line {line}" for line in unsure)
        return attempt.ruling(role, weighed.reason or next(resting, ""))

    def _caveat(self, attempt: Attempt, setting: Setting) -> str:
        """Why a proof may not be of what the author means."""
        assert attempt.claim
        if tainted := next((entry for entry in setting.entries if entry.tainted), None):
            plain = tuple(entry for entry in setting.loose if not entry.tainted)
            relation = attempt.claim.links[0]
            context = setting.attempt("0 = 0", plain).claim
            if not (context and Attempt(Claim((relation,), context.context)).seems_true):
                return f"it rests on line {tainted.line}, which has a slip"
        if not setting.has_moments:
            return ""
        if setting.model.kind in ("scalar", "matrix") and not self.scope.laws:
            is_series = self.scope.model is not None and self.scope.model.kind == "series"
            has_spread = any(re.search("[Vv]ar|[Cc]ov", side) for side in setting.sides)
            if has_spread and (is_series or cues.OTHER_ERRORS.search(self.scope.paragraph_words)):
                return (
                    "it holds for independent errors of one variance, but the text speaks of others"
                )
        unread = [e for e in attempt.unread if e in self.scope.laws.values()]
        model = Glossary(setting.model.context)
        uses_model = any(
            model.knows(key) and key.base in ("sigma", "mu")
            for text in setting.sides
            for key in keys(text)
        )
        if uses_model and unread and setting.is_stated:
            return f"the assumption on line {unread[0].line} could not be read"
        return idle_moment(attempt.claim)

    def _with_numbers(self, attempt: Attempt, setting: Setting) -> Ruling | None:
        filled = with_values(attempt, self.scope.values)
        if not filled or not attempt.claim or not attempt.fails:
            return None
        if is_arithmetic(filled):
            ruling = worked(filled, attempt.relation)
        else:
            ruling = Attempt(replace(attempt.claim, links=(filled,))).ruling("claim")
        if ruling.verdict != "proved":
            return None
        return Ruling(
            "claim",
            "undecided",
            "it holds for the numbers given, but not in general",
            attempt.relation,
        )

    def failing(
        self,
        link: Link,
        setting: Setting,
        chain: ChainState,
        attempt: Attempt,
        found: list[Doubt],
        role: Role = "claim",
    ) -> Ruling:
        """The ruling on a link that has a counterexample under every reading."""
        if chain.slip_line is not None:
            return attempt.ruling(
                role, f"its left side has the slip found on line {chain.slip_line}"
            )
        if echo := self._echoed(attempt, link):
            return attempt.ruling(role, echo)
        has_rows = any(m.subscript and m.name.base in ("x", "X") for m in mentions(link.text))
        if attempt.is_misshapen and (
            has_rows or setting.has_derivative
        ):  # rows or columns, by taste
            return attempt.ruling(role, _MISSHAPEN)
        if any(doubt.lasting for doubt in found) or not self.is_bridged(link, setting):
            if attempt.is_misshapen:
                if found or not chain.trusted or not setting.is_stated:
                    return attempt.ruling(role, _MISSHAPEN)
            elif firm := [doubt for doubt in found if not doubt.slight]:
                if any("no definition" in doubt.words for doubt in firm):
                    model = Glossary(setting.model.context)
                    own = (key for key in keys(link.text) if not model.knows(key))
                    self.scope.unsettled |= dict.fromkeys(own, (link.line, self.scope.section))
                return attempt.ruling(role, f"it fails as read, but {firm[0].words}")
            elif found and not has_small_repair(attempt):
                return attempt.ruling(role, f"it fails as read, but {found[0].words}")
        ruling = attempt.refuted(role)
        if relation := attempt.relation:
            rightly = (relation.left, *([chain.first] if chain.first else []))
            self.slips = [
                *self.slips[-_SLIPS_REMEMBERED:],
                Slip(link.line, rightly, relation.right),
            ]
        return ruling

    def is_bridged(self, link: Link, setting: Setting) -> bool:
        """In a = b = c, whether a = c is proved. Then b is wrong, whatever its names mean."""
        after = link.next_side
        if after is None or after == link.left:
            return False
        return setting.weigh(f"{link.left} = {after}").attempt.is_proved

    def _echoed(self, attempt: Attempt, link: Link) -> str:
        """A link that only repeats an earlier slip, or corrects it, is no second slip."""
        assert attempt.claim
        if tainted := next((each for each in self.scope.behind([link.text]) if each.tainted), None):
            return f"it rests on line {tainted.line}, which has a slip"
        relation = attempt.claim.links[0]
        nodes = {*walk(relation.left), *walk(relation.right)}
        for slip in reversed(self.slips):
            swaps = [{old: slip.wrong} for old in slip.rightly if old in nodes]
            if slip.wrong in nodes and len(list(walk(slip.wrong))) > 3:
                swaps.append({slip.wrong: slip.rightly[0]})
            for swap in swaps:
                carried = Relation(
                    substitute(relation.left, swap), "=", substitute(relation.right, swap)
                )
                if Attempt(replace(attempt.claim, links=(carried,))).seems_true:
                    return f"it carries on the slip found on line {slip.line}"
        return ""

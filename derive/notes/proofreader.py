"""Following one document in order, sentence by sentence."""

import re

from derive.contexts.standard import context_names
from derive.core.errors import OutOfReachError
from derive.notes import cues
from derive.notes.claims import ChainState
from derive.notes.declarations import read_distribution, read_membership, read_words
from derive.notes.entries import Entry, folded
from derive.notes.findings import Finding, Ruling
from derive.notes.links import Link, is_supposed
from derive.notes.models import model_stated_by, standard_model
from derive.notes.roles import Roles
from derive.notes.scope import Reach
from derive.notes.sentences import Directive, Said, Sentence
from derive.notes.solving import announces
from derive.notes.sources import DocumentError, Sources
from derive.notes.spelling import has_derivative, head_of, is_number, keys, parsed, respelt
from derive.notes.statements import EQUALITIES, Statement

_INEQUALITIES = {"!=": r"\ne", "<": "<", ">": ">", "<=": r"\le", ">=": r"\ge"}
_SUM_OVER_DATA = re.compile(
    r"\\(?:sum|prod) ?_ ?\{ ?([in]) ?= ?1 ?\} ?\^ ?\{? ?([nNm])(?![a-z_]| ?[-+] ?1 ?\})"
)
_TEX_LETTER = re.compile(
    r"\\(?:text\w*|mathrm|operatorname|mathcal|begin|end)\{[^{}]*\}"
    r"|\\[A-Za-z]+|[A-Za-z]{3,}|[A-Za-z]"
)


class Proofreader:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.findings: list[Finding] = []
        self._roles = Roles()
        self._scope = self._roles.scope
        self._displayed: ChainState | None = None
        self._latest: tuple[Statement, ChainState] | None = None
        self._is_off = self._skips_next = False
        self._skipped_block: int | None = None
        # The author's letters for the row and for the number of rows, where they are not i and n.
        self._letters: dict[str, str] = {}

    def take(self, sentence: Sentence) -> None:
        scope, solving = self._scope, self._roles.solving
        scope.begin(sentence.opens, sentence.words)
        if sentence.opens == "section":
            solving.is_open = False
        for directive in sentence.directives:
            self._obey(directive)
        relations = [said for said in sentence.said if said.statement.signs]
        line = self._line(sentence.said[0].statement) if sentence.said else 0
        if self._skips_next and (first := next(filter(_has_equality, relations), None)):
            self._skips_next, self._skipped_block = False, first.block
        if not self._is_off:
            read_words(sentence, scope, line)
        if solving.unknowns and announces(sentence.words):
            solving.is_open = True
        supposed: list[bool] = []
        for place, said in enumerate(relations):
            previous = relations[place - 1] if place and supposed[-1] else None
            supposed.append(is_supposed(said, previous))
        found: dict[int, list[Finding]] = {}
        for place in _reading_order(relations, supposed):
            found[place] = self._statement(relations[place], supposed[place], any(supposed))
        self.findings += [finding for place in sorted(found) for finding in found[place]]
        scope.mentioned.update(*(keys(said.statement.sides[0].text) for said in sentence.said))

    def _line(self, statement: Statement) -> int:
        return self.sources.place(statement.sides[-1].origin).line

    def _obey(self, directive: Directive) -> None:
        scope, place = self._scope, self.sources.place(directive.origin)
        command, _, rest = (
            part.strip()
            for part in directive.text.replace(
                "=", " =", directive.text.startswith("context=")
            ).partition(" ")
        )
        rest = rest.strip("$ ")
        if command == "skip":
            self._skips_next, self._skipped_block = directive.block is None, directive.block
        elif command in ("off", "on"):
            self._is_off = command == "off"
        elif command == "context" and (name := rest.lstrip("= ")) in (*context_names(), "auto"):
            scope.fixed = False
            if name != "auto":
                scope.adopt(standard_model(name))
                scope.fixed = True
        elif command in ("assume", "let") and rest:
            head = head_of(rest.partition("=")[0].strip()) if command == "let" else None
            entry = Entry("let" if head else "assume", rest, head, place.line, scope.section)
            model, _ = scope.model_for([rest])
            if entry in folded(model, (*scope.behind([rest]), entry)).unread or (
                command == "let" and not head
            ):
                raise DocumentError(
                    f"{place}: cannot read '{rest}'. Write it as for `derive verify --{command}`."
                )
            if head:
                scope.define(entry)
            else:
                scope.suppose(rest, rest, "document", place.line)
        else:
            raise DocumentError(
                f"{place}: '{directive.text}' is not an instruction. Use skip, off, on, let, "
                f"assume, or context with one of {', '.join(context_names())}, auto."
            )

    def _statement(self, said: Said, supposed: bool, beside_supposition: bool) -> list[Finding]:
        statement = said.statement
        sides = [self._in_usual_letters(respelt(side.text), statement) for side in statement.sides]
        earlier = None if sides[0] else self._chain_before(said)
        if earlier:
            sides[0] = earlier.sides[-1]
        chain = earlier or ChainState(sides[:1])
        continued = len(chain.sides) > 1
        is_skipped = self._is_off or said.block == self._skipped_block
        findings = []
        for position, sign in enumerate(statement.signs):
            place = self.sources.place(statement.sides[position + 1].origin)
            link = Link(
                tuple(sides), position, said, place.line, supposed, beside_supposition, continued
            )
            if sign in EQUALITIES:
                ruling = (
                    Ruling("claim", None, "a comment skips it")
                    if is_skipped
                    else self._link(link, chain)
                )
                findings.append(Finding(place, link.left, link.right, ruling))
            elif not is_skipped:
                self._other_relation(link)
            chain.sides.append(link.right)
        if not is_skipped and all(sign in (*EQUALITIES, "≈") for sign in statement.signs):
            self._roles.note_value(chain)
        self._roles.conditions.previous = (
            "" if chain.has_slip or not findings else f"{sides[0]} = {sides[-1]}"
        )
        if chain.rulings and all(ruling.verdict == "proved" for ruling in chain.rulings):
            self._roles.solving.simplify(chain.sides[0], chain.sides[-1])
        self._scope.mentioned.update(*map(keys, sides))
        self._latest = (statement, chain)
        if said.displayed or continued or self._displayed is None:
            self._displayed = chain
        return findings

    def _chain_before(self, said: Said) -> ChainState | None:
        """What a statement that starts with its sign goes on from. Words may part two displays."""
        before = said.adjoins
        if before and not before.signs:
            return ChainState([self._in_usual_letters(respelt(before.sides[0].text), before)])
        if self._latest and self._latest[0] is before:
            return self._latest[1]
        return self._displayed if said.displayed or said.statement.new_row else None

    def _link(self, link: Link, chain: ChainState) -> Ruling:
        roles = self._roles
        if link.is_first:
            roles.definitions.latest = None
        for side in (link.left, link.right):
            roles.solving.see(side)
        try:
            ruling = roles.rule(link, chain)
        except (OutOfReachError, RecursionError):
            ruling = Ruling("claim", "undecided", "it takes too long to work out")
        except (ArithmeticError, AssertionError, LookupError, TypeError, ValueError) as error:
            reason = f"internal error ({type(error).__name__}: {error}); please report it"
            ruling = Ruling("claim", "undecided", reason)
        is_slip = ruling.verdict == "refuted"
        if is_slip:
            self._after_slip(link, chain)
        if ruling.verdict == "proved" and link.position == 1:
            roles.definitions.show_arguments(link)
        chain.trusted |= ruling.verdict == "proved" or (ruling.role, ruling.verdict) == (
            "definition",
            None,
        )
        chain.slip_line = link.line if is_slip else None
        chain.has_slip |= is_slip
        chain.first = chain.first or (ruling.read_as.left if ruling.read_as else None)
        chain.rulings.append(ruling)
        return ruling

    def _after_slip(self, link: Link, chain: ChainState) -> None:
        """Nothing may be built on what a refuted link has touched."""
        roles = self._roles
        entry = roles.definitions.latest
        if entry and not entry.echo and len(chain.rulings) == 1:
            entry.tainted = not roles.claims.is_bridged(link, roles.setting(link))
        if any(map(has_derivative, chain.sides)):
            roles.solving.spoilt = f"it may carry on the slip found on line {link.line}"

    def _other_relation(self, link: Link) -> None:
        scope, said = self._scope, link.said
        if link.sign == "~":
            read_distribution(link.left, link.right, scope, link.line)
        elif link.sign == "∈":
            read_membership(link.left, link.right, scope, link.line)
        elif link.sign in _INEQUALITIES and parsed(link.left) and parsed(link.right):
            text = f"{link.left} {_INEQUALITIES[link.sign]} {link.right}"
            names = [head for side in (link.left, link.right) if (head := head_of(side))]
            is_bound = len(names) == 1 and (is_number(link.left) or is_number(link.right))
            is_about_indices = len(names) == 2 and all(head.key.base in "ijklst" for head in names)
            if is_about_indices or (
                is_bound and (link.supposed or link.is_alone) and not said.displayed
            ):
                if not any(scope.definition(head) for head in names) and not cues.NULL.search(
                    said.near
                ):
                    is_lag = (
                        names[0].key.base in "kh" and scope.model and scope.model.kind == "series"
                    )
                    reach: Reach = (
                        "paragraph" if is_about_indices else "model" if is_lag else "section"
                    )
                    scope.suppose(text, names[0].key.base if is_lag else text, reach, link.line)

    def _in_usual_letters(self, text: str, statement: Statement) -> str:
        """Notes that sum over n = 1, …, N, or up to m, are read as summing over i = 1, …, n."""
        if found := _SUM_OVER_DATA.search(str(statement)):
            row, size = found.groups()
            uses_n = re.search(r"(?<![A-Za-z\\])n(?![A-Za-z])", str(statement))
            if row == "n" or not uses_n:
                self._letters = {old: new for old, new in ((row, "i"), (size, "n")) if old != new}
            else:
                self._letters = {}
        if not self._letters or (
            "~" in statement.signs and text.lstrip("\\mathcl{ ").startswith("N")
        ):
            return text
        return _TEX_LETTER.sub(lambda letter: self._letters.get(letter[0], letter[0]), text)


def _has_equality(said: Said) -> bool:
    return not EQUALITIES.isdisjoint(said.statement.signs)


def _reading_order(relations: list[Said], supposed: list[bool]) -> list[int]:
    """A model comes first. "…, where kᵢ = …" and "… if i ≠ j" come before what they qualify."""
    ranks: list[int] = []
    for place, said in enumerate(relations):
        sides, signs = said.statement.sides, said.statement.signs
        is_model = signs[0] == "~" or (
            signs[0] == "=" and model_stated_by(sides[0].text, sides[1].text)
        )
        goes_on = (
            place and ranks[-1] == 1 and cues.LIST_GOES_ON.match(said.near) and not said.displayed
        )
        explains = (cues.INTRODUCING.search(said.near) or goes_on) and head_of(sides[0].text)
        is_last = place == len(relations) - 1 or all(supposed[place:])
        qualifies = not _has_equality(said) or (supposed[place] and is_last and not said.displayed)
        ranks.append(
            0 if is_model and not any(supposed[:place]) else 1 if explains or qualifies else 2
        )
    return sorted(range(len(relations)), key=ranks.__getitem__)

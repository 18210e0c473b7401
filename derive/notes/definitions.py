"""A name on the left: a definition, a redefinition, or a claim about what it already means."""

import re
from dataclasses import replace

from derive.contexts.building import reached
from derive.core.errors import DeriveError, OutOfReachError
from derive.core.expr import Name, Relation, Sym
from derive.notation.glossary import Glossary
from derive.notation.printer import pretty
from derive.notation.reader import read_definition
from derive.notes import cues
from derive.notes.claims import ChainState, Claims
from derive.notes.doubts import Doubt, has_small_repair, miswritten_means
from derive.notes.entries import Entry, folded, leaves
from derive.notes.excuses import e_as_residual, excuse
from derive.notes.findings import Ruling
from derive.notes.links import Link
from derive.notes.scope import Scope
from derive.notes.solving import Solving
from derive.notes.spelling import (
    Head,
    head_of,
    is_plain_constant,
    key_of,
    keys,
    mentions,
    parsed,
    squeezed,
)
from derive.notes.weighing import Attempt, Setting, problem_of

# Standard names on whose meaning all books agree. Any other formula for one is likely a slip.
_SETTLED = {
    *(Name("beta", label, "hat") for label in ("", "0", "1")),
    *(Name(base, "", "bar") for base in "xy"),
    Name("y", "", "hat"),
    *(Name(base) for base in ("H", "h", "R", "SST", "SSE", "e")),
    Name("alpha", "", "hat"),
    Name("S", "xx"),
    Name("S", "xy"),
    Name("S", "yy"),
}
_MATRIX_ROOT = re.compile(r"(?<![A-Za-z_])([A-Z]|Sigma|Omega|Lambda)\}? ?\^\{-?(1/2|\\frac)")
_OPERATORS = {"se", "SE", "MSE", "Bias", "bias", "I"}


def _is_one_sum(text: str) -> bool:
    chain = parsed(text)
    return text.count("\\sum") == 1 and chain is not None and len(chain.sides[0].terms) == 1


class Definitions:
    def __init__(self, scope: Scope, claims: Claims, solving: Solving) -> None:
        self.scope, self.claims, self.solving = scope, claims, solving
        # The definition that the chain in hand began with.
        self.latest: Entry | None = None

    def rule(self, link: Link, setting: Setting, chain: ChainState) -> Ruling | None:
        """None if the link is an ordinary claim."""
        head, other = head_of(link.left), head_of(link.right)
        if not head and link.is_first and (ruling := self._through_logarithm(link, setting)):
            return ruling
        if other and self._names_the_left(link, other, head, setting):
            return self.define(link.right, link.left, link, setting)
        if (
            not head
            or link.sign == "=:"
            or (
                head.key in keys(link.right) - set(head.arguments)
                and not self._changes_form(head, link)
            )
        ):
            return None
        earlier = self.scope.definition(head)
        if not earlier and not self._is_standard(head, setting):
            return self._new_name(link, head, setting)
        if not link.is_first:
            return None
        if earlier and earlier.head and 0 < len(head.arguments) != len(earlier.head.arguments):
            return self.define(link.left, link.right, link, setting)
        weighed = setting.weigh(link.text)
        if earlier and earlier.doubtful and squeezed(earlier.text) == squeezed(link.text):
            return Ruling(
                "definition", None, f"it repeats line {earlier.line}", weighed.attempt.relation
            )
        if weighed.is_doubtful and earlier and not earlier.echo:
            if usual := self._back_to_standard(link, earlier, setting):
                return usual
        if weighed.attempt.is_proved:
            ruling = self.claims.proved(weighed, setting)
            is_plain = weighed.attempt is setting.attempt(link.text)
            if not earlier and is_plain and self._is_defined(head, setting):
                self.echo(link, setting)
                if cues.DEFINING.search(link.said.near) or link.sign != "=":
                    return replace(
                        ruling, role="definition", reason="it agrees with the standard meaning"
                    )
            return ruling
        if head.key == Name("y", "", "hat") and re.search(r"\d\.\d", link.right):
            return Ruling("assumption", None, "it gives a fit, which only the data could confirm")
        if head.key == setting.model.noise == Name("e"):
            if setting.attempt(link.text, (*setting.loose, e_as_residual(setting))).is_proved:
                return self.define(link.left, link.right, link, setting)
        if not earlier and not self._is_defined(head, setting):
            return self._of_the_model(link, head, setting, chain)
        return self._differing(link, head, earlier, setting, chain)

    def _through_logarithm(self, link: Link, setting: Setting) -> Ruling | None:
        """log L(θ) = … defines a likelihood that has no definition yet."""
        found = re.fullmatch(r"(-)? ?(\\log|\\ln)? ?(.+)", link.left)
        head = head_of(found[3]) if found else None
        if not (found and head and head.arguments and head.key.base in ("L", "ell", "l")):
            return None
        if (
            self.scope.definition(head)
            or self._is_standard(head, setting)
            or head.key in keys(link.right)
        ):
            return None
        body = f"{found[1] or ''}({link.right})"
        return self.define(found[3], rf"\exp({body})" if found[2] else body, link, setting)

    def _changes_form(self, head: Head, link: Link) -> bool:
        """In W = ΣWᵢ or c = Σcᵢ, the name on the right is another one."""
        return (
            all(
                bool(m.subscript) != head.indexed
                for m in mentions(link.right)
                if key_of(m) == head.key and not head.key.label
            )
            and not head.key.label
        )

    def _names_the_left(self, link: Link, name: Head, head: Head | None, setting: Setting) -> bool:
        if (
            self.scope.definition(name)
            or self._is_standard(name, setting)
            or name.key in keys(link.left)
        ):
            return False
        if link.sign == "=:":
            return True
        is_left_new = (
            head and not self.scope.definition(head) and not self._is_standard(head, setting)
        )
        is_parameter = name.key.base.islower() and len(name.key.base) > 1 and not name.key.accent
        return (
            not is_left_new
            and name.key not in self.scope.mentioned
            and not is_parameter
            and not link.supposed
        )

    def _is_standard(self, head: Head, setting: Setting) -> bool:
        glossary = Glossary(setting.model.context)
        if head.arguments:
            return (
                glossary.aliases.get(head.key, head.key) in glossary.functions
                or head.key in glossary.series
            )
        counts = (1, 2) if head.indexed else (0, 1) if head.key.label.isdigit() else (0,)
        plain = replace(head.key, label="")
        if plain in glossary.series or (
            head.key.label.isdigit()
            and head.key.label != "0"
            and glossary.has(plain, 1)
            and plain.base != "beta"
        ):
            return True
        return any(glossary.has(glossary.standard(head.key, count), count) for count in counts)

    def _is_defined(self, head: Head, setting: Setting) -> bool:
        """Whether a standard name is defined from others, rather than a free name of the model."""
        glossary = Glossary(setting.model.context)
        name = glossary.aliases.get(head.key, head.key)
        return (
            name in glossary.defined and name not in glossary.series and name != setting.model.noise
        )

    def _new_name(self, link: Link, head: Head, setting: Setting) -> Ruling | None:
        is_variable = head.key in self.scope.mentioned and not head.arguments
        if head.arguments and head.key.base in _OPERATORS and any(a.accent for a in head.arguments):
            if (
                head.key.base != "I"
                and setting.attempt(link.text).claim
                and head.key.base not in ("se", "SE")
            ):
                return None
        if is_variable and link.sign == "=":
            if setting.weigh(link.text).attempt.is_proved:
                return None
            is_plain = (
                not head.key.accent and not head.key.label.isalpha() and head.key.base.islower()
            )
            if (
                is_plain
                and (link.supposed or not link.is_first)
                and not cues.DEFINING.search(link.said.near)
            ):
                return None
            if head.key in self.scope.variables and not link.is_first:
                return None
        return self.define(link.left, link.right, link, setting)

    def _of_the_model(
        self, link: Link, head: Head, setting: Setting, chain: ChainState
    ) -> Ruling | None:
        """A free name of the model, such as σ² or yᵢ, is on the left."""
        if setting.model.kind == "series" or link.supposed:
            return None
        is_borrowed = not setting.is_stated and head.key.base not in ("x", "y", "X", "n")
        if (is_borrowed and head.key.base not in ("beta", "epsilon")) or (
            cues.DEFINING.search(link.said.near) and head.key.base not in ("n", "y")
        ):
            if not setting.has_moments:
                return self.define(link.left, link.right, link, setting)
        attempt = setting.attempt(link.text)
        if not attempt.fails:
            return None
        words = "it may describe the model rather than follow from it"
        doubt = Doubt(words, link.next_side is not None, lasting=head_of(link.right) is not None)
        ruling = self.claims.rule(link, setting, chain, doubt)
        if ruling.verdict == "undecided":
            self.scope.suppose(link.text, link.left, "section", link.line, lapsed=True)
        return ruling

    def _differing(
        self, link: Link, head: Head, earlier: Entry | None, setting: Setting, chain: ChainState
    ) -> Ruling | None:
        """The name has a meaning, and the link was not proved from it."""
        attempt = setting.weigh(link.text).attempt
        is_at_a_point = bool(head.arguments) and (
            any(a.accent for a in head.arguments) and not (earlier and earlier.head == head)
        )
        if is_at_a_point or (link.supposed and not cues.DEFINING.search(link.said.near)):
            return None
        if attempt.claim and not attempt.fails:
            return None
        is_announced = link.sign != "=" or cues.REDEFINING.search(link.said.before[-150:])
        if attempt.claim and self.claims.is_bridged(link, setting):
            return None
        if earlier and not earlier.echo and self._is_standard(head, setting):
            is_unsure = earlier.doubtful or earlier.tainted or not head.key.accent
            if is_unsure and (usual := self._back_to_standard(link, earlier, setting)):
                return usual
        why = excuse(setting, link.text, attempt) if attempt.claim else ""
        if why.startswith("it holds if") and not is_announced:
            return None
        has_new_arguments = bool(
            earlier and earlier.head and earlier.head.arguments != head.arguments and head.arguments
        )
        is_own = not earlier and (bool(why) or self._standard_key(head, setting) not in _SETTLED)
        is_other = (
            not attempt.claim
            or (attempt.is_misshapen and not earlier)
            or self._has_new_names(attempt, setting)
        )
        if (is_announced and (earlier or is_own)) or has_new_arguments or is_own or is_other:
            is_mistyped = (
                (not earlier or earlier.echo)
                and not why
                and self._may_be_mistyped(head, attempt, setting, is_other=is_other)
            )
            doubtful = not has_new_arguments and bool(is_mistyped or (earlier and not is_announced))
            return self.define(link.left, link.right, link, setting, doubtful=doubtful)
        is_listed = bool(head.arguments) and link.is_alone and not link.said.displayed
        extra = [Doubt(f"it may be a new meaning of {pretty(Sym(head.key))}", not is_listed)]
        if (
            earlier
            and earlier.section == self.scope.section
            and not earlier.echo
            and not head.arguments
        ):
            extra = []
        is_spread = self._standard_key(head, setting).base[0] in "SsM"
        is_remote = not earlier or earlier.section < self.scope.section
        if is_spread and is_remote and _is_one_sum(link.right):
            extra.append(Doubt("it may be the author's own definition"))
        words = self.scope.paragraph_words if earlier else self.scope.section_words
        extra += [
            Doubt(f"it may be another estimator ('{method}')")
            for method in cues.OTHER_METHOD.findall(words)
            if is_remote or not earlier or earlier.echo or method not in earlier.methods
        ]
        ruling = self.claims.rule(link, setting, chain, *extra)
        if ruling.verdict == "undecided" and "slip" not in ruling.reason:
            self.define(link.left, link.right, link, setting, doubtful=True)
        return ruling

    def _back_to_standard(self, link: Link, earlier: Entry, setting: Setting) -> Ruling | None:
        usual = setting.attempt(link.text, tuple(e for e in setting.loose if e is not earlier))
        if not usual.is_proved:
            return None
        self.echo(link, setting)
        return Ruling("definition", None, "it goes back to the standard meaning", usual.relation)

    def _may_be_mistyped(
        self, head: Head, attempt: Attempt, setting: Setting, *, is_other: bool
    ) -> bool:
        """Whether a new formula for a standard name is too near the usual one to pass unmarked."""
        if not is_other:
            return has_small_repair(attempt)
        is_usual = setting.is_stated and not cues.OTHER_METHOD.search(self.scope.section_words)
        return (
            is_usual and head.key.base == "beta" and self._standard_key(head, setting) in _SETTLED
        )

    def _standard_key(self, head: Head, setting: Setting) -> Name:
        return Glossary(setting.model.context).aliases.get(head.key, head.key)

    def _has_new_names(self, attempt: Attempt, setting: Setting) -> bool:
        """Whether the right side rests on a free name that the old meaning lacks."""
        assert attempt.claim
        relation, context = attempt.claim.links[0], attempt.claim.context
        model = Glossary(setting.model.context)
        old = {leaf.name for leaf in leaves([relation.left], context)}
        if miswritten_means(attempt.claim, setting):
            return False
        return any(
            not model.has(leaf.name, len(getattr(leaf, "indices", ())))
            and (leaf.name not in {*old, Name("n")} or model.knows(leaf.name))
            for leaf in leaves([relation.right], context)
        )

    def define(
        self, name: str, body: str, link: Link, setting: Setting, *, doubtful: bool = False
    ) -> Ruling:
        head = head_of(name)
        assert head
        text, earlier = f"{name} = {body}", self.scope.definition(head)
        behind = setting.freeing(head.arguments, self.scope.behind([body]))
        problems = []
        for model in (setting.model, *setting.other_models()):
            context = folded(model, behind).context
            try:
                definition = read_definition(text, context)
                break
            except (DeriveError, OutOfReachError) as error:
                problems.append(problem_of(error))
        else:
            self.unread(link, setting)
            return Ruling("definition", "unreadable", problems[0])
        read_as = Relation(definition.head, "=", definition.body)
        if any(
            use.name == definition.head.name and definition.applied_to(use) is not None
            for use in reached([definition.body], context)
        ):
            self.scope.clouded[head.key] = f"is given in terms of itself on line {link.line}"
            return Ruling("claim", "undecided", "it gives a name in terms of itself", read_as)
        entry = self._record(text, head, link)
        if _MATRIX_ROOT.search(body):
            self.scope.clouded[head.key] = f"may be the root of a matrix (line {link.line})"
        entry.doubtful = doubtful
        entry.pinned += [earlier] if earlier and doubtful else []
        if doubtful:
            return Ruling(
                "definition",
                "undecided",
                "it differs from the name's earlier meaning, and is taken as a new one",
                read_as,
            )
        return Ruling("definition", None, "", self._as_written(text, setting) or read_as)

    def _as_written(self, text: str, setting: Setting) -> Relation | None:
        """A definition of s² is stored as one of s, but should be shown as it was given."""
        if not re.search(r"\^", text.partition("=")[0]):
            return None
        return Setting(self.scope, [text], self.solving.unknowns).attempt(text).relation

    def echo(self, link: Link, setting: Setting) -> None:
        """The author has given a standard name its standard meaning."""
        if head := head_of(link.left):
            self._record(link.text, head, link, setting.model.context.name)

    def show_arguments(self, link: Link) -> None:
        """In S(b) = e′e = (y − Xb)′(y − Xb), it is the last side that defines a function of b."""
        entry = self.latest
        if entry and entry.head and (names := set(entry.head.arguments)):
            if names.isdisjoint(keys(link.left)) and names <= keys(link.right):
                self._record(f"{link.sides[0]} = {link.right}", entry.head, link)

    def _record(self, text: str, head: Head, link: Link, echo: str = "") -> Entry:
        self.latest = Entry("let", text, head, link.line, self.scope.section, echo)
        self.latest.methods = frozenset(cues.OTHER_METHOD.findall(self.scope.paragraph_words))
        self.scope.define(self.latest)
        self.scope.values.pop(link.left, None)
        if head.arguments:
            name, _, inside = (
                text.partition("=")[0].replace("\\left", "").replace("\\right", "").partition("(")
            )
            arguments = re.split(r"[,;|]|\\mid", inside.strip().removesuffix(")"))
            if len(arguments) == len(head.arguments) and Name("x") not in head.arguments:
                self.solving.start(f"{name}({inside}".strip(), head, arguments)
        return self.latest

    def unread(self, link: Link, setting: Setting) -> None:
        """What cannot be read may have given its name a new meaning, or constrained its names."""
        head = head_of(link.left) if link.is_first else None
        why = f"is the subject of line {link.line}, which could not be read"
        if head is None:
            if link.supposed or (link.is_alone and is_plain_constant(link.right)):
                model = Glossary(setting.model.context)
                free = [
                    key
                    for key in keys(link.left) - {Name("I")}
                    if not model.knows(key) and key not in self.scope.definitions
                ]
                self.scope.clouded |= dict.fromkeys(free, why)
            return
        earlier = self.scope.definition(head)
        if earlier and (earlier.section == self.scope.section or earlier.echo):
            if not cues.REDEFINING.search(link.said.near):
                return
        if self._is_standard(head, setting):
            is_usual = not cues.OTHER_METHOD.search(self.scope.section_words)
            if not self._is_defined(head, setting) or (
                is_usual and self._standard_key(head, setting) in _SETTLED
            ):
                return
        self.scope.forget(head)
        self.scope.clouded[head.key] = why

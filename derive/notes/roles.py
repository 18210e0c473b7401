"""Inferring what each link is for: an assumption, a definition, a condition or a claim."""

import re
from dataclasses import replace

from derive.core.expr import Name
from derive.notation.glossary import Glossary
from derive.notes import cues
from derive.notes.arithmetic import between, interval_ends, is_arithmetic, with_values, worked
from derive.notes.claims import ChainState, Claims
from derive.notes.conditions import Conditions
from derive.notes.declarations import moment_of_one_name, state_law
from derive.notes.definitions import Definitions
from derive.notes.doubts import Doubt, in_the_words
from derive.notes.excuses import excuse
from derive.notes.findings import Role, Ruling
from derive.notes.links import Link
from derive.notes.models import model_stated_by, model_with_mean, sample_of, standard_model
from derive.notes.scope import Reach, Scope
from derive.notes.solving import Solving
from derive.notes.sources import CODE
from derive.notes.spelling import (
    has_derivative,
    has_moments,
    head_of,
    is_number,
    is_plain_constant,
    keys,
    mentions,
    numbers_its_parts,
    parsed,
    spells_out,
)
from derive.notes.weighing import Setting

_MOST_VALUES = 24
_OPTIMUM = re.compile(r"(\\[a-z]+\*?\{ ?)*\\?arg\W*(\\[a-z]+\{)?(min|max)")
_FULL_RANK = re.compile(r"(\\[a-z]+\{|\\)?rank\W+(left\()?(\\[a-z]+[ {]+)?X\W*(right\))?")
_LOG_ODDS = re.compile(r"logit|\\(log|ln)\b.*(p|\\pi)(_|\().*1 ?- ?(p|\\pi)")


class Roles:
    def __init__(self) -> None:
        self.scope = Scope()
        self.solving = Solving()
        self.claims = Claims(self.scope)
        self.definitions = Definitions(self.scope, self.claims, self.solving)
        self.conditions = Conditions(self.scope, self.claims, self.solving, self.definitions)

    def setting(self, link: Link) -> Setting:
        sides = [side for side in link.sides if parsed(side)]
        return Setting(self.scope, sides, self.solving.unknowns)

    def rule(self, link: Link, chain: ChainState) -> Ruling:
        head = head_of(link.left)
        if CODE in link.text:
            self.scope.values.pop(chain.sides[0], None)
            return Ruling("claim", None, "one side is computed by code, which is not run")
        if head and link.is_first and _is_range(head.key, link):
            return Ruling("assumption", None, "it gives the values of an index")
        if (
            link.left.count("|") + link.left.count("\\mid") == 1
            and "~" in link.said.statement.signs
        ):
            return Ruling("assumption", None, "it is the condition of a conditional distribution")
        if any(re.fullmatch(r"\\[lc]?dots|\.\.\.", side) for side in (link.left, link.right)):
            return Ruling("assumption" if link.supposed else "claim", None, "one side is only dots")
        if link.right == "?":
            return Ruling("claim", None, "it asks a question")
        if link.supposed and head and head_of(link.right) and not link.is_alone:
            return Ruling("assumption", None, "it is supposed")
        if head and link.sign == ":=" and head.key in keys(link.right) - set(head.arguments):
            return Ruling("definition", None, "it is an update, not an equation")
        if not link.left or not link.right:
            return Ruling("claim", "unreadable", "one side is missing")
        if link.is_first and (ruling := self._model(link)):
            return ruling
        setting = self.setting(link)
        is_parted = head and numbers_its_parts(head.key, link.right)
        if (
            head
            and (is_parted or spells_out(link.right))
            and not setting.attempt(link.text).is_proved
        ):
            if is_parted:
                self.scope.forget(head)
            else:
                self.definitions.unread(link, setting)
            return Ruling("definition", None, "it lists the entries or members of its left side")
        if head and link.is_first and _OPTIMUM.match(link.right):
            self.definitions.unread(link, setting)
            return Ruling("definition", None, "it names the point where a function is best")
        if link.is_alone and _FULL_RANK.fullmatch(link.left):
            return Ruling("assumption", None, "it gives the rank of the design")
        if ends := interval_ends(link.left, link.right):
            return self._interval(ends, link, setting, chain)
        if not (parsed(link.left) and parsed(link.right)):
            return self._unreadable(link, setting)
        for step in (
            self._arithmetic,
            self._law,
            self.conditions.rule,
            self._at_the_solution,
            self._number,
        ):
            if ruling := step(link, setting, chain):
                return ruling
        if ruling := self.definitions.rule(link, setting, chain):
            return ruling
        return self._claim(link, setting, chain)

    def _at_the_solution(self, link: Link, setting: Setting, chain: ChainState) -> Ruling | None:
        head = head_of(link.left)
        if (
            head
            and link.is_first
            and not self.scope.definition(head)
            and head.key not in self.solving.unknowns
        ):
            return None
        return None if link.supposed else self.conditions.at_the_solution(link, setting)

    def _model(self, link: Link) -> Ruling | None:
        model = model_stated_by(link.left, link.right)
        if (
            model is None
            and _LOG_ODDS.search(link.left)
            and Name("beta") in {replace(k, label="") for k in keys(link.right)}
        ):
            if not (self.scope.model and self.scope.model.kind == "logistic"):
                model = standard_model("logistic")
        if (
            model is None
            and (error := re.fullmatch(r"(.+?) ?- ?(.+)", link.right))
            and "hat" not in link.text
        ):
            if keys(link.left) == {Name("e")} and Name("beta") in keys(error[2]):  # e = y − Xβ
                model = model_stated_by(error[1], f"{error[2]} + {link.left}")
        if model is None:
            is_stated = cues.STATING_A_MODEL.search(link.said.near) and not has_moments(link.left)
            if is_stated and link.is_alone and not head_of(link.left):
                if not self.setting(link).attempt(link.text).is_proved:
                    self.suppose(link, lapsed=True)
                    return Ruling("assumption", None, "it states a model that is not known")
            return None
        is_residual = model.noise == Name("e") and model.kind != "series"
        if (
            is_residual
            and "model" not in link.said.before
            and self.setting(link).attempt(link.text).is_proved
        ):
            return None
        if cues.NULL.search(link.said.near) or cues.DENYING.search(link.said.before):
            return Ruling("assumption", None, "it is a model that is only entertained")
        if model is not self.scope.model:
            self.solving.restart()
        self.scope.adopt(model)
        words = "it states the model" if model.understood else "it states a model that is not known"
        return Ruling("assumption", None, words, self.setting(link).attempt(link.text).relation)

    def _unreadable(self, link: Link, setting: Setting) -> Ruling:
        attempt = setting.attempt(link.text)
        if attempt.claim:
            return Ruling("claim", "unreadable", "one side is not a formula by itself")
        self.definitions.unread(link, setting)
        self.conditions.unread(link)
        return attempt.ruling("assumption" if link.supposed else "claim")

    def _arithmetic(self, link: Link, setting: Setting, chain: ChainState) -> Ruling | None:
        if not (is_number(link.left) and is_number(link.right)):
            return None
        attempt = setting.attempt(link.text)
        if not attempt.relation:
            return attempt.ruling("claim")
        ruling = worked(attempt.relation)
        if ruling.verdict == "undecided" and link.next_side and is_number(link.next_side):
            onward = setting.attempt(f"{link.right} = {link.next_side}").relation
            ruling = between(attempt.relation, onward) or ruling
        return self._figured(ruling, link, setting, chain)

    def _interval(self, ends: list[str], link: Link, setting: Setting, chain: ChainState) -> Ruling:
        """The ruling on the worse end."""
        rulings = [
            worked(attempt.relation) if attempt.relation else attempt.ruling("claim")
            for attempt in map(setting.attempt, ends)
        ]
        worst = max(rulings[::-1], key=lambda r: (r.verdict == "refuted", r.verdict != "proved"))
        return self._figured(worst, link, setting, chain)

    def _figured(self, ruling: Ruling, link: Link, setting: Setting, chain: ChainState) -> Ruling:
        if ruling.verdict != "refuted":
            return ruling
        why = ""
        if chain.slip_line is not None:
            why = f"its left side has the slip found on line {chain.slip_line}"
        elif doubt := next((d for d in in_the_words(link, setting) if d.lasting), None):
            why = doubt.words
        elif re.match(r" ?(%|per ?cent|thousand|million|billion)", link.said.after):
            why = "its right side has a unit"
        elif (
            re.fullmatch(r"[-\d.]+", link.left)
            and re.fullmatch(r"[-\d.]+", link.right)
            and link.is_alone
        ):
            why = "two bare numbers are equated, perhaps as a code or to show a contradiction"
        return Ruling("claim", "undecided", why, ruling.read_as) if why else ruling

    def _law(self, link: Link, setting: Setting, chain: ChainState) -> Ruling | None:
        """E, Var or Cov of the errors or of one observation, when nothing has yet settled it."""
        scope = self.scope
        if not link.is_first or not has_moments(link.left) or setting.model.kind == "series":
            return None
        function, subject = moment_of_one_name(link) or ("", "")
        head = head_of(subject)
        noises = {setting.model.noise, Name("epsilon")}
        if head is None:
            inside = keys(link.left) - {Name("E"), Name("x"), Name("X")}
            if not inside or not inside <= noises or "sum" in link.left or not link.is_alone:
                return None
            weighed = setting.weigh(link.text)
            if weighed.attempt.is_proved or excuse(setting, link.text, weighed.attempt):
                return (
                    None if not link.supposed else _assumed("it holds in the model", setting, link)
                )
            if not link.supposed and keys(link.right) <= {Name("sigma"), Name("I")}:
                return None
            scope.unread_law = f"line {link.line} assumes something of the errors that was not read"
            return _assumed("it describes the errors", setting, link)
        key, known = head.key, Glossary(setting.model.context)
        if (
            (scope.definition(head) and key not in noises)
            or has_moments(link.right)
            or has_derivative(link.right)
        ):
            return None
        is_column = key.base in tuple("xyz") and not key.accent and not key.label
        if key not in noises and (key.accent or not (is_column or not known.knows(key))):
            return None
        about = f"{function} {'noise' if key in noises else key.base}"
        text = f"{function}({subject}) = {link.right}"
        regressed = any(m.name.base in ("x", "X") for m in mentions(link.right))
        if key == Name("y") and function == "E" and regressed and not scope.model:
            scope.adopt(model_with_mean(link.right, indexed=head.indexed))
            return _assumed("it states the model", setting, link)
        if is_column and head.indexed and not scope.model and setting.model.kind == "sample":
            scope.adopt(sample_of(key.base))
            setting = self.setting(link)
        holds = setting.weigh(link.text).attempt.is_proved
        is_settled = about in scope.laws or any(a.lstrip("?").startswith("Law") for a in scope.laws)
        is_regression = setting.model.kind not in ("sample", "general")
        is_new = bool(keys(link.right) - scope.definitions.keys() - known.names - {Name("I")})
        is_new = (is_new and not (is_settled and keys(link.right) <= scope.mentioned)) or bool(
            re.search("model|consider", link.said.near)
        )
        if key not in noises and (is_settled or is_regression) and not (link.supposed or is_new):
            return None
        if not holds:
            if key in noises and not (link.supposed or is_new or link.is_alone):
                return None
            is_free = (not is_column and key not in noises) or (
                not head.indexed and not is_regression
            )
            state_law("?" * is_free + about, text, scope, link.line)
        return _assumed("it describes the distribution", setting, link)

    def _number(self, link: Link, setting: Setting, chain: ChainState) -> Ruling | None:
        """A formula that is given a numerical value, or is worked out from such values."""
        if not is_number(link.right):
            return None
        weighed = setting.weigh(link.text)
        attempt, head = weighed.attempt, head_of(link.left)
        if attempt.is_proved and not (head and link.supposed):
            return self.claims.proved(weighed, setting)
        if not attempt.claim:
            return attempt.ruling("claim")
        values = {subject: v for subject, v in self.scope.values.items() if subject != link.left}
        filled = with_values(attempt, values)
        if filled and is_arithmetic(filled) and not link.supposed:
            ruling = worked(filled, attempt.relation)
            is_formula = (not head and link.position > 0) or (
                link.next_side is not None and not head
            )
            if ruling.verdict == "proved" or is_formula:
                return self._figured(ruling, link, setting, chain)
        is_small = re.fullmatch(r"-?[012]", link.right) or is_plain_constant(link.right)
        if is_small and not head:
            return None
        if head and link.is_alone and (link.supposed or is_small):
            self.suppose(link, lapsed=not link.supposed and not self._is_free_to_choose(link))
            return _assumed("it is supposed", setting, link)
        return _assumed("it gives a value, which only the data could confirm", setting, link)

    def _is_free_to_choose(self, link: Link) -> bool:
        return bool(cues.DEFINING.search(link.said.near) or cues.CENTRED.search(link.said.before))

    def note_value(self, chain: ChainState) -> None:
        """After a chain that ends in a number, its formulas have that value."""
        *formulas, last = chain.sides
        values = self.scope.values
        if not is_number(last):
            return
        for formula in formulas:
            values.pop(formula, None)
            if not chain.has_slip and parsed(formula) and not is_number(formula):
                values[formula] = last
        for old in list(values)[:-_MOST_VALUES]:
            del values[old]

    def suppose(self, link: Link, *, lapsed: bool = False) -> None:
        is_passing = cues.CONDITIONAL.search(link.said.before) or cues.AT_A_POINT.search(
            link.said.near
        )
        model = Glossary(self.setting(link).model.context)
        is_index = link.left in ("i", "j", "k", "h", "t")
        has_own_names = any(not model.knows(key) for key in keys(link.text) - {Name("I")})
        is_lasting = (has_own_names and not head_of(link.left)) or "throughout" in link.sentence
        is_lasting |= bool(cues.LABEL.match(link.said.before))
        reach: Reach = (
            "paragraph"
            if is_passing or is_index
            else "model"
            if is_lasting and not lapsed
            else "section"
        )
        is_tested = cues.HYPOTHESIS.search(link.said.before) or cues.NULL.search(link.said.near)
        if is_tested:
            reach, lapsed = "paragraph", not re.search(r"\b(under|if|when|true)\b", link.sentence)
        self.scope.suppose(link.text, f"{link.left} =", reach, link.line, lapsed=lapsed)

    def _claim(self, link: Link, setting: Setting, chain: ChainState) -> Ruling:
        attempt = setting.weigh(link.text).attempt
        if not attempt.claim:
            self.definitions.unread(link, setting)
            self.conditions.unread(link)
            return attempt.ruling("assumption" if link.supposed else "claim")
        if attempt.is_misshapen and link.is_alone:
            self.definitions.unread(link, setting)
        if attempt.is_proved or not attempt.fails:
            return self.claims.rule(link, setting, chain)
        is_last = link.next_side is None
        if re.search("satisf|must", link.said.before) and not keys(link.text).isdisjoint(
            self.scope.definitions
        ):
            link = replace(link, supposed=False, beside_supposition=True)
        if link.supposed and (link.is_first or (is_last and is_plain_constant(link.right))):
            self.suppose(link)
            return _assumed("it is supposed", setting, link)
        extra = []
        is_introduced = link.is_first and head_of(link.left) and "let" in link.said.before.split()
        if (link.is_alone or is_introduced) and self._could_be_a_constraint(link, setting):
            extra.append(Doubt("it may be a condition rather than a claim"))
        ruling = self.claims.rule(link, setting, chain, *extra)
        if ruling.verdict == "undecided" and link.is_alone and ruling.reason.startswith("it fails"):
            if not cues.DENYING.search(link.sentence) and not has_derivative(link.text):
                self.suppose(link, lapsed=True)
        return ruling

    def _could_be_a_constraint(self, link: Link, setting: Setting) -> bool:
        """Σxᵢ = 0 or A′ = A says something of free names, where a claim would say nothing."""
        known = Glossary(setting.model.context)
        own = {entry.head.key for entry in setting.entries if entry.head}
        is_derived = any(
            key in own or (known.aliases.get(key, key) in known.defined and key.accent != "bar")
            for key in keys(link.text)
        )
        is_simple = is_plain_constant(link.right) or any(map(head_of, (link.left, link.right)))
        is_modelled = (
            setting.has_moments and setting.model.kind != "general"
        ) or setting.model.kind == "series"
        return is_simple and not is_derived and not is_modelled and len(mentions(link.text)) < 6


def _assumed(reason: str, setting: Setting, link: Link, role: Role = "assumption") -> Ruling:
    return Ruling(role, None, reason, setting.attempt(link.text).relation)


def _is_range(key: Name, link: Link) -> bool:
    is_index = key.base in tuple("ijklt") and key == Name(key.base)
    return bool(
        re.fullmatch(r"\d(, ?\d)+,? ?(\\[lc]?dots.*)?", link.right) and link.right.count(",") > 1
    ) or (
        is_index
        and bool(re.fullmatch(r"[01]|[\d, ]*(\\[lc]?dots|\.\.\.).*|[\d ]+,[\d, ]+", link.right))
        and (key.base in "ij" or link.said.after.startswith("$"))
    )

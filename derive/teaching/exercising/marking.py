"""The questions of a sheet, each of which marks an answer by what it means."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, TypeAlias

from derive.core.budget import Budget
from derive.core.claim import Claim, Counterexample
from derive.core.context import Context
from derive.core.errors import DeriveError, OutOfReachError
from derive.core.expr import Expr, Num, Relation
from derive.core.shapes import is_scalar
from derive.core.tree import free_symbols, walk
from derive.notation.reader import parse, read
from derive.prove.evaluator.given import value_of
from derive.prove.evaluator.trial import try_relation
from derive.prove.verdicts import judge
from derive.steps.record import Step
from derive.teaching.exercising.likeness import is_copy

Outcome: TypeAlias = Literal["right", "wrong", "copied", "unreadable", "undecided"]
_LEAST_DIGITS = 3
_SECONDS = 2.0


@dataclass(frozen=True)
class Mark:
    """`comment` is plain text, and may quote the answer."""

    outcome: Outcome
    comment: str
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class NumberQuestion:
    """`words` ask for `value`, which `formula` gives on the data."""

    words: str
    formula: Expr
    value: Fraction
    is_exact: bool

    def mark(self, answer: str) -> Mark:
        """A number in any form. One that is rounded must be right to three digits or more."""
        text = answer.rpartition("=")[2].strip()
        # A comma before three digits parts thousands.
        text = re.sub(r"^([-−]?\d+),(?=(\d\d?|\d{4,})$)", r"\1.", text)
        given = read(re.sub(r"(?<=\d)\s*\\?%", "/100", text)).sides[0]
        if free_symbols(given) or not is_scalar(given):
            return Mark("wrong", "A number is wanted here, such as 2.5 or 5/2.")
        number = value_of(given, Context(), {}).fraction
        if abs(number - self.value) <= abs(self.value) / 10**12:
            return Mark("right", "That is the value.")
        decimals = [
            node.printed or str(node.value) for node in walk(given) if isinstance(node, Num)
        ]
        if len(decimals) == 1:
            scale = abs(number) / (Fraction(decimals[0]) or 1)
            unit = scale / 10 ** len(decimals[0].partition(".")[2])
            if abs(number - self.value) <= unit / 2:
                if len(decimals[0].replace(".", "").lstrip("0")) >= _LEAST_DIGITS:
                    return Mark("right", "That is the value, to the digits given.")
                return Mark("wrong", f"That is rounded too far. Give {_LEAST_DIGITS} digits.")
        return Mark("wrong", "That is not the value.")


@dataclass(frozen=True)
class LineNumberQuestion:
    number: int

    def mark(self, answer: str) -> Mark:
        if not (found := re.fullmatch(r"(?:line)?\s*\(?(\d{1,6})\)?\.?", answer.strip(), re.I)):
            return Mark("unreadable", "A line's number is wanted here, such as 3.")
        if int(found[1]) == self.number:
            return Mark("right", "That is the line with the slip.")
        return Mark("wrong", f"The slip is not in line {int(found[1])}.")


@dataclass(frozen=True)
class LineQuestion:
    """The right side of `step`, or all of it if it follows from the equation above.

    `shown` holds what the sheet prints that is equal to it: writing those again is no answer.
    """

    step: Step
    shown: tuple[Expr | Relation, ...]

    @property
    def relation(self) -> Relation:
        assert isinstance(self.step.statement, Relation)
        return self.step.statement

    @property
    def expected(self) -> Expr | Relation:
        return self.relation if self.step.follows else self.relation.right

    @property
    def can_be_marked(self) -> bool:
        """It must differ from what is shown, and an equation must not hold for all values."""
        if any(is_copy(self.expected, line) for line in self.shown):
            return False
        if not self.step.follows:
            return True
        trial = try_relation(self.relation, self._without_premises, budget=Budget(_SECONDS))
        return trial.counterexample is not None

    def mark(self, answer: str) -> Mark:
        answer = answer.strip().strip("$").strip().removeprefix("=")
        if self.step.follows and len(parse(answer).signs) != 1:
            return Mark("wrong", "One whole equation is wanted here, with both its sides.")
        reading = read(answer, self.step.context)
        if set(reading.comparisons) - {"="}:
            return Mark("wrong", "The line is an equation.")
        given = reading.links[0] if self.step.follows else reading.sides[-1]
        if any(is_copy(given, line) for line in self.shown):
            return Mark("copied", "That repeats a line of the sheet. Take the step itself.")
        context = self.step.context
        if not isinstance(given, Relation):
            links = (*reading.links, Relation(given, "=", self.relation.right))
            return _judged(links, context, "It does not equal the line above.")
        forwards = _judged((given,), context, "It does not follow from the line above.")
        if forwards.outcome != "right" or is_copy(given, self.relation):
            return forwards
        weaker = "It is true, but says less than the line above."
        return _judged((self.relation,), self._without_premises.assuming(given), weaker)

    @property
    def _without_premises(self) -> Context:
        context = self.step.context
        kept = tuple(fact for fact in context.facts if fact.relation not in self.step.premises)
        return replace(context, facts=kept)


Question: TypeAlias = NumberQuestion | LineNumberQuestion | LineQuestion


def marked(question: Question, answer: str) -> Mark:
    """One unreadable answer does not stop the marking of the others."""
    try:
        return question.mark(answer)
    except (DeriveError, OutOfReachError) as error:
        return Mark("unreadable", str(error).partition("\n")[0])


def _judged(links: tuple[Relation, ...], context: Context, fault: str) -> Mark:
    verdict = judge(Claim(links, context), repair=False)
    if verdict.outcome == "refuted":
        return Mark("wrong", fault, verdict.counterexample)
    if verdict.outcome == "undecided":
        # A verdict doubts names that no standard context explains. Here the derivation does.
        for link in links:
            if example := try_relation(link, context, budget=Budget(_SECONDS)).counterexample:
                return Mark("wrong", fault, example)
    if verdict.outcome == "proved" and verdict.scope == "general":
        return Mark("right", "That is proved, for every sample size.")
    return Mark("undecided", f"It could not be checked: {verdict.reason}.")

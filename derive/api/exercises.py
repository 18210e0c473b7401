"""`derive.exercise`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from derive.api import derivation
from derive.api.result import Result, recorded
from derive.contexts.reading import as_text
from derive.core.errors import DeriveError
from derive.notation.printer import latex
from derive.render.lines import in_latex
from derive.render.page import Block, Heading, Page
from derive.render.pages import exercise as pages
from derive.teaching.exercising.excerpts import Slip
from derive.teaching.exercising.marking import (
    LineQuestion,
    Mark,
    NumberQuestion,
    Question,
    marked,
)
from derive.teaching.exercising.sheet import Numbers, Sheet, sheet_for
from derive.teaching.settings import seed_from

_PARTS = (None, "sheet", "solutions")


@dataclass(frozen=True, repr=False)
class Marks(Result):
    """The marks for some answers. It is true if all of them are right."""

    problems: Sheet
    answers: Mapping[str, str]
    marks: Mapping[str, Mark]

    @property
    def outcomes(self) -> dict[str, str]:
        """For each question answered: right, wrong, copied, unreadable or undecided."""
        return {label: mark.outcome for label, mark in self.marks.items()}

    @property
    def score(self) -> int:
        return list(self.outcomes.values()).count("right")

    def __bool__(self) -> bool:
        return self.score == len(self.marks)

    @property
    def exit_status(self) -> int:
        faults = set(self.outcomes.values()) - {"right"}
        return 3 if faults == {"undecided"} else int(bool(faults))

    def page(self) -> Page:
        return pages.marks_page(self.problems, self.answers, self.marks)

    def to_dict(self) -> dict[str, Any]:
        return {
            "topic": self.problems.derivation.name,
            "seed": self.problems.seed,
            "score": self.score,
            "out_of": len(self.problems.questions),
            "marks": {
                label: {"answer": self.answers[label], "outcome": m.outcome, "comment": m.comment}
                for label, m in self.marks.items()
            },
        }


@dataclass(frozen=True, repr=False)
class Exercise(Result):
    """A problem sheet followed by its solutions, or one `part` of that."""

    problems: Sheet
    part: str | None

    @property
    def sheet(self) -> "Exercise":
        """The problems alone, to hand out."""
        return exercise(self.problems.derivation.name, seed=self.problems.seed, part="sheet")

    @property
    def solutions(self) -> "Exercise":
        return exercise(self.problems.derivation.name, seed=self.problems.seed, part="solutions")

    @property
    def data(self) -> dict[str, list[Any]] | None:
        """The table of the first problem, with one row for each case."""
        return self._numbers.sample.cases if self._numbers else None

    @property
    def answers(self) -> dict[str, str]:
        """A right answer to each question, in LaTeX."""
        return {label: _answer(question) for label, question in self.problems.questions.items()}

    def mark(self, question: str | Mapping[str, object], answer: object = None) -> Marks:
        """Marks one answer, as in `mark("1a", 2.5)`, or a mapping from questions to answers."""
        questions, given = self.problems.questions, {}
        for key, value in (
            question.items() if isinstance(question, Mapping) else [(question, answer)]
        ):
            label = re.sub(r"[\s().]", "", str(key)).lower()
            if label not in questions:
                known = ", ".join(questions)
                raise DeriveError(f"This sheet has no question {label[:20]!r}. It has {known}.")
            given[label] = _typed(value)
        if not given:
            raise DeriveError('There is nothing to mark. Try mark("1a", 2.5).')
        marks = {label: marked(questions[label], given[label]) for label in sorted(given)}
        return Marks(self.problems, given, marks)

    def page(self) -> Page:
        problems = [] if self.part == "solutions" else list(pages.problem_blocks(self.problems))
        solutions: list[Block] = []
        if self.part != "sheet":
            solutions += pages.solution_blocks(self.problems, self._working(), 1 + bool(problems))
        return pages.exercise_page(self.problems, problems, solutions)

    def to_dict(self) -> dict[str, Any]:
        """The sheet's dictionary holds no answer."""
        questions = {label: _asked(one) for label, one in self.problems.questions.items()}
        for number, part in enumerate(self.problems.parts, 1):
            if isinstance(part, Slip):
                shown = pages.slip_lines(part)
                questions[f"{number}a"]["lines"] = [in_latex(line.maths) for line in shown]
                questions[f"{number}b"] = {"kind": "correction"}
        return {
            "topic": self.problems.derivation.name,
            "seed": self.problems.seed,
            "data": self.data,
            "questions": questions,
            **({} if self.part == "sheet" else {"answers": self.answers}),
        }

    @property
    def _numbers(self) -> Numbers | None:
        return next((part for part in self.problems.parts if isinstance(part, Numbers)), None)

    def _working(self) -> list[Block]:
        if self._numbers is None:
            return []
        name, sample = self.problems.derivation.name, self._numbers.sample
        try:
            worked = derivation.topic(name, data=sample.cases, model=sample.model, **sample.options)
        except DeriveError:  # The topic has no worked example, or needs more rows than these.
            return []
        assert worked.example is not None
        return [block for block in worked.example.sheet.blocks if not isinstance(block, Heading)]


def _typed(answer: object) -> str:
    if isinstance(answer, Real) and not type(answer).__module__.startswith("sympy"):
        return str(answer)
    return "" if answer is None else as_text(answer)


def _asked(question: Question) -> dict[str, Any]:
    if isinstance(question, NumberQuestion):
        return {"kind": "number", "find": question.words}
    if isinstance(question, LineQuestion):
        left = None if question.step.follows else latex(question.relation.left)
        return {"kind": "blank", "left": left, "reason": question.step.reason}
    return {"kind": "slip"}


def _answer(question: Question) -> str:
    if isinstance(question, NumberQuestion):
        return pages.answer_in_latex(question)
    return latex(question.expected) if isinstance(question, LineQuestion) else str(question.number)


@recorded
def exercise(topic: str, *, seed: int | None = None, part: str | None = None) -> Exercise:
    """A problem sheet on a topic, and its solutions. Each seed gives another sheet.

    `part` is "sheet" or "solutions" for just one of them.
    """
    if part not in _PARTS:
        raise DeriveError(f"part is 'sheet' or 'solutions', not {part!r}.")
    return Exercise(sheet_for(str(topic), seed_from(seed)), part)

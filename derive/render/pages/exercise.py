"""The pages of an exercise: the problem sheet, its solutions, and the marks for some answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase

from derive.contexts.building import reached
from derive.core.context import Context
from derive.core.expr import Relation
from derive.notation.printer import latex
from derive.render.page import (
    Block,
    Callout,
    Code,
    Heading,
    Items,
    Line,
    Maths,
    Page,
    Prose,
    Steps,
    Strong,
    Table,
    Text,
    Tone,
    Verbatim,
    display,
)
from derive.render.pages.derivation import printable
from derive.render.pages.verdict import counterexample_blocks
from derive.steps.record import Step
from derive.teaching.exercising.excerpts import Blanks, Excerpt, Slip
from derive.teaching.exercising.marking import LineQuestion, Mark, NumberQuestion
from derive.teaching.exercising.samples import Sample
from derive.teaching.exercising.sheet import Numbers, Sheet

_TITLES = {Numbers: "Work it out", Blanks: "Fill in the blanks", Slip: "Find the slip"}
_GAP = r"\_" * 14
_TONES: dict[str, Tone] = {"right": "proved", "undecided": "undecided", "unreadable": "undecided"}


def exercise_page(sheet: Sheet, problems: Sequence[Block], solutions: Sequence[Block]) -> Page:
    kind = "Problems" if problems else "Solutions"
    between = [Heading("Solutions", anchor="solutions")] if problems and solutions else []
    subtitle = (Code(sheet.derivation.name), f", sheet {sheet.seed}")
    return Page(f"{kind}: {sheet.derivation.title}", (*problems, *between, *solutions), subtitle)


def problem_blocks(sheet: Sheet) -> Iterator[Block]:
    setting = sheet.derivation.assumptions
    for number, part in enumerate(sheet.parts, 1):
        yield Heading(f"{number}. {_TITLES[type(part)]}")
        if isinstance(part, Numbers):
            yield Prose(part.words)
            yield _table(part.sample)
            for letter, question in zip(ascii_lowercase, part.questions, strict=False):
                digits = "" if question.is_exact else ", to three significant digits"
                yield Prose((Strong(f"({letter})"), f" Find {question.words}{digits}."))
            continue
        if setting:
            yield Callout("Setting", (Items(setting),))
            setting = ()
        yield from _blanks(part) if isinstance(part, Blanks) else _slip(part)


def solution_blocks(sheet: Sheet, working: Sequence[Block], level: int) -> Iterator[Block]:
    """`working` is the worked example on the sheet's data."""
    for number, part in enumerate(sheet.parts, 1):
        yield Heading(f"{number}. {_TITLES[type(part)]}", level)
        if isinstance(part, Numbers):
            yield from _values(part)
        elif isinstance(part, Blanks):
            for letter, question in zip(ascii_lowercase, part.questions, strict=False):
                yield Prose((Strong(f"({letter})"), " ", question.step.reason))
                yield display(question.relation)
        else:
            yield Prose((Strong("(a)"), f" The slip is in line ({part.number}), which reads"))
            yield display(part.planted)
            yield Prose("That is false, as these values show.")
            yield from counterexample_blocks(part.counterexample)
            yield Prose((Strong("(b)"), " The line should be"))
            yield display(part.question.relation)
    if working:
        yield Heading("The data of problem 1, worked through", level)
        yield from working


def marks_page(sheet: Sheet, answers: Mapping[str, str], marks: Mapping[str, Mark]) -> Page:
    blocks: list[Block] = []
    for label, mark in marks.items():
        inside: list[Block] = [Prose(Code(answers[label])), Prose(Verbatim(mark.comment))]
        inside += counterexample_blocks(mark.counterexample) if mark.counterexample else ()
        title = f"{label}: {mark.outcome}"
        blocks.append(Callout(title, tuple(inside), _TONES.get(mark.outcome, "refuted")))
    score = sum(mark.outcome == "right" for mark in marks.values())
    words = f"{score} right of {len(marks)} answered."
    if left := [label for label in sheet.questions if label not in marks]:
        words += f" Not answered: {', '.join(left)}."
    subtitle = (Code(sheet.derivation.name), f", sheet {sheet.seed}")
    return Page(f"Marks: {sheet.derivation.title}", (*blocks, Prose(words)), subtitle)


def answer_in_latex(question: NumberQuestion) -> str:
    return f"{float(question.value):{'.10g' if question.is_exact else '#.4g'}}"


def slip_lines(part: Slip) -> list[Line]:
    lines = [replace(_line(step), number=k) for k, step in enumerate(part.excerpt.steps, 1)]
    lines[part.number - 1] = replace(lines[part.number - 1], maths=part.planted)
    return lines


def _table(sample: Sample) -> Table:
    def name(text: str) -> Text:
        return text if text.isalpha() and text[1:] else Maths(text)

    cells = [
        [str(cell).removesuffix(".0").replace("-", "−") for cell in column]
        for column in sample.columns.values()
    ]
    if sample.outcomes:
        return Table(tuple(map(name, sample.columns)), tuple(zip(*cells, strict=True)))
    return Table((), tuple((name(k), *row) for k, row in zip(sample.columns, cells, strict=True)))


def _values(part: Numbers) -> Iterator[Block]:
    formulas = [question.formula for question in part.questions]
    used = {use.name for use in reached(formulas, Context(definitions=part.definitions))}
    if named := [Relation(d.head, "=", d.body) for d in part.definitions if d.head.name in used]:
        yield Prose("Write")
        yield display(*named)
    for letter, question in zip(ascii_lowercase, part.questions, strict=False):
        sign = "=" if question.is_exact else r"\approx"
        words = question.words[0].upper() + question.words[1:]
        is_a_name = " " not in words and latex(question.formula) not in words
        formula = latex(question.formula)
        stated = Maths(f"{formula} {sign} {answer_in_latex(question)}")
        if words.endswith(f"${formula}$"):
            words, is_a_name = words.removesuffix(f"${formula}$").strip() or "Here", False
        yield Prose((Strong(f"({letter})"), f" {words}", " = " if is_a_name else ": ", stated, "."))


def _blanks(part: Blanks) -> Iterator[Block]:
    yield Prose(
        "Write what belongs in each blank. The reason beside it names the step. Any equivalent "
        "form will do, but repeating a line that is already there earns nothing."
    )
    lines = list(map(_line, part.excerpt.steps))
    for letter, question in zip(ascii_lowercase, part.questions, strict=False):
        place = next(k for k, step in enumerate(part.excerpt.steps) if step is question.step)
        lines[place] = replace(lines[place], maths=_blank(question, letter))
    yield from _excerpt(part.excerpt, lines)


def _blank(question: LineQuestion, letter: str) -> str:
    gap = rf"\text{{({letter}) {_GAP}}}"
    return gap if question.step.follows else rf"{latex(question.relation.left)} = \; {gap}"


def _slip(part: Slip) -> Iterator[Block]:
    yield Prose("One of the numbered lines is false, and all the others are as they should be.")
    yield from _excerpt(part.excerpt, slip_lines(part))
    yield Prose((Strong("(a)"), " Which line has the slip?"))
    yield Prose((Strong("(b)"), " What should that line be?"))


def _line(step: Step) -> Line:
    """Nothing on a sheet is ticked as proved, since one line is not."""
    maths = printable(step.statement, approximate=step.status == "approximation")
    status = None if step.status == "proved" else step.status
    return Line(maths, step.reason, status, step.continues, follows=step.follows)


def _excerpt(excerpt: Excerpt, lines: Sequence[Line]) -> Iterator[Block]:
    if excerpt.given:
        yield Callout("You may use", (display(*excerpt.given),))
    remaining, section = iter(lines), ""
    for passage in excerpt.passages:
        if passage.section != section:
            yield Heading(section := passage.section, 2)
        yield from map(Prose, passage.prose)
        yield Steps(tuple(next(remaining) for _ in passage.steps))

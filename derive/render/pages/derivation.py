"""The page of a derivation: why it matters, the model, the steps, the results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from derive.core.context import Fact
from derive.core.expr import Relation
from derive.core.wording import with_and
from derive.notation.printer import Printable, latex
from derive.notation.printer.tex import TexLayout
from derive.render.page import (
    Block,
    Callout,
    Heading,
    Items,
    Line,
    Maths,
    Page,
    Prose,
    Steps,
    Text,
)
from derive.steps.record import Derivation, Detail, Distributed, Statement, Step

_SUBSCRIPTED_LAWS = {"chi2": r"\chi^2", "t": "t", "F": "F"}


def derivation_page(
    derivation: Derivation, detail: Detail = "normal", appendix: Sequence[Block] = ()
) -> Page:
    """`appendix` follows the results. A worked example goes there."""
    blocks: list[Block] = [Prose(derivation.motivation)] if derivation.motivation else []
    if derivation.assumptions:
        blocks.append(Callout("Setting", (Items(derivation.assumptions),)))
    shown = derivation.at_detail(detail)
    lines = iter(_lines(shown.steps, derivation.steps))
    for number, section in enumerate(shown.sections, 1):
        if section.title:
            prefix = f"{number}. " if len(shown.sections) > 1 else ""
            blocks.append(Heading(prefix + section.title))
        for kind, items in groupby(section.items, type):
            if kind is Step:
                blocks.append(Steps(tuple(next(lines) for _ in items)))
            else:
                blocks += (Prose(str(paragraph)) for paragraph in items)
    return Page(derivation.title, (*blocks, *_ending(derivation), *appendix))


def printable(statement: Statement, *, approximate: bool = False) -> Printable | str:
    """A statement as a page holds it: a relation as it is, anything else as LaTeX."""
    if isinstance(statement, Relation):
        if approximate and statement.comparison == "=":
            return rf"{latex(statement.left)} \approx {latex(statement.right)}"
        return statement
    if not isinstance(statement, Distributed):
        return rf"{latex(statement.first)} \perp {latex(statement.second)}"
    family, parameters = statement.family, [latex(one) for one in statement.parameters]
    if family in _SUBSCRIPTED_LAWS:
        law = f"{_SUBSCRIPTED_LAWS[family]}_{{{','.join(parameters)}}}"
    else:
        name = family if family == "N" else rf"\operatorname{{{family}}}"
        law = TexLayout().applied(name, parameters)
    remark = r" \quad \text{in large samples}" if statement.asymptotic else ""
    return rf"{latex(statement.subject)} \sim {law}{remark}"


def condition_text(fact: Fact) -> Text:
    return fact.words or Maths(fact.relation)


def _lines(shown: Sequence[Step], every: Sequence[Step]) -> Iterator[Line]:
    """A line that later ones start from is numbered, and they name it."""
    sources = _sources(shown)
    cited = sorted({place for places in sources for place in places})
    originals = iter(every)
    for place, step in enumerate(shown):
        finer = [_line(one) for one in _folded_into(step, originals)]
        line = _line(step)
        if labels := [f"({cited.index(source) + 1})" for source in sources[place]]:
            origin = f"From {with_and(labels)}. "
            line, finer[0] = (replace(one, reason=(origin, one.reason)) for one in (line, finer[0]))
        number = cited.index(place) + 1 if place in cited else None
        finer[-1] = replace(finer[-1], number=number)
        yield replace(line, number=number, finer=tuple(finer) if len(finer) > 1 else ())


def _sources(steps: Sequence[Step]) -> list[list[int]]:
    """For each step that starts afresh, the places of the earlier steps that it is deduced from."""
    places: dict[Statement, int] = {}
    sources = []
    for place, step in enumerate(steps):
        premises = () if step.continues or step.follows else step.premises
        sources.append(sorted({places[one] for one in premises if one in places}))
        statement = step.statement
        if isinstance(statement, Relation):
            if not step.continues:
                start = statement.left
            places[replace(statement, left=start)] = place
    return sources


def _folded_into(step: Step, originals: Iterator[Step]) -> list[Step]:
    """The next steps of the full derivation, up to the one with which `step` ends."""
    taken = []
    for original in originals:
        taken.append(original)
        if original.detail == step.detail and _ends_alike(step, original):
            break
    return taken


def _ends_alike(step: Step, original: Step) -> bool:
    ours, theirs = step.statement, original.statement
    if original.continues and isinstance(ours, Relation) and isinstance(theirs, Relation):
        return ours.right is theirs.right
    return ours is theirs


def _line(step: Step) -> Line:
    maths = printable(step.statement, approximate=step.status == "approximation")
    return Line(maths, step.reason, step.status, step.continues, follows=step.follows)


def _ending(derivation: Derivation) -> Iterator[Block]:
    results = tuple(
        Line(printable(result.statement, approximate=result.approximate), result.remark)
        for result in derivation.results
    )
    inside: list[Block] = [Steps(results)] if results else []
    match [condition_text(fact) for fact in derivation.conditions]:
        case [only]:
            inside.append(Prose(("Condition: ", only, ".")))
        case [_, *_] as several:
            inside += Prose("Conditions:"), Items(tuple(several))
    if derivation.cites:
        inside.append(Prose(f"Cited without proof: {'; '.join(derivation.cites)}."))
    if inside:
        yield Callout("Results" if len(results) > 1 else "Result", tuple(inside), "result")
    if any(step.status == "proved" for step in derivation.steps):
        yield Prose("Each line marked ✓ has been proved for every sample size.")

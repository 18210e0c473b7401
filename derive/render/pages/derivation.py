"""The page of a derivation: why it matters, the model, the steps, the results."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from derive.core.context import Fact
from derive.core.expr import Relation
from derive.notation.printer import Printable, latex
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
    display,
)
from derive.steps.record import Derivation, Detail, Distributed, Section, Statement, Step

_SUBSCRIPTED_LAWS = {"chi2": r"\chi^2", "t": "t", "F": "F"}


def derivation_page(
    derivation: Derivation, detail: Detail = "normal", appendix: Sequence[Block] = ()
) -> Page:
    """`appendix` follows the results. A worked example goes there."""
    blocks: list[Block] = [Prose(derivation.motivation)] if derivation.motivation else []
    if derivation.assumptions:
        blocks.append(Callout("Setting", (Items(derivation.assumptions),)))
    sections = zip(derivation.at_detail(detail).sections, derivation.sections, strict=True)
    for number, (shown, whole) in enumerate(sections, 1):
        if shown.title:
            numbered = len(derivation.sections) > 1
            blocks.append(Heading(f"{number}. {shown.title}" if numbered else shown.title))
        blocks += _section(shown, whole)
    blocks += _ending(derivation)
    return Page(derivation.title, (*blocks, *appendix))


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
        law = rf"{name}\left( {', '.join(parameters)} \right)"
    remark = r" \quad \text{in large samples}" if statement.asymptotic else ""
    return rf"{latex(statement.subject)} \sim {law}{remark}"


def condition_text(fact: Fact) -> Text:
    return fact.words or Maths(fact.relation)


def _section(shown: Section, whole: Section) -> Iterator[Block]:
    originals = iter(whole.steps)
    for _, run in groupby(shown.items, type):
        items = list(run)
        yield from (Prose(item) for item in items if isinstance(item, str))
        if steps := [item for item in items if isinstance(item, Step)]:
            yield Steps(tuple(_line(step, _folded_into(step, originals)) for step in steps))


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


def _line(step: Step, finer: Sequence[Step] = ()) -> Line:
    return Line(
        printable(step.statement, approximate=step.status == "approximation"),
        step.reason,
        step.status,
        continues=step.continues,
        finer=tuple(map(_line, finer)) if len(finer) > 1 else (),
    )


def _ending(derivation: Derivation) -> Iterator[Block]:
    inside: list[Block] = []
    for result in derivation.results:
        maths = printable(result.statement, approximate=result.approximate)
        inside += [Prose(result.remark)] if result.remark else []
        inside.append(display(maths))
    if conditions := tuple(map(condition_text, derivation.conditions)):
        inside += Prose("These hold under the conditions:"), Items(conditions)
    if inside:
        yield Callout(
            "Results" if len(derivation.results) > 1 else "Result", tuple(inside), "result"
        )

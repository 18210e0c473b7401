"""A proofreading as a page, as compiler-style text, and as GitHub annotations."""

from collections.abc import Iterator
from itertools import groupby

from derive.core.wording import counted
from derive.notation.printer import pretty
from derive.notes.findings import OUTCOMES, Finding, Outcome, Proofreading, Ruling
from derive.render.page import (
    Block,
    Callout,
    Code,
    Heading,
    Page,
    Preformatted,
    Prose,
    Strong,
    Table,
    Text,
    Tone,
    Verbatim,
    display,
)

_WIDTH = 96
_COLOURS = {"proved": 32, "refuted": 31, "undecided": 33, "unreadable": 33}
_TONES: dict[Outcome | None, Tone] = {
    "proved": "proved",
    "refuted": "refuted",
    "undecided": "undecided",
    "unreadable": "undecided",
    None: "note",
}


def report_text(result: Proofreading, *, verbose: bool, colour: bool) -> str:
    lines = [f"warning: {warning}" for warning in result.warnings]
    for finding in _listed(result, verbose):
        ruling = finding.ruling
        label = _label(ruling)
        if colour and ruling.verdict:
            label = f"\x1b[1;{_COLOURS[ruling.verdict]}m{label}\x1b[0m"
        lines.append(f"{finding.place}: {label}: {_printable(_link(finding))}")
        if ruling.verdict == "refuted":
            lines += [f"    {line}" for line in (*_excerpt(finding), *_details(ruling))] + [""]
        else:
            lines += [f"    {_printable(line)}" for line in _details(ruling)]
    lines += [""] if lines and lines[-1] else []
    lines.append(_summary(result))
    if not verbose and result.count("undecided") + result.count("unreadable"):
        lines.append("Undecided and unreadable links may hold slips. --verbose lists them.")
    return "\n".join(lines) + "\n"


def annotations(result: Proofreading, *, verbose: bool) -> str:
    """Workflow commands, which GitHub Actions shows beside the lines of a pull request."""
    lines = [f"::warning::{_escaped(warning)}" for warning in result.warnings]
    for finding in _listed(result, verbose):
        place, ruling = finding.place, finding.ruling
        if ruling.verdict in ("proved", None):
            continue
        level = "error" if ruling.verdict == "refuted" else "notice"
        file = _escaped(place.file.replace("\\", "/")).replace(":", "%3A").replace(",", "%2C")
        message = _escaped("\n".join([_link(finding), *_details(ruling)]))
        where = f"file={file},line={place.line},col={place.column}"
        lines.append(f"::{level} {where},title=Equation {ruling.verdict}::{message}")
    return "\n".join([*lines, _summary(result)]) + "\n"


def report_page(result: Proofreading) -> Page:
    counts = Table(
        tuple(_name(outcome).capitalize() for outcome in OUTCOMES),
        (tuple(str(result.count(outcome)) for outcome in OUTCOMES),),
        align="r" * len(OUTCOMES),
    )
    blocks: list[Block] = [counts, *(Prose(Verbatim(warning)) for warning in result.warnings)]
    if slips := list(_listed(result, verbose=False)):
        blocks.append(Heading("Slips"))
        blocks += [_marked(finding, str(finding.place), excerpt=True) for finding in slips]
    for file, findings in groupby(result.findings, lambda finding: finding.place.file):
        blocks.append(Heading(Verbatim(file)))
        blocks += [_marked(f, f"line {f.place.line}", excerpt=False) for f in findings]
    return Page("The equations, checked", tuple(blocks), _summary(result))


def _marked(finding: Finding, where: str, *, excerpt: bool) -> Callout:
    ruling = finding.ruling
    blocks: list[Block] = [Preformatted("\n".join(_excerpt(finding)))] if excerpt else []
    blocks.append(display(ruling.read_as) if ruling.read_as else Prose(Code(_link(finding))))
    blocks += [Prose(Verbatim(line)) for line in _explanation(ruling)]
    if ruling.repair:
        blocks += [
            Prose(Verbatim(f"It holds {ruling.repair.edit}:")),
            display(ruling.repair.links),
        ]
    title: Text = (Strong(_label(ruling).capitalize()), Verbatim(f", {where}"))
    return Callout(title, tuple(blocks), _TONES[ruling.verdict])


def _listed(result: Proofreading, verbose: bool) -> Iterator[Finding]:
    return (f for f in result.findings if verbose or f.ruling.verdict == "refuted")


def _name(outcome: Outcome | None) -> str:
    return outcome or "nothing to check"


def _label(ruling: Ruling) -> str:
    if ruling.verdict == "proved" and ruling.rounded:
        return "right to the digits printed"
    return ruling.verdict or ruling.role


def _summary(result: Proofreading) -> str:
    links, files = len(result.findings), len(result.files)
    counts = ", ".join(
        f"{result.count(outcome):,} {outcome or 'with nothing to check'}" for outcome in OUTCOMES
    )
    return f"{counted(links, 'link')} in {counted(files, 'file')}: {counts}."


def _link(finding: Finding) -> str:
    read_as = finding.ruling.read_as
    return pretty(read_as) if read_as else f"{finding.left} = {finding.right}"


def _excerpt(finding: Finding) -> tuple[str, str]:
    """The source line, or as much of it as fits, and a caret under the link's right side."""
    source, column = _printable(finding.place.source), finding.place.column - 1
    start = len(source) - len(source.lstrip())
    if column - start > _WIDTH * 2 // 3:
        start = column - _WIDTH // 2
    return source[start : start + _WIDTH].rstrip(), " " * (column - start) + "^"


def _printable(text: str) -> str:
    """A document's control characters must not reach a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _explanation(ruling: Ruling) -> Iterator[str]:
    if ruling.reason:
        yield ruling.reason[0].upper() + ruling.reason[1:].removesuffix(".") + "."
    if ruling.conditions:
        stated = dict.fromkeys(pretty(fact.relation) for fact in ruling.conditions)
        yield f"Given {', '.join(stated)}."
    if example := ruling.counterexample:
        if example.values:
            values = ", ".join(f"{name} = {value}" for name, value in example.values)
            yield f"Counterexample: {values}."
        if example.left is not None:
            yield f"The left side is {example.left} and the right side is {example.right}."
        if example.remark:
            yield example.remark


def _details(ruling: Ruling) -> Iterator[str]:
    yield from _explanation(ruling)
    if ruling.repair:
        yield f"It holds {ruling.repair.edit}: {pretty(ruling.repair.links)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

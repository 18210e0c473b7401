"""`derive.check`, and its report."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from derive.api.result import Result, recorded
from derive.notation.printer import latex, pretty
from derive.notes.documents import Progress, proofread
from derive.notes.findings import OUTCOMES, Finding, Proofreading
from derive.notes.sources import DocumentError
from derive.render.formats import Options, format_named
from derive.render.page import Page
from derive.render.pages.report import annotations, report_page, report_text

_Path = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Report(Result):
    """The verdict on every `=` link of some documents."""

    proofreading: Proofreading
    verbose: bool = False
    macro_files: tuple[Path, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.proofreading.findings

    @property
    def exit_status(self) -> int:
        return int(self.proofreading.count("refuted") > 0)

    def input_files(self) -> list[Path]:
        return [*map(Path, self.proofreading.files), *self.macro_files]

    def page(self) -> Page:
        return report_page(self.proofreading)

    def rendered(self, format: str, options: Options, folder: Path = Path()) -> bytes:
        verbose = self.verbose or options.detail == "full"
        if format == "github":
            return annotations(self.proofreading, verbose=verbose).encode(errors="replace")
        if format_named(format) == "text":
            text = report_text(self.proofreading, verbose=verbose, colour=options.colour)
            return text.encode(errors="replace")
        return super().rendered(format, options, folder)

    def to_dict(self) -> dict[str, Any]:
        count = self.proofreading.count
        return {
            "files": list(self.proofreading.files),
            "summary": {"links": len(self.findings)}
            | {outcome or "nothing_to_check": count(outcome) for outcome in OUTCOMES},
            "warnings": list(self.proofreading.warnings),
            "findings": [_as_dict(finding) for finding in self.findings],
        }


def _as_dict(finding: Finding) -> dict[str, Any]:
    ruling, example = finding.ruling, finding.ruling.counterexample
    decided = ruling.verdict in ("proved", "refuted")
    return asdict(finding.place) | {
        "left": finding.left,
        "right": finding.right,
        "role": ruling.role,
        "verdict": ruling.verdict,
        "scope": ("rounded" if ruling.rounded else "general") if decided else None,
        "reason": ruling.reason,
        "read_as": latex(ruling.read_as) if ruling.read_as else None,
        "conditions": [pretty(fact.relation) for fact in ruling.conditions],
        "counterexample": example and asdict(example) | {"values": dict(example.values)},
        "suggestion": latex(ruling.repair.links) if ruling.repair else None,
    }


@recorded
def check(
    *paths: _Path,
    macros: _Path | Iterable[_Path] | None = None,
    verbose: bool | None = None,
    progress: Progress | None = None,
) -> Report:
    """Check every `=` link in LaTeX, Markdown, R Markdown, Quarto and Jupyter files or folders.

    `macros` names files of macros that the documents use but do not include. A `verbose` report
    prints every link, not only the refuted ones. `progress(file, done, total)` is called as the
    work goes on.
    """
    if not paths:
        raise DocumentError('Name a file or a folder to check, as in check("notes.tex").')
    macro_files = [macros] if isinstance(macros, str | os.PathLike) else list(macros or ())
    found = proofread(_paths(paths), macro_paths := _paths(macro_files), progress)
    return Report(found, bool(verbose), tuple(macro_paths))


def _paths(given: Iterable[object]) -> list[Path]:
    paths = []
    for path in given:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path):
            raise DocumentError(
                f"{path!r} is not a path. Give each file as an argument of its own."
            )
        paths.append(Path(path).expanduser())
    return paths

"""A worked example: finding the topic's, and setting it as the end of the derivation's page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from derive.catalogue import index
from derive.core.errors import DeriveError
from derive.fitting.figures import plain as plain_data
from derive.render.page import Block, Callout, Heading, Prose, Table, Text, Verbatim
from derive.render.plots.canvas import Plot
from derive.render.writers.terminal import plain
from derive.steps.record import Derivation
from derive.worked.request import Request
from derive.worked.sheet import Check, Sheet

Work = Callable[[Sheet, Request], None]


@dataclass(frozen=True)
class Example:
    request: Request
    sheet: Sheet

    @property
    def plots(self) -> dict[str, Plot]:
        return self.sheet.plots | self.sheet.spare_plots

    @property
    def values(self) -> dict[str, Any]:
        """A vector is a flat array."""
        found = {one.name: one.value for one in self.sheet.calculations}
        return {
            name: value[:, 0] if np.shape(value)[1:] == (1,) else np.asarray(value)[()]
            for name, value in found.items()
        }

    def blocks(self) -> Iterator[Block]:
        sheet, request = self.sheet, self.request
        yield Heading(("Worked example: ", Verbatim(request.description)), anchor="worked-example")
        yield Prose(Verbatim(" ".join(self._notes())))
        yield from sheet.blocks
        checks, others = sheet.checks()
        if checks:
            rows = tuple((one.condition, one.evidence, self._verdict(one)) for one in checks)
            yield Table(("Condition", "On these data", "Verdict"), rows, align="lll")
        if others:
            yield Prose(f"The results' {'other ' * bool(checks)}conditions are not tested here.")
        yield Callout("What it says", (Prose(_joined(sheet.meaning, " ")),), "result")
        yield from (plot.figure() for plot in sheet.plots.values())

    def to_dict(self) -> dict[str, Any]:
        sheet, rows = self.sheet, self.request.rows
        assert rows is not None
        return {
            "data": rows.source,
            "model": self.request.description,
            "n": len(rows),
            "values": plain_data(self.values),
            "formulas": {one.name: one.latex for one in sheet.calculations if one.latex},
            "tables": [_table_as_dict(one) for one in sheet.blocks if isinstance(one, Table)],
            "interpretation": plain(_joined(sheet.meaning, " ")),
            "conditions": [
                {"condition": plain(c.condition), "evidence": plain(c.evidence), "holds": c.holds}
                for c in sheet.checks()[0]
            ],
            "notes": list(rows.notes),
            "plots": list(self.plots),
        }

    def _notes(self) -> Iterator[str]:
        rows = self.request.rows
        assert rows is not None
        yield rows.described
        if not self.request.model:
            yield "No model was given, so this one was chosen."

    def _verdict(self, check: Check) -> str:
        if check in self.sheet.tests:
            return "not rejected at 5%" if check.holds else "rejected at 5%"
        return "holds" if check.holds else "fails"


def worked_example(derivation: Derivation, request: Request) -> Example:
    sheet = Sheet(derivation)
    with np.errstate(all="ignore"):  # what is undefined is shown as such
        _work_of(derivation.name)(sheet, request)
    request.check_all_used()
    return Example(request, sheet)


def _work_of(name: str) -> Work:
    """The function of the topic's name, in the module of its chapter's name."""
    entry = next(one for part in index.chapters() for one in part.topics if one.name == name)
    module = import_module(f"derive.worked.examples.{entry.module.split('.')[2]}")
    work: Work | None = getattr(module, name.replace("-", "_"), None)
    if work is None:
        raise DeriveError(f"{name} has nothing to compute from data. Leave the data out.")
    return work


def _joined(texts: list[Text], separator: str) -> Text:
    return tuple(part for text in texts for part in (separator, text))[1:]


def _table_as_dict(table: Table) -> dict[str, Any]:
    rows = [*table.rows, table.footer] if table.footer else table.rows
    return {
        "header": list(map(plain, table.header)),
        "rows": [list(map(plain, row)) for row in rows],
    }

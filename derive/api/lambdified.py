"""A derivation's estimator as a Python function, as a module to save, and run on a table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from derive.api import derivation as api
from derive.api.result import Result
from derive.codegen.estimators import data_name, estimator_source
from derive.codegen.functions import load
from derive.core.errors import DeriveError
from derive.data.reading import read_table
from derive.data.table import Table
from derive.fitting.figures import Findings
from derive.fitting.typed import estimated, sources_of
from derive.render.page import Page, Prose, Verbatim
from derive.render.pages.findings import findings_blocks
from derive.steps.record import Derivation, Detail, Estimator
from numeric.estimation import Estimates


class Lambdified:
    """`estimate(data, start=None)`. `source` is the generated module that it runs."""

    def __init__(self, record: Derivation) -> None:
        self.source = estimator_module(record)
        self._estimator = _estimator(record)
        self._estimate = load(self.source)["estimate"]

    def __call__(
        self, data: Any, start: Mapping[str, float] | Sequence[float] | None = None
    ) -> Estimates:
        """`data` is a mapping, a data frame, a path or the name of a bundled data set."""
        if isinstance(data, str | os.PathLike):
            wanted = [data_name(s) for s in (*self._estimator.columns, *self._estimator.constants)]
            table = read_table(data, wanted)
            data = {name: table.numbers(name) for name in wanted}
        estimates: Estimates = self._estimate(data, start)
        return estimates


@dataclass(frozen=True, eq=False, repr=False)
class Estimated(Result):
    """A derivation that ends in its estimates on a table."""

    derivation: "api.Derivation"
    table: Table
    findings: Findings

    def source_code(self) -> str:
        return self.derivation.source_code()

    def page(self) -> Page:
        return self.page_at("normal")

    def page_at(self, detail: Detail) -> Page:
        page = self.derivation.page_at(detail)
        heading, *others = findings_blocks(self.findings)
        source = Prose(Verbatim(self.table.described))
        return replace(page, blocks=(*page.blocks, heading, source, *others))

    def to_dict(self) -> dict[str, Any]:
        estimates = self.findings.to_dict() | {"n": len(self.table)}
        return self.derivation.to_dict() | {"estimates": estimates}


def estimated_on(
    derivation: "api.Derivation",
    data: Any,
    given: Mapping[str, object],
    start: Mapping[str, float] | None,
    **layout: Any,
) -> Estimated:
    estimator, estimate = _estimator(derivation.record), Lambdified(derivation.record)
    if any(column.shape for column in estimator.columns):
        raise DeriveError("A model in matrices has no named columns. Fit a table with `fit`.")
    constants = list(map(data_name, estimator.constants))
    sources = sources_of([*map(data_name, estimator.columns), *constants], given)
    found = estimated(partial(estimate, start=start), sources, constants, data, **layout)
    return Estimated(derivation, *found)


def estimator_module(record: Derivation) -> str:
    return estimator_source(_estimator(record), record.title)


def _estimator(record: Derivation) -> Estimator:
    if record.estimator is None:
        raise DeriveError(
            "This derivation estimates nothing, so it has no code. Try a topic such as "
            "sse-minimization, or a model of your own."
        )
    return record.estimator

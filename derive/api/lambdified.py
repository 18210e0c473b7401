"""A derivation's estimator as a Python function, and as a module to save."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from derive.codegen.estimators import data_name, estimator_source
from derive.codegen.functions import load
from derive.core.errors import DeriveError
from derive.steps.record import Derivation, Estimator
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
            from derive.data.reading import read_table

            wanted = [data_name(s) for s in (*self._estimator.columns, *self._estimator.constants)]
            table = read_table(data, wanted)
            data = {name: table.numbers(name) for name in wanted}
        estimates: Estimates = self._estimate(data, start)
        return estimates


def lambdified(record: Derivation) -> Lambdified:
    return Lambdified(record)


def estimator_module(record: Derivation) -> str:
    return estimator_source(_estimator(record), record.title)


def _estimator(record: Derivation) -> Estimator:
    if record.estimator is None:
        raise DeriveError(
            "This derivation estimates nothing, so it has no code. Try a topic such as "
            "sse-minimization, or a model of your own."
        )
    return record.estimator

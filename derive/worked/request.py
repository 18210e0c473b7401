"""What a worked example was asked for, and the model that it therefore fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from derive.core.errors import DataError, DeriveError, ModelError
from derive.core.wording import listing
from derive.data.bundled import USUAL_COLUMNS
from derive.data.reading import read_table
from derive.data.table import Column, Table, name_key
from derive.fitting.models import FittedModel, Options, fit_model
from derive.fitting.regression import Regression
from derive.fitting.syntax import Dot, Named, parse_formula
from derive.fitting.terms import Formula, read_terms, term_name

_CLOCKS = {"year", "month", "day", "date", "time", "t", "period", "quarter", "week"}
_ROW_LABELS = {"", "id", "index", "row", "obs", "i", "unnamed:_0"}
_MOST_GUESSED_LEVELS = 12


@dataclass(frozen=True)
class Need:
    """The kind of model that a topic is about, and a bundled table that has one."""

    words: str
    data: str
    model: str


@dataclass
class Request:
    topic: str
    data: Any
    model: str | None = None
    # order, weights, start, levels, at, penalty, decimal, sheet and missing, where they were given.
    settings: Mapping[str, Any] = field(default_factory=dict)
    # The model that was fitted in the end, in words, and the rows that it used.
    fitted: FittedModel | None = None
    description: str = ""
    rows: Table | None = None
    _used: set[str] = field(default_factory=set)

    @cached_property
    def table(self) -> Table:
        wanted = parse_formula(self.model).names() if self.model else ()
        layout = {name: self.setting(name) for name in ("decimal", "sheet", "missing")}
        return read_table(self.data, wanted, **layout)

    def setting(self, name: str) -> Any:
        self._used.add(name)
        return self.settings.get(name)

    def check_all_used(self) -> None:
        for name in self.settings.keys() - self._used:
            raise DeriveError(f"The option {name} does not apply to {self.topic}. Leave it out.")

    def unsuited(self, need: Need, why: str = "") -> ModelError:
        asked = self.description or self.model or self.table.source
        return ModelError(
            f"{self.topic} needs {need.words}, {why or f'which {asked} does not give'}. Try a "
            f'model like --data {need.data} --model "{need.model}".'
        )

    def formula(
        self, need: Need, *, most: int | None = None, outcomes: range = range(0)
    ) -> Formula:
        """The model that was given. Otherwise a response on the other columns, or on `most`.

        The response is then a column with so many `outcomes`, if the topic has classes.
        """
        return self.read(self.model or self._guess(need, most, outcomes), need)

    def read(self, text: str, need: Need) -> Formula:
        statement = parse_formula(text)
        if statement.sign != "~":
            raise self.unsuited(need)
        return read_terms(statement, self.table)

    def fit(self, formula: Formula | str, family: str | None = None, **options: Any) -> Any:
        """Fits the example's main model."""
        if family != "ar" and "start" not in options:
            options["levels"] = self.setting("levels")
        self.fitted = fit_model(str(formula), self.table, Options(family, **options))
        self.describe(self.fitted.text, self.fitted.table)
        return self.fitted

    def describe(self, model: str, rows: Table) -> None:
        self.description, self.rows = model, rows

    def column(self, need: Need) -> str:
        """One column of numbers, or an expression: the model, or else its response."""
        if self.model:
            statement = parse_formula(self.model)
            if statement.right and str(statement.right) != "1":
                raise self.unsuited(need, f"without predictors, such as {statement.left}")
            return str(statement.left)
        if usual := self._usual:
            return str(Named(usual[0]))
        numbers = [one.name for one in self._columns if one.levels is None]
        measured = [name for name in numbers if name_key(name) not in _CLOCKS] or numbers
        if len(measured) != 1:
            measured.sort(key=self.table.index)
            choice = f"one of {listing(measured)}" if measured else "a column of numbers"
            raise ModelError(f"{self.topic} works on one column. Give the model: {choice}.")
        return str(Named(measured[0]))

    def pair(self, need: Need, *, of_categories: bool = False) -> tuple[Any, Any]:
        """Two variables as (x, y), from `y ~ x`, `x + y` or `x, y`."""
        if self.model and "~" not in self.model:
            names = self.model if "`" in self.model else self.model.replace(",", "+")
            terms = read_terms(parse_formula(f"`(none)` ~ {names}"), self.table).terms
            nodes = [node for term in terms for node in term]
        elif of_categories and not self.model:
            few = [one for one in self._columns if _outcomes(one) <= _MOST_GUESSED_LEVELS]
            nodes = [Named(one.name) for one in few[:2]]
        else:
            formula = self.formula(need, most=1)
            nodes = [*formula.variables, formula.response]
        if len(nodes) != 2 or isinstance(nodes[0], Dot):
            raise self.unsuited(need)
        return nodes[0], nodes[1]

    def two_valued(self) -> list[str]:
        return [one.name for one in self._columns if _outcomes(one) == 2]

    def numbers(self) -> list[str]:
        return [one.name for one in self._columns if one.levels is None]

    def categories(self) -> list[str]:
        return [one.name for one in self._columns if one.levels is not None]

    @property
    def _usual(self) -> tuple[str, ...]:
        usual = USUAL_COLUMNS.get(self.table.source.removesuffix(".csv"), ())
        return usual if all(map(self.table.has, usual)) else ()

    @cached_property
    def _columns(self) -> list[Column]:
        """The columns that could be in a model, with the likeliest response first."""
        if self._usual:
            return [self.table.column(name) for name in self._usual]
        found = []
        for name in self.table.names:
            try:
                column = self.table.column(name) if name_key(name) not in _ROW_LABELS else None
            except DataError:  # dates, or notes: nobody asked for this column
                continue
            if column and len(column.levels or ()) <= _MOST_GUESSED_LEVELS:
                found.append(column)
        numbers = [one for one in found if one.levels is None]
        response = [one for one in found if name_key(one.name) == "y"] or numbers[-1:]
        return [*response, *(one for one in found if one not in response)]

    def _guess(self, need: Need, most: int | None, outcomes: range) -> str:
        columns = self._columns
        if outcomes:
            suitable = [one for one in columns if _outcomes(one) in outcomes]
        else:
            suitable = [one for one in columns if one.levels is None]
        others = [one for one in columns if one not in suitable[:1]]
        if most:
            others = sorted(others, key=lambda one: one.levels is not None)[:most]
        if not (suitable and others):
            raise self.unsuited(need)
        return f"{Named(suitable[0].name)} ~ {' + '.join(str(Named(one.name)) for one in others)}"


def _outcomes(column: Column) -> int:
    return len(np.unique(column.values[~np.isnan(column.values)]))


def with_terms(formula: Formula, *terms: str, response: str | None = None) -> str:
    return f"{response or formula.response} ~ {' + '.join(terms)}"


def term_names(formula: Formula) -> Sequence[str]:
    return [term_name(term) for term in formula.terms]


def without_last(model: Regression) -> Regression:
    """The same rows, fitted without the last term."""
    return model.sample.fit(replace(model.formula, terms=model.formula.terms[:-1]))

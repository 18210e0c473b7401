"""Correlations and other measures of association between a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

import numeric
from derive.core.errors import DataError, ModelError
from derive.core.wording import listing
from derive.data.cells import Floats, TextCells
from derive.data.table import Table
from derive.data.totals import without_totals
from derive.fitting.figures import Figure, Findings, interval, labels, percent
from derive.fitting.responses import counts
from derive.fitting.syntax import Named
from derive.fitting.variables import Variables

METHODS = (
    "pearson", "spearman", "covariance", "point-biserial", "chi-square", "cramers-v", "tetrachoric",
)  # fmt: skip
_ON_COUNTS = METHODS[-3:]
_MOST_COLUMNS = 500
_MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Question:
    """What `derive.correlate` takes besides the data and the columns."""

    method: str | None = None
    level: float = 0.95
    rho: float | None = None
    yates: bool = False
    weights: str | None = None
    counts: bool = False


@dataclass(frozen=True, eq=False)
class Association:
    """`result` is what `numeric` returned for two columns, and `matrix` the square table of all."""

    method: str
    table: Table
    columns: tuple[str, ...]
    n: int
    findings: tuple[Findings, ...]
    result: Any = None
    matrix: Floats | None = None


def associate(table: Table, columns: Sequence[str], question: Question) -> Association:
    method = question.method and question.method.lower().replace("_", "-")
    if method not in (None, *METHODS):
        raise ModelError(f"There is no method {question.method}. Use one of {listing(METHODS)}.")
    if question.counts or question.weights:
        method = method or "chi-square"
    if question.counts:
        table = without_totals(table)
    if not columns:
        table, columns = _default_columns(table, method, question)
    columns = [table.names[table.index(name)] for name in columns]
    if not 2 <= len(set(columns)) == len(columns) <= _MOST_COLUMNS:
        raise DataError(
            f"An association needs from 2 to {_MOST_COLUMNS} different columns, not "
            f"{listing(columns) or 'none'}. The columns are {listing(table.names)}."
        )
    if not question.counts:
        table = table.complete([*columns, *filter(None, [question.weights])])
    method = method or _suitable_method(table, columns)
    if method not in _ON_COUNTS and (question.counts or question.weights):
        raise ModelError(f"Counts and weights are for the methods {listing(_ON_COUNTS)}.")
    if (question.yates and method != "chi-square") or (
        question.rho is not None and method != "pearson"
    ):
        raise ModelError("Yates's correction is for the method chi-square, and rho for pearson.")
    if method in (*_ON_COUNTS, "point-biserial") and len(columns) > 2 and not question.counts:
        raise ModelError(f"The method {method} takes two columns. Name two of {listing(columns)}.")
    if method in _ON_COUNTS:
        return _of_counts(table, tuple(columns), method, question)
    return _of_numbers(table, tuple(columns), method, question)


def _is_text(table: Table, name: str) -> bool:
    cells = table.cells[table.index(name)]
    return isinstance(cells, TextCells) and not any(cells.numbers)


def _default_columns(
    table: Table, method: str | None, question: Question
) -> tuple[Table, list[str]]:
    skipped = table.names[table.index(question.weights)] if question.weights else ""
    names = [name for name in table.names if name not in ("", skipped)]
    if not question.counts and (len(names) == 2 or method in _ON_COUNTS):
        return table, names
    left_out = [name for name in names if _is_text(table, name) or table.missing(name).all()]
    if question.counts:
        # The first column labels the rows, and a margin is not a class.
        left_out = [
            table.names[0],
            *(name for name in names if name.lower() in ("total", "all", "sum")),
        ]
        table = table.noting(f"The column {table.names[0] or 'on the left'} labels the rows.")
    elif left_out:
        table = table.noting(f"Left out, as they hold no numbers: {listing(left_out)}.")
    return table, [name for name in names if name not in left_out]


def _suitable_method(table: Table, columns: Sequence[str]) -> str:
    texts = [name for name in columns if _is_text(table, name)]
    if len(columns) > 2 or not texts:
        return "pearson"
    return "chi-square" if len(texts) == 2 else "point-biserial"


def _of_numbers(
    table: Table, columns: tuple[str, ...], method: str, question: Question
) -> Association:
    if method == "point-biserial":
        return _point_biserial(table, columns, question.level)
    x = np.array([_ranks_or_numbers(table, name, method) for name in columns]).T
    if method == "covariance":
        matrix = numeric.covariance_matrix(x, names=columns)
        shown = _square("Covariances", columns, matrix, "The divisor is n − 1.")
        return Association(method, table, columns, len(table), (shown,), matrix=matrix)
    measure = numeric.pearson if method == "pearson" else numeric.spearman
    pairs = list(combinations(range(len(columns)), 2))
    results = [measure(x[:, a], x[:, b], names=(columns[a], columns[b])) for a, b in pairs]
    matrix = np.eye(len(columns))
    for (a, b), result in zip(pairs, results, strict=True):
        matrix[a, b] = matrix[b, a] = result.value
    names = [(columns[a], columns[b]) for a, b in pairs]
    findings = [_pairs(method, names, results, question.level, question.rho)]
    if len(columns) > 2:
        findings.insert(0, _square("Correlation matrix", columns, matrix))
    only = results[0] if len(results) == 1 else None
    return Association(method, table, columns, len(table), tuple(findings), only, matrix)


def _ranks_or_numbers(table: Table, name: str, method: str) -> Floats:
    column = table.column(name)
    return column.values if column.ranked and method == "spearman" else table.numbers(name)


def _square(title: str, names: Sequence[str], matrix: Floats, *notes: str) -> Findings:
    columns = [Figure(f"with_{name}", name, matrix[:, k]) for k, name in enumerate(names)]
    return Findings("matrix", title, (labels("column", names), *columns), notes, ("pearson",))


def _pairs(
    method: str,
    names: Sequence[tuple[str, ...]],
    results: Sequence[Any],
    level: float,
    rho: float | None = None,
    *notes: str,
) -> Findings:
    columns = [
        labels("x", (pair[0] for pair in names)),
        labels("y", (pair[1] for pair in names)),
        Figure("value", "r", [result.value for result in results]),
        Figure("t", "t", [result.t for result in results]),
        Figure("df", "df", [result.df for result in results], "count"),
        Figure("p", "p", [result.p for result in results], "p"),
    ]
    if method == "pearson":
        columns += interval("", percent(level), np.array([r.conf_int(level) for r in results]))
        notes += ("The t test is of zero correlation; the interval is from Fisher's z.",)
    if method == "spearman":
        notes += ("Pearson's r on mean ranks, with p from the t approximation.",)
    if rho is not None:
        tests = [result.fisher_z_test(rho) for result in results]
        columns.append(Figure("z", f"z for ρ = {rho:g}", [test.value for test in tests]))
        columns.append(Figure("z_p", "p", [test.p for test in tests], "p"))
    if len(results) > 1:
        notes += ("The p-values are not adjusted for the number of pairs.",)
    topics = ("pearson", "correlation-test", "fisher-z") if method == "pearson" else (method,)
    return Findings("pairs", "Tests" * (len(results) > 1), tuple(columns), notes, topics)


def _point_biserial(table: Table, columns: tuple[str, ...], level: float) -> Association:
    for name, other in (columns, columns[::-1]):
        group = Variables(table).categories(Named(name))
        if group.levels and len(group.levels) == 2 and not _is_text(table, other):
            result = numeric.point_biserial(group.values, table.numbers(other))
            note = f"{name} is 1 for {group.levels[1]} and 0 for {group.levels[0]}."
            shown = _pairs("point-biserial", [(name, other)], [result], level, None, note)
            return Association("point-biserial", table, columns, len(table), (shown,), result)
    raise DataError(
        f"A point-biserial correlation needs a column of two groups and one of numbers, and "
        f"{' and '.join(columns)} are not. For more groups, fit the numbers on the groups."
    )


def _contingency(
    table: Table, columns: tuple[str, ...], question: Question
) -> tuple[Figure, Sequence[str], Floats]:
    """The labels of the rows, those of the columns, and the counts."""
    variables = Variables(table)
    if question.counts:
        cells = [counts(table.numbers(name), Named(name), variables) for name in columns]
        is_labelled = table.names[0] not in columns
        rows = map(table.cells[0].text if is_labelled else table.place, range(len(table)))
        return labels("row", rows, table.names[0] * is_labelled), columns, np.array(cells).T
    down, across = (variables.categories(Named(name)) for name in columns)
    assert down.levels and across.levels
    if len(down.levels) * len(across.levels) > _MOST_CELLS:
        raise DataError(f"{' and '.join(columns)} have too many values to be categories.")
    weights = (
        1.0
        if not question.weights
        else counts(table.numbers(question.weights), Named(question.weights), variables)
    )
    observed = np.zeros((len(down.levels), len(across.levels)))
    np.add.at(observed, (down.values.astype(np.intp), across.values.astype(np.intp)), weights)
    return labels("row", down.levels, " \\ ".join(columns)), across.levels, observed


def _of_counts(
    table: Table, columns: tuple[str, ...], method: str, question: Question
) -> Association:
    rows, classes, observed = _contingency(table, columns, question)

    def grid(key: str, values: Floats, kind: Any) -> Findings:
        figures = [Figure(f"in_{c}", c, values[:, k], kind) for k, c in enumerate(classes)]
        return Findings(key, f"{key.capitalize()} counts", (rows, *figures))

    findings = [grid("observed", observed, "count")]
    result: Any
    figures: tuple[Figure, ...]
    if method == "tetrachoric":
        result = numeric.tetrachoric(observed)
        figures = (
            Figure("value", "Tetrachoric r", [result.value]),
            Figure("p", "p", [result.p], "p"),
            Figure("cosine", "Cosine approximation", [result.cosine]),
        )
        note = "The maximum-likelihood value, with a likelihood-ratio p."
        findings.append(Findings("tests", "Correlation", figures, (note,), ("tetrachoric",)))
    else:
        test, strength = (
            numeric.chi_square(observed, yates=question.yates),
            numeric.cramers_v(observed),
        )
        result = test if method == "chi-square" else strength
        notes = [f"{'With' if question.yates else 'Without'} Yates's correction."]
        if test.expected.min() < 5:
            notes.append("An expected count is below 5, so p is a rough approximation.")
        figures = (
            Figure("chi_square", "χ²", [test.value]),
            Figure("df", "df", np.ravel(test.df), "count"),
            Figure("p", "p", [test.p], "p"),
            Figure("cramers_v", "Cramér's V", [strength.value]),
        )
        findings.append(grid("expected", test.expected, "number"))
        findings.append(
            Findings("tests", "Test of independence", figures, tuple(notes), ("chi-square",))
        )
    return Association(method, table, columns, int(observed.sum()), tuple(findings), result)

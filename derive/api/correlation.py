"""`derive.correlate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from derive.api.analysis import Computed
from derive.api.result import recorded
from derive.data.reading import read_table
from derive.fitting.association import Association, Question, associate
from derive.fitting.figures import checked_share, plain
from derive.render.page import Page
from derive.render.pages.correlation import correlation_page


@recorded
def correlate(
    data: Any,
    columns: Sequence[str] | None = None,
    *,
    method: str | None = None,
    level: float | None = None,
    rho: float | None = None,
    yates: bool | None = None,
    weights: str | None = None,
    counts: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: Any = None,
) -> "Correlation":
    """Measure the association between columns; by default between all that hold numbers.

    method: "pearson", "spearman", "covariance", "point-biserial", "chi-square", "cramers-v" or
        "tetrachoric". By default numbers get Pearson's r, two columns of text χ², and one of
        each the point-biserial correlation.
    rho: a correlation to test with Fisher's z.
    weights: the column that says how often each row occurs.
    counts: the table is already a contingency table, with its row labels in the first column.
    """
    if isinstance(columns, str):
        columns = [name.strip() for name in columns.split(",")]
    names = [] if columns is None else list(map(str, columns))
    if counts and getattr(getattr(data, "index", None), "name", None):
        data = data.reset_index()  # as pandas.crosstab labels its rows
    table = read_table(data, names, decimal=decimal, sheet=sheet, missing=missing)
    level = 0.95 if level is None else checked_share("level", level)
    question = Question(method, level, rho, bool(yates), weights, bool(counts))
    return Correlation(associate(table, names, question))


@dataclass(frozen=True, eq=False, repr=False)
class Correlation(Computed):
    association: Association

    @property
    def value(self) -> float | None:
        """The statistic, where there is just one."""
        result, matrix = self.association.result, self.matrix
        if result is None:
            return float(matrix[0, 1]) if len(matrix) == 2 else None
        return float(result.value)

    @property
    def p(self) -> float | None:
        return None if self.association.result is None else float(self.association.result.p)

    @property
    def matrix(self) -> Any:
        """The correlations or covariances of all the columns."""
        return self.association.matrix

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(t for one in self.association.findings for t in one.topics))

    def page(self) -> Page:
        return correlation_page(self.association, self.topics)

    def to_dict(self) -> dict[str, Any]:
        found = self.association
        whole = {
            "method": found.method,
            "columns": found.columns,
            "n": found.n,
            "value": self.value,
            "p": self.p,
            "matrix": self.matrix,
            "notes": found.table.notes,
            "topics": self.topics,
        }
        return {one.key: one.to_dict() for one in found.findings} | dict(plain(whole))

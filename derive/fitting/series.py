"""Autoregressions of one column."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

import numeric
from derive.core.errors import DataError, ModelError
from derive.core.wording import listing
from derive.data.cells import Floats
from derive.data.table import Table
from derive.fitting.syntax import Node
from derive.fitting.variables import Variables
from numeric.extended import rounded

METHODS = ("yule-walker", "least-squares")


@dataclass(frozen=True, eq=False)
class Series:
    table: Table
    text: str
    values: Floats
    method: str
    estimates: Any
    kind: Literal["ar"] = "ar"


def fit_series(node: Node, variables: Variables, order: int, method: str | None) -> Series:
    method = (method or METHODS[0]).lower().replace("_", "-")
    method = {"ols": "least-squares", "yw": "yule-walker"}.get(method, method)
    if method not in METHODS:
        raise ModelError(f"There is no method {method} for a series. Use {listing(METHODS)}.")
    values = rounded(variables.numbers(node))
    fitter = numeric.yule_walker if method == "yule-walker" else numeric.autoregression
    return Series(variables.table, str(node), values, method, fitter(values, order, name=str(node)))


def check_unbroken(whole: Table, kept: Table) -> None:
    """Rows may be missing at the ends of a series. Closing a gap would shift every lag."""
    rows = np.searchsorted(whole.positions, kept.positions)
    if (gaps := np.diff(rows) > 1).any():
        raise DataError(
            f"A value is missing in {whole.place(int(rows[gaps.argmax()]) + 1)} of {whole.source}, "
            f"and a series cannot have a gap. Fill it in, or fit the rows on one side of it."
        )

"""Tables that are already in memory: mappings, and pandas and Polars frames."""

from collections.abc import Iterable, Mapping, Sized
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from derive.core.errors import DataError
from derive.data.cells import (
    Cells,
    Columns,
    DecimalMark,
    NumberCells,
    TextCells,
    cell_text,
    object_cells,
    tidy,
)
from derive.data.table import Table

if TYPE_CHECKING:
    import polars as pl


def table_in_memory(data: Any, decimal: DecimalMark | None) -> Table:
    items: Iterable[tuple[object, Any]]
    if _library(data) == "polars" and hasattr(data, "lazy"):
        items = data.lazy().collect().to_dict().items()
    elif isinstance(data, Mapping) or (_library(data) == "pandas" and data.ndim == 2):
        items = data.items()
    elif _library(data) in ("pandas", "polars") and getattr(data, "name", None):
        items = [(data.name, data)]
    else:
        raise DataError(
            f"The data cannot be of type {type(data).__name__}. Give a path, a bundled data "
            f"set's name, a mapping of columns, or a pandas or Polars frame."
        )
    pairs = [(tidy(str(key)), values) for key, values in items]
    constants = {name: float(value) for name, value in pairs if isinstance(value, Real)}
    columns = [(name, _sized(name, values)) for name, values in pairs if name not in constants]
    rows = len(columns[0][1]) if columns else 0
    for name, values in columns:
        if len(values) != rows:
            raise DataError(
                f"The columns differ in length: {columns[0][0]} has {rows} values and {name} "
                f"has {len(values)}. Write None for a value that is missing."
            )
    names = tuple(name for name, _ in columns)
    cells = Columns(partial(column_cells, *column) for column in columns)
    return Table(
        "the table", names, cells, np.arange(rows) + 1, constants=constants, decimal=decimal
    )


def _sized(name: str, values: Any) -> Any:
    is_flat = isinstance(values, Iterable) and getattr(values, "ndim", 1) == 1
    if not is_flat or isinstance(values, str | bytes | Mapping | set):
        raise _not_flat(name)
    return values if isinstance(values, Sized) else list(values)


def _not_flat(name: str) -> DataError:
    return DataError(f"The column {name} must be a flat list or array, with a value for each row.")


def _library(value: object) -> str:
    """Whose class this is, found without importing anything."""
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((name for name in packages if name in ("pandas", "polars")), "")


def column_cells(name: str, values: Any) -> Cells:
    values = _sized(name, values)
    if isinstance(next(iter(values), None), list | tuple | dict):
        raise _not_flat(name)
    if _library(values) == "polars":
        return polars_cells(values)
    if _library(values) == "pandas":
        return _pandas_cells(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        return NumberCells(np.ma.filled(values.astype(np.float64, copy=False), np.nan))
    return object_cells(list(values))


def _pandas_cells(series: Any) -> Cells:
    if series.dtype.name == "category":
        categorical = getattr(series, "cat", series)
        order = "ranked" if categorical.ordered else "listed"
        return _coded(series.dtype.categories, np.asarray(categorical.codes), order)
    if series.dtype.kind in "iuf":
        return NumberCells(series.to_numpy(dtype=np.float64, na_value=np.nan))
    codes, distinct = series.factorize()
    return _coded(distinct, codes, "none")


def polars_cells(series: "pl.Series") -> Cells:
    import polars as pl

    if series.dtype.is_numeric():
        return NumberCells(series.cast(pl.Float64).to_numpy())
    if isinstance(series.dtype, pl.Enum):
        codes = series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return _coded(series.dtype.categories, codes, "ranked")
    if series.dtype not in (pl.String, pl.Categorical):
        return object_cells(series.to_list())
    texts = series.cast(pl.String)
    distinct = texts.drop_nulls().unique(maintain_order=True)
    codes = texts.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
    return _coded(distinct, codes, "none")


def _coded(distinct: Iterable[object], codes: Any, order: Any) -> TextCells:
    """Cells from their distinct values, where the code −1 is a missing one."""
    texts = [tidy(cell_text(value)) for value in distinct]
    return TextCells([*texts, ""], np.where(codes < 0, len(texts), codes.astype(np.intp)), order)

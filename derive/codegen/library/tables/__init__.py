"""The routines of `numeric/generated`, one file for each chapter of the catalogue."""

from derive.codegen.library.tables import (
    correlation,
    definitions,
    diagnostics,
    least_squares,
    logistic,
    ordinal,
    sampling,
    time_series,
)

_CHAPTERS = (
    least_squares,
    diagnostics,
    sampling,
    correlation,
    time_series,
    logistic,
    ordinal,
    definitions,
)
MODULES = tuple(module for chapter in _CHAPTERS for module in chapter.MODULES)

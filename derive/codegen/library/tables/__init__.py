"""The routines of `numeric/generated`, one file for each chapter of the catalogue."""

from derive.codegen.library.tables import definitions, least_squares, logistic

MODULES = (
    *least_squares.MODULES,
    *logistic.MODULES,
    *definitions.MODULES,
)

"""The statistical formulas, one module for each topic of the catalogue."""

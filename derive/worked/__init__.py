"""Worked examples: a derivation's own formulas, with a table's numbers put in."""

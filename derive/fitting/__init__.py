"""From a formula and a table to the fitters of `numeric`."""

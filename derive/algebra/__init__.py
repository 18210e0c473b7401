"""Normal forms, in which equal formulas look the same."""

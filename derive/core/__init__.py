"""Formulas, contexts and verdicts: the types that every other layer shares."""

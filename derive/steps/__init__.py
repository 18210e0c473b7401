"""Rewriting rules and the record of a derivation."""

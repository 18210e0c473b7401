"""The rewriting rules."""

"""Measures of association between two variables."""

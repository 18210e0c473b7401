"""Fit and diagnostics."""

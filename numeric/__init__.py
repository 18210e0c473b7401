"""Fits on NumPy and SciPy."""

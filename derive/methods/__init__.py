"""Least squares, likelihood and moments, for any model."""

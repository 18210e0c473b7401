"""Sampling distributions, drawn in batches by generated code."""

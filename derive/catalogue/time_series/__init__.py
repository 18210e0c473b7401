"""Autoregressions, their forecasts, and regression with autocorrelated errors."""

"""Estimator theory: bias, variance, likelihood and efficiency."""

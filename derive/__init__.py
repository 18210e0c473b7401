"""Derive, verify and run the estimators of a regression course."""

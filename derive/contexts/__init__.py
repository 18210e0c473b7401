"""The standard models. Each standard name is defined here once."""

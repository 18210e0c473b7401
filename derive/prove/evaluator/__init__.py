"""Gives formulas values on concrete data. It shares nothing with the algebra that it checks.

`trial.try_relation` looks for a counterexample; `given.value_of` works on data that you supply.
"""

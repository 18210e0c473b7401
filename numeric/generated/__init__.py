"""The statistical formulas, one module for each topic.

Written by `derive generate`. Do not edit.
"""

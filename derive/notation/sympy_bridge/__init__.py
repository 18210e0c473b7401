"""Formulas as SymPy objects and back, built node by node. Importing this imports SymPy."""

from derive.notation.sympy_bridge.inward import from_sympy, statement_from_sympy
from derive.notation.sympy_bridge.outward import to_sympy

__all__ = ["from_sympy", "statement_from_sympy", "to_sympy"]

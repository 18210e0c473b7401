"""The one maths printer. Both notations keep the tree's order, and read back as they were."""

from derive.notation.printer.layout import Printable
from derive.notation.printer.tex import TexLayout
from derive.notation.printer.unicode import UnicodeLayout

__all__ = ["Printable", "latex", "pretty"]


def latex(maths: Printable) -> str:
    """A formula, a relation or a chain of relations in LaTeX, without dollar signs."""
    return TexLayout().statement(maths)


def pretty(maths: Printable) -> str:
    """A formula, a relation or a chain of relations on one line of Unicode."""
    return UnicodeLayout().statement(maths)

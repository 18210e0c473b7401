"""The names and functions that the two kinds of formula share."""

import re
from typing import Any, cast

import sympy

from derive.core.expr import Accent, Builtin, Comparison, Name
from derive.notation.printer.letters import GREEK

FUNCTIONS: dict[Builtin, Any] = {
    "exp": sympy.exp, "log": sympy.log, "abs": sympy.Abs, "sin": sympy.sin, "cos": sympy.cos,
    "tan": sympy.tan, "asin": sympy.asin, "acos": sympy.acos, "atan": sympy.atan,
    "tanh": sympy.tanh, "atanh": sympy.atanh, "factorial": sympy.factorial, "gamma": sympy.gamma,
    "binomial": sympy.binomial, "delta": sympy.KroneckerDelta, "tr": sympy.Trace,
    "det": sympy.Determinant,
}  # fmt: skip
RELATIONS: dict[Comparison, Any] = {
    "=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge,
}  # fmt: skip

_LETTER = "|".join([*GREEK, "[A-Za-z]"])
_SPELT_OUT = str.maketrans({sign: word for word, sign in GREEK.items()} | dict.fromkeys("\\{} "))


class MatrixFunction(sympy.MatrixExpr):  # type: ignore[misc]
    """A matrix for which SymPy has no node: row x_i of X, Var(y), a gradient, a sum of matrices.

    Its arguments are its name, its operands, and its numbers of rows and columns.
    """

    @property
    def shape(self) -> tuple[Any, Any]:
        return self.args[2], self.args[3]

    def _entry(self, i: Any, j: Any, **hints: Any) -> Any:
        return sympy.matrices.expressions.matexpr.MatrixElement(self, i, j)

    def _sympystr(self, printer: Any) -> str:
        return str(printer._print(sympy.Function(self.args[0].name)(*self.args[1])))

    _latex = _sympystr


def spelt(name: Name) -> str:
    """The spelling that SymPy's own printers turn back into symbols: "betahat_1", "xbar"."""
    return name.base + name.accent + (f"_{name.label}" if name.label else "")


def name_spelt(text: str) -> Name:
    """Also takes the other usual names of SymPy symbols: "beta1", "x_bar", r"\\hat{\\beta}_1"."""
    plain = text.translate(_SPELT_OUT).replace("varepsilon", "epsilon").replace("lamda", "lambda")
    accents = "hat|bar|tilde|star"
    pattern = rf"({accents})?({_LETTER})(?:_?({accents}))?(?:_(.+)|(\d+))?"
    if found := re.fullmatch(pattern, plain):
        before, base, after, label, digits = found.groups("")
        return Name(base, label or digits, cast(Accent, before or after))
    found = re.fullmatch(r"([^_]+)_(.+)", plain)
    return Name(found[1], found[2]) if found else Name(plain)

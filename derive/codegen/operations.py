"""Array operations as SymPy nodes, and the printer that accepts nothing else.

SymPy's own sums and products reorder and cancel their arguments. Floating-point arithmetic is not
associative, so an operation here keeps the order that the stabilised formula gave it.
"""

import keyword
from fractions import Fraction
from typing import TypeAlias

import sympy
from sympy.core.symbol import Str
from sympy.printing.codeprinter import CodePrinter

from derive.core.errors import ModelError
from derive.core.expr import Name

Code: TypeAlias = sympy.Expr

_INFIX = {"+": 1, "-": 1, "*": 2, "/": 2, "@": 2, "**": 4, "<": 0, "<=": 0, "==": 0, "!=": 0}
_NEGATION, _ATOM = 3, 5
RESERVED = frozenset({"np", "special", "solve", "len", "expit", "log_expit"})


class NoCodeError(ModelError):
    """A formula that has no NumPy form."""


class Operation(sympy.Expr):  # type: ignore[misc]
    """An infix operator, or a template such as `np.exp({})`, with its operands."""

    is_commutative = True

    @property
    def form(self) -> str:
        return str(self.args[0].name)

    @property
    def operands(self) -> tuple[Code, ...]:
        return tuple(self.args[1:])


def operation(form: str, *operands: Code) -> Code:
    if form == "+" and isinstance(last := operands[1], Operation) and last.form == "-{}":
        form, operands = "-", (operands[0], *last.operands)
    return Operation(Str(form), *operands)


def number(value: Fraction | int) -> Code:
    if value < 0:
        return operation("-{}", number(-value))
    if value.denominator == 1 and value < 2**53:
        return sympy.Integer(value.numerator)
    try:
        return operation(repr(float(value)))
    except OverflowError:
        raise NoCodeError("A number in the formula is too large for floating point.") from None


def identifier(name: Name) -> str:
    """A Python name for a formula's name: β̂₁ is `beta_1_hat`, and λ is `lambda_`."""
    return safe_name("_".join(part for part in (name.base, name.label, name.accent) if part))


def safe_name(text: str) -> str:
    plain = "".join(c if c.isascii() and c.isalnum() else "_" for c in text).strip("_")
    if not plain[:1].isalpha():
        plain = f"v_{plain}"
    return f"{plain}_" if keyword.iskeyword(plain) or plain in RESERVED else plain


class ArrayPrinter(CodePrinter):  # type: ignore[misc]
    """Prints names, whole numbers and `Operation`s, and refuses every other node."""

    def doprint(self, expr: Code, assign_to: None = None) -> str:
        if isinstance(expr, sympy.Symbol | sympy.Integer):
            return str(expr)
        if not isinstance(expr, Operation):
            raise NoCodeError(f"No code is generated for {type(expr).__name__}.")
        form, operands = expr.form, expr.operands
        if form == "**":
            return f"{self._at_least(operands[0], _ATOM)} ** {self._at_least(operands[1], 3)}"
        if form in _INFIX:
            left, right = operands
            level = _INFIX[form]
            if form == "@" and isinstance(left, Operation) and left.form in ("*", "/"):
                return f"({self.doprint(left)}) @ {self._at_least(right, level + 1)}"
            return f"{self._at_least(left, level)} {form} {self._at_least(right, level + 1)}"
        texts = [self.doprint(operand) for operand in operands]
        if form == "-{}" or form.startswith("{}"):
            texts[0] = self._at_least(operands[0], _NEGATION + 1 if form == "-{}" else _ATOM)
        return form.format(*texts)

    def _at_least(self, code: Code, level: int) -> str:
        form = code.form if isinstance(code, Operation) else ""
        own = _NEGATION if form == "-{}" else _INFIX.get(form, _ATOM)
        return self.doprint(code) if own >= level else f"({self.doprint(code)})"

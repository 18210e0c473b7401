"""Values in plain text: exact where they are, and marked ≈ where they are not."""

from collections.abc import Iterable

from flint import fmpq, fmpz

from derive.prove.evaluator.matrices import Matrix, Value, cells
from derive.prove.evaluator.reals import Scalar, Surd, ball, sign

DIGITS = 6
_LONGEST_BITS = 300
_SQUARES = tuple(k * k for k in range(2, 100))


def show(value: Value, digits: int = DIGITS) -> str:
    if not isinstance(value, Matrix):
        return _scalar(value, digits)
    if len(value.rows[0]) == 1:
        return listed(cells(value), digits)
    rows = (", ".join(_scalar(cell, digits) for cell in row) for row in value.rows)
    return "[" + ", ".join(f"[{row}]" for row in rows) + "]"


def listed(values: Iterable[Scalar], digits: int = DIGITS) -> str:
    return "(" + ", ".join(_scalar(x, digits) for x in values) + ")"


def show_apart(left: Value, right: Value) -> tuple[str, str]:
    """Both sides, with enough digits to tell them apart."""
    for digits in (DIGITS, 12, 24, 60, 140):
        if (shown := (show(left, digits), show(right, digits)))[0] != shown[1]:
            return shown
    return show(left), show(right)


def _scalar(x: Scalar, digits: int) -> str:
    if isinstance(x, int):
        return str(x)
    if isinstance(x, fmpq) and x.height_bits() < _LONGEST_BITS:
        return str(x)
    if isinstance(x, Surd) and x.factor.height_bits() + x.radicand.bit_length() < _LONGEST_BITS:
        return _root(x.factor, x.radicand)
    return "≈ " + (ball(x).str(digits, radius=False) if sign(x) else "0")


def _root(factor: fmpq, radicand: fmpz) -> str:
    for square in _SQUARES:
        while radicand % square == 0:
            factor, radicand = factor * fmpz(square).isqrt(), radicand // square
    top = {"1": "", "-1": "-"}.get(str(factor.p), str(factor.p))
    return f"{top}√{radicand}" + (f"/{factor.q}" if factor.q > 1 else "")

"""The value of a formula on data that you supply."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any, TypeAlias

from flint import arb, fmpq

from derive.core.budget import Budget
from derive.core.context import Context
from derive.core.errors import DataError, OutOfReachError, ShapeError
from derive.core.expr import Expr, N, Name, Sym, as_expr
from derive.notation.printer import pretty
from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.data import Data
from derive.prove.evaluator.limits import MOST_BITS, MisfitError, UndefinedError, at_most, working
from derive.prove.evaluator.matrices import Matrix, Value, rows_of
from derive.prove.evaluator.numerals import show
from derive.prove.evaluator.reals import Scalar, ball
from derive.prove.evaluator.scope import Scope
from derive.prove.evaluator.survey import Glossary

# For each `Name` or `Sym`: a number, a column of numbers, or a list of rows.
# A float stands for its printed decimal.
Given: TypeAlias = Mapping[Any, Any]
_SECONDS = 5.0
_LOOSEST = fmpq(1, 10**30)


@dataclass(frozen=True)
class Quantity:
    """A number or a matrix. `float()` works on a number, and `str()` is exact where it can be."""

    value: Value

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.value, Matrix)

    @property
    def exact(self) -> Fraction | None:
        """The number as a fraction, if it is known to be one."""
        x = self.value
        return Fraction(int(x.p), int(x.q)) if isinstance(x, fmpq) else None

    @property
    def fraction(self) -> Fraction:
        """The number itself, or a fraction that matches it to at least thirty digits."""
        if self.exact is not None:
            return self.exact
        if isinstance(self.value, Matrix):
            raise ShapeError("A matrix stands where a number is needed.")
        with working(Budget(_SECONDS)):
            enclosure = ball(self.value)
            if not enclosure.rad() <= _LOOSEST * (1 + abs(enclosure.mid())):
                raise OutOfReachError("too many digits are lost in working the number out")
            digits, exponent = enclosure.mid().man_exp()
        at_most(abs(int(exponent)), MOST_BITS, "a number")
        return int(digits) * Fraction(2) ** int(exponent)

    @property
    def rows(self) -> list[list["Quantity"]]:
        return [list(map(Quantity, row)) for row in rows_of(self.value)]

    def __float__(self) -> float:
        return float(self.fraction)

    def __str__(self) -> str:
        with working(Budget(_SECONDS)):
            return show(self.value)


class Worksheet:
    """Given values under a context. Defined names are worked out once, and may be given too.

    n is the length of the columns, unless it is given; a matrix keyed by its `Sym` sets its sizes.
    Names that are not given take their values from `others`.
    """

    def __init__(self, context: Context, values: Given, others: Data | None = None) -> None:
        given = {key: x for name, value in values.items() for key, x in _coordinates(name, value)}
        lengths = [key.indices[0] for key in given if len(key.indices) == 1]
        if lengths and not others:
            given.setdefault(Key(N.name), fmpq(max(lengths)))

        def free(key: Key) -> Scalar:
            if key not in given:
                if others:
                    return others[key]
                name = pretty(Sym(key.name, tuple(map(as_expr, key.indices))))
                what = f"The law of {name}" if key.part and key.kind != "cell" else name
                raise DataError(f"{what} has no value here.")
            return given[key]

        glossary = Glossary(context)
        explained = glossary.definitions.keys() | glossary.moments | glossary.autocovariances.keys()
        self._scope = Scope(glossary, free, {k: x for k, x in given.items() if k.name in explained})

    def value(self, expr: Expr, budget: Budget | None = None) -> Quantity:
        """Raises `DataError` if a value is missing or undefined, `OutOfReachError` if too large."""
        try:
            with working(budget or Budget(_SECONDS)):
                return Quantity(self._scope.value(expr))
        except UndefinedError as error:
            raise DataError(f"The formula has no value here: {error}.") from None
        except MisfitError as error:
            raise ShapeError(f"The shapes do not conform: {error}.") from None


def value_of(expr: Expr, context: Context, values: Given, budget: Budget | None = None) -> Quantity:
    """One formula's value. For several on the same data, a `Worksheet` shares the work."""
    return Worksheet(context, values).value(expr, budget)


def _coordinates(name: Name | Sym, value: Any) -> Iterator[tuple[Key, Scalar]]:
    sym = name if isinstance(name, Sym) else Sym(name)
    if not isinstance(value, Iterable) or isinstance(value, str):
        at = tuple(int(pretty(index)) for index in sym.indices)
        yield Key(sym.name, at), _exactly(value)
        return
    rows, width = list(value), 1
    for r, row in enumerate(rows, 1):
        if isinstance(row, Iterable) and not isinstance(row, str):
            for width, cell in enumerate(row, 1):
                yield Key(sym.name, (), ("cell", r, width)), _exactly(cell)
        else:
            yield Key(sym.name, (r,)), _exactly(row)
    for size, extent in zip(sym.shape or (), (len(rows), width), strict=False):
        if isinstance(size, Sym):
            yield Key(size.name), fmpq(extent)


def _exactly(number: Any) -> Scalar:
    if isinstance(number, Quantity):
        return number.value
    if isinstance(number, arb | fmpq):
        return number
    if isinstance(number, Integral):
        return fmpq(int(number))
    try:
        ratio = number if isinstance(number, Fraction) else Fraction(Decimal(str(number)))
    except (ArithmeticError, ValueError):
        raise DataError(f"{number} is not a finite number.") from None
    return fmpq(ratio.numerator, ratio.denominator)

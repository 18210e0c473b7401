"""Equations between printed numbers, which can only be right to the digits printed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Literal, TypeAlias, get_args

from derive.core.budget import Budget
from derive.core.context import Context, Definition
from derive.core.errors import DeriveError
from derive.core.expr import Div, Expr, Mul, Name, Neg, Num, Pow, Relation, Sym, as_number
from derive.core.tree import free_symbols, map_children, walk
from derive.prove.evaluator.data import Data
from derive.prove.evaluator.given import Given, Quantity, Worksheet

Agreement: TypeAlias = Literal["differs", "doubtful", "inputs", "agrees", "exact"]
# Rounded inputs excuse a gap of this share of the value; beyond it, nobody can tell.
_EXCUSED = Fraction(1, 50)
_EXTRA_DIGITS = 3
_UNSEEN = Fraction(1, 10**100)


@dataclass(frozen=True)
class Rounding:
    """How the sides of an equation compare.

    "exact": they are equal. "agrees": to `digits` significant digits. "inputs": they agree once the
    decimals that went in are taken as rounded too. "doubtful": only coarse inputs could explain the
    gap. "differs": no rounding can.
    """

    outcome: Agreement
    digits: int
    # Each side with a few more digits than were printed.
    left: str
    right: str
    # The side that was worked out, if the other is one printed figure.
    true_figure: str | None
    # The equation with that figure put right, if it differs.
    corrected: Relation | None

    @property
    def agrees(self) -> bool:
        return self.outcome in ("exact", "agrees", "inputs")

    @property
    def words(self) -> str:
        found = f"it comes to {self.true_figure}"
        if self.true_figure is None:
            found = f"the sides come to {self.left} and {self.right}"
        digits = f"{self.digits} digit{'s' * (self.digits != 1)}"
        return {
            "exact": "agrees exactly",
            "agrees": f"agrees to {digits}: {found}",
            "inputs": f"agrees if the inputs are rounded too; as written, {found}",
            "doubtful": f"the inputs have too few digits to tell; as written, {found}",
            "differs": found,
        }[self.outcome]


def has_decimals(relation: Relation, context: Context | None = None) -> bool:
    """Whether a decimal is written in the relation, or in a definition or fact of the context."""
    relations = [relation, *(fact.relation for fact in (context.facts if context else ()))]
    exprs = [side for each in relations for side in (each.left, each.right)]
    exprs += [d.body for d in (context.definitions if context else ()) if not d.head.shape]
    return any(isinstance(node, Num) and node.printed for expr in exprs for node in walk(expr))


def compare_rounded(
    relation: Relation,
    context: Context,
    values: Given | None = None,
    *,
    others: Data | None = None,
    budget: Budget | None = None,
) -> Rounding:
    """Compare the sides of an equation, whose names have the given `values`.

    Matrices are compared entry by entry. Raises `DataError` if a value is missing or undefined.
    """
    figures = [_figure(side) for side in (relation.left, relation.right)]
    slacks = [_half_unit(each[0]) * abs(each[1]) if each else Fraction(-1) for each in figures]
    # Of two figures, the coarser is the rounded one.
    printed = None if not any(figures) else int(slacks[1] >= slacks[0])
    inputs: dict[Name, Num] = {}
    sides = [
        side if figure else _named(side, inputs)
        for figure, side in zip(figures, (relation.left, relation.right), strict=True)
    ]
    context = _with_named_decimals(context, inputs)

    def evaluated(shifts: Mapping[Name, int]) -> list[list[Quantity]]:
        moved = {name: x.value + shifts.get(name, 0) * _half_unit(x) for name, x in inputs.items()}
        sheet = Worksheet(context, {**(values or {}), **moved}, others)
        sheet.value(sides[0] - sides[1], budget)  # the shapes must conform
        return [[x for row in sheet.value(side, budget).rows for x in row] for side in sides]

    figure = None if printed is None else figures[printed]
    slack = max(Fraction(0), *slacks)
    centre = evaluated({})
    outcomes = [_outcome(evaluated, centre, k, inputs, slack) for k in range(len(centre[0]))]
    worst = min(range(len(outcomes)), key=lambda k: get_args(Agreement).index(outcomes[k]))
    written = [figure[0]] if figure else list(inputs.values())
    digits = min(map(_significant, written), default=_EXTRA_DIGITS)
    numbers = [side[worst].fraction for side in centre]
    longest = max(map(_significant, written), default=digits)
    left, right = (decimal_text(x, longest + _EXTRA_DIGITS) for x in numbers)
    if printed is None or figure is None:
        return Rounding(outcomes[worst], digits, left, right, None, None)
    corrected = None
    if outcomes[worst] == "differs" and "e" not in (right, left)[printed]:
        old = (relation.left, relation.right)[printed]
        new = _refigured(old, figure[0], numbers[1 - printed] / figure[1])
        corrected = replace(relation, right=new) if printed else replace(relation, left=new)
    return Rounding(outcomes[worst], digits, left, right, (right, left)[printed], corrected)


def _outcome(
    evaluated: Callable[[Mapping[Name, int]], list[list[Quantity]]],
    centre: list[list[Quantity]],
    cell: int,
    inputs: Mapping[Name, Num],
    slack: Fraction,
) -> Agreement:
    left, right = centre[0][cell], centre[1][cell]
    gap = left.fraction - right.fraction
    if gap == 0 or (None in (left.exact, right.exact) and abs(gap) < _UNSEEN):
        return "exact"
    if abs(gap) <= slack:
        return "agrees"

    def gap_at(shifts: Mapping[Name, int]) -> Fraction:
        try:
            first, second = evaluated(shifts)
        except DeriveError:
            return gap
        return first[cell].fraction - second[cell].fraction

    # Each input is moved to the end of its rounding interval that narrows the gap.
    side = 1 if gap > 0 else -1
    best = {name: min((1, -1), key=lambda s: side * gap_at({name: s})) for name in inputs}
    if side * gap_at(best) > slack:
        return "differs"
    return "inputs" if abs(gap) - slack <= _EXCUSED * abs(left.fraction) else "doubtful"


def _figure(side: Expr) -> tuple[Num, Fraction] | None:
    """A side that is one printed number, as its digits and their scale: −1.20 × 10⁻³, 12.5/100."""
    match side:
        case Num():
            return side, Fraction(1)
        case Neg(arg) if inner := _figure(arg):
            return inner[0], -inner[1]
        case Div(Num(printed=text) as top, Num(value)) if text and value == 100:
            return top, 1 / value
        case Mul((first, Pow(Num(ten), exponent))) if ten == 10 and (inner := _figure(first)):
            power = as_number(exponent)
            if power is not None and power.denominator == 1 and abs(power) < 1000:
                return inner[0], inner[1] * ten ** int(power)
    return None


def _refigured(side: Expr, old: Num, number: Fraction) -> Expr:
    """`side` with the right digits, as many as were printed but at least two."""
    places = -_exponent(old)
    if number:
        places = max(places, 1 - Decimal(decimal_text(number)).adjusted())
    digits = Decimal(f"{round(abs(number) * Fraction(10) ** places)}e{-places}")
    new = Num(Fraction(digits), f"{digits:f}" if places > 0 else "")

    def swapped(node: Expr) -> Expr:
        return new if node is old else map_children(node, swapped)

    result = swapped(side)
    return result if number >= 0 else result.arg if isinstance(result, Neg) else Neg(result)


def _exponent(number: Num) -> int:
    return int(Decimal(number.printed or 0).as_tuple().exponent)


def _significant(number: Num) -> int:
    return len(Decimal(number.printed or int(number.value)).as_tuple().digits)


def _half_unit(number: Num) -> Fraction:
    """A whole number below 10 is taken to be exact."""
    if not number.printed and number.value < 10:
        return Fraction(0)
    return Fraction(10) ** _exponent(number) / 2


def decimal_text(number: Fraction, digits: int = 6) -> str:
    with localcontext(prec=digits):
        shown = (Decimal(number.numerator) / number.denominator).normalize()
    return f"{shown:f}" if -7 < shown.adjusted() < 15 else f"{shown:e}"


def _named(expr: Expr, inputs: dict[Name, Num]) -> Expr:
    """Each decimal becomes a name, whose value can then be moved. Exponents are exact."""
    if isinstance(expr, Num) and expr.printed:
        inputs[name := Name("decimal", expr.printed)] = expr
        return Sym(name)
    if isinstance(expr, Pow) and as_number(expr.exponent) in (Fraction(1, 2), Fraction(-1, 2)):
        return Pow(_named(expr.base, inputs), expr.exponent)
    return map_children(expr, lambda child: _named(child, inputs))


def _with_named_decimals(context: Context, inputs: dict[Name, Num]) -> Context:
    definitions = (*context.definitions, *_stated_numbers(context))
    named = tuple(replace(d, body=_named(d.body, inputs)) for d in definitions)
    return replace(context, definitions=named)


def _stated_numbers(context: Context) -> Iterator[Definition]:
    """Facts such as n = 9."""
    for fact in context.facts:
        left, right = fact.relation.left, fact.relation.right
        if fact.relation.comparison == "=" and isinstance(left, Sym) and not free_symbols(right):
            yield Definition(left, right)

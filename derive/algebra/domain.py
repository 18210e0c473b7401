"""What must hold for a formula to have a value, read off it before anything can cancel."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.algebra.unfolding import meaning
from derive.core.context import Context, IndexRange
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    ZERO,
    Add,
    Apply,
    Call,
    Comparison,
    Const,
    Div,
    Entry,
    Expr,
    Extreme,
    Integral,
    Mul,
    Neg,
    Num,
    Pow,
    Product,
    Ranged,
    Relation,
    Stack,
    Sum,
    Sym,
    Unit,
    as_number,
    call,
)  # fmt: skip
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import children, free_symbols, fresh_index, sizes


@dataclass(frozen=True)
class Requirement:
    """`relation` must hold for every value of the enclosing sums' indices, listed in `spans`.

    If it is for the base of a power, it is waived when the `exponent` is a whole number.
    """

    relation: Relation
    spans: tuple[IndexRange, ...] = ()
    exponent: Expr | None = None

    def involves(self, variable: Sym) -> bool:
        return variable in free_symbols(self.relation.left - self.relation.right)


_BOUNDS: dict[str, tuple[tuple[Comparison, Expr], ...]] = {
    "log": ((">", ZERO),),
    "sqrt": ((">=", ZERO),),
    "logit": ((">", ZERO), ("<", ONE)),
    "atanh": ((">", MINUS_ONE), ("<", ONE)),
    "asin": ((">=", MINUS_ONE), ("<=", ONE)),
    "acos": ((">=", MINUS_ONE), ("<=", ONE)),
    "factorial": ((">", MINUS_ONE),),
    "gamma": ((">", ZERO),),
    "digamma": ((">", ZERO),),
    "trigamma": ((">", ZERO),),
}


class Domain:
    """Yields each requirement once, the inner ones first."""

    def __init__(self, context: Context) -> None:
        self.context = context
        # Numbers of rows, columns and terms, met along the way.
        self.sizes: list[Expr] = []
        # Upper limits that may be 0.
        self.counts: list[Expr] = []
        self._seen: set[tuple[Expr, tuple[IndexRange, ...]]] = set()

    def of(self, expr: Expr, spans: tuple[IndexRange, ...] = ()) -> Iterator[Requirement]:
        if isinstance(expr, Sym | Apply) and (body := meaning(expr, self.context)) is not None:
            spans = _relevant(spans, expr)
            if (expr, spans) not in self._seen:
                self._seen.add((expr, spans))
                yield from self.of(body, spans)
        self.sizes.extend(sizes(expr))
        if isinstance(expr, Sum | Product | Extreme) and isinstance(expr.high, Sym):
            if all(expr.high != span.index for span in spans + self.context.ranges):
                (self.counts if self._may_end_at_zero(expr) else self.sizes).append(expr.high)
        for place, child in enumerate(children(expr)):
            for requirement in self.of(child, spans if place else _entered(expr, spans)):
                # That an integrand has values is part of the integral's existing.
                if place or not (isinstance(expr, Integral) and requirement.involves(expr.index)):
                    yield requirement
        for requirement in _own(expr):
            relation = requirement.relation
            within = _relevant(spans + requirement.spans, relation.left, relation.right, expr)
            yield Requirement(relation, within, requirement.exponent)

    def _may_end_at_zero(self, expr: Sum | Product | Extreme) -> bool:
        allowed = Relation(expr.high, ">=", ZERO), Relation(ZERO, "<=", expr.high)
        is_allowed = any(fact.relation in allowed for fact in self.context.facts)
        return is_allowed or expr.low == ZERO


def _entered(expr: Expr, spans: tuple[IndexRange, ...]) -> tuple[IndexRange, ...]:
    if isinstance(expr, Stack):
        pairs = zip((expr.row, expr.column), expr.shape, strict=True)
        return spans + tuple(IndexRange(index, ONE, size) for index, size in pairs if index)
    if isinstance(expr, Sum | Product | Extreme):
        high = None if expr.high == Const("infinity") else expr.high
        return (*spans, IndexRange(expr.index, expr.low, high))
    return spans


def _relevant(spans: tuple[IndexRange, ...], *exprs: Expr) -> tuple[IndexRange, ...]:
    needed = set().union(*map(free_symbols, exprs))
    kept: list[IndexRange] = []
    for span in reversed(spans):
        if span.index in needed:
            needed.discard(span.index)
            needed.update(*(free_symbols(end) for end in (span.low, span.high) if end))
            kept.insert(0, span)
    return tuple(kept)


def _own(expr: Expr) -> Iterator[Requirement]:
    match expr:
        case Div(_, bottom):
            yield from _nonzero(bottom)
        case Pow(base, exponent):
            yield from _of_power(base, exponent)
        case Call("tan", (angle,)):
            yield Requirement(Relation(call("cos", angle), "!=", ZERO))
        case Call("binomial", (total, chosen)) if as_number(chosen) is None:
            yield Requirement(Relation(chosen, ">=", ZERO))
            yield Requirement(Relation(total, ">=", chosen))
        case Call(function, (arg,)) if function in _BOUNDS:
            spans: tuple[IndexRange, ...] = ()
            if not is_scalar(arg):
                spans = (IndexRange(fresh_index(arg), ONE, shape_of(arg)[0]),)
                arg = Entry(arg, (spans[0].index,))
            for comparison, bound in _BOUNDS[function]:
                yield Requirement(Relation(arg, comparison, bound), spans)
        case Unit(position, size):
            yield from _within(position, size)
        case Entry(matrix, indices) if not (isinstance(matrix, Sym) and len(indices) == 1):
            sizes = [size for size in shape_of(matrix) if size != ONE or len(indices) == 2]
            for position, size in zip(indices, sizes, strict=False):
                yield from _within(position, size)
    if isinstance(expr, Ranged) and not isinstance(expr, Integral):
        if expr.high != Const("infinity"):
            empty = ZERO if expr.low == ONE else expr.low - 1
            yield Requirement(Relation(expr.high, ">=", empty))


def _nonzero(expr: Expr) -> Iterator[Requirement]:
    """Factor by factor, so that √(ab) asks for a ≠ 0 and b ≠ 0."""
    match expr:
        case Call("exp") | Const():
            pass
        case Call("sqrt" | "abs", (inner,)) | Neg(inner) | Div(inner):
            yield from _nonzero(inner)
        case Pow(inner, exponent) if as_number(exponent):
            yield from _nonzero(inner)
        case Mul(factors) if all(map(is_scalar, factors)):
            for factor in factors:
                yield from _nonzero(factor)
        case Add((first, Neg(Num() as number))) | Add((Num() as number, Neg(first))):
            yield Requirement(Relation(first, "!=", number))
        case _ if not as_number(expr):
            yield Requirement(Relation(expr, "!=", ZERO))


def _within(position: Expr, size: Expr) -> Iterator[Requirement]:
    yield Requirement(Relation(position, ">=", ONE))
    yield Requirement(Relation(size, ">=", position))


def _of_power(base: Expr, exponent: Expr) -> Iterator[Requirement]:
    number = as_number(exponent)
    if not is_scalar(base):
        if number is not None and number < 0:
            yield Requirement(Relation(call("det", base), "!=", ZERO))
    elif number is None:
        yield Requirement(Relation(base, ">", ZERO), exponent=exponent)
    elif number.denominator != 1:
        yield Requirement(Relation(base, ">=" if number > 0 else ">", ZERO))
    elif number < 0:
        yield from _nonzero(base)

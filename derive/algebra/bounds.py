"""Classical bounds on atoms, learnt only when an inequality needs them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from derive.algebra.field import Scalar
from derive.algebra.signs import NONNEGATIVE, POSITIVE, Signs
from derive.core.context import Autoregression, IndependentRows
from derive.core.expr import ZERO, Call, Expr, Extreme, Sum, Sym, call
from derive.core.tree import free_symbols

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra


def learn_classical_bounds(algebra: Algebra, value: Scalar) -> bool:
    """Whether there were any for the atoms of `value`."""
    atoms = [algebra.field.exprs[atom] for atom in value.atoms]
    gaps = [gap for atom in atoms for gap in _of_atom(algebra, atom, value)]
    gaps += _of_covariances(algebra, value)
    for gap, signs in gaps:
        algebra.signs.learn(gap, signs)
    return bool(gaps)


def _of_atom(algebra: Algebra, expr: Expr, value: Scalar) -> Iterator[tuple[Scalar, Signs]]:
    atom, one = algebra.atom(expr), algebra.field.one
    match expr:
        case Call("log", (arg,)):
            inside = algebra.scalar(arg)
            yield inside - 1 - atom, NONNEGATIVE
            yield inside * atom - inside + 1, NONNEGATIVE
        case Call("exp", (arg,)):
            exponent = algebra.scalar(arg)
            yield atom - 1 - exponent, NONNEGATIVE
            yield one - atom + exponent * atom, NONNEGATIVE
        case Call("sin" | "cos"):
            yield one - atom, NONNEGATIVE
            yield one + atom, NONNEGATIVE
        case Call("Phi"):
            yield one - atom, POSITIVE
        case Sym(name, (_,)) if any(name == law.autocovariance for law in _series(algebra)):
            variance = algebra.scalar(Sym(name, (ZERO,)))
            yield variance - atom, NONNEGATIVE
            yield variance + atom, NONNEGATIVE
        case Extreme(which=which):
            for inner in _within_extremes(algebra, expr, value):
                yield atom - inner if which == "max" else inner - atom, NONNEGATIVE


def _series(algebra: Algebra) -> list[Autoregression]:
    return [law for law in algebra.context.laws if isinstance(law, Autoregression)]


def _within_extremes(algebra: Algebra, extreme: Extreme, value: Scalar) -> Iterator[Scalar]:
    """The mean of the terms, and those of them that `value` may mention."""
    body, index = extreme.body, extreme.index
    low, high = algebra.scalar(extreme.low), algebra.scalar(extreme.high)
    yield algebra.scalar(Sum(body, index, extreme.low, extreme.high)) / (high - low + 1)
    places = (at for sym in value.free - free_symbols(extreme) for at in sym.indices)
    for place in (extreme.low, *sorted(places, key=repr)):
        is_bound = free_symbols(place) & algebra.indices.dummies.keys()
        if not is_bound and algebra.signs.is_between(algebra.scalar(place), low, high):
            yield algebra.substituted(body, {index: place})


def _of_covariances(algebra: Algebra, value: Scalar) -> Iterator[tuple[Scalar, Signs]]:
    """A covariance is at most the product of the standard deviations."""
    for law in algebra.context.laws:
        moments = dict(law.central) if isinstance(law, IndependentRows) and law.identical else {}
        if {(2, 0), (1, 1), (0, 2)} <= moments.keys():
            covariance = algebra.scalar(moments[1, 1])
            if set(covariance.atoms) & set(value.atoms):
                limit = algebra.scalar(call("sqrt", moments[2, 0] * moments[0, 2]))
                yield limit - covariance, NONNEGATIVE
                yield limit + covariance, NONNEGATIVE

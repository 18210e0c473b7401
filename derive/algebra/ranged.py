"""Operators that bind an index: each is moved onto a dummy, then worked out by its own rules."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from derive.algebra import functions, sums
from derive.algebra.field import Scalar
from derive.algebra.words import Matrix
from derive.core.errors import OutOfReachError
from derive.core.expr import Const, Extreme, Integral, Name, Neg, Product, Ranged, Sum, Sym
from derive.core.tree import free_symbols, rename_index, substitute

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

INFINITIES = (Const("infinity"), Neg(Const("infinity")))


def worked_out(algebra: Algebra, expr: Ranged) -> Matrix | Scalar:
    if isinstance(expr, Integral):
        return _integral(algebra, expr)
    if expr.low in INFINITIES:
        raise OutOfReachError("a sum from −∞ is beyond the rules")
    low = algebra.scalar(expr.low)
    high = None if expr.high in INFINITIES else algebra.scalar(expr.high)
    for end in (low, high or low):
        algebra.indices.subscript(end)
        # An assumed equation may respell a whole number as n/2.
        if not (algebra.constrained or algebra.indices.is_whole(end)):
            raise OutOfReachError("a limit of a sum or a product may not be a whole number")
    index = algebra.indices.dummy(low, high, free_symbols(expr))
    body = algebra.value(substitute(expr.body, {expr.index: index}))
    if high is None:
        if not (isinstance(expr, Sum) and body.is_scalar):
            raise OutOfReachError("only a sum of scalars can run to ∞")
        closed = sums.infinite_total(algebra, body.scalar, index, low)
        whole = Sum(body.expr, index, low.expr, expr.high)
        return algebra.atom(whole) if closed is None else closed
    if isinstance(expr, Sum):
        total = sums.total(algebra, body, index)
        if total.is_scalar and algebra.signs.is_nonnegative(high - low + 1):
            algebra.signs.learn_sum(total.scalar, body.scalar, high - low + 1)
        return total
    if not body.is_scalar:
        raise OutOfReachError("only a sum can run over matrices")
    if isinstance(expr, Extreme):
        return algebra.atom(Extreme(body.expr, index, low.expr, high.expr, expr.which))
    return _product(algebra, body.scalar, index, low, high)


def _product(algebra: Algebra, body: Scalar, index: Sym, low: Scalar, high: Scalar) -> Scalar:
    count, result = high - low + 1, algebra.field.one
    if count.integer is not None and 0 <= count.integer <= sums.MAX_TERMS_WRITTEN_OUT:
        for step in range(count.integer):
            result *= algebra.at(body, index, low + step)
        return result
    constant, factors = algebra.field.factors(body)
    steady = algebra.field.number(constant)
    for factor, times in factors:
        if index in factor.free and algebra.signs.is_positive(-factor):
            factor, steady = -factor, -steady if times % 2 else steady
        if index not in factor.free:
            steady *= factor**times
        elif algebra.signs.is_positive(factor):
            logarithm = sums.scalar_total(algebra, functions.log(algebra, factor), index)
            result *= functions.exp(algebra, logarithm) ** times
        else:
            result *= algebra.atom(Product(factor.expr, index, low.expr, high.expr)) ** times
    return result * functions.power(algebra, steady, count)


def _integral(algebra: Algebra, expr: Integral) -> Scalar:
    """A polynomial between finite limits is integrated. Any other integral is an atom."""
    taken = free_symbols(expr)
    variable = next(v for k in range(len(taken) + 1) if (v := Sym(Name("#t", str(k)))) not in taken)
    renamed = rename_index(expr, expr.index, variable)
    assert isinstance(renamed, Integral)
    if any(sym.indices for sym in taken if sym.name == expr.index.name):
        raise OutOfReachError("the variable of integration is also used as a column")
    body, atom = algebra.scalar(renamed.body), algebra.field.atom(variable).atoms[0]
    ends = [end if end in INFINITIES else algebra.scalar(end).expr for end in (expr.low, expr.high)]
    polynomial = set(body.atoms_with(variable)) <= {atom} and atom not in body.denominator.atoms
    if not polynomial or any(end in INFINITIES for end in ends):
        return algebra.atom(replace(renamed, body=body.expr, low=ends[0], high=ends[1]))
    low, high = map(algebra.scalar, ends)
    terms = (
        coefficient * (high ** (power + 1) - low ** (power + 1)) * Fraction(1, power + 1)
        for power, coefficient in body.coefficients(atom).items()
    )
    return sum(terms, algebra.field.zero) / body.denominator

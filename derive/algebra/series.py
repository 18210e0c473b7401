"""Covariances in a stationary autoregression, all worked out from its model equation."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from derive.algebra.field import Scalar
from derive.algebra.functions import delta, power, root_power
from derive.core.context import Autoregression
from derive.core.errors import OutOfReachError
from derive.core.expr import ONE, ZERO, Expr, Name, Relation, Sum, Sym, add, call
from derive.core.tree import fresh_index, substitute

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

MAX_LAG = 60


def covariance(algebra: Algebra, law: Autoregression, first: Sym, second: Sym) -> Scalar:
    """Cov of two terms of the series or of its noise."""
    if first.name == law.noise:
        first, second = second, first
    gap = algebra.scalar(first.indices[0]) - algebra.scalar(second.indices[0])
    if second.name == law.series:
        return autocovariance(algebra, law, gap)
    if first.name == law.noise or algebra.signs.is_nonnegative(-gap):
        return algebra.scalar(law.variance) * delta(algebra, gap)
    return algebra.scalar(law.variance) * _response(algebra, law, gap)


def _response(algebra: Algebra, law: Autoregression, gap: Scalar) -> Scalar:
    """The weight of ε_t in x_{t+gap}."""
    phis = _coefficients(algebra, law)
    if len(phis) == 1 and algebra.signs.is_nonnegative(gap):
        return power(algebra, phis[0], gap)
    if gap.integer is None or gap.integer > MAX_LAG or not (phis or gap.is_one):
        unknown = call("E", Sym(law.series, (gap.expr,)) * Sym(law.noise, (ZERO,)))
        return algebra.atom(unknown) / algebra.scalar(law.variance)
    phis = phis or [algebra.scalar(_coefficient(law, ONE))]
    weights = [algebra.field.one]
    for _ in range(gap.integer):
        pairs = zip(phis, reversed(weights), strict=False)
        weights.append(sum((phi * weight for phi, weight in pairs), algebra.field.zero))
    return weights[-1]


def autocovariance(algebra: Algebra, law: Autoregression, lag: Scalar) -> Scalar:
    signs = algebra.signs
    if not signs.is_nonnegative(lag) and (signs.is_nonnegative(-lag) or lag.leads_negative):
        lag = -lag
    phis = _coefficients(algebra, law)
    if phis and lag.integer is not None and lag.integer <= len(phis):
        return _first_autocovariances(algebra, law, phis)[lag.integer]
    if len(phis) == 1:
        steps = root_power(algebra, lag, Fraction(1))
        return power(algebra, phis[0], steps) * autocovariance(algebra, law, algebra.field.zero)
    if phis and signs.is_positive(lag):
        if lag.constant_term > MAX_LAG:
            raise OutOfReachError("the lag is too long to work out")
        return algebra.scalar(_regression(law, law.autocovariance, lag.expr))
    return algebra.atom(Sym(law.autocovariance, (lag.expr,)))


def yule_walker_sum(algebra: Algebra, basis: Scalar, index: Sym) -> Scalar | None:
    """Σφ_j γ(k − j) for k ≥ 0 is Cov(x_t − ε_t, x_{t−k})."""
    for law in algebra.context.laws:
        if not isinstance(law, Autoregression) or law.coefficient is None:
            continue
        if algebra.indices.dummies[index] != (algebra.field.one, algebra.scalar(law.order)):
            continue
        rest = (basis / algebra.scalar(_coefficient(law, index))).as_atom
        if isinstance(rest, Sym) and rest.name == law.autocovariance:
            argument, place = algebra.scalar(rest.indices[0]), algebra.atom(index)
            for lag in (place + argument, place - argument):
                if index not in lag.free and algebra.signs.is_nonnegative(lag):
                    noise = algebra.scalar(law.variance) * delta(algebra, lag)
                    return autocovariance(algebra, law, lag) - noise
    return None


def noise_at(law: Autoregression, time: Expr) -> Expr:
    """The model equation, solved for the noise."""
    return Sym(law.series, (time,)) - _regression(law, law.series, time)


def _coefficient(law: Autoregression, lag: Expr) -> Expr:
    assert law.coefficient is not None
    return substitute(law.coefficient, {law.lag: lag})


def _coefficients(algebra: Algebra, law: Autoregression) -> list[Scalar]:
    """Empty when the order is a symbol."""
    order = algebra.scalar(law.order).integer or 0
    listed = law.coefficients or [_coefficient(law, ONE + k) for k in range(min(order, MAX_LAG))]
    return [algebra.scalar(phi) for phi in listed]


def _regression(law: Autoregression, sequence: Name, time: Expr) -> Expr:
    """Σφ_j z_{time−j}."""
    if law.coefficients:
        return add(*(phi * Sym(sequence, (time - j,)) for j, phi in enumerate(law.coefficients, 1)))
    lag = fresh_index(time, law.order)
    return Sum(_coefficient(law, lag) * Sym(sequence, (time - lag,)), lag, ONE, law.order)


def _first_autocovariances(
    algebra: Algebra, law: Autoregression, phis: list[Scalar]
) -> list[Scalar]:
    """Solve γ_k = Σφ_j γ_|k−j| + σ²[k = 0] for k = 0, …, p, from the last equation up."""
    if law not in algebra.autocovariances:
        field, lags = algebra.field, range(len(phis) + 1)
        values = [field.atom(Sym(Name("#lag", str(k)))) for k in lags]
        unknowns = [value.atoms[0] for value in values]
        for k in reversed(lags):
            past = sum((phi * values[abs(k - j)] for j, phi in enumerate(phis, 1)), field.zero)
            noise = field.zero if k else algebra.scalar(law.variance)
            solution = (values[k] - past - noise).solved_for(unknowns[k])
            if solution is None:
                raise OutOfReachError("the series is not stationary")
            values = [value.replaced({unknowns[k]: solution[1]}) for value in values]
        algebra.facts.require(Relation(values[0].denominator.expr, "!=", ZERO))
        algebra.autocovariances[law] = values
    return algebra.autocovariances[law]

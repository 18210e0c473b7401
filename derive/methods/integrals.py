"""A short table of standard integrals, for the moments of a typed density."""

from collections.abc import Iterator
from dataclasses import dataclass

import sympy

from derive.core.errors import OutOfReachError
from derive.methods.symbolic import Symbolic, multiplied_out

_U = sympy.Symbol("u", positive=True)


@dataclass(frozen=True)
class Integrated:
    """The value, which holds where everything in `positive` is."""

    value: Symbolic
    positive: tuple[Symbolic, ...] = ()


def integrated(body: Symbolic, x: Symbolic, low: Symbolic, high: Symbolic) -> Integrated:
    for pieces in _substitutions(body, x, low, high):
        found = [
            _term(term, *ends) for piece, *ends in pieces for term in multiplied_out(piece, _U)
        ]
        if known := [part for part in found if part] if all(found) else []:
            needs = (need for part in known for need in part.positive if not need.is_positive)
            return Integrated(sum(part.value for part in known), tuple(dict.fromkeys(needs)))
    raise OutOfReachError("it is not in the table of standard integrals")


def _substitutions(
    body: Symbolic, x: Symbolic, low: Symbolic, high: Symbolic
) -> Iterator[list[tuple[Symbolic, Symbolic, Symbolic]]]:
    """The same integral as pieces in u > 0, in the ways that are worth trying."""
    oo, zero = sympy.oo, sympy.S.Zero
    if (low, high) == (-oo, oo):
        centre = _centre(body, x)
        yield [(body.subs(x, centre + sign * _U), zero, oo) for sign in (1, -1)]
        return
    if low == -oo:
        yield [(body.subs(x, high - _U), zero, oo)]
        return
    if low.is_nonnegative or body.is_polynomial(x):
        yield [(body.subs(x, _U), low, high)]
    if high == oo:
        yield [(body.subs(x, low + _U), zero, oo)]
    else:
        yield [((high - low) * body.subs(x, low + (high - low) * _U), zero, sympy.S.One)]
    if body.has(sympy.log) and low == 0 and high in (1, oo):
        t = sympy.Dummy(real=True)
        logged = sympy.powsimp(body.subs(x, sympy.exp(t)) * sympy.exp(t))
        yield from _substitutions(logged, t, -oo, oo if high == oo else zero)


def _centre(body: Symbolic, x: Symbolic) -> Symbolic:
    """Where a kink is, or where the quadratic in the exponent is level."""
    exponent = sum(factor.args[0] for factor in body.atoms(sympy.exp))
    for level in (*(kink.args[0] for kink in body.atoms(sympy.Abs)), sympy.diff(exponent, x)):
        slope = sympy.expand(sympy.diff(level, x))
        if slope != 0 and not slope.has(x):
            return sympy.cancel(-level.subs(x, 0) / slope)
    return sympy.S.Zero


def _monomial(expr: Symbolic) -> tuple[Symbolic, Symbolic] | None:
    """b and c, for b·u^c."""
    power = sympy.cancel(sympy.powsimp(_U * sympy.diff(expr, _U) / expr))
    return None if power.has(_U) else (expr.subs(_U, 1), power)


def _term(term: Symbolic, low: Symbolic, high: Symbolic) -> Integrated | None:
    """∫ u^(a − 1) alone, times exp(−b u^c), or times (d + b u^c)^k."""
    constant, a, others = sympy.S.One, sympy.S.One, []
    for factor in sympy.Mul.make_args(sympy.expand_power_base(sympy.factor_terms(term))):
        if isinstance(factor, sympy.exp):
            level, factor = map(sympy.exp, factor.exp.expand().as_independent(_U, as_Add=True))
            constant *= level
        if not factor.has(_U):
            constant *= factor
        elif not isinstance(factor, sympy.exp) and (found := _monomial(factor)):
            constant, a = constant * found[0], a + found[1]
        else:
            others.append(factor)
    if not others:
        part = _power(a, low, high)
    elif low != 0:
        return None
    elif all(isinstance(factor, sympy.exp) for factor in others):
        part = _gamma(a, sum(factor.args[0] for factor in others)) if high == sympy.oo else None
    else:
        part = _beta(a, others[0], high) if len(others) == 1 and others[0].is_Pow else None
    return part and Integrated(constant * part.value, part.positive)


def _power(a: Symbolic, low: Symbolic, high: Symbolic) -> Integrated | None:
    if high == sympy.oo:
        return None if low == 0 or a == 0 else Integrated(-(low**a) / a, (-a,))
    if low == 0:
        return Integrated(high**a / a, (a,)) if a != 0 else None
    return Integrated(sympy.log(high / low) if a == 0 else (high**a - low**a) / a)


def _gamma(a: Symbolic, exponent: Symbolic) -> Integrated | None:
    if not (found := _monomial(-exponent)):
        return None
    b, c = found
    size = -c if c.is_negative else c
    return Integrated(sympy.gamma(a / c) / (size * b ** (a / c)), (a / c, b))


def _beta(a: Symbolic, power: Symbolic, high: Symbolic) -> Integrated | None:
    d, rest = sympy.expand_mul(power.base).as_independent(_U, as_Add=True)
    if d == 0 or power.exp.has(_U) or not (found := _monomial(rest / d)):
        return None
    (b, c), k = found, power.exp
    if high == sympy.oo:
        second, scale = -k - a / c, b ** (-a / c)
    elif sympy.cancel(b * high**c + 1) == 0:
        second, scale = k + 1, high**a
    else:
        return None
    beta = sympy.gamma(a / c) * sympy.gamma(second) / sympy.gamma(a / c + second)
    return Integrated(d**k * scale * beta / c, (a / c, second))

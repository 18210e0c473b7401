"""Separating what varies from what does not, so that a linear operator (Σ, E) can act.

The varying parts come from one fixed basis: monomials, and partial fractions taken one atom at a
time. So Σ(y_i − p_i) and Σy_i − Σp_i reach the same atoms even when p_i is a quotient.
"""

from collections.abc import Callable, Iterator
from math import prod

from derive.algebra.field import Atom, Scalar

Varies = Callable[[Atom], bool]


def separated(value: Scalar, varies: Varies) -> list[tuple[Scalar, Scalar]]:
    """Pairs (constant, basis function) whose products add up to `value`."""
    totals: dict[Scalar, Scalar] = {}
    for constant, basis in _pieces(value, varies):
        totals[basis] = totals[basis] + constant if basis in totals else constant
    return [(constant, basis) for basis, constant in totals.items() if constant]


def _pieces(value: Scalar, varies: Varies) -> Iterator[tuple[Scalar, Scalar]]:
    field, below = value.field, value.denominator
    if not value:
        return
    poles = []
    if any(map(varies, below.atoms)):
        poles = [(q, k) for q, k in field.factors(below)[1] if any(map(varies, q.atoms))]
    if compound := [q for q, _ in poles if q.as_atom is None]:
        main = max(atom for q in compound for atom in q.atoms if varies(atom))
        yield from _partial_fractions(value, main, varies)
        return
    varying = field.monomial(tuple((q.atoms[0], k) for q, k in poles))
    steady = below / varying
    for powers, constant in value.collected([a for a in value.atoms if varies(a)]).items():
        yield constant / steady, field.monomial(powers) / varying


def _partial_fractions(
    value: Scalar, main: Atom, varies: Varies
) -> Iterator[tuple[Scalar, Scalar]]:
    field = value.field

    def times(coefficient: Scalar, shape: Scalar) -> Iterator[tuple[Scalar, Scalar]]:
        for constant, basis in _pieces(coefficient, lambda atom: atom != main and varies(atom)):
            yield constant, basis * shape

    def poles() -> list[tuple[Scalar, int]]:
        return [(q, k) for q, k in field.factors(value.denominator)[1] if main in q.atoms]

    for pole, order in poles():
        if solution := pole.solved_for(main):
            for power in range(order, 0, -1):
                residue = (value * pole**power).replaced({main: solution[1]})
                yield from times(residue, pole**-power)
                value -= residue / pole**power
    left = poles()
    divisor = prod((pole**order for pole, order in left), start=field.one)
    rest, variable = value * divisor, field.generator(main)
    # One pole is divided out a power at a time; several, that are not linear, all at once.
    for step in [left[0][0]] * left[0][1] if len(left) == 1 else [divisor]:
        rest, remainder = _divided(rest, step, main)
        for power, coefficient in remainder.coefficients(main).items():
            yield from times(coefficient / remainder.denominator, variable**power / divisor)
        divisor /= step
    for power, coefficient in rest.coefficients(main).items():
        yield from times(coefficient / rest.denominator, variable**power)


def _divided(value: Scalar, divisor: Scalar, main: Atom) -> tuple[Scalar, Scalar]:
    """Quotient and remainder, as polynomials in `main`."""
    field = value.field
    degree, leading = max(divisor.coefficients(main).items())
    quotient = field.zero
    while value and (top := max(value.coefficients(main).items()))[0] >= degree:
        field.budget.check()
        term = top[1] / value.denominator / leading * field.generator(main) ** (top[0] - degree)
        quotient, value = quotient + term, value - term * divisor
    return quotient, value

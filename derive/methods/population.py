"""The raw moments of a model: from its family, from the table of integrals, or from its series."""

from dataclasses import dataclass, replace
from itertools import islice
from math import isclose

import sympy

from derive.core.errors import ModelError, OutOfReachError
from derive.core.expr import Const, Expr, Integral, Neg, Relation, Sym, as_number
from derive.methods.densities import Trials
from derive.methods.integrals import integrated
from derive.methods.isolating import neat
from derive.methods.sampling import SampleModel, renamed
from derive.methods.symbolic import Atoms, Symbolic, bounded
from derive.steps.theorems import Theorem

_INFINITY = Const("infinity")
_MOST_TERMS = 12


@dataclass(frozen=True)
class Moment:
    """E x^order = value, by `theorem`, where the facts in `needs` hold."""

    order: int
    value: Expr
    theorem: Theorem
    integral: Expr | None = None
    needs: tuple[Relation, ...] = ()


def raw_moment(model: SampleModel, order: int) -> Moment:
    try:
        moment = bounded(lambda: _proposed(model, order))
        _confirm(model, moment)
    except OutOfReachError as error:
        raise ModelError(
            f"Moment {order} of this model was not found: {error}. It may not exist. "
            "Try maximum likelihood."
        ) from None
    return moment


def _proposed(model: SampleModel, order: int) -> Moment:
    atoms = model.atoms()
    if model.mean is not None and model.variance is not None and order <= 2:
        square = atoms.tree(neat(atoms.of(model.variance) + atoms.of(model.mean) ** 2))
        return Moment(order, model.mean if order == 1 else square, Theorem.STANDARD_MOMENTS)
    if model.discrete:
        return _of_counts(model, order, atoms)
    low, high = model.support[0] or Neg(_INFINITY), model.support[1] or _INFINITY
    x, density = atoms.of(model.response), atoms.of(model.density)
    found = integrated(x**order * density, x, atoms.of(low), atoms.of(high))
    if any(need.is_nonpositive for need in found.positive):
        raise OutOfReachError("its integral diverges")
    variable = Sym(model.response.name)
    power = variable if order == 1 else variable**order
    body = power * renamed(model.density, [(variable.name, variable)])
    needs = tuple(_positive(need, atoms) for need in found.positive)
    value = atoms.tree(neat(_gammas_cancelled(found.value)))
    return Moment(
        order, value, Theorem.STANDARD_INTEGRAL, Integral(body, variable, low, high), needs
    )


def _gammas_cancelled(value: Symbolic) -> Symbolic:
    plain = sympy.powsimp(sympy.expand(sympy.powdenest(value)))
    return min(sympy.cancel(sympy.expand_func(plain)), plain, key=sympy.count_ops)


def _positive(value: Symbolic, atoms: Atoms) -> Relation:
    """α − 1 > 0 as 1 < α."""
    number, rest = sympy.expand(value).as_coeff_Add()
    return Relation(atoms.tree(-number), "<", atoms.tree(rest))


def _of_counts(model: SampleModel, order: int, atoms: Atoms) -> Moment:
    x, mass = atoms.of(model.response), atoms.of(model.density)
    low, high = (as_number(end) if end else None for end in model.support)
    if low is not None and high is not None and high - low < _MOST_TERMS:
        trials = Trials(model)
        values = map(int, trials.whole_numbers(next(trials.points())))
        total = sum(k**order * mass.subs(x, k) for k in values)
        return Moment(order, atoms.tree(neat(sympy.expand(total))), Theorem.STANDARD_SERIES)
    for symbol in model.symbols if order == 1 else ():
        score = sympy.cancel(sympy.powsimp(sympy.expand(mass.diff(atoms.of(symbol)) / mass)))
        if (slope := sympy.cancel(score.diff(x))) != 0 and not slope.has(x):
            return Moment(order, atoms.tree(neat(-score.subs(x, 0) / slope)), Theorem.SCORE_MEAN)
    raise OutOfReachError("its series is not a standard one")


def _confirm(model: SampleModel, moment: Moment) -> None:
    """A value that did not come from a named family must agree with a numerical one."""
    if moment.theorem is Theorem.STANDARD_MOMENTS:
        return
    trials = Trials(replace(model, facts=model.facts + moment.needs))
    value = trials.function(moment.value)
    points = [point for start in (2, 1, 0) for point in islice(trials.points(start), 1)]
    pairs = ((value(point, 0), trials.mean(point, moment.order)) for point in points)
    # One agreement is enough: close to where a moment ceases to exist, quadrature fails.
    if not any(isclose(exact, found, rel_tol=1e-5, abs_tol=1e-8) for exact, found in pairs):
        raise OutOfReachError("the table's value does not agree with a numerical one")

"""Drawing batches of samples from a context's laws.

Each column has a stream of its own, so a seed gives the same samples whatever the statistic, the
size of a batch or the number of replications.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import ceil, log
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from derive.contexts.families import family_named
from derive.core.context import Autoregression, IndependentRows, Law
from derive.core.errors import DeriveError
from derive.core.expr import Expr, Name, Sym
from derive.core.tree import substitute
from derive.notation.printer import pretty
from derive.notation.reader import Distribution
from derive.teaching.simulating.noise import FAMILY_DRAWS, Array
from derive.teaching.simulating.programs import ROW, evaluated, program
from derive.teaching.simulating.question import Question, random_names
from derive.teaching.simulating.values import PHI, Values

Draw: TypeAlias = Callable[[int], dict[Name, Array]]
# A series starts so far back that this share of its start is left.
_FORGOTTEN = 1e-6
_LARGEST_ROOT = 0.9999


@dataclass(frozen=True)
class Source:
    """`draw(count)` gives that many samples of each column, at `cost` random numbers each."""

    draw: Draw
    cost: int
    # The formulas that describe the law, for the page to give the values in them.
    formulas: tuple[Expr, ...]


def sources(
    question: Question, values: Values, needed: Collection[Name], seed: int
) -> list[Source]:
    found = []
    for place, law in enumerate(question.context.laws):
        if not set(needed).isdisjoint(random_names(law)):
            streams = np.random.default_rng([seed, place]).spawn(2)
            found.append(_source(law, question, values, needed, streams))
    return found


def _source(
    law: Law, question: Question, values: Values, needed: Collection[Name], streams: list[Generator]
) -> Source:
    if isinstance(law, Autoregression):
        return _series(law, question, values, streams[0])
    if isinstance(law, IndependentRows):
        for given in question.distributions:
            name = given.variable.name if isinstance(given.variable, Sym) else None
            if name in law.columns or (name == Name("epsilon") and law.columns[0].base == "y"):
                if given.family != "normal":
                    return _family(law, given, question, values, streams[0])
        if law.family in ("bernoulli", "poisson"):
            given = Distribution(Sym(law.columns[0]), law.family, law.means)
            return _family(law, given, question, values, streams[0])
        if (2, 0)[: len(law.columns)] in dict(law.central):
            return _rows(law, question, values, needed, streams)
    variable = pretty(Sym(random_names(law)[0]))
    raise DeriveError(
        f"The distribution of {variable} is not known, so it cannot be drawn. "
        "Name one with `assume`, as in 'x_i ~ Poisson(3)'."
    )


def _rows(
    law: IndependentRows,
    question: Question,
    values: Values,
    needed: Collection[Name],
    streams: list[Generator],
) -> Source:
    """A second column is ρ times the first one's noise, plus noise of its own."""
    central, is_pair = dict(law.central), law.columns[1:] and law.columns[1] in needed
    formulas: tuple[Expr, ...] = (law.means[0], central[(2, 0)[: len(law.columns)]])
    formulas += (law.means[1], central[0, 2], central[1, 1]) if is_pair else ()
    mean, variance, *second = _fixed(formulas, question, values)
    if not np.all(variance > 0):
        raise DeriveError(f"The variance {pretty(formulas[1])} must be above 0. Check `values`.")
    rows = (values.n,) if law.index else ()

    def draw(count: int) -> dict[Name, Array]:
        noise = question.noise.draw(streams[0], (count, *rows))
        columns = {law.columns[0]: mean + np.sqrt(variance) * noise}
        if second:
            other_mean, other_variance, covariance = second
            own = np.sqrt(np.maximum(other_variance - covariance**2 / variance, 0))
            fresh = question.noise.draw(streams[1], (count, *rows))
            shared = covariance / np.sqrt(variance)
            columns[law.columns[1]] = other_mean + shared * noise + own * fresh
        return columns

    return Source(draw, values.n * (1 + bool(second)), formulas)


def _family(
    law: IndependentRows, given: Distribution, question: Question, values: Values, stream: Generator
) -> Source:
    assert isinstance(given.variable, Sym)
    in_row: dict[Expr, Expr] = dict.fromkeys(given.variable.indices, ROW)
    is_error = given.variable.name not in law.columns
    formulas = (*(substitute(p, in_row) for p in given.parameters), *law.means[:is_error])
    arguments = list(_fixed(formulas, question, values))
    centre = arguments.pop() if is_error else 0.0
    family, rows = family_named(given.family), (values.n,) if law.index else ()

    def draw(count: int) -> dict[Name, Array]:
        try:
            with np.errstate(divide="raise"):
                drawn = FAMILY_DRAWS[family.name](stream, *arguments, (count, *rows))
        except (ValueError, ArithmeticError):
            problem = f"The values are outside the range of {family.signature}. Check `values`."
            raise DeriveError(problem) from None
        return {law.columns[0]: centre + drawn}

    return Source(draw, values.n, formulas)


def _series(law: Autoregression, question: Question, values: Values, stream: Generator) -> Source:
    from scipy.signal import lfilter

    formulas = (law.variance, *(law.coefficients or (Sym(PHI, (ROW,)),)))
    variance, *lags = _fixed(formulas, question, values)
    polynomial = np.hstack([1, -np.hstack(lags)])
    root = float(np.abs(np.roots(polynomial)).max(initial=0.1))
    if root > _LARGEST_ROOT:
        raise DeriveError(
            "With these coefficients the series is not stationary, or too nearly so to draw. "
            f"For one lag, keep φ between −{_LARGEST_ROOT} and {_LARGEST_ROOT}."
        )
    warm_up = len(polynomial) + ceil(log(_FORGOTTEN) / log(root))

    def draw(count: int) -> dict[Name, Array]:
        noise = np.sqrt(variance) * question.noise.draw(stream, (count, warm_up + values.n))
        series = lfilter([1.0], polynomial, noise)
        return {law.series: series[:, warm_up:], law.noise: noise[:, warm_up:]}

    return Source(draw, warm_up + values.n, formulas)


def _fixed(formulas: tuple[Expr, ...], question: Question, values: Values) -> tuple[Array, ...]:
    if program(formulas, question.context).drawn:
        raise DeriveError("A distribution's parameters cannot be random themselves here.")
    return evaluated(formulas, question.context, values)

"""Numerical trials of a density. They may refuse a model or suggest a reading, never prove."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

import mpmath
import sympy

from derive.core.errors import ModelError
from derive.core.expr import MINUS_ONE, ONE, ZERO, Call, Expr, Relation, Sym
from derive.core.tree import free_symbols, names, walk
from derive.core.wording import with_and
from derive.methods.sampling import SampleModel, as_usual, base
from derive.methods.symbolic import Atoms
from derive.notation.printer import latex, pretty

Point = dict[Sym, float]

# Trial values avoid 0 and 1, near which a density may be too steep or too flat to integrate.
_RANGES = ((0.55, 0.95), (1.6, 2.9), (3.2, 6.0), (-0.4, -0.1), (0.1, 0.45), (-3.0, -1.5), (8, 200))
_DRAWS, _TERMS, _TOLERANCE = 400, 2000, 1e-3
_FUNCTIONS = {
    "Phi": lambda x: math.erfc(-x / math.sqrt(2)) / 2,
    "factorial": lambda x: math.gamma(x + 1),
    "binomial": lambda m, x: float(mpmath.binomial(m, x)),
    "polygamma": lambda k, x: float(mpmath.psi(k, x)),
}


class Trials:
    """A model's formulas as floating-point functions, and values that meet its facts."""

    def __init__(self, model: SampleModel) -> None:
        self.model = model
        self._names = (*map(base, model.symbols), *model.constants, *model.covariates)
        self._density = self.function(model.density)
        self._ends = [end and self.function(end) for end in model.support]
        self._facts = [
            (fact.comparison, self.function(fact.right - fact.left))
            for fact in model.facts
            if not model.is_random(fact.left - fact.right) and fact.comparison != "!="
        ]

    def function(self, expr: Expr) -> Callable[[Point, float], float]:
        """Of the names' values and the response. It gives NaN where there is no real value."""
        atoms = Atoms()
        arguments = [atoms.of(name) for name in (*self._names, self.model.response)]
        formula = atoms.of(self.model.unlinked(expr))
        if not formula.free_symbols <= set(arguments) or formula.has(sympy.zoo, sympy.nan):
            raise ModelError(f"{pretty(expr)} has no value for a single observation.")
        compiled = sympy.lambdify(arguments, formula, [_FUNCTIONS, "math"], docstring_limit=0)

        def value(point: Point, x: float) -> float:
            try:
                return float(compiled(*(point[name] for name in self._names), x))
            except (ArithmeticError, ValueError, TypeError):
                return math.nan

        return value

    def points(self, first_range: int = 0) -> Iterator[Point]:
        draws = random.Random(0)
        counts = {
            sym
            for node in walk(self.model.density)
            if isinstance(node, Call) and node.function in ("binomial", "factorial")
            for sym in free_symbols(node)
            if sym in (*self.model.constants, *self.model.covariates)
        }
        for attempt in range(_DRAWS):
            ranges = _RANGES[first_range : first_range + 1 + attempt // 20]
            point = {name: draws.uniform(*draws.choice(ranges)) for name in self._names}
            point |= {name: draws.randint(3, 7) for name in self._names if name in counts}
            if self.allows(point):
                yield point

    def allows(self, point: Point) -> bool:
        low, high = self.ends(point)
        return low < high and all(sign != "=" and gap(point, 0) > 0 for sign, gap in self._facts)

    def ends(self, point: Point) -> tuple[float, float]:
        low, high = self._ends
        return low(point, 0) if low else -math.inf, high(point, 0) if high else math.inf

    def mean(self, point: Point, power: int = 0) -> float:
        """∫ x^power f dx, or the sum. NaN if the density is negative or undefined somewhere."""
        values = [self._density(point, x) for x in self.inside(point)]
        if not all(value >= 0 for value in values):
            return math.nan

        def term(x: float) -> float:
            value = self._density(point, x) * x**power if abs(x) < 1e100 else 0
            return value if math.isfinite(value) else 0

        if self.model.discrete:
            return math.fsum(map(term, self.whole_numbers(point)))
        low, high = self.ends(point)
        kinks = sorted({x for x in (0, *point.values()) if low < x < high})
        return math.fsum(mpmath.fp.quad(term, piece) for piece in pairwise([low, *kinks, high]))

    def inside(self, point: Point) -> list[float]:
        """A few values of the response."""
        if self.model.discrete:
            return sorted(self.whole_numbers(point), key=abs)[:6]
        low, high = self.ends(point)
        low = low if math.isfinite(low) else min(high, 2) - 4
        high = high if math.isfinite(high) else low + 3
        return [low + (high - low) * share for share in (0.02, 0.19, 0.37, 0.58, 0.79, 0.98)]

    def whole_numbers(self, point: Point) -> list[float]:
        low, high = self.ends(point)
        first, last = math.ceil(max(low, -_TERMS)), math.floor(min(high, _TERMS))
        strict = [fact for fact in self.model.facts if fact.comparison == "<"]
        first += first == low and any(f.right == self.model.response for f in strict)
        last -= last == high and any(f.left == self.model.response for f in strict)
        return list(map(float, range(first, last + 1)))

    def slopes(self, point: Point, x: float, name: Sym) -> list[float]:
        """Of the log-density and of the ends of the support."""

        def values(step: float) -> list[float]:
            moved = point | {name: point[name] + step}
            density = self._density(moved, x)
            return [math.log(density) if density > 0 else math.nan, *self.ends(moved)]

        slopes = ((up - down) / 2e-5 for up, down in zip(values(1e-5), values(-1e-5), strict=True))
        return [slope if math.isfinite(slope) else 0 for slope in slopes]


def completed(model: SampleModel) -> SampleModel:
    """A typed density with the support and the ranges in which it integrates to 1."""
    misses: list[tuple[SampleModel, Point, float]] = []
    for candidate in _supports(model):
        trials = Trials(candidate)
        for first_range in (0, 1):
            masses = [
                (point, trials.mean(point)) for point in islice(trials.points(first_range), 2)
            ]
            wrong = [(candidate, point, mass) for point, mass in masses if not _is_one(mass)]
            if masses and not wrong:
                return _with_ranges(trials, masses[0][0])
            misses += wrong
    if not misses:
        raise ModelError("No values were found that meet all the assumptions. Check them.")
    tried, point, mass = next((miss for miss in misses if miss[2] < 1e6), misses[0])
    values = ", ".join(f"{pretty(name)} = {value:.3g}" for name, value in point.items())
    low, high = tried.support
    verb = "sums" if tried.discrete else "integrates"
    span = f"from {pretty(low) if low else '−∞'} to {pretty(high) if high else '∞'} it {verb} to"
    found = f"{span} {mass:.4g}" if mass < 1e6 else f"{span} ∞"
    found = "it is negative or undefined in places" if math.isnan(mass) else found
    raise ModelError(
        f"The density does not integrate to 1: with {values}, {found}. Check its constant factor, "
        'and state its support and ranges with assumptions such as "0 < x < 1" and "theta > 0".'
    )


def _is_one(mass: float) -> bool:
    return abs(mass - 1) < _TOLERANCE


def _supports(model: SampleModel) -> Iterator[SampleModel]:
    """The stated support, or else the usual ones: as an interval, then as whole numbers."""
    x = model.response
    counts = [
        node
        for node in walk(model.density)
        if isinstance(node, Call) and node.function in ("factorial", "binomial")
        if model.is_random(node)
    ]
    tops = [c.args[0] for c in counts if c.args[1:] and not model.is_random(c.args[0])]
    for discrete in (True,) if counts else (False, True):
        usual: Sequence[tuple[Expr | None, Expr | None]] = [(None, None)]
        if model.support == (None, None):
            usual = [*[(ZERO, top) for top in tops], (ZERO, None), (ZERO, ONE), (ONE, None)]
            usual = [*[(None, None)] * (not discrete), *usual]
        for low, high in usual:
            pairs = [(small, large) for small, large in ((low, x), (x, high)) if small and large]
            added = tuple(Relation(a, "<=" if discrete else "<", b) for a, b in pairs)
            words = [f"${latex(x)}$ is a whole number"] * discrete
            words += [f"${latex(as_usual(f))}$" for f in added]
            reading = f"Not stated, but the total probability is 1 where {with_and(words)}."
            yield replace(
                model,
                facts=(*added, *model.facts),
                whole_numbers=(x,) * discrete,
                readings=model.readings + (reading,) * bool(words),
            )


def _with_ranges(trials: Trials, good: Point) -> SampleModel:
    """Bounds each name that has none on the side where the density stops being one."""
    model, added = trials.model, []

    def fails(name: Sym, value: float) -> bool:
        point = good | {name: value}
        return trials.allows(point) and not _is_one(trials.mean(point))

    for name in (*map(base, model.symbols), *model.constants, *model.covariates):
        plain = [f for f in model.facts if not model.is_random(f.left - f.right)]
        if not any(name.name in names(fact.right) for fact in plain):
            floors = ((ONE, 0.8), (ZERO, -0.3), (MINUS_ONE, -1.7))
            low = next((end for end, value in floors if fails(name, value)), None)
            added += [Relation(low, "<", name)] if low and isinstance(good[name], float) else []
        if good[name] < 1 and fails(name, 1.7) and fails(name, 1.1):
            added.append(Relation(name, "<", ONE))
    if not added:
        return model
    listed = with_and(f"${latex(as_usual(fact))}$" for fact in added)
    reading = f"Not stated, but the density needs {listed}."
    return replace(model, facts=(*model.facts, *added), readings=(*model.readings, reading))


def check_identified(model: SampleModel, parameters: Sequence[Expr]) -> None:
    """Refuses a model that some change of these parameters leaves the same."""
    trials, symbols = Trials(model), list(map(base, parameters))
    points = list(islice(trials.points(), 6 * len(symbols)))
    if not points:
        raise ModelError("No values were found that meet all the assumptions. Check them.")
    fixed = {name: points[0][name] for name in (*map(base, model.symbols), *model.constants)}
    draws = random.Random(1)
    spread = [{x: draws.uniform(-2, 3) for x in model.covariates} for _ in range(8 * len(symbols))]
    rows = [p for row in (*points, *spread) if trials.allows(p := row | fixed)]
    rows = rows if model.covariates else rows[:1]
    basis: list[list[float]] = []
    for at, name in enumerate(symbols):
        column = [
            s for row in rows for x in trials.inside(row) for s in trials.slopes(row, x, name)
        ]
        length = math.hypot(*column)
        for unit in basis * 2:
            shadow = math.fsum(a * b for a, b in zip(column, unit, strict=True))
            column = [a - shadow * b for a, b in zip(column, unit, strict=True)]
        if (left := math.hypot(*column)) <= 1e-8 * max(length, 1):
            others = ", ".join(map(pretty, parameters[:at]))
            why = f"is undone by a change in {others}" if length > 1e-8 else "changes nothing"
            raise ModelError(
                f"The model is not identified: a change in {pretty(parameters[at])} {why}. "
                "Drop a parameter, or leave it out of the parameters and give it with the data."
            )
        basis.append([a / left for a in column])

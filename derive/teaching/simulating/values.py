"""The true values of a model's parameters and its design: those given, and defaults."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from derive.contexts.building import reached
from derive.contexts.reading import as_text
from derive.core.context import Autoregression
from derive.core.errors import DeriveError
from derive.core.expr import TWO, Name, Pow, Sym, as_number
from derive.core.tree import walk
from derive.notation.printer import pretty
from derive.notation.reader import read_name
from derive.teaching.settings import whole_number
from derive.teaching.simulating.noise import Array
from derive.teaching.simulating.question import Question, random_names

DEFAULT_N, MOST_ROWS, MOST_COLUMNS, _MOST_ENTRIES = 30, 1_000_000, 100, 20_000_000
X, DESIGN, BETA, PHI, P, RHO = map(Name, ("x", "X", "beta", "phi", "p", "rho"))
SIGMA, SIGMA_Y, SIGMA_XY = Name("sigma"), Name("sigma", "y"), Name("sigma", "xy")
_SCALARS: dict[str, dict[Name, float]] = {
    "sample": {Name("mu"): 0, Name("mu", "y"): 0, SIGMA: 1, SIGMA_Y: 1, RHO: 0},
    "simple": {Name("beta", "0"): 1, Name("beta", "1"): 0.5, SIGMA: 1},
    "multiple": {SIGMA: 1},
    "ar1": {PHI: 0.5, SIGMA: 1},
    "ar2": {Name("phi", "1"): 0.5, Name("phi", "2"): 0.3, SIGMA: 1},
    "ar": {SIGMA: 1},
}


@dataclass(frozen=True)
class Values:
    n: int
    known: Mapping[Name, Array]
    given: frozenset[Name]
    # The columns of X, or the order of a series; 0 where the model has neither.
    p: int = 0

    def of(self, use: Sym) -> Array:
        """The value of a free name, which must have the shape that the name has."""
        name = pretty(Sym(use.name))
        if use.name not in self.known:
            typed = "_".join(filter(None, (use.name.base, use.name.label)))
            example = "1,2,3,…" if use.indices or use.shape else "1"
            if use.name.accent:
                raise DeriveError(f"{name} has no meaning in this context. Define it with `let`.")
            raise DeriveError(
                f"{name} needs a value. Give it in `values`, as in {typed}={example}."
            )
        value = self.known[use.name]
        sizes = {"1": (), "n": (self.n,), "p": (self.p,)}
        if use.shape:
            loose = value.shape or (1,)
            wanted = sum((sizes.get(pretty(s), loose[k:][:1]) for k, s in enumerate(use.shape)), ())
        else:
            wanted = sizes["p" if use.name == PHI else "n"] * len(use.indices)
        if value.shape != wanted:
            size = " × ".join(map(str, wanted)) + " numbers" if wanted else "one number"
            raise DeriveError(f"{name} needs {size}, but has {value.size}. Check `values` and `n`.")
        return value


def settled(question: Question, values: Any, n: Any) -> Values:
    context = question.context
    given = {**_assumed(question), **_given(question, values)}
    rows = given.pop(Name("n"), None)
    columns = [value for name, value in given.items() if name in (X, DESIGN) and value.ndim]
    if n is None:
        n = rows.tolist() if rows is not None else len(columns[0]) if columns else DEFAULT_N
    n = whole_number(n, "n", 1, MOST_ROWS)
    defaults = {name: np.array(float(v)) for name, v in _SCALARS.get(context.name, {}).items()}
    known = {**defaults, **given}
    if context.name == "simple":
        if not np.ptp(known.setdefault(X, np.arange(1.0, n + 1))):
            raise DeriveError("A line needs at least two different values of x.")
    elif context.name == "multiple":
        known |= _design(given, n)
    elif context.name == "ar":
        known[PHI] = np.atleast_1d(known.get(PHI, 0.5))
        known[P] = np.array(float(len(known[PHI])))
    p = int(known[P]) if context.name in ("multiple", "ar") else 0
    true = Values(n, known, frozenset(given), p)
    for name in defaults:
        value = true.of(Sym(name))
        if name in (SIGMA, SIGMA_Y) and value <= 0:
            raise DeriveError(f"{pretty(Sym(name))} must be above 0, not {value:g}.")
    if context.name == "sample":
        scale = known[SIGMA] * known[SIGMA_Y]
        if SIGMA_XY in given:
            known[RHO] = true.of(Sym(SIGMA_XY)) / scale
        if abs(known[RHO]) > 1:
            raise DeriveError(f"A correlation lies between −1 and 1, but ρ is {known[RHO]:g}.")
        known[SIGMA_XY] = known[RHO] * scale
    if SIGMA in known:
        known[Name("mu", "3")] = question.noise.third * known[SIGMA] ** 3
        known[Name("mu", "4")] = question.noise.fourth * known[SIGMA] ** 4
    return true


def _design(given: Mapping[Name, Array], n: int) -> dict[Name, Array]:
    """X and β. The default X does not depend on the seed, so neither do the derived moments."""
    numbered = {int(name.label): v for name, v in given.items() if _is_coefficient(name)}
    design = given.get(DESIGN)
    if design is not None:
        design = design.reshape(len(np.atleast_1d(design)), -1)
        if not np.all(design[:, 0] == 1):
            design = np.column_stack([np.ones(len(design)), design])
    if design is not None or BETA in given:
        p = given[BETA].size if design is None else design.shape[1]
    else:
        p = given[P].tolist() if P in given else max(3, max(numbered, default=0) + 1)
    p = whole_number(p, "p, the number of columns of X,", 1, MOST_COLUMNS)
    if n < p or n * p > _MOST_ENTRIES:
        raise DeriveError(f"With {p} columns, n must be from {p} to {_MOST_ENTRIES // p:,}.")
    if design is None:
        design = np.random.default_rng(0).standard_normal((n, p))
        design[:, 0] = 1
    elif np.linalg.matrix_rank(design / (np.abs(design).max(axis=0) + 1e-300)) < p:
        raise DeriveError("The columns of X are collinear. Leave one out.")
    beta = np.array(given.get(BETA, np.ones(p)), ndmin=1)
    for number, value in numbered.items():
        if number >= len(beta) or value.ndim:
            raise DeriveError(f"β has the entries beta_0 to beta_{len(beta) - 1}, one number each.")
        beta[number] = value
    return {DESIGN: design, BETA: beta, P: np.array(float(p))}


def _is_coefficient(name: Name) -> bool:
    return name.base == "beta" and name.label.isdigit() and not name.accent


def _assumed(question: Question) -> dict[Name, Array]:
    """The values that assumptions such as β₁ = 0 give."""
    found = {}
    for relation in (fact.relation for fact in question.assumed):
        if relation.comparison == "=" and (number := as_number(relation.right)) is not None:
            match relation.left:
                case Sym(name, (), None):
                    found[name] = np.array(float(number))
                case Pow(Sym(name, (), None), exponent) if exponent == TWO and number > 0:
                    found[name] = np.sqrt(float(number))
    return found


def _given(question: Question, values: Any) -> dict[Name, Array]:
    settable = _settable(question)
    found = {}
    for key, value in _pairs(values):
        text = as_text(key).strip()
        head = Sym(DESIGN) if text == "X" else read_name(text, question.context)
        name = next(node for node in walk(head) if isinstance(node, Sym)).name
        if question.context.name == "multiple" and (entry := re.fullmatch(_COEFFICIENT, text)):
            name = Name("beta", str(int(entry[1])))
        elif name not in settable or any(map(as_number, getattr(head, "indices", ()))):
            choices = ", ".join(sorted(pretty(Sym(each)) for each in settable))
            raise DeriveError(f"{text[:40]} cannot be given a value here. These can: {choices}.")
        numbers = _numbers(text, value)
        if isinstance(head, Pow):
            if np.any(numbers <= 0):
                raise DeriveError(f"{text} must be above 0.")
            numbers = numbers ** (1 / float(as_number(head.exponent) or 1))
        found[name] = numbers
    return found


_COEFFICIENT = r"(?:\\?beta|β)_?\{?(\d{1,3})\}?"


def _settable(question: Question) -> set[Name]:
    context = question.context
    arguments = [formula for each in question.distributions for formula in each.parameters]
    uses = reached(
        [*question.sides, *arguments, *map(Sym, _SCALARS.get(context.name, ()))], context
    )
    free = {use.name for use in uses if not context.meaning(use)} - set(map(Name, "ijkt"))
    drawn = {name for law in context.laws for name in random_names(law)}
    drawn |= {law.autocovariance for law in context.laws if isinstance(law, Autoregression)}
    designs = {"simple": {X}, "multiple": {DESIGN, BETA, P}, "ar": {PHI}, "sample": {RHO}}
    own = {sym.name for sym in context.symbols if context.name == "logistic"}
    fixed = {Name("mu", "3"), Name("mu", "4")}
    return (free | own | designs.get(context.name, set()) | {Name("n")}) - drawn - fixed


def _pairs(values: Any) -> list[tuple[Any, Any]]:
    """From a mapping, or from texts such as "beta_1=2, x=1,2,5"."""
    if values is None or isinstance(values, Mapping):
        return list((values or {}).items())
    text = ",".join(map(str, values)) if isinstance(values, list | tuple) else str(values)
    pairs = [part.split("=") for part in re.split(r"[,;]\s*(?=[^,;=]+=)", text)]
    if any(len(pair) != 2 for pair in pairs):
        raise DeriveError(f"{text[:60]!r} is not a list of values. Try beta_1=2,sigma=3.")
    return [(name, value) for name, value in pairs]


def _numbers(name: str, value: Any) -> Array:
    try:
        if isinstance(value, str):
            cells = re.findall(r"[^\s,\[\]()]+", value.replace("−", "-"))
            value = [float(Fraction(cell)) if "/" in cell else float(cell) for cell in cells]
            value = value[0] if len(value) == 1 else value
        numbers = np.array(value, dtype=float)
    except (TypeError, ValueError, ArithmeticError):
        numbers = np.array([])
    if not numbers.size or not np.all(np.abs(numbers) < 1e50):
        raise DeriveError(f"The value of {name} must be a number below 1e50, or a list of them.")
    return numbers

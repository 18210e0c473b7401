"""Polynomials in raw sums, such as Σx² − (Σx)²/n, rewritten in sums about the means."""

from dataclasses import replace

import sympy

from derive.codegen.operations import identifier
from derive.core.errors import OutOfReachError
from derive.core.expr import ONE, Add, Div, Expr, Mul, Neg, Pow, Sum, Sym, mul
from derive.core.shapes import is_scalar
from derive.core.tree import children, free_symbols
from derive.methods.symbolic import Atoms, Symbolic, bounded

_MOST_SUMS = 24


def centred(expr: Add, hints: dict[Expr, str]) -> Expr | None:
    """A proposal in which the large terms have cancelled, if there is one that is no longer."""
    sums = list(dict.fromkeys(_outer_sums(expr)))
    if not 1 < len(sums) <= _MOST_SUMS or not all(is_scalar(s) and s.low == ONE for s in sums):
        return None
    if len({(s.index, s.high) for s in sums}) > 1 or any(map(_is_centred, sums)):
        return None
    try:
        return bounded(lambda: _shortest(expr, sums, hints))
    except OutOfReachError:
        return None


def _outer_sums(expr: Expr) -> list[Sum]:
    if isinstance(expr, Add | Neg | Mul | Div | Pow):
        return [found for child in children(expr) for found in _outer_sums(child)]
    return [expr] if isinstance(expr, Sum) else []


def _is_centred(total: Sum) -> bool:
    return bool(_outer_sums(total.body))


def _shortest(expr: Expr, sums: list[Sum], hints: dict[Expr, str]) -> Expr | None:
    atoms = Atoms()
    top, bottom = sympy.fraction(sympy.together(atoms.of(expr)))
    size = len(sympy.Add.make_args(sympy.expand(top)))
    for weight in (ONE, *(total.body for total in sums)):
        centring = _Centring(atoms, sums[0], weight)
        values = {atoms.atom(total): centring.expanded(total.body) for total in sums}
        if None in values.values() or not centring.has_products:
            continue
        shorter = sympy.expand(top.xreplace(values))
        if len(sympy.Add.make_args(shorter)) <= size:
            for column, mean in centring.means.items():
                if isinstance(column, Sym):
                    hints.setdefault(mean, identifier(replace(column.name, accent="bar")))
            return atoms.tree(sympy.factor_terms(shorter) / bottom.xreplace(values))
    return None


class _Centring:
    """Writes Σ w·(a monomial in the columns) in weighted means and sums about those means."""

    def __init__(self, atoms: Atoms, like: Sum, weight: Expr) -> None:
        self._atoms, self._like, self._weight = atoms, like, weight
        self._count = like.high if weight == ONE else self._sum()
        self.means: dict[Expr, Expr] = {}
        self.has_products = False

    def expanded(self, body: Expr) -> Symbolic | None:
        atoms = self._atoms
        powers = (atoms.of(body) / atoms.of(self._weight)).as_powers_dict()
        powers.pop(1, None)
        product, deviations = sympy.Integer(1), {}
        for base, exponent in powers.items():
            column = atoms.tree(base)
            if self._like.index not in free_symbols(column):
                product *= base**exponent
                continue
            if not exponent.is_Integer or (exponent < 0 and self._weight != ONE):
                return None
            if exponent < 0:
                column, exponent = 1 / column, -exponent
            mean = self.means.setdefault(column, self._sum(column) / self._count)
            deviations[deviation := sympy.Dummy()] = column - mean
            product *= (atoms.atom(mean) + deviation) ** exponent
        if not deviations:
            return product * atoms.of(self._count)
        total = sympy.Integer(0)
        for degrees, coefficient in sympy.Poly(product, *deviations).terms():
            pairs = zip(deviations.values(), degrees, strict=True)
            factors = sorted((d if k == 1 else d**k for d, k in pairs if k), key=repr)
            self.has_products |= sum(degrees) > 1
            if sum(degrees) != 1:
                total += coefficient * atoms.of(self._sum(*factors) if factors else self._count)
        return total

    def _sum(self, *factors: Expr) -> Expr:
        weights = [] if self._weight == ONE else [self._weight]
        return replace(self._like, body=mul(*weights, *factors))

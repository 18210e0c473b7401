"""What depends on a polynomial alone: its atoms, terms and factors.

The steps of a derivation meet the same small polynomials again and again, so these are kept from
one proof to the next.
"""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly

Atom: TypeAlias = int
Monomial: TypeAlias = tuple[tuple[Atom, int], ...]

MAX_TERMS_TO_FACTOR = 1_500
MAX_DEGREE_TO_FACTOR = 60
_MAX_TERMS_TO_KEEP = 30


class Polynomial:
    """The last variable of its ring is atom 0."""

    def __init__(self, poly: fmpq_mpoly) -> None:
        self.poly = poly

    @cached_property
    def text(self) -> str:
        return str(self.poly)

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(atom for atom, power in enumerate(reversed(self.poly.degrees())) if power > 0)

    @cached_property
    def terms(self) -> list[tuple[Monomial, Fraction]]:
        return [
            (tuple((atom, int(row[~atom])) for atom in self.atoms if row[~atom]), fraction(c))
            for row, c in self.poly.terms()
        ]

    @cached_property
    def irreducibles(self) -> list[tuple[fmpq_mpoly, int]]:
        """Monic factors with their powers. A polynomial too large to factor stays whole."""
        poly, degree = self.poly, self.poly.total_degree()
        too_large = len(poly) > MAX_TERMS_TO_FACTOR or degree > MAX_DEGREE_TO_FACTOR
        parts = [(poly, 1)] if too_large or degree == 1 else poly.factor()[1]
        return [(part / part.leading_coefficient(), int(power)) for part, power in parts]


def described(poly: fmpq_mpoly, capacity: int) -> Polynomial:
    if len(poly) > _MAX_TERMS_TO_KEEP:
        return Polynomial(poly)
    if not (kept := _shelf(capacity, str(poly))):
        kept.append(Polynomial(poly))
    return kept[0]


@lru_cache(maxsize=1 << 14)
def _shelf(capacity: int, text: str) -> list[Polynomial]:
    """FLINT's polynomials cannot be keys, so their printed forms stand in."""
    return []


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))

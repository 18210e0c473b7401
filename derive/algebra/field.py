"""Scalars in normal form: reduced quotients of polynomials in atoms.

An atom is a formula that the algebra cannot take apart (x_i, Σx_i², log|x|, tr A), in one fixed
spelling. Equal normal forms are equal functions. The converse can fail, which costs a proof but
never makes a false one.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from derive.algebra.polynomials import Atom as Atom
from derive.algebra.polynomials import Monomial as Monomial
from derive.algebra.polynomials import Polynomial, described, fraction
from derive.core.budget import Budget
from derive.core.errors import OutOfReachError
from derive.core.expr import ONE, Div, Expr, Neg, Pow, Sym, add, as_expr, mul
from derive.core.tree import free_symbols

Number: TypeAlias = int | Fraction

# FLINT cannot be interrupted, so each call's size is bounded before it is made.
MAX_PRODUCT_BYTES = 100_000_000
MAX_TERMS = 60_000
MAX_DEGREE = 1_000
MAX_BITS = 100_000
TOO_LARGE = "the formula grows too large when it is multiplied out"


class OutOfAtomsError(Exception):
    """The polynomial ring is full. The work starts again in a larger one."""


class UndefinedError(OutOfReachError):
    """A part of the formula has no value, whatever the data."""


class Field:
    """The atoms met so far, and the polynomial identities between them (√a² = a)."""

    def __init__(self, capacity: int, budget: Budget) -> None:
        self.capacity = capacity
        self.budget = budget
        self.ring = fmpq_mpoly_ctx.get(("v", capacity), "lex")
        self.exprs: list[Expr] = []
        self.free: list[frozenset[Sym]] = []
        self.root_degree: dict[Atom, int] = {}
        self._atoms: dict[Expr, Scalar] = {}
        self._generators: list[Scalar] = []
        self._numbers: dict[Number, Scalar] = {}
        self._identities: list[fmpq_mpoly] = []
        self._factors: dict[Scalar, tuple[Fraction, list[tuple[Scalar, int]]]] = {}
        self._unit = self.ring.constant(1)
        self.zero = self.number(0)
        self.one = self.number(1)

    def number(self, value: Number) -> Scalar:
        if (known := self._numbers.get(value)) is None:
            constant = self.ring.constant(fmpq(value.numerator, value.denominator))
            known = self._numbers[value] = self.polynomial(constant)
        return known

    def polynomial(self, poly: fmpq_mpoly) -> Scalar:
        return Scalar(self, poly, self._unit)

    def atom(self, expr: Expr) -> Scalar:
        if (known := self._atoms.get(expr)) is None:
            if len(self.exprs) == self.capacity:
                raise OutOfAtomsError
            known = self._atoms[expr] = self.polynomial(self.ring.gen(self.slot(len(self.exprs))))
            self._generators.append(known)
            self.exprs.append(expr)
            self.free.append(frozenset(free_symbols(expr)))
        return known

    def has_atom(self, expr: Expr) -> bool:
        return expr in self._atoms

    def slot(self, atom: Atom) -> int:
        # Newer atoms lead, so an identity rewrites a root in terms of what is under it.
        return self.capacity - 1 - atom

    def generator(self, atom: Atom) -> Scalar:
        return self._generators[atom]

    def monomial(self, powers: Monomial) -> Scalar:
        poly = self._unit
        for atom, power in powers:
            poly = poly * self.ring.gen(self.slot(atom)) ** power
        return self.polynomial(poly)

    def add_identity(self, zero: Scalar) -> None:
        if not zero.is_zero:
            self._identities.insert(0, zero.num)

    def quotient(self, num: fmpq_mpoly, den: fmpq_mpoly) -> Scalar:
        if self._identities and den.is_one():
            num = self._reduced(num)
        elif self._identities:
            num, den = self._without_roots_below(self._reduced(num), self._reduced(den))
        if len(num) + len(den) > MAX_TERMS:
            raise OutOfReachError(TOO_LARGE)
        if den.is_one():
            return Scalar(self, num, den)
        if den.is_zero():
            raise UndefinedError("a denominator is zero for all data")
        self.budget.check()
        if not (common := num.gcd(den)).is_one():
            num, den = num / common, den / common
        leading = den.leading_coefficient()
        return Scalar(self, num / leading, den / leading)

    def product(self, left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
        if (terms := len(left) * len(right)) > 100:
            self.budget.check()
            if terms * (self.capacity + 32) > MAX_PRODUCT_BYTES:
                raise OutOfReachError(TOO_LARGE)
        return left * right

    def factors(self, value: Scalar) -> tuple[Fraction, list[tuple[Scalar, int]]]:
        """A constant, and monic polynomials with their powers, negative in the denominator."""
        if (known := self._factors.get(value)) is None:
            constant = fraction(value.num.leading_coefficient()) if value else Fraction(0)
            below = [(factor, -power) for factor, power in self._irreducibles(value.denominator)]
            known = self._factors[value] = (constant, self._irreducibles(value) + below)
        return known

    def _irreducibles(self, value: Scalar) -> list[tuple[Scalar, int]]:
        """Of the numerator."""
        if value.num.is_constant():
            return []
        if len(value.num) == 1:
            return [(self.generator(atom), power) for atom, power in value.terms[0][0]]
        self.budget.check()
        return [(self.polynomial(part), power) for part, power in value.above.irreducibles]

    def _reduced(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        while not poly.is_constant():
            before = poly
            for identity in self._identities:
                poly = poly % identity
            if poly == before:
                break
            self.budget.check()
        return poly

    def _without_roots_below(
        self, num: fmpq_mpoly, den: fmpq_mpoly
    ) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        """Write 1/√a as √a/a."""
        if self.root_degree and not den.is_constant():
            for atom, degree in reversed(self.root_degree.items()):
                if power := int(den.term_content().degrees()[self.slot(atom)]):
                    rest = self.ring.gen(self.slot(atom)) ** (degree - power)
                    num, den = self._reduced(num * rest), self._reduced(den * rest)
        return num, den


class Scalar:
    """`num`/`den` in lowest terms, with `den` monic."""

    def __init__(self, field: Field, num: fmpq_mpoly, den: fmpq_mpoly) -> None:
        self.field, self.num, self.den = field, num, den
        self._above: Polynomial | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scalar) and self.num == other.num and self.den == other.den

    def __hash__(self) -> int:
        return hash(self.above.text)

    @property
    def above(self) -> Polynomial:
        if self._above is None:
            self._above = described(self.num, self.field.capacity)
        return self._above

    def __bool__(self) -> bool:
        return not self.num.is_zero()

    def _lifted(self, other: Scalar | Number) -> Scalar:
        return other if isinstance(other, Scalar) else self.field.number(other)

    def __add__(self, term: Scalar | Number) -> Scalar:
        other, field = self._lifted(term), self.field
        if self.num.is_zero() or other.num.is_zero():
            return self if other.num.is_zero() else other
        if self.den == other.den:
            return field.quotient(self.num + other.num, self.den)
        common = self.den.gcd(other.den)
        mine, theirs = self.den / common, other.den / common
        num = field.product(self.num, theirs) + field.product(other.num, mine)
        return field.quotient(num, field.product(self.den, theirs))

    def __neg__(self) -> Scalar:
        return Scalar(self.field, -self.num, self.den)

    def __sub__(self, other: Scalar | Number) -> Scalar:
        return self + -other

    def __mul__(self, factor: Scalar | Number) -> Scalar:
        other, field = self._lifted(factor), self.field
        if other is field.one:
            return self
        if self.den.is_one() and other.den.is_one():
            return field.quotient(field.product(self.num, other.num), self.den)
        return field.quotient(
            field.product(self.num, other.num), field.product(self.den, other.den)
        )

    def __truediv__(self, divisor: Scalar | Number) -> Scalar:
        other = self._lifted(divisor)
        return self * Scalar(self.field, other.den, other.num)

    def __pow__(self, power: int) -> Scalar:
        if power < 0:
            return (self.field.one / self) ** -power
        if power < 2:
            return self if power else self.field.one
        polys = (self.num, self.den)
        bits = max(c.height_bits() + len(p).bit_length() for p in polys for c in p.coeffs())
        if power * bits > MAX_BITS or power * max(p.total_degree() for p in polys) > MAX_DEGREE:
            raise OutOfReachError(TOO_LARGE)
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half

    @property
    def is_zero(self) -> bool:
        return self.num.is_zero()

    @property
    def is_one(self) -> bool:
        return self.num.is_one() and self.den.is_one()

    @property
    def is_polynomial(self) -> bool:
        return self.den.is_one()

    @property
    def numerator(self) -> Scalar:
        return self if self.is_polynomial else self.field.polynomial(self.num)

    @property
    def denominator(self) -> Scalar:
        return self.field.one if self.is_polynomial else self.field.polynomial(self.den)

    @property
    def constant(self) -> Fraction | None:
        """The value, if this is a number."""
        return self._number if self.num.is_constant() and self.den.is_one() else None

    @cached_property
    def _number(self) -> Fraction:
        return fraction(self.num.leading_coefficient()) if self else Fraction(0)

    @property
    def integer(self) -> int | None:
        value = self.constant
        return int(value) if value is not None and value.denominator == 1 else None

    @property
    def leads_negative(self) -> bool:
        """Exactly one of a nonzero value and its negative does."""
        return bool(self) and self.num.leading_coefficient() < 0

    @property
    def atoms(self) -> tuple[Atom, ...]:
        """Oldest first."""
        return self.above.atoms if self.den.is_one() else self._atoms_of_quotient

    @cached_property
    def _atoms_of_quotient(self) -> tuple[Atom, ...]:
        return tuple(sorted({*self.above.atoms, *self.denominator.atoms}))

    @property
    def as_atom(self) -> Expr | None:
        """The formula, if this is a single atom."""
        if len(self.num) == 1 == len(self.atoms) and self == self.field.generator(self.atoms[0]):
            return self.field.exprs[self.atoms[0]]
        return None

    @cached_property
    def free(self) -> frozenset[Sym]:
        return frozenset().union(*(self.field.free[atom] for atom in self.atoms))

    def atoms_with(self, sym: Sym) -> list[Atom]:
        return [atom for atom in self.atoms if sym in self.field.free[atom]]

    @property
    def terms(self) -> list[tuple[Monomial, Fraction]]:
        """The terms of the numerator."""
        self.field.budget.check()
        return self.above.terms

    @property
    def constant_term(self) -> Fraction:
        """The number added to a polynomial; 0 for a quotient."""
        if not (self and self.is_polynomial):
            return Fraction(0)
        powers, coefficient = self.terms[-1]
        return Fraction(0) if powers else coefficient

    def coefficients(self, atom: Atom) -> dict[int, Scalar]:
        """The numerator as a polynomial in one atom."""
        variable, poly, found, power = self.field.generator(atom).num, self.num, {}, 0
        while not poly.is_zero():
            poly, remainder = divmod(poly, variable)
            if not remainder.is_zero():
                found[power] = self.field.polynomial(remainder)
            power += 1
        return found

    def collected(self, atoms: Collection[Atom]) -> dict[Monomial, Scalar]:
        """The numerator as a polynomial in several atoms."""
        found: dict[Monomial, Scalar] = {(): self.numerator} if self else {}
        for atom in sorted(atoms):
            self.field.budget.check()
            found = {
                (*powers, (atom, power)) if power else powers: coefficient
                for powers, value in found.items()
                for power, coefficient in value.coefficients(atom).items()
            }
        return found

    def solved_for(self, atom: Atom) -> tuple[Scalar, Scalar] | None:
        """If the numerator is linear in `atom`: its coefficient, and the value that zeroes it."""
        parts = self.coefficients(atom)
        if max(parts, default=0) != 1:
            return None
        return parts[1], -parts.get(0, self.field.zero) / parts[1]

    def replaced(self, images: Mapping[Atom, Scalar]) -> Scalar:
        """Put values in place of atoms. The insides of other atoms are left alone."""
        present = [atom for atom in self.atoms if atom in images]
        if not present:
            return self
        total = self.field.zero
        for powers, term in self.collected(present).items():
            for atom, power in powers:
                term = term * images[atom] ** power
            total += term
        return total if self.is_polynomial else total / self.denominator.replaced(images)

    @cached_property
    def expr(self) -> Expr:
        """A formula with this value, multiplied out."""
        exprs, terms = self.field.exprs, []
        for powers, coefficient in self.terms:
            factors = [exprs[a] if k == 1 else Pow(exprs[a], as_expr(k)) for a, k in powers]
            number = as_expr(abs(coefficient))
            term = mul(*([] if number == ONE else [number]), *factors)
            terms.append(Neg(term) if coefficient < 0 else term)
        return add(*terms) if self.is_polynomial else Div(add(*terms), self.denominator.expr)

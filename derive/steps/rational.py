"""Formulas as ratios of polynomials in the symbols that they show. No name is unfolded."""

from collections.abc import Hashable
from fractions import Fraction
from math import prod

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from derive.core.expr import Add, Expr, N, Neg, terms
from derive.core.shapes import is_scalar
from derive.core.tree import walk
from derive.steps.terms import Term, positive_first, spelling, total

_Ratio = tuple[fmpq_mpoly, fmpq_mpoly]


def factored(expr: Expr) -> Expr:
    """One fraction in lowest terms, above and below as a product of irreducible factors."""
    ring = _Ring(expr)
    top, bottom = ring.ratio(expr)
    if top.is_zero():
        return total([])
    term = ring.factors(top) / ring.factors(bottom)
    return sign_absorbed(term, set(walk(expr))).expr


def sign_absorbed(term: Term, written: set[Expr]) -> Term:
    """(b − a)c in place of −(a − b)c. A divisor that was `written` stays as it is."""
    for base, power in term.powers:
        if (power < 0 and base in written) or _counts_rows(base):
            continue
        if term.number < 0 and power % 2 and any(isinstance(t, Neg) for t in terms(base)):
            turned = positive_first(total(-Term.of(part) for part in terms(base)))
            return Term(
                -term.number, tuple((turned if b is base else b, k) for b, k in term.powers)
            )
    return term


def _counts_rows(bracket: Expr) -> bool:
    """Books write n − 3, and never 3 − n."""
    return terms(bracket)[0] == N


def _scalar_powers(expr: Expr) -> tuple[Fraction, tuple[tuple[Expr, int], ...]]:
    term = Term.of(expr)
    whole = ((Term(matrices=term.matrices).expr, 1),) if term.matrices else ()
    return term.number, term.powers + whole


class _Ring:
    def __init__(self, expr: Expr):
        self._atoms: dict[Hashable, Expr] = {}
        self._gather(expr)
        self._flint = fmpq_mpoly_ctx.get(("v", max(len(self._atoms), 1)), "lex")
        self._variables = dict(zip(self._atoms, self._flint.gens(), strict=False))
        self._one = self._flint.constant(1)
        # A factor that the author has written already keeps its sign and its order.
        self._written = [node for node in walk(expr) if isinstance(node, Add) and self._has(node)]

    def _gather(self, expr: Expr) -> None:
        for part in terms(expr):
            for base, _ in _scalar_powers(part)[1]:
                if isinstance(base, Add):
                    self._gather(base)
                else:
                    self._atoms.setdefault(spelling(base), base)

    def _has(self, expr: Expr) -> bool:
        return is_scalar(expr) and all(
            self._has(base) if isinstance(base, Add) else spelling(base) in self._atoms
            for part in terms(expr)
            for base, _ in _scalar_powers(part)[1]
        )

    def ratio(self, expr: Expr) -> _Ratio:
        top, bottom = self._one * 0, self._one
        for part in terms(expr):
            number, powers = _scalar_powers(part)
            above, below = self._one * fmpq(number.numerator, number.denominator), self._one
            for base, power in powers:
                pair = self._base(base)[:: 1 if power > 0 else -1]
                above, below = above * pair[0] ** abs(power), below * pair[1] ** abs(power)
            top, bottom = top * below + above * bottom, bottom * below
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        return top, bottom

    def _base(self, base: Expr) -> _Ratio:
        if isinstance(base, Add):
            return self.ratio(base)
        return self._variables[spelling(base)], self._one

    def factors(self, polynomial: fmpq_mpoly) -> Term:
        number, factors = polynomial.factor()
        parts = [self._term(factor) ** int(power) for factor, power in factors]
        return prod(parts, start=Term(_fraction(number)))

    def _term(self, factor: fmpq_mpoly) -> Term:
        for node in self._written:
            if len(factor) <= len(node.terms) and _has_brackets(node):
                continue  # 2n − 1 is plainer than 2(n − 1) + 1
            top, bottom = self.ratio(node)
            for sign in (1, -1):
                if top == factor * bottom * sign:
                    return Term(Fraction(sign), ((node, 1),))
        monomials = [
            Term(
                _fraction(number),
                tuple((a, int(k)) for a, k in zip(self._atoms.values(), powers, strict=True) if k),
            )
            for powers, number in factor.terms()
        ]
        return Term.of(positive_first(total(monomials)))


def _has_brackets(node: Add) -> bool:
    return any(isinstance(base, Add) for part in node.terms for base in Term.of(part).bases)


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))

"""Writing a scalar normal form as a textbook would: factored, in order, with sums rejoined."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from fractions import Fraction

from derive.algebra import sums
from derive.algebra.field import Atom, Monomial, Scalar
from derive.algebra.functions import log
from derive.algebra.normal import Algebra
from derive.algebra.signs import NONNEGATIVE, NONPOSITIVE
from derive.algebra.tidy.naming import Names
from derive.algebra.tidy.spelling import fraction, length, scaled, signed, summed
from derive.algebra.words import Matrix, Word
from derive.core.expr import (
    ZERO,
    Call,
    Const,
    Expr,
    Name,
    Neg,
    Pow,
    Ranged,
    Sum,
    Sym,
    as_number,
    call,
)  # fmt: skip
from derive.core.tree import children, map_children, walk, with_children

MAX_TERMS_REGROUPED = 14


class ScalarPhrases(ABC):
    def __init__(self, algebra: Algebra, allowed: Collection[Name] | None, source: Expr) -> None:
        self.algebra, self.field = algebra, algebra.field
        self.names = Names(algebra, allowed, source)
        met = [node.name for node in walk(source) if isinstance(node, Sym)]
        self._order_met = {name: met.index(name) for name in met}
        self._uses_gamma = any(isinstance(n, Call) and n.function == "gamma" for n in walk(source))
        self._scalars: dict[Scalar, Expr] = {}
        self._polynomials: dict[Scalar, Expr] = {}

    @abstractmethod
    def of(self, matrix: Matrix) -> Expr: ...

    @abstractmethod
    def word(self, word: Word) -> Expr: ...

    def scalar(self, value: Scalar) -> Expr:
        if value.constant is not None:
            return fraction(value.constant, []) if value else ZERO
        if value not in self._scalars:
            self._scalars[value] = min(self._scalar_forms(value), key=length)
        return self._scalars[value]

    def _scalar_forms(self, value: Scalar) -> Iterator[Expr]:
        yield from self._under_one_root(value)
        for version in self.names.versions(value):
            yield self._factored(version)
            yield from self._distributed(version)
        yield from self._as_one_sum(value)

    def _factored(self, value: Scalar) -> Expr:
        constant, factors = self.field.factors(value)
        exponent, oriented = self.field.zero, []
        for factor, power in factors:
            match factor.as_atom:
                case Call("exp") | Pow(Call("abs", (Call("exp"),))):
                    exponent += log(self.algebra, factor) * power
                    continue
            if self._reads_backwards(factor):
                factor, constant = -factor, constant * (-1) ** (power % 2)
            oriented.append((factor, power))
        for place, (factor, power) in enumerate(oriented):
            if constant < 0 and power == 1 and self._may_turn(factor):
                oriented[place], constant = (-factor, power), -constant
        oriented.sort(key=lambda pair: self._factor_rank(pair[0]))
        parts = [(self._polynomial(factor), power) for factor, power in oriented]
        return fraction(constant, parts + self._exponentials(exponent))

    def _exponentials(self, exponent: Scalar) -> list[tuple[Expr, int]]:
        """exp(a log b + c) as b^a e^c."""
        parts: list[tuple[Expr, int]] = []
        for atom in exponent.atoms:
            expr, solution = self.field.exprs[atom], exponent.solved_for(atom)
            if isinstance(expr, Call) and expr.function == "log" and solution:
                rate = solution[0] / exponent.denominator
                exponent -= rate * self.field.generator(atom)
                side = -1 if all(c < 0 for _, c in rate.terms) else 1
                parts.append((Pow(self._inner(expr.args[0]), self.scalar(rate * side)), side))
        return [*parts, (call("exp", self.scalar(exponent)), 1)] if exponent else parts

    def _reads_backwards(self, poly: Scalar) -> bool:
        if len(poly.terms) == 1:
            return False
        if not self._has_names(poly) and not (signs := self.algebra.signs.of(poly)) >= {-1, 1}:
            return signs <= NONPOSITIVE
        if len({c < 0 for _, c in poly.terms}) == 2 and len(poly.terms) > 2:
            lone = [c for _, c in poly.terms if sum((c < 0) == (d < 0) for _, d in poly.terms) == 1]
            if lone:  # y − a − bx rather than a + bx − y
                return lone[0] < 0
        return self._ordered(poly)[0][1] < 0

    def _has_names(self, poly: Scalar) -> bool:
        return any(self.algebra.context.meaning(sym) is not None for sym in poly.free)

    def _may_turn(self, poly: Scalar) -> bool:
        """Whether −(a − b) is better written b − a."""
        if len(poly.terms) != 2 or poly.constant_term or len({c < 0 for _, c in poly.terms}) < 2:
            return False
        return self._has_names(poly) or not self.algebra.signs.of(poly) <= NONNEGATIVE

    def _distributed(self, value: Scalar) -> Iterator[Expr]:
        """a(b + c)/d as a(b/d + c/d), or as ab/d + ac/d."""
        compound = [f for f, power in self.field.factors(value)[1] if power == 1 and f.terms[1:]]
        if not compound or len((top := max(compound, key=lambda f: len(f.terms))).terms) > 8:
            return
        top = -top if self._reads_backwards(top) else top
        terms = [self.field.monomial(powers) * c for powers, c in self._ordered(top)]
        rest = value / top
        if not value.is_polynomial:
            yield summed([self._factored(term * rest) for term in terms])
            inside = summed([self._factored(term / rest.denominator) for term in terms])
            yield scaled(self._factored(rest.numerator), inside)
        for atom in (atom for atom in top.atoms if atom not in value.denominator.atoms):
            if len(groups := top.coefficients(atom)) > 1 and len(groups) < len(terms):
                powers = sorted(groups)
                variable = self.field.generator(atom)
                yield summed([self._factored(groups[k] * variable**k * rest) for k in powers])

    def _polynomial(self, poly: Scalar) -> Expr:
        if poly.as_atom is not None:
            return self._atom(poly.as_atom)
        if poly not in self._polynomials:
            terms = [self.field.monomial(powers) * c for powers, c in self._ordered(poly)]
            forms = [summed([self._factored(term) for term in terms])]
            if 2 < len(terms) <= MAX_TERMS_REGROUPED:
                forms.extend(self._regrouped(poly, terms))
            if not self._has_names(poly):
                forms.extend(self._as_one_sum(poly))
            self._polynomials[poly] = min(forms, key=length)
        return self._polynomials[poly]

    def _regrouped(self, poly: Scalar, terms: list[Scalar]) -> Iterator[Expr]:
        """Terms with a common atom taken together, if that makes the rest factor."""
        for atom in sorted(poly.atoms, key=self._atom_rank)[:5]:
            having = sum((term for term in terms if atom in term.atoms), self.field.zero)
            groups = [poly - having, having]
            if any(len(self.field.factors(g)[1]) < 2 and g.terms[2:] for g in groups):
                groups = [g for g in groups if len(poly.terms) <= 5 or self._is_square(g)]
            if len(groups) == 2 and all(groups):
                yield summed([self._factored(group) for group in groups])

    def _is_square(self, poly: Scalar) -> bool:
        factors = self.field.factors(poly)[1]
        return len(poly.terms) < 3 or len(factors) > 1 or factors[0][1] > 1

    def _as_one_sum(self, value: Scalar) -> Iterator[Expr]:
        """aΣf + bΣg as Σ(af + bg)."""
        atoms = [a for a in value.atoms if isinstance(self.field.exprs[a], Sum)]
        if not atoms or set(atoms) & set(value.denominator.atoms):
            return
        body, rest, indices = self.field.zero, self.field.zero, set()
        for powers, coefficient in value.collected(atoms).items():
            if not powers:
                rest = coefficient
                continue
            found = sums.opened(self.algebra, self.field.exprs[powers[0][0]], value.free)
            if found is None or len(powers) > 1 or powers[0][1] > 1:
                return
            body += coefficient * found[0]
            indices.add(found[1])
        if len(indices) > 1 or (len(atoms) == 1 and not rest):
            return
        index = indices.pop()
        low, high = self.algebra.indices.dummies[index]
        assert low is not None and high is not None
        share = rest / (high - low + 1)
        for inside in {share if share.is_polynomial else self.field.zero, self.field.zero}:
            summand, front = (body + inside) / value.denominator, self.field.one
            outside = (rest - inside * (high - low + 1)) / value.denominator
            for factor, power in self.field.factors(summand)[1]:
                front *= factor**power if index not in factor.free else 1
            content = min(abs(c) for _, c in (summand / front).terms)
            phrase = self.scalar(summand / front / content)
            negative = isinstance(phrase, Neg)
            total = Sum(signed(negative, phrase), index, low.expr, high.expr)
            whole = scaled(self.scalar(front * (-content if negative else content)), total)
            yield summed([self.scalar(outside), whole]) if outside else whole

    def _under_one_root(self, value: Scalar) -> Iterator[Expr]:
        """A product of square roots, as what comes out of the root times one root."""
        roots = [a for a in value.atoms if self.field.root_degree.get(a) == 2]
        if not roots or len(value.collected(roots)) > 1:
            return
        square = value * value
        if any(atom in self.field.root_degree for atom in square.atoms):
            return
        constant, factors = self.field.factors(self.names.versions(square)[0])
        outside, inside = self.field.one, self.field.number(constant)
        for factor, power in factors:
            odd = power % 2 if power > 0 else -(power % 2)
            outside, inside = outside * factor ** ((power - odd) // 2), inside * factor**odd
        root = call("sqrt", self._factored(inside))
        below = not inside.numerator.atoms and inside.denominator.atoms
        phrase = scaled(self._factored(outside), root)
        if below:
            phrase = self._factored(outside) / call("sqrt", self._factored(inside**-1))
        for negative in (False, True):
            if self.algebra.scalar(signed(negative, phrase)) == value:
                yield signed(negative, phrase)

    def _atom(self, expr: Expr) -> Expr:
        if (word := self.algebra.matrices.closed_words.get(expr)) is not None:
            return self.word(word) if word[0].is_row else call("tr", self.word(word))
        match expr:
            case Sym() | Const():
                return expr
            case Pow(base, exponent) if as_number(exponent) == Fraction(1, 2):
                return call("sqrt", self._inner(base))
            case Call("delta", (gap, _)) if len(terms := self.algebra.scalar(gap).terms) == 2:
                first, second = (self.field.monomial(powers) * c for powers, c in terms)
                return call("delta", *sorted((first.expr, (-second).expr), key=repr))
            case Call("factorial", (arg,)) if self._uses_gamma:
                return call("gamma", self.scalar(self.algebra.scalar(arg) + 1))
            case Call("E", (arg,)) if self.algebra.constrained or isinstance(arg, Pow):
                return expr
        if isinstance(expr, Ranged):
            return with_children(expr, (self._inner(expr.body), *children(expr)[1:]))
        return map_children(expr, self._inner)

    def _inner(self, expr: Expr) -> Expr:
        """A part of an atom. Bars that the normal form put round a quantity of one sign go."""
        return self.of(self.algebra.value(expr))

    def _ordered(self, poly: Scalar) -> list[tuple[Monomial, Fraction]]:
        """n − 1 and x̄ − μ, but 1 − φ² and β₀ + β₁x."""
        counting = self.algebra.indices.is_whole(poly * poly.terms[0][1] ** -1)
        counting = counting or all(
            self.field.exprs[a] in self.algebra.indices.whole for a in poly.atoms
        )

        def rank(term: tuple[Monomial, Fraction]) -> tuple[object, ...]:
            degree = sum(power for _, power in term[0])
            ranks = sorted(self._atom_rank(atom) for atom, _ in term[0])
            if counting:
                return (-degree, ranks)
            return (bool(degree), degree, -ranks[-1][0] if ranks else 0, ranks)

        return sorted(poly.terms, key=rank)

    def _atom_rank(self, atom: Atom) -> tuple[int, int, str]:
        """Sizes, then parameters, then statistics, then data, then functions and sums."""
        expr = self.field.exprs[atom]
        if not isinstance(expr, Sym):
            return (1 if isinstance(expr, Const) else 5 + isinstance(expr, Ranged), 0, repr(expr))
        if expr in self.algebra.indices.whole:
            return (0, expr.name.base != "n", repr(expr))
        defined = self.algebra.context.meaning(expr) is not None
        kind = 3 + defined if expr.indices else 2 if defined else 1
        return (kind, 0 if defined else self._order_met.get(expr.name, 99), repr(expr))

    def _factor_rank(self, factor: Scalar) -> tuple[object, ...]:
        highest = max(map(self._atom_rank, factor.atoms))
        compound = len(factor.terms) > 1
        return (highest[0] > 0, highest[0] > 5, compound, highest, -factor.constant_term)

"""Writing a scalar normal form as a textbook would: factored, in order, with sums rejoined."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from fractions import Fraction
from itertools import combinations, product
from math import prod

from derive.algebra import sums
from derive.algebra.field import Atom, Monomial, Scalar
from derive.algebra.functions import log, root_power
from derive.algebra.normal import Algebra
from derive.algebra.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, Signs
from derive.algebra.tidy.naming import Names
from derive.algebra.tidy.spelling import divided, fraction, length, scaled, signed, summed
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
MAX_FACTORS_UNDER_A_ROOT = 3


def _with_conjugates_joined(factors: list[tuple[Scalar, int]]) -> list[tuple[Scalar, int]]:
    """1 − φ² rather than (1 − φ)(1 + φ)."""
    for (first, power), (second, other) in combinations(factors, 2):
        if power == other and len(first.terms) == len(second.terms) == 2:
            if len((joined := first * second).terms) == 2:
                rest = [pair for pair in factors if pair[0] not in (first, second)]
                return _with_conjugates_joined([*rest, (joined, power)])
    return factors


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
        for name, power, constant in self.names.multiples(value):
            yield fraction(constant, [(name, power)])
        yield from self._under_one_root(value)
        for version in self.names.versions(value):
            yield self._factored(version)
            yield from self._distributed(version)
        yield from self._as_one_sum(value)

    def _factored(self, value: Scalar) -> Expr:
        constant, factors = self.field.factors(value)
        exponent, oriented = self.field.zero, []
        for factor, power in _with_conjugates_joined(factors):
            if self._is_exponential(factor):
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

    def _is_exponential(self, factor: Scalar) -> bool:
        match factor.as_atom:
            case Call("exp") | Pow(Call("abs", (Call("exp"),))):
                return True
        return False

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
        if not (signs := self._signs(poly)) >= NONZERO:
            return signs <= NONPOSITIVE
        for side in (True, False):  # y − a − bx rather than a + bx − y
            alike = [powers for powers, c in poly.terms if (c < 0) == side]
            if len(alike) == 1 < len(poly.terms) - 1 and sum(k for _, k in alike[0]) == 1:
                return side
        return self._ordered(poly)[0][1] < 0

    def _signs(self, poly: Scalar) -> Signs:
        return self.algebra.signs.of(self._without_names(poly), 1)

    def _without_names(self, value: Scalar) -> Scalar:
        return self.algebra.scalar(value.expr) if self._has_names(value) else value

    def _has_names(self, poly: Scalar) -> bool:
        return not self.names.atoms.isdisjoint(poly.atoms)

    def _may_turn(self, poly: Scalar) -> bool:
        """Whether −(a − b) is better written b − a."""
        if len(poly.terms) != 2 or poly.constant_term or len({c < 0 for _, c in poly.terms}) < 2:
            return False
        return not self._signs(poly) <= NONNEGATIVE

    def _distributed(self, value: Scalar) -> Iterator[Expr]:
        """a(b + c)/d as a(b/d + c/d), or as ab/d + ac/d."""
        compound = [f for f, power in self.field.factors(value)[1] if power == 1 and f.terms[1:]]
        if not compound or len((top := max(compound, key=lambda f: len(f.terms))).terms) > 8:
            return
        top = -top if self._reads_backwards(top) else top
        terms = [self.field.monomial(powers) * c for powers, c in self._ordered(top)]
        rest = value / top
        groupings = [] if value.is_polynomial else [terms]
        for atom in top.atoms:
            if 1 < len(groups := top.coefficients(atom)) < len(terms):
                variable = self.field.generator(atom)
                groupings.append([groups[k] * variable**k for k in sorted(groups)])
        for parts in groupings:
            if not value.is_polynomial:
                inside = [self._factored(part / rest.denominator) for part in parts]
                yield scaled(self._factored(rest.numerator), summed(sorted(inside, key=length)))
            yield summed([self._factored(part * rest) for part in parts])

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
                steady = index not in factor.free and not self._is_exponential(factor)
                front *= factor**power if steady else 1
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
        ((powers, _),) = value.collected(roots).items()
        radicand = self.field.monomial(powers) ** 2
        if any(atom in self.field.root_degree for atom in radicand.atoms):
            return
        constant, factors = self.field.factors(self.names.versions(radicand)[0])
        odd = [factor for factor, power in factors if power % 2][:MAX_FACTORS_UNDER_A_ROOT]
        number = self.field.number(abs(constant.numerator * constant.denominator))
        for sides in product((1, -1), repeat=len(odd)):
            parts = [-f if self._reads_backwards(f) else f for f in odd]
            inside = prod((f**side for f, side in zip(parts, sides, strict=True)), start=number)
            root = root_power(self.algebra, self._without_names(inside), Fraction(1, 2))
            for turn, outside in ((1, value / root), (-1, value * root)):
                if 1 in sides and not set(outside.atoms) & self.field.root_degree.keys():
                    sqrt = call("sqrt", self._factored(inside))
                    front = self._factored(self.names.versions(outside)[0])
                    yield scaled(front, sqrt) if turn == 1 else divided(front, sqrt)

    def _atom(self, expr: Expr) -> Expr:
        if (word := self.algebra.matrices.closed_words.get(expr)) is not None:
            return self.word(word) if word[0].is_row else call("tr", self.word(word))
        match expr:
            case Sym() | Const() | Call("Var" | "Cov"):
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

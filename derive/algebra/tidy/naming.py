"""Bringing defined names into a normal form, by solving each definition for one of its atoms."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction

from derive.algebra.field import Atom, Scalar
from derive.algebra.normal import Algebra
from derive.algebra.tidy.spelling import length
from derive.algebra.words import Matrix
from derive.core.context import Definition
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import TWO, Add, Call, Div, Expr, Mul, Name, Pow, Sym, call
from derive.core.tree import children, free_symbols, names, walk

BEAM_WIDTH = 3
MAX_TERMS = 300


@dataclass(frozen=True)
class _Attempt:
    value: Scalar
    images: dict[Atom, Scalar]
    cost: float


def _is_abbreviation(definition: Definition) -> bool:
    """A second name, or a name for a short sum such as ε_i, hides more than it explains."""
    head, body = definition.head, definition.body
    divides = any(isinstance(node, Div) for node in walk(body))
    short_sum = isinstance(body, Add) and not divides and bool(children(head) or head.shape)
    return short_sum or isinstance(body, Sym)


class Names:
    """The defined names that may stand in the answer to `source`."""

    def __init__(self, algebra: Algebra, allowed: Collection[Name] | None, source: Expr) -> None:
        self.algebra = algebra
        mentioned = names(source)
        self._heads: list[Sym] = []
        for definition in algebra.context.definitions:
            head = definition.head
            if isinstance(head, Sym) and head not in self._heads:
                abbreviates = _is_abbreviation(definition)
                wanted = head != source and (head.name in mentioned or not abbreviates)
                if wanted if allowed is None else head.name in allowed:
                    self._heads.append(head)
        # The atoms that stand for names.
        self.atoms: set[Atom] = set()
        self._source = source
        self._weights: dict[Atom, float] = {}

    def matrices(self) -> Iterator[tuple[Sym, Matrix]]:
        for head in self._heads:
            if head.shape and not head.indices and (value := self._value(head)) and value.terms:
                yield head, value

    def versions(self, value: Scalar) -> list[Scalar]:
        """Ways to write `value` with names as atoms, the likely shortest first."""
        attempts = [_Attempt(value, {}, self._cost(value))]
        if len(value.terms) > MAX_TERMS or all(self._is_plain(atom) for atom in value.atoms):
            return [value]
        for use, meaning in self._scalars(value):
            for attempt in attempts[:BEAM_WIDTH]:
                attempts.extend(self._with_name(attempt, use, meaning))
            attempts = sorted(attempts, key=lambda attempt: attempt.cost)[:BEAM_WIDTH]
        return [attempt.value for attempt in attempts]

    def multiples(self, value: Scalar) -> Iterator[tuple[Expr, int, Fraction]]:
        """The names of which `value` is a numerical multiple, or of whose square it is."""
        if not all(self._is_plain(atom) for atom in value.atoms) and len(value.terms) < MAX_TERMS:
            for use, meaning in self._scalars(value):
                has_root = any(atom in self.algebra.field.root_degree for atom in meaning.atoms)
                for power in (1, 2) if has_root else ():
                    if constant := (value / meaning**power).constant:
                        yield use, power, constant

    def _is_plain(self, atom: Atom) -> bool:
        return isinstance(self.algebra.field.exprs[atom], Sym)

    def _value(self, use: Expr) -> Matrix | None:
        try:
            return self.algebra.value(use)
        except (OutOfReachError, ShapeError):
            self.algebra.field.budget.check()
            return None

    def _scalars(self, value: Scalar) -> Iterator[tuple[Expr, Scalar]]:
        """The names whose atoms all occur in `value`, or in the names before them."""
        algebra = self.algebra
        rows = [sym for sym in value.free if sym in algebra.indices.whole]
        rows = sorted((row for row in rows if not algebra.indices.is_size(row)), key=repr)
        present = {sym.name for sym in value.free} | {size.name for size in algebra.indices.whole}
        for head in self._heads:
            uses = [Sym(head.name, (row,) * len(head.indices)) for row in rows]
            for use in uses if head.indices else [head]:
                if not head.shape and self._free_names(use) <= present:
                    if (meaning := self._value(use)) and meaning.is_scalar:
                        yield use, meaning.scalar
        for moment in () if algebra.constrained else self._second_moments(value):
            if moment != self._source:
                yield moment, algebra.scalar(moment)

    def _second_moments(self, value: Scalar) -> Iterator[Expr]:
        """Var X for E[X²], and Cov(X, Y) for E[XY]."""
        for atom in value.atoms:
            match self.algebra.field.exprs[atom]:
                case Call("E", (Pow(Sym() as variable, power),)) if power == TWO:
                    yield call("Var", variable)
                case Call("E", (Mul((Sym() as first, Sym() as second)),)):
                    yield call("Cov", first, second)

    def _free_names(self, expr: Expr) -> set[Name]:
        found: set[Name] = set()
        for sym in free_symbols(expr):
            body = self.algebra.context.meaning(sym)
            found |= {sym.name} if body is None else self._free_names(body)
        return found - {span.index.name for span in self.algebra.context.ranges}

    def _with_name(self, attempt: _Attempt, use: Expr, meaning: Scalar) -> Iterator[_Attempt]:
        field = self.algebra.field
        zero = meaning.replaced(attempt.images) - field.atom(use)
        self.atoms.update(field.atom(use).atoms)
        if any(atom in field.root_degree for atom in zero.atoms):
            return
        for atom in sorted(set(zero.atoms) & set(attempt.value.atoms), reverse=True):
            if field.exprs[atom] in self.algebra.indices.whole or field.exprs[atom] == use:
                continue
            if (solution := zero.solved_for(atom)) and solution[1]:
                image = {atom: solution[1]}
                value = attempt.value.replaced(image)
                if len(value.num) + len(value.den) <= MAX_TERMS:
                    images = {a: v.replaced(image) for a, v in attempt.images.items()} | image
                    yield _Attempt(value, images, self._cost(value))

    def _cost(self, value: Scalar) -> float:
        total = 0.0
        for factor, power in self.algebra.field.factors(value)[1]:
            total += 0.3 * (abs(power) > 1)
            for powers, _ in factor.terms:
                total += 0.5 + sum(self._weight(atom) + 0.3 * (k > 1) for atom, k in powers)
        return total

    def _weight(self, atom: Atom) -> float:
        if atom not in self._weights:
            self._weights[atom] = length(self.algebra.field.exprs[atom])
        return self._weights[atom]

"""The value of a formula, once its free names have values."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, TypeAlias

from flint import arb, fmpq

from derive.core import expr as e
from derive.core.context import Definition
from derive.core.errors import OutOfReachError
from derive.core.expr import ONE, Apply, Expr, Name, Sym
from derive.core.shapes import is_scalar, shape_of
from derive.prove.evaluator import functions, matrices
from derive.prove.evaluator.coordinates import Key, key_of_cell
from derive.prove.evaluator.duals import Dual, slope_of
from derive.prove.evaluator.laws import Chance, Outcome
from derive.prove.evaluator.limits import MOST_TERMS, MisfitError, UndefinedError, at_most, spend
from derive.prove.evaluator.matrices import Matrix, Value, cells, each, scalar, size_of, tabulate
from derive.prove.evaluator.polynomials import (
    NotPolynomialError,
    are_random,
    degree_of,
    require_polynomial,
    variable_of_integral,
)
from derive.prove.evaluator.reals import (
    NOUGHT,
    UNITY,
    Scalar,
    bounded,
    is_whole,
    reciprocal,
    settled_sign,
    whole,
)
from derive.prove.evaluator.series import geometric_sum
from derive.prove.evaluator.survey import Glossary

Bound: TypeAlias = Mapping[Name, Scalar]
_UNBOUND: Bound = {}


@dataclass(frozen=True, eq=False)
class Scope:
    """Data, seen from one place in a formula: perhaps under a derivative, a function or E."""

    glossary: Glossary
    free: Callable[[Key], Scalar]
    # Values that hide the data and the definitions: arguments, and variables that are varied.
    overrides: Mapping[Key, Scalar] = field(default_factory=dict)
    level: int = 0
    integrals_around: int = 0
    outcome: Outcome | None = None
    outer: "Scope | None" = None
    _known: dict[object, Any] = field(default_factory=dict, init=False)

    def value(self, expr: Expr, bound: Bound = _UNBOUND) -> Value:
        return _RULES[type(expr)](self, expr, bound)

    def number(self, expr: Expr, bound: Bound = _UNBOUND) -> Scalar:
        return scalar(_RULES[type(expr)](self, expr, bound))

    def count(self, expr: Expr, bound: Bound = _UNBOUND) -> int:
        return whole(_RULES[type(expr)](self, expr, bound))

    def side(self, expr: Expr, bound: Bound) -> Value:
        """The value of a whole side, kept: the next step or repair is likely to have it too."""
        memo = (expr, *bound.items())
        found = self._known.get(memo)
        if found is None:
            found = self._known[memo] = self.value(expr, bound)
        return found

    def under(self, outcome: Outcome | None) -> "Scope":
        return replace(self, outcome=outcome, outer=self.outer or self)

    @property
    def chance(self) -> Chance:
        """The laws, with their parameters as they stand here."""
        if Chance not in self._known:
            if self.outcome is None:
                self._known[Chance] = Chance(self)
            else:
                unchanged = self.overrides is self.outcome.chance.scope.overrides
                self._known[Chance] = self.outcome.chance if unchanged else self.under(None).chance
        chance: Chance = self._known[Chance]
        return chance

    def lookup(self, key: Key, bound: Bound = _UNBOUND) -> Scalar:
        if self.overrides and key in self.overrides:
            return self.overrides[key]
        found = self._known.get(key)
        if found is None:
            found = self._defined_scalar(key, bound)
            if found is None:
                found = self._undefined(key)
            elif self._is_open(key.name, bound):
                return found
            self._known[key] = found
        return found

    def _is_open(self, name: Name, bound: Bound) -> bool:
        """Whether a definition uses an index of the formula around it, as in d = x_i − x̄."""
        return bool(bound) and not self.glossary.open_indices(name).isdisjoint(bound)

    def _meaning(self, definition: Definition, at: tuple[int, ...], bound: Bound) -> Value | None:
        head = definition.head
        formal = head.indices if isinstance(head, Sym) else ()
        if len(formal) != len(at):
            return None
        variables: dict[Name, Scalar] = {}
        for index, number in zip(formal, map(fmpq, at), strict=True):
            variable = isinstance(index, Sym) and variables.setdefault(index.name, number)
            if (variable if isinstance(index, Sym) else self.value(index)) != number:
                return None
        spend(10)
        around = bound if self._is_open(head.name, bound) else _UNBOUND
        return each(bounded, self.value(definition.body, {**around, **variables}))

    def _defined_scalar(self, key: Key, bound: Bound) -> Scalar | None:
        for definition in () if key.part else self.glossary.definitions.get(key.name, ()):
            head = definition.head
            if head.shape is None:
                if (found := self._meaning(definition, key.indices, bound)) is not None:
                    return found
            elif key.indices and isinstance(head, Sym) and not head.indices:
                return matrices.entry(self._defined_matrix(head, (), bound), key.indices)
        return None

    def _defined_matrix(self, use: Sym, at: tuple[int, ...], bound: Bound) -> Value | None:
        memo = (use.name, at)
        if memo in self._known:
            return self._known[memo]
        for definition in self.glossary.definitions.get(use.name, ()):
            if (
                definition.head.shape
                and (found := self._meaning(definition, at, bound)) is not None
            ):
                if not self._is_open(use.name, bound):
                    self._known[memo] = found
                return found
        return None

    def _undefined(self, key: Key) -> Scalar:
        glossary = self.glossary
        if key.name in glossary.laws:
            if self.outcome is None:
                return self.chance.realised(key)
            return self.outcome.value(key)
        if key.name in glossary.autocovariances and len(key.indices) == 1:
            return self.chance.autocovariance(glossary.autocovariances[key.name], key.indices[0])
        if key.name in glossary.moments:
            return (self.outer or self).chance.named_moment(key)
        return self.free(key)

    def _symbol(self, sym: Sym, bound: Bound) -> Value:
        if bound and not sym.indices and not sym.shape and sym.name in bound:
            return bound[sym.name]
        at = tuple([self.count(index, bound) for index in sym.indices])
        if sym.shape is None:
            return self.lookup(Key(sym.name, at), bound)
        height, width = (self.count(size, bound) for size in sym.shape)
        memo = (sym.name, at, height, width)
        if memo in self._known:
            return self._known[memo]
        defined = self._defined_matrix(sym, at, bound)

        def cell(row: int, column: int) -> Scalar:
            key = key_of_cell(sym, at, row, column)
            if defined is None or key in self.overrides:
                return self.lookup(key, bound)
            return matrices.entry(defined, (row, column))

        found = tabulate(height, width, cell) if defined is None or self.overrides else defined
        if not self._is_open(sym.name, bound):
            self._known[memo] = found
        return found

    def keys(self, sym: Sym, bound: Bound = _UNBOUND) -> Value:
        """The coordinates of a name, laid out in its shape."""
        at = tuple(self.count(index, bound) for index in sym.indices)
        if sym.shape is None:
            return Key(sym.name, at)
        height, width = (self.count(size, bound) for size in sym.shape)
        return tabulate(height, width, lambda row, column: key_of_cell(sym, at, row, column))

    def _with(self, values: Mapping[Key, Scalar], level: int) -> "Scope":
        spend(20)
        overrides = {**self.overrides, **values}
        return replace(self, overrides=overrides, level=level, outer=self.outer or self)

    def _application(self, use: Apply, bound: Bound) -> Value:
        args = [self.value(arg, bound) for arg in use.args]
        for definition in self.glossary.definitions.get(use.name, ()):
            head = definition.head
            if isinstance(head, Apply) and len(head.args) == len(args):
                if self.glossary.needs_formulas(definition, use):
                    return self.value(definition.applied_to(use) or use, bound)
                return self._called(head, definition.body, args)
        if use.name in self.glossary.autocovariances:
            return self.lookup(Key(use.name, tuple(map(whole, args))))
        inputs = [cell for arg in args for cell in cells(arg)]
        height, width = (self.count(size, bound) for size in use.shape or (ONE, ONE))
        return tabulate(height, width, lambda *cell: self._arbitrary(use.name, cell, inputs))

    def _called(self, head: Apply, body: Expr, args: list[Value]) -> Value:
        values: dict[Key, Scalar] = {}
        for formal, actual in zip(head.args, args, strict=True):
            match formal:
                case Sym():
                    keys = self.keys(formal)
                case e.Pow(Sym() as root, exponent):
                    keys = self.keys(root)
                    actual = functions.power(scalar(actual), reciprocal(self.number(exponent)))
                case _:
                    raise OutOfReachError("a function's argument is not a name")
            if size_of(keys) != size_of(actual):
                raise MisfitError("a function's argument has the wrong shape")
            values.update(zip(cells(keys), cells(actual), strict=True))
        return each(bounded, self._with(values, self.level).value(body))

    def _arbitrary(self, name: Name, cell: tuple[int, ...], inputs: list[Scalar]) -> Scalar:
        """A function that nothing defines is some cubic."""
        total = NOUGHT
        for degrees in functions.cubic_terms(len(inputs)):
            term = self.free(Key(name, cell, ("coefficient", *degrees)))
            for x, degree in zip(inputs, degrees, strict=True):
                term = term * functions.whole_power(x, degree)
            total = total + term
        return bounded(total)

    def _derivative(self, node: e.Derivative, bound: Bound) -> Value:
        variable, level, step = node.variable, self.level + 1, UNITY
        across = isinstance(variable, e.Transpose)
        if isinstance(variable, e.Transpose):
            variable = variable.arg
        if isinstance(variable, e.Pow):
            exponent, variable = self.number(variable.exponent, bound), variable.base
            rate = exponent * functions.power(self.number(variable, bound), exponent - 1)
            step = reciprocal(rate)
        if isinstance(variable, e.Entry) and isinstance(variable.matrix, Sym):
            place = [self.count(index, bound) for index in variable.indices]
            keys = matrices.entry(self.keys(variable.matrix, bound), place)
        elif isinstance(variable, Sym) and (variable.indices or variable.name not in bound):
            keys = self.keys(variable, bound)
        else:
            raise OutOfReachError("a derivative is taken by something that is not a variable")
        slopes = []
        for key, start in zip(cells(keys), cells(self.value(variable, bound)), strict=True):
            varied = self._with({key: Dual(level, start, step)}, level)
            slopes.append(each(lambda x: slope_of(x, level), varied.value(node.body, bound)))
        if not isinstance(keys, Matrix):
            return slopes[0]
        height, width = size_of(keys)
        if not isinstance(slopes[0], Matrix):
            found = Matrix([slopes[row * width : (row + 1) * width] for row in range(height)])
        elif 1 in size_of(slopes[0]) and 1 in (height, width):
            found = Matrix([cells(slope) for slope in slopes])
            across ^= height == 1
        else:
            raise MisfitError("a matrix is differentiated by a vector or a matrix")
        return matrices.transposed(found) if across else found

    def _terms(self, node: e.Ranged, bound: Bound) -> Iterator[Value]:
        low, high = self.count(node.low, bound), self.count(node.high, bound)
        if high < low - 1:
            raise UndefinedError("the limits of a sum are reversed")
        at_most(high - low, MOST_TERMS, "a sum")
        inside, rule = dict(bound), _RULES[type(node.body)]
        for index in range(low, high + 1):
            spend(3)
            inside[node.index.name] = fmpq(index)
            yield rule(self, node.body, inside)

    def _sum(self, node: e.Sum, bound: Bound) -> Value:
        if node.high == e.Const("infinity") and is_scalar(node.body):
            low, name = self.number(node.low, bound), node.index.name
            return geometric_sum(node, lambda k: self.number(node.body, {**bound, name: low + k}))
        terms = self._terms(node, bound)
        first = next(terms, None)
        if first is None:
            return self.value(e.Filled("zeros", shape_of(node.body)), bound)
        return reduce(matrices.plus, terms, first)

    def _product(self, node: e.Product, bound: Bound) -> Value:
        return reduce(lambda a, b: bounded(a * scalar(b)), self._terms(node, bound), UNITY)

    def _extreme(self, node: e.Extreme, bound: Bound) -> Value:
        best, wanted = None, 1 if node.which == "max" else -1
        for term in map(scalar, self._terms(node, bound)):
            side = wanted if best is None else settled_sign(functions.definite(term - best))
            if side == 0 and self.level:
                raise UndefinedError("a maximum has no derivative at a tie")
            best = term if side == wanted else best
        if best is None:
            raise UndefinedError("a maximum is taken over nothing")
        return best

    def _integral(self, node: e.Integral, bound: Bound) -> Value:
        """Exact for polynomials: the degree is found, and then as many points are interpolated."""
        low, high = self.number(node.low, bound), self.number(node.high, bound)
        inside = replace(self, integrals_around=self.integrals_around + 1, outer=self.outer or self)
        unhidden = {name: value for name, value in bound.items() if name != node.index.name}

        def at(point: Scalar) -> Scalar:
            varied = inside._with({Key(node.index.name): point}, self.level)
            return varied.number(node.body, unhidden)

        try:
            shape = require_polynomial(at(variable_of_integral(self.integrals_around)))
        except NotPolynomialError as obstacle:
            if are_random(obstacle.unknowns):
                raise
            raise OutOfReachError("only integrals of polynomials are worked out") from None
        return functions.integrate(at, degree_of(shape), low, high)

    def _stack(self, node: e.Stack, bound: Bound) -> Value:
        def cell(row: int, column: int) -> Scalar:
            inside = {**bound, node.row.name: fmpq(row)}
            if node.column:
                inside[node.column.name] = fmpq(column)
            return self.number(node.body, inside)

        return tabulate(self.count(node.shape[0], bound), self.count(node.shape[1], bound), cell)

    def _filled(self, node: e.Filled, bound: Bound) -> Value:
        ones, diagonal = node.kind == "ones", node.kind == "identity"
        height, width = (self.count(size, bound) for size in node.shape)
        return tabulate(
            height, width, lambda r, c: UNITY if ones or (diagonal and r == c) else NOUGHT
        )

    def _unit(self, node: e.Unit, bound: Bound) -> Value:
        position, size = self.count(node.position, bound), self.count(node.size, bound)
        if not 1 <= position <= size:
            raise UndefinedError("an index is outside its vector")
        return tabulate(size, 1, lambda row, _: UNITY if row == position else NOUGHT)

    def _power(self, node: e.Pow, bound: Bound) -> Value:
        base, exponent = self.value(node.base, bound), self.number(node.exponent, bound)
        if not isinstance(base, Matrix):
            return functions.power(base, exponent)
        if not is_whole(exponent):
            return matrices.diagonal_power(base, exponent)
        return matrices.matrix_power(base, whole(exponent))

    def _would_be_averaged(self, key: Key) -> bool:
        """Whether E would take for its own random term what is held fixed outside it."""
        value = self.overrides[key]
        return degree_of(value) > 0 or (isinstance(value, Dual) and key.name in self.glossary.laws)

    def _call(self, node: e.Call, bound: Bound) -> Value:
        if node.function in e.MOMENTS and any(map(self._would_be_averaged, self.overrides)):
            raise OutOfReachError("an expectation is integrated, or varied by a random term")
        if node.function == "E":
            return self.chance.mean(node.args[0], bound)
        if node.function in ("Var", "Cov"):
            return self.chance.covariance(node.args, bound)
        first, *others = (self.value(arg, bound) for arg in node.args)
        match node.function:
            case "tr":
                return matrices.trace(first)
            case "det":
                return matrices.determinant(first)
            case "diag":
                return matrices.diagonal(first)
            case "norm":
                return functions.apply("sqrt", sum(x * x for x in cells(first)))
            case "binomial":
                return functions.binomial(scalar(first), scalar(others[0]))
            case "delta":
                gap = functions.definite(scalar(first) - scalar(others[0]))
                return NOUGHT if settled_sign(gap) else UNITY
        if size_of(first)[1] > 1:
            scalar(first)
        return each(lambda x: functions.apply(node.function, x), first)


def _constant(_: Scope, node: e.Const, __: Bound) -> Value:
    if node.name == "infinity":
        raise OutOfReachError("an infinite limit is not worked out")
    return arb.pi()


_RULES: dict[type, Callable[[Scope, Any, Bound], Value]] = {
    e.Num: lambda _, x, __: fmpq(x.value.numerator, x.value.denominator),
    e.Const: _constant,
    e.Sym: Scope._symbol,
    e.Add: lambda s, x, b: reduce(matrices.plus, [s.value(term, b) for term in x.terms]),
    e.Neg: lambda s, x, b: matrices.negated(s.value(x.arg, b)),
    e.Mul: lambda s, x, b: matrices.product([s.value(factor, b) for factor in x.factors]),
    e.Div: lambda s, x, b: matrices.scaled(s.value(x.top, b), reciprocal(s.number(x.bottom, b))),
    e.Pow: Scope._power,
    e.Call: Scope._call,
    e.Apply: Scope._application,
    e.Sum: Scope._sum,
    e.Product: Scope._product,
    e.Extreme: Scope._extreme,
    e.Integral: Scope._integral,
    e.Stack: Scope._stack,
    e.Derivative: Scope._derivative,
    e.Transpose: lambda s, x, b: matrices.transposed(s.value(x.arg, b)),
    e.Entry: lambda s, x, b: matrices.entry(
        s.value(x.matrix, b), [s.count(i, b) for i in x.indices]
    ),
    e.Filled: Scope._filled,
    e.Unit: Scope._unit,
    e.Grid: lambda s, x, b: matrices.joined([[s.value(cell, b) for cell in row] for row in x.rows]),
}

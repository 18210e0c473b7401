"""Array operations as `numeric` wants them: on its own primitives, and without SciPy."""

from collections.abc import Mapping, Sequence

from derive.codegen.arrays import COLUMN, ROW, Array, Axis, aligned, elementwise, relabelled
from derive.codegen.indexing import OpenIndex
from derive.codegen.operations import operation
from derive.codegen.vectorise import Scope, Vectoriser, next_axis
from derive.core.expr import (
    Apply,
    Call,
    Div,
    Expr,
    Extreme,
    Mul,
    Name,
    Product,
    Sum,
    Transpose,
    as_number,
)
from derive.core.tree import free_symbols, substitute
from derive.steps.terms import tidy

PRIMITIVES = ("expit", "gram", "log_expit", "logsumexp", "softmax", "xlogy")
SOLVE = Name("solve")


class OnPrimitives(Vectoriser):
    """An argument is taken to span the range that it is summed over, so no size is needed."""

    def _lower(self, expr: Expr, scope: Scope) -> Array:
        match expr:
            case Apply(name, (arg,)) if name == SOLVE:
                return elementwise("solve({})", self.lower(arg, scope))
            case Call("log", (Sum(Call("exp")) as total,)):
                return self._over_terms("logsumexp", total, scope)
            case Div(Call("exp") as top, Sum(Call("exp")) as total) if term := _term(top, total):
                shares = self._over_terms("softmax", total, scope)
                return relabelled(shares, {next_axis(scope): scope[term].axis})
        return super()._lower(expr, scope)

    def _factors(self, expr: Expr, scope: Scope) -> list[Array]:
        match expr:
            case Mul((Transpose(left), Call("diag", (weights,)), right)) if left == right:
                operands = (self.lower(part, scope).code for part in (right, weights))
                return [Array(operation("gram({}, {})", *operands), (ROW, COLUMN))]
            case Mul((count, Call("log", (Div(top) as share,)))) if count == top:
                operands = (self.lower(part, scope) for part in (count, share))
                return [elementwise("xlogy({}, {})", *operands)]  # 0 log 0 = 0
        return super()._factors(expr, scope)

    def _reduction(self, expr: Sum | Product | Extreme, scope: Scope) -> Array:
        if not isinstance(expr, Sum):
            return super()._reduction(expr, scope)
        count = tidy(expr.high - expr.low + 1)
        return self._total(expr.body, next_axis(scope), count, _inside(expr, scope))

    def _over_terms(self, primitive: str, total: Sum, scope: Scope) -> Array:
        """A primitive of the exponents in Σ exp u. It takes the terms along its first axis."""
        assert isinstance(total.body, Call)
        exponents = self.lower(total.body.args[0], _inside(total, scope))
        axis = next_axis(scope)
        others = tuple(other for other in exponents.axes if other != axis)
        code = operation(f"{primitive}({{}})", aligned(exponents, (axis, *others)))
        return Array(code, (axis, *others) if primitive == "softmax" else others)

    def subscripted(
        self,
        array: Array,
        sizes: Mapping[Axis, Expr | None],
        positions: Sequence[Expr],
        scope: Scope,
        first: int = 1,
    ) -> Array:
        """For t from 2 to n, e_t is `e[1:]` and e_{t−1} is `e[:-1]`."""
        for (axis, size), position in zip(sizes.items(), positions, strict=True):
            (letter,) = (sym for sym in scope if sym in free_symbols(position))
            index = scope[letter]
            if index.low and index.high and size:
                start = as_number(tidy(substitute(position, {letter: index.low}) - first))
                stop = as_number(tidy(substitute(position, {letter: index.high}) - size))
                if start is not None and stop is not None and (start or stop):
                    skipped = ":, " * array.axes.index(axis)
                    form = f"{{}}[{skipped}{start or ''}:{stop or ''}]"
                    array = Array(operation(form, array.code), array.axes)
            array = relabelled(array, {axis: index.axis})
        return array


def _inside(total: Sum, scope: Scope) -> Scope:
    return {**scope, total.index: OpenIndex(next_axis(scope), total.low, total.high)}


def _term(top: Expr, total: Sum) -> Expr | None:
    """The index at which the sum's term is `top`."""
    found = (s for s in free_symbols(top) if substitute(total.body, {total.index: s}) == top)
    return next(found, None)

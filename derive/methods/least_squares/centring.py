"""Solving the normal equations of a model with an intercept, in means and centred sums."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

from derive.core.context import Definition
from derive.core.expr import ONE, Expr, N, Name, Relation, Sym
from derive.methods.least_squares.model import SquaresModel
from derive.steps import rules as r
from derive.steps.rules.rule import listed
from derive.steps.systems import eliminate
from derive.steps.terms import product, quotient
from derive.steps.working import Equation, Working


class Centring:
    """Names the means and the centred sums of the columns, which must be plain variables."""

    def __init__(self, work: Working, model: SquaresModel, intercept: int, *, briefly: bool):
        self._work, self._model, self._intercept = work, model, intercept
        self._briefly = briefly
        self._weight = model.weight or ONE
        self._count = model.summed(model.weight) if model.weight else N
        self._predictors = [c for k, c in enumerate(model.columns) if k != intercept]
        self.means: dict[Expr, Expr] = {}
        # Σx_i² − n x̄² = S_xx, and so for each pair of columns.
        self._expansions: list[Relation] = []

    def solve(self, equations: Sequence[Equation]) -> list[Equation]:
        model, work = self._model, self._work
        others = [k for k in range(len(equations)) if k != self._intercept]
        slopes = [model.estimates[k] for k in others]
        self._name_statistics()
        work.section("The solution")
        totals = self._totals()
        intercept = equations[self._intercept].apply(
            totals, r.divide_both(self._count), r.move_left(model.estimates[self._intercept]).key()
        )
        steps = (totals, r.expand(), r.move_left(*slopes).fine(), r.collect(*slopes))
        joined = r.at_once(
            *steps,
            reason=f"Write the totals with means, and collect the terms in {listed(slopes)}.",
        )
        centred = [
            equations[k].apply(
                r.substitute(intercept),
                joined if self._briefly or k != others[0] else steps,
                r.known(*self._expansions).because("These are the centred sums above.").key(),
            )
            for k in others
        ]
        return [*eliminate(centred, slopes), intercept]

    def _totals(self) -> r.Rule:
        """Σx_i becomes n x̄."""
        model, count = self._model, self._count
        totals = (
            Relation(model.summed(product(self._weight, column)), "=", product(count, mean))
            for column, mean in self.means.items()
        )
        return r.known(*totals)

    def _name_statistics(self) -> None:
        model, work = self._model, self._work
        work.section("Means and centred sums")
        kind = "weighted " if model.weight else ""
        for column in (*self._predictors, model.response):
            assert isinstance(column, Sym)
            name = model.fresh(work.context, Name(column.name.base, column.name.label, "bar"))
            mean = quotient(model.summed(product(self._weight, column)), self._count)
            self.means[column] = work.define(Definition(Sym(name), mean), f"The {kind}mean.").left
        pairs = [*combinations_with_replacement(self._predictors, 2)]
        pairs += [(column, model.response) for column in self._predictors]
        for first, second in pairs:
            deviations = (column - self.means[column] for column in (first, second))
            body = model.summed(product(self._weight, *deviations))
            head = Sym(
                model.fresh(work.context, Name("S", self._label(first) + self._label(second)))
            )
            what = "squares" if first == second else "products"
            line = work.define(Definition(head, body), f"The {kind}sum of {what} about the mean.")
            steps = [r.expand(), r.distribute_sums(), self._totals()]
            if self._expansions or self._briefly:
                reason = "Expand it in the same way." if self._expansions else "Expand, and sum."
                steps = [r.together(*steps, r.collect(), reason=reason)]
            self._expansions.append(
                Relation(line.chain().apply(steps, r.collect()).right, "=", head)
            )

    def _label(self, column: Expr) -> str:
        """x in S_xy. Columns that have no letter of their own are numbered."""
        assert isinstance(column, Sym)
        columns = [c.name for c in self.means if isinstance(c, Sym)]
        if all(len(name.base) == 1 and not name.label for name in columns):
            return column.name.base
        return "y" if column == self._model.response else str(self._predictors.index(column) + 1)

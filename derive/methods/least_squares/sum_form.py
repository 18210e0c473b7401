"""Least squares in sums: derivatives, normal equations, their solution and the minimum."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from derive.core.context import Context, Definition
from derive.core.expr import (
    ONE,
    ZERO,
    Add,
    Apply,
    Derivative,
    Expr,
    Name,
    Relation,
    Sum,
    Sym,
    add,
    terms,
)
from derive.core.tree import free_symbols, substitute, walk
from derive.methods.least_squares.centring import Centring
from derive.methods.least_squares.model import SquaresModel, definite
from derive.notation.printer import latex, pretty
from derive.steps import rules as r
from derive.steps.dependence import mentions, stands_for
from derive.steps.record import Estimator
from derive.steps.rules.rule import listed, remembered_equivalence
from derive.steps.systems import eliminate
from derive.steps.terms import Term, positive_first, product, tidy, total
from derive.steps.working import Chain, Equation, Working

# After this many parameters, the reader knows how the others go.
_WORKED_IN_FULL = 2
_Line = TypeVar("_Line", Chain, Equation)


class SumSquares:
    """The parts of the derivation, to be called in this order. Each writes its own section.

    The objective is a function of `variables`, which are by default the model's parameters.
    A part that is done `briefly` joins the moves that the reader has seen before.
    """

    def __init__(self, work: Working, model: SquaresModel, variables: Sequence[Expr] = ()):
        self.work, self.given = work, model
        self.model = model
        self._variables = tuple(variables) or model.symbols
        self._name = model.fresh(work.context, *map(Name, model.criterion_letters))
        # The names given to columns, each with its formula.
        self.letters: list[Relation] = []
        self.slopes: list[Chain] = []
        self.conditions: list[Equation] = []
        self.equations: list[Equation] = []
        self.solutions: list[Equation] = []
        self.centring: Centring | None = None

    def criterion(self, values: Sequence[Expr]) -> Apply:
        return Apply(self._name, tuple(values))

    def name_columns(self) -> None:
        """Gives a letter to each column of a linear model that is more than a plain variable.

        What follows holds for any columns, so the letters' meanings are set aside until the end.
        """
        model, work = self.model, self.work
        columns = [self._lettered(column, "uvzqr") for column in model.columns]
        response = self._lettered(positive_first(tidy(model.response - model.offset)), "zvuqr")
        weight = model.weight and self._lettered(model.weight, "wm")
        if weight and model.weight and weight != model.weight:
            given = definite(model.weight, ">").relation
            words = f"${latex(given)}$"
            work.require(given, words)
            work.context = work.context.assuming(replace(definite(weight, ">"), words=words))
        if self.letters:
            mean = total(map(product, model.symbols, columns))
            self.model = replace(model, response=response, mean=mean, weight=weight)
            work.set_aside(*(named.left for named in self.letters))

    def _lettered(self, column: Expr, letters: str) -> Expr:
        plain = isinstance(column, Sym) and column.indices
        if plain or not any(sym.indices for sym in free_symbols(column)):
            return column
        head = Sym(self.given.fresh(self.work.context, *map(Name, letters)), (self.model.index,))
        self.letters.append(Relation(head, "=", column))
        self.work.require_value(column)
        return self.work.define(Definition(head, column), "A name for this column.").left

    def without_letters(self, line: _Line) -> _Line:
        """With the letters' meanings put back, if that is shorter, as Σy_i is than Σw_i x_i y_i."""
        work = self.work
        # A lettered response is defined anew by the model of the errors, and must stay so.
        letters = [named for named in self.letters if stands_for(named.left, work.context) is None]
        if not (heads := [named.left for named in letters]):
            return line
        work.restore(*heads)
        means = self.centring.means.values() if self.centring else ()
        centred = (m for m in means if remembered_equivalence(m, ZERO, work.context))
        known = r.known(*letters, *(Relation(mean, "=", ZERO) for mean in centred))
        put_back = r.together(known, r.cancel(), r.sum_constants())
        if len(pretty(put_back.rewrite(line.right, work.context))) < len(pretty(line.right)):
            reason = known.worded(line.right, line.right, work.context)
            line = line.apply(put_back.because(reason).right().key())
        work.set_aside(*heads)
        return line

    def objective(self) -> Equation:
        model = self.model
        body = model.at(self._variables, model.objective)
        return self.work.define(
            Definition(self.criterion(self._variables), body), model.objective_words
        )

    def differentiate(self, *, briefly: bool = False) -> list[Chain]:
        self.work.section("The derivatives" if self._variables[1:] else "The derivative")
        criterion = self.criterion(self._variables)
        steps = (
            r.unfold(criterion).fine(),
            r.under_sum(),
            r.chain_rule(),
            r.together(r.pull_constants(), r.cancel(), reason="Take the constants outside."),
        )
        joined = r.together(*steps, reason="Chain rule, term by term.")
        self.slopes = [
            self.work.chain(Derivative(criterion, variable)).apply(
                joined if briefly or place >= _WORKED_IN_FULL else steps
            )
            for place, variable in enumerate(self._variables)
        ]
        return self.slopes

    def set_to_zero(self, *, briefly: bool = False) -> list[Equation]:
        """One first-order condition per parameter, each followed by its normal equation."""
        model, work = self.model, self.work
        where = "" if self._variables == model.estimates else f", at {listed(model.estimates)},"
        title, which = ("equations", "every") if self.slopes[1:] else ("equation", "the")
        work.section(f"The normal {title}", f"At a minimum{where} {which} derivative is zero.")
        hatted = dict(zip(self._variables, model.estimates, strict=True))
        steps = (r.expand(), r.distribute_sums(), r.move_left(*model.estimates).key())
        joined = r.at_once(*steps, reason="Sum term by term, and rearrange.").key()
        for place, (variable, slope) in enumerate(zip(self._variables, self.slopes, strict=True)):
            reason = f"Set the derivative by ${latex(variable)}$ to zero."
            line = work.suppose(Relation(substitute(slope.right, hatted), "=", ZERO), reason)
            line = line.apply(r.drop_constant_factor(add(*model.estimates, model.response)))
            self.conditions.append(line)
            if model.is_linear:
                line = line.apply(joined if briefly or place >= _WORKED_IN_FULL else steps)
            self.equations.append(line)
        return self.equations

    def solve(self, *, briefly: bool = False) -> list[Equation]:
        """Each estimator's formula, in an order in which they can be evaluated."""
        model, work = self.model, self.work
        if (place := intercept_of(model)) is None or len(model.parameters) == 1:
            work.section("The solution")
            self.solutions = eliminate(self.equations, model.estimates)
        else:
            self.centring = Centring(work, model, place, briefly=briefly)
            self.solutions = self.centring.solve(self.equations)
        work.adopt(*self.solutions)
        return self.solutions

    def prove_minimum(self) -> Chain:
        """Shows that no step away from the estimates lowers the objective."""
        model, work = self.model, self.work
        letter = model.fresh(work.context, Name("d"), Name("delta"), Name("h")).base
        first = 0 if model.columns[0] == ONE else 1
        count = len(model.parameters)
        moves = [Sym(Name(letter, str(first + k) if count > 1 else "")) for k in range(count)]
        work.section(
            "Why it is a minimum",
            f"A zero derivative does not yet make a minimum. Move away from it by any"
            f" {listed(moves)}, and see what happens to ${latex(Sym(self._name))}$.",
        )
        name = model.fresh(work.context, Name("e"), Name("r"))
        fitted = Definition(Sym(name, (model.index,)), model.at(model.estimates, model.residual))
        residual = work.define(fitted, "The residual.").left
        named = r.known(Relation(fitted.body, "=", residual))
        balances = [self._restated(line, named) for line in self.conditions]
        # From here only the normal equations matter, and not what solves them.
        work.set_aside(*model.estimates)
        minimum = self._moved(moves, residual, named, balances)
        work.restore(*model.estimates)
        return minimum

    def _restated(self, condition: Equation, named: r.Rule) -> Equation:
        restated = named.rewrite(condition.left, self.work.context)
        line = Relation(restated, "=", ZERO)
        return replace(self.work.show(line, "A normal equation, in residuals."), supposed=True)

    def _moved(
        self, moves: Sequence[Expr], residual: Expr, named: r.Rule, balances: list[Equation]
    ) -> Chain:
        model = self.model
        best = self.criterion(model.estimates)
        moved = self.criterion([a + b for a, b in zip(model.estimates, moves, strict=True)])

        def is_bracket(node: Expr) -> bool:
            return isinstance(node, Add) and _degree(node, moves) == 1

        def by_degree(expr: Expr) -> list[Expr]:
            return [total(t for t in terms(expr) if _degree(t, moves) == k) for k in range(3)]

        def squared(expr: Expr, context: Context) -> Expr:
            changes = (n for n in walk(expr) if is_bracket(n) and by_degree(n)[0] == ZERO)
            return r.expand(keep=tuple(changes)).rewrite(expr, context)

        def split(expr: Expr, context: Context) -> Expr:
            fixed, cross, square = by_degree(expr)
            opened = r.together(r.expand(), r.distribute_sums(), r.expand(), r.collect(*moves))
            return total([fixed, opened.rewrite(cross, context), square])

        regroup = r.together(r.expand(), r.group(*moves), named).at(is_bracket)
        defined = f"Definition of ${latex(Sym(self._name))}$."
        return self.work.chain(moved).apply(
            r.unfold(moved),
            regroup.because(f"Gather the terms that make up ${latex(residual)}$."),
            r.Rule(squared, reason="Expand the square."),
            r.together(
                r.distribute_sums(),
                r.Rule(split, reason=""),
                reason="Sum term by term, with the constants outside.",
            ).key(),
            r.vanish(*balances).because("The normal equations make the cross terms zero."),
            r.Rule(lambda expr, _: total([best, *by_degree(expr)[1:]]), reason=defined).key(),
            r.Rule(lambda *_: best, comparison=">=", reason="No square is negative."),
        )

    def estimator(self) -> Estimator:
        statistic = Definition(
            Sym(self._name), self.given.at(self.given.estimates, self.given.objective)
        )
        formulas = [line.relation for line in self.solutions]
        return self.given.estimator(self.work.whole_context, formulas, [statistic])


def intercept_of(model: SquaresModel) -> int | None:
    """The position of the parameter that multiplies 1, unless it is penalised."""
    for place, (symbol, column) in enumerate(zip(model.symbols, model.columns, strict=True)):
        if column == ONE and not (model.penalty and mentions(model.penalty, symbol)):
            return place
    return None


def _degree(expr: Expr, variables: Sequence[Expr]) -> int:
    """The degree of a polynomial in these variables."""
    if isinstance(expr, Add):
        return max(_degree(term, variables) for term in expr.terms)
    if isinstance(expr, Sum):
        return _degree(expr.body, variables)
    return sum(
        power * (_degree(base, variables) if isinstance(base, Add | Sum) else base in variables)
        for base, power in Term.of(expr).powers
    )

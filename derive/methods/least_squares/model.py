"""A least-squares problem: minimise Σ weight·(response − mean)² + penalty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Literal

from derive.core.context import Context, Definition, Fact
from derive.core.expr import (
    ONE,
    ZERO,
    Accent,
    Expr,
    N,
    Name,
    Relation,
    Sum,
    Sym,
    add,
    mul,
    symbol,
    terms,
)
from derive.core.shapes import is_scalar
from derive.core.tree import free_symbols, names, substitute
from derive.notation.printer import latex
from derive.steps.dependence import mentions
from derive.steps.record import Estimator, Parameter
from derive.steps.rules.calculus import derivative
from derive.steps.terms import negated, product, tidy, zero_like

ROW = symbol("i")
ERROR_NAMES = (Name("epsilon"), Name("eta"))
SCALE_NAMES = (Name("sigma"), Name("tau"))


@dataclass(frozen=True)
class SquaresModel:
    """`response` and `mean` are those of row `index`, or in the matrix form whole vectors."""

    response: Expr
    mean: Expr
    parameters: tuple[Parameter, ...]
    context: Context
    weight: Expr | None = None
    penalty: Expr | None = None
    index: Sym = ROW

    @property
    def symbols(self) -> tuple[Expr, ...]:
        return tuple(parameter.symbol for parameter in self.parameters)

    @property
    def estimates(self) -> tuple[Expr, ...]:
        return tuple(parameter.estimate for parameter in self.parameters)

    @property
    def in_matrices(self) -> bool:
        return not is_scalar(self.response)

    @cached_property
    def columns(self) -> tuple[Expr, ...]:
        """The derivative of the mean by each parameter: the design, if the model is linear."""
        by = [symbol.T if self.in_matrices else symbol for symbol in self.symbols]
        return tuple(derivative(self.mean, variable, self.context) for variable in by)

    @cached_property
    def penalty_curvature(self) -> tuple[tuple[Expr, ...], ...]:
        return self._second_derivatives(self.penalty or ZERO)

    @cached_property
    def is_linear(self) -> bool:
        constant = [*self.columns, *(cell for row in self.penalty_curvature for cell in row)]
        return not any(mentions(part, symbol) for part in constant for symbol in self.symbols)

    @cached_property
    def offset(self) -> Expr:
        """The part of a linear model's mean that has no parameter."""
        return tidy(self.at([zero_like(symbol) for symbol in self.symbols], self.mean))

    @property
    def residual(self) -> Expr:
        return add(self.response, *terms(negated(self.mean)))

    @property
    def objective(self) -> Expr:
        residual, weights = self.residual, [self.weight] if self.weight else []
        if self.in_matrices:
            squares = mul(residual.T, *weights, residual)
        else:
            squares = self.summed(product(*weights, residual**2))
        return squares + self.penalty if self.penalty else squares

    @property
    def criterion_letters(self) -> tuple[str, ...]:
        return ("Q", "L") if self.weight or self.penalty else ("SSE", "Q")

    @property
    def objective_words(self) -> str:
        kind = "weighted sum" if self.weight else "sum"
        return f"The {kind} of squared errors{', and the penalty' if self.penalty else ''}."

    def summed(self, body: Expr) -> Expr:
        return Sum(body, self.index, ONE, N)

    def at(self, values: Sequence[Expr], expr: Expr) -> Expr:
        """The formula with these values for the parameters."""
        return substitute(expr, dict(zip(self.symbols, values, strict=True)))

    def with_estimates(self, *estimates: Expr) -> "SquaresModel":
        """The same model with other names for its estimators, such as b₀ and b₁."""
        pairs = zip(self.parameters, estimates, strict=True)
        return replace(self, parameters=tuple(replace(p, estimate=e) for p, e in pairs))

    def fresh(self, context: Context, *candidates: Name) -> Name:
        """The first of these names, or else a numbered one, that means nothing yet."""
        written = [self.objective, *self.estimates]
        written += [side for f in context.facts for side in (f.relation.left, f.relation.right)]
        taken = set().union(*map(names, written), (d.head.name for d in context.definitions))
        taken |= {sym.name for sym in context.symbols}
        numbered = (replace(candidates[0], label=f"{candidates[0].label}{k}") for k in count(1))
        return next(name for name in chain(candidates, numbered) if name not in taken)

    def estimator(
        self,
        context: Context,
        formulas: Sequence[Relation] = (),
        statistics: Sequence[Definition] = (),
    ) -> Estimator:
        objective = self.objective
        data = sorted(free_symbols(objective) - {*self.symbols, N}, key=repr)
        on_parameters = [
            fact
            for fact in self.context.facts
            if mentions(fact.relation.left - fact.relation.right, add(*self.symbols))
        ]
        return Estimator(
            method="least squares",
            parameters=self.parameters,
            columns=tuple(sym for sym in data if sym.indices or sym.shape),
            constants=tuple(sym for sym in data if not (sym.indices or sym.shape)),
            context=context,
            formulas=tuple(formulas),
            objective=objective,
            score=tuple(derivative(objective, symbol, self.context) for symbol in self.symbols),
            hessian=self._second_derivatives(objective),
            residual=self.residual,
            jacobian=self.columns,
            weight=self.weight,
            penalty=self.penalty,
            statistics=tuple(statistics),
            parameter_domain=tuple(on_parameters),
            data_domain=tuple(fact for fact in self.context.facts if fact not in on_parameters),
        )

    def _second_derivatives(self, expr: Expr) -> tuple[tuple[Expr, ...], ...]:
        by = [symbol.T if self.in_matrices else symbol for symbol in self.symbols]
        slopes = [derivative(expr, symbol, self.context) for symbol in self.symbols]
        return tuple(tuple(derivative(slope, v, self.context) for v in by) for slope in slopes)


def definite(matrix: Expr, comparison: Literal[">", ">="]) -> Fact:
    """That a weight or the scale of a penalty is positive, or not negative."""
    kind = "definite" if comparison == ">" else "semidefinite"
    words = "" if is_scalar(matrix) else f"${latex(matrix)}$ is symmetric and positive {kind}"
    return Fact(Relation(matrix, comparison, zero_like(matrix)), words)


def accented(name: Expr, accent: Accent) -> Sym:
    """β̂ for β. A name that has the accent already takes a tilde."""
    assert isinstance(name, Sym)
    return replace(
        name, name=replace(name.name, accent="tilde" if name.name.accent == accent else accent)
    )

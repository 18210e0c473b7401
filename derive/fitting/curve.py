"""Nonlinear least squares, with the Jacobian derived from the equation."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

import numeric
from derive.core.context import Context
from derive.core.errors import ModelError
from derive.core.expr import Expr, Name, Sym
from derive.core.wording import listing
from derive.data.cells import Floats
from derive.data.table import Table
from derive.fitting.arithmetic import as_tree, evaluate
from derive.fitting.syntax import Named, Node, Statement, names_in
from derive.fitting.variables import Variables
from numeric.extended import rounded


@dataclass(frozen=True, eq=False)
class MeanFunction:
    """The right side of the equation. Each of `inputs` is a part that the data alone settle."""

    tree: Expr
    parameters: tuple[Sym, ...]
    gradient: tuple[Expr, ...]
    inputs: Mapping[Expr, Node]

    def on(
        self, variables: Variables
    ) -> tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]:
        """The mean and its Jacobian on a table's rows, as functions of the parameters."""
        data = {name: rounded(variables.numbers(node)) for name, node in self.inputs.items()}
        rows = len(variables.table)

        def at(tree: Expr, theta: Floats) -> Floats:
            values = data | dict(zip(self.parameters, theta, strict=True))
            return np.broadcast_to(evaluate(tree, values, zero_wins=tree is not self.tree), rows)

        return (
            lambda theta: at(self.tree, theta),
            lambda theta: np.array([at(slope, theta) for slope in self.gradient]).T,
        )


@dataclass(frozen=True, eq=False)
class Curve:
    statement: Statement
    variables: Variables
    mean: MeanFunction
    y: Floats
    weights: Floats | None
    estimates: Any
    kind: Literal["nonlinear"] = "nonlinear"

    @property
    def table(self) -> Table:
        return self.variables.table

    @property
    def text(self) -> str:
        return str(self.statement)

    @property
    def inputs(self) -> list[str]:
        return self.variables.columns(*self.mean.inputs.values())


def checked_start(statement: Statement, start: object, table: Table) -> dict[str, float]:
    assert statement.right
    used = names_in(statement.right)
    for name in used:
        if " " in name and not table.has(name):
            raise ModelError(f"{name} is no column. Write a product as {name.replace(' ', '*')}.")
    if not (isinstance(start, Mapping) and start):
        unknown = [n for n in Variables(table).columns(statement.right) if not table.has(n)]
        if not unknown:
            raise ModelError(
                f"A linear model is written with ~: {statement.left} ~ {statement.right}"
            )
        raise ModelError(
            f"An equation is a nonlinear model, and needs starting values: --start "
            f"{','.join(f'{name}=1' for name in unknown)}, or start={{...}} in Python."
        )
    for name, value in start.items():
        if name not in used or name in names_in(statement.left):
            raise ModelError(
                f"{name} has a starting value, but is no parameter of {statement.right}."
            )
        if name in table.names:
            raise ModelError(f"{name} is both a parameter and a column. Rename the parameter.")
        if not (isinstance(value, Real) and math.isfinite(value)):
            raise ModelError(f"The starting value of {name} must be a number, not {value!r}.")
    for name in Variables(table).columns(statement.right):
        if name not in start and not table.has(name):
            raise ModelError(
                f"{name} has no starting value, and is no column of {table.source} "
                f"({listing(table.names)})."
            )
    return {name: float(value) for name, value in start.items()}


def fit_curve(
    statement: Statement, variables: Variables, start: Mapping[str, float], weights: Floats | None
) -> Curve:
    assert statement.right
    mean = _mean_function(statement.right, tuple(start))
    y = rounded(variables.numbers(statement.left))
    value, jacobian = mean.on(variables)
    first = np.array(list(start.values()))
    if (undefined := ~np.isfinite(value(first))).any():
        where = variables.where(int(undefined.argmax()), *mean.inputs.values())
        raise ModelError(f"At the starting values the model has no value {where}. Try others.")
    estimates = numeric.nonlinear(
        lambda theta: y - value(theta),
        lambda theta: -jacobian(theta),
        first,
        names=tuple(start),
        weights=weights,
    )
    return Curve(statement, variables, mean, y, weights, estimates)


def _mean_function(right: Node, names: tuple[str, ...]) -> MeanFunction:
    # The algebra is slow to import, and only a nonlinear fit needs it.
    from derive.algebra.calculus import differentiate

    inputs: dict[Expr, Node] = {}

    def leaf(node: Node) -> Expr:
        if isinstance(node, Named) and node.name in names:
            return Sym(Name(node.name))
        if inside := [name for name in names_in(node) if name in names]:
            raise ModelError(f"{node} has no derivative in {inside[0]} that a fit can use.")
        inputs[symbol := Sym(Name(str(node), "data"))] = node
        return symbol

    tree = as_tree(right, leaf)
    parameters = tuple(Sym(Name(name)) for name in names)
    gradient = tuple(differentiate(tree, parameter, Context()) for parameter in parameters)
    return MeanFunction(tree, parameters, gradient, inputs)

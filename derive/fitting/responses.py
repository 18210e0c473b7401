"""What stands on the left of a formula, as each family needs it."""

from dataclasses import dataclass

import numpy as np

from derive.core.errors import DataError, ModelError
from derive.core.wording import listing
from derive.data.cells import Floats
from derive.data.table import Column
from derive.fitting.design import side_by_side
from derive.fitting.syntax import Function, Node
from derive.fitting.variables import Variables
from numeric.extended import Values, rounded


@dataclass(frozen=True, eq=False)
class Response:
    """Numbers, counts of successes in `trials`, or positions among `classes`."""

    names: tuple[str, ...]
    y: Values
    trials: Floats | None = None
    classes: tuple[str, ...] = ()


def bound_columns(node: Node) -> tuple[Node, ...]:
    """The arguments of cbind(), or nothing if the node is something else."""
    if isinstance(node, Function) and node.name == "cbind":
        return (*node.args, *(value for _, value in node.keywords))
    return ()


def measured_response(node: Node, variables: Variables) -> Response:
    parts = bound_columns(node) or (node,)
    for part in parts:
        variable = variables[part]
        if isinstance(variable, Column) and not variable.is_logical:
            levels = variable.levels or ()
            family = "logistic" if len(levels) == 2 else "multinomial or ordinal"
            raise ModelError(
                f"The response {part} holds categories ({listing(levels, 5)}), and least squares "
                f"needs numbers. Try --family {family} (family= in Python)."
            )
    columns = [variables.numbers(part) for part in parts]
    y = columns[0] if len(parts) == 1 else side_by_side(columns, len(variables.table))
    return Response(tuple(map(str, parts)), y)


def binomial_response(node: Node, variables: Variables, weights: Floats | None) -> Response:
    """Two outcomes, cbind(successes, failures), or proportions with their trials as weights."""
    if parts := bound_columns(node):
        if len(parts) != 2 or weights is not None:
            raise ModelError("Write grouped data as cbind(successes, failures), without weights.")
        successes, failures = (counts(rounded(variables.numbers(p)), p, variables) for p in parts)
        if (empty := successes + failures == 0).any():
            raise DataError(f"There are no trials {variables.where(int(empty.argmax()), node)}.")
        return Response((str(parts[0]),), successes, successes + failures)
    trials = None if weights is None else counts(weights, "The weight", variables)
    if not isinstance(variables[node], Column):
        y = rounded(variables.numbers(node))
        if y.min() >= 0 and y.max() <= 1:
            if np.array_equal(y, np.round(y)):
                return Response(
                    (str(node),), y if trials is None else y * trials, trials, ("0", "1")
                )
            if trials is None:
                raise ModelError(
                    f"{node} holds proportions. Write cbind(successes, failures), or give the "
                    f"numbers of trials as weights."
                )
            successes = counts(y * trials, f"{node} times its weight", variables)
            return Response((str(node),), successes, trials)
    outcome = _outcomes(node, variables)
    classes = outcome.levels or ()
    if len(classes) > 2:
        raise ModelError(
            f"{node} has {len(classes)} outcomes ({listing(classes, 5)}), and logistic regression "
            f"needs two. Try --family multinomial, or ordinal if they have an order. "
            f"For counts, write cbind(successes, failures)."
        )
    y = outcome.values if trials is None else outcome.values * trials
    return Response((str(node),), y, trials, classes)


def class_response(node: Node, variables: Variables, *, ranked: bool) -> Response:
    outcome = _outcomes(node, variables)
    classes = outcome.levels or ()
    if ranked and not outcome.ranked:
        raise ModelError(
            f"An ordinal response needs an order, and {node} is text ({listing(classes)}). Give "
            f"its levels from lowest to highest: --levels a,b,c, or levels=[...] in Python."
        )
    if len(classes) > max(20, len(variables.table) / 2) or len(classes) > 200:
        raise ModelError(
            f"{node} has {len(classes):,} different values, too many to be classes. "
            f"Try least squares, or group the values."
        )
    return Response((str(node),), outcome.values, classes=classes)


def _outcomes(node: Node, variables: Variables) -> Column:
    outcome = variables.categories(node)
    first, *others = outcome.levels or ()
    if not others:
        raise DataError(f"{node} is {first} in every row, so there is no outcome to tell apart.")
    return outcome


def counts(values: Floats, what: Node | str, variables: Variables) -> Floats:
    whole = np.round(values)
    if (wrong := (values < 0) | ~(np.abs(values - whole) <= 1e-6)).any():
        row = int(wrong.argmax())
        where = variables.where(row) if isinstance(what, str) else variables.where(row, what)
        raise DataError(f"{what} must be a count, but is {values[row]:g} {where}.")
    return whole

"""Work that an iteration need not repeat: constant terms, and sums that hold no parameter."""

from collections.abc import Sequence
from dataclasses import replace

from derive.core.context import Context
from derive.core.expr import Expr, Name, Sum, Sym, terms
from derive.core.tree import map_children, walk
from derive.steps.dependence import depends_on
from derive.steps.terms import total


def without_constants(objective: Expr, parameters: Sequence[Expr], context: Context) -> Expr:
    """The terms that hold a parameter, such as all but Σ log y_i!."""
    if isinstance(objective, Sum):
        return replace(objective, body=without_constants(objective.body, parameters, context))
    return total(
        term for term in terms(objective) if any(depends_on(term, p, context) for p in parameters)
    )


def sufficient_sums(
    formulas: Sequence[Expr], parameters: Sequence[Expr], context: Context
) -> dict[Expr, Sym]:
    """A name for each sum, if the data enter only through sums that hold no parameter."""
    sums = dict.fromkeys(node for f in formulas for node in walk(f) if isinstance(node, Sum))
    if any(depends_on(node.body, parameter, context) for node in sums for parameter in parameters):
        return {}
    return {node: Sym(Name("total", str(k))) for k, node in enumerate(sums, 1)}


def with_names(expr: Expr, named: dict[Expr, Sym]) -> Expr:
    return named.get(expr) or map_children(expr, lambda child: with_names(child, named))

"""Replacing defined names by what they stand for."""

from collections.abc import Collection

from derive.core.context import Context
from derive.core.expr import ONE, Apply, Call, Derivative, Expr, Name, Stack, Sym
from derive.core.tree import fresh_index, map_children, walk


def meaning(use: Sym | Apply, context: Context) -> Expr | None:
    """One level of definition. A vector is also defined when its entries are."""
    body = context.meaning(use)
    if body is None and isinstance(use, Sym) and use.shape and use.shape[1] == ONE:
        row = fresh_index(use)
        entry = Sym(use.name, (row,))
        if not use.indices and context.meaning(entry) is not None:
            return Stack(entry, row, None, use.shape)
    return body


def unfolded(expr: Expr, context: Context, keep: Collection[Name] = ()) -> Expr:
    """`expr` with every definition expanded, except those of the names in `keep`."""
    if isinstance(expr, Derivative):
        variable = variable_name(expr.variable)
        return Derivative(unfolded(expr.body, context, {*keep, variable}), expr.variable)
    if isinstance(expr, Sym | Apply) and expr.name not in keep:
        body = meaning(expr, context)
        if body is not None:
            return unfolded(body, context, keep)
    return map_children(expr, lambda child: unfolded(child, context, keep))


def variable_name(variable: Expr) -> Name:
    """The name in a variable of differentiation, such as σ in σ² or β in β′."""
    return next((node.name for node in walk(variable) if isinstance(node, Sym)), Name(""))


def has_moments(expr: Expr) -> bool:
    return any(isinstance(n, Call) and n.function in ("E", "Var", "Cov") for n in walk(expr))

"""What a formula depends on, once its names are seen through."""

from derive.contexts.building import reached
from derive.core.context import Context
from derive.core.expr import TWO, Apply, Call, Expr, Pow, Sym, is_moment
from derive.core.tree import children, free_symbols, names


def depends_on(expr: Expr, variable: Expr, context: Context) -> bool:
    """Whether the variable (β, σ² or β′) is in the formula or in a definition behind it."""
    wanted = {sym.name for sym in free_symbols(variable) if sym.indices} or names(variable)
    return any(use.name in wanted for use in reached([expr], context))


def mentions(expr: Expr, part: Expr) -> bool:
    """Whether a symbol of `part` is written in the formula. The i of x_i does not count."""
    symbols = free_symbols(part)
    indices = {index for sym in symbols for index in sym.indices}
    wanted = {(sym.name, sym.indices) for sym in symbols - indices}
    return any((sym.name, sym.indices) in wanted for sym in free_symbols(expr))


def is_random(expr: Expr, context: Context) -> bool:
    if is_moment(expr):
        return False
    if isinstance(expr, Sym | Apply):
        if expr.name in context.random_names:
            return True
        if (body := context.meaning(expr)) is not None:
            return is_random(body, context)
    return any(is_random(child, context) for child in children(expr))


def stands_for(use: Expr, context: Context) -> Expr | None:
    """One level of definition. R² stands for SSR/SST, where R is defined as its root."""
    if isinstance(use, Pow) and use.exponent == TWO:
        root = stands_for(use.base, context)
        return root.args[0] if isinstance(root, Call) and root.function == "sqrt" else None
    return context.meaning(use) if isinstance(use, Sym | Apply) else None

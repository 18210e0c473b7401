"""Derivatives, one at a time."""

from dataclasses import replace
from functools import partial

from derive.core.context import Context
from derive.core.expr import ONE, Add, Derivative, Expr, Mul, Sum
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import free_symbols, walk
from derive.methods.computing.moves import can_expand, opening
from derive.methods.computing.route import Route
from derive.steps import rules as r
from derive.steps.dependence import depends_on
from derive.steps.terms import Term


def differentiate(route: Route) -> None:
    """Innermost derivative first."""
    context = route.context

    def is_innermost(node: Expr) -> bool:
        inside = walk(node.body) if isinstance(node, Derivative) else None
        return inside is not None and not any(isinstance(part, Derivative) for part in inside)

    def varies(use: Expr, variable: Expr) -> bool:
        return use != variable and depends_on(use, variable, context)

    while found := next(filter(is_innermost, walk(route.now)), None):
        assert isinstance(found, Derivative)
        taken, varying = len(route.moves), opening(partial(varies, variable=found.variable))
        while route.take(varying.at(is_innermost)):
            pass
        if any(_is_bracketed_form(node) for node in walk(found.body)) and can_expand(found):
            route.take_each(_in_body(r.expand()).at(is_innermost), r.merge_transposes())
        route.take(r.Rule(_under_sum, reason="Differentiate term by term.").at(is_innermost).fine())
        rule = r.differentiate().at(is_innermost).key()
        by_matrix = ONE not in shape_of(found.variable)
        route.take(rule.because("A standard derivative by a matrix.") if by_matrix else rule)
        route.take(r.pull_constants())
        if len(route.moves) == taken:
            return


def _under_sum(expr: Expr, _: Context) -> Expr:
    match expr:
        case Derivative(Sum() as over, variable) if over.index not in free_symbols(variable):
            return replace(over, body=Derivative(over.body, variable))
    return expr


def _is_bracketed_form(node: Expr) -> bool:
    """Such as (y − Xβ)′(y − Xβ), which a book multiplies out before it differentiates."""
    matrices = Term.of(node).matrices if isinstance(node, Mul) and is_scalar(node) else ()
    return bool(matrices) and isinstance(matrices[-1], Add)


def _in_body(rule: r.Rule) -> r.Rule:
    def rewrite(expr: Expr, context: Context) -> Expr:
        assert isinstance(expr, Derivative)
        return replace(expr, body=rule.rewrite(expr.body, context))

    return replace(rule, rewrite=rewrite)

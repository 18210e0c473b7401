"""Algebra, worked towards a value that is known already."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from derive.algebra.tidy.spelling import length
from derive.algebra.unfolding import has_moments
from derive.core.context import Context
from derive.core.errors import ShapeError
from derive.core.expr import TWO, Add, Call, Div, Expr, Mul, Pow, Sum, Sym, call, is_call, mul
from derive.core.shapes import is_scalar
from derive.core.tree import children, walk
from derive.methods.computing.columns import sum_rules
from derive.methods.computing.moves import (
    can_expand,
    defined_in,
    opening,
    opening_latest,
    putting_in,
)
from derive.methods.computing.route import Route
from derive.steps import rules as r
from derive.steps.rational import factored
from derive.steps.rules.arithmetic import expanded
from derive.steps.rules.rule import leading_to, listed, remembered_value
from derive.steps.terms import Term, is_zero, product, spelling, tidy


def reduce_to(route: Route, goal: Expr) -> bool:
    """Whether the rules lead to the goal. If not, only the moves that helped are kept."""
    context, begun = route.context, len(route.moves)
    while not (reason := _last_reason(route.now, goal, context)):
        if not route.take(*_reductions(route.now, goal, context)):
            lines = list(route.lines)[begun:]
            del route.moves[begun + lines.index(min(lines, key=length)) :]
            return False
    route.end_at(goal, reason)
    return True


def _last_reason(line: Expr, goal: Expr, context: Context) -> str | None:
    """Why the line is the goal, if school algebra and the goal's own names are enough."""
    if _differ_by_algebra(line, goal, context):
        return "Simplify."
    new = set(defined_in(goal, context)) - set(defined_in(line, context))
    names = opening(new.__contains__)
    if new and _differ_by_algebra(line, names.rewrite(goal, context), context):
        return names.worded(goal, goal, context)
    return None


def _differ_by_algebra(first: Expr, second: Expr, context: Context) -> bool:
    difference = first - second
    if spelling(tidy(first)) == spelling(tidy(second)):
        return True
    if not can_expand(first) or not can_expand(second):
        return False
    with suppress(ZeroDivisionError, ShapeError):
        if is_scalar(difference) and is_zero(factored(difference)):
            return True
        return is_zero(tidy(expanded(r.transposes().rewrite(difference, context))))
    return False


def _reductions(line: Expr, goal: Expr, context: Context) -> Iterator[r.Rule]:
    """In order of preference."""
    nodes, wanted = list(walk(line)), set(defined_in(goal, context))
    if length(tidy(line)) < length(line) - 1:
        yield r.cancel().because("Collect like terms, and cancel.")
    if any(is_call(node, "exp") for node in nodes):
        yield _recognised(wanted)
    if not all(map(is_scalar, nodes)):
        yield from (r.cancel_inverses(), r.trace_of_identity(), r.trace_linearity())
        yield from (_cycled(goal), r.transposes(), r.symmetry().fine(), r.merge_transposes())
        if can_expand(line):
            yield r.expand(keep=tuple(node for node in nodes if is_scalar(node)))
    if any(isinstance(node, Sum) for node in nodes):
        yield from sum_rules(line, goal)
    if any(is_call(node, "log") for node in nodes):
        yield r.expand_logs()
    if any(is_call(node, "sqrt") for node in nodes):
        yield from (_squared_roots(), r.split_roots())
    if has_moments(goal):
        yield from _moment_rules(line)
    uses = list(defined_in(line, context))
    yield opening_latest((use for use in uses if use not in wanted), context)
    if isinstance(line, Add):
        yield putting_in(_named_product)
    if not all(map(is_scalar, nodes)):
        yield opening_latest(uses, context)


def _moment_rules(line: Expr) -> Iterator[r.Rule]:
    """Var X = E[X²] − (E X)² would be its own proof, so it starts from the definition."""
    if isinstance(line, Call) and is_call(line, "Var", "Cov") and all(map(is_scalar, line.args)):
        deviations = [arg - call("E", arg) for arg in line.args]
        defined = call("E", mul(*deviations) if deviations[1:] else deviations[0] ** 2)
        yield leading_to(defined, f"Definition of {'co' * bool(deviations[1:])}variance.")
    yield r.linearity()
    yield r.variance_as_means()
    if can_expand(line):
        yield r.expand().at(lambda node: is_call(node, "E"))


def _squared_roots() -> r.Rule:
    def change(node: Expr) -> Expr:
        is_square = isinstance(node, Pow) and node.exponent == TWO and is_scalar(node)
        has_root = is_square and any(is_call(part, "sqrt") for part in walk(node))
        return Term.of(node).expr if has_root else node

    return r.on_each_part(change, "A square undoes a square root.")


def _cycled(goal: Expr) -> r.Rule:
    """Turns a trace until an inverse cancels, or until it is one in the goal."""

    def cycled(trace: Expr, context: Context) -> Expr:
        for moved in range(1, len(Term.of(children(trace)[0]).matrices)):
            turned = r.cycle_trace(moved).rewrite(trace, context)
            if turned in walk(goal) or r.cancel_inverses().rewrite(turned, context) != turned:
                return turned
        return trace

    return r.Rule(cycled, reason=r.cycle_trace().reason).at(lambda node: is_call(node, "tr"))


def _named_product(node: Expr, context: Context) -> Expr:
    """A product of matrices, such as HH, that comes to one of them."""
    term = Term.of(node)
    if len(term.matrices) < 2 or not isinstance(node, Mul):
        return node
    found = remembered_value(mul(*term.matrices), context)
    return product(term.scalar.expr, found) if isinstance(found, Sym) or is_zero(found) else node


def _recognised(names: Iterable[Expr]) -> r.Rule:
    """Writes a term with a name such as p_i, where that is shorter."""
    wanted = sorted(names, key=repr)

    def value(node: Expr, context: Context) -> Expr:
        if not isinstance(node, Mul | Div) or not is_scalar(node):
            return node
        forms = (product(remembered_value(node / name, context), name) for name in wanted)
        return min([node, *forms], key=length)

    return replace(putting_in(value), reason=f"Definition of {listed(wanted)}." if wanted else "")

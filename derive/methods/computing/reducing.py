"""Derivatives, sums and matrices, worked towards a value that is known already."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import comb, prod

from derive.algebra.tidy.spelling import length
from derive.core.context import Context
from derive.core.errors import ShapeError
from derive.core.expr import (
    ONE,
    ZERO,
    Add,
    Apply,
    Derivative,
    Div,
    Expr,
    Mul,
    Name,
    Pow,
    Relation,
    Sum,
    Sym,
    as_number,
    mul,
)
from derive.core.shapes import is_scalar
from derive.core.tree import children, free_symbols, substitute, walk
from derive.methods.computing.route import Route
from derive.steps import rules as r
from derive.steps.dependence import depends_on, stands_for
from derive.steps.rational import factored
from derive.steps.rules.arithmetic import expanded
from derive.steps.rules.rule import listed, remembered_value
from derive.steps.terms import (
    Term,
    everywhere,
    is_call,
    is_zero,
    product,
    spelling,
    spliced,
    tidy,
    total,
)

_MOST_TERMS = 40


def can_expand(expr: Expr) -> bool:
    return _term_count(expr) <= _MOST_TERMS


def _term_count(expr: Expr) -> int:
    """At most how many terms any part has when it is multiplied out."""
    counts = [_term_count(child) for child in children(expr)]
    if isinstance(expr, Pow) and counts[0] > 1:
        power = min(abs(int(as_number(expr.exponent) or 1)), _MOST_TERMS)
        return comb(min(counts[0], _MOST_TERMS) + power - 1, power) + counts[0] - 2 + counts[1]
    return sum(counts) if isinstance(expr, Add) else prod(counts)


def opening(chosen: Callable[[Expr], bool]) -> r.Rule:
    """Replaces the chosen names by their definitions. A name may be a square, such as s²."""

    def opened(expr: Expr, context: Context) -> Expr:
        if (body := stands_for(expr, context)) is not None:
            return body if chosen(expr) else expr
        if isinstance(expr, Derivative):
            return replace(expr, body=opened(expr.body, context))
        return expr if isinstance(expr, Sym) else spliced(expr, lambda c: opened(c, context))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        uses = filter(chosen, defined_in(before, context))
        return f"Definition of {listed(Sym(u.name) if isinstance(u, Apply) else u for u in uses)}."

    return r.Rule(opened, reason=reason)


def defined_in(expr: Expr, context: Context) -> Iterator[Expr]:
    if stands_for(expr, context) is not None:
        yield expr
    elif not isinstance(expr, Sym):
        for child in children(expr):
            yield from defined_in(child, context)


def _means(context: Context) -> dict[Name, Sym]:
    """x̄ for the column x."""
    bars = (d.head for d in context.definitions if d.head.name.accent == "bar")
    return {replace(bar.name, accent=""): bar for bar in bars if isinstance(bar, Sym)}


def _means_rule() -> r.Rule:
    def folding(expr: Expr, context: Context) -> r.Rule:
        return r.fold(*_means(context).values()).at(
            lambda node: isinstance(node, Sum) and isinstance(node.body, Sym)
        )

    return r.Rule(
        lambda expr, context: folding(expr, context).rewrite(expr, context),
        reason="A column adds up to $n$ times its mean.",
    )


MEANS = _means_rule()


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
        route.take(r.differentiate().at(is_innermost).key())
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


def last_reason(line: Expr, goal: Expr, context: Context) -> str | None:
    """Why the line is the goal, if school algebra and the goal's own names are enough."""
    if _differ_by_algebra(line, goal):
        return "Simplify."
    new = set(defined_in(goal, context)) - set(defined_in(line, context))
    names = opening(new.__contains__)
    if new and _differ_by_algebra(line, names.rewrite(goal, context)):
        return names.worded(goal, goal, context)
    return None


def _differ_by_algebra(first: Expr, second: Expr) -> bool:
    difference = first - second
    if spelling(tidy(first)) == spelling(tidy(second)):
        return True
    if not can_expand(first) or not can_expand(second):
        return False
    with suppress(ZeroDivisionError, ShapeError):
        if is_scalar(difference) and is_zero(factored(difference)):
            return True
        return is_zero(tidy(expanded(difference)))
    return False


def reduce_to(route: Route, goal: Expr) -> bool:
    """Whether the rules lead to the goal. If not, only the moves that helped are kept."""
    context, begun = route.context, len(route.moves)
    while not (reason := last_reason(route.now, goal, context)):
        if not route.take(*_reductions(route.now, goal, context)):
            lines = list(route.lines)[begun:]
            del route.moves[begun + lines.index(min(lines, key=length)) :]
            return False
    route.end_at(goal, reason)
    return True


def _reductions(line: Expr, goal: Expr, context: Context) -> Iterator[r.Rule]:
    nodes, wanted = list(walk(line)), set(defined_in(goal, context))
    if length(tidy(line)) < length(line) - 1:
        yield r.cancel().because("Collect like terms, and cancel.")
    if not all(map(is_scalar, nodes)):
        yield r.cancel_inverses()
        yield r.trace_of_identity()
        yield r.trace_linearity()
        yield _cycled_to_cancel()
        yield r.transposes()
        yield r.symmetry().fine()
        if can_expand(line):
            yield r.expand(keep=tuple(filter(is_scalar, nodes)))
    if any(isinstance(node, Sum) for node in nodes):
        yield _in_deviations()
        yield r.together(r.sum_constants(), r.collapse_delta())
        yield r.pull_constants().fine()
        if not isinstance(line, Sum):
            yield _put_in(_named_sum)
        yield r.distribute_sums()
        if can_expand(line):
            yield _expanded_around_deviations()
            yield r.expand().at(Sum)
        yield MEANS
        yield _computing_formula()
    if any(is_call(node, "log") for node in nodes):
        yield r.expand_logs()
    if any(is_call(node, "exp") for node in nodes):
        yield _recognised(wanted)
    yield opening_latest((use for use in defined_in(line, context) if use not in wanted), context)
    yield _put_in(_named_product)


def opening_latest(uses: Iterable[Expr], context: Context) -> r.Rule:
    """Opens the name that was defined last, so that the earlier ones may cancel unopened."""
    order = {definition.head.name: place for place, definition in enumerate(context.definitions)}
    last = max(map(_name_of, uses), key=order.__getitem__, default=None)
    return opening(lambda use: _name_of(use) == last)


def _name_of(use: Expr) -> Name:
    return next(node.name for node in walk(use) if isinstance(node, Sym | Apply))


def _cycled_to_cancel() -> r.Rule:
    def cycled(trace: Expr, context: Context) -> Expr:
        for moved in range(1, len(Term.of(children(trace)[0]).matrices)):
            turned = r.cycle_trace(moved).rewrite(trace, context)
            if r.cancel_inverses().rewrite(turned, context) != turned:
                return turned
        return trace

    return r.Rule(cycled, reason=r.cycle_trace().reason).at(lambda node: is_call(node, "tr"))


def _columns_in(expr: Expr, context: Context) -> list[Sym]:
    means = _means(context)
    found = (node for node in walk(expr) if isinstance(node, Sym) and len(node.indices) == 1)
    return list(dict.fromkeys(sym for sym in found if sym.name in means and not sym.shape))


def _in_deviations() -> r.Rule:
    """A residual or a fitted value under a sum, in the deviations x_i − x̄ and y_i − ȳ."""

    def is_by_row(use: Expr) -> bool:
        return isinstance(use, Sym) and bool(use.indices)

    def centred(factor: Expr, context: Context) -> Expr:
        opened = factor
        while (further := opening(is_by_row).rewrite(opened, context)) != opened:
            opened = further
        means = {c: _means(context)[c.name] for c in _columns_in(opened, context)}
        if opened == factor or not means:
            return factor
        origin: dict[Expr, Expr] = dict.fromkeys(means, ZERO)
        slopes = [
            tidy(expanded(substitute(opened, origin | {c: ONE}) - substitute(opened, origin)))
            for c in means
        ]
        rest = remembered_value(substitute(opened, dict(means.items())), context)
        parts = [product(k, c - means[c]) for c, k in zip(means, slopes, strict=True)]
        kept = [part for part in (rest, *parts) if not is_zero(part)]
        return Add(tuple(kept)) if kept[1:] else total(kept)

    def rewrite(over: Expr, context: Context) -> Expr:
        def visit(node: Expr) -> Expr:
            return centred(node, context) if isinstance(node, Add | Sym) else spliced(node, visit)

        assert isinstance(over, Sum)
        return replace(over, body=visit(over.body))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        opened = opening(is_by_row).worded(before, before, context)
        return f"{opened[:-1]}, written in deviations from the means."

    return r.Rule(rewrite, reason=reason).at(Sum)


def _expanded_around_deviations() -> r.Rule:
    def rewrite(over: Expr, context: Context) -> Expr:
        means = _means(context)
        kept = {spelling(column - means[column.name]) for column in _columns_in(over, context)}
        return expanded(over, kept=kept)

    return r.Rule(rewrite, reason=r.expand().reason).at(Sum)


def _put_in(value: Callable[[Expr, Context], Expr]) -> r.Rule:
    """Replaces each part by its value, and quotes those that change."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        return everywhere(expr, lambda node: value(node, context))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        known = ((node, value(node, context)) for node in walk(before))
        changed = [Relation(part, "=", found) for part, found in known if part != found]
        return f"Since {listed(changed)}." if changed else "Simplify."

    return r.Rule(rewrite, reason=reason)


def _named_sum(node: Expr, context: Context) -> Expr:
    """A sum of deviations, or of products with them, that is zero or has a name."""
    if not isinstance(node, Sum) or set(defined_in(node, context)) - set(_means(context).values()):
        return node
    brackets = [base for base in Term.of(node.body).bases if isinstance(base, Add)]
    if not brackets or not all(_is_deviation(bracket, context) for bracket in brackets):
        return node
    found = remembered_value(node, context)
    return found if isinstance(found, Sym) or is_zero(found) else node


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

    return replace(_put_in(value), reason=f"Definition of {listed(wanted)}." if wanted else "")


def _is_deviation(bracket: Expr, context: Context) -> bool:
    means = _means(context)
    return any(
        spelling(bracket) in (spelling(c - means[c.name]), spelling(means[c.name] - c))
        for c in _columns_in(bracket, context)
    )


def _computing_formula() -> r.Rule:
    """Σx_i y_i = S_xy + n x̄ ȳ."""

    def rewrite(over: Expr, context: Context) -> Expr:
        assert isinstance(over, Sum)
        factors = [base for base, power in Term.of(over.body).powers for _ in range(power)]
        columns = [c for c in factors if isinstance(c, Sym) and [c] == _columns_in(c, context)]
        if len(columns) != 2 or columns != factors:
            return over
        means = product(over.high, *(_means(context)[column.name] for column in columns))
        named = remembered_value(over - means, context)
        return named + means if isinstance(named, Sym) else over

    reason = "A raw sum of products is the centred one plus $n$ times the product of the means."
    return r.Rule(rewrite, reason=reason).at(Sum)

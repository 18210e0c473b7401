"""Sums over columns of data, in their means and their centred sums of products."""

from collections.abc import Iterator
from dataclasses import replace

from derive.core.context import Context
from derive.core.expr import ONE, ZERO, Add, Expr, N, Name, Sum, Sym
from derive.core.tree import substitute, walk
from derive.methods.computing.moves import can_expand, defined_in, opening, putting_in
from derive.steps import rules as r
from derive.steps.rules.arithmetic import expanded
from derive.steps.rules.rule import remembered_value
from derive.steps.terms import Term, is_zero, product, spelling, spliced, tidy, total


def _means(context: Context) -> dict[Name, Sym]:
    """x̄ for the column x."""
    bars = (d.head for d in context.definitions if d.head.name.accent == "bar")
    return {replace(bar.name, accent=""): bar for bar in bars if isinstance(bar, Sym)}


def _column_total(node: Expr, context: Context) -> Expr:
    if isinstance(node, Sum) and isinstance(node.body, Sym) and _columns_in(node.body, context):
        return product(N, _means(context)[node.body.name])
    return node


MEANS = putting_in(_column_total)


def sum_rules(line: Expr, goal: Expr) -> Iterator[r.Rule]:
    """In order of preference. Deviations from a mean stay whole for as long as that helps."""
    yield _in_deviations()
    yield r.together(r.sum_constants(), r.collapse_delta())
    yield r.pull_constants().fine()
    if not isinstance(line, Sum):
        yield putting_in(_named_sum)
    yield r.distribute_sums()
    if can_expand(line):
        yield _expanded_around_deviations()
        yield r.expand().at(Sum)
    yield MEANS
    if not any(isinstance(node, Sum) for node in walk(goal)):
        yield _computing_formula()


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


def _named_sum(node: Expr, context: Context) -> Expr:
    """A sum of deviations, or of products with them, that is zero or has a name."""
    if not isinstance(node, Sum) or set(defined_in(node, context)) - set(_means(context).values()):
        return node
    brackets = [base for base in Term.of(node.body).bases if isinstance(base, Add)]
    if not brackets or not all(_is_deviation(bracket, context) for bracket in brackets):
        return node
    found = remembered_value(node, context)
    return found if isinstance(found, Sym) or is_zero(found) else node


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


SUMMED_IN_DEVIATIONS = r.together(_in_deviations(), r.pull_constants(), putting_in(_named_sum))

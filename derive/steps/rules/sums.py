"""Rules for Σ."""

from collections.abc import Callable
from dataclasses import replace

from derive.core.context import Context
from derive.core.expr import (
    ONE,
    Add,
    Call,
    Expr,
    Neg,
    Relation,
    Sum,
    as_expr,
    as_number,
    terms,
)
from derive.core.tree import free_symbols, fresh_index, substitute, walk
from derive.steps.rational import sign_absorbed
from derive.steps.rules.rule import Rule, listed, on_each_part, quotable, remembered_value
from derive.steps.terms import (
    Term,
    everywhere,
    positive_first,
    product,
    rebuilt,
    spelling,
    tidy,
    total,
)


def _on_sums(change: Callable[[Sum], Expr], reason: str) -> Rule:
    def visit(node: Expr) -> Expr:
        return change(node) if isinstance(node, Sum) else node

    return on_each_part(visit, reason)


def _varies(over: Sum) -> Callable[[Expr], bool]:
    return lambda factor: over.index in free_symbols(factor)


def _count(over: Sum) -> Expr:
    return positive_first(tidy(over.high - over.low + ONE))


def split_sums() -> Rule:
    def split(node: Sum) -> Expr:
        if not isinstance(node.body, Add):
            return node
        parts = []
        for term in map(Term.of, node.body.terms):
            one = replace(node, body=(term if term.number > 0 else -term).expr)
            parts.append(one if term.number > 0 else -one)
        return total(parts)

    return _on_sums(split, "Sum term by term.")


def pull_constants() -> Rule:
    def pulled(node: Sum) -> Expr:
        outer, inner, after = Term.of(node.body).around(_varies(node))
        if inner == Term() or outer == after == Term():
            return node
        return (outer * Term.of(replace(node, body=inner.expr)) * after).expr

    return _on_sums(pulled, "Take constant factors outside the sum.")


def sum_constants() -> Rule:
    def counted(node: Sum) -> Expr:
        return node if _varies(node)(node.body) else product(_count(node), node.body)

    return _on_sums(counted, "A sum of equal terms is their number times one of them.")


def distribute_sums() -> Rule:
    """`split_sums`, `pull_constants` and `sum_constants` as one step."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        for rule in (split_sums(), pull_constants(), sum_constants()):
            expr = rule.rewrite(expr, context)
        return expr

    return Rule(rewrite, reason="Sum term by term, with the constants outside.")


def evaluate_sums() -> Rule:
    """Puts in the value of each sum, in the usual names, and quotes the values."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        if isinstance(expr, Sum):
            return _value(expr, context)
        return rebuilt(expr, lambda child: rewrite(child, context))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        sums = [node for node in walk(before) if isinstance(node, Sum)]
        values = [Relation(s, "=", value) for s in sums if (value := _value(s, context)) != s]
        return f"Since {listed(values)}." if quotable(values) else "Work out the sum."

    return Rule(rewrite, reason=reason)


def _value(node: Sum, context: Context) -> Expr:
    """Any sums that are left have their factors in the order of the other lines."""
    value = everywhere(
        remembered_value(node, context), lambda part: tidy(part) if isinstance(part, Sum) else part
    )
    if isinstance(value, Neg):
        value = sign_absorbed(Term.of(value), set()).expr
    return node if spelling(value) == spelling(node) else value


def merge_sums() -> Rule:
    """Sums over the same range become one, with their constant factors taken inside."""

    def absorbed(part: Expr) -> Expr:
        term = Term.of(part)
        found = [base for base in term.bases if isinstance(base, Sum)]
        if len(found) != 1 or dict(term.powers).get(found[0], 1) != 1:
            return part
        over = found[0]
        outer, _, after = term.around(lambda base: base is over)
        index = fresh_index(part) if over.index in free_symbols(part) else over.index
        body = outer * Term.of(substitute(over.body, {over.index: index})) * after
        return Sum(body.expr, index, over.low, over.high)

    def rewrite(expr: Expr, _: Context) -> Expr:
        by_range: dict[object, Expr] = {}
        for place, part in enumerate(map(absorbed, terms(expr))):
            key = (part.low, part.high) if isinstance(part, Sum) else place
            if isinstance(first := by_range.get(key), Sum) and isinstance(part, Sum):
                more = substitute(part.body, {part.index: first.index})
                part = replace(first, body=total([first.body, more]))
            by_range[key] = part
        return total(by_range.values())

    return Rule(rewrite, reason="Write it as one sum.")


def write_out() -> Rule:
    """A sum with numbers for limits, term by term."""

    def written(node: Sum) -> Expr:
        low, high = as_number(node.low), as_number(node.high)
        if low is None or high is None:
            return node
        values = map(as_expr, range(int(low), int(high) + 1))
        return total((tidy(substitute(node.body, {node.index: k})) for k in values), node)

    return _on_sums(written, "Write out the sum.")


def collapse_delta() -> Rule:
    def collapsed(node: Sum) -> Expr:
        term = Term.of(node.body)
        for base, _ in term.powers:
            if isinstance(base, Call) and base.function == "delta" and node.index in base.args:
                other = base.args[base.args[0] == node.index]
                rest = term.without((base,).__contains__).expr
                return tidy(substitute(rest, {node.index: other}))
        return node

    return _on_sums(collapsed, "Only the term with equal indices is left.")

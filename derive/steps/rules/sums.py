"""Rules for Σ and Π."""

from collections.abc import Callable
from dataclasses import replace

from derive.core.context import Context
from derive.core.expr import (
    ONE,
    Add,
    Call,
    Expr,
    Mul,
    Pow,
    Product,
    Relation,
    Sum,
    as_expr,
    as_number,
    call,
    mul,
    terms,
)
from derive.core.tree import free_symbols, fresh_index, substitute, walk
from derive.steps.rules.rule import Rule, listed, on_each_part, quotable, remembered_value
from derive.steps.terms import Term, positive_first, product, rebuilt, tidy, total


def _on_sums(change: Callable[[Sum], Expr], reason: str) -> Rule:
    def visit(node: Expr) -> Expr:
        return change(node) if isinstance(node, Sum) else node

    return on_each_part(visit, reason)


def _varies(over: Sum | Product) -> Callable[[Expr], bool]:
    return lambda factor: over.index in free_symbols(factor)


def _count(over: Sum | Product) -> Expr:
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
            return remembered_value(expr, context)
        return rebuilt(expr, lambda child: rewrite(child, context))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        sums = [node for node in walk(before) if isinstance(node, Sum)]
        values = [Relation(node, "=", remembered_value(node, context)) for node in sums]
        return f"Since {listed(values)}." if quotable(values) else "Work out the sum."

    return Rule(rewrite, reason=reason)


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


def double_sum() -> Rule:
    """A product or a square of sums becomes a double sum."""

    def change(node: Expr) -> Expr:
        term = Term.of(node)
        sums = [b for b, power in term.powers if isinstance(b, Sum) for _ in range(power)]
        if not isinstance(node, Mul | Pow) or len(sums) != 2:
            return node
        first, second = sums
        index = fresh_index(node)
        body = mul(first.body, substitute(second.body, {second.index: index}))
        both = replace(first, body=Sum(body, index, second.low, second.high))
        return (term.without(sums.__contains__) * Term.of(both)).expr

    return on_each_part(change, "Multiply the sums term by term.")


def swap_sums() -> Rule:
    def swapped(node: Sum) -> Expr:
        inner = node.body
        if not isinstance(inner, Sum) or _varies(node)(inner.low + inner.high):
            return node
        return replace(inner, body=replace(node, body=inner.body))

    return _on_sums(swapped, "Change the order of summation.")


def shift_index(by: int) -> Rule:
    """Raises both limits by `by`."""

    def shifted(node: Sum) -> Expr:
        body = tidy(substitute(node.body, {node.index: node.index - by}))
        return Sum(body, node.index, tidy(node.low + by), tidy(node.high + by))

    return _on_sums(shifted, "Shift the index.")


def split_off(*, last: bool = False) -> Rule:
    """Writes the first or the last term of a sum apart from the others."""

    def split(node: Sum) -> Expr:
        one = tidy(substitute(node.body, {node.index: node.high if last else node.low}))
        if last:
            return total([replace(node, high=tidy(node.high - 1)), one])
        return total([one, replace(node, low=tidy(node.low + 1))])

    return _on_sums(split, f"Write the {'last' if last else 'first'} term apart.")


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


def split_products() -> Rule:
    """Π of constants, powers and exponentials: Π c = cⁿ, Π c^{x_i} = c^{Σx_i}, Π e^u = e^{Σu}."""

    def over(node: Product, base: Expr) -> Expr:
        def summed(body: Expr) -> Expr:
            return Sum(body, node.index, node.low, node.high)

        if not _varies(node)(base):
            return Pow(base, _count(node))
        if isinstance(base, Call) and base.function == "exp":
            return call("exp", summed(base.args[0]))
        if isinstance(base, Pow) and not _varies(node)(base.base):
            return Pow(base.base, summed(base.exponent))
        return replace(node, body=base)

    def change(node: Expr) -> Expr:
        if not isinstance(node, Product):
            return node
        term = Term.of(node.body)
        number = [Term.of(over(node, Term(term.number).expr))] if term.number != 1 else []
        return Term.product(number + [Term.of(over(node, b)) ** k for b, k in term.powers]).expr

    return on_each_part(change, "Multiply factor by factor.")

"""Rules that bring a scalar formula into the form in which a book leaves it."""

from dataclasses import replace
from itertools import combinations

from derive.algebra.equivalence import equivalent
from derive.core.context import Context
from derive.core.expr import Add, Call, Div, Expr, Mul, Neg, Pow, call, is_call, terms
from derive.core.tree import map_children
from derive.notation.printer import latex
from derive.steps.rational import factored
from derive.steps.rules.arithmetic import expanded, simplify
from derive.steps.rules.rule import Formula, Rule, formula, on_each_part, together
from derive.steps.terms import Term, everywhere, product, signed_terms, spelling, spliced, total


def ascending() -> Rule:
    """Each bracket starts with its term of lowest degree, made positive: 1 − ρ², not ρ² − 1."""

    def turned(bracket: Expr) -> Term:
        if not isinstance(bracket, Add):
            return Term.of(spliced(bracket, visit))
        parts = sorted(signed_terms(bracket), key=lambda term: sum(k for _, k in term.powers))
        if parts[0].number > 0:
            return Term.of(total(parts))
        return -Term.of(total(-part for part in parts))

    def visit(node: Expr) -> Expr:
        term = Term.of(node)
        if not isinstance(node, Mul | Div | Neg | Pow) or term.bases == (node,):
            return spliced(node, visit)
        factors = (turned(base) ** power for base, power in term.powers)
        return Term.product([replace(term, powers=()), *factors]).expr

    return Rule(lambda expr, _: visit(expr), reason="Change the signs in the brackets.")


def difference_of_squares() -> Rule:
    """(a − b)(a + b) becomes a² − b²."""

    def change(node: Expr) -> Expr:
        term = Term.of(node)
        pairs = [pair for pair in term.powers if len(terms(pair[0])) == 2]
        for (first, power), (second, other) in combinations(pairs, 2):
            whole = expanded(first * second)
            if power == other and len(terms(whole)) == 2:
                rest = term.without((first, second).__contains__)
                return change((rest * Term.of(whole) ** power).expr)
        return node

    return on_each_part(change, "A difference of two squares.")


def lowest_terms() -> Rule:
    """`simplify`, with brackets such as 1 − ρ² left whole and starting with their 1."""
    return together(simplify(), difference_of_squares(), ascending(), reason="Simplify.")


def multiply_exponents() -> Rule:
    """(a^h)² becomes a^{2h}."""

    def change(node: Expr) -> Expr:
        match node:
            case Pow(Pow(base, inner), outer):
                return Pow(base, product(outer, inner))
        return node

    return on_each_part(change, "Multiply the exponents.")


def split_roots() -> Rule:
    """The root of each factor is taken apart, and squares come out: √(a²b/c) = |a|√b/√c."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        def root(base: Expr, power: int) -> Term:
            if power % 2:
                return Term.of(call("sqrt", base)) ** power
            size = call("abs", base)
            return Term.of(base if equivalent(size, base, context) else size) ** (power // 2)

        def change(node: Expr) -> Expr:
            if not (isinstance(node, Call) and node.function == "sqrt"):
                return _roots_cancelled(node)
            term = Term.of(node.args[0])
            if term.number != 1 or term.matrices:
                return node
            return Term.product(root(base, power) for base, power in term.powers).expr

        return _roots_last(everywhere(expr, change))

    return Rule(rewrite, reason="Take the root of each factor.")


def _roots_cancelled(node: Expr) -> Expr:
    """a/√a is √a, and √a/a is 1/√a."""
    term = Term.of(node)
    halves = {spelling(call("sqrt", base)): (base, power) for base, power in term.powers}
    for root, times in term.powers:
        base, power = halves.get(spelling(root), (root, 0))
        if power * times < 0:
            rest = term.without((base, root).__contains__)
            return _roots_cancelled((rest * Term.of(root) ** (times + 2 * power)).expr)
    return node


def merge_roots() -> Rule:
    """A product or a quotient of roots becomes one root."""

    def change(node: Expr) -> Expr:
        term = Term.of(node)
        inside = [
            Term.of(base.args[0]) ** power
            for base, power in term.powers
            if isinstance(base, Call) and base.function == "sqrt"
        ]
        if len(inside) < 2:
            return node
        rest = term.without(lambda base: is_call(base, "sqrt"))
        return (rest * Term.of(call("sqrt", Term.product(inside).expr))).expr

    reason = "Gather the roots into one."
    return Rule(lambda expr, _: _roots_last(everywhere(expr, change)), reason=reason)


def _roots_last(expr: Expr) -> Expr:
    """r√n, since √n r can be misread."""
    expr = map_children(expr, _roots_last)
    if not isinstance(expr, Mul):
        return expr
    return Mul(tuple(sorted(expr.factors, key=lambda factor: is_call(factor, "sqrt"))))


def compare_with(what: Formula) -> Rule:
    """A formula becomes `what` plus its simplified difference from that."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        main = formula(what, context)
        return total([main, factored(expr - main)])

    def reason(_: Expr, __: Expr, context: Context) -> str:
        return f"Add and subtract ${latex(formula(what, context))}$, and simplify what is left."

    return Rule(rewrite, reason=reason)

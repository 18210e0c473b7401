"""The variance of a sum whose terms are correlated."""

from dataclasses import replace

from derive.core.context import Context
from derive.core.expr import TWO, Call, Expr, Sum, Sym, call
from derive.core.tree import substitute
from derive.steps.rules.rule import Formula, Rule, formula
from derive.steps.terms import everywhere, product, rebuilt, tidy, total


def all_pairs(index: Formula) -> Rule:
    """Var Σ_t u_t = Σ_t Σ_s Cov(u_t, u_s), where s is the new `index`."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        other = formula(index, context)
        assert isinstance(other, Sym)

        def change(node: Expr) -> Expr:
            match node:
                case Call("Var", (Sum(body, own, low, high),)):
                    pair = call("Cov", body, substitute(body, {own: other}))
                    return Sum(Sum(pair, other, low, high), own, low, high)
            return node

        return everywhere(expr, change)

    return Rule(rewrite, reason="The variance of a sum adds the covariances of all the pairs.")


def split_diagonal() -> Rule:
    """A symmetric double sum is its diagonal, and twice the part below that."""

    def visit(node: Expr) -> Expr:
        match node:
            case Sum(Sum(body, column, low, high) as row, index) if (
                node.low == low and node.high == high
            ):
                diagonal = replace(node, body=tidy(substitute(body, {column: index})))
                below = Sum(replace(row, high=tidy(index - 1)), index, tidy(low + 1), high)
                return total([diagonal, product(TWO, below)])
        return rebuilt(node, visit)

    reason = "Take the terms with equal indices apart. Each other pair comes twice."
    return Rule(lambda expr, _: visit(expr), reason=reason)

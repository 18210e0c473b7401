"""Rules for the lags of a stationary series."""

from derive.core.context import Autoregression, Context
from derive.core.expr import Expr, Neg, Sym
from derive.core.tree import names
from derive.steps.rules.rule import Rule
from derive.steps.terms import everywhere, positive_first, tidy


def positive_lags() -> Rule:
    """γ_{−k} = γ_k, and so for any sequence, such as ρ_k, that is defined from γ_k."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        even = {law.autocovariance for law in context.laws if isinstance(law, Autoregression)}

        def change(node: Expr) -> Expr:
            match node:
                case Sym(name, (lag,)) if isinstance(back := positive_first(tidy(lag)), Neg):
                    if even & {name, *names(context.meaning(node) or node)}:
                        return Sym(name, (back.arg,))
            return node

        return everywhere(expr, change)

    return Rule(rewrite, reason="A lag back and the same lag forward give the same covariance.")

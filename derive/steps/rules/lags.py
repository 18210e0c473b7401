"""Rules for lagged terms."""

from derive.core.context import Autoregression, Context
from derive.core.expr import Add, Expr, Neg, Sum, Sym
from derive.core.tree import names, substitute
from derive.steps.rules.rule import Rule, on_each_part
from derive.steps.terms import everywhere, positive_first, tidy, total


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


def telescope() -> Rule:
    """Σ(u_j − u_{j+1}) leaves its first u and its last."""

    def change(node: Expr) -> Expr:
        match node:
            case Sum(Add((first, second)), index, low, high):
                ends = substitute(first, {index: low}), substitute(second, {index: high})
                return total(map(tidy, ends))
        return node

    reason = "Neighbouring terms cancel, and only the two ends are left."
    return on_each_part(change, reason)

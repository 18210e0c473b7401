"""Writing a term with a name whose definition is a product or a quotient."""

from derive.core.context import Context
from derive.core.expr import Apply, Div, Expr, Mul, Sym
from derive.notation.printer import latex
from derive.steps.rules.rule import Formula, Rule, formula
from derive.steps.terms import Term, everywhere, spelling


def absorb(name: Formula) -> Rule:
    """With k = a/b, the term a·c/b becomes k·c, wherever its factors stand."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        head = formula(name, context)
        assert isinstance(head, Sym | Apply)
        body = Term.of(context.meaning(head) or head)

        def change(node: Expr) -> Expr:
            if not isinstance(node, Mul | Div):
                return node
            term = Term.of(node)
            held = {spelling(base): power for base, power in term.powers}
            if any(held.get(spelling(base), 0) / power < 1 for base, power in body.powers):
                return node
            return (Term.of(head) * term / body).expr

        return everywhere(expr, change)

    return Rule(rewrite, reason=lambda _, __, c: f"Definition of ${latex(formula(name, c))}$.")

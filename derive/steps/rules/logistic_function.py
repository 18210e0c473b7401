"""The logistic function, expit."""

from derive.core.expr import ONE, Call, Div, Expr, Neg, call
from derive.steps.rules.rule import Rule
from derive.steps.terms import everywhere


def expit_as_fraction() -> Rule:
    """expit u = e^u/(1 + e^u), and expit(−u) = 1/(1 + e^u)."""

    def change(node: Expr) -> Expr:
        match node:
            case Call("expit", (Neg(arg),)):
                return Div(ONE, ONE + call("exp", arg))
            case Call("expit", (arg,)):
                return Div(call("exp", arg), ONE + call("exp", arg))
        return node

    return Rule(lambda expr, _: everywhere(expr, change), reason="Write out the logistic function.")

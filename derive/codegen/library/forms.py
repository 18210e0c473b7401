"""Rules for the forms that compute well. They only propose: `binding` has each form proved."""

from derive.core.context import Context
from derive.core.expr import ONE, Add, Call, Entry, Expr, Neg, Stack, Sym, call, mul, symbol
from derive.core.shapes import shape_of
from derive.core.tree import map_children, substitute
from derive.steps.rules.rule import Rule, formula, on_each_part
from derive.steps.terms import Term, everywhere, quotient

ROW = symbol("i")


def entry_picked(expr: Expr) -> Expr:
    """Entry i of the column of the u_j is u_i."""
    match expr:
        case Entry(Stack(entry, row, None), (index,)):
            return substitute(entry, {row: index})
    return expr


def entrywise() -> Rule:
    """A sum of named columns, such as y − p, as the column of the y_i − p_i."""

    def entry(node: Expr) -> Expr:
        return Sym(node.name, (ROW,)) if isinstance(node, Sym) else map_children(node, entry)

    def stacked(node: Expr, _: Context) -> Expr:
        return Stack(entry(node), ROW, None, shape_of(node))

    return Rule(stacked, reason="Entry by entry.").at(Add)


def with_complement(probability: str) -> Rule:
    """y − mp as y(1 − p) − (m − y)p. Given 1 − p itself, this keeps its digits as p nears 1."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        p = formula(probability, context)

        def split(node: Expr) -> Expr:
            match node:
                case Add((y, Neg(mean))) if y != ONE and p in Term.of(mean).bases:
                    return y * (1 - p) - (quotient(mean, p) - y) * p
            return node

        return everywhere(expr, split)

    return Rule(rewrite, reason="Share the count between p and 1 − p.")


def separate_roots() -> Rule:
    """√(ab) as √a √b, so that the product cannot overflow."""

    def split(node: Expr) -> Expr:
        if isinstance(node, Call) and node.function == "sqrt":
            return mul(*(call("sqrt", base) for base in Term.of(node.args[0]).bases))
        return node

    return on_each_part(split, "The root of a product.")

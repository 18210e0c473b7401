"""The laws of logarithms and of powers, and the logistic function."""

from derive.core.context import Context
from derive.core.expr import (
    ONE,
    ZERO,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Neg,
    Pow,
    Product,
    Relation,
    Sum,
    as_expr,
    call,
)
from derive.steps.checking import holds
from derive.steps.rules.rule import Formula, Rule, formula, on_each_part
from derive.steps.terms import (
    Term,
    everywhere,
    negated,
    positive_first,
    product,
    signed_terms,
    tidy,
    total,
)


def expand_logs(*keep: Formula) -> Rule:
    """Logs of products, quotients, powers and exponentials. A power in `keep` (σ²) stays whole."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        kept = [Term.of(formula(part, context)).powers[0] for part in keep]

        def change(node: Expr) -> Expr:
            match node:
                case Call("log", (arg,)):
                    return _signed_log(arg, dict(kept), context)
            return node

        return everywhere(expr, change)

    return Rule(rewrite, reason="The log of a product is a sum of logs; exponents come down.")


def _signed_log(arg: Expr, kept: dict[Expr, int], context: Context) -> Expr:
    """A minus sign goes with a negative factor: log(−a/log p) = log a − log(−log p)."""
    term = Term.of(arg)
    for base, power in term.powers if term.number < 0 else ():
        if power % 2 and holds(Relation(base, "<", ZERO), context):
            rest = -term.without((base,).__contains__)
            own = product(as_expr(power), call("log", positive_first(negated(base))))
            return total([_log_of(rest.expr, kept), own])
    return _log_of(arg, kept)


def _log_of(arg: Expr, kept: dict[Expr, int]) -> Expr:
    def times(multiple: Expr, inside: Expr) -> list[Term]:
        return [Term.of(multiple) * part for part in signed_terms(_log_of(inside, kept))]

    match arg:
        case Product(body, index, low, high):
            return Sum(_log_of(body, kept), index, low, high)
        case Call("exp", (exponent,)):
            return exponent
        case Call("sqrt", (inside,)):
            return total(times(ONE / 2, inside))
    term = Term.of(arg)
    if term == Term(powers=((arg, 1),)):
        return total(times(arg.exponent, arg.base)) if isinstance(arg, Pow) else call("log", arg)
    if term.number < 0 or term.matrices:
        return call("log", arg)
    # Plain numbers stay together, as in log 2π.
    constant = term.without(lambda base: not isinstance(base, Const))
    parts = []
    for sign, piece in ((1, constant * constant.denominator), (-1, constant.denominator)):
        if piece != Term():
            parts.append(Term.of(as_expr(sign)) * Term.of(call("log", piece.expr)))
    for base, power in term.without(lambda base: isinstance(base, Const)).powers:
        if base in kept:
            whole = call("log", Pow(base, as_expr(kept[base])) if kept[base] != 1 else base)
            parts.append(Term.of(Div(as_expr(power), as_expr(kept[base]))) * Term.of(whole))
        else:
            parts += times(as_expr(power), base)
    return total(parts)


def combine_logs() -> Rule:
    def change(node: Expr) -> Expr:
        if not isinstance(node, Add):
            return node
        inside, others = [], []
        for term in map(Term.of, node.terms):
            match term.powers:
                case ((Call("log", (arg,)), 1),) if term.number.denominator == 1:
                    inside.append(Term.of(arg) ** int(term.number))
                case _:
                    others.append(term)
        return total([call("log", Term.product(inside).expr), *others]) if inside[1:] else node

    return on_each_part(change, "Combine the logs.")


def combine_powers() -> Rule:
    """x^a x^b = x^{a + b}, and so for exponentials."""
    return on_each_part(powers_combined, "Add the exponents.")


def powers_combined(node: Expr) -> Expr:
    term = Term.of(node)
    exponents: dict[Expr | None, list[Expr]] = {}
    for factor, power in term.powers:
        match factor:
            case Call("exp", (exponent,)):
                exponents.setdefault(None, []).append(product(as_expr(power), exponent))
            case Pow(base, exponent):
                exponents.setdefault(base, []).append(product(as_expr(power), exponent))
            case _:
                exponents.setdefault(factor, []).append(as_expr(power))
    if len(exponents) == len(term.powers):
        return node
    sums = {base: tidy(total(parts)) for base, parts in exponents.items()}
    powers = [call("exp", k) if base is None else Pow(base, k) for base, k in sums.items()]
    rest = Term(term.number, (), term.matrices)
    return Term.product([rest, *(Term.of(tidy(power)) for power in powers)]).expr


def expit_as_fraction() -> Rule:
    """expit u = e^u/(1 + e^u), and expit(−u) = 1/(1 + e^u)."""

    def change(node: Expr) -> Expr:
        match node:
            case Call("expit", (Neg(arg),)):
                return Div(ONE, ONE + call("exp", arg))
            case Call("expit", (arg,)):
                return Div(call("exp", arg), ONE + call("exp", arg))
        return node

    return on_each_part(change, "Write out the logistic function.")

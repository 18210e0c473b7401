"""Doing the same to both sides, solving for an unknown, and signs."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from derive.core.context import Context
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    TWO,
    Builtin,
    Call,
    Comparison,
    Expr,
    Pow,
    Relation,
    Sum,
    call,
    mul,
    terms,
)
from derive.core.tree import substitute
from derive.notation.printer import latex
from derive.steps.dependence import mentions
from derive.steps.rules.arithmetic import collected, common_denominator, expand
from derive.steps.rules.matrices import inverses_cancelled
from derive.steps.rules.rule import AnyRule, EquationRule, Formula, Known, Rule, formula
from derive.steps.rules.sums import distribute_sums
from derive.steps.terms import (
    Term,
    is_zero,
    merged,
    positive_first,
    rebuilt,
    signed_terms,
    spelling,
    tidy,
    total,
    zero_like,
)

_TURNED: dict[Comparison, Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def both_sides(change: Callable[[Expr, Context], Expr], reason: str) -> EquationRule:
    def transform(line: Relation, context: Context) -> Relation:
        return Relation(change(line.left, context), line.comparison, change(line.right, context))

    return EquationRule(transform, reason=reason)


def _with(what: Formula, change: Callable[[Expr, Expr], Expr], words: str) -> EquationRule:
    rule = both_sides(lambda side, context: change(side, formula(what, context)), "")
    return replace(rule, reason=lambda _, __, c: words.format(f"${latex(formula(what, c))}$"))


def add_to_both(what: Formula) -> EquationRule:
    return _with(what, lambda side, more: _net(side + more), "Add {} to both sides.")


def subtract_from_both(what: Formula) -> EquationRule:
    return _with(what, lambda side, less: _net(side - less), "Subtract {} from both sides.")


def subtract_equations(*lines: Known) -> EquationRule:
    """Takes each of these equations from the line, side by side."""

    def transform(line: Relation, _: Context) -> Relation:
        for less in (each.relation for each in lines):
            line = replace(
                line, left=_net(line.left - less.left), right=_net(line.right - less.right)
            )
        return line

    return EquationRule(transform, reason="Subtract, side by side.", premises=lines)


def _net(expr: Expr) -> Expr:
    return positive_first(total(merged(signed_terms(expr)), expr))


def multiply_both(what: Formula, *, on_right: bool = False) -> EquationRule:
    """Term by term. A matrix multiplies on the left unless `on_right`."""

    def times(side: Expr, factor: Expr) -> Expr:
        pairs = ((Term.of(factor), Term.of(term)) for term in terms(side))
        return total(b * a if on_right else a * b for a, b in pairs)

    return _with(what, times, "Multiply both sides by {}" + " on the right" * on_right + ".")


def divide_both(what: Formula) -> EquationRule:
    return _with(what, _divided, "Divide both sides by {}.")


def _divided(side: Expr, divisor: Expr) -> Expr:
    """Term by term if that leaves no fraction, and otherwise as one fraction."""
    parts = [Term.of(term) / Term.of(divisor) for term in terms(side)]
    if all(part.denominator == Term() for part in parts):
        return positive_first(total(parts))
    return (Term.of(side) / Term.of(divisor)).expr


def apply_to_both(function: Builtin) -> EquationRule:
    """Takes "log", "exp", "sqrt", "E", "Var" or another function of both sides."""
    taken = {"log": "logs", "exp": "exponentials", "sqrt": "roots", "E": "expectations"}
    words = (taken | {"Var": "variances", "tr": "traces"}).get(function, function)
    return both_sides(lambda side, _: _undone(call(function, side)), f"Take {words} of both sides.")


def _undone(expr: Expr) -> Expr:
    match expr:
        case Call("log", (Call("exp", (inner,)),)) | Call("exp", (Call("log", (inner,)),)):
            return inner
    return expr


def covariance_with(what: Formula) -> EquationRule:
    words = "Take the covariance of both sides with {}."
    return _with(what, lambda side, other: call("Cov", side, other), words)


def swap_sides() -> EquationRule:
    def transform(line: Relation, _: Context) -> Relation:
        return Relation(line.right, _TURNED.get(line.comparison, line.comparison), line.left)

    return EquationRule(transform, reason="Swap the sides.")


def put(name: Formula, value: Formula) -> EquationRule:
    """The case of a line that holds for every value of an index or other free name."""

    def change(side: Expr, context: Context) -> Expr:
        return tidy(substitute(side, {formula(name, context): formula(value, context)}))

    def reason(_: Expr, __: Expr, context: Context) -> str:
        return f"Put ${latex(Relation(formula(name, context), '=', formula(value, context)))}$."

    return replace(both_sides(change, ""), reason=reason)


def drop_constant_factor(unknown: Formula) -> EquationRule:
    """c·u = 0 becomes u = 0, where c is the factor of every term that is free of the unknown."""

    def constant(side: Expr, context: Context) -> Term:
        parts = [Term.of(term) for term in terms(side)]
        if parts[1:]:
            sizes = {abs(part.number) for part in parts}
            return Term(parts[0].number if sizes != {1} and len(sizes) == 1 else Fraction(1))
        wanted = formula(unknown, context)
        rest = parts[0].scalar.without(lambda base: mentions(base, wanted))
        return rest if rest.expr != side else Term()

    def transform(line: Relation, context: Context) -> Relation:
        if not is_zero(line.right) or (factor := constant(line.left, context)) == Term():
            return line
        return replace(line, left=total(Term.of(term) / factor for term in terms(line.left)))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        factor = constant(total(terms(before)), context)
        if factor * factor.denominator in (Term(), -Term()):
            return f"Multiply both sides by ${latex((factor**-1).expr)}$."
        return f"Divide both sides by ${latex(factor.expr)}$."

    return EquationRule(transform, reason=reason)


def clear_denominators(unknown: Formula) -> EquationRule:
    """Multiplies through by the denominators, if the unknown is in one."""

    def below(expr: Expr, context: Context) -> Term:
        found = common_denominator(signed_terms(expr))
        return found if mentions(found.expr, formula(unknown, context)) else Term()

    def transform(line: Relation, context: Context) -> Relation:
        factor = below(line.left - line.right, context)
        return line if factor == Term() else multiply_both(factor.expr).transform(line, context)

    return EquationRule(
        transform, reason=lambda e, _, c: f"Multiply both sides by ${latex(below(e, c).expr)}$."
    )


def move_left(*unknowns: Formula) -> EquationRule:
    """The terms with an unknown go to the left, and the others to the right."""

    def transform(line: Relation, context: Context) -> Relation:
        wanted = [formula(unknown, context) for unknown in unknowns]
        left, right = [], []
        for term in merged(signed_terms(line.left - line.right)):
            if any(mentions(term.expr, unknown) for unknown in wanted):
                left.append(term)
            else:
                right.append(-term)
        comparison = line.comparison
        if sum(1 if term.number > 0 else -1 for term in left) < 0 or (
            right and all(term.number < 0 for term in right) and any(t.number < 0 for t in left)
        ):
            left, right = [-term for term in left], [-term for term in right]
            comparison = _TURNED.get(comparison, comparison)
        sides = [positive_first(total(side, line.left)) for side in (left, right)]
        same = [spelling(tidy(side)) for side in (line.left, line.right)] == [*map(spelling, sides)]
        return line if same else Relation(sides[0], comparison, sides[1])

    return EquationRule(transform, reason="Rearrange.")


def divide_by_coefficient(unknown: Formula) -> EquationRule:
    """c·u = d becomes u = d/c, and A u = d becomes u = A⁻¹d."""

    def coefficient(left: Expr, context: Context) -> Term:
        wanted = formula(unknown, context)
        outer, inner, after = Term.of(left).around(lambda base: mentions(base, wanted))
        return Term() if after.matrices or inner == Term() else outer

    def transform(line: Relation, context: Context) -> Relation:
        factor = coefficient(line.left, context)
        if factor == Term():
            return line
        left, right = Term.of(line.left) / factor.scalar, _divided(line.right, factor.scalar.expr)
        if factor.matrices:
            inverse = Pow(mul(*factor.matrices), MINUS_ONE)
            left = replace(left, matrices=left.matrices[len(factor.matrices) :])
            right = inverses_cancelled((Term.of(inverse) * Term.of(right)).expr)
        return Relation(left.expr, line.comparison, right)

    def reason(before: Expr, _: Expr, context: Context) -> str:
        factor = coefficient(terms(before)[0], context)
        if factor.matrices:
            return f"Multiply on the left by ${latex(Pow(mul(*factor.matrices), MINUS_ONE))}$."
        return f"Divide both sides by ${latex(factor.expr)}$."

    return EquationRule(transform, reason=reason)


def invert_function(unknown: Formula) -> EquationRule:
    """Undoes a power, a log or an exponential that holds the unknown on the left."""

    def transform(line: Relation, context: Context) -> Relation:
        wanted, right = formula(unknown, context), line.right
        match line.left:
            case left if left == wanted:
                return line
            case Call("log" | "exp" as function, (inner,)):
                return Relation(
                    inner, "=", _undone(call("exp" if function == "log" else "log", right))
                )
            case Call("sqrt", (inner,)):
                return Relation(inner, "=", tidy(right**2))
            case Pow(base, exponent) if not mentions(exponent, wanted):
                root = call("sqrt", right) if exponent == TWO else Pow(right, tidy(ONE / exponent))
                return Relation(base, "=", root)
        return line

    def reason(before: Expr, _: Expr, __: Context) -> str:
        match terms(before)[0]:
            case Call("log"):
                return "Take exponentials of both sides."
            case Call("exp"):
                return "Take logs of both sides."
            case Call("sqrt"):
                return "Square both sides."
        return "Take the positive root."

    return EquationRule(transform, reason=reason)


def solve_for(unknown: Formula) -> tuple[AnyRule, ...]:
    """The steps that isolate an unknown which, once denominators are cleared, appears in one way.

    The unknown is a scalar, a vector, or a power such as σ².
    """

    def only_with_unknown(rule: Rule) -> Rule:
        def rewrite(expr: Expr, context: Context) -> Expr:
            if isinstance(expr, Sum):
                found = mentions(expr, formula(unknown, context))
                return rule.rewrite(expr, context) if found else expr
            return rebuilt(expr, lambda child: rewrite(child, context))

        return replace(rule, rewrite=rewrite)

    def gathered(expr: Expr, context: Context) -> Expr:
        wanted = formula(unknown, context)
        _, inner, _ = Term.of(terms(expr)[0]).around(lambda base: mentions(base, wanted))
        return collected(expr, inner.expr)

    def collecting(_: Expr, __: Expr, context: Context) -> str:
        return f"Collect the terms in ${latex(formula(unknown, context))}$."

    return (
        drop_constant_factor(unknown),
        clear_denominators(unknown),
        expand(unknown).fine(),
        only_with_unknown(distribute_sums()),
        expand(unknown).fine(),
        clear_denominators(unknown),
        move_left(unknown),
        Rule(gathered, side="left", reason=collecting).fine(),
        divide_by_coefficient(unknown),
        invert_function(unknown),
    )


def sign(comparison: Comparison, reason: str) -> Rule:
    """Ends a chain with a comparison to zero, such as `>= 0`."""
    return Rule(lambda expr, _: zero_like(expr), comparison=comparison, reason=reason)


def drop_term(position: int, comparison: Comparison, reason: str) -> Rule:
    """Bounds a sum by leaving out a term whose sign is known: a + b² ≥ a."""

    def rewrite(expr: Expr, _: Context) -> Expr:
        parts = list(terms(expr))
        del parts[position]
        return total(parts, expr)

    return Rule(rewrite, comparison=comparison, reason=reason)

"""School algebra: brackets, common factors and fractions. Matrices keep their order."""

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from math import gcd, lcm

from derive.algebra.tidy import worked_out
from derive.core.context import Context
from derive.core.expr import (
    MOMENTS,
    TWO,
    Add,
    Call,
    Div,
    Expr,
    Filled,
    Neg,
    Pow,
    Sum,
    Transpose,
    add,
    is_call,
    mul,
    terms,
)
from derive.core.shapes import is_scalar, shape_of
from derive.core.tree import walk
from derive.notation.printer import latex
from derive.steps.dependence import mentions
from derive.steps.rational import factored
from derive.steps.rules.matrices import transposed
from derive.steps.rules.rule import Formula, Rule, formula, listed
from derive.steps.terms import (
    Term,
    everywhere,
    merged,
    negated,
    positive_first,
    rebuilt,
    signed_terms,
    spelling,
    tidy,
    total,
)

_LINEAR = (*MOMENTS, "tr")
_HIGHEST_POWER = 8


def expand(*containing: Formula, keep: tuple[Formula, ...] = ()) -> Rule:
    """Multiplies out the brackets, or only those that contain one of the formulas given.

    The brackets in `keep` stay whole. So do groups made on purpose, as by `add_and_subtract`.
    """

    def rewrite(expr: Expr, context: Context) -> Expr:
        wanted = [formula(part, context) for part in containing]
        kept = {spelling(formula(part, context)) for part in keep}
        return expanded(expr, wanted, kept)

    def reason(before: Expr, after: Expr, _: Context) -> str:
        squares = {n for n in walk(before) if isinstance(n, Pow) and isinstance(n.base, Add)}
        gone = [node for node in squares - set(walk(after)) if node.exponent == TWO]
        return "Expand the square." if gone else "Multiply out the brackets."

    return Rule(rewrite, reason=reason)


def expanded(
    expr: Expr, containing: list[Expr] | None = None, kept: set[Hashable] | None = None
) -> Expr:
    def opens(factor: Expr) -> bool:
        chosen = not containing or any(mentions(factor, part) for part in containing)
        return isinstance(factor, Add) and chosen and spelling(factor) not in (kept or ())

    def inner(factor: Expr) -> Expr:
        return (
            rebuilt(factor, visit)
            if isinstance(factor, Sum) or is_call(factor, *_LINEAR)
            else factor
        )

    def pieces(factor: Expr) -> list[Term]:
        if isinstance(factor, Transpose) and opens(factor.arg):
            factor = transposed(factor.arg)
        if not opens(factor):
            return [Term.of(inner(factor))]
        groups = [[Term.of(t)] if isinstance(t, Add) else multiplied(t) for t in terms(factor)]
        return [term for group in groups for term in group]

    def multiplied(node: Expr) -> list[Term]:
        term = Term.of(node)
        lists = [[Term(term.number)]]
        for base, power in term.powers:
            if opens(base) and 0 < power <= _HIGHEST_POWER:
                lists += [pieces(base)] * power
            else:
                lists.append([Term.of(inner(base)) ** power])
        lists += map(pieces, term.matrices)
        return reduce(lambda done, more: merged(a * b for a in done for b in more), lists)

    def visit(node: Expr) -> Expr:
        if isinstance(node, Add):
            return total(map(visit, node.terms))
        parts = multiplied(node)
        return node if parts == [Term.of(node)] else total(parts, node)

    return visit(expr)


def collect(*by: Formula) -> Rule:
    """Adds up like terms or, given formulas, gathers the terms that have each as a factor."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        if not by:
            return everywhere(expr, _like_terms_added)
        for part in by:
            expr = everywhere(expr, partial(collected, factor=formula(part, context)))
        return expr

    def reason(before: Expr, after: Expr, context: Context) -> str:
        if not by:
            return "Collect like terms."
        return f"Collect the terms in {listed([formula(part, context) for part in by])}."

    return Rule(rewrite, reason=reason)


def _like_terms_added(node: Expr) -> Expr:
    if not isinstance(node, Add):
        return node
    parts = [Term.of(term) for term in node.terms]
    fewer = merged(parts)
    return node if len(fewer) == len(parts) else positive_first(total(fewer, node))


def collected(node: Expr, factor: Expr) -> Expr:
    """A sum in which the terms with each power of `factor` are one term."""
    if not isinstance(node, Add):
        return node
    wanted = {spelling(base) for base in Term.of(factor).bases}
    groups: dict[Hashable, list[Expr]] = {}
    shared: dict[Hashable, Term] = {}
    for place, part in enumerate(node.terms):
        term = Term.of(part)
        found = term.only(lambda base: spelling(base) in wanted)
        has = found.powers or any(spelling(matrix) in wanted for matrix in term.matrices)
        key = found.kind if has else place
        groups.setdefault(key, []).append(part)
        shared[key] = found
    return total(
        _taken_out(group, shared[key], matrices=not shared[key].powers) if group[1:] else group[0]
        for key, group in groups.items()
    )


def factor() -> Rule:
    """Takes the common factor out of each outermost sum of terms, or else factorises it."""

    def visit(node: Expr) -> Expr:
        if not isinstance(node, Add):
            return rebuilt(node, visit)
        after = common_factor_out(node)
        if isinstance(after, Add) and is_scalar(node) and not isinstance(factored(node), Add):
            return factored(node)
        return rebuilt(node, visit) if isinstance(after, Add) else after

    return Rule(lambda expr, _: visit(expr), reason="Factorise.")


def common_factor_out(node: Add) -> Expr:
    parts = [Term.of(term) for term in node.terms]
    powers = []
    for base, _ in parts[0].powers:
        each = [sum(k for b, k in part.powers if spelling(b) == spelling(base)) for part in parts]
        if min(each) > 0 or max(each) < 0:
            powers.append((base, min(each, key=abs)))
    number = Fraction(
        gcd(*(part.number.numerator for part in parts)) or 1,
        gcd(*(part.number.denominator for part in parts)),
    )
    sign = -1 if all(part.number < 0 for part in parts) else 1
    return _taken_out(list(node.terms), Term(sign * number, tuple(powers)), matrices=True)


def _taken_out(parts: list[Expr], scalar: Term, *, matrices: bool) -> Expr:
    """The sum of `parts`, with `scalar` and the matrices common to either end outside it."""
    rest = [Term.of(part) / scalar for part in parts]
    before: list[Expr] = []
    after: list[Expr] = []
    while matrices and (last := _common_end(rest, -1)):
        after.insert(0, last)
        rest = [replace(term, matrices=term.matrices[:-1]) for term in rest]
    while matrices and (first := _common_end(rest, 0)):
        before.append(first)
        rest = [replace(term, matrices=term.matrices[1:]) for term in rest]
    shape = next((shape_of(term.expr) for term in rest if not is_scalar(term.expr)), None)
    if shape:
        identity = Term.of(Filled("identity", shape))
        rest = [term * identity if is_scalar(term.expr) else term for term in rest]
    if scalar == Term() and not before + after:
        return add(*parts)
    if all(term.number < 0 for term in rest):
        scalar, rest = -scalar, [-term for term in rest]
    bracket = Term.of(positive_first(total(merged(rest))))
    return (scalar * Term(matrices=tuple(before)) * bracket * Term(matrices=tuple(after))).expr


def _common_end(parts: list[Term], end: int) -> Expr | None:
    ends = [term.matrices[end] if term.matrices else None for term in parts]
    return ends[0] if all(one == ends[0] for one in ends) else None


def cancel() -> Rule:
    """Cancels what is above and below in each term, and tidies signs, zeros and ones."""

    def reason(before: Expr, _: Expr, __: Context) -> str:
        return "Cancel." if any(isinstance(node, Div) for node in walk(before)) else "Simplify."

    return Rule(lambda expr, _: tidy(expr), reason=reason)


def common_denominator(parts: list[Term]) -> Term:
    highest: dict[Hashable, tuple[Expr, int]] = {}
    for part in parts:
        for base, power in part.denominator.powers:
            first, before = highest.get(spelling(base), (base, 0))
            highest[spelling(base)] = (first, max(power, before))
    number = lcm(*(part.number.denominator for part in parts))
    return Term(Fraction(number), tuple(highest.values()))


def simplify() -> Rule:
    """One factorised fraction in lowest terms, in the symbols shown. No name is unfolded."""
    return Rule(lambda expr, _: simplified(expr), reason="Simplify.")


def simplified(expr: Expr) -> Expr:
    if isinstance(expr, Call | Sum) or not is_scalar(expr):
        return tidy(rebuilt(expr, simplified))
    return factored(expr)


def work_out() -> Rule:
    """The general finishing rule: the shortest form that the algebra finds, in the usual names."""
    return Rule(worked_out, reason="Simplify.")


def add_and_subtract(what: Formula) -> Rule:
    """a − b becomes (a − c) + (c − b). Choose the difference with `.at(...)`."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        middle = formula(what, context)
        first, *rest = terms(expr)
        return Add((add(first, Neg(middle)), add(middle, *rest)))

    def reason(before: Expr, after: Expr, context: Context) -> str:
        return f"Add and subtract ${latex(formula(what, context))}$."

    return Rule(rewrite, reason=reason)


def group(*by: Formula) -> Rule:
    """Brackets together the terms that mention these symbols, after a bracket of the others."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        wanted = [formula(part, context) for part in by]
        if isinstance(expr, Add):
            parts = [term.expr for term in signed_terms(expr)]
            chosen = [term for term in parts if any(mentions(term, part) for part in wanted)]
            others = [term for term in parts if term not in chosen]
            if chosen and others:
                inside = add(*chosen)
                turned = all(isinstance(term, Neg) for term in chosen)
                return Add((add(*others), Neg(negated(inside)) if turned else inside))
        return rebuilt(expr, lambda child: rewrite(child, context))

    return Rule(rewrite, reason="Regroup the terms.")


def reorder(*positions: int) -> Rule:
    """Puts the terms at these positions first, in this order."""

    def rewrite(expr: Expr, _: Context) -> Expr:
        parts = terms(expr)
        others = (part for k, part in enumerate(parts) if k not in positions)
        return Add((*(parts[k] for k in positions), *others))

    return Rule(rewrite, reason="Reorder the terms.")


def complete_square(variable: Formula) -> Rule:
    """a x² + b x + c becomes a(x + b/2a)² + c − b²/4a."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        unknown = formula(variable, context)
        by_degree: dict[int, list[Term]] = {0: [], 1: [], 2: []}
        for term in signed_terms(expanded(expr, [unknown])):
            degree = dict(term.powers).get(unknown, 0)
            by_degree.setdefault(degree, []).append(term.without(lambda base: base == unknown))
        if len(by_degree) > 3 or not by_degree[2]:
            return expr
        constant, linear, leading = (total(by_degree[degree]) for degree in range(3))
        shift = factored(Div(linear, mul(TWO, leading)))
        square = Term.of(factored(leading)) * Term.of(total([unknown, shift])) ** 2
        return total([square, factored(tidy(constant - leading * shift**2))])

    def reason(before: Expr, after: Expr, context: Context) -> str:
        return f"Complete the square in ${latex(formula(variable, context))}$."

    return Rule(rewrite, reason=reason)

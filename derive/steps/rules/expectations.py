"""Expectations, variances and covariances. Each rule that uses an assumption says which."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from derive.algebra.equivalence import equivalent
from derive.algebra.tidy import worked_out
from derive.core.context import Autoregression, Context
from derive.core.expr import (
    TWO,
    Add,
    Call,
    Expr,
    Relation,
    Sum,
    Sym,
    call,
    is_call,
    is_moment,
    mul,
    terms,
    unsigned,
)
from derive.core.shapes import is_scalar
from derive.core.tree import free_symbols, fresh_index, substitute, walk
from derive.steps.dependence import is_random
from derive.steps.rules.matrices import transposed
from derive.steps.rules.rule import Rule, listed
from derive.steps.terms import (
    Term,
    everywhere,
    positive_first,
    product,
    rebuilt,
    tidy,
    total,
    zero_like,
)


def _on_calls(function: str, change: Callable[[Call, Context], Expr], reason: str) -> Rule:
    def rewrite(expr: Expr, context: Context) -> Expr:
        def visit(node: Expr) -> Expr:
            if isinstance(node, Call) and node.function in function.split():
                return change(node, context)
            return node

        return everywhere(expr, visit)

    return Rule(rewrite, reason=reason)


def _random_part(expr: Expr, context: Context) -> tuple[Term, Expr, Term]:
    outer, inner, after = Term.of(expr).around(lambda base: is_random(base, context))
    return outer, inner.expr, after


def linearity() -> Rule:
    """E moves inside sums and traces, and past whatever is not random."""
    reason = "Expectation is linear, and what is not random comes outside."
    return _on_calls("E", lambda node, context: _mean(node.args[0], context), reason)


def _mean(expr: Expr, context: Context) -> Expr:
    if not is_random(expr, context):
        return expr
    match expr:
        case Add(parts):
            return total(_mean(part, context) for part in parts)
        case Sum(body):
            return replace(expr, body=_mean(body, context))
        case Call("tr", (inside,)):
            return call("tr", _mean(inside, context))
    outer, inner, after = _random_part(expr, context)
    if outer == after == Term():
        return call("E", expr)
    return (outer * Term.of(_mean(inner, context)) * after).expr


def trace_linearity() -> Rule:
    def traced(node: Call, _: Context) -> Expr:
        parts = map(Term.of, terms(node.args[0]))
        return total(t.scalar * Term.of(call("tr", mul(*t.matrices))) for t in parts)

    return _on_calls("tr", traced, "The trace is linear.")


def bilinearity() -> Rule:
    """Cov is linear in each place. Var drops what is not random, and squares constant factors."""

    def change(node: Call, context: Context) -> Expr:
        if node.function == "Var":
            return _variance(node.args[0], context)
        return _covariance(node.args[0], node.args[1], context)

    def reason(before: Expr, after: Expr, _: Context) -> str:
        if any(is_call(node, "Cov") for node in walk(before)):
            return "Covariance is linear in each place, and constants do not covary."
        if any(is_call(node, "Cov") for node in walk(after)):
            return "The variance of a sum: add the variances, and each covariance both ways round."
        if any(is_call(node, "Var") and not is_scalar(node) for node in walk(after)):
            return r"$\operatorname{Var}(c + Au) = A \operatorname{Var}(u) A'$."
        return r"$\operatorname{Var}(c + au) = a^2 \operatorname{Var}(u)$."

    return replace(_on_calls("Var Cov", change, ""), reason=reason)


def _variance(expr: Expr, context: Context) -> Expr:
    parts = [part for part in terms(expr) if is_random(part, context)]
    if len(parts) != 1:
        found = [_variance(part, context) for part in parts]
        for place, first in enumerate(parts):
            for second in parts[place + 1 :]:
                between = _covariance(first, second, context)
                turned = _covariance(second, first, context)
                found += [product(TWO, between)] if is_scalar(expr) else [between, turned]
        return total(found, call("Var", expr))
    outer, inner, after = _random_part(parts[0], context)
    if outer == after == Term() or after.matrices:
        return call("Var", parts[0])
    return (outer * Term.of(_variance(inner, context)) * Term.of(transposed(outer.expr))).expr


def _covariance(first: Expr, second: Expr, context: Context) -> Expr:
    whole = call("Cov", first, second)
    if not (is_random(first, context) and is_random(second, context)):
        return zero_like(whole)
    for side, expr in enumerate((first, second)):
        other = (second, first)[side]

        def with_part(part: Expr, side: int = side) -> Expr:
            return _covariance(*((first, part) if side else (part, second)), context)

        if isinstance(expr, Add):
            return total(map(with_part, expr.terms))
        if isinstance(expr, Sum):
            index = fresh_index(whole) if expr.index in free_symbols(other) else expr.index
            return Sum(
                with_part(substitute(expr.body, {expr.index: index})), index, expr.low, expr.high
            )
        outer, inner, after = _random_part(expr, context)
        if outer != Term() and not after.matrices:
            rest = Term.of(with_part(inner))
            return (rest * Term.of(transposed(outer.expr)) if side else outer * rest).expr
    return call("Var", first) if first == second else whole


def independence() -> Rule:
    """Var Σ u_i = Σ Var u_i and Cov(Σ u_i, Σ v_i) = Σ Cov(u_i, v_i), for independent rows."""

    def change(node: Call, context: Context) -> Expr:
        first, second = node.args[0], node.args[-1]
        if isinstance(first, Sum) and isinstance(second, Sum):
            bodies = [first.body, substitute(second.body, {second.index: first.index})]
            return replace(first, body=call(node.function, *bodies[: len(node.args)]))
        if node.function == "Var" and isinstance(first, Add):
            return total(call("Var", part) for part in first.terms if is_random(part, context))
        return node

    reason = "The terms are independent, so there are no covariances between them."
    return _on_calls("Var Cov", change, reason)


def variance_as_means() -> Rule:
    """Var u = E u² − (E u)², and Cov(u, v) = E uv − E u E v."""

    def change(node: Call, _: Context) -> Expr:
        first, second = node.args[0], node.args[-1]
        means = product(call("E", first), transposed(call("E", second)))
        return call("E", product(first, transposed(second))) - means

    return _on_calls("Var Cov", change, "The mean of the product, less the product of the means.")


def mean_square() -> Rule:
    """E u² = Var u + (E u)², and E uv = Cov(u, v) + E u E v."""

    def change(node: Call, _: Context) -> Expr:
        term = Term.of(node.args[0])
        factors = [base for base, power in term.powers for _ in range(power)]
        if len(factors) != 2 or mul(*factors) != node.args[0] != factors[0] ** 2:
            return node
        first, second = factors
        spread = call("Var", first) if first == second else call("Cov", first, second)
        return spread + product(call("E", first), call("E", second))

    return _on_calls("E", change, "A mean square is the variance plus the squared mean.")


def autocovariances() -> Rule:
    """Cov(x_s, x_t) = γ_{s−t} for a stationary series."""

    def change(node: Call, context: Context) -> Expr:
        first, second = node.args[0], node.args[-1]
        for law in context.laws:
            match law, first, second:
                case Autoregression(series), Sym(a, (s,)), Sym(b, (t,)) if a == b == series:
                    lag = positive_first(tidy(s - t))
                    return Sym(law.autocovariance, (unsigned(lag),))
        return node

    reason = "The series is stationary, so a covariance depends only on the lag."
    return _on_calls("Var Cov", change, reason)


def moments() -> Rule:
    """Puts in the model's value for each E, Var and Cov, and quotes the values used."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        if is_moment(expr):
            return _moment(expr, context)
        return rebuilt(expr, lambda child: rewrite(child, context))

    def reason(before: Expr, _: Expr, context: Context) -> str:
        found = dict.fromkeys(node for node in walk(before) if is_moment(node))
        values = [Relation(node, "=", _moment(node, context)) for node in found]
        return f"By the model, {listed(values)}."

    return Rule(rewrite, reason=reason)


@lru_cache(maxsize=256)
def _moment(node: Expr, context: Context) -> Expr:
    """The mean of a response that is defined as mean + error keeps the model's own spelling."""
    match node:
        case Call("E", (Sym() as name,)) if isinstance(body := context.meaning(name), Add):
            fixed = total((part for part in body.terms if not is_random(part, context)), node)
            if equivalent(node, fixed, context):
                return fixed
    return worked_out(node, context)

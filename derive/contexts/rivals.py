"""The other meanings that books give to SSR, σ̂², s², p, log and a gradient."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from derive.contexts.building import defining, reached
from derive.contexts.standard import P
from derive.core.claim import Claim
from derive.core.context import Context, Definition
from derive.core.expr import Derivative, Expr, Name, Relation, Sym, call, is_call, symbol
from derive.core.shapes import is_scalar
from derive.core.tree import map_children, substitute, walk
from derive.notation.glossary import Glossary, names_in

_SIGMA_HAT, _S = Name("sigma", "", "hat"), Name("s")


def rival_claims(claim: Claim) -> list[tuple[str, Claim]]:
    """The claim under each other convention that could change its truth, with that in words."""
    rivals = [(words, replace(claim, context=context)) for words, context in rival_contexts(claim)]
    for words, change in _rereadings(claim.context):
        links = tuple(
            Relation(_changed(link.left, change), link.comparison, _changed(link.right, change))
            for link in claim.links
        )
        if links != claim.links:
            rivals.append((words, replace(claim, links=links)))
    return rivals


def _rereadings(context: Context) -> Iterator[tuple[str, Callable[[Expr], Expr]]]:
    for letter in ("p", "k") if context.name == "multiple" else ():
        words = f"{letter} as the number of predictors, not counting the intercept"
        yield words, partial(_as_predictors, symbol(letter))
    yield "log to base 10", _as_common_logarithm
    yield "a gradient as a row", _as_row


def _changed(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Wherever it is written, though not in the sizes of matrices."""
    return change(map_children(expr, lambda child: _changed(child, change)))


def _as_predictors(count: Sym, expr: Expr) -> Expr:
    return P - 1 if expr == count else expr


def _as_common_logarithm(expr: Expr) -> Expr:
    return expr / call("log", 10) if is_call(expr, "log") else expr


def _as_row(expr: Expr) -> Expr:
    is_gradient = isinstance(expr, Derivative) and not is_scalar(expr.variable)
    return expr.T if is_gradient else expr


def rival_contexts(claim: Claim) -> list[tuple[str, Context]]:
    """The rivals that differ only in their definitions; `rival_claims` has them all."""
    context = claim.context
    formulas = [side for link in claim.links for side in (link.left, link.right)]
    written = set().union(*map(names_in, formulas))
    used = {use.name for use in reached(formulas, context)} & Glossary(context).defined
    rivals = []
    if Name("SSR") in written & used and context.meaning(symbol("SSE")):
        rivals += _residual_sums(context, swap=Name("SSE") in written)
    if not any(isinstance(node, Derivative) for side in formulas for node in walk(side)):
        used.discard(Name("SSE"))
    for name, words, text in _redefinitions(context):
        if name in written & used:
            rival = defining(context, text)
            if rival.definitions[-1] not in context.definitions:
                rivals.append((words, rival))
    return rivals


def _residual_sums(context: Context, *, swap: bool) -> list[tuple[str, Context]]:
    """R², F and the mean squares keep their values when the sums of squares change names."""
    explained, residual = symbol("SSR"), symbol("SSE")
    bodies: dict[Expr, Expr] = {sym: context.meaning(sym) or sym for sym in (explained, residual)}
    spelt_out = tuple(
        replace(each, body=substitute(each.body, bodies)) for each in context.definitions
    )
    rival = replace(context, definitions=spelt_out).defining(
        Definition(explained, bodies[residual])
    )
    rivals = [("SSR as the residual sum of squares", rival)]
    if swap:
        words = "SSR as the residual sum of squares and SSE as the explained one"
        rivals.insert(0, (words, rival.defining(Definition(residual, bodies[explained]))))
    return rivals


def _redefinitions(context: Context) -> Iterator[tuple[Name, str, str]]:
    if context.name not in ("sample", "simple", "multiple"):
        return
    squares = "S_{xx}" if context.name == "sample" else "SSE"
    divisors = {"sample": [], "simple": ["n - 2"], "multiple": ["n - p"]}[context.name]
    for name, typed, printed in ((_SIGMA_HAT, r"\hat\sigma", "σ̂²"), (_S, "s", "s²")):
        for divisor in ("n", "n - 1", *divisors):
            words = f"{printed} with divisor {divisor.replace('-', '−')}"
            bottom = divisor if divisor == "n" else f"({divisor})"
            yield name, words, f"{typed}^2 = {squares}/{bottom}"
    yield Name("se"), "se as the true standard deviation, with σ for s", r"se(u) = \sqrt{Var(u)}"
    if context.name != "multiple":
        yield Name("s", "xy"), "s_xy as a sum, with no divisor", "s_{xy} = S_{xy}"
    if context.name != "sample":
        words = "SSE as a function of the coefficients, not its least value"
        yield (
            Name("SSE"),
            words,
            "SSE = " + ("epsilon'epsilon" if context.name == "multiple" else "sum(eps_i^2)"),
        )
    if context.name == "simple":
        yield _S, "s² as the sample variance of y", "s^2 = S_{yy}/(n - 1)"
    if context.name != "sample":
        yield Name("MSE"), "MSE with divisor n", "MSE = SSE/n"

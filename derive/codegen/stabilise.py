"""Rewrites that keep digits and stay finite. One that the prover does not accept is not made."""

from collections.abc import Iterator
from functools import lru_cache

from derive.codegen.centring import centred
from derive.codegen.operations import identifier
from derive.codegen.special import scalar_function
from derive.core.context import Context
from derive.core.expr import (
    ONE,
    ZERO,
    Add,
    Apply,
    Call,
    Entry,
    Expr,
    Filled,
    Mul,
    Neg,
    Pow,
    Product,
    Relation,
    Sum,
    Sym,
    add,
    call,
    symbol,
)
from derive.core.tree import children, map_children, walk
from derive.steps.checking import holds

U, A = symbol("u"), symbol("a")
_EXP = call("exp", U)


def _log_expit(arg: Expr) -> Expr:
    return call("log", call("expit", arg))


# Each holds for all real u and a.
IDENTITIES: tuple[tuple[Expr, Expr], ...] = (
    (_EXP / (1 + _EXP), call("expit", U)),
    (_EXP / (1 + _EXP) ** 2, call("expit", U) * call("expit", -U)),
    (1 / (1 + _EXP), call("expit", -U)),
    (A / (1 + _EXP), A * call("expit", -U)),
    ((1 + _EXP) ** -1, call("expit", -U)),
    (1 - call("expit", U), call("expit", -U)),
    (1 - call("Phi", U), call("Phi", -U)),
    (call("log", 1 + _EXP), -_log_expit(-U)),
    (call("log", _EXP), U),
    (Neg(-U), U),
    # A Bernoulli log-likelihood with one logarithm in place of two.
    (A * _log_expit(U) + (1 - A) * _log_expit(-U), A * U + _log_expit(-U)),
    (A * _log_expit(-U) + (1 - A) * _log_expit(U), _log_expit(U) - A * U),
)


class Stabiliser:
    """Unfolds definitions and rewrites the result. `hints` remembers what was called what."""

    def __init__(self, context: Context, given: frozenset[Expr]) -> None:
        self.context = context
        self.hints: dict[Expr, str] = {}
        self._done: dict[Expr, Expr] = {}
        self._given = {(s.name, bool(s.indices or s.shape)) for s in given if isinstance(s, Sym)}

    def stable(self, expr: Expr) -> Expr:
        if expr not in self._done:
            self._done[expr] = self._rewritten(expr)
        return self._done[expr]

    def _rewritten(self, expr: Expr) -> Expr:
        if isinstance(expr, Sym | Apply) and (body := self._meaning(expr)) is not None:
            result = self.stable(body)
            self.hints.setdefault(result, identifier(expr.name))
            return result
        expr = _entry_inside(map_children(expr, self.stable))
        for pattern, replacement in IDENTITIES:
            found: dict[Expr, Expr] = {}
            if _matches(pattern, expr, found) and holds(
                Relation(pattern, "=", replacement), Context()
            ):
                return _filled_in(replacement, found)
        for proposal in self._proposals(expr):
            if holds(Relation(expr, "=", proposal), self.context):
                return self.stable(proposal) if isinstance(expr, Call) else proposal
        return expr

    def _meaning(self, use: Sym | Apply) -> Expr | None:
        if isinstance(use, Sym) and (use.name, bool(use.indices or use.shape)) in self._given:
            return None
        return self.context.meaning(use)

    def _proposals(self, expr: Expr) -> Iterator[Expr]:
        match expr:
            case Call("log", (Product(body, index, low, high),)) if self._positive(body):
                yield Sum(call("log", body), index, low, high)
            case Call("log", (Mul(factors),)) if any(map(_can_overflow, factors)):
                if all(map(self._positive, factors)):
                    yield add(*(call("log", factor) for factor in factors))
            case Call("log", (Pow(base, exponent),)) if self._positive(base):
                yield exponent * call("log", base)
            case Add() if (proposal := centred(expr, self.hints)) is not None:
                yield proposal

    def _positive(self, expr: Expr) -> bool:
        return holds(Relation(expr, ">", ZERO), self.context)


@lru_cache(maxsize=1 << 10)
def _entry_inside(expr: Expr) -> Expr:
    """Entry i of expit(Xβ) as expit of entry i of Xβ, which the identities can see."""
    match expr:
        case Entry(Call(function, (arg,)) as whole, indices) if scalar_function(whole):
            return Call(function, (_entry_inside(Entry(arg, indices)),))
    return expr


def _can_overflow(expr: Expr) -> bool:
    return any(
        isinstance(node, Product | Pow) or (isinstance(node, Call) and node.function != "sqrt")
        for node in walk(expr)
    )


def _matches(pattern: Expr, expr: Expr, found: dict[Expr, Expr]) -> bool:
    if pattern in (U, A):
        return found.setdefault(pattern, expr) == expr
    if pattern == ONE and isinstance(expr, Filled):
        return expr.kind == "ones"
    wanted, parts = children(pattern), children(expr)
    if type(pattern) is not type(expr) or len(wanted) != len(parts) or not wanted:
        return pattern == expr
    if isinstance(pattern, Call) and isinstance(expr, Call) and pattern.function != expr.function:
        return False
    if isinstance(expr, Add) and parts[-1] == ONE:
        parts = parts[::-1]
    return all(_matches(one, other, found) for one, other in zip(wanted, parts, strict=True))


def _filled_in(template: Expr, found: dict[Expr, Expr]) -> Expr:
    if template in found:
        return found[template]
    expr = map_children(template, lambda part: _filled_in(part, found))
    return expr.arg.arg if isinstance(expr, Neg) and isinstance(expr.arg, Neg) else expr

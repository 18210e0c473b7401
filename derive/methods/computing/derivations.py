"""From a formula, or from a claim that is proved, to its derivation."""

from collections.abc import Sequence
from contextlib import suppress

from derive.algebra.explaining import why_signed
from derive.algebra.tidy import worked_out
from derive.algebra.tidy.spelling import length
from derive.algebra.unfolding import has_moments
from derive.contexts.building import reached
from derive.core.budget import Budget
from derive.core.claim import Claim
from derive.core.context import Context
from derive.core.errors import OutOfReachError
from derive.core.expr import (
    Add,
    Comparison,
    Derivative,
    Entry,
    Expr,
    Grid,
    Relation,
    Sum,
    as_expr,
    as_number,
)
from derive.core.shapes import shape_of
from derive.core.tree import names, walk
from derive.methods.computing.assumptions import assumptions_behind
from derive.methods.computing.averaging import average, moments_in
from derive.methods.computing.derivatives import differentiate
from derive.methods.computing.moves import can_expand, defined_in, opening
from derive.methods.computing.reducing import reduce_to
from derive.methods.computing.route import Route
from derive.methods.computing.series import autocovariance_equations
from derive.notation.printer import pretty
from derive.steps import rules as r
from derive.steps.dependence import stands_for
from derive.steps.record import Derivation
from derive.steps.rules.rule import leading_to
from derive.steps.terms import is_zero, spelling, tidy
from derive.steps.working import Chain, Working

# For the search for steps. When it is spent, the rest is done in one step.
_SECONDS = 2.0
_MOST_TERMS = 2000
_TURNED: dict[Comparison, Comparison] = {"<": ">", "<=": ">="}


def computation(expr: Expr, context: Context, readings: Sequence[str] = ()) -> Derivation:
    """Raises `OutOfReachError` or `StepError` if the algebra cannot work the formula out."""
    work = Working("Working it out", context)
    work.given(*_conventions_for(expr, context), *(f"{reading}." for reading in readings))
    route = Route(expr, context, Budget(_SECONDS))
    _plan(route)
    _side_results(work, route)
    chain = _written(work, route).result("value")
    if not route.moves:
        work.require_value(expr)
        work.say("No simpler form was found. More definitions or assumptions may give one.")
    elif has_moments(chain.right):
        work.say("The moments that are left depend on more than has been assumed.")
    return work.finish()


def proof_in_steps(claim: Claim) -> Derivation:
    """The claim must be one that the prover proves."""
    work, budget = Working("The proof", claim.context), Budget(_SECONDS)
    for number, link in enumerate(claim.links, 1):
        work.section(f"Link {number}" if claim.links[1:] else "")
        with work.tentatively() as trial:
            (_equal if link.comparison == "=" else _unequal)(work, link, budget)
        if trial.failed:
            work.show(link, "The algebra shows this at once; no smaller steps were found.")
    return work.finish()


def _conventions_for(expr: Expr, context: Context) -> list[str]:
    """Without those about names that play no part: "σ̂² = MSE." is about σ̂, and not about MSE."""
    defined = {pretty(each.head) for each in context.definitions}
    used = {pretty(use) for use in reached([expr], context)}

    def is_needed(line: str) -> bool:
        sides = line.replace("²", "").split(" = ")
        subjects = {side.split()[0] for side in sides[:-1] or sides}
        return not subjects <= defined or not subjects.isdisjoint(used)

    return list(filter(is_needed, context.conventions))


def _plan(route: Route) -> None:
    """On to the algebra's value, unless the rules reach a line that reads as well."""
    value = _value(route.start, route.context)
    reason = _operators_removed(route)
    if not route.moves and spelling(value) == spelling(route.start):
        if not route.take(opening(lambda _: True)) and can_expand(value):
            route.take(r.expand())
    elif reason:
        route.end_at(value, reason)
    elif not route.moves:
        if not has_moments(route.start) or _is_better(value, route):
            _reach(route, value)
    elif _is_better(value, route) and not route.take(_factorised_within(length(value))):
        _reach(route, value)


def _value(expr: Expr, context: Context) -> Expr:
    """A matrix of a fixed size is written out."""
    sizes = [int(as_number(size) or 0) for size in shape_of(expr)]
    if min(sizes) and max(sizes) > 1 and any(isinstance(node, Grid) for node in walk(expr)):
        rows, columns = ([as_expr(k + 1) for k in range(size)] for size in sizes)
        cells = [[Entry(expr, (i, j)[: 1 + (sizes[1] > 1)]) for j in columns] for i in rows]
        return Grid(tuple(tuple(worked_out(cell, context) for cell in row) for row in cells))
    if not can_expand(expr, _MOST_TERMS):
        raise OutOfReachError("it has too many terms when it is multiplied out")
    return worked_out(expr, context)


def _is_better(value: Expr, route: Route) -> bool:
    """A derivative stays as the rules leave it, unless its value is much shorter."""
    line = route.now
    if has_moments(value) and has_moments(line):
        return len(set(moments_in(value))) < len(set(moments_in(line)))
    averaged = any(map(has_moments, route.lines))
    return _has_operators(line) or length(value) < length(line) * (1 if averaged else 0.6)


def _factorised_within(room: float) -> r.Rule:
    def rewrite(expr: Expr, context: Context) -> Expr:
        after = tidy(r.factor().rewrite(expr, context)) if can_expand(expr) else expr
        helps = isinstance(expr, Add) and length(after) <= room < length(tidy(expr))
        return after if helps else expr

    return r.Rule(rewrite, reason="Factorise.")


def _operators_removed(route: Route) -> str:
    """Works out the derivatives and the moments. Gives the last step's reason, if that is known."""
    context = route.context

    def hides_operator(use: Expr) -> bool:
        body = stands_for(use, context)
        if body is None:
            return False
        laws = (getattr(law, "autocovariance", None) for law in context.laws)
        return _has_operators(body) or not names(body).isdisjoint(laws)

    while route.take(opening(hides_operator)):
        pass
    differentiate(route)
    if has_moments(route.now):
        average(route, _plan_if_possible)
    return "Solve the equations above." if autocovariance_equations(route) else ""


def _plan_if_possible(route: Route) -> None:
    with suppress(OutOfReachError):
        _plan(route)


def _has_operators(expr: Expr) -> bool:
    return has_moments(expr) or any(isinstance(node, Derivative) for node in walk(expr))


def _reach(route: Route, goal: Expr) -> None:
    """By the rules if they get there, and otherwise in one step from the definitions."""
    if reduce_to(route, goal):
        return
    context = route.context
    if not route.moves:
        route.take(opening(lambda use: use not in walk(goal)))
    if next(defined_in(route.now, context), None):
        what = "Put in the definitions and simplify"
    else:
        has_sum = any(isinstance(node, Sum) for node in walk(route.now))
        what = "Work out the sum" if has_sum else "Simplify"
    basis = assumptions_behind(moments_in(route.now), context)
    route.end_at(goal, f"{what}, by {basis}." if basis else f"{what}.")


def _side_results(work: Working, route: Route) -> None:
    if route.lemmas:
        work.section("What it needs")
        for lemma in route.lemmas:
            lemma.written(work)
        work.section("The working")


def _written(work: Working, route: Route) -> Chain:
    """Raises `StepError` if the end of the route is not proved."""
    return route.written(work).apply(leading_to(route.now, "Simplify."))


def _equal(work: Working, link: Relation, budget: Budget) -> None:
    """From one side to the other if the rules lead there, and otherwise from both to one value."""
    lemmas: list[Route] = []
    left, right = (Route(side, work.context, budget, lemmas) for side in (link.left, link.right))
    reason, _ = map(_operators_removed, (left, right))
    if reason and not right.moves:
        left.end_at(right.start, reason)
    elif not _meets(left, right) and not _meets(right, left):
        value = worked_out(link.left, work.context)
        _reach(left, value)
        _reach(right, value)
    for lemma in lemmas:
        lemma.written(work)
    _written(work, left)
    _written(work, right)
    if left.moves and right.moves:
        work.show(link, "Both sides come to the same.")
    elif not left.moves and not right.moves:
        work.show(link, "The two sides differ only in order.")


def _meets(route: Route, other: Route) -> bool:
    """Whether the rules take one side to where the other stands. If not, nothing is changed."""
    before = list(route.moves)
    if (route.moves or not other.moves) and reduce_to(route, other.now):
        return True
    route.moves[:] = before
    return False


def _unequal(work: Working, link: Relation, budget: Budget) -> None:
    larger, smaller = (link.right, link.left) if "<" in link.comparison else (link.left, link.right)
    route = Route(larger if is_zero(smaller) else larger - smaller, work.context, budget)
    _plan(route)
    route.take(r.cancel().because("Collect like terms, and cancel."))
    for lemma in route.lemmas:
        lemma.written(work)
    comparison = _TURNED.get(link.comparison, link.comparison)
    reason = why_signed(route.now, work.context)
    _written(work, route).apply(r.sign(comparison, reason))
    if not is_zero(smaller):
        work.show(link, "Since the difference has that sign.")

"""Taking E, Var and Cov down to moments that the model gives, as a textbook does."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from derive.algebra.unfolding import has_moments, unfolded
from derive.contexts.building import reached
from derive.contexts.randomness import law_of
from derive.core.context import Context, IndependentRows, JointLaw, Law
from derive.core.errors import OutOfReachError
from derive.core.expr import (
    ZERO,
    Add,
    Call,
    Expr,
    Mul,
    Name,
    Pow,
    Relation,
    Sum,
    Sym,
    as_number,
    call,
    is_call,
    is_moment,
    mul,
    terms,
)
from derive.core.shapes import is_scalar
from derive.core.tree import children, names, walk
from derive.methods.computing.assumptions import assumptions_behind, degree, is_polynomial
from derive.methods.computing.columns import MEANS, SUMMED_IN_DEVIATIONS
from derive.methods.computing.moves import can_expand, defined_in, opening, opening_latest
from derive.methods.computing.route import Route
from derive.steps import rules as r
from derive.steps.dependence import is_random, stands_for
from derive.steps.rules.arithmetic import expanded
from derive.steps.rules.matrices import transposed
from derive.steps.rules.rule import listed
from derive.steps.terms import Term, is_zero, product, rebuilt, spelling, tidy

Plan = Callable[[Route], None]
_MOST_LEMMAS = 5
_MOST_WRITTEN_OUT = 4
_ORDER = ("E", "Var", "Cov")
_MEAN_SQUARE = "A mean square is the variance plus the squared mean."
_MEAN_PRODUCT = "The mean of a product is the covariance plus the product of the means."
_QUADRATIC_FORM = (
    r"The mean of $u'Av$ is $\operatorname{tr}(A \operatorname{Cov}(v, u))"
    r" + \operatorname{E}[u]' A \operatorname{E}[v]$."
)


def moments_in(expr: Expr) -> Iterator[Call]:
    """The outermost E, Var and Cov."""
    if isinstance(expr, Call) and is_moment(expr):
        yield expr
    else:
        for child in children(expr):
            yield from moments_in(child)


def average(route: Route, plan: Plan) -> None:
    """`plan` works out each side result."""
    context = route.context
    while has_moments(route.now) and route.take(*_openings(route.now, context)):
        pass
    if route.take(r.autocovariances().key()):
        route.take(r.collect().fine())
    pending = [m for m in dict.fromkeys(moments_in(route.now)) if not _is_basic(m, context)]
    if route.depth == 0 and pending != [route.now]:
        # Var(β̂₁) comes before Var(β̂₀), which uses it.
        pending.sort(key=lambda m: (_ORDER.index(m.function), len(reached([m], context))))
        for moment in pending[:_MOST_LEMMAS]:
            if all(moment != known.start for known in route.lemmas):
                lemma = route.aside(moment)
                plan(lemma)
                route.lemmas += [lemma] * bool(lemma.moves)
    route.take_each(_values(route).key(), r.trace_linearity())


def _openings(line: Expr, context: Context) -> Iterator[r.Rule]:
    """In order of preference. A named statistic beside others is kept for a side result."""
    moments = list(moments_in(line))
    yield r.write_out().at(_is_short_sum)
    yield _inside(_quadratic_form, _QUADRATIC_FORM)
    yield _inside(_by_deviations, "Write the terms in deviations from the means, and add them up.")
    yield replace(_inside(_separated, ""), reason=_why_separated)
    squares = ", squared in a variance" * any(moment.function == "Var" for moment in moments)
    yield _inside(_constants_outside, f"Constant factors come outside{squares}.").fine()
    yield r.linearity()
    apart = r.independence().because("Independence: there are no covariances between the terms.")
    yield apart.at(lambda node: _has_independent_terms(node, context)).key()
    spread = r.bilinearity().at(lambda node: _is_compound(node, context))
    yield replace(r.together(spread, r.pull_constants().at(has_moments)), reason=spread.reason)
    squared = any(isinstance(moment.args[0], Pow) for moment in moments)
    yield _inside(_mean_square, _MEAN_SQUARE if squared else _MEAN_PRODUCT)
    if len(moments) == 1 and not _is_in_sum(line) and is_polynomial(moments[0], context):
        if not all(map(is_scalar, moments[0].args)):
            yield _inside(_as_linear_form, "Write it as a fixed matrix times the responses.")
        statistics = (use for use in defined_in(moments[0], context) if _is_statistic(use, context))
        yield opening_latest(statistics, context).inside()
    yield _inside(_multiplied_out, "Multiply out the brackets.")


def _inside(change: Callable[[Call, Context], Expr], reason: str) -> r.Rule:
    def rewrite(expr: Expr, context: Context) -> Expr:
        if isinstance(expr, Call) and is_moment(expr):
            return change(expr, context)
        return rebuilt(expr, lambda child: rewrite(child, context))

    return r.Rule(rewrite, reason=reason)


def _is_short_sum(node: Expr) -> bool:
    if not isinstance(node, Sum):
        return False
    count = as_number(tidy(node.high - node.low))
    return count is not None and count < _MOST_WRITTEN_OUT


def _is_in_sum(expr: Expr) -> bool:
    return any(isinstance(node, Sum) and has_moments(node) for node in walk(expr))


def _is_compound(node: Expr, context: Context) -> bool:
    """A variance or a covariance, unless it is of sums that independence will deal with."""
    args = children(node)
    waits = any(isinstance(arg, Sum) for arg in args) and all(
        isinstance(arg, Sum)
        or (isinstance(arg, Sym) and not arg.indices and _is_statistic(arg, context))
        for arg in args
    )
    return is_call(node, "Var", "Cov") and not waits


def _has_independent_terms(node: Expr, context: Context) -> bool:
    """Being uncorrelated is not enough: no two terms may draw on one row of one law."""
    if not is_call(node, "Var", "Cov"):
        return False

    def rows(part: Expr) -> set[tuple[Law | None, tuple[Expr, ...]]]:
        drawn = (sym for sym in walk(unfolded(part, context)) if isinstance(sym, Sym))
        return {(law, sym.indices) for sym in drawn if (law := law_of(sym.name, context))}

    args = children(node)
    by_rows = all(isinstance(law, IndependentRows) for law, _ in rows(node))
    if all(isinstance(arg, Sum) for arg in args):
        return by_rows and not any(
            _is_statistic_of_all(part, context) for a in args for part in children(a)
        )
    parts = [part for part in terms(args[0]) if is_random(part, context)]
    if len(parts) < 2:
        return False
    if not by_rows or any(_is_statistic_of_all(part, context) for part in parts):
        laws = [{law for law, _ in rows(part)} for part in parts]
        return sum(map(len, laws)) == len(set().union(*laws))
    return sum(len(rows(part)) for part in parts) == len(rows(node))


def _is_statistic_of_all(part: Expr, context: Context) -> bool:
    """Whether it may draw on every row."""
    nodes = walk(unfolded(part, context))
    return any(is_random(n, context) and (isinstance(n, Sum) or not is_scalar(n)) for n in nodes)


def _is_statistic(use: Expr, context: Context) -> bool:
    """A random name with a definition. An error ε_i is as basic as a response."""
    is_error = isinstance(use, Sym) and use.name.base == "epsilon" and not use.name.accent
    return is_random(use, context) and stands_for(use, context) is not None and not is_error


def _is_basic(moment: Call, context: Context) -> bool:
    parts = (node for arg in moment.args for node in walk(arg))
    return not any(isinstance(node, Sum) or _is_statistic(node, context) for node in parts)


def _has_statistic_in_sum(expr: Expr, context: Context) -> bool:
    """Such as x̄ in Σ(x_i − x̄)², which can be brought outside the sum."""
    sums = (node for node in walk(expr) if isinstance(node, Sum))
    found = [use for over in sums for use in walk(over) if _is_statistic(use, context)]
    return bool(found) and all(isinstance(use, Sym) and not use.indices for use in found)


def _by_deviations(moment: Call, context: Context) -> Expr:
    """Where that leaves no sum, as in Σ(ŷ_i − ȳ)² = β̂₁²S_xx."""
    if not any(_is_statistic(node, context) and children(node) for node in walk(moment)):
        return moment
    after = SUMMED_IN_DEVIATIONS.rewrite(moment, context)
    return moment if any(isinstance(node, Sum) for node in walk(after)) else after


def _separated(moment: Call, context: Context) -> Expr:
    if not can_expand(moment):
        return moment
    rest = r.together(r.vanish(), MEANS, r.collect())
    args = (
        rest.rewrite(_term_by_term(arg, context), context)
        if _has_statistic_in_sum(arg, context)
        else arg
        for arg in moment.args
    )
    return replace(moment, args=tuple(args))


def _term_by_term(expr: Expr, context: Context) -> Expr:
    fixed = {spelling(n) for n in walk(expr) if isinstance(n, Add) and not is_random(n, context)}
    return r.distribute_sums().rewrite(expanded(expr, kept=fixed), context)


def _why_separated(before: Expr, _: Expr, context: Context) -> str:
    args = (arg for moment in moments_in(before) if can_expand(moment) for arg in moment.args)
    parts = (_term_by_term(arg, context) for arg in args if _has_statistic_in_sum(arg, context))
    sums = dict.fromkeys(node for part in parts for node in walk(part) if isinstance(node, Sum))
    zeros = [Relation(s, "=", ZERO) for s in sums if is_zero(r.vanish().rewrite(s, context))]
    return "Multiply out, and sum term by term" + (f": {listed(zeros)}." if zeros else ".")


def _constants_outside(moment: Call, context: Context) -> Expr:
    if moment.function == "E" or not all(map(is_scalar, moment.args)):
        return moment
    inner = [Term.of(arg).only(lambda base: is_random(base, context)) for arg in moment.args]
    if not all(part.powers and isinstance(part.expr, Sum) for part in inner):
        return moment
    outer = Term.product(Term.of(a) / part for a, part in zip(moment.args, inner, strict=True))
    outer = outer * outer if moment.function == "Var" else outer
    return (outer * Term.of(call(moment.function, *(part.expr for part in inner)))).expr


def _quadratic_form(moment: Call, context: Context) -> Expr:
    term = Term.of(moment.args[0])
    if moment.function != "E" or not is_scalar(term.expr) or len(term.matrices) < 2:
        return moment
    row, *middle, column = term.matrices
    orders = [degree(part, context) for part in (row, mul(*middle), column, term.scalar.expr)]
    if orders != [1, 0, 1, 0]:
        return moment
    first = transposed(row)
    same = spelling(first) == spelling(column)
    spread = call("Var", column) if same else call("Cov", column, first)
    means = mul(call("E", first).T, *middle, call("E", column))
    return product(term.scalar.expr, call("tr", mul(*middle, spread)) + means)


def _mean_square(moment: Call, context: Context) -> Expr:
    """For the product of two linear terms, where the law is known."""
    (first, *_), laws = moment.args, context.laws
    if any(isinstance(law, JointLaw) for law in laws) or degree(first, context) != 2:
        return moment
    if moment.function != "E" or not isinstance(first, Pow | Mul):
        return moment
    if not is_scalar(first):
        left, *right = Term.of(first).matrices
        if len(right) != 1 or transposed(right[0]) != left:
            return moment
        return call("Var", left) + call("E", left) * call("E", left).T
    return moment if stands_for(first, context) else r.mean_square().rewrite(moment, context)


def _as_linear_form(moment: Call, context: Context) -> Expr:
    opened = opening(lambda use: _is_statistic(use, context))

    def linear(arg: Expr) -> Expr:
        while (after := opened.rewrite(arg, context)) != arg:
            arg = after
        named = [d.head for d in context.definitions if d.head.name == Name("H")]
        return r.together(r.factor(), r.fold(*named)).rewrite(arg, context)

    if any(degree(arg, context) != 1 for arg in moment.args):
        return moment
    return replace(moment, args=tuple(map(linear, moment.args)))


def _multiplied_out(moment: Call, context: Context) -> Expr:
    is_wanted = moment.function == "E" and can_expand(moment) and _is_basic(moment, context)
    centred = isinstance(moment.args[0], Pow) and any(
        isinstance(law_of(node.name, context), IndependentRows)
        for node in walk(moment)
        if isinstance(node, Sym)
    )
    return call("E", expanded(moment.args[0])) if is_wanted and not centred else moment


def _values(route: Route) -> r.Rule:
    """Puts in each moment, and names the assumptions that give it."""
    context = route.context
    shown = {lemma.start: lemma.now for lemma in route.lemmas}

    def value(moment: Call, _: Context) -> Expr:
        try:
            found = shown.get(moment) or r.moments().rewrite(moment, context)
        except OutOfReachError:
            return moment
        apart = len({law_of(name, context) for name in names(moment)} - {None}) > 1
        return found if apart or moment in shown or not has_moments(found) else moment

    def reason(before: Expr, _: Expr, __: Context) -> str:
        known = [m for m in dict.fromkeys(moments_in(before)) if value(m, context) != m]
        fresh = [moment for moment in known if moment not in shown]
        values = [Relation(moment, "=", value(moment, context)) for moment in fresh]
        quoted = f": {listed(values)}" if fresh != [before] and 0 < len(fresh) < 4 else ""
        said = [f"By {assumptions_behind(fresh, context) or 'the assumptions'}{quoted}."] * bool(
            fresh
        )
        return " ".join(said + ["Put in the results above."] * (fresh != known))

    return replace(_inside(value, ""), reason=reason)

"""The likelihood, its log, and the first and second derivatives."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import sympy

from derive.core.context import Context, Definition
from derive.core.expr import (
    ONE,
    Add,
    Apply,
    Call,
    Derivative,
    Expr,
    Mul,
    Name,
    Pow,
    Product,
    Sum,
    Sym,
    call,
    terms,
)
from derive.core.tree import free_symbols, map_children, names, walk
from derive.methods.sampling import SampleModel
from derive.methods.symbolic import bounded
from derive.notation.printer import latex
from derive.steps import rules as r
from derive.steps.rational import factored
from derive.steps.rules.arithmetic import common_factor_out
from derive.steps.rules.calculus import derivative
from derive.steps.rules.rule import listed
from derive.steps.terms import Term, everywhere, merged, product, signed_terms, total
from derive.steps.working import Chain, Working


@dataclass(frozen=True)
class Derivatives:
    """Lines `ℓ = …`, `∂ℓ/∂θ_k = …` and `∂²ℓ/∂θ_k∂θ_l = …`, for the parameters in `by`."""

    by: tuple[Expr, ...]
    log_likelihood: Chain
    score: tuple[Chain, ...]
    # ∂p_i/∂θ_k, for each named argument of the family.
    links: tuple[Chain, ...]


def log_likelihood(work: Working, model: SampleModel) -> Chain:
    work.section("The likelihood")
    product = Product(model.density, model.index, ONE, model.size)
    likelihood = Apply(model.unused(Name("L")), model.symbols)
    work.define(Definition(likelihood, product), "Independent observations multiply.")
    head = Apply(model.unused(Name("ell")), model.symbols)
    reason = "The log is increasing, so it has the same maximum."
    line = work.define(Definition(head, call("log", likelihood)), reason).chain()
    squares: list[Expr] = [s for s in model.symbols if isinstance(s, Pow)]
    squares += [column**2 for column in model.covariates if _may_be_negative(column, model)]
    line = line.apply(
        r.leading_to(
            model.total(call("log", model.density)),
            "The log of a product is the sum of the logs.",
        ),
        r.together(r.expand_logs(*squares), _powers_apart(model), r.collect()).because(
            "Logs turn factors into terms, and bring exponents down."
        ),
    )
    if not model.links:
        collect = r.Rule(lambda expr, _: _collected(expr, model), reason="Collect like terms.")
        line = line.apply(
            r.together(
                r.distribute_sums(),
                _totals_opened(model),
                reason="Sum term by term, with the constants outside.",
            ).key(),
            collect,
        )
    # The derivatives start from this form, so that no proof takes the log of the product again.
    work.adopt(line)
    return line


def _totals_opened(model: SampleModel) -> r.Rule:
    """Σ(1 − x_i) as n − Σx_i, so that the equations hold one total of the data."""
    opened = r.distribute_sums().at(lambda part: isinstance(part, Sum) and not model.varies(part))
    return r.together(opened, r.Rule(lambda expr, _: total(signed_terms(expr)), reason=""))


def _may_be_negative(column: Expr, model: SampleModel) -> bool:
    return any(fact.left == column and fact.comparison == "!=" for fact in model.facts)


def _powers_apart(model: SampleModel) -> r.Rule:
    """(x_i/λ)^k as x_i^k/λ^k, so that λ can leave the sum."""

    def apart(node: Expr) -> Expr:
        if not isinstance(node, Pow) or not free_symbols(node.exponent):
            return node
        atoms = model.atoms()
        value = atoms.of(node)
        split = sympy.expand_power_base(value)
        return atoms.tree(split) if split.is_Mul else node

    return r.on_each_part(apart, "")


def score(work: Working, model: SampleModel, line: Chain, by: tuple[Expr, ...]) -> Derivatives:
    links = tuple(
        _link_slope(work, model, link, symbol)
        for link in model.links
        for symbol in by
        if free_symbols(symbol) <= free_symbols(link.body)
    )
    slopes = tuple(_derivative(work, model, line, symbol, links) for symbol in by)
    return Derivatives(by, line, slopes, links)


def hessian(work: Working, model: SampleModel, first: Derivatives) -> tuple[tuple[Expr, ...], ...]:
    """The second derivatives. Those below the diagonal are the same as those above it."""
    places = range(len(first.by))
    upper = {
        (k, m): _derivative(work, model, first.score[k], first.by[m], first.links).right
        for k, m in combinations_with_replacement(places, 2)
    }
    return tuple(tuple(upper[min(k, m), max(k, m)] for m in places) for k in places)


def _derivative(
    work: Working, model: SampleModel, line: Chain, by: Expr, links: tuple[Chain, ...]
) -> Chain:
    slope = r.differentiate(*links)

    def worked(_: Expr, context: Context) -> Expr:
        found = slope.rewrite(Derivative(line.right, by), context)
        if model.links:
            return weights_first(r.pull_constants().rewrite(found, context), model)
        return _tidied(found, model, context)

    reason = slope.worded(Derivative(line.right, by), line.right, work.context)
    rule = r.Rule(worked, reason="Chain rule." if links else reason)
    with work.tentatively() as trial:
        after = work.chain(Derivative(line.left, by)).apply(rule)
    if trial.failed:  # sums of fractions have several forms, so start from the form on the page
        after = work.chain(Derivative(line.right, by)).apply(rule)
    if model.links:
        after = after.apply(_summands_simplified(model))
    return after


def _tidied(expr: Expr, model: SampleModel, context: Context) -> Expr:
    """Constants outside the sums, like terms added up, and powers of one base merged."""
    parts = signed_terms(r.together(r.pull_constants(), r.sum_constants()).rewrite(expr, context))
    opened = [piece for part in parts for piece in _outer_product(part, model)]
    return _collected(total(_powers_merged(part.expr, model) for part in opened), model)


def _collected(expr: Expr, model: SampleModel) -> Expr:
    """−n/λ − n(k − 1)/λ as −nk/λ."""
    groups: dict[Hashable, list[Term]] = {}
    for term in merged(signed_terms(expr)):
        like = term.only(
            lambda base: not isinstance(base, Add) and (model.varies(base) or isinstance(base, Sum))
        )
        groups.setdefault(like.kind if like.powers else term.kind, []).append(term)
    return total(factored(total(group)) if group[1:] else group[0] for group in groups.values())


def _outer_product(term: Term, model: SampleModel) -> list[Term]:
    """c(Σa + Σb) as cΣa + cΣb. A total of the data, such as n − Σx_i, stays whole."""
    for factor, power in term.powers:
        summed = terms(factor)[1:] and any(isinstance(node, Sum) for node in walk(factor))
        if power == 1 and summed and model.varies(factor):
            rest = term / Term.of(factor)
            return [p for part in signed_terms(factor) for p in _outer_product(rest * part, model)]
    return [term]


def _powers_merged(expr: Expr, model: SampleModel) -> Expr:
    if not any(isinstance(node, Pow) and free_symbols(node.exponent) for node in walk(expr)):
        return expr
    atoms = model.atoms()
    value = sympy.powsimp(atoms.of(expr), combine="exp")
    return atoms.tree(value.replace(lambda e: e.is_Pow, lambda e: e.base ** sympy.factor(e.exp)))


def weights_first(expr: Expr, model: SampleModel) -> Expr:
    """Covariates go last in a summand, as in p_i(1 − p_i)x_i²."""
    expr = map_children(expr, lambda child: weights_first(child, model))
    if not isinstance(expr, Mul):
        return expr
    plain = [f for f in expr.factors if model.index in free_symbols(f) and not model.varies(f)]
    last = [factor for factor in plain if not model.is_random(factor)]
    last += [f for f in expr.factors if f not in plain and free_symbols(f) & set(model.covariates)]
    return Mul((*(factor for factor in expr.factors if factor not in last), *last))


def factorised(expr: Expr, model: SampleModel) -> Expr:
    atoms = model.atoms()
    atoms.closed = model.varies
    return atoms.tree(bounded(lambda: sympy.factor(atoms.of(expr))))


def _summands_simplified(model: SampleModel) -> r.Rule:
    def shortest(body: Expr) -> Expr:
        form = factorised(body, model)
        longest = max(len(terms(node)) for node in walk(form))
        shorter = len(list(walk(form))) <= len(list(walk(body)))
        return form if shorter and longest <= max(len(terms(body)), 2) else body

    def simpler(expr: Expr, context: Context) -> Expr:
        if not any(isinstance(node, Sum) for node in walk(expr)):
            return shortest(expr)
        return everywhere(
            expr, lambda n: replace(n, body=shortest(n.body)) if isinstance(n, Sum) else n
        )

    return r.together(
        r.Rule(simpler, reason=""),
        r.pull_constants(),
        r.Rule(lambda expr, _: weights_first(expr, model), reason=""),
        reason="Simplify each term.",
    ).key()


def with_named_slopes(work: Working, model: SampleModel, *by: Expr) -> SampleModel:
    """Names the slope of each link that, like Φ, does not give its own derivative."""
    for link in model.links:
        for variable in [v for v in by if free_symbols(v) <= free_symbols(link.body)][:1]:
            slope = derivative(link.body, variable, work.context)
            shared = _without_plain_factors(slope, model)
            if _calls(shared, model) and _folded(slope, model, link) == slope:
                head = Sym(model.unused(Name("d"), Name("g")), (model.index,))
                named = Definition(head, shared)
                work.define(named, f"This is a factor of every slope of ${latex(link.head)}$.")
                model = replace(model, links=(*model.links, named))
    return model


def _without_plain_factors(slope: Expr, model: SampleModel) -> Expr:
    return Term.of(slope).without(lambda b: bool(free_symbols(b)) and not _calls(b, model)).expr


def _link_slope(work: Working, model: SampleModel, link: Definition, by: Expr) -> Chain:
    def reason(slope: Expr, folded: Expr, _: Context) -> str:
        used = (each.head for each in model.links if each.head.name in names(folded) - names(slope))
        return f"Definition of {listed(used)}."

    return work.chain(Derivative(link.head, by)).apply(
        r.differentiate().because("Chain rule."),
        r.Rule(lambda slope, _: _folded(slope, model, link), reason=reason),
    )


def _folded(slope: Expr, model: SampleModel, link: Definition) -> Expr:
    """The slope of p_i, with p_i itself or another name as a factor where that is shorter."""
    atoms, name = model.atoms(), link.head
    others = [other for other in model.links if other != link and _calls(other.body, model)]
    meanings = {atoms.of(each.head): atoms.of(each.body) for each in (link, *others)}
    best = slope
    for factor in (name, name * (1 - name), 1 - name, name**2, *(other.head for other in others)):
        if not _calls(best, model):
            break
        ratio = atoms.of(slope) / atoms.of(factor).xreplace(meanings)
        rest = atoms.tree(bounded(lambda: sympy.powsimp(sympy.factor(sympy.expand(ratio)))))  # noqa: B023
        if _calls(rest, model) < _calls(best, model):
            best = weights_first(
                product(factor, common_factor_out(rest) if isinstance(rest, Add) else rest), model
            )
    return best


def _calls(expr: Expr, model: SampleModel) -> int:
    """How many functions and powers of the parameters the formula has."""
    return sum(isinstance(node, Call | Pow) and model.varies(node) for node in walk(expr))

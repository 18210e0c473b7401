"""Ordinal regression, whose topic treats one case. Here the cases are summed, in matrices.

The vector γ holds the slopes and the thresholds. The ends of each case's class are a = Aγ and
b = Bγ. Their gap is the same for all m_k cases of class k, and the gaps are d = Dγ.
"""

from dataclasses import replace

from derive.codegen.library.routines import Formula, Source, module, result, routine
from derive.contexts.building import declaring, defining, matrix, ranging, requiring
from derive.core.context import Context
from derive.core.expr import ONE, Derivative, Expr, N, Relation, Sum, add, mul, symbol, terms
from derive.core.tree import children, free_symbols, substitute
from derive.notation.reader import read_expression
from derive.steps import rules as r
from derive.steps.terms import tidy

_TOPIC, _ONE_CASE = "ordinal", result("log-likelihood")
_I, _K, _CLASSES, _SIZE = map(symbol, "ikKq")
_GAMMA = matrix("gamma", _SIZE)
_ENDS = r"a: u_i'\gamma", r"b: v_i'\gamma", r"d: w_k'\gamma", "m_k"


def _sample() -> Context:
    designs = matrix("A", N, _SIZE), matrix("B", N, _SIZE), matrix("D", _CLASSES, _SIZE)
    context = declaring(Context(_TOPIC), *designs, _GAMMA, "m_k")
    context = ranging(ranging(context, "i", ONE, N), "k", ONE, _CLASSES)
    rows = r"u_i = A' \mathsf{e}_i", r"v_i = B' \mathsf{e}_i", r"w_k = D' \mathsf{e}_k"
    return requiring(defining(context, *rows), r"w_k'\gamma > 0")


def _summed(*by: Expr) -> Source:
    """The log-likelihood of the sample, differentiated by each variable in turn."""

    def find(topic: str) -> Formula:
        one_case, context = _ONE_CASE(topic), _sample()
        a, b = symbol("a"), symbol("b")
        upper, lower, gap, count = (read_expression(t.split(": ")[-1], context) for t in _ENDS)
        sums = []
        for term in terms(one_case.statement.right):
            if {a, b} <= free_symbols(term):
                in_the_gap = tidy(substitute(term, {a: b + gap}))
                sums.append(Sum(count * in_the_gap, _K, ONE, _CLASSES))
            else:
                sums.append(Sum(substitute(term, {a: upper, b: lower}), _I, ONE, N))
        left, right = one_case.statement.left, add(*sums)
        for variable in by:
            left, right = Derivative(left, variable), Derivative(right, variable)
        origin = (
            f"{one_case.origin} summed over the cases. Class k has mₖ of them, and the rows of"
            " A, B and D are uᵢ′, vᵢ′ and wₖ′"
        )
        return replace(
            one_case, statement=Relation(left, "=", right), context=context, origin=origin
        )

    return find


def _factored(*_: object) -> Expr:
    """The product whose logarithm the topic takes. Unlike a difference, it keeps small values."""
    return mul(*(children(term)[0] for term in terms(_ONE_CASE(_TOPIC).statement.right)))


MODULES = (
    module(
        _TOPIC,
        routine(
            "probability",
            result("probability"),
            *"ab",
            rules=(r.Rule(_factored, reason="Factorise."),),
        ),
        routine("log_likelihood", _summed(), *_ENDS),
        routine("gradient", _summed(_GAMMA), *"ABD", *_ENDS, rules=(r.differentiate(),)),
        routine(
            "hessian",
            _summed(_GAMMA, _GAMMA.T),
            *"ABD",
            *_ENDS,
            rules=(r.differentiate(), r.to_matrices()),
        ),
    ),
)

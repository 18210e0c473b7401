"""What the printer writes in a standard context is read back as the same formula."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.contexts.standard import context_names, standard_context
from derive.core.expr import ONE, Add, Div, Mul, N, Neg, Pow, Sum, Transpose, call, mul, symbol
from derive.core.tree import map_children
from derive.notation.printer import latex, pretty
from derive.notation.reader import read_expression


def tidy(expr):
    """Print shows neither how a product is nested nor which factor carries its sign."""
    expr = map_children(expr, tidy)
    if isinstance(expr, Div) and isinstance(expr.top, Neg):
        return Neg(tidy(replace(expr, top=expr.top.arg)))
    if isinstance(expr, Mul) and isinstance(expr.factors[0], Neg):
        return Neg(tidy(mul(expr.factors[0].arg, *expr.factors[1:])))
    return mul(*expr.factors) if isinstance(expr, Mul) else expr


def assert_reads_back(expr, context):
    for printer in (latex, pretty):
        assert tidy(read_expression(printer(expr), context)) == tidy(expr), printer(expr)


@pytest.mark.parametrize("name", context_names())
def test_every_definition(name):
    context = standard_context(name)
    for definition in context.definitions:
        assert_reads_back(definition.head, context)
        assert_reads_back(definition.body, context)


@pytest.mark.parametrize("text", ["s x_i", "(s y_i)^2", "s x y", "S x y", "x i"])
def test_neighbours_do_not_spell_another_name(text):
    context = standard_context("simple")
    assert_reads_back(read_expression(text.replace(" ", "*"), context), context)


def names(context, texts):
    return st.sampled_from([read_expression(text, standard_context(context)) for text in texts])


def scalar_forms(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        pairs.map(Add),
        pairs.map(Mul),
        pairs.map(lambda pair: Div(*pair)),
        pairs.map(lambda pair: Add((pair[0], Neg(pair[1])))),
        parts.map(lambda part: part**2),
        st.builds(
            Sum, parts, st.sampled_from([symbol("i"), symbol("j")]), st.just(ONE), st.just(N)
        ),
        st.builds(call, st.sampled_from(["E", "Var", "log", "exp", "sqrt", "abs"]), parts),
    )


def square_forms(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        pairs.map(Add),
        pairs.map(Mul),
        parts.map(Transpose),
        parts.map(lambda part: Pow(part, Neg(ONE))),
        pairs.map(lambda pair: Mul((call("tr", pair[0]), pair[1]))),
    )


SCALARS = "x_i y_j xbar b_1 beta_0 Sxx SSE e_i h_ij s s_x r n 2 sigma x_0 x_1 yhat_i a"
SQUARES = ["H", "I", "J", "XX'", "ee'", "x_i'b H", "y 1'"]


@settings(max_examples=200)
@given(st.recursive(names("simple", SCALARS.split()), scalar_forms, max_leaves=6))
def test_scalar_formulas(expr):
    assert_reads_back(expr, standard_context("simple"))


@given(st.recursive(names("multiple", SQUARES), square_forms, max_leaves=5))
def test_matrix_formulas(expr):
    assert_reads_back(expr, standard_context("multiple"))

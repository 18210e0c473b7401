from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.core import expr as tree
from derive.core.context import Context
from derive.core.expr import ONE, Derivative, N, Name, Neg, Relation, Sym, add, call, mul, symbol
from derive.core.tree import map_children
from derive.notation.printer import latex, pretty
from derive.notation.reader import read_expression
from tests.render import samples
from tests.render.samples import (
    EVERY_NODE,
    SSE,
    Sxx,
    Sxy,
    X,
    Y,
    a,
    b,
    beta,
    beta0,
    beta1,
    c,
    ell,
    j,
    p,
    slope,
    t,
    total,
    x,
    xbar,
    y,
)


@pytest.mark.parametrize(
    ("expr", "unicode", "tex"),
    [
        (Sxy / Sxx, "S_xy/S_xx", r"\frac{S_{xy}}{S_{xx}}"),
        (
            total((y - beta0 - beta1 * x) ** 2),
            "Σ(yᵢ − β₀ − β₁xᵢ)²",
            r"\sum_{i=1}^{n} (y_i - \beta_0 - \beta_1 x_i)^2",
        ),
        ((X.T * X) ** -1, "(X′X)⁻¹", r"(\mathbf{X}'\mathbf{X})^{-1}"),
        (a - (b - c), "a − (b − c)", "a - (b - c)"),
        (a - -b, "a − (−b)", "a - (-b)"),
        (-2 * a + b * -3, "−2a + b(−3)", "-2a + b(-3)"),
        ((-a) ** 2 - a**2, "(−a)² − a²", "(-a)^2 - a^2"),
        ((a**b) ** c, "(aᵇ)ᶜ", "(a^b)^c"),
        (a / (b * c), "a/(bc)", r"\frac{a}{b c}"),
        (a / b * c, "(a/b)c", r"\frac{a}{b} c"),
        (2 * (ONE / 3) * a * 2, "2(1/3)a·2", r"2 \cdot \frac{1}{3} a \cdot 2"),
        (t * symbol("r"), "t r", "t r"),
        (call("log", a) * b, "(log a)b", r"(\log a)b"),
        (total(x) + y, "(Σxᵢ) + yᵢ", r"\left( \sum_{i=1}^{n} x_i \right) + y_i"),
        (symbol("E") * a, "E·a", r"E \cdot a"),
        (
            total(x * total(y)),
            "Σ(xᵢΣyᵢ)",
            r"\sum_{i=1}^{n} \left( x_i \sum_{i=1}^{n} y_i \right)",
        ),
        (call("tr", X.T * X) ** 2, "(tr(X′X))²", r"(\operatorname{tr}(\mathbf{X}'\mathbf{X}))^2"),
        (symbol("f") * (a + b), "f·(a + b)", r"f \cdot (a + b)"),
        (symbol("h", 1, 2), "h_{1,2}", "h_{1,2}"),
        (tree.Num(Fraction(1, 10**7), "1e-07"), "1·10⁻⁷", r"1 \cdot 10^{-7}"),
        (
            Derivative(Derivative(SSE, b), b),
            "∂²SSE/∂b²",
            r"\frac{\partial^2 \mathrm{SSE}}{\partial b^2}",
        ),
        ((Relation(a, "=", b), Relation(b, "<=", c)), "a = b ≤ c", r"a = b \le c"),
    ],
)
def test_textbook_spellings(expr, unicode, tex):
    assert (pretty(expr), latex(expr)) == (unicode, tex)


def test_a_name_is_never_read_as_tex():
    assert latex(symbol(r"\input{a}_%")) == r"\text{\textbackslash{}input\{a\}\_\%}"


A = Sym(Name("A"), (), (p, p))
CONTEXT = Context(symbols=(X, Y, beta, A, x, y, xbar, Sxx, Sxy, SSE, slope, beta0, beta1, ell))


def regrouped(expr):
    """Forgets only how sums and products nest, and where in a product or quotient its sign is."""
    expr = map_children(expr, regrouped)
    match expr:
        case tree.Add(terms):
            return add(*terms)
        case tree.Mul((Neg(first), *others)):
            return Neg(regrouped(mul(first, *others)))
        case tree.Mul(factors):
            return mul(*factors)
        case tree.Div(Neg(top), bottom):
            return Neg(regrouped(top / bottom))
    return expr


def assert_reads_back(expr, printer):
    assert regrouped(read_expression(printer(expr), CONTEXT)) == regrouped(expr), printer(expr)


@pytest.mark.parametrize("printer", [latex, pretty])
@pytest.mark.parametrize("expr", EVERY_NODE, ids=pretty)
def test_every_node_reads_back(expr, printer):
    assert_reads_back(expr, printer)


def grown(smaller):
    functions = st.sampled_from(["log", "exp", "sqrt", "abs", "factorial", "expit", "Var"])
    return st.one_of(
        st.builds(add, smaller, smaller),
        st.builds(lambda left, right: left - right, smaller, smaller),
        st.builds(mul, smaller, smaller),
        st.builds(mul, smaller, smaller, smaller),
        st.builds(tree.Div, smaller, smaller),
        st.builds(tree.Pow, smaller, smaller),
        st.builds(Neg, smaller),
        st.builds(call, functions, smaller),
        st.builds(lambda body: total(x * body), smaller),
        st.builds(lambda body: tree.Product(body * symbol("w", j), j, ONE, p), smaller),
        st.builds(Derivative, smaller, st.sampled_from([a, beta0, samples.sigma**2])),
    )


LEAVES = (a, c, N, x, y, xbar, Sxx, SSE, slope, beta0, tree.TWO, Y.T * Y, beta.T * A * beta)


@settings(max_examples=150)
@given(st.recursive(st.sampled_from(LEAVES), grown, max_leaves=7), st.sampled_from([latex, pretty]))
def test_any_formula_reads_back(expr, printer):
    assert_reads_back(expr, printer)

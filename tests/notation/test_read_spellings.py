"""Each spelling is read as a tree built by hand, or as a plainer spelling of the same formula."""

from fractions import Fraction

import pytest

from derive.contexts.standard import standard_context
from derive.core.errors import ShapeError
from derive.core.expr import (
    ONE,
    Add,
    Apply,
    Derivative,
    Div,
    Entry,
    Extreme,
    Filled,
    Integral,
    Mul,
    N,
    Name,
    Neg,
    Num,
    Pow,
    Product,
    Sum,
    Sym,
    call,
    symbol,
)
from derive.core.shapes import shape_of
from derive.core.tree import walk
from derive.notation.reader import (
    UnreadableError,
    read,
    read_chain,
    read_definition,
    read_distribution,
    read_expression,
    read_name,
)

a, b, c, i, j, p, x = map(symbol, "abcijpx")
x_i, y_i, x_j = symbol("x", i), symbol("y", i), symbol("x", j)
x_bar, sigma = Sym(Name("x", "", "bar")), symbol("sigma")
X, y = Sym(Name("X"), (), (N, p)), Sym(Name("y"), (), (N, ONE))


def total(body, index=i):
    return Sum(body, index, ONE, N)


def reading(text, context="simple"):
    return read_expression(text, standard_context(context))


TREES = [
    (
        total((x_i - x_bar) ** 2),
        r"\sum_{i=1}^{n} \left( x_i - \bar{x} \right)^2",
        r"\sum\limits_i (X_i - \overline X)^{2}",
        r"\Sigma_{i=1}^n [x_i - \bar x]^2",
        "sum((x_i - xbar)**2)",
        "sum(x_i - x_bar)^2",
        "Sum((x_i - xbar)^2, (i, 1, n))",
        "Σ(xᵢ − x̄)²",
        "∑(𝑥ᵢ − 𝑥̄)²",
        r"$\sum (x - \bar x)^2$.",
    ),
    (
        Sym(Name("beta", "1", "hat")),
        r"\hat\beta_1",
        r"\hat{\beta_1}",
        r"{\widehat{\beta}}_{1}",
        "beta1hat",
        "beta_hat_1",
        "hat(beta)_1",
        "b1",
        "β̂₁",
    ),
    (Sym(Name("S", "xy")), "S_{xy}", "S_xy", "Sxy", "SXY", "SS_{xy}", "S_{yx}", r"\mathrm{Sxy}"),
    (symbol("SSE"), "SSE", r"\mathrm{RSS}", r"SS_{\text{res}}", "SS_Res", r"\operatorname{SSE}"),
    (x_i * y_i, "x_iy_i", r"x_i \cdot y_i", r"x_i \times Y_i", "xᵢyᵢ", "xi*yi", r"x_i \, y_i"),
    (1 / N, r"\frac1n", r"\tfrac{1}{n}", r"{1 \over n}", "1/n", r"1 \big/ n"),
    (total(x_i) * total(y_i), r"\sum x_i \sum y_i", "sum(x_i)*sum(y_i)"),
    (total(x_i) ** 2 / N, "sum(x_i)^2/n"),
    (total(x_i * y_i) / total(x_i**2), r"\sum x_i y_i / \sum x_i^2"),
    (total(x_i) - x_bar, r"\sum x_i - \bar x"),
    (total(Add((y_i, Neg(a), Neg(b * x_i)))), r"\sum_i y_i - a - b x_i"),
    (total(x_i * total(x_j - x_i, j)), r"\sum_i x_i \sum_j (x_j - x_i)"),
    (total(total(x_i * x_j, j)), r"\sum_{i,j} x_i x_j", r"\sum\sum x_i x_j"),
    (total(Sum(x_i * x_j, j, i + 1, N)), r"\sum_{i<j} x_i x_j", r"\sum_{1\le i<j\le n} x_i x_j"),
    (total(total((1 - call("delta", j, i)) * x_i * x_j, j)), r"\sum_{i \ne j} x_i x_j"),
    (total(x_i), r"x_1 + \dots + x_n", "x_1 + x_2 + ... + x_n", "x₁ + ⋯ + xₙ", r"\sum_r x_r"),
    (Product(x_i, i, ONE, N) * Product(y_i, i, ONE, N), r"\prod x_i \prod y_i"),
    (Extreme(x_i, i, ONE, N, "max"), r"\max_i x_i", "x_{(n)}", r"\max_{1 \le i \le n} x_i"),
    (total(x_i * y_i) / N, r"\overline{xy}", "mean(x*y)"),
    (total(symbol("z", i)) / N, r"\bar z"),
    (call("E", y_i), "E[y_i]", r"\mathbb{E}\{Y_i\}", r"E(y_i \mid x_i)", "E[y_i|X]", "E y_i"),
    (call("E", (y_i - a) ** 2), "E(y_i - a)^2"),
    (call("E", y_i) ** 2, "E[y_i]^2", "E^2[y_i]"),
    (call("Var", y_i), "V(y_i)", "var[y_i]", r"\mathbb{V}\mathrm{ar}(y_i)", r"\sigma^2\{y_i\}"),
    (call("log", a) / call("log", 10), r"\log_{10} a", "log10(a)"),
    (call("log", a * sigma**2), r"\ln a\sigma^2"),
    (call("log", call("gamma", a)), r"\log \Gamma(a)", "log Γ(a)"),
    (call("log", a) * total(x_i), r"\log a \sum x_i"),
    (call("exp", -x_i), "e^{-x_i}", r"\exp\{-x_i\}", r"\mathrm{e}^{-x_i}"),
    (call("exp", x_i), "e^x_i"),
    (call("abs", a) * call("abs", b), "|a||b|", r"\left|a\right| \lvert b\rvert"),
    (call("binomial", N, a), r"\binom{n}{a}", r"{n \choose a}", "choose(n, a)"),
    (sigma**2 / (2 * N), r"\sigma^2/2n"),
    (Mul((1 / N, total(x_i))), r"1/n \sum x_i"),
    (Num(Fraction(2531)), "2{,}531", "2,531", r"2\,531", "2.531e3"),
    (Div(Num(Fraction("95.3")), Num(Fraction(100))), r"95.3\%", "95.3%"),
    (Pow(symbol("phi"), symbol("t")), r"\phi^t"),
    (Derivative(a * b, a), r"\frac{\partial}{\partial a} a b", "d/da a*b", r"\frac{d(ab)}{da}"),
    (Derivative(Derivative(c, a), a), r"\frac{\partial^2 c}{\partial a^2}", "∂²c/∂a²"),
    (Derivative(c, sigma**2), r"\frac{\partial c}{\partial \sigma^2}"),
    (Integral(a**2, a, b, c), r"\int_b^c a^2 \, da"),
    (Apply(Name("f"), (a,)), "f(a)"),
    (a * Add((b, c)), "a(b + c)"),
    (Add((Add((a, b)), c)), "(a + b) + c"),
    (Sym(Name("x", "0")) - symbol("x", 1), "x_0 - x_1"),
    (Sym(Name("z", "1"), (i,)), "z_{i1}", "z_{1i}", "z_{1,i}"),
    (symbol("h", 1, 1), "h_{11}"),
]
MATRIX_TREES = [
    (X.T * y, "X'y", "X^Ty", r"X^\top Y", r"\mathbf{X}^{\prime}\bm y", "X^t y", "X.T @ y", "Xᵀy"),
    (Pow(X.T * X, Neg(ONE)), "(X'X)^{-1}", "inv(X'X)", "(X'X)^-1", "(X′X)⁻¹", "solve(t(X) %*% X)"),
    (Entry(X, (i, j)), "X_{ij}", "x_{ij}", "[X]_{ij}"),
    (Filled("ones", (N, ONE)).T * y, "1'y", r"\mathbf{1}_n^T y", "𝟏′y"),
    (call("norm", y) ** 2, r"\|y\|^2", "||y||_2^2", r"\lVert y \rVert^2"),
    (call("det", X.T * X), r"\det(X'X)", "|X'X|"),
    (Sum(symbol("beta", j), j, ONE, p), r"\sum \beta_j"),
]


@pytest.mark.parametrize(
    ("context", "tree", "text"),
    [
        pytest.param(context, tree, text, id=text)
        for context, table in (("simple", TREES), ("multiple", MATRIX_TREES))
        for tree, *texts in table
        for text in texts
    ],
)
def test_spelling(context, tree, text):
    assert reading(text, context) == tree


def test_a_left_out_index_is_free_when_the_formula_uses_it_outside():
    (link,) = read_chain(r"\sum_{j \ne i} x_j = n \bar x - x_i", standard_context("sample"))
    assert link.left == total((1 - call("delta", j, i)) * x_j, j)


def test_a_chain_becomes_its_links():
    links = read_chain(r"a &= b \\ &\le c")
    assert [(k.left, k.comparison, k.right) for k in links] == [(a, "=", b), (b, "<=", c)]


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("X'X + c I", (p, p)),
        ("X'X + u u'", (p, p)),
        ("X'W X", (p, p)),
        ("(X'X)^{-1} X' + D", (p, N)),
        ("H 1", (N, ONE)),
        (r"y - \bar y", (N, ONE)),
        (r"\nabla_\beta \beta' A \beta", (p, ONE)),
        ("y'y A - H", (N, N)),
        ("diag(w_i)", (N, N)),
    ],
)
def test_free_names_take_the_shapes_that_fit(text, shape):
    assert shape_of(reading(text, "multiple")) == shape


@pytest.mark.parametrize(
    "text", ["X'X = XX'", "X^{-1} = A", "AX = XA", "(AX)' = A'X'", "H + 1 = H"]
)
def test_no_name_is_made_a_scalar_to_rescue_a_misfit(text):
    with pytest.raises(ShapeError):
        read_chain(text, standard_context("multiple"))


def test_free_capitals_are_matrices_unless_they_cannot_be():
    assert read_chain("AB = BA")[0].left.factors[0].shape is not None
    assert read_chain("y_i = V x_i/(K + x_i)")[0].right == symbol("V") * x_i / (symbol("K") + x_i)


@pytest.mark.parametrize(
    "text", ["a/2b", "a/b c", r"\sum x_i + y_i", "E(z - a)^2", r"\log a b", "f(a)", "abc"]
)
def test_a_choice_between_two_readings_is_reported(text):
    assert read(text).choices


def test_models():
    given = read_distribution(r"x_i \sim \mathcal{N}(a, \sigma^2)")
    assert (given.variable, given.family, given.parameters) == (x_i, "n", (a, sigma**2))
    assert read_distribution("x_i ~ Poisson(lambda)").parameters == (symbol("lambda"),)
    density = read_definition("f(x) = a x^(a - 1)")
    assert (density.head, density.body) == (Apply(Name("f"), (x,)), a * x ** (a - 1))
    assert [read_name(text) for text in ("sigma^2", "beta_0")] == [sigma**2, Sym(Name("beta", "0"))]


@pytest.mark.parametrize("text", ["t(A) %*% B", "crossprod(A, B)"])
def test_transposes_in_r(text):
    assert read_expression(text) == read_expression("A'B")


@pytest.mark.parametrize(
    ("text", "plainer"),
    [
        ("E[(X + Y)^2] - E[X + Y]^2", "E[(X + Y)^2] - (E[X + Y])^2"),
        ("E[(X + Y)^2] - E(X + Y)^2", "E[(X + Y)^2] - E[(X + Y)^2]"),
        ("sum((x_i - a)^2) - sum(x_i - a)^2", r"\sum (x_i - a)^2 - (\sum (x_i - a))^2"),
        ("a(x)", "a x"),
    ],
)
def test_the_rest_of_a_formula_settles_a_bracket(text, plainer):
    assert read_expression(text) == read_expression(plainer)


@pytest.mark.parametrize(
    "text", ["w(x_i)", "h(X) + h", r"\operatorname{foo}(2x)", r"\Delta(x y)", "MAD(x)"]
)
def test_a_call_is_not_a_product(text):
    assert any(isinstance(node, Apply) for node in walk(read_expression(text)))


def test_bars_are_a_determinant_only_among_matrices():
    assert read_expression("|A - B|").function == "abs"
    assert read_expression("|A B|").function == "det"


def test_no_part_of_a_script_is_dropped():
    assert read_expression(r"\delta_{i, a n}") != read_expression(r"\delta_{i, n}")
    with pytest.raises(UnreadableError, match="Only limits"):
        read_expression(r"\sum_{i=1}^{n}{}^2 x_i")

"""Formulas with every kind of node, and a page with every kind of block."""

from dataclasses import dataclass
from fractions import Fraction
from io import BytesIO

from derive.api.result import Result
from derive.core import expr as tree
from derive.core.expr import ONE, ZERO, Derivative, N, Name, Relation, Sym, add, call, symbol
from derive.render import page as blocks
from derive.render.page import Code, Line, Maths, Page, Verbatim

i, j, t, p, a, b, c = map(symbol, "ijtpabc")
x, y = symbol("x", i), symbol("y", i)
beta0, beta1 = Sym(Name("beta", "0")), Sym(Name("beta", "1"))
slope = Sym(Name("beta", "1", "hat"))
xbar, ybar = Sym(Name("x", "", "bar")), Sym(Name("y", "", "bar"))
Sxx, Sxy, SSE = Sym(Name("S", "xx")), Sym(Name("S", "xy")), symbol("SSE")
ell, sigma = symbol("ell"), symbol("sigma")
X, Y = Sym(Name("X"), (), (N, p)), Sym(Name("y"), (), (N, ONE))
beta = Sym(Name("beta"), (), (p, ONE))
gram_inverse = (X.T * X) ** -1


def total(body):
    return tree.Sum(body, i, ONE, N)


EVERY_NODE = (
    total((y - beta0 - beta1 * x) ** 2),
    gram_inverse * X.T * (Y - X * beta),
    -2 * total(x) * total(y) + N * Sxx * xbar,
    1 / N * total(x) - Sxy / Sxx,
    Derivative(Derivative(ell, beta), beta.T),
    Derivative(total(x**2 * beta0), beta0) + Derivative(ell, sigma**2),
    y * call("log", symbol("p", i)) + (1 - y) * call("log", 1 - x),
    call("E", x) ** 2 + call("Var", slope) - call("Cov", x, y),
    tree.Entry(gram_inverse, (j, j)) + tree.Entry(X, (i, j)),
    tree.Stack(x * y, i, None, (N, ONE)),
    tree.Stack(symbol("gamma", i - j), i, j, (p, p)),
    tree.Sum(symbol("phi", j) * symbol("x", t - j), j, ONE, p),
    tree.Product(a**y * (1 - a) ** (1 - y), i, ONE, N),
    call("exp", beta0 + beta1 * x) / (1 + call("sqrt", N)) + call("exp", -(a**2) / 2),
    tree.Grid(((N, total(x)), (total(x), total(x**2)))) ** -1,
    call("norm", Y) ** 2 * call("abs", x / 2),
    SSE * X * tree.Unit(j, p),
    call("binomial", N, x) * call("factorial", N - 1) * N ** (ONE / 2),
    tree.Extreme(x, i, ONE, N, "max") + call("delta", i, j),
    tree.Integral(t * call("exp", -t), t, ZERO, tree.Const("infinity")) * tree.Const("pi"),
    Sym(Name("SSE", "adj", "hat")) * Sym(Name("b", "1", "star")) ** 2 * Sym(Name("b", "", "tilde")),
    call("Phi", a) * call("gamma", a) * call("digamma", a) * call("expit", a) * call("atanh", a),
    call("det", X.T * X) * call("tr", gram_inverse) * call("diag", Y),
    tree.Filled("identity", (N, N)) - tree.Filled("ones", (N, N)) / N,
    tree.Filled("ones", (N, ONE)).T * (Y - tree.Filled("zeros", (N, ONE))),
    call("log", call("gamma", a + 1)) - a * call("log", tree.Apply(Name("f"), (a,))) * b,
    Sym(Name("s", "()"), (i,)) ** 2,
    tree.Apply(Name("f"), (a, b)) - tree.Num(Fraction("2.50"), "2.50") * 3,
)
AWKWARD = 'a_b & <c> 50% #1 $x$ \\input{f} ~^ *s* [l](u) `q` "d" @r //z |v --w'
ABROAD = "Größe naïve Łódź β̂₁ x̄² ≤ 𝟏′ 温度 Да"
_LONG = add(*(symbol("a", k) * x**k * (y - ybar) for k in range(2, 14)))


def draw(format):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 2))
    figure.subplots().plot([1, 3, 2])
    figure.savefig(picture := BytesIO(), format=format)
    return picture.getvalue()


def sample_page(draw=draw):
    first = Relation(Sxx, "=", total((x - xbar) ** 2))
    expanded = Relation(first.right, "=", total(x**2 - 2 * x * xbar + xbar**2))
    split = Relation(expanded.right, "=", total(x**2) - 2 * xbar * total(x) + N * xbar**2)
    finer = (
        Line(expanded, "Expand the square.", "proved", continues=True),
        Line(split, "Split the sum.", "proved", continues=True),
    )
    lines = (
        Line(first, "The spread of $x$.", "definition", number=1),
        Line(Relation(first.right, "=", split.right), "Multiply out.", "proved", True, finer),
        Line(Relation(call("E", symbol("epsilon", i)), "=", ZERO), "No bias.", "assumption"),
        Line(r"\hat{\beta}_1 \sim N(\beta_1, \sigma^2/S_{xx})", "It is linear in $y$.", "cited"),
        Line(r"\log(1 + a) \approx a", r"For small $\lvert a \rvert$.", "approximation"),
        Line(Relation(SSE, "=", _LONG), "A long sum.", "proved"),
        Line(Relation(_LONG, "=", total(_LONG / N)), "A long bracket.", "proved", continues=True),
        Line(Relation(a, "<=", _LONG / N), "A long fraction.", "proved"),
    )
    table = blocks.Table(
        (Verbatim(AWKWARD), "$x_i$", r"$x_i - \bar{x}$"),
        ((Verbatim("[first]"), "1", "−1.5"), (Verbatim("*second"), "4", "1.5")),
        caption="By hand",
        footer=("Total", "5", "0"),
    )
    content = (
        blocks.Prose(("Named ", Verbatim(AWKWARD), " or ", Code(AWKWARD), ".")),
        blocks.Prose((Verbatim(ABROAD), " and ", Maths(symbol("a b_#%é") * slope), ".")),
        blocks.Heading(r"Steps for $\hat{\beta}_1$", anchor="steps"),
        blocks.Steps(lines),
        table,
        blocks.Table(tuple(f"column {k}" for k in range(14)), (("1234.5678",) * 14,)),
        blocks.Preformatted("one  <two> & $three$\n\\end{verbatim} ```"),
        blocks.Figure(draw, "A line through $n = 3$ points."),
        blocks.Items((blocks.Link("Back", "#steps"), blocks.Strong("Bold")), numbered=True),
        blocks.Callout("Every node", (blocks.display(*EVERY_NODE),), "result"),
    )
    return Page(("A sample of ", Verbatim("50% & more")), content, "With a subtitle.")


@dataclass(frozen=True, repr=False)
class Shown(Result):
    shown: Page

    def page(self):
        return self.shown

    def to_dict(self):
        return {"title": "β"}

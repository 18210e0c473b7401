import pytest
import sympy

from derive.core.errors import NotationError
from derive.core.expr import Entry, Name, Relation, Sym, call
from derive.core.shapes import is_scalar
from derive.notation.printer import pretty
from derive.notation.sympy_bridge import from_sympy, statement_from_sympy, to_sympy
from tests.render.samples import EVERY_NODE, Sxx, X, Y, a, b, beta, j, slope, total, x, xbar

n, p, i = sympy.symbols("n p i")


@pytest.mark.parametrize("expr", EVERY_NODE, ids=pretty)
def test_every_node_becomes_a_printable_sympy_object(expr):
    converted = to_sympy(expr)
    assert bool(converted.is_Matrix) != is_scalar(expr)
    assert sympy.latex(converted)
    assert is_scalar(from_sympy(converted)) == is_scalar(expr)


@pytest.mark.parametrize("expr", [e for e in EVERY_NODE if is_scalar(e)], ids=pretty)
def test_scalars_survive_the_round_trip(expr):
    assert sympy.expand(to_sympy(from_sympy(to_sympy(expr))) - to_sympy(expr)) == 0


def test_a_sum_is_a_real_sum():
    data = sympy.IndexedBase("x")
    converted = to_sympy(total((x - xbar) ** 2) / Sxx)
    values = {data[1]: 1, data[2]: 5, sympy.Symbol("xbar"): 3, sympy.Symbol("S_xx"): 2}
    assert converted.subs(n, 2).doit().subs(values) == 4


def test_matrices_are_real_matrices():
    design, response = sympy.Matrix([[1, 0], [1, 1], [1, 2]]), sympy.Matrix([1, 3, 5])

    def value(expr):
        sized = to_sympy(expr).subs({n: 3, p: 2, sympy.Symbol("j"): 2})
        symbols = sympy.MatrixSymbol("X", 3, 2), sympy.MatrixSymbol("y", 3, 1)
        return sized.subs(dict(zip(symbols, (design, response), strict=True))).doit()

    assert value((X.T * X) ** -1 * X.T * Y) == sympy.Matrix([1, 2])
    assert value(Y.T * Y + 1) == 36
    assert value(Entry(Y, (j,))) == 3


def test_names_print_well_in_sympy():
    assert sympy.latex(to_sympy(slope)) == r"\hat{\beta}_{1}"


@pytest.mark.parametrize("name", ["betahat_1", r"\hat{\beta}_1", "beta_hat_1", r"\hat\beta_{1}"])
def test_the_usual_names_of_symbols_are_understood(name):
    assert from_sympy(sympy.Symbol(name)) == slope


def test_a_name_is_never_evaluated():
    assert to_sympy(Sym(Name("pi + 1"))).is_Symbol
    assert from_sympy(sympy.Symbol("x_i")) == x


def test_sympy_input_is_written_as_a_textbook_would():
    assert pretty(from_sympy(to_sympy(-a / (2 * b**2) + 1 / call("sqrt", b)))) == "1/√b − a/(2b²)"
    assert pretty(from_sympy(to_sympy(X.T * (Y - X * beta)))) == "X′(y − Xβ)"


def test_relations_convert_both_ways():
    assert statement_from_sympy(to_sympy(Relation(a, "<=", a))) == Relation(a, "<=", a)


@pytest.mark.parametrize("unreadable", [sympy.Eq(n, n), sympy.besselj(n, p), sympy.I, sympy.nan])
def test_what_has_no_counterpart_is_refused(unreadable):
    with pytest.raises(NotationError):
        statement_from_sympy(unreadable)

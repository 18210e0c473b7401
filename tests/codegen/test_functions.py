import inspect

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from derive.codegen.functions import Argument, Function, compiled, function_source, load
from derive.codegen.functions import module_source as source_of
from derive.codegen.operations import ArrayPrinter, NoCodeError
from derive.core.context import Context, Definition
from derive.core.expr import (
    ONE,
    Entry,
    Extreme,
    Filled,
    Grid,
    N,
    Name,
    Stack,
    Sum,
    Sym,
    Unit,
    call,
    symbol,
)

i, j, k, p = map(symbol, "ijkp")
a, b = symbol("a"), symbol("b")
x, y, w = (symbol(name, i) for name in "xyw")
X = Sym(Name("X"), (), (N, p))
Y, W = (Sym(Name(name), (), (N, ONE)) for name in "yw")
ROW = (Unit(i, N).T * X).T
GRAM = X.T * X

rng = np.random.default_rng(1)
XS, YS, WS = rng.normal(size=(9, 3)), rng.normal(size=9), rng.uniform(1, 2, 9)
INVERSE = np.linalg.inv(XS.T @ XS)
HAT = XS @ INVERSE @ XS.T


def total(body):
    return Sum(body, i, ONE, N)


MATRIX_CASES = {
    "solve": (GRAM**-1 * X.T * Y, INVERSE @ XS.T @ YS),
    "inverse last": (X * GRAM**-1, XS @ INVERSE),
    "inverse alone": (GRAM**-2, INVERSE @ INVERSE),
    "weights": (X.T * call("diag", W) * X, XS.T @ np.diag(WS) @ XS),
    "inverse weights": (X.T * call("diag", W) ** -1 * Y, XS.T @ (YS / WS)),
    "scalar run": (Y.T * Y * GRAM, YS @ YS * XS.T @ XS),
    "outer": (Y * W.T, np.outer(YS, WS)),
    "sum of outer products": (total(w * ROW * ROW.T), XS.T @ np.diag(WS) @ XS),
    "leverage": (ROW.T * GRAM**-1 * ROW, np.diag(HAT)),
    "diagonal": (Entry(X * GRAM**-1 * X.T, (i, i)), np.diag(HAT)),
    "entry": (Entry(GRAM, (ONE, p)), (XS.T @ XS)[0, 2]),
    "trace": (call("tr", GRAM) + call("det", GRAM), (XS**2).sum() + 1 / np.linalg.det(INVERSE)),
    "ones": (Filled("ones", (N, ONE)).T * X, XS.sum(axis=0)),
    "norm": (call("norm", Y - W), np.linalg.norm(YS - WS)),
    "stack": (Stack(Entry(X, (i, j)) * y, j, i, (p, N)), XS.T * YS),
    "grid": (Grid(((N, total(y)), (p, total(w)))), [[9, YS.sum()], [3, WS.sum()]]),
    "blocks": (Grid(((Y, X),)), np.column_stack([YS, XS])),
    "lag": (Sum(y * symbol("y", i + 2), i, ONE, N - 2), YS[:-2] @ YS[2:]),
    "toeplitz": (
        Stack(symbol("y", call("abs", j - k) + 1), j, k, (p, p)),
        YS[[[0, 1, 2], [1, 0, 1], [2, 1, 0]]],
    ),
    "double sum": (
        total(Sum((y - symbol("w", j)) ** 3, j, ONE, N)),
        ((YS[:, None] - WS) ** 3).sum(),
    ),
    "index as a number": (total(i * y), np.arange(1, 10) @ YS),
    "largest": (Extreme(y / w, i, ONE, N, "max"), max(YS / WS)),
}


@pytest.mark.parametrize("case", MATRIX_CASES)
def test_formulas_match_plain_numpy_alone_and_in_a_batch(case):
    formula, expected = MATRIX_CASES[case]
    plain = compiled(Function("f", (X, Y, W), formula))
    np.testing.assert_allclose(plain(XS, YS, WS), expected, atol=1e-12)
    if case == "blocks":
        return
    batch = compiled(Function("f", tuple(Argument(s, batched=True) for s in (X, Y, W)), formula))
    arrays = [np.stack([array, array[::-1] * 2]) for array in (XS, YS, WS)]
    each = [plain(*(array[row] for array in arrays)) for row in range(2)]
    np.testing.assert_allclose(batch(*arrays), each, atol=1e-10)


def extended(smaller):
    pairs = st.tuples(smaller, smaller)
    return st.one_of(
        pairs.map(lambda t: (t[0][0] - t[1][0], t[0][1] - t[1][1])),
        pairs.map(lambda t: (t[0][0] * t[1][0], t[0][1] * t[1][1])),
        pairs.map(lambda t: (t[0][0] / (2 + t[1][0] ** 2), t[0][1] / (2 + t[1][1] ** 2))),
        smaller.map(lambda t: ((-t[0]) ** 2, t[1] ** 2)),
        smaller.map(lambda t: (-(t[0] ** 3), -(t[1] ** 3))),
        smaller.map(lambda t: (total(t[0]), np.full(9, sum(t[1])))),
    )


@given(
    st.recursive(st.sampled_from([(y, YS), (w, WS), (a, np.full(9, 0.5))]), extended, max_leaves=5)
)
def test_random_formulas_keep_their_value(pair):
    formula, expected = pair
    got = compiled(Function("f", (y, w, a), formula))(YS, WS, 0.5)
    np.testing.assert_allclose(got, expected, rtol=1e-7, atol=1e-7)


def test_raw_sums_are_centred():
    slope = (N * total(x * y) - total(x) * total(y)) / (N * total(x**2) - total(x) ** 2)
    weighted = (total(w) * total(w * x * y) - total(w * x) * total(w * y)) / (
        total(w) * total(w * x**2) - total(w * x) ** 2
    )
    steps = np.arange(9.0)
    got = compiled(Function("f", (x, y, w), (slope, weighted)))(steps + 1e9, YS, WS)
    expected = [np.polyfit(steps, YS, 1, w=weight)[0] for weight in (None, np.sqrt(WS))]
    np.testing.assert_allclose(got, expected, rtol=1e-10)


def test_logistic_terms_are_finite_in_both_tails():
    chance = symbol("p", i)
    context = Context(definitions=(Definition(chance, call("exp", x) / (1 + call("exp", x))),))
    terms = (call("log", chance), call("log", 1 - chance), call("log", call("exp", x) + 1))
    got = compiled(Function("f", (x,), terms, context))(np.array([-800.0, 800.0]))
    np.testing.assert_allclose(got, [[-800, 0], [0, -800], [0, 800]])


def test_code_has_no_loop_inverse_or_diagonal_and_shares_its_parts():
    weighted = X.T * call("diag", W)
    source = function_source(
        Function("f", (X, Y, W), ((weighted * X) ** -1 * weighted * Y, weighted * X))
    )
    assert not any(word in source for word in ("for ", "inv(", "diag", "eye"))
    assert source.count("w[:, None]") == 1


def test_solve_can_be_passed_in():
    function = compiled(Function("f", (X, Y), GRAM**-1 * X.T * Y))
    np.testing.assert_allclose(function(XS, YS, solve=lambda _, right: right), XS.T @ YS)


def test_names_and_text_cannot_become_code():
    names = (symbol("lambda"), symbol("np"), symbol("a; b"), symbol("a__b"), symbol("sigma") ** 2)
    summary = 'ends """ here \\'
    function = Function(
        "f", names, names[0] * call("exp", names[1]) + symbol("sigma"), summary=summary
    )
    made = load(source_of(summary, [function]))["f"]
    assert list(inspect.signature(made).parameters) == ["lambda_", "np_", "a__b", "a__b_", "sigma2"]
    assert made.__doc__ == summary
    assert made(2, 0, 0, 0, 9) == 5


def test_what_has_no_code_is_refused():
    with pytest.raises(NoCodeError, match="'E'"):
        compiled(Function("f", (x,), call("E", x)))
    with pytest.raises(NoCodeError, match="value for b"):
        compiled(Function("f", (a,), a + b))
    with pytest.raises(NoCodeError, match="Inverse"):
        ArrayPrinter().doprint(sympy.MatrixSymbol("A", 2, 2).I)

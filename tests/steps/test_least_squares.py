"""Least squares for typed models, against NumPy."""

import json
from functools import cache

import numpy as np
import pytest
import sympy

import derive
from derive.cli import main
from derive.core.errors import ModelError
from derive.core.expr import Name
from derive.notation.printer import pretty
from derive.notation.reader import read_name
from derive.prove.evaluator.given import value_of

X = np.array([0.5, 1.0, 2.0, 2.5, 4.0, 5.0, 8.0])
Z = np.array([3.0, -1.0, 2.0, 0.0, 1.0, 4.0, -2.0])
Y = np.array([1.0, 3.0, 2.0, 6.0, 5.0, 9.0, 11.0])
W = np.array([2.0, 1.0, 4.0, 1.0, 3.0, 1.0, 2.0])
ONES = np.ones(7)
DATA = {"x": X, "y": Y, "t": Z, "w": W, "k": 3, "c": 2}

# model, options, design, response, weights, the penalty's diagonal
LINEAR = {
    "mean": ("y_i = a", {}, [ONES], Y, ONES, [0]),
    "reciprocal": ("y_i = a + b/x_i", {}, [ONES, 1 / X], Y, ONES, [0, 0]),
    "offset": ("y_i = c - a x_i^2/2", {"params": "a"}, [-(X**2) / 2], Y - 2, ONES, [0]),
    "no intercept": ("y_i = a x_i + b t_i", {}, [X, Z], Y, ONES, [0, 0]),
    "weighted ridge": (
        "y_i = a + b x_i",
        {"weights": "w_i", "penalty": "k b^2"},
        [ONES, X],
        Y,
        W,
        [0, 3],
    ),
}


@cache
def derived(case):
    model, options, *_ = LINEAR[case]
    return derive.least_squares(model, **options)


def multipliers(case):
    _, _, columns, _, weights, penalty = LINEAR[case]
    design = np.column_stack(columns)
    return np.linalg.solve(design.T * weights @ design + np.diag(penalty), design.T * weights)


def values(**more):
    return {Name(name): np.asarray(value).tolist() for name, value in (DATA | more).items()}


def value(record, name, context=None, **more):
    (result,) = (result for result in record.results if result.name == name)
    return float(value_of(result.statement.right, context or record.context, values(**more)))


@pytest.mark.parametrize("case", LINEAR)
def test_the_formulas_give_the_least_squares_solution(case):
    record, expected = derived(case).record, multipliers(case) @ LINEAR[case][3]
    names = "ab"[: len(expected)]
    assert record.closed_form
    assert [value(record, n, record.estimator.context) for n in names] == pytest.approx(expected)
    assert derived(case).lambdify()(DATA) == pytest.approx(dict(zip(names, expected, strict=True)))


@pytest.mark.parametrize("case", LINEAR)
def test_means_and_variances(case):
    record, rows = derived(case).record, multipliers(case)
    _, _, columns, _, weights, _ = LINEAR[case]
    truth = np.array([2, 5])[: len(columns)]
    for name, row in zip("ab", rows, strict=False):
        mean = value(record, f"E[{name}]", a=2, b=5)
        assert mean == pytest.approx(row @ np.column_stack(columns) @ truth)
        assert value(record, f"Var({name})", sigma=3) == pytest.approx(9 * row**2 @ (1 / weights))


def test_weights_are_put_back_where_that_is_shorter():
    text = str(derive.least_squares("y_i = b x_i", weights="1/x_i"))
    assert "b̂ = (Σyᵢ)/Σxᵢ" in text and "Var(b̂) = σ²/Σxᵢ" in text
    assert "Condition: 1/xᵢ > 0." in text
    assert "Var(b̂) = σ²/Σxᵢ" in str(derive.least_squares("log(y_i) = b x_i", weights="1/x_i"))


def test_a_centred_column_leaves_the_mean_as_the_intercept():
    results = derive.least_squares(r"y_i = a + b (x_i - \bar x)").record.results
    lines = {result.name: pretty(result.statement.right) for result in results}
    assert (lines["a"], lines["Var(a)"]) == (pretty(read_name(r"\bar y")), "σ²/n")


def test_many_slopes_go_through_matrices():
    found = derive.least_squares("y_i = a + b x_i + c x_i^2 + d x_i^3")
    estimates = found.lambdify()({"x": X, "y": Y})
    assert [estimates[name] for name in "dcba"] == pytest.approx(np.polyfit(X, Y, 3))
    assert pretty(found.record.results[0].statement) == "β̂ = (X′X)⁻¹X′y"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"penalty": "k beta'beta"}, "β̂ = (X′X + kI)⁻¹X′y"),
        ({"weights": "W"}, "β̂ = (X′WX)⁻¹X′Wy"),
    ],
)
def test_a_model_in_matrices(options, expected):
    record = derive.least_squares("y = X beta", **options).record
    assert pretty(record.results[0].statement) == expected


def test_a_nonlinear_model_gives_its_jacobian_and_step():
    found = derive.least_squares("y_i = a exp(b x_i)")
    assert found.closed_form is False
    results = {result.name: pretty(result.statement.right) for result in found.record.results}
    assert results["step"] == "(J′J)⁻¹J′r"
    assert list(results) == ["J[a]", "J[b]", "step"]
    exact = {"x": X, "y": 2 * np.exp(0.3 * X)}
    assert found.lambdify()(exact, start={"a": 1, "b": 0.2}) == pytest.approx({"a": 2, "b": 0.3})


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("y_i = a + b + c x_i", {}, "tell a and b apart"),
        ("y_i = a exp(b + c x_i)", {}, "tell a and b apart"),
        ("y_i = a sin(x_i)^2 + b cos(x_i)^2 + c", {}, "tell a, b and c apart"),
        ("y_i = a + b x_i", {"params": "a,c"}, "c is not in the model"),
        ("y_i = a + b x_i", {"params": "a,a"}, "listed twice"),
        ("y_i = b x_i", {"penalty": "k |b|"}, "no derivative"),
        ("y_i = b x_i", {"weights": "b"}, "in the weights"),
        ("y_i = b y_{i-1}", {}, "same single index"),
        ("y_i = x_i", {}, "no parameter"),
        ("y ~ x", {}, "derive fit"),
        ("a + b x_i", {}, "one equation"),
    ],
)
def test_a_model_without_an_estimator_is_refused(model, options, message):
    with pytest.raises(ModelError, match=message):
        derive.least_squares(model, **options)


def test_the_line_topic_ends_at_the_textbook_formulas():
    record = derive.topic("sse-minimization").record
    shown = {result.name: pretty(result.statement) for result in record.results}
    assert (shown["b_1"], shown["b_0"]) == ("b₁ = S_xy/S_xx", "b₀ = ȳ − b₁x̄")
    assert [value(record, "b_1"), value(record, "b_0")] == pytest.approx(np.polyfit(X, Y, 1))
    assert [pretty(fact.relation) for fact in record.conditions] == ["S_xx > 0"]


def test_the_matrix_topic_ends_at_the_least_squares_solution():
    record, design = derive.topic("normal-equations").record, np.column_stack([ONES, X, Z])
    columns = {
        sym: (design if sym.name.base == "X" else Y).tolist() for sym in record.estimator.columns
    }
    rows = value_of(record.estimator.formulas[0].right, record.context, columns).rows
    assert [float(row[0]) for row in rows] == pytest.approx(np.linalg.lstsq(design, Y)[0])


def test_the_anova_topic_adds_up_to_the_total():
    record = derive.topic("anova-identity").record
    assert pretty(record.results[0].statement) == "SST = SSR + SSE"
    assert value(record, "SST") == pytest.approx(7 * Y.var())


def test_the_commands(capsys):
    assert main(["list"]) == 0
    assert "sse-minimization" in capsys.readouterr().out
    lengths = []
    for detail in ("brief", "normal", "full"):
        assert main(["show", "sse-minimization", "--detail", detail]) == 0
        lengths.append(len(capsys.readouterr().out))
    assert lengths[0] < lengths[1] < lengths[2]
    assert main(["least-squares", "y_i = b x_i", "--params", "b", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["closed_form"] is True
    assert main(["show", "anova"]) == 2
    assert "anova-identity" in capsys.readouterr().err


def test_a_model_may_be_a_sympy_equation():
    b, i = sympy.symbols("b i")
    x, y = sympy.IndexedBase("x"), sympy.IndexedBase("y")
    found = derive.least_squares(sympy.Eq(y[i], b * x[i]), params=[b])
    assert found.lambdify()(DATA) == pytest.approx({"b": X @ Y / (X @ X)})
    assert found.results["E[b]"].name == "b"

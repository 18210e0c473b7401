from fractions import Fraction

import formulaic
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import derive
from derive.data.reading import read_table
from derive.fitting.design import build_design
from derive.fitting.syntax import parse_formula
from derive.fitting.terms import read_terms
from derive.fitting.variables import Variables
from numeric.extended import rounded

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "y": RANDOM.normal(size=120),
        "x": RANDOM.uniform(1, 3, 120),
        "z": RANDOM.normal(size=120),
        "f": RANDOM.choice(["a", "b", "c"], 120),
        "g": RANDOM.choice(["u", "v"], 120),
    }
)


def columns(text, data=DATA):
    table = read_table(data)
    formula = read_terms(parse_formula(text), table)
    design = build_design(formula, Variables(table))
    ones = {"(Intercept)": np.ones(len(table))} if formula.intercept else {}
    return ones | dict(zip(design.names, rounded(design.x).T, strict=True))


def formulaic_columns(text):
    matrix = formulaic.model_matrix(text, DATA).rhs
    plain = (n.replace("[T.", "").replace("[", "").replace("]", "") for n in matrix.columns)
    names = [name.replace("Intercept", "(Intercept)") for name in plain]
    return dict(zip(names, matrix.to_numpy(float).T, strict=True))


def by_parts(found):
    return {frozenset(name.split(":")): values for name, values in found.items()}


groups = st.lists(
    st.sampled_from(["x", "z", "f", "g", "log(x)"]), min_size=1, max_size=3, unique=True
)
# With all their margins, as here, R's rule and formulaic's choose the same columns.
crossed = groups.map(" * ".join) | groups.filter(lambda g: len(g) > 1).map(
    lambda names: f"({' + '.join(names)})**2"
)


@given(st.lists(crossed, min_size=1, max_size=3).map(" + ".join))
def test_coding_agrees_with_formulaic(right):
    ours, theirs = by_parts(columns(f"y ~ {right}")), by_parts(formulaic_columns(f"y ~ {right}"))
    assert ours.keys() == theirs.keys()
    for name, values in ours.items():
        np.testing.assert_allclose(values, theirs[name], rtol=1e-14)


@pytest.mark.parametrize(
    "right",
    [
        "0 + f + g",
        "f / x",
        "f + f:g",
        "x:f",
        "0 + f:g",
        "f * g - 1",
        "poly(x, 3)",
        "f:g",
        "x + f:g",
        "x + x:f:g",
        "x:f + x:g",
    ],
)
def test_other_formulas_span_what_formulaic_spans(right):
    ours, theirs = (
        np.array(list(c(f"y ~ {right}").values())) for c in (columns, formulaic_columns)
    )
    assert np.linalg.matrix_rank(np.vstack([ours, theirs])) == len(ours) == len(theirs)


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("x:z + z + x", "(Intercept) z x x:z"),
        ("f * g", "(Intercept) fb fc gv fb:gv fc:gv"),
        ("g:f + f + g - 1", "fa fb fc gv gv:fb gv:fc"),
        ("f:g", "(Intercept) fa:gu fb:gu fc:gu fa:gv fb:gv"),
        ("x + x:f", "(Intercept) x x:fb x:fc"),
        (". - f - g", "(Intercept) x z"),
        ("-1 + x", "x"),
        ("0 + x + 1", "(Intercept) x"),
        ("x * z - x:z", "(Intercept) x z"),
        ("g + x %in% g", "(Intercept) gv gu:x gv:x"),
        ("I(x**2) + I(x^2)", "(Intercept) I(x^2)"),
        ("C(g)", "(Intercept) C(g)v"),
    ],
)
def test_names_and_order_are_those_of_r(right, names):
    assert list(columns(f"y ~ {right}")) == names.split()


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("I(-x^2)", -(DATA.x**2)),
        ("I(2^-x)", 2**-DATA.x),
        ("I(x - z - 1)", DATA.x - DATA.z - 1),
        ("I(x / z * 2)", DATA.x / DATA.z * 2),
        ("log(x, base = 2)", np.log2(DATA.x)),
        ("scale(x)", (DATA.x - DATA.x.mean()) / DATA.x.std()),
        ("I((x > 2) * (x - 2))", np.maximum(DATA.x - 2, 0)),
        ("pmax(x - 2, 0)", np.maximum(DATA.x - 2, 0)),
        ("I(f == 'b')", DATA.f == "b"),
    ],
)
def test_arithmetic(term, expected):
    np.testing.assert_allclose(list(columns(f"y ~ {term}").values())[1], expected, rtol=1e-12)


def test_orthogonal_polynomials_are_orthonormal():
    x = np.array(list(columns("y ~ 0 + poly(x, 3)").values()))
    np.testing.assert_allclose(x @ x.T, np.eye(3), atol=1e-13)


def test_levels_and_backticks():
    data = {"my y": [1, 2, 4, 3, 7, 9], "dose (mg)": [10, 10, 2, 2, 5, 5], "g": list("abcabc")}
    assert derive.fit("`my y` ~ factor(`dose (mg)`)", data).terms[1:] == [
        "factor(`dose (mg)`)5",
        "factor(`dose (mg)`)10",
    ]
    assert derive.fit("`my y` ~ g", data, levels={"g": ["c", "b", "a"]}).terms[1:] == ["gb", "ga"]
    assert derive.fit("`my y` ~ g", data, levels=["b", "c", "a"]).terms[1:] == ["gc", "ga"]
    releveled = derive.fit("`my y` ~ relevel(g, ref = 'b')", data)
    assert releveled.coef[0] == pytest.approx(4.5)


def test_a_high_power_keeps_its_digits():
    x = [Fraction(k, 7) + 50 for k in range(12)]
    x = [Fraction(float(value)) for value in x]
    y = [Fraction((-1) ** k * k) for k in range(12)]
    rows = [
        [sum(v ** (i + j) for v in x) for j in range(7)]
        + [sum(w * v**i for v, w in zip(x, y, strict=True))]
        for i in range(7)
    ]
    for i in range(7):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for k in set(range(7)) - {i}:
            rows[k] = [a - rows[k][i] * b for a, b in zip(rows[k], rows[i], strict=True)]
    data = {"x": list(map(float, x)), "y": list(map(float, y))}
    fit = derive.fit("y ~ poly(x, 6, raw = TRUE)", data)
    np.testing.assert_allclose(fit.coef, [float(row[-1]) for row in rows], rtol=1e-12)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + x^2", r"write I\(x\^2\)"),
        ("y ~ 2*x", r"write I\(2 \* x\)"),
        ("y ~ x + 2", "not a term"),
        ("y ~ (x + z", "brackets"),
        ("y ~ x +", "ends too soon"),
        ("y ~ my x", "no column my x"),
        ("y ~ x z", "an operator missing"),
        ("y = a x", r"a\*x"),
        ("y ~ week 2", "backticks"),
        ('y ~ "x"', "backticks, not quotes"),
        ("y ~ x:offset(z)", "a term of its own"),
        ("y ~ xx", "Did you mean x"),
        ("y ~ x - zz", "no column zz"),
        ("y ~ lg(x)", "Did you mean log"),
        ("y ~ log(z)", r"log\(z\) has no finite value in row \d+ of the table, where z = -"),
        ("y ~ log(f)", "must hold numbers"),
        ("y ~ y + x", "both sides"),
        ("f ~ x", "multinomial"),
        ("y", "needs a ~"),
        ("y = x + z", "written with ~"),
        ("y ~ __import__('os')", "no function"),
        ("y ~ " + "(" * 500 + "x" + ")" * 500, "nested"),
        ("y ~ " + " * ".join(f"I(x^{k})" for k in range(30)), "limit"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(formula, message):
    with pytest.raises(derive.DeriveError, match=message):
        derive.fit(formula, DATA)


def test_an_offset_has_a_coefficient_of_one():
    fit = derive.fit("y ~ x + offset(z - x) + offset(log(x))", DATA)
    slope, height = np.polyfit(DATA.x, DATA.y - (DATA.z - DATA.x) - np.log(DATA.x), 1)
    assert fit.coef == pytest.approx([height, slope])
    assert derive.fit(fit.formula, DATA).coef == pytest.approx(fit.coef)
    with pytest.raises(derive.ModelError, match="only for least squares"):
        derive.fit("g ~ x + offset(z)", DATA, family="logistic")


def test_a_dot_or_an_underscore_stands_for_a_space():
    data = {"Exam score": DATA.y, "Study hours": DATA.x}
    assert derive.fit("Exam.score ~ study_hours", data).r2 == derive.fit("y ~ x", DATA).r2


def test_the_table_may_come_first():
    assert derive.fit(DATA, "y ~ x").r2 == derive.fit("y ~ x", DATA).r2


MARKS = {
    "Exam score": [52, 61, "absent", 70, 77, 90],
    "Study hours (h)": [1, 3, 4, 5, 8, -99],
    "Group [term]": ["a", "b", "a", "b", "a", "a"],
}


def test_columns_are_named_with_their_spaces_and_without_their_units():
    fit = derive.fit("Exam score ~ Study hours", MARKS, missing=["Absent", -99])
    slope, intercept = np.polyfit([1, 3, 5, 8], [52, 61, 70, 77], 1)
    assert fit.coef == pytest.approx([intercept, slope])
    assert "Read as missing: Absent, -99" in str(fit)


def test_levels_reach_a_column_under_either_of_its_names():
    fit = derive.fit("`Study hours` ~ Group", MARKS, levels={"Group [term]": ["b", "a"]})
    assert fit.terms == ["(Intercept)", "Groupa"]


def test_a_name_that_two_units_share_is_neither_column():
    table = {"y": [1, 2, 4], "w (before)": [1, 2, 3], "w (after)": [3, 1, 2]}
    with pytest.raises(derive.DeriveError, match="no column w in"):
        derive.fit("y ~ w", table)

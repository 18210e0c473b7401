"""Whatever a reader is given, it answers or raises one of our own errors."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import derive
from derive.contexts.reading import read_claim
from derive.core.budget import Budget
from derive.core.errors import DeriveError
from derive.data.reading import read_table
from derive.methods.least_squares.reading import read_model
from derive.methods.sample_reading import read_sample_model
from derive.notation.printer import latex, pretty
from derive.prove.verdicts import judge
from numeric.errors import NumericError
from tests.fuzz.texts import MATHS, cases, spoilt

CLAIMS = [
    r"\sum_{i=1}^n (x_i - \bar x)^2 = \sum x_i^2 - n \bar x^2",
    r"Var(\hat\beta) = \sigma^2 (X'X)^{-1}",
    r"\frac{\partial}{\partial a} \log(a^2 + b) \le \int_0^1 \sqrt{x} dx",
    r"\det \begin{pmatrix} a & b \\ c & d \end{pmatrix} = a d - b c",
    r"E[X Y] = Cov(X, Y) + E[X] E[Y]",
    r"\gamma_k = \phi^{|k|} \gamma_0",
    r"x_1 + \dots + x_n = \sum_{j \ne i} x_j + x_i",
    "b1 = sum((x_i - xbar) y_i)/Sxx = 0.25",
    r"[A^{-1}]_{jj} \ge tr(diag(v) A)",
]
LETS = ["k_i = (x_i - xbar)/Sxx", "Q(a, b) = (a - b)^2", "s^2 = u - 1", "A = X'X + I", "b = 2y"]
ASSUMPTIONS = [
    "X, Y, Z independent",
    "x_i ~ N(mu, sigma^2)",
    "A is n by p",
    "A is diagonal and positive definite",
    r"Var(\epsilon) = \Sigma",
    r"y = X\beta + Z\gamma + \epsilon",
    r"E[\epsilon_i^2] = \sigma_i^2",
    "Y = a + b X",
    "0 < a < 1",
    "Cov(x_i, y_i) = 0",
]
SQUARES = ["y_i = a + b x_i", r"y = X \beta + \epsilon", r"\log y_i = a e^{b x_i}", "y_{ij} = m_i"]
DENSITIES = [
    r"x_i ~ Poisson(\lambda)",
    r"y_i ~ N(a + b x_i, \sigma^2)",
    r"f(x) = \theta e^{-\theta x}, x > 0",
    "p(x) = p^x (1 - p)^{1 - x}, x = 0, 1",
]
FORMULAS = ["y ~ x + g", "log(y) ~ poly(x, 2) + I(x^2):C(g) - 1", "y ~ (x + z)^2", "y ~ `x`*g + ."]
FORMULA_PIECES = [*"yxzg~+-*/:^(),.`'=012IC| ", "1e400", "log", "sqrt", "poly", "cbind"]
COLUMNS = {
    "y": [1.0, 3, 2, 5, 4, 7, 9, 8],
    "x": [0.0, 1, 2, 3, 5, 6, 8, 9],
    "z": [2.0, -1, 0, 4, 1, 1, 3, 7],
    "g": list("aabbabab"),
}
DOCUMENTS = {
    "notes.tex": "\\newcommand{\\m}[1]{\\bar{#1}}\\begin{document}Let $c = 2a$. Then % so\n"
    "\\begin{align}(a + c)^2 &= 9a^2 \\\\ &= 3a \\cdot 3a\\end{align}and \\(\\m x = 1\\).\n",
    "notes.md": "---\ntitle: a\n---\n# One\nIf $a > 0$ then\n$$\\sqrt{a^2} = a$$\n```r\nx$y\n```\n",
    "notes.ipynb": '{"cells": [{"cell_type": "markdown", "source": ["$a + a = 2a$"]}]}',
}
DOCUMENT_PIECES = [
    *MATHS,
    "#1",
    "\\def",
    "\\input",
    "\\begin",
    "$$",
    "```",
    '"',
    ":",
    "null",
    "<!--",
]
TABLES = ["x,y\n1,2.5\n2,NA\n3,4\n", 'x;y\r\n1;"2,5"\r\n2;3\r\n', "# a\nx\ty\n1\t5%\nTotal\t$6\n"]
TABLE_PIECES = [*",;\t\n\r\"' .-%$(\0\ufeffé", "1e999", "x", "NA", "2020-01-01", "1,000", "sep="]


@cases(120)
@given(spoilt(CLAIMS, MATHS))
def test_a_claim_gets_a_verdict_that_can_be_printed(text):
    with suppress(DeriveError):
        claim = read_claim(text)
        assert latex(claim.links)
        assert pretty(claim.links)
        assert judge(claim, budget=Budget(0.1)).outcome in ("proved", "refuted", "undecided")


@cases(60)
@given(
    st.sampled_from(CLAIMS),
    st.lists(spoilt(LETS, MATHS), max_size=1),
    st.lists(st.sampled_from(ASSUMPTIONS) | spoilt(ASSUMPTIONS, MATHS), max_size=2),
)
def test_definitions_and_assumptions(text, let, assume):
    with suppress(DeriveError):
        assert judge(read_claim(text, let=let, assume=assume), budget=Budget(0.1)).outcome


@cases(60)
@given(spoilt(SQUARES, MATHS))
def test_a_model_for_least_squares(text):
    with suppress(DeriveError):
        assert read_model(text).context


@cases(30)
@given(spoilt(DENSITIES, MATHS))
def test_a_model_for_maximum_likelihood(text):
    with suppress(DeriveError):
        assert read_sample_model(text).context


@cases(60)
@given(spoilt(FORMULAS, FORMULA_PIECES))
def test_an_r_formula(text):
    with suppress(DeriveError, NumericError):
        assert str(derive.fit(text, COLUMNS))


@pytest.mark.parametrize("name", DOCUMENTS)
@cases(20)
@given(data=st.data())
def test_a_document(name, tmp_path, data):
    path = tmp_path / name
    path.write_text(data.draw(spoilt([DOCUMENTS[name]], DOCUMENT_PIECES)), encoding="utf-8")
    with suppress(DeriveError):
        assert str(derive.check(path))


@cases(80)
@given(
    content=spoilt(TABLES, TABLE_PIECES).map(str.encode) | st.binary(max_size=30),
    suffix=st.sampled_from(["csv", "txt", "tsv", "xlsx"]),
)
def test_a_table(tmp_path, content, suffix):
    path = tmp_path / f"table.{suffix}"
    path.write_bytes(content)
    with suppress(DeriveError, NumericError):
        assert len(read_table(path, ["x", "y"]))
        assert str(derive.fit("y ~ x", path))

"""The algebra alone, with no evaluator behind it to catch a mistake."""

import pytest

from derive.algebra.calculus import differentiate
from derive.algebra.deciding import conditions_for
from derive.contexts.reading import read_claim
from derive.core.budget import Budget
from derive.core.context import Context
from derive.core.errors import OutOfReachError
from derive.notation.printer import pretty
from derive.notation.reader import read_expression
from derive.prove.prover import Proof

TRUE = [
    (r"0 \le h_{ii} \le 1", {"context": "simple"}),
    (r"h_{ii} \ge 1/n", {"context": "simple"}),
    (r"0 \le h_{ii} \le 1", {"context": "multiple"}),
    (r"SSE \le SST", {"context": "multiple"}),
    (r"0 \le R^2 \le 1", {"context": "multiple"}),
    (r"-1 \le r \le 1", {}),
    (r"|r| \le 1", {}),
    (r"F = \frac{R^2/(p-1)}{(1-R^2)/(n-p)}", {"context": "multiple"}),
    (r"E[\|\hat\beta-\beta\|^2] = \sigma^2 tr((X'X)^{-1})", {}),
    (r"\|y - Xc\|^2 + \lambda \|c\|^2 = y'y - 2c'X'y + c'(X'X + \lambda I)c", {}),
    (r"y'W X \beta = \beta' X' W y", {"assume": ["W symmetric"]}),
    ("x = exp(a/2)", {"assume": ["log(x) = a/2"]}),
    (r"\sum_{i=1}^n \sum_{j=1}^{i-1} (x_i - x_j)^2 = n S_{xx}", {}),
    (r"\sum_{i=2}^n (x_i - x_{i-1}) = x_n - x_1", {}),
    (
        r"\sum_{i=2}^n (x_i - x_{i-1})^2 = 2\sum x_i^2 - x_1^2 - x_n^2 - 2\sum_{i=2}^n x_i x_{i-1}",
        {},
    ),
    (r"\sum_{i=1}^n i^2 = n(n+1)(2n+1)/6", {}),
    (r"\sum_{j=0}^{h-1} \phi^{2j} = (1-\phi^{2h})/(1-\phi^2)", {"context": "ar1"}),
    (r"\sum_{j=0}^{\infty} \phi^{2j} = 1/(1-\phi^2)", {"context": "ar1"}),
    (r"\sum_i \sum_j |x_i - y_j| = \sum_j \sum_i |x_i - y_j|", {}),
    (r"\sum_i x_i x_i' = X'X", {"context": "multiple"}),
    (r"\sum h_{ii} = p", {"context": "multiple"}),
    (r"\sum_j h_{ij}^2 = h_{ii}", {"context": "multiple"}),
    (r"\sum_j h_{ij} = 1", {"context": "multiple"}),
    (r"Var(e_i) = \sigma^2(1-h_{ii})", {"context": "multiple"}),
    (r"Cov(e_i, e_j) = -\sigma^2 h_{ij}", {"context": "multiple", "assume": [r"i \ne j"]}),
    (r"Cov(\hat\beta, e) = 0", {"context": "multiple"}),
    (r"Var(SSE) = 2(n-p)\sigma^4", {"context": "multiple", "assume": ["normal"]}),
    (r"Var(SSE) = 2(n-2)\sigma^4", {"context": "simple", "assume": ["normal"]}),
    ("(A + U C V)^{-1} = A^{-1} - A^{-1} U (C^{-1} + V A^{-1} U)^{-1} V A^{-1}", {}),
    ("x_i'(X'X - x_i x_i')^{-1}x_i = h_{ii}/(1-h_{ii})", {"context": "multiple"}),
    (r"\det(X'X + u u') = \det(X'X)(1 + u'(X'X)^{-1}u)", {}),
    (r"\frac{\partial^2 \ell}{\partial \beta \partial \beta'} = -X'WX", {"context": "logistic"}),
    ("Var(X'(y-p)) = X'WX", {"context": "logistic"}),
    (r"\sum w_i^2 \ge 1/n", {"assume": [r"\sum w_i = 1"]}),
    (r"Cov(X,Y)^2 \le Var(X) Var(Y)", {}),
    (r"E[X^2] \ge E[X]^2", {}),
    (r"(\sum x_i y_i)^2 \le \sum x_i^2 \sum y_i^2", {}),
    (r"\sum (x_i - a)^2 \ge \sum (x_i - \bar x)^2", {}),
    (r"(a+b)/2 \ge \sqrt{ab}", {"assume": ["a>0", "b>0"]}),
    (r"(y - X c)'(y - X c) \ge e'e", {"context": "multiple"}),
    ("Var(X+Y) = Var(X) + Var(Y)", {"assume": ["X, Y independent"]}),
    ("Var(X+Y) = Var(X) + Var(Y)", {"assume": ["Cov(X,Y) = 0"]}),
    (r"Var(\sum a_i X_i) = \sum_i \sum_j a_i a_j Cov(X_i, X_j)", {}),
    (r"Var(\hat\beta) = (X'X)^{-1}X'\Sigma X(X'X)^{-1}", {"assume": [r"Cov(\epsilon) = \Sigma"]}),
    (
        r"Var(b_1) = \sum (x_i-\bar x)^2 \sigma_i^2 / S_{xx}^2",
        {"assume": [r"Var(\epsilon_i) = \sigma_i^2"]},
    ),
    (r"\sum d_i^2 = \sum d_i", {"assume": ["d_i^2 = d_i"]}),
    (
        r"\begin{pmatrix} a & b \\ c & d\end{pmatrix}^{-1} = "
        r"\frac{1}{ad-bc}\begin{pmatrix} d & -b \\ -c & a\end{pmatrix}",
        {},
    ),
    (r"r\sqrt{n-2}/\sqrt{1-r^2} = b_1/\sqrt{MSE/S_{xx}}", {}),
    (
        r"\gamma_k = \phi_1\gamma_{k-1} + \phi_2\gamma_{k-2}",
        {"context": "ar2", "assume": [r"k \ge 1"]},
    ),
    (r"E[x_t \epsilon_t] = \sigma^2", {"context": "ar"}),
    (r"\frac{\partial}{\partial A}\log\det A = (A^{-1})'", {}),
    (r"\frac{\partial}{\partial A} tr(AB) = B'", {}),
    ("tr(AB) = tr(BA)", {}),
    (
        r"\sum_{j=0}^{h-1}\phi^j (x_{t+h-j}-\phi x_{t+h-j-1}) = x_{t+h}-\phi^h x_t",
        {"context": "ar1", "assume": [r"h \ge 1"]},
    ),
    (r"\gamma_2 = \sum_{j=1}^p \phi_j \gamma_{2-j}", {"context": "ar"}),
    (r"y'W X \beta = \beta' X' W y", {"assume": ["W positive definite"]}),
]
FALSE = [
    (r"\sqrt{x^2} = x", {}),
    (r"\sqrt{a}\sqrt{b} = -\sqrt{ab}", {}),
    ("(x^2)^{1/2} = x", {}),
    ("(x^2)^{k} = x^{2k} + 1", {}),
    ("(x^a)^b = x^{a+b}", {}),
    (r"\sum_{i=1}^n x_i \ge 0", {}),
    (r"\sum_{i=1}^n x_i^2 > 0", {}),
    ("S_{xx} > 0", {"context": "sample"}),
    ("n > 1", {}),
    ("h_{ii} < 1", {"context": "simple"}),
    ("(AB)' = A'B'", {}),
    ("(A+B)^2 = A^2 + 2AB + B^2", {}),
    (r"\det(A+B) = \det A + \det B", {}),
    ("E[XY] = E[X]E[Y]", {}),
    ("Var(X) > 0", {}),
    (r"X'X \ge I", {}),
    ("x_i = x_j", {}),
    ("Cov(x_i, x_j) = 0", {"context": "sample"}),
    (r"\frac{dy}{dx} = 0", {}),
    (r"\sum_{i=1}^{m} x_i = \sum_{i=1}^n x_i", {}),
    (r"E[1/x_i] = 1/\mu", {}),
    (r"\gamma_k = \phi^k\gamma_0", {"context": "ar1"}),
    ("2 X'WX = X'WX", {"assume": ["W positive definite"], "context": "multiple"}),
]


def conditions(text, given):
    claim = read_claim(text, **given)
    found = [conditions_for(link, claim.context, Budget(10)) for link in claim.links]
    return {pretty(fact.relation) for facts in found for fact in facts}


@pytest.mark.parametrize(("text", "given"), TRUE)
def test_a_true_claim_follows_without_assuming_itself(text, given):
    assert pretty(read_claim(text, **given).links[0]) not in conditions(text, given)


@pytest.mark.parametrize(("text", "given"), FALSE)
def test_a_false_claim_does_not_follow(text, given):
    with pytest.raises(OutOfReachError):
        conditions(text, given)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a/a = 1", {"a ≠ 0"}),
        (r"\log(ab) = \log a + \log b", {"ab > 0", "a > 0", "b > 0"}),
        (r"\sum (x_i - \bar x) = 0", set()),
        ("SST = SSR + SSE", {"S_xx > 0"}),
        ("E[MSE] = sigma^2", {"S_xx > 0", "n > 2"}),
        (r"\sum_{j=0}^{n-1} a^j (1 - a) = 1 - a^n", {"a ≠ 1"}),
    ],
)
def test_the_conditions_are_those_that_the_proof_needs(text, expected):
    assert conditions(text, {}) == expected


def test_a_formula_that_never_has_a_value_is_not_proved():
    with pytest.raises(OutOfReachError, match=r"cannot hold|zero"):
        conditions(r"\frac{0}{\sum (x_i - \bar x)} = 0", {})


def test_repeated_derivatives_stop_before_they_explode():
    x, slope = read_expression("x"), read_expression("x^x")
    with pytest.raises(OutOfReachError, match="large"):
        for _ in range(12):
            slope = differentiate(slope, x, Context())


def test_only_the_prover_makes_a_proof():
    with pytest.raises(TypeError):
        Proof(read_claim("1 = 2").links[0], (), True)

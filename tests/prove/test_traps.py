"""Claims that are easily misread or misjudged."""

import pytest

import derive
from derive.core.errors import NotationError


def case(claim, **given):
    return pytest.param(claim, given, id=claim)


OMITTED = r"y = X\beta + Z\gamma + \epsilon"
PROBIT = r"p_i = \Phi(\beta_0 + \beta_1 x_i)"
SCORE = r"\frac{\partial \ell}{\partial \beta_0} = \sum (y_i - p_i)"
TRUE = [
    case("Z'(v - Z(Z'Z)^{-1}Z'v) = 0"),
    case(r"E[\hat\beta] = \beta + (X'X)^{-1}X'Z\gamma", assume=OMITTED),
    case(r"E[\epsilon] = 0", assume=OMITTED),
    case("Var(Y) = b^2 Var(X)", assume="Y = a + b X"),
    case(r"Var(\hat y) = H \Omega H", assume=r"E[\epsilon \epsilon'] = \Omega"),
    case("E[x_t] = 0", assume=r"x_t = \phi x_{t-1} + \epsilon_t"),
    case(r"\gamma_0 = \tau^2/(1 - \phi^2)", assume=r"Var(\epsilon_t) = \tau^2"),
    case("SSE = S_{yy} - b_1 S_{xy}", let="b_1 = S_{xy}/S_{xx}"),
    case("R^2 = 1 - ESS/SST", let=r"ESS = \sum e_i^2"),
    case(SCORE, let=r"p_i = 1/(1 + e^{-\beta_0 - \beta_1 x_i})"),
    case(r"Var(y_0 - \hat y_0) = \sigma^2\{1 + 1/n + (x_0 - \bar x)^2/S_{xx}\}"),
    case(r"s^2\{b_0\} = s^2\{1/n + \bar x^2/S_{xx}\}"),
    case(r"Var(e) = \sigma^2\{I - H\}"),
    case(r"Cov(\mathbf e, \hat{\mathbf y}) = \mathbf O"),
    case(r"s_{y \cdot x}^2 = SSE/(n - 2)"),
    case(r"\ln e = 1"),
    case("E[c] = c"),
    case(r"E[\mu] = \mu"),
    case(r"\sqrt{\sigma_1^2/n} = \sigma_1/\sqrt n"),
    case(r"\rho^2 \le 1"),
    case(r"\frac{n_1 n_2}{n_1 + n_2} \le n_1"),
    case("(-1)^{2k} = 1"),
    case(r"\nabla_\mu (x - \mu)'\Sigma^{-1}(x - \mu) = -2\Sigma^{-1}(x - \mu)"),
    case("Var(X + Y) = 2 Var(X)", assume="X, Y iid"),
    case("E[X] = E[Y]", assume="iid"),
    case("E[XYZ] = E[X] E[Y] E[Z]", assume="X, Y, Z independent"),
    case(r"Var(\sum X_i) = \sum Var(X_i)", assume="independent"),
    case(
        r"Var(\sum X_i) = n\sigma^2",
        context="general",
        assume=[r"Var(X_i) = \sigma^2", "X_i uncorrelated"],
    ),
    case(r"\sum_{k=1}^n q = n(n + 1)(2n + 1)/6", let="q = k^2"),
    case(r"\int_0^1 q \, dx = 1/3", let="q = x^2"),
    case(r"\prod_{i=1}^{2m+1} c = c^{2m+1}"),
    case("W D = D W", assume=["W is diagonal", "D diagonal"]),
    case(r"\rho^2 \le 1", context="sample"),
    case(r"x_{(1)} \le \bar x \le \max_i x_i"),
    case(r"x_{(1)} \le x_i \le x_{(n)}"),
    case(r"1 - 1/x \le \log x \le x - 1"),
    case(r"e^{-x} \ge 1 - x"),
    case(r"0 < \Phi(z) < 1"),
    case(r"\sum y_i^2 = n \bar y", context="logistic"),
    case(r"x_{t+2} = \phi^2 x_t + \phi \epsilon_{t+1} + \epsilon_{t+2}", context="ar1"),
    case("E[AX] = A E[X]"),
    case("E[(X - x)^2] = Var(X) + (E[X] - x)^2"),
    case(r"\mu_3 = E[X^3] - 3\mu E[X^2] + 2\mu^3"),
    case(r"\sigma_{\bar x}^2 = \sigma^2/n"),
    case(r"a \ge 0", assume="a non-negative"),
    case(r"x'Ax \le 0", assume="A negative definite"),
    case("A B B = A'B", assume="A is symmetric and B is idempotent"),
    case("Cov(X, Y) = 0", assume="X is independent of Y"),
    case("Var(X) = 4", assume=["E[X] = 2", r"X ~ Exponential(\lambda)"]),
    case(r"Var(\bar x) = \frac1n (\gamma_0 + 2\sum_{k=1}^{n-1} (1 - k/n)\gamma_k)"),
    case(r"Var(\sum x_i) = \sum Var(x_i) + 2\sum_{i<j} Cov(x_i, x_j)", context="ar1"),
    case(r"Var(\sum_{t=1}^n w_t x_t) = \sum_{s=1}^n \sum_{t=1}^n w_s w_t \gamma(s - t)"),
    case(r"\sum_i \sum_j 1/(n - i + j) = n + \sum_{k=1}^{n-1} (n - k)/(n + k)"),
    case(r"\sum_{k=1}^n k a^k = a(1 - (n + 1)a^n + n a^{n+1})/(1 - a)^2"),
    case(r"\sum_{k=0}^\infty k^2/2^k = 6"),
    case(r"-1 \le \rho_k \le 1"),
    case(r"E[Y_i \mid X_i = x_i] = \beta_0 + \beta_1 x_i"),
    case(r"\exp(\log((1 + a)/(1 - a))) = (1 + a)/(1 - a)"),
    case("p/(1 - p) = e^t", assume=r"\log(p/(1 - p)) = t"),
]
FALSE = [
    case("Z(Z'Z)^{-1}Z' = I"),
    case(r"E[(X'X + kI)^{-1}X'y] - \beta = k(X'X + kI)^{-1}\beta"),
    case("Var(Y) = b Var(X)", assume="Y = a + b X"),
    case(r"E[\hat\beta] = \beta", assume=OMITTED),
    case(r"E[b_1] = \beta_1", assume=r"\beta_0 + \beta_1 x_i^2 + \epsilon_i = y_i"),
    case(r"Var(b_1) = \sigma^2/S_{xx}", assume=r"E[\epsilon_i^2] = \sigma_i^2"),
    case(r"Var(\sum_{i=1}^N x_i) = E[N] \sigma^2"),
    case("B = B'", assume="A symmetric and B idempotent"),
    case("b > 0", assume="a positive, b nonzero"),
    case(r"Var(X + \eta) = Var(X)"),
    case("E[XY] = Y E[X]"),
    case(r"E[X\epsilon] = \epsilon E[X]"),
    case(r"\prod_{i=1}^{n/2} (-1) = 1"),
    case("Var(X_1 + X_2) = Var(X_1) + Var(X_2)"),
    case(r"Var(\sum X_i) = \sum Var(X_i)"),
    case("Cov(X, w) = 0"),
    case("x'y = y x'"),
    case(r"\sum_{k=1}^n q = n q", let="q = k^2"),
    case(r"R^2 \ge 0", let=r"R^2 = 1 - \sum (y_i - x_i)^2/S_{yy}"),
    case("W A = A W", assume="W is diagonal"),
]
# Out of reach, or not what the author meant. Neither verdict would be right.
OPEN = [
    case(r"s = \sqrt{(n \bar x^2 - \sum x_i^2)/(n - 1)}"),
    case("e^{1000} + 0.5 - e^{1000} = 0.5"),
    case(r"\sum_{i=1}^n \frac{i - 1}{i - 1} = n"),
    case(r"\int_0^1 q e^x dx = \int_0^1 q e^t dt", let="q = x^2"),
    case(r"E[\int_0^X e^t dt] = \int_0^X e^t dt"),
    case("f(2) = 4", assume="f(x) = x^2"),
    case(r"\frac{d}{dx} (x y) = 3x^2", assume="y = x^2"),
    case(r"\frac{\partial y_i}{\partial x_i} = \beta_1", context="simple"),
    case(r"r_{xy \cdot z} = r_{x \cdot yz}"),
    case("E[X^3] = E[Y^3]", assume="X, Y iid"),
    case("E[X] = 1", assume=["X ~ N(0, 1)", "E[X] = 1"]),
    case("Var(X - Y) = -2", assume=["Var(X) = 1", "Var(Y) = 1", "Cov(X, Y) = 2"]),
    case(r"Var(\bar x) = 2/n", assume=["Var(x_i) = 1", "Var(x_i) = 2"]),
    case(r"\mu_y = a + b\mu", let="y_i = a + b x_i"),
    case(r"Var(\hat p) = p(1 - p)/n"),
    case(r"Var(\bar x - \bar y) = \sigma^2(1/n + 1/m)"),
    case(r"\Delta x_t = x_t - x_{t-1}"),
    case(r"(1 - \phi B) x_t = \epsilon_t"),
    case(r"Var(x_t - \phi x_{t-1}) = Var(a_t)"),
    case(r"z_{\alpha/2} = -z_{1-\alpha/2}"),
    case("t_{n-2}^2 = F_{1,n-2}"),
    case("E[e^X] = e - 1", assume="X ~ Uniform(0, 1)"),
]
REFUSED = [
    case("d/dx(" * 12 + "x^x" + ")" * 12 + " = 1"),
    case("E[" + "f(" * 20 + "X" + ")" * 20 + "] = 1", let=r"f(t) = \sin t + \cos t + t"),
    case("a_{150} = 1", let=[f"a_{{{k + 1}}} = a_{{{k}}} + 1" for k in range(150)]),
    case(r"\sum e_i = 0", let="b_0 = 0"),
    case("R^2 = r^2", let=r"TSS = \sum y_i^2"),
    case(SCORE, let=PROBIT),
    case(r"\gamma_1 = \phi \gamma_0", let=r"x_t = \epsilon_t + \phi \epsilon_{t-1}"),
    case("E[x_t] = 0", assume=r"x_t = c + \phi x_{t-1} + \epsilon_t"),
    case(r"E[b_1] = \beta_1", assume=r"Cov(x_i, \epsilon_i) = c"),
    case(r"Var(\hat\beta) = \sigma^2 (X'X)^{-1}", assume=r"Var(e) = \Omega"),
    case(r"Var(b_1) = \sigma^2/S_{xx}", assume="X random"),
    case(r"\sum x_i^2 = \sum (X_i - \bar X)^2"),
    case(r"Cov(x_t, y_t) = \gamma_0"),
    case(r"Cov(u_t, w_t) = \sigma^2", context="ar1"),
    case("E[YZ] = E[Y] E[Z]", assume="X is independent of Y and Z"),
    case("Cov(Y, Z) = 0", assume=r"X \perp Y, Z"),
    case("A'A = I", assume="A and B are orthogonal"),
    case("A = A'", assume="A not symmetric"),
    case("E[x_j] = j", assume="x_1 ~ N(1, 1)"),
    case("E[X] = 1", assume=["X ~ N(0, 1)", "X ~ N(1, 1)"]),
    case("a = 2", let=["a = 1", "a = 2"]),
    case(r"Var(\epsilon_i + v_i) = \sigma^2", context="simple"),
    case("tr(diag(A)) = tr(A)"),
    case(r"Cov(\hat\beta_1, \tilde\beta_1) = 0"),
    case(r"Cov(\bar x, \bar z) = 0"),
    case("Cov(y_i, u_i) = 0", context="simple"),
    case(
        "E[XYZ] = E[X] E[Y] E[Z]",
        assume=["X, Y independent", "Y, Z independent", "X, Z independent"],
    ),
    case(r"E[b_1] = \beta_1", assume=r"E[\epsilon_i] = c x_i"),
    case(r"Var(\bar x) = \sigma^2/n", assume=["Cov(x_i, x_j) = c", r"i \ne j"]),
    case(r"E[b_1] = \beta_1", let=r"y_i = \beta_0 + \beta_1 x_i + \beta_2 z_i + u_i"),
    case("a_{1j} = a_{j1}"),
    case(r"\Phi^{-1}(1/2) = 0"),
    case("3!! = 720"),
    case(r"\langle x \rangle = x"),
]


@pytest.mark.parametrize(("claim", "given"), TRUE)
def test_a_true_claim_is_proved(claim, given):
    assert derive.verify(claim, **given).verdict == "proved"


@pytest.mark.parametrize(("claim", "given"), FALSE)
def test_a_false_claim_is_refuted(claim, given):
    assert derive.verify(claim, **given).verdict == "refuted"


@pytest.mark.parametrize(("claim", "given"), OPEN)
def test_a_doubtful_claim_is_undecided(claim, given):
    assert derive.verify(claim, **given).verdict == "undecided"


@pytest.mark.parametrize(("claim", "given"), REFUSED)
def test_a_claim_that_would_be_misread_is_refused(claim, given):
    with pytest.raises(NotationError):
        derive.verify(claim, **given)


def test_a_proof_that_cancels_series_needs_them_to_converge():
    found = derive.verify(r"\sum_{i=1}^\infty 1/i - \sum_{i=1}^\infty 1/i = 0").to_dict()
    assert [condition.split()[-1] for condition in found["conditions"]] == ["converges"]


def test_what_has_no_bearing_on_the_claim_is_pointed_out():
    found = derive.verify("a = c", let="d = 1", assume=["a = b", "b = c", "z > 0"]).to_dict()
    assert [line for line in found["conventions"] if line.startswith("nothing")] == [
        "nothing in the formula depends on d",
        "nothing in the formula depends on z > 0",
    ]


def test_a_condition_is_stated_once():
    found = derive.verify(r"\rho_1 = \phi_1/(1 - \phi_2)").to_dict()
    assert found["conditions"].count("the series is stationary") == 1


def test_a_forgotten_symmetry_is_pointed_out():
    found = derive.verify(r"\frac{\partial x'Wx}{\partial x} = 2Wx").to_dict()
    assert found["verdict"] == "refuted"
    assert "W symmetric" in found["remarks"][-1]


@pytest.mark.parametrize(
    ("claim", "words"),
    [(r"\log 100 = 2", "base 10"), (r"\frac{\partial x'Ax}{\partial x} = x'(A + A')", "as a row")],
)
def test_another_books_convention_is_pointed_out(claim, words):
    assert words in derive.verify(claim).to_dict()["remarks"][0]


def test_sizes_that_the_reader_made_up_stay_out_of_the_headline():
    assert derive.verify("(AB)' = B'A'").to_dict()["summary"].endswith("all sizes of the matrices")


def test_a_matrix_in_a_counterexample_is_set_as_one(tmp_path):
    derive.verify("AB = BA").save(path := tmp_path / "verdict.html")
    page = path.read_text(encoding="utf-8")
    assert "<mtable" in page
    assert "[[" not in page

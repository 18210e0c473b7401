"""The context in which a claim is read: inferred, extended by `let` and `assume`, and doubted."""

import pytest
import sympy

from derive.contexts.building import without_definitions
from derive.contexts.doubts import unexplained
from derive.contexts.reading import read_claim, read_formula, with_assumption, with_let
from derive.contexts.rivals import rival_claims
from derive.contexts.standard import standard_context
from derive.core.context import JointLaw, RandomVector
from derive.core.errors import NotationError, ShapeError
from derive.core.expr import Name
from derive.notation.printer import pretty
from derive.notation.reader import read_expression


def meaning(text, context):
    return pretty(context.meaning(read_expression(text, context)))


def facts(context):
    return [pretty(fact.relation) for fact in context.facts]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Var(X + Y) = Var(X) + Var(Y)", "general"),
        (r"MSE(\hat\theta) = Var(\hat\theta)", "general"),
        (r"E[X] = \alpha/(\alpha + \beta)", "general"),
        ("sum(x_i - xbar) = 0", "sample"),
        (r"(\sum x)(\sum y) = n \sum xy", "sample"),
        ("r^2 = R^2", "simple"),
        ("SST = SSR + SSE", "simple"),
        (r"X'y = \begin{pmatrix} \sum y_i \\ \sum x_i y_i \end{pmatrix}", "simple"),
        (r"E[SSE] = (n - p)\sigma^2", "multiple"),
        (r"Var(y) = \sigma^2 I", "multiple"),
        ("HX = X", "multiple"),
        (r"\nabla^2 \ell = -X'WX", "logistic"),
        ("logit(p_i) = 0", "logistic"),
        (r"\rho_k = \phi^k", "ar1"),
        (r"\rho(1) = \phi_1/(1 - \phi_2)", "ar2"),
        (r"\gamma_1 = \sum_j \phi_j \gamma_{j-1}", "ar"),
    ],
)
def test_the_context_is_inferred_from_the_names(text, name):
    assert read_claim(text).context.name == name


def test_an_override_flows_into_other_names_and_drops_its_convention():
    context = with_let(standard_context("simple"), r"SSR = \sum e_i^2")
    assert (meaning("SSR", context), meaning("MSR", context)) == ("Σeᵢ²", "SSR")
    assert not any("explained" in line for line in context.conventions)


def test_defining_another_spelling_leaves_the_standard_name_alone():
    context = with_let(standard_context("simple"), "ESS = SSE")
    assert (meaning("ESS", context), meaning("SSR", context)) == ("SSE", "Σ(ŷᵢ − ȳ)²")


def test_a_function_sees_its_argument_through_other_names():
    context = with_let(standard_context("multiple"), r"Q(\beta) = \epsilon'\epsilon")
    assert meaning("Q(b)", context) == "(y − Xβ̂)′(y − Xβ̂)"


@pytest.mark.parametrize(
    ("let", "words"),
    [
        (["a = c + 1", "c = a"], "from itself"),
        (["S_{xx} = b_1"], "from itself"),
        (["c = x_i"], "needs that index"),
        (["i = 1"], "index of a sum"),
        (["a + c = 1"], "one name"),
    ],
)
def test_bad_definitions(let, words):
    with pytest.raises(NotationError, match=words):
        read_claim("a = 1", context="simple", let=let)


def test_a_free_matrix_has_one_shape_in_every_part():
    claim = read_claim("tr(AH) = c", context="multiple", let="c = det(A)", assume="A symmetric")
    assert "A is read as a matrix of size n×n" in claim.readings
    assert (
        claim.context.facts[-1].relation.right.shape == claim.links[0].left.args[0].factors[1].shape
    )


def test_a_claim_that_cannot_conform_is_kept_but_a_formula_is_refused():
    assert pretty(read_claim("X'X = XX'").links) == "X′X = XX′"
    with pytest.raises(ShapeError):
        read_formula("X'X + XX'")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A is symmetric and idempotent", ["A′ = A", "AA = A"]),
        ("A positive definite", ["A > 𝟎"]),
        ("A, B invertible", ["det(A) ≠ 0", "det(B) ≠ 0"]),
        ("0 < a < 1", ["0 < a", "a < 1"]),
        ("w_i positive", ["wᵢ > 0"]),
    ],
)
def test_assumptions_that_are_facts(text, expected):
    assert facts(with_assumption(standard_context("general"), text)) == expected


def test_normality_settles_the_higher_moments():
    context = with_assumption(standard_context("simple"), "normal errors")
    assert (context.laws[0].family, meaning("mu_4", context)) == ("normal", "3(σ²)²")


def test_a_distribution_replaces_the_law():
    context = with_assumption(standard_context("sample"), "x_i ~ Bernoulli(p)")
    assert [law.family for law in context.laws if law.columns == (Name("x"),)] == ["bernoulli"]
    assert (meaning("mu", context), meaning("sigma", context)) == ("p", "√(p(1 − p))")


def test_a_variance_replaces_the_models_own():
    (rows,) = with_assumption(standard_context("simple"), r"Var(\epsilon_i) = \sigma_i^2").laws
    assert [(powers, pretty(moment)) for powers, moment in rows.central] == [((2,), "σᵢ²")]
    assert not rows.identical
    (vector,) = with_assumption(standard_context("multiple"), r"Cov(\epsilon) = \Sigma").laws
    assert isinstance(vector, RandomVector) and pretty(vector.mean) == "Xβ"


@pytest.mark.parametrize(
    ("text", "assume", "groups"),
    [
        ("E[XY] = E[X]E[Y]", None, ["XY"]),
        ("E[XY] = E[X]E[Y]", "independent", ["X", "Y"]),
        ("E[XY] = E[X]E[Y]", r"X \perp Y", ["X", "Y"]),
        ("Var(aX + b) = a^2 Var(X)", None, ["X"]),
        ("Var(x + y) = Var(x)", None, ["xy"]),
        ("E[c] = c", None, []),
        ("E[c^2] = E[c]^2", None, ["c"]),
        ("E[c^2] = E[c]^2", "c constant", []),
        ("Var(x'Z) = x' Var(Z) x", "x constant", ["Z"]),
        ("E[u'v] = E[u]'E[v]", "u, v independent", ["u", "v"]),
        (r"E[c \bar x] = c \mu", None, []),
    ],
)
def test_which_free_names_are_random(text, assume, groups):
    laws = [
        law for law in read_claim(text, assume=assume).context.laws if isinstance(law, JointLaw)
    ]
    assert sorted("".join(sorted(name.base for name in law.variables)) for law in laws) == groups


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("Var(X + Y) = 2", ["X ~ N(0, 1)", "Y ~ N(0, 1)"]),
        ("Cov(X, Z) = 0", ["X, Y independent"]),
        (r"Cov(Z, \bar x) = 0", []),
    ],
)
def test_independence_is_never_assumed_silently(text, assume):
    with pytest.raises(NotationError, match="related"):
        read_claim(text, assume=assume)


@pytest.mark.parametrize(
    ("text", "context", "low", "high"),
    [
        ("x_j = x_{j-1}", "sample", "2", "n"),
        ("x_{j+1} = 0", "sample", "1", "n − 1"),
        (r"E[b_j] = \beta_j", "multiple", "1", "p"),
    ],
)
def test_a_free_index_stays_where_its_subscripts_exist(text, context, low, high):
    ranges = read_claim(text, context=context).context.ranges
    assert [(pretty(r.low), pretty(r.high)) for r in ranges if pretty(r.index) == "j"] == [
        (low, high)
    ]


@pytest.mark.parametrize(
    ("text", "context", "names"),
    [
        ("MSE = SSE/df", "simple", ["df"]),
        (r"E[\tilde\beta] = \beta", "multiple", ["β̃"]),
        ("MX = 0", "multiple", ["M"]),
        ("b = S_{xy}/S_{xx}", "simple", ["b"]),
        (r"\sum_{i=1}^m (x_i - \bar x) = 0", "sample", ["m"]),
        (r"\sum_{i=1}^N (x_i - \bar x) = 0", "sample", []),
        (r"\sum w_i x_i = c \bar x", "sample", []),
        ("AH = HA", "multiple", []),
        ("Var(x'Z) = x'x", "general", []),
        (r"Var(y_0 - \hat y_0) = \sigma^2 t^2", "simple", []),
    ],
)
def test_names_that_the_context_does_not_explain(text, context, names):
    assert list(map(pretty, unexplained(read_claim(text, context=context)))) == names


def test_rivals_change_one_name_and_keep_the_rest():
    rivals = dict(rival_claims(read_claim("R^2 = 1 - SSR/SST")))
    context = rivals["SSR as the residual sum of squares"].context
    assert meaning("SSR", context) == "Σ(yᵢ − ŷᵢ)²"
    assert meaning("R", context) == "√((Σ(ŷᵢ − ȳ)²)/SST)"
    variances = dict(rival_claims(read_claim(r"E[\hat\sigma^2] = 1", context="simple")))
    assert meaning(r"\hat\sigma", variances["σ̂² with divisor n"].context) == "√(SSE/n)"
    ((_, counted),) = rival_claims(read_claim("tr(H) = p + 1"))
    assert pretty(counted.links) == "tr(H) = (p − 1) + 1"


def test_a_context_can_lose_its_definitions():
    context = without_definitions(standard_context("simple"), "epsilon_i")
    assert [pretty(each.head) for each in context.definitions] == ["εᵢ"]
    assert facts(context) == ["σ > 0"]


def test_sympy_objects_get_the_standard_meanings():
    claim = read_claim(sympy.Eq(sympy.Symbol("SST"), sympy.Symbol("RSS")))
    assert (claim.context.name, pretty(claim.links)) == ("simple", "SST = SSE")

"""Unreadable input gets a caret under the place, and nothing else ever goes wrong."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.contexts.doubts import unexplained
from derive.contexts.reading import read_claim
from derive.core.errors import DeriveError, NotationError
from derive.notation.printer import latex, pretty


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        (r"a = \foo b", r"\foo", "not known"),
        ("a = (b + c", "(b", "never closed"),
        ("a = (b]", "]", "partner"),
        ("a = b + * c", "* c", "should come here"),
        ("a = b, c = d", ", c", "one at a time"),
        (r"a = b \quad c = d", r"\quad", "one at a time"),
        (r"a = b \\ c = d", r"\\", "one at a time"),
        (r"a = b \text{ for all } b", r"\text", "prose"),
        ("a = 1 000", "000", "side by side"),
        (r"a = 1 + 3 + \dots + (2n - 1)", "1 + 3", "pattern"),
        (r"a \approx b", r"\approx", "decimal"),
        ("E[Y | X] = X", "X]", "conditioning"),
        (r"a = \int b \, db", r"\int", "limits"),
        (r"a = \|u\|_1", "1", "Euclidean"),
        ("a = b^{(k)}", "{(k)}", "iterate"),
        ("β̂ = ¿", "¿", "no meaning"),
        (r"a = \min_b \sum (y_i - b)^2", r"\min", "only over an index"),
        ("a = cot(2x)", "cot", "cot is not supported"),
        ("a = (x^2)'", "'", "d/dx"),
        (r"a = 2\frac{1}{2}", r"\frac", "before this fraction"),
    ],
)
def test_the_caret_marks_the_fault(text, place, words):
    with pytest.raises(NotationError, match=words) as caught:
        read_claim(text)
    assert text[caught.value.position :].startswith(place)
    column = len(text[: caught.value.position].replace("\u0302", ""))
    assert str(caught.value).splitlines()[1:] == ["  " + text, "  " + " " * column + "^"]


def test_a_claim_with_one_side_points_to_compute():
    with pytest.raises(NotationError, match="compute"):
        read_claim(r"\sum x_i")


@pytest.mark.parametrize(
    "text",
    [
        "a + " * 2000 + "a",
        "(" * 2000 + "a" + ")" * 2000,
        "{" * 2000 + "a" + "}" * 2000,
        r"\hat" * 1000 + " a",
        "-" * 4000 + "a",
        "a" + "'" * 4000,
        "a" + "/a" * 2000,
        r"\sum " * 900 + "a",
        r"\log " * 900 + "a",
        "d/da " * 900 + "a",
        "Corr(a, " * 25 + "a" + ")" * 25,
        "f_{" * 25 + "a" + "}(a)" * 25,
        r"\sum_{" + ",".join(f"i_{k}" for k in range(500)) + "} a",
        "9" * 101,
        "1e9999",
    ],
    ids=lambda text: text[:12],
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(NotationError):
        read_claim(text + " = 0")


PIECES = st.sampled_from(
    r"""x y X A e b i j n p t d E I J 0 1 2 .5 _ _i _1 _{ij} ^ ^2 ^T ^{-1} ' ! + - * / = < , ; | \|
    ( ) ( ) [ ] { } \sum \prod \int \max \frac \hat \bar \sqrt \partial \nabla \dots \beta \sigma
    \gamma \phi \ell \mathbf \text \log Var Cov tr diag SSE sum(x_i) \begin{pmatrix} \end{pmatrix}
    & \\ ~ % (x_i) (a,b) [a;b] _{i<j} _{i=1} _{(i)} ᵢ ² Σ ̂""".split()  # noqa: SIM905
    + [" "] * 8
)
CONTEXTS = st.sampled_from([None, "sample", "simple", "multiple", "logistic", "ar"])


@settings(max_examples=400)
@given(st.lists(PIECES, max_size=8).map("".join), CONTEXTS, st.sampled_from(["let", "assume", ""]))
def test_any_text_is_read_or_refused(text, context, role):
    with suppress(DeriveError):
        extra = {role: text} if role else {}
        claim = read_claim("a = 1" if role else text + " = 1", context=context, **extra)
        assert latex(claim.links) and pretty(claim.links)
        assert all(map(pretty, unexplained(claim)))

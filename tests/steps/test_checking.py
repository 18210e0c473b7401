"""What the checker asks of an approximation, and which conditions it keeps."""

import pytest

from derive.core.context import Context, Fact
from derive.core.expr import ZERO, symbol
from derive.notation.reader import read_chain, read_expression
from derive.steps.checking import StepError, check, distinct_conditions
from derive.steps.record import Expansion, Step


def approximation(text, dropped):
    return Step(read_chain(text)[0], "", "approximation", Context(), dropped=dropped)


def test_a_taylor_polynomial_is_checked_to_its_last_term():
    second_order = Expansion((symbol("x"),), (ZERO,), 2)
    assert check(approximation("e^x = 1 + x + x^2/2", second_order))
    with pytest.raises(StepError):
        check(approximation("e^x = 1 + x + x^2", second_order))


def test_what_is_dropped_is_the_whole_difference():
    assert check(approximation("a + b^2 = a", read_expression("b^2")))
    with pytest.raises(StepError):
        check(approximation("a + b^2 = a", read_expression("b")))


@pytest.mark.parametrize("texts", [["n > 1"], [r"n \ne 1"], ["a > 0", "a < 0"]])
def test_a_condition_that_restricts_anything_is_kept(texts):
    facts = tuple(Fact(read_chain(text)[0]) for text in texts)
    assert distinct_conditions(facts) == facts

"""The builder records nothing as proved that the checker has not proved."""

import pytest

from derive.contexts.standard import standard_context
from derive.core.errors import DeriveError
from derive.notation.printer import pretty
from derive.steps import rules as r
from derive.steps.checking import StepError
from derive.steps.working import Working


@pytest.fixture
def work():
    return Working("Test", standard_context("general"))


def lines(derivation):
    return [pretty(step.statement) for step in derivation.steps]


def test_a_wrong_rule_cannot_make_a_step(work):
    doubled = r.Rule(lambda expr, _: 2 * expr, reason="Double it.")
    with pytest.raises(StepError, match="not proved"):
        work.chain("a + b").apply(doubled)
    assert not work.finish().steps


def test_a_supposition_is_known_only_where_it_is_named(work):
    supposed = work.suppose("a = 2 b", "Given.")
    with pytest.raises(StepError):
        work.show("a + b = 3 b", "Unnamed.")
    assert work.show("a + b = 3 b", "Named.", supposed).supposed
    assert work.finish().conditions == ()


def test_conditions_travel_once_each(work):
    work.chain("a b / b").apply(r.cancel())
    work.chain("c b / b + n / n").apply(r.cancel())
    assert [pretty(fact.relation) for fact in work.finish().conditions] == ["b ≠ 0"]


def test_a_taylor_step_is_marked_and_names_what_it_drops(work):
    line = work.chain(r"\exp(2 x)").taylor({"x": 0}, order=2).result("series")
    (step,) = work.finish().steps
    assert pretty(line.right) == "1 + 2x + 2x²"
    assert step.status == "approximation" and "order 2" in step.reason
    assert work.finish().results[0].approximate


def test_a_neglected_term_is_named(work):
    line = work.chain("a + b^2").neglect(-1, reason="It is small.")
    assert pretty(line.right) == "a"
    assert "b^" in work.finish().steps[0].reason


def test_what_follows_from_an_approximation_is_one(work):
    line = work.chain("a + b^2").neglect(-1, reason="It is small.")
    line.equation().apply(r.multiply_both(2))
    assert [step.status for step in work.finish().steps] == ["approximation"] * 2


def test_a_failed_optional_part_is_taken_back(work):
    work.section("Kept")
    with work.tentatively() as trial:
        work.define("c = 2 a", "A name.")
        work.show("c = a", "Wrong.")
    assert trial.failed and not work.finish().steps and not work.context.definitions


def test_fine_steps_fold_into_the_next_line(work):
    work.chain("(a + b)^2 - a^2").apply(r.expand().fine(), r.collect(), r.factor())
    derivation = work.finish()
    assert len(derivation.at_detail("full").steps) == 3
    assert lines(derivation.at_detail("normal"))[0] == "(a + b)² − a² = 2ab + b²"
    assert lines(derivation.at_detail("brief")) == ["(a + b)² − a² = b(2a + b)"]
    with pytest.raises(DeriveError, match="brief, normal or full"):
        derivation.at_detail("verbose")


def test_a_squared_name_is_shown_and_unfolded_as_a_square(work):
    assert pretty(work.define("s^2 = a^2 + 1", "A name.").relation) == "s² = a² + 1"
    assert pretty(work.chain("1 - s^2").apply(r.unfold("s^2")).right) == "1 − (a² + 1)"

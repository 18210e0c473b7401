"""A theorem gives only the statement that follows from the premises shown."""

from dataclasses import replace

import pytest

from derive.catalogue.index import derivation_of
from derive.contexts.standard import standard_context
from derive.core.expr import Relation
from derive.steps import premises
from derive.steps.checking import StepError
from derive.steps.record import Distributed, Independent
from derive.steps.theorems import Theorem
from derive.steps.working import Stated, Working

CITING = ("t-and-f", "sample-mean", "fisher-z", "irls", "chi-square", "tetrachoric")


def slips(statement):
    match statement:
        case Distributed(parameters=(*others, last)):
            yield replace(statement, parameters=(*others, 2 * last))
        case Independent(first):
            yield replace(statement, first=2 * first)


@pytest.mark.parametrize("name", CITING)
def test_each_citation_fails_with_a_slip_or_without_a_premise(name, monkeypatch):
    cite, tried = Working.cite, []

    def doubting(work, theorem, statement, *given):
        if theorem.fits is not premises.none_needed:
            cases = [(wrong, given) for wrong in slips(statement)]
            cases += [(statement, given[:k] + given[k + 1 :]) for k in range(len(given))]
            for wrong, lines in cases:
                with pytest.raises(StepError, match="does not follow"):
                    cite(work, theorem, wrong, *lines)
            tried.append(theorem)
        return cite(work, theorem, statement, *given)

    monkeypatch.setattr(Working, "cite", doubting)
    derivation_of.__wrapped__(name)
    assert tried


def test_the_bound_is_the_inverse_of_the_information_shown():
    work = Working("Test", standard_context("general"))
    information = Stated(Relation(work.read("c"), "=", work.read("n/a")))
    work.cite(Theorem.CRAMER_RAO, "Var(t) >= 1/c", information)
    with pytest.raises(StepError, match="does not follow"):
        work.cite(Theorem.CRAMER_RAO, "Var(t) >= c", information)

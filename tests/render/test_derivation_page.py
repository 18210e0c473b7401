import json

import pytest

import derive
from derive.core.context import Context
from derive.core.expr import ZERO, Relation
from derive.notation.printer import pretty
from derive.render.lines import in_unicode
from derive.render.page import Steps
from derive.render.pages.derivation import derivation_page, printable
from derive.steps.record import Derivation, Distributed, Independent, Section, Step
from tests.render.samples import N, Shown, a, b, c, p, t


def proved(left, right, reason, **details):
    return Step(Relation(left, "=", right), reason, "proved", Context(), **details)


STEPS = (
    proved(a, b, "First.", detail="full"),
    proved(b, c, "Second.", continues=True),
    proved(c, p, "Third.", continues=True, detail="brief"),
    proved(t, ZERO, "Aside."),
    proved(a - p, ZERO, "Subtract.", premises=(Relation(a, "=", p),)),
)
DERIVATION = Derivation("", "Title", "", (), (Section("", STEPS),), (), (), Context())


def lines_at(detail):
    blocks = derivation_page(DERIVATION, detail).blocks
    return [line for block in blocks if isinstance(block, Steps) for line in block.lines]


@pytest.mark.parametrize(
    ("detail", "first", "folded"),
    [("full", "a = b", 0), ("normal", "a = c", 2), ("brief", "a = p", 3)],
)
def test_finer_steps_fold_into_the_next_line(detail, first, folded):
    line = lines_at(detail)[0]
    assert pretty(line.maths) == first
    assert [one.maths for one in line.finer] == [step.statement for step in STEPS[:folded]]


def test_a_line_that_is_used_later_is_numbered_and_named():
    rows = [" ".join(row.split()) for row in str(Shown(derivation_page(DERIVATION))).splitlines()]
    assert [row for row in rows if "=" in row] == [
        "a = c ✓ First. Second.",
        "(1) = p ✓ Third.",
        "t = 0 ✓ Aside.",
        "a − p = 0 ✓ From (1). Subtract.",
    ]


def test_statements_that_are_not_equations():
    assert in_unicode(printable(Relation(a, "=", b), approximate=True)) == "a ≈ b"
    assert in_unicode(printable(Distributed(a, "t", (N - 2,)))) == "a ∼ tₙ₋₂"
    assert (
        in_unicode(printable(Distributed(a, "N", (b, c), True))) == "a ∼ N(b, c) in large samples"
    )
    assert in_unicode(printable(Independent(a, b))) == "a ⊥ b"


def test_the_notebook_of_a_topic_runs():
    topic = derive.topic("sse-minimization")
    exec("".join(json.loads(topic.render("notebook"))["cells"][-1]["source"]), scope := {})
    assert scope["result"].to_dict() == topic.to_dict()

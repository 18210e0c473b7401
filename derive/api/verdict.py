"""`derive.verify`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from derive.api.result import Result, recorded
from derive.core import claim as core
from derive.notation.printer import latex
from derive.prove.checking import check_claim
from derive.render.page import Heading, Page
from derive.render.pages.derivation import condition_text, derivation_page
from derive.render.pages.verdict import headline, verdict_page, worded
from derive.render.writers.terminal import plain
from derive.steps.record import Detail

if TYPE_CHECKING:
    from derive.api.derivation import Derivation

_EXIT_STATUS = {"proved": 0, "refuted": 1, "undecided": 3}


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """Proved for all sizes, refuted with a counterexample, or undecided with the reason."""

    record: core.Verdict
    shows_steps: bool = False

    @property
    def verdict(self) -> str:
        """One of proved, refuted and undecided."""
        return self.record.outcome

    @property
    def counterexample(self) -> core.Counterexample | None:
        return self.record.counterexample

    @property
    def suggestion(self) -> str | None:
        """A repaired claim that is proved, in LaTeX."""
        return latex(self.record.repair.links) if self.record.repair else None

    @cached_property
    def derivation(self) -> "Derivation | None":
        """The proof step by step, if the claim is proved for all sizes."""
        if not self or self.record.scope != "general":
            return None
        from derive.api.derivation import Derivation
        from derive.methods.computing import proof_in_steps

        return Derivation(proof_in_steps(self.record.claim))

    def __bool__(self) -> bool:
        """True only when proved, so that `assert derive.verify(...)` means what it says."""
        return self.record.outcome == "proved"

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUS[self.record.outcome]

    def page(self) -> Page:
        return self.page_at("normal")

    def page_at(self, detail: Detail) -> Page:
        proof = self.derivation if self.shows_steps else None
        if proof is None:
            return verdict_page(self.record)
        # The verdict lists the conditions already.
        steps = derivation_page(replace(proof.record, conditions=()), detail)
        return verdict_page(self.record, (Heading(steps.title), *steps.blocks))

    def to_dict(self) -> dict[str, Any]:
        record, example = self.record, self.record.counterexample
        claim, proof = record.claim, self.derivation if self.shows_steps else None
        readings = (worded(record, words) for words in claim.readings)
        return {
            "verdict": record.outcome,
            "scope": record.scope,
            "summary": headline(record),
            "read_as": latex(claim.links),
            "context": claim.context.name,
            "conventions": list(map(plain, (*claim.context.conventions, *readings))),
            "conditions": [plain(condition_text(fact)) for fact in record.conditions],
            "link": None if record.link is None else record.link + 1,
            "reason": plain(worded(record, record.reason)) or None,
            "counterexample": example
            and {
                "values": dict(example.values),
                "left": example.left,
                "right": example.right,
                "remark": example.remark or None,
            },
            "suggestion": self.suggestion,
            "edit": record.repair and record.repair.edit,
            "remarks": list(map(plain, record.remarks)),
            "steps": None if proof is None else proof.to_dict()["steps"],
        }


@recorded
def verify(
    claim: object,
    *,
    context: str | None = None,
    let: str | Sequence[object] | None = None,
    assume: str | Sequence[object] | None = None,
    data: object = None,
    model: object = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: object = None,
    steps: bool = False,
) -> Verdict:
    """Prove or refute an equation, an inequality or a chain, in LaTeX, plain text or SymPy.

    `context` gives the standard names their meaning, and is inferred if left out. `let` defines
    names and `assume` adds facts. With `data` and `model`, printed numbers are checked on the data;
    `model` is a formula, or a result of `derive.fit`, and `decimal`, `sheet` and `missing` are as
    there. With `steps`, a proof is shown line by line.
    """
    if data is None and model is None:
        return Verdict(check_claim(claim, context=context, let=let, assume=assume), steps)
    from derive.fitting.printed import check_on_data

    return Verdict(
        check_on_data(
            claim,
            data,
            model,
            context=context,
            let=let,
            assume=assume,
            decimal=decimal,
            sheet=sheet,
            missing=missing,
        )
    )

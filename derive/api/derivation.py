"""Topics, least squares for a typed model, and the result that every derivation is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from derive.api.result import Result, recorded
from derive.catalogue import index
from derive.core.expr import Relation
from derive.notation.printer import latex
from derive.render.lines import in_latex
from derive.render.page import Block, Code, Heading, Page, Prose, Table
from derive.render.pages.derivation import derivation_page, printable
from derive.steps import record
from derive.steps.record import Detail, Step


@dataclass(frozen=True, repr=False)
class Derivation(Result):
    """A derivation in which every step marked as proved has been checked for all n."""

    record: record.Derivation

    @property
    def results(self) -> dict[str, Any]:
        """Each result by its name, as a SymPy expression: the right side, if it is an equation."""
        from derive.notation.sympy_bridge import to_sympy

        return {
            result.name: to_sympy(_value(result.statement))
            for result in self.record.results
            if isinstance(result.statement, Relation)
        }

    @property
    def closed_form(self) -> bool | None:
        return self.record.closed_form

    def lambdify(self) -> Callable[..., Any]:
        """`estimate(data, start=None)`, which gives each parameter's estimate by its name."""
        from derive.api.lambdified import lambdified

        return lambdified(self.record)

    def source_code(self) -> str:
        from derive.api.lambdified import estimator_module

        return estimator_module(self.record)

    def page(self) -> Page:
        return self.page_at("normal")

    def page_at(self, detail: Detail) -> Page:
        return derivation_page(self.record, detail)

    def to_dict(self) -> dict[str, Any]:
        shown = self.record
        return {
            "name": shown.name or None,
            "title": shown.title,
            "motivation": shown.motivation,
            "assumptions": list(shown.assumptions),
            "steps": [
                _step_as_dict(step, section.title)
                for section in shown.sections
                for step in section.steps
            ],
            "results": {
                result.name: in_latex(printable(result.statement, approximate=result.approximate))
                for result in shown.results
            },
            "conditions": [fact.words or f"${latex(fact.relation)}$" for fact in shown.conditions],
            "closed_form": shown.closed_form,
            "uses": list(shown.uses),
            "cites": list(shown.cites),
        }


def _value(statement: Relation) -> Any:
    return statement.right if statement.comparison == "=" else statement


def _step_as_dict(step: Step, section: str) -> dict[str, Any]:
    return {
        "latex": in_latex(printable(step.statement, approximate=step.status == "approximation")),
        "reason": step.reason,
        "status": step.status,
        "detail": step.detail,
        "continues": step.continues,
        "section": section,
    }


class Contents(Result):
    """The topics, by chapter."""

    def page(self) -> Page:
        blocks: list[Block] = []
        for chapter in index.chapters():
            rows = tuple((Code(entry.name), entry.summary) for entry in chapter.topics)
            blocks += Heading(chapter.title), Table((), rows, align="ll")
        return Page("Topics", (*blocks, Prose(("Read one with ", Code("derive show NAME"), "."))))

    def to_dict(self) -> dict[str, Any]:
        return {
            chapter.title: {entry.name: entry.summary for entry in chapter.topics}
            for chapter in index.chapters()
        }


def topics() -> list[str]:
    """The name of every topic, in the order of the course."""
    return index.topic_names()


@recorded
def topic(name: str) -> Derivation:
    """A topic of the catalogue, derived step by step."""
    return Derivation(index.derivation_of(name))


@recorded
def least_squares(
    model: Any,
    *,
    params: str | Sequence[Any] | None = None,
    weights: Any = None,
    penalty: Any = None,
    assume: str | Sequence[Any] | None = None,
) -> Derivation:
    """The estimators that minimise Σ weight·residual² + penalty, as for `y_i = a + b/x_i`.

    Indexed names are data columns. Without `params`, every other name in the model is a parameter.
    """
    from derive.methods.least_squares import derive_least_squares, read_model

    given = read_model(model, params=params, weights=weights, penalty=penalty, assume=assume)
    return Derivation(derive_least_squares(given))

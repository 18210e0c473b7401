"""Topics, least squares for a typed model, and the result that every derivation is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from derive.api.result import Result, recorded
from derive.catalogue import index
from derive.core.errors import DeriveError
from derive.core.expr import Relation
from derive.notation.printer import latex
from derive.render.lines import in_latex
from derive.render.page import Block, Code, Heading, Page, Prose, Table
from derive.render.pages.derivation import derivation_page, printable
from derive.render.plots.canvas import Plot
from derive.steps import record
from derive.steps.record import Detail, Step

if TYPE_CHECKING:
    from derive.api.lambdified import Estimated
    from derive.worked.example import Example


@dataclass(frozen=True, repr=False)
class Derivation(Result):
    """A derivation in which every step marked as proved has been checked for all n."""

    record: record.Derivation
    example: "Example | None" = None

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

    @property
    def values(self) -> dict[str, Any]:
        """The numbers of the worked example, by name."""
        return self._worked().values

    def plots(self) -> Mapping[str, Plot]:
        return self._worked().plots

    def _worked(self) -> "Example":
        if self.example is None:
            raise DeriveError(
                'This derivation has no data. Try derive.topic("sse-minimization", data="tire").'
            )
        return self.example

    def lambdify(self) -> Callable[..., Any]:
        """`estimate(data, start=None)`, which gives each parameter's estimate by its name."""
        from derive.api.lambdified import Lambdified

        return Lambdified(self.record)

    def estimate(
        self,
        data: Any,
        *,
        columns: Mapping[str, object] | None = None,
        start: Mapping[str, float] | None = None,
        decimal: str | None = None,
        sheet: str | None = None,
        missing: Any = None,
    ) -> "Estimated":
        """This derivation, followed by its estimates on a table.

        `columns` says what stands for each name of the model, as in {"x": "log(dose)", "m": 10}.
        """
        from derive.api.lambdified import estimated_on

        found = estimated_on(
            self, data, columns or {}, start, decimal=decimal, sheet=sheet, missing=missing
        )
        return self._followed_by(found, data)

    def source_code(self) -> str:
        from derive.api.lambdified import estimator_module

        return estimator_module(self.record)

    def page(self) -> Page:
        return self.page_at("normal")

    def page_at(self, detail: Detail) -> Page:
        return derivation_page(
            self.record, detail, [*self.example.blocks()] if self.example else ()
        )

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
            **({"example": self.example.to_dict()} if self.example else {}),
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
def topic(
    name: str,
    *,
    data: Any = None,
    model: str | None = None,
    order: int | None = None,
    weights: Any = None,
    start: Mapping[str, float] | None = None,
    levels: Any = None,
    at: Mapping[str, Any] | None = None,
    penalty: float | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: Any = None,
) -> Derivation:
    """A topic of the catalogue, derived step by step, and with `data` worked through on them.

    data, model, order, weights, start, levels, decimal, sheet, missing: as for `fit`.
        Without a model, one is chosen.
    at: the new point of `prediction`, such as {"mileage": 25}.
    penalty: the λ of `ridge`.
    """
    derivation = index.derivation_of(name)
    given = {
        "order": order, "weights": weights, "start": start, "levels": levels, "at": at,
        "penalty": penalty, "decimal": decimal, "sheet": sheet, "missing": missing,
    }  # fmt: skip
    settings = {key: value for key, value in given.items() if value is not None}
    if data is None:
        for option in ["model"] * (model is not None) + list(settings):
            raise DeriveError(f"The option {option} belongs to a worked example. Give data too.")
        return Derivation(derivation)
    from derive.worked.example import worked_example
    from derive.worked.request import Request

    request = Request(derivation.name, data, None if model is None else str(model), settings)
    return Derivation(derivation, worked_example(derivation, request))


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

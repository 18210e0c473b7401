"""Results that are computed from data, and that can show the derivation behind them."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from derive.api.result import Result
from derive.core.errors import DeriveError
from derive.fitting.figures import Findings
from derive.render.page import Page, Verbatim
from derive.render.pages.findings import derivation_pointer, findings_blocks
from derive.render.plots.canvas import Plot

if TYPE_CHECKING:
    from derive.api.derivation import Derivation


class Computed(Result):
    @property
    @abstractmethod
    def topics(self) -> tuple[str, ...]:
        """The topics of the catalogue that derive this result's formulas, the main one first."""

    def derivation(self, name: str | None = None) -> "Derivation":
        """The checked derivation of one of `topics`; by default the main one."""
        from derive.api.derivation import topic

        if not (name or self.topics):
            raise DeriveError("These statistics are defined, not derived, so they have no topic.")
        return self._followed_by(topic(name or self.topics[0]))


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Computed):
    """A table of findings about a fit. Each key of `to_dict()` is also an attribute."""

    findings: Findings
    drawn: Mapping[str, Plot] = field(default_factory=dict)

    def plots(self) -> Mapping[str, Plot]:
        return self.drawn

    @property
    def topics(self) -> tuple[str, ...]:
        return self.findings.topics

    def page(self) -> Page:
        blocks = *findings_blocks(self.findings, titled=False), *derivation_pointer(self.topics)
        return Page(Verbatim(self.findings.title), blocks)

    def to_dict(self) -> dict[str, Any]:
        return self.findings.to_dict()

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key == "findings":
            raise AttributeError(key)
        values = {column.key: column.values for column in self.findings.columns}
        if key not in values:
            raise AttributeError(f"There is no {key} here, only {', '.join(values)}.")
        return values[key]

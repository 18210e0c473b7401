"""Models with a design matrix: least squares, the logistic kinds, and AR(1) errors."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numeric
from derive.data.cells import Floats
from derive.data.table import Table
from derive.fitting.design import Design, build_design
from derive.fitting.figures import Findings
from derive.fitting.responses import Response
from derive.fitting.terms import Formula
from derive.fitting.variables import Variables
from numeric.extended import Values, rounded

Kind: TypeAlias = Literal["ols", "multivariate", "logistic", "multinomial", "ordinal", "ar1-errors"]
LIKELIHOOD_KINDS = ("logistic", "multinomial", "ordinal")


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows and the response that every model in a comparison shares."""

    kind: Kind
    variables: Variables
    response: Response
    weights: Floats | None = None

    def fit(self, formula: Formula) -> "Regression":
        design = build_design(formula, self.variables)
        return Regression(self, formula, design, self._estimates(design, formula.intercept))

    def _estimates(self, design: Design, intercept: bool) -> Any:
        x, response = design.x, self.response
        y, classes = rounded(response.y), response.classes
        if self.kind == "multivariate":
            return numeric.multivariate(
                x, response.y, intercept, weights=self.weights, names=design.names,
                responses=response.names,
            )  # fmt: skip
        named: dict[str, Any] = {"names": design.names, "response": response.names[0]}
        if self.kind == "ols":
            return numeric.ols(x, response.y, intercept, weights=self.weights, **named)
        if self.kind == "logistic":
            return numeric.logistic(x, y, intercept, trials=response.trials, **named)
        if self.kind == "multinomial":
            return numeric.multinomial(x, y, intercept, classes=classes, **named)
        if self.kind == "ordinal":
            return numeric.ordinal(x, y, classes=classes, **named)
        return numeric.ar1_errors(x, y, intercept, **named)


@dataclass(frozen=True, eq=False)
class Regression:
    sample: Sample
    formula: Formula
    design: Design
    # The result of the fitter in `numeric` that `kind` names.
    estimates: Any
    selection: Findings | None = None

    @property
    def kind(self) -> Kind:
        return self.sample.kind

    @property
    def table(self) -> Table:
        return self.sample.variables.table

    @property
    def text(self) -> str:
        return str(self.formula)

    @property
    def inputs(self) -> list[str]:
        return self.sample.variables.columns(*self.formula.variables)

    def x_on(self, table: Table) -> Values:
        return build_design(self.formula, self.sample.variables.on(table)).x

    def against(self, smaller: "Regression") -> numeric.TestResult:
        """The test of a model that is nested in this one."""
        test = numeric.f_test if self.kind == "ols" else numeric.likelihood_ratio_test
        return test(smaller.estimates, self.estimates)

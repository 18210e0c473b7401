"""`derive.fit`, and what can be asked of its result."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from derive.api.analysis import Analysis, Computed
from derive.api.result import recorded
from derive.fitting import diagnostics, inference, odds, prediction
from derive.fitting.figures import Findings, checked_share, plain
from derive.fitting.models import FittedModel, Levels, Options, fit_model
from derive.fitting.regression import Regression
from derive.fitting.series import Series
from derive.render.page import Page
from derive.render.pages.fit import conventions, fit_page
from derive.render.plots.canvas import Plot
from derive.render.plots.choosing import forecast_fan, plots_of

_LIKELIHOOD = "loglik deviance null_deviance df_model df_resid aic bic"
_SQUARES = (
    "sst ssr sse r2 adj_r2 multiple_r sigma cv f f_p df df_model loglik aic bic "
    "leverage std_resid cooks_d durbin_watson"
)
_FIGURES = {
    "ols": _SQUARES,
    "multivariate": "responses residual_cov",
    "nonlinear": "sse sigma df loglik aic bic iterations",
    "logistic": _LIKELIHOOD,
    "multinomial": _LIKELIHOOD,
    "ordinal": _LIKELIHOOD,
    "ar": "order method mean constant sigma2 stationary",
    "ar1-errors": "rho sigma df iterations",
}


@recorded
def fit(
    formula: str,
    data: Any,
    *,
    family: str | None = None,
    start: Mapping[str, float] | None = None,
    weights: Any = None,
    levels: Levels | None = None,
    order: int | None = None,
    method: str | None = None,
    select: str | None = None,
    criterion: str | None = None,
    alpha: float | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: Any = None,
) -> "Fit":
    """Fit an R formula, such as "depth ~ mileage", or an equation with starting values.

    data: a path, a bundled data set's name, a mapping of columns, or a pandas or Polars frame.
    family: "ols" (the default), "logistic", "multinomial", "ordinal" or "ar".
    start: each parameter's starting value, for an equation like "y = a*exp(b*x)".
    weights: a column's name, an expression in the columns, or one number for each row.
    levels: the response's levels in order, or a mapping from columns to theirs.
    order, method: a series' order (1), and "yule-walker" (the default) or "least-squares".
    select: "backward", "forward" or "stepwise", by the `criterion` "aic", "bic" or "p" (`alpha`).
    decimal, sheet: a file's decimal mark, and a workbook's sheet, where they are in doubt.
    missing: a word or a number that marks a missing value, such as "absent" or -99, or a list.
    """
    if _is_formula(data) and not _is_formula(formula):
        formula, data = data, formula  # The command takes the table first, as people may here.
    options = Options(family, start, weights, levels, order, method, select, criterion, alpha)
    return Fit(fit_model(formula, data, options, decimal=decimal, sheet=sheet, missing=missing))


def _is_formula(given: object) -> bool:
    """A ~ may also start a path, or stand in a short name on Windows."""
    return isinstance(given, str) and bool(re.match(r"[^~]+~(?!\d+[\\/.])", given))


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Computed):
    """A fitted model. The figures of its `numeric` result (`coef`, `se`, `r2`) are attributes."""

    model: FittedModel
    extras: tuple[Analysis, ...] = ()

    @property
    def formula(self) -> str:
        return self.model.text

    @property
    def terms(self) -> list[str]:
        return inference.coefficient_names(self.model)

    @property
    def topics(self) -> tuple[str, ...]:
        added = (topic for findings in self._findings for topic in findings.topics)
        return tuple(dict.fromkeys((*self.model.estimates.topics, *added)))

    def confidence_intervals(self, level: float | None = None) -> Analysis:
        return self._analysis(inference.confidence_intervals(self.model, _level(level)))

    def anova(self) -> Analysis:
        """Sequential sums of squares or, for a logistic kind, deviances."""
        return self._analysis(inference.analysis_of_variance(self.model))

    def term_tests(self) -> Analysis:
        """Each term given the others: F tests, or likelihood-ratio and Wald tests."""
        return self._analysis(inference.term_tests(self.model))

    def compare(self, other: "Fit | str") -> Analysis:
        """The test against a smaller or a larger model, given as a fit or as a formula."""
        rival = other.model if isinstance(other, Fit) else str(other)
        return self._analysis(inference.comparison(self.model, rival))

    def predict(
        self,
        data: Any = None,
        *,
        level: float | None = None,
        cutoff: float | None = None,
        weights: Any = None,
    ) -> Analysis:
        """Predictions for new rows, such as {"mileage": 25}; by default for the fitted ones."""
        found = prediction.predictions(self.model, data, _level(level), cutoff, weights)
        return self._analysis(found, data)

    def forecast(self, steps: Any, *, level: float | None = None) -> Analysis:
        """So many steps ahead. With predictors, give their rows for the periods to come."""
        found = prediction.forecast(self.model, steps, _level(level))
        drawn = forecast_fan(self.model, steps) if isinstance(self.model, Series) else {}
        return self._followed_by(Analysis(found, drawn), steps)

    def diagnostics(self) -> Analysis:
        """Each row's residuals and, for least squares, its leverage and Cook's distance."""
        return self._analysis(diagnostics.row_diagnostics(self.model))

    def residual_tests(self) -> Analysis:
        """Tests of normality and, for least squares, of equal variances."""
        return self._analysis(diagnostics.residual_tests(self.model))

    def collinearity(self) -> Analysis:
        """Variance inflation factors."""
        return self._analysis(diagnostics.variance_inflation(self.model))

    def location_tests(self, centre: float = 0) -> Analysis:
        """The t, sign and signed-rank tests of the response in `y ~ 1`."""
        return self._analysis(diagnostics.location_tests(self.model, centre))

    def autocorrelations(self, lags: int | None = None) -> Analysis:
        """Ordinary and partial ones: of a series itself, or of a regression's residuals."""
        return self._analysis(diagnostics.autocorrelations(self.model, lags))

    def odds_ratios(self, level: float | None = None) -> Analysis:
        return self._analysis(odds.odds_ratios(self.model, _level(level)))

    def in_base(self, base: float) -> Analysis:
        """The coefficients when the log odds are taken in another base than e."""
        return self._analysis(odds.in_base(self.model, base))

    def empirical_logits(self, bins: int | Sequence[float] | None = None) -> Analysis:
        """By each value of the predictor, or in `bins`: how many, or their edges."""
        return self._analysis(odds.empirical_logits(self.model, bins))

    def classification(self, cutoff: float | None = None) -> Analysis:
        """Observed against predicted classes."""
        return self._analysis(odds.classification(self.model, cutoff))

    def plots(self) -> Mapping[str, Plot]:
        asked = {kind: plot for one in self.extras for kind, plot in one.plots().items()}
        return plots_of(self.model, as_in_source=True) | asked

    def including(self, *analyses: Analysis) -> "Fit":
        """The same fit, with these analyses on its page and in its dictionary."""
        files = (file for analysis in analyses for file in analysis.input_files())
        return self._followed_by(replace(self, extras=(*self.extras, *analyses)), *files)

    def page(self) -> Page:
        extras = [one.findings for one in self.extras]
        return fit_page(self.model, extras, self.topics, self.plots())

    def to_dict(self) -> dict[str, Any]:
        model, estimates = self.model, self.model.estimates
        found = {
            "formula": model.text,
            "kind": model.kind,
            "n": len(model.table),
            "terms": self.terms,
        }
        found |= {key: inference.flat_estimates(model, key) for key in ("coef", "se", "stat", "p")}
        found |= {key: getattr(estimates, key) for key in _FIGURES[model.kind].split()}
        if model.kind == "multivariate":
            found |= {
                key: [getattr(one, key) for one in estimates.fits] for key in _SQUARES.split()
            }
        if isinstance(model, Regression) and model.sample.response.classes:
            found["classes"] = model.sample.response.classes
        found |= {"notes": [*model.table.notes, *conventions(model)], "topics": self.topics}
        return dict(plain(found)) | {one.key: one.to_dict() for one in self._findings}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "model":
            raise AttributeError(name)
        if name in ("stat", "p") and self.model.kind == "multivariate":
            return np.column_stack([getattr(one, name) for one in self.model.estimates.fits])
        try:
            return getattr(self.model.estimates, name)
        except AttributeError:
            figures = ", ".join(["terms", "coef", "se", "p", *_FIGURES[self.model.kind].split()])
            message = f"This fit has no {name}. Print it for its summary, or read {figures}."
            raise AttributeError(message) from None

    def __dir__(self) -> list[str]:
        figures = (name for name in dir(self.model.estimates) if not name.startswith("_"))
        return sorted({*super().__dir__(), *figures})

    @property
    def _findings(self) -> tuple[Findings, ...]:
        selection = self.model.selection if isinstance(self.model, Regression) else None
        extras = tuple(one.findings for one in self.extras)
        return (selection, *extras) if selection else extras

    def _analysis(self, findings: Findings, *sources: object) -> Analysis:
        return self._followed_by(Analysis(findings), *sources)


def _level(level: float | None) -> float:
    return 0.95 if level is None else checked_share("level", level)

"""`derive.simulate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from derive.api.result import Result, recorded
from derive.contexts.reading import as_text, as_texts
from derive.core.expr import Sym
from derive.notation.printer import latex
from derive.render.page import Page
from derive.render.pages.simulation import simulation_page
from derive.render.plots.canvas import Plot
from derive.render.plots.simulation import simulation_plots
from derive.teaching.settings import seed_from, whole_number
from derive.teaching.simulating.experiment import (
    MOST_REPLICATIONS,
    Derived,
    Estimate,
    Experiment,
    run,
)
from derive.teaching.simulating.histogram import histogram
from derive.teaching.simulating.intervals import textbook_interval
from derive.teaching.simulating.noise import Array, noise_named
from derive.teaching.simulating.question import read_question
from derive.teaching.simulating.values import DESIGN, X, settled

_REPLICATIONS, _BARS = 10_000, 40


@dataclass(frozen=True, repr=False)
class Simulation(Result):
    """A sampling distribution. The derived moments are proved when they are first asked for."""

    experiment: Experiment

    @property
    def draws(self) -> Array:
        """The statistic in each sample, NaN where it is undefined. An inequality gives 1 or 0."""
        return self.experiment.draws

    @property
    def mean(self) -> float:
        return self.experiment.mean.value

    @property
    def variance(self) -> float:
        return self.experiment.variance.value

    @property
    def mean_error(self) -> float:
        """The Monte Carlo standard error of `mean`."""
        return self.experiment.mean.error

    @property
    def variance_error(self) -> float:
        return self.experiment.variance.error

    @property
    def derived_mean(self) -> float | None:
        """The proved formula's value, or None where the algebra has no formula."""
        derived = self.experiment.derived_mean
        return derived.value if derived else None

    @property
    def derived_variance(self) -> float | None:
        derived = self.experiment.derived_variance
        return derived.value if derived else None

    @property
    def coverage(self) -> float | None:
        """The share of samples in which the interval held its target, or the inequality held."""
        coverage = self.experiment.coverage
        return coverage.share.value if coverage else None

    def plots(self) -> Mapping[str, Plot]:
        return simulation_plots(self.experiment)

    def page(self) -> Page:
        return simulation_page(self.experiment)

    def to_dict(self) -> dict[str, Any]:
        experiment = self.experiment
        question, coverage, interval = experiment.question, experiment.coverage, experiment.interval
        bars = histogram(experiment.defined, _BARS)
        return {
            "statistic": latex(question.statistic or question.event),
            "context": question.context.name,
            "errors": None if question.distributions else question.noise.name,
            "n": experiment.values.n,
            "replications": len(self.draws),
            "undefined": len(self.draws) - len(experiment.defined),
            "seed": experiment.seed,
            "values": {
                latex(Sym(name)): value.tolist()
                for name, value in experiment.values.known.items()
                if name in experiment.used - {X, DESIGN}
            },
            "mean": _moment(experiment.mean, experiment.derived_mean),
            "variance": _moment(experiment.variance, experiment.derived_variance),
            "histogram": {
                "edges": bars.edges.tolist(),
                "counts": list(map(int, bars.counts)),
                "beyond": bars.beyond,
            },
            "coverage": coverage
            and {
                "interval": latex(coverage.links),
                "level": interval.level if interval else None,
                "simulated": coverage.share.value,
                "monte_carlo_error": coverage.share.error,
            },
        }


def _moment(simulated: Estimate, derived: Derived | None) -> dict[str, Any]:
    return {
        "simulated": simulated.value,
        "monte_carlo_error": simulated.error,
        "derived": derived.value if derived else None,
        "formula": latex(derived.relation.right) if derived else None,
    }


@recorded
def simulate(
    statistic: object,
    *,
    context: str | None = None,
    let: str | Sequence[object] | None = None,
    assume: str | Sequence[object] | None = None,
    errors: str | None = None,
    values: Mapping[Any, Any] | str | Sequence[str] | None = None,
    n: int | None = None,
    replications: int | None = None,
    seed: int | None = None,
    coverage: float | None = None,
) -> Simulation:
    """Draw the sampling distribution of a statistic, or find how often an inequality holds.

    `errors` is "normal", "skewed", "heavy-tailed" or "uniform". `values` gives the true parameters
    and the design, as in {"beta_1": 2, "x": [1, 2, 4, 8]}. With a level such as 0.95, `coverage`
    also counts how often the statistic's textbook interval holds its target.
    """
    count = _REPLICATIONS if replications is None else replications
    count = whole_number(count, "replications", 2, MOST_REPLICATIONS)
    noise = None if errors is None else noise_named(errors)
    lets, assumed = tuple(as_texts(let)), tuple(as_texts(assume))
    question = read_question(as_text(statistic), context, lets, assumed, noise)
    true = settled(question, values, n)
    interval = None if coverage is None else textbook_interval(question, true, coverage)
    return Simulation(run(question, true, count, seed_from(seed), interval))

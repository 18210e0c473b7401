"""The pictures of a simulation."""

from functools import partial

import numpy as np

from derive.notation.printer import pretty
from derive.render.plots.canvas import BLUE, INK, ORANGE, Axes, Plot, label, legend
from derive.teaching.simulating.experiment import Experiment
from derive.teaching.simulating.histogram import histogram
from derive.teaching.simulating.noise import Array

_MOST_BARS = 50


def simulation_plots(experiment: Experiment) -> dict[str, Plot]:
    plots, coverage = {}, experiment.coverage
    if experiment.question.statistic:
        caption = "The simulated values."
        if _has_curve(experiment):
            caption += " The curve is the normal density with the derived mean and variance."
        plots["histogram"] = Plot(caption, partial(_histogram, experiment))
    if coverage and coverage.first is not None:
        caption = f"The intervals from the first {len(coverage.first)} samples."
        plots["intervals"] = Plot(caption, partial(_intervals, coverage.first))
    return plots


def _has_curve(experiment: Experiment) -> bool:
    variance = experiment.derived_variance
    return bool(experiment.derived_mean and variance and variance.value > 0)


def _histogram(experiment: Experiment, ax: Axes) -> None:
    draws, statistic = experiment.defined, experiment.question.statistic
    bars = histogram(draws, min(_MOST_BARS, 5 + round(2 * len(draws) ** (1 / 3))))
    style = {"color": BLUE, "alpha": 0.5, "edgecolor": "white", "linewidth": 0.5}
    entries = {"simulated": ax.bar(bars.centres, bars.density, bars.width, **style)}
    mean, variance = experiment.derived_mean, experiment.derived_variance
    if mean:
        entries["derived mean"] = ax.axvline(mean.value, color=ORANGE, linestyle="--")
    if mean and variance and _has_curve(experiment):
        grid = np.linspace(bars.edges[0], bars.edges[-1], 300)
        curve = np.exp(-((grid - mean.value) ** 2) / (2 * variance.value))
        density = curve / np.sqrt(2 * np.pi * variance.value)
        entries["normal density"] = ax.plot(grid, density, color=INK, linewidth=1.2)[0]
    if mean:
        legend(ax, entries)
    assert statistic is not None
    label(ax, pretty(statistic), "density")


def _intervals(first: Array, ax: Axes) -> None:
    (low, high), target = np.sort(first[:, ::2]).T, first[0, 1]
    samples, covers = np.arange(1, len(low) + 1), (low <= target) & (target <= high)
    entries = {
        name: ax.vlines(samples[chosen], low[chosen], high[chosen], color=colour, linewidth=width)
        for name, chosen, colour, width in (
            ("covers", covers, BLUE, 1),
            ("misses", ~covers, ORANGE, 2),
        )
    }
    entries["target"] = ax.axhline(target, color=INK, linewidth=1)
    legend(ax, entries)
    label(ax, "sample", "interval")

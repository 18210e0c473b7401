"""What a model fits, drawn through its data."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from derive.core.errors import DataError
from derive.data.cells import Floats
from derive.data.reading import read_table
from derive.data.table import Column, Table
from derive.fitting.curve import Curve
from derive.fitting.regression import Regression
from derive.fitting.syntax import Named
from derive.render.plots.canvas import BLUE, GREY, PALETTE, Axes, label, legend, literal, points
from numeric.extended import rounded
from numeric.generated import logistic

_STEPS = 200


def factors_of(model: Regression) -> list[Column]:
    found = (model.sample.variables[node] for node in model.formula.variables)
    return [one for one in found if isinstance(one, Column)]


def _grid(values: Floats) -> Floats:
    return np.linspace(values.min(), values.max(), _STEPS)


def _along(model: Regression, name: str, x: Floats, level: dict[str, str]) -> tuple[Floats, Floats]:
    """Values of one column, and the design's rows there."""

    def design(values: Floats) -> tuple[Floats, Floats]:
        held = {column: [value] * len(values) for column, value in level.items()}
        return values, rounded(model.x_on(read_table({name: values, **held})))

    try:
        return design(_grid(x))
    except DataError:  # a term such as 1/x has no value somewhere between the data
        return design(np.quantile(x, np.linspace(0, 1, _STEPS), method="nearest"))


def with_bands(model: Regression, ax: Axes) -> None:
    fit, response, name = model.estimates, model.sample.response, model.inputs[0]
    x = model.table.numbers(name)
    grid, rows = _along(model, name, x, {})
    found = fit.predict(rows)
    points(ax, x, rounded(response.y))
    entries = {"fit": ax.plot(grid, found.mean, color=BLUE)[0]}
    if fit.sigma > 0:
        shade = {"color": BLUE, "linewidth": 0}
        entries["95% for the mean"] = ax.fill_between(grid, *found.confidence.T, alpha=0.3, **shade)
        if model.sample.weights is None:
            band = ax.fill_between(grid, *found.prediction.T, alpha=0.1, **shade)
            entries["95% for a new value"] = band
    legend(ax, entries)
    label(ax, name, response.names[0])


def by_group(model: Regression, ax: Axes) -> None:
    (factor,), response = factors_of(model), model.sample.response
    name = next(one for one in model.inputs if not _is_factor(model.table, one, factor))
    column = next(one for one in model.inputs if one != name)
    x, y, entries = model.table.numbers(name), rounded(response.y), {}
    cells = model.table.cells[model.table.index(column)]
    for code, (level, colour) in enumerate(zip(factor.levels or (), cycle(PALETTE), strict=False)):
        rows = factor.values == code
        grid, design = _along(model, name, x[rows], {column: cells.text(int(rows.argmax()))})
        points(ax, x[rows], y[rows], colour)
        entries[level] = ax.plot(grid, model.estimates.predict(design).mean, color=colour)[0]
    legend(ax, entries)
    label(ax, name, response.names[0])


def _is_factor(table: Table, name: str, factor: Column) -> bool:
    return factor.name in (name, f"factor({Named(name)})", f"C({Named(name)})", str(Named(name)))


def has_groups(model: Regression) -> bool:
    """Whether the predictors are one column of numbers and one of a few categories."""
    factors = factors_of(model)
    if len(model.inputs) != 2 or len(factors) != 1 or len(factors[0].levels or ()) > len(PALETTE):
        return False
    return sum(_is_factor(model.table, name, factors[0]) for name in model.inputs) == 1


def group_means(model: Regression, ax: Axes) -> None:
    """With a second factor, a line joins the means of each of its levels."""
    (factor, *others), response = factors_of(model), model.sample.response
    levels, codes, y = factor.levels or (), factor.values, rounded(response.y)
    x = codes + np.random.default_rng(0).uniform(-0.12, 0.12, len(codes))

    def means(rows: Any) -> tuple[Floats, Floats]:
        places, first = np.unique(codes[rows], return_index=True)
        return places, model.estimates.fitted[rows][first]

    entries = {}
    if others:
        for code, (level, colour) in enumerate(zip(others[0].levels or (), PALETTE, strict=False)):
            rows = others[0].values == code
            points(ax, x[rows], y[rows], colour)
            entries[level] = ax.plot(*means(rows), "_-", color=colour, markersize=14)[0]
    else:
        points(ax, x, y)
        places, heights = means(slice(None))
        entries["fitted mean"] = ax.hlines(heights, places - 0.3, places + 0.3, color=BLUE)
    turn = 90 * (len("".join(levels)) > 50)
    ax.set_xticks(range(len(levels)), list(map(literal, levels)), rotation=turn)
    legend(ax, entries)
    label(ax, factor.name, response.names[0])


def against_fitted(fitted: Floats, y: Floats, name: str, ax: Axes) -> None:
    points(ax, fitted, y)
    ends = [fitted.min(), fitted.max()]
    legend(ax, {"observed = fitted": ax.plot(ends, ends, color=BLUE)[0]})
    label(ax, f"fitted {name}", name)


def nonlinear(model: Curve, ax: Axes) -> None:
    name = model.inputs[0]
    x = model.table.numbers(name)
    mean, _ = model.mean.on(model.variables.on(read_table({name: _grid(x)})))
    points(ax, x, model.y)
    ax.plot(_grid(x), mean(model.estimates.coef), color=BLUE)
    label(ax, name, str(model.statement.left))


def probability(model: Regression, ax: Axes) -> None:
    """Against the one predictor, or else against the log odds."""
    fit, response = model.estimates, model.sample.response
    shares = rounded(response.y) / (1 if response.trials is None else response.trials)
    if len(model.inputs) == 1 and not factors_of(model):
        name = model.inputs[0]
        x = model.table.numbers(name)
        grid, rows = _along(model, name, x, {})
        found = fit.predict(rows)
        band = ax.fill_between(grid, *found.confidence.T, color=BLUE, alpha=0.15, linewidth=0)
        curve, entries = found.mean, {"95% for the probability": band}
    else:
        name, slopes = "fitted log odds", fit.coef[model.formula.intercept :]
        x = rounded(model.design.x) @ slopes + fit.coef[0] * model.formula.intercept
        grid, entries = _grid(x), {}
        curve = logistic.probability(grid)
    ax.axhline(0.5, color=GREY, linewidth=0.6, linestyle=":")
    drawn = {"observed": points(ax, x, shares), "fit": ax.plot(grid, curve, color=BLUE)[0]}
    legend(ax, drawn | entries)
    success = f" = {response.classes[1]}" if response.classes else ""
    label(ax, name, f"P({response.names[0]}{success})")


def class_probabilities(model: Regression, ax: Axes) -> None:
    """Along the first predictor, with any others at their means."""
    x, response = rounded(model.design.x), model.sample.response
    if len(model.inputs) == 1:
        name = model.inputs[0]
        grid, rows = _along(model, name, model.table.numbers(name), {})
    else:
        name, rows = model.design.names[0], np.tile(x.mean(axis=0), (_STEPS, 1))
        grid = rows[:, 0] = _grid(x[:, 0])
    curves = zip(response.classes, model.estimates.probabilities(rows).T, cycle(PALETTE))
    legend(ax, {level: ax.plot(grid, p, color=colour)[0] for level, p, colour in curves})
    ax.set_ylim(0, 1)
    label(ax, name, f"probability of each {response.names[0]}")


def ridge_trace(x: Floats, y: Floats, names: Sequence[str], penalty: float, ax: Axes) -> None:
    """The coefficients of the columns `x` as the penalty grows past the chosen one."""
    u, singular, vt = np.linalg.svd(x, full_matrices=False)
    penalties = np.geomspace(min(penalty / 10, 1e-3), max(penalty * 10, 1e2), 200)
    paths = (singular / (singular**2 + penalties[:, None]) * (u.T @ y)) @ vt
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set_prop_cycle(color=PALETTE)
    lines = ax.semilogx(penalties, paths)
    chosen = {"chosen λ": ax.axvline(penalty, color=GREY, linestyle="--", linewidth=1)}
    legend(
        ax, (dict(zip(names, lines, strict=True)) if len(names) <= len(PALETTE) else {}) | chosen
    )
    label(ax, "penalty λ", "scaled slope")


def scatter(
    x: Floats, y: Floats, names: Sequence[str], lines: dict[str, tuple[float, float]], ax: Axes
) -> None:
    """Two columns, and straight lines by their intercepts and slopes."""
    points(ax, x, y)
    ends = np.array([x.min(), x.max()])
    drawn = {
        name: ax.plot(ends, height + slope * ends, color=colour)[0]
        for (name, (height, slope)), colour in zip(lines.items(), PALETTE, strict=False)
    }
    if drawn:
        legend(ax, drawn)
    label(ax, *names)

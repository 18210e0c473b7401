"""Residuals, influence, autocorrelations and forecasts."""

from statistics import NormalDist
from typing import Any

import numpy as np

from derive.data.cells import Floats, Indices
from derive.fitting.regression import Regression
from derive.fitting.series import Series
from derive.render.plots.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Axes,
    label,
    legend,
    points,
    whole_ticks,
)

_MOST_JOINED = 300
_MOST_QUANTILES = 2_000
_SHOWN_PAST = 60


def _zero(ax: Axes) -> None:
    ax.axhline(0, color=GREY, linewidth=0.8)


def against(x: Floats, residuals: Floats, names: tuple[str, str], ax: Axes) -> None:
    _zero(ax)
    points(ax, x, residuals)
    label(ax, *names)


def in_order(residuals: Floats, name: str, ax: Axes) -> None:
    order = np.arange(1, len(residuals) + 1)
    if len(order) <= _MOST_JOINED:
        ax.plot(order, residuals, color=GREY, linewidth=0.6)
    against(order.astype(float), residuals, ("order of the rows", name), ax)
    whole_ticks(ax.xaxis)


def normal_quantiles(values: Floats, name: str, ax: Axes) -> None:
    ordered = np.sort(values[np.isfinite(values)])
    n = len(ordered)
    ranks = np.arange(n)
    if n > _MOST_QUANTILES:  # the tails are kept whole, and the crowded middle is thinned
        tail = _MOST_QUANTILES // 4
        middle = np.linspace(tail, n - tail - 1, 2 * tail).astype(int)
        ranks = np.concatenate([ranks[:tail], middle, ranks[-tail:]])
    # Blom's plotting positions.
    expected = np.array([NormalDist().inv_cdf((k + 0.625) / (n + 0.25)) for k in ranks.tolist()])
    points(ax, expected, ordered[ranks])
    low, high = np.quantile(ordered, [0.25, 0.75])
    ends = expected[[0, -1]]
    ax.plot(ends, (low + high) / 2 + (high - low) / 2 * ends / NormalDist().inv_cdf(0.75), c=BLUE)
    label(ax, "normal quantile", name)


def influence(model: Regression, numbers: Indices, ax: Axes) -> None:
    fit = model.estimates
    h, r = fit.leverage, fit.std_resid
    against(h, r, ("leverage", "standardized residual"), ax)
    right, top = min(1.0, 1.15 * h.max()), max(2.5, 1.2 * np.nanmax(np.abs(r)))
    grid, entries = np.linspace(right / 200, right, 200), {}
    for distance, style in ((0.5, ":"), (1, "--")):
        bound = np.sqrt(distance * len(fit.coef) * (1 - grid) / grid)
        if bound.min() < 0.95 * top:
            lines = ax.plot(grid, bound, grid, -bound, color=ORANGE, linewidth=1, linestyle=style)
            entries[f"Cook's distance {distance}"] = lines[0]
    for row in np.argsort(-np.nan_to_num(fit.cooks_d))[:3]:
        place = str(numbers[row])
        ax.annotate(place, (h[row], r[row]), (4, 3), textcoords="offset points", fontsize="small")
    ax.set(xlim=(0, right), ylim=(-top, top))
    if entries:
        legend(ax, entries)


def correlogram(found: Any, name: str, ax: Axes) -> None:
    _zero(ax)
    band = ax.axhspan(-found.bound, found.bound, color=BLUE, alpha=0.15, linewidth=0)
    ax.vlines(found.lags, 0, found.values, color=INK, linewidth=1)
    points(ax, found.lags, found.values)
    ax.set(xlim=(0, found.lags[-1] + 1), ylim=(-1.05, 1.05))
    whole_ticks(ax.xaxis)
    legend(ax, {"95% for white noise": band})
    label(ax, "lag", name)


def fan(model: Series, steps: int, ax: Axes) -> None:
    n, past = len(model.values), model.values[-_SHOWN_PAST:]
    ahead = np.arange(n, n + steps + 1)
    entries = {"observed": ax.plot(np.arange(n - len(past), n) + 1, past, c=INK, linewidth=1)[0]}
    for level, alpha in ((0.95, 0.12), (0.8, 0.25)):
        found = model.estimates.forecast(steps, level)
        low, high = np.vstack([[past[-1]] * 2, found.interval]).T
        entries[f"{level:.0%}"] = ax.fill_between(ahead, low, high, color=BLUE, alpha=alpha, lw=0)
    entries["forecast"] = ax.plot(ahead, [past[-1], *found.mean], color=BLUE)[0]
    whole_ticks(ax.xaxis)
    legend(ax, entries)
    label(ax, "time", model.text)

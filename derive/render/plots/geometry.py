"""Why a fit is what it is: one point's deviations, and the surface that is optimised."""

from collections.abc import Callable
from typing import Any

import numpy as np

from derive.data.cells import Floats
from derive.fitting.regression import Regression
from derive.render.pages.findings import figure
from derive.render.plots.canvas import BLUE, GREEN, GREY, INK, ORANGE, Axes, label, legend, points
from numeric.extended import rounded
from numeric.generated import grouped_logistic

_MOST_SURFACE_ROWS = 2_000
_THINNEST = 0.99
_SHADES = ("#440154", "#3B528B", "#21918C", "#5EC962")


def deviations(model: Regression, ax: Axes) -> None:
    fit, y = model.estimates, rounded(model.sample.response.y)
    x, mean = rounded(model.design.x)[:, 0], fit.y_mean
    # The clearest point has both parts large, and on the same side.
    row = int(((fit.fitted - mean) * fit.residuals).argmax())
    points(ax, x, y, GREY)
    ends = [x.argmin(), x.argmax()]
    ax.plot(x[ends], fit.fitted[ends], color=INK, linewidth=1)
    ax.axhline(mean, color=GREY, linewidth=1, linestyle="--")
    ax.annotate("ȳ", (1, mean), (4, 0), ax.get_yaxis_transform(), "offset points", va="center")
    here, beside = [x[row]] * 2, [x[row] - 0.025 * np.ptp(x)] * 2
    thick = {"linewidth": 3, "solid_capstyle": "butt"}
    parts = {
        "y − ȳ, in SST": ax.plot(beside, [mean, y[row]], color=GREEN, **thick)[0],
        "ŷ − ȳ, in SSR": ax.plot(here, [mean, fit.fitted[row]], color=BLUE, **thick)[0],
        "y − ŷ, in SSE": ax.plot(here, [fit.fitted[row], y[row]], color=ORANGE, **thick)[0],
    }
    points(ax, x[[row]], y[[row]])
    legend(ax, parts)
    label(ax, model.design.names[0], model.sample.response.names[0])


def _contours(
    model: Regression, cov: Floats, height: Callable[[Floats, Floats], Floats], ax: Axes
) -> tuple[dict[str, Any], Callable[[Floats], Floats]]:
    """The contours by their levels, and what turns coefficients into a place on the axes.

    `height` takes steps from the optimum. The grid follows the valley, however narrow it is.
    """
    coef, name = model.estimates.coef, model.design.names[0]
    radius, angle = np.meshgrid(np.linspace(0, 5, 31), np.linspace(0, 2 * np.pi, 73))
    spread = np.sqrt(cov.diagonal())
    r = np.clip(cov[0, 1] / spread.prod(), -1, 1)
    d_0 = spread[0] * radius * (r * np.cos(angle) + np.sqrt(1 - r * r) * np.sin(angle))
    d_1 = spread[1] * radius * np.cos(angle)
    z = height(d_0, d_1)
    # Far from x = 0 the valley is too thin to see, so the intercept is taken among the data.
    origin = float(rounded(model.design.x).mean()) if abs(r) > _THINNEST else 0.0

    def placed(theta: Floats) -> Floats:
        return np.array([theta[0] + origin * theta[1], theta[1]])

    # Only contours that close inside the grid are drawn.
    edge = z[np.abs(z[:, -1] - z[0, 0]).argmin(), -1]
    levels = np.sort(z[0, 0] + (edge - z[0, 0]) * np.linspace(0.25, 0.98, len(_SHADES)) ** 2)
    grid = placed(np.array([coef[0] + d_0, coef[1] + d_1]))
    lines = ax.contour(*grid, z, levels, colors=_SHADES, linewidths=1.2).legend_elements()[0]
    inside = np.abs(z - z[0, 0]) <= abs(edge - z[0, 0])
    for limit, values in zip((ax.set_xlim, ax.set_ylim), grid[:, inside], strict=True):
        limit(values.min() - 0.05 * np.ptp(values), values.max() + 0.05 * np.ptp(values))
    label(ax, f"intercept at the mean of {name}" if origin else "intercept", f"slope of {name}")
    digits = 2 + max(1, int(np.log10(np.abs(levels).max() / np.diff(levels).min())))
    named = {figure(level, digits): line for level, line in zip(levels, lines, strict=True)}
    optimum = ax.plot(*placed(coef), "o", color=ORANGE, zorder=4)[0]
    return {"optimum": optimum} | named, placed


def squares_surface(model: Regression, ax: Axes) -> None:
    fit, line = model.estimates, model.estimates.line
    shift = line.x_bar / line.s_xx
    inverse = np.array([[1 / fit.n + line.x_bar * shift, -shift], [-shift, 1 / line.s_xx]])

    def sse(d_0: Floats, d_1: Floats) -> Floats:
        return np.asarray(fit.sse + fit.n * (d_0 + d_1 * line.x_bar) ** 2 + line.s_xx * d_1**2)

    legend(ax, _contours(model, fit.cov if fit.sigma > 0 else inverse, sse, ax)[0])


def likelihood_surface(model: Regression, ax: Axes) -> None:
    fit, response = model.estimates, model.sample.response
    x, y = rounded(model.design.x)[:, 0], rounded(response.y)
    m = np.ones(len(y)) if response.trials is None else response.trials
    if len(x) > _MOST_SURFACE_ROWS:
        # With this many rows the surface is its quadratic approximation, to the eye.
        (a, b), (_, c) = np.linalg.inv(fit.cov)

        def loglik(d_0: Floats, d_1: Floats) -> Floats:
            return np.asarray(fit.loglik - (a * d_0**2 + 2 * b * d_0 * d_1 + c * d_1**2) / 2)
    else:
        eta = fit.coef[0] + fit.coef[1] * x
        constant = fit.loglik - grouped_logistic.log_likelihood(y, m, eta)

        def loglik(d_0: Floats, d_1: Floats) -> Floats:
            at = np.vectorize(lambda u, v: grouped_logistic.log_likelihood(y, m, eta + u + v * x))
            return np.asarray(constant + at(d_0, d_1))

    entries, placed = _contours(model, fit.cov, loglik, ax)
    path = placed(np.array([at.theta for at in fit.iterates]).T)
    steps = ax.plot(*path, ".-", color=INK, linewidth=0.8)[0]
    legend(ax, {"Newton": steps} | entries)

"""A plot as a caption and a way to draw it, on the user's axes or as a figure of a page."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any, TypeAlias

from derive.core.errors import DeriveError
from derive.render.page import Figure, Text

# Matplotlib's Axes.
Axes: TypeAlias = Any

# Okabe and Ito's colours, which stay apart under colour blindness.
BLUE, ORANGE, GREEN = "#0072B2", "#D55E00", "#009E73"
PALETTE = (BLUE, ORANGE, GREEN, "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
INK, GREY = "#222222", "#888888"

_INCHES = (5.6, 3.6)
_MOST_VECTOR_POINTS = 2_000
_LONGEST_LABEL = 60
_LEGEND_ROOM = 76
# Without dates or random ids, the same plot gives the same bytes.
_STYLE = {"svg.hashsalt": "derive", "font.size": 10, "text.usetex": False, "pdf.fonttype": 42}
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@dataclass(frozen=True)
class Plot:
    caption: Text
    draw: Callable[[Axes], None]

    def on(self, ax: Axes | None = None) -> Axes:
        """Draws on `ax`, or on a new pyplot figure."""
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=_INCHES, layout="constrained")[1]
            ax.spines[["top", "right"]].set_visible(False)
        elif not hasattr(ax, "set_xlabel"):
            raise DeriveError("A plot is drawn on one Matplotlib Axes, such as plt.subplots()[1].")
        self.draw(ax)
        return ax

    def figure(self, *, announced: bool = True) -> Figure:
        return Figure(self.picture, self.caption, announced)

    def picture(self, format: str) -> bytes:
        import matplotlib.figure

        settings: Any = _STYLE
        with matplotlib.rc_context(settings):
            sheet = matplotlib.figure.Figure(_INCHES, layout="constrained")
            ax = sheet.subplots()
            ax.spines[["top", "right"]].set_visible(False)
            self.draw(ax)
            sheet.savefig(picture := BytesIO(), format=format, dpi=130, metadata=_METADATA[format])
        return picture.getvalue()


def chosen_plot(plots: Mapping[str, Plot], kind: str | None) -> Plot:
    """By default the first."""
    if not plots:
        raise DeriveError("There is no plot of this result.")
    if kind is not None and str(kind) not in plots:
        raise DeriveError(f"There is no plot {kind!r} of this result. Try {', '.join(plots)}.")
    return plots[kind or next(iter(plots))]


def unquoted(text: str) -> str:
    """Without the backticks that a formula puts around a column's name."""
    return re.sub(r"`([^`]+)`", r"\1", text)


def literal(text: str) -> str:
    """A user's text, in which Matplotlib will find no mathematics."""
    line = re.sub(r"[\s\x00-\x1f]+", " ", unquoted(text))
    short = line if len(line) <= _LONGEST_LABEL else line[: _LONGEST_LABEL - 1] + "…"
    return short.replace("$", r"\$")


def points(ax: Axes, x: Any, y: Any, colour: str = INK) -> Any:
    """A scatter that grows fainter, and becomes an image, as the points grow many."""
    many = len(x) > _MOST_VECTOR_POINTS
    size, alpha = (1.5, 0.25) if many else (3, 0.6) if len(x) > 100 else (4.5, 0.9)
    style = {"markersize": size, "alpha": alpha, "markeredgewidth": 0, "zorder": 1.5 if many else 3}
    return ax.plot(x, y, "o", color=colour, rasterized=many, **style)[0]


def label(ax: Axes, x: str, y: str) -> None:
    ax.set_xlabel(literal(x))
    ax.set_ylabel(literal(y))


def legend(ax: Axes, entries: Mapping[str, Any]) -> None:
    """Above the axes, where it hides no point."""
    # The leading space keeps a name that starts with an underscore from being left out.
    names = [" " + literal(name) for name in entries]
    widths = [len(name) + 6 for name in names]
    across = len(names) if sum(widths) <= _LEGEND_ROOM else max(1, _LEGEND_ROOM // max(widths))
    ax.legend(
        list(entries.values()), names, loc="lower left", bbox_to_anchor=(0, 1), ncols=across,
        frameon=False, fontsize="small", handlelength=1.5, handletextpad=0.3, columnspacing=1.2,
        borderaxespad=0.2,
    )  # fmt: skip


def whole_ticks(axis: Any) -> None:
    axis.get_major_locator().set_params(integer=True)

"""The output formats. The command's help reads this, so it imports none of the writers."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from derive.core.errors import DeriveError

if TYPE_CHECKING:
    from derive.steps.record import Detail

WIDTH = 100


class Format(NamedTuple):
    endings: tuple[str, ...]
    # The module of `derive.render.writers` that sets a page. JSON and code are not pages.
    writer: str = ""


class Options(NamedTuple):
    detail: Detail | None = None
    fragment: bool = False
    colour: bool = False
    width: int = WIDTH
    # Python that gives the result again, for a notebook.
    code: str = ""
    # Saves a figure's PDF beside a LaTeX file, and gives its name.
    attach: Callable[[bytes], str] | None = None


FORMATS = {
    "html": Format((".html", ".htm"), "html"),
    "pdf": Format((".pdf",), "pdf"),
    "latex": Format((".tex",), "latex"),
    "markdown": Format((".md", ".markdown", ".qmd", ".rmd"), "markdown"),
    "notebook": Format((".ipynb",), "notebook"),
    "json": Format((".json",)),
    "text": Format((".txt",), "terminal"),
    "python": Format((".py",)),
}
# The endings of a file that holds one plot.
PICTURES = ("png", "svg")
_BY_ENDING = {ending: name for name, format in FORMATS.items() for ending in format.endings}


def format_named(name: str) -> str:
    """A format may be named by its ending: "md" is "markdown"."""
    return _BY_ENDING.get("." + name.lower().removeprefix("."), name.lower())


def format_of(path: Path) -> str:
    if name := _BY_ENDING.get(path.suffix.lower()):
        return name
    endings = " ".join(format.endings[0] for format in FORMATS.values())
    raise DeriveError(
        f"The ending of {path} names no format. Use one of {endings}, or .png for a plot."
    )

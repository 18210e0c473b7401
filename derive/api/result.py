"""What every result can do: print, show in Jupyter, and save in any format."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from derive.api.call import PublicCall
from derive.core.errors import DeriveError
from derive.render.files import figure_saver, write_atomically
from derive.render.formats import FORMATS, PICTURES, Options, format_named, format_of
from derive.render.page import Page
from derive.render.plots.canvas import Plot, chosen_plot
from derive.steps.record import DETAILS, Detail

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result", bound="Result")


class Result(ABC):
    """A subclass gives its page and its dictionary. As a dataclass it needs `repr=False`."""

    _call: PublicCall | None = None

    @abstractmethod
    def page(self) -> Page: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with None for an undefined value."""

    def page_at(self, detail: Detail) -> Page:
        """The page with fewer or more steps, for a result that has steps."""
        return self.page()

    @property
    def exit_status(self) -> int:
        """0 when done or proved, 1 when refuted, 3 when undecided."""
        return 0

    def source_code(self) -> str:
        """The generated Python module that `save` writes to a `.py` file."""
        raise DeriveError("Only a derivation of an estimator has code to save. Try .html or .json.")

    def plots(self) -> Mapping[str, Plot]:
        """The result's plots by kind, the main one first."""
        return {}

    def plot(self, kind: Any = None, ax: Any = None) -> Any:
        """Draws one of `plots()` on Matplotlib axes, new or given, and returns them."""
        if ax is None and hasattr(kind, "figure"):
            kind, ax = None, kind
        return chosen_plot(self.plots(), kind).on(ax)

    def input_files(self) -> list[Path]:
        """The files that this result was made from, which `save` will not overwrite."""
        return self._call.files() if self._call else []

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        detail: Detail | None = None,
        fragment: bool | None = None,
        plot: str | None = None,
    ) -> None:
        """Write a file in the format of its ending: .html .pdf .tex .md .ipynb .json .txt .py.

        `detail` is "brief", "normal" or "full". A `fragment` of LaTeX or HTML has no preamble.
        A .png or .svg file holds one plot: the main one, or the kind `plot`. So can a .pdf file.
        """
        target = Path(path).expanduser()
        if target.exists() and any(f.exists() and f.samefile(target) for f in self.input_files()):
            raise DeriveError(f"{path} is an input, and would be lost. Choose another name.")
        ending = target.suffix.lower().removeprefix(".")
        if ending in PICTURES or (plot and ending == "pdf"):
            content = chosen_plot(self.plots(), plot).picture(ending)
        elif plot:
            raise DeriveError(f"A plot is saved as .png, .svg or .pdf, and {path} is none of them.")
        else:
            options = Options(detail, bool(fragment), attach=figure_saver(target))
            content = self.rendered(format or format_of(target), options, target.parent)
        write_atomically(target, content)

    def render(
        self, format: str = "text", *, detail: Detail | None = None, fragment: bool | None = None
    ) -> str:
        """What `save` would write, as a string."""
        if format_named(format) == "pdf":
            raise DeriveError('A PDF is not text. Try save("handout.pdf").')
        return self.rendered(format, Options(detail, bool(fragment))).decode()

    def rendered(self, format: str, options: Options, folder: Path = Path()) -> bytes:
        """The bytes of a file that is to lie in `folder`."""
        format = format_named(format)
        if format not in FORMATS:
            raise DeriveError(f"There is no format {format!r}. Use one of {', '.join(FORMATS)}.")
        if options.detail not in (None, *DETAILS):
            raise DeriveError(f"detail is one of {', '.join(DETAILS)}, not {options.detail!r}.")
        content: str | bytes
        if format == "json":
            content = json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"
        elif format == "python":
            content = self.source_code()
        else:
            if format == "notebook" and self._call:
                options = options._replace(code=self._call.code(folder))
            page = self.page_at(options.detail) if options.detail else self.page()
            writer = import_module(f"derive.render.writers.{FORMATS[format].writer}")
            content = writer.write(page, options)
        return content.encode(errors="replace") if isinstance(content, str) else content

    def _followed_by(self, result: _Result, *sources: object) -> _Result:
        """A result made from this one and from `sources`, which must not be saved over them."""
        object.__setattr__(result, "_call", self._call and self._call.reading(*sources))
        return result

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


def recorded(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Marks a public function, so that its result knows its input files and how it was made."""

    @wraps(function)
    def recording(*args: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        result = function(*args, **keywords)
        call = PublicCall(function.__name__, args, keywords, Path.cwd())
        object.__setattr__(result, "_call", call)  # Results may be frozen.
        return result

    return recording

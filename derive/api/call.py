"""The call that made a result: which files it read, and the Python that repeats it."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from derive.core.expr import Expr, Relation
from derive.notation.printer import latex


@dataclass(frozen=True)
class PublicCall:
    function: str
    args: tuple[object, ...]
    keywords: Mapping[str, object]
    # Where it was made, for the relative paths among its arguments.
    folder: Path
    # Files that were read afterwards, such as new rows to predict.
    later: tuple[Path, ...] = ()

    def files(self) -> list[Path]:
        return [*self._files((*self.args, *self.keywords.values())), *self.later]

    def reading(self, *sources: object) -> "PublicCall":
        found = replace(self, folder=Path.cwd())._files(sources)
        return replace(self, later=(*self.later, *found))

    def _files(self, values: Iterable[object]) -> list[Path]:
        """Standard input may have been redirected from a file."""
        names = ("/dev/stdin" if isinstance(v, str) and v == "-" else v for v in values)
        return [path for path in map(self._file, names) if path]

    def code(self, folder: Path) -> str:
        """A script that repeats the call when it is run in `folder`."""
        given = [("", arg) for arg in self.args]
        given += [(f"{key}=", value) for key, value in self.keywords.items() if value is not None]
        arguments = []
        for prefix, value in given:
            path = self._file(value)
            arguments.append(prefix + _literal(_seen_from(folder, path) if path else value))
        return f"import derive\n\nresult = derive.{self.function}({', '.join(arguments)})\nresult"

    def _file(self, value: object) -> Path | None:
        if not isinstance(value, str | os.PathLike):
            return None
        # Unlike Path.exists, this answers no for a formula too long to be a file's name.
        path = self.folder / os.path.expanduser(value)  # noqa: PTH111
        return path if os.path.exists(path) else None  # noqa: PTH110


def _seen_from(folder: Path, path: Path) -> str:
    folder = folder.absolute()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _literal(value: Any) -> str:
    """Python source for an argument. A frame becomes a mapping of lists, a formula its LaTeX."""
    if type(value).__module__.startswith("sympy"):
        from derive.notation.sympy_bridge import from_sympy

        value = from_sympy(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "columns"):
        value = {name: value[name] for name in value.columns}
    if isinstance(value, Expr | Relation):
        return repr(latex(value))
    if isinstance(value, float) and not math.isfinite(value):
        return f"float({str(value)!r})"
    if value is None or type(value) in (str, bool, int, float):
        return repr(value)
    if isinstance(value, Fraction):
        return repr(float(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "[" + ", ".join(map(_literal, value)) + "]"
    return "None" if str(value) in ("<NA>", "NaT") else repr(str(value))

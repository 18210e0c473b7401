"""The index of topics: the functions that are marked with `topic` in the chapters' modules.

The marks are read from the source, so a list of topics imports none of them, and showing one
topic imports only its own module.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pathlib import Path

from derive.core.errors import DeriveError
from derive.steps.record import Derivation

Build = Callable[[], Derivation]

# Each chapter is a module or a package beside this one.
_TITLES = {
    "least_squares": "Least squares",
    "diagnostics": "Fit and diagnostics",
    "sampling": "Sampling theory",
    "estimators": "Estimator theory",
    "correlation": "Correlation",
    "time_series": "Time series",
    "logistic": "Logistic regression",
}
_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Topic:
    module: str
    function: str
    name: str
    # Where it ends, in one line of plain text.
    summary: str
    place: int = 0


@dataclass(frozen=True)
class Chapter:
    title: str
    topics: tuple[Topic, ...]


def topic(name: str, summary: str, *, place: int = 0) -> Callable[[Build], Build]:
    """Marks a topic. The arguments must be literals; `place` orders the topics of a chapter."""
    return lambda build: build


@cache
def chapters() -> tuple[Chapter, ...]:
    found = []
    for name, title in _TITLES.items():
        files = [*_FOLDER.glob(f"{name}.py"), *sorted(_FOLDER.glob(f"{name}/*.py"))]
        if marked := [entry for file in files for entry in _marked_in(file)]:
            found.append(Chapter(title, tuple(sorted(marked, key=lambda entry: entry.place))))
    return tuple(found)


def topic_names() -> list[str]:
    return list(_by_name())


@cache
def derivation_of(name: str) -> Derivation:
    """Builds a topic, checking every step."""
    spelt, known = "-".join(name.lower().replace("_", " ").split()), _by_name()
    if entry := known.get(spelt):
        build: Build = getattr(import_module(entry.module), entry.function)
        return replace(build(), name=entry.name)
    near = [one for one in known if spelt and spelt in one]
    near = near or get_close_matches(spelt, known, 1, 0.5)
    hint = f" Did you mean {' or '.join(near[:3])}?" if near else ""
    raise DeriveError(f"There is no topic {name[:60]!r}.{hint} `derive list` shows them all.")


def _by_name() -> dict[str, Topic]:
    return {entry.name: entry for chapter in chapters() for entry in chapter.topics}


def _marked_in(file: Path) -> Iterator[Topic]:
    parts = file.relative_to(_FOLDER).with_suffix("").parts
    module = ".".join(("derive.catalogue", *parts)).removesuffix(".__init__")
    for function in ast.parse(file.read_bytes()).body:
        match function:
            case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("topic"), given, named), *_]):
                options = {str(option.arg): ast.literal_eval(option.value) for option in named}
                yield Topic(module, function.name, *map(ast.literal_eval, given), **options)

"""The index of topics: the functions that are marked with `topic` in the chapters' modules.

The marks are read from the source, so a list of topics imports none of them, and showing one
topic imports only its own module.
"""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pathlib import Path

from derive.core.errors import DeriveError
from derive.steps.record import Derivation

Build = Callable[[], Derivation]

# Each chapter is a package beside this module.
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
        files = sorted(_FOLDER.glob(f"{name}/*.py"))
        marked = [entry for file in files for entry in _marked_in(file)]
        found.append(Chapter(title, tuple(sorted(marked, key=lambda entry: entry.place))))
    return tuple(found)


def topic_names() -> list[str]:
    return list(_by_name())


@cache
def derivation_of(name: str) -> Derivation:
    """Builds a topic, checking every step."""
    spelt = "-".join(name.lower().replace("_", " ").split())
    if entry := _by_name().get(spelt):
        build: Build = getattr(import_module(entry.module), entry.function)
        return replace(build(), name=entry.name)
    near = _near(spelt)
    hint = f" Did you mean {' or '.join(near[:3])}?" if near else ""
    raise DeriveError(f"There is no topic {name[:60]!r}.{hint} `derive list` shows them all.")


def _near(spelt: str) -> list[str]:
    """The topics with a name like this, or else with these words in their summary or chapter."""
    names = topic_names()
    if close := get_close_matches(spelt, names, 1, 0.8):
        return close
    words = set(spelt.split("-"))
    named = [name for name in names if words <= set(name.split("-"))]
    described = [
        entry.name
        for chapter in chapters()
        for entry in chapter.topics
        if words <= set(re.findall(r"\w+", f"{chapter.title} {entry.summary}".lower()))
    ]
    begun = [name for name in names if len(spelt) > 2 and spelt in name]
    return (
        sorted({*named, *described}, key=names.index)
        or begun
        or get_close_matches(spelt, names, 1, 0.65)
    )


def _by_name() -> dict[str, Topic]:
    return {entry.name: entry for chapter in chapters() for entry in chapter.topics}


def _marked_in(file: Path) -> Iterator[Topic]:
    parts = file.relative_to(_FOLDER).with_suffix("").parts
    module = ".".join(("derive.catalogue", *parts))
    for function in ast.parse(file.read_bytes()).body:
        match function:
            case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("topic"), given, named), *_]):
                options = {str(option.arg): ast.literal_eval(option.value) for option in named}
                yield Topic(module, function.name, *map(ast.literal_eval, given), **options)

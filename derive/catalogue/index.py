"""The index of topics. A chapter's module lists its topics by decorating them with `topic`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from derive.core.errors import DeriveError
from derive.steps.record import Derivation

# Each chapter is a module or a package of `derive.catalogue`.
_TITLES = {
    "least_squares": "Least squares",
    "diagnostics": "Fit and diagnostics",
    "sampling": "Sampling theory",
    "estimators": "Estimator theory",
    "correlation": "Correlation",
    "time_series": "Time series",
    "logistic": "Logistic regression",
}
_registered: dict[str, "Topic"] = {}


@dataclass(frozen=True)
class Topic:
    name: str
    # Where it ends, in one line of plain text.
    summary: str
    # Its number within its chapter.
    place: int
    build: Callable[[], Derivation]


@dataclass(frozen=True)
class Chapter:
    title: str
    topics: tuple[Topic, ...]


def topic(
    name: str, summary: str, *, place: int = 0
) -> Callable[[Callable[[], Derivation]], Callable[[], Derivation]]:
    """Lists a topic. Those with the same `place` come in the order in which they are written."""

    def register(build: Callable[[], Derivation]) -> Callable[[], Derivation]:
        _registered[name] = Topic(name, summary, place, build)
        return build

    return register


@cache
def chapters() -> tuple[Chapter, ...]:
    return tuple(chapter for chapter in map(_chapter, _present()) if chapter.topics)


def topic_names() -> list[str]:
    return [entry.name for chapter in chapters() for entry in chapter.topics]


@cache
def derivation_of(name: str) -> Derivation:
    """Builds a topic, checking every step."""
    spelt = "-".join(name.lower().replace("_", " ").split())
    for chapter in map(_chapter, _present()):
        for entry in chapter.topics:
            if entry.name == spelt:
                return replace(entry.build(), name=entry.name)
    known = topic_names()
    near = [one for one in known if spelt and spelt in one] or get_close_matches(
        spelt, known, 1, 0.5
    )
    hint = f" Did you mean {' or '.join(near[:3])}?" if near else ""
    raise DeriveError(f"There is no topic {name[:60]!r}.{hint} `derive list` shows them all.")


def _present() -> list[str]:
    found = {module.name for module in iter_modules(import_module("derive.catalogue").__path__)}
    return [name for name in _TITLES if name in found]


@cache
def _chapter(name: str) -> Chapter:
    module = import_module(f"derive.catalogue.{name}")
    for part in iter_modules(getattr(module, "__path__", ())):
        import_module(f"{module.__name__}.{part.name}")
    own = [entry for entry in _registered.values() if entry.build.__module__.split(".")[2] == name]
    return Chapter(_TITLES[name], tuple(sorted(own, key=lambda entry: entry.place)))

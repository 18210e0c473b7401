"""Derive, verify and run the estimators of a regression course."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.api.computation import compute as compute
    from derive.api.correlation import correlate as correlate
    from derive.api.derivation import Derivation as Derivation
    from derive.api.derivation import least_squares as least_squares
    from derive.api.derivation import topic as topic
    from derive.api.derivation import topics as topics
    from derive.api.estimation import maximum_likelihood as maximum_likelihood
    from derive.api.estimation import method_of_moments as method_of_moments
    from derive.api.exercises import Exercise as Exercise
    from derive.api.exercises import exercise as exercise
    from derive.api.fitted import Fit as Fit
    from derive.api.fitted import fit as fit
    from derive.api.report import Report as Report
    from derive.api.report import check as check
    from derive.api.simulation import Simulation as Simulation
    from derive.api.simulation import simulate as simulate
    from derive.api.site import book as book
    from derive.api.verdict import Verdict as Verdict
    from derive.api.verdict import verify as verify
    from derive.core.errors import DataError as DataError
    from derive.core.errors import DeriveError as DeriveError
    from derive.core.errors import ModelError as ModelError
    from derive.core.errors import NotationError as NotationError

# Each name is imported on first use, so that a command pays only for what it runs.
_EXPORTS = {
    "api.computation": ("compute",),
    "api.correlation": ("correlate",),
    "api.derivation": ("Derivation", "least_squares", "topic", "topics"),
    "api.estimation": ("maximum_likelihood", "method_of_moments"),
    "api.exercises": ("Exercise", "exercise"),
    "api.fitted": ("Fit", "fit"),
    "api.report": ("Report", "check"),
    "api.simulation": ("Simulation", "simulate"),
    "api.site": ("book",),
    "api.verdict": ("Verdict", "verify"),
    "core.errors": ("DataError", "DeriveError", "ModelError", "NotationError"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
_FUNCTION_OF_COMMAND = {
    "list": "topics",
    "show": "topic",
    "mle": "maximum_likelihood",
    "moments": "method_of_moments",
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if function := _FUNCTION_OF_COMMAND.get(name):
            raise AttributeError(f"The command `derive {name}` is derive.{function}() in Python.")
        if name not in _HOMES:
            raise AttributeError(f"module 'derive' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"derive.{_HOMES[name]}"), name)
        return value

    def __dir__():
        return __all__

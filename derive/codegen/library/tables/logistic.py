"""Logistic regression."""

from derive.codegen.library.forms import entrywise, with_complement
from derive.codegen.library.routines import meaning, module, result, routine

_ETA, _Q = r"eta: x_i'\beta", "q: 1 - p_i"

MODULES = (
    module(
        "logistic",
        routine("linear_predictor", meaning(r"\eta"), "X", r"\beta"),
        routine("probability", meaning("p_i"), _ETA),
        routine("log_likelihood", result("log-likelihood in matrices"), "y_i", _ETA),
        routine(
            "gradient",
            result("gradient"),
            *("X", "y_i", "p_i", _Q),
            rules=(entrywise(), with_complement("p_i")),
        ),
        routine("hessian", result("Hessian"), "X", "p_i", _Q),
        routine(
            "newton_step",
            result("Newton step in matrices"),
            "gradient: X'(y - p)",
            "solve: (X'WX)^{-1}",
        ),
    ),
)

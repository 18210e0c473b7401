"""Tests of a model against a larger one that contains it."""

import numpy as np

from numeric import tails
from numeric.errors import InputError
from numeric.fitters.categorical import CategoricalFit
from numeric.fitters.linear import LinearFit
from numeric.fitters.squares import SquaresFit
from numeric.generated import definitions, partial_regression
from numeric.inference import LikelihoodEstimates, TestResult, above_zero, chi_square_test


def f_test(smaller: SquaresFit, larger: SquaresFit) -> TestResult:
    """Whether the extra coefficients of a least-squares fit lower SSE by more than chance."""
    if not isinstance(larger, SquaresFit):
        raise InputError("The F test compares least-squares fits. Use a likelihood-ratio test.")
    q = _extra_coefficients(smaller, larger)
    fall = max(smaller.sse - larger.sse, 0)
    f = float(partial_regression.f_statistic(fall, q, above_zero(larger.mse)))
    return TestResult(
        "F", f, tails.f_tail(f, q, larger.df), (q, larger.df), ("partial-regression",)
    )


def likelihood_ratio_test(smaller: LikelihoodEstimates, larger: LikelihoodEstimates) -> TestResult:
    q = _extra_coefficients(smaller, larger)
    statistic = np.maximum(definitions.likelihood_ratio(larger.loglik, smaller.loglik), 0)
    return chi_square_test("Likelihood ratio χ²", statistic, q)


def _extra_coefficients(smaller: LikelihoodEstimates, larger: LikelihoodEstimates) -> int:
    """Refuses fits that are plainly not nested."""
    q = len(larger.coef) - len(smaller.coef)
    if (smaller.df is None) != (larger.df is None):
        fault = "they are different kinds of model"
    elif smaller.n != larger.n:
        fault = f"one has {smaller.n} rows and the other {larger.n}"
    elif q < 1:
        fault = "the second must have more coefficients than the first"
    elif smaller.loglik > larger.loglik + 1e-9 * (abs(larger.loglik) + larger.n):
        fault = "the larger fits worse"
    elif isinstance(smaller, LinearFit) and isinstance(larger, LinearFit):
        fault = _linear_fault(smaller, larger)
    elif isinstance(smaller, CategoricalFit) and isinstance(larger, CategoricalFit):
        same = smaller.classes == larger.classes and smaller.topics == larger.topics
        fault = "" if same else "their responses or their families differ"
    else:
        fault = ""
    if fault:
        raise InputError(f"The fits are not nested: {fault}. Fit both to the same rows.")
    return q


def _linear_fault(smaller: LinearFit, larger: LinearFit) -> str:
    """Nested fits have the same response, and obey Pythagoras' theorem."""
    responses = [fit.fitted + fit.residuals for fit in (smaller, larger)]
    if np.abs(responses[0] - responses[1]).max() > 1e-9 * np.abs(responses[1]).max():
        return "their responses differ"
    between = smaller.weighted_residuals - larger.weighted_residuals
    if abs(between @ larger.weighted_residuals) > 1e-7 * smaller.sse:
        return "the first has a predictor or weights that the second lacks"
    return ""

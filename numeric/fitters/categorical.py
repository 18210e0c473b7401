"""What binary, multinomial and ordinal fits have in common."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs
from numeric.basis import Basis, by_blocks
from numeric.errors import InputError
from numeric.extended import Numbers, Values
from numeric.generated import definitions, odds_ratio
from numeric.inference import LikelihoodEstimates, TestResult, chi_square_test
from numeric.inputs import Kept, Predictors
from numeric.newton import Iterate, Maximum
from numeric.primitives import Array

MOST_CLASSES = 200


@dataclass(frozen=True, eq=False)
class Estimation:
    """A maximum in working coordinates, with the way back to the caller's."""

    maximum: Maximum
    basis: Basis
    to_original: Array
    x: Kept
    model: Predictors  # for its names: its rows are the caller's, and may have changed

    @property
    def coef(self) -> Array:
        return np.asarray(self.to_original @ self.maximum.theta)

    @property
    def cov(self) -> Array:
        return np.asarray(self.to_original @ self.maximum.cov @ self.to_original.T)

    def rows(self, x_new: Numbers | None) -> Values:
        return self.x.read() if x_new is None else self.model.new_rows(x_new)

    def for_rows(self, x_new: Numbers | None, compute: Callable[[Array, Array], Array]) -> Array:
        """compute(X, θ) on the new rows, or on those of the fit."""
        x, theta = self.rows(x_new), self.maximum.theta
        return by_blocks(len(x), lambda rows: compute(self.basis.columns(x[rows]), theta))


@dataclass(frozen=True, eq=False)
class CategoricalFit(LikelihoodEstimates):
    classes: tuple[Any, ...]
    null_loglik: float = field(repr=False)
    saturated_loglik: float = field(repr=False)
    df_model: int = field(repr=False)  # the coefficients that the null model lacks
    _estimation: Estimation = field(repr=False)

    @property
    def df_resid(self) -> int:
        return self.n - len(self.coef)

    @property
    def deviance(self) -> float:
        return _twice_the_gain(self.saturated_loglik, self.loglik)

    @property
    def null_deviance(self) -> float:
        return _twice_the_gain(self.saturated_loglik, self.null_loglik)

    @cached_property
    def iterates(self) -> tuple[Iterate, ...]:
        """The coefficients and the log-likelihood at each Newton step, the start included."""
        maximum, back = self._estimation.maximum, self._estimation.to_original
        constant = self.loglik - maximum.value
        return tuple(Iterate(back @ at.theta, at.value + constant) for at in maximum.iterates)

    def likelihood_ratio(self) -> TestResult:
        """The test against the model without predictors."""
        statistic = _twice_the_gain(self.loglik, self.null_loglik)
        return chi_square_test("Likelihood ratio χ²", statistic, self.df_model)

    @np.errstate(over="ignore")
    def odds_ratios(self, level: float = 0.95) -> Array:
        """A row of (exp β, low, high) for each coefficient, from its Wald interval."""
        return np.asarray(odds_ratio.odds_ratio(np.column_stack([self.coef, self.conf_int(level)])))

    def in_base(self, base: float) -> Array:
        """The coefficients of the log-odds to another base than e."""
        if not 0 < base < np.inf or base == 1:
            raise InputError(f"The base of a logarithm must be positive and not 1, unlike {base}.")
        return np.asarray(odds_ratio.in_base(self.coef, base))


@dataclass(frozen=True, eq=False)
class ManyClassFit(CategoricalFit):
    _probabilities: Callable[[Array, Array], Array] = field(repr=False)

    def probabilities(self, x_new: Numbers | None = None) -> Array:
        """One row for each point, and one column for each class."""
        return self._estimation.for_rows(x_new, self._probabilities)

    def classify(self, x_new: Numbers | None = None) -> Array:
        """The most probable class of each point."""
        return np.asarray(np.asarray(self.classes)[self.probabilities(x_new).argmax(axis=1)])


def _twice_the_gain(larger: float, smaller: float) -> float:
    """0 where the two differ only by rounding."""
    gain = float(definitions.likelihood_ratio(larger, smaller))
    return gain if gain > 1e-14 * abs(smaller) else 0.0


def null_log_likelihood(counts: Array, intercept: bool) -> float:
    """Of the classes' own shares, or of equal shares if there is no intercept to fit them."""
    if intercept:
        return float(definitions.saturated_log_likelihood(counts, counts.sum()).sum())
    return float(-counts.sum() * np.log(len(counts)))


def coded_classes(
    y: ArrayLike, classes: Sequence[Any] | None, response: str, n: int
) -> tuple[Array, tuple[Any, ...], Array]:
    """Each row's class as 0, 1, ...; the classes in order; and how many rows each has."""
    if classes is None:
        codes, classes = inputs.coded(y, response, n)
    else:
        given = inputs.column(y, response, n)
        advice = f"With `classes`, it must hold their codes, 0 to {len(classes) - 1}."
        inputs.require_all(np.isin(given, np.arange(len(classes))), given, response, advice)
        codes = given.astype(np.intp)
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(
            f"'{response}' must have 2 to {MOST_CLASSES} classes, but it has {len(classes)}."
        )
    counts = np.bincount(codes, minlength=len(classes))
    if not counts.all():
        raise InputError(
            f"No row of '{response}' is '{classes[int(counts.argmin())]}'. Drop that class."
        )
    return codes, tuple(classes), counts

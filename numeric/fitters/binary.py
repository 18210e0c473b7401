"""Logistic regression for outcomes of 0 and 1, or for successes out of trials."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import lgamma

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs
from numeric.errors import InputError
from numeric.extended import Numbers, rounded
from numeric.fitters.categorical import CategoricalFit, Estimation, null_log_likelihood
from numeric.generated import definitions, grouped_logistic, odds_ratio
from numeric.generated import logistic as formulas
from numeric.inference import NAN, Prediction, interval
from numeric.inputs import Kept
from numeric.likelihood import maximum_likelihood
from numeric.primitives import Array


@dataclass(frozen=True)
class _Binary:
    """Outcomes are a column of 0 and 1, or two columns: successes and trials."""

    k: int

    @property
    def start(self) -> Array:
        return np.zeros(self.k)

    @property
    def owners(self) -> Array:
        return np.arange(self.k)

    def to_original(self, linear: Array) -> Array:
        return linear

    def score(self, X: Array, y: Array, theta: Array) -> Array:
        eta = formulas.linear_predictor(X, theta)
        if y.ndim == 1:
            p = formulas.probability(eta.astype(np.float32)).astype(float)
            return np.asarray(formulas.gradient(X, y, p, 1 - p))
        p = formulas.probability(eta)
        return np.asarray(grouped_logistic.gradient(X, y[:, 0], y[:, 1], p, 1 - p))

    def terms(self, X: Array, y: Array, theta: Array) -> tuple[float, Array, Array]:
        eta = formulas.linear_predictor(X, theta)
        p, q = formulas.probability(eta), formulas.probability(-eta)
        if y.ndim == 1:
            value = formulas.log_likelihood(y, eta)
            return value, formulas.gradient(X, y, p, q), formulas.hessian(X, p, q)
        y, m = y.T
        value = grouped_logistic.log_likelihood(y, m, eta)
        return value, grouped_logistic.gradient(X, y, m, p, q), grouped_logistic.hessian(X, m, p, q)

    def margins(self, X: Array, y: Array) -> Array:
        successes, trials = _counts(y)
        return np.vstack([X[successes > 0], -X[successes < trials]])


def _counts(outcomes: Array) -> tuple[Array, Array]:
    if outcomes.ndim == 1:
        return outcomes, np.broadcast_to(1.0, outcomes.shape)
    return outcomes[:, 0], outcomes[:, 1]


@dataclass(frozen=True, eq=False)
class Confusion:
    """Counts of trials, as table[observed][predicted]."""

    table: Array
    cutoff: float

    @property
    def accuracy(self) -> float:
        return float(self.table.trace() / self.table.sum())

    @property
    def sensitivity(self) -> float:
        return float(self.table[1, 1] / self.table[1].sum())

    @property
    def specificity(self) -> float:
        return float(self.table[0, 0] / self.table[0].sum())


@dataclass(frozen=True, eq=False)
class LogisticFit(CategoricalFit):
    _outcomes: Kept = field(repr=False)

    @cached_property
    def fitted(self) -> Array:
        return self.probabilities()

    def probabilities(self, x_new: Numbers | None = None) -> Array:
        return np.asarray(formulas.probability(self._eta(x_new)))

    def classify(self, x_new: Numbers | None = None, cutoff: float = 0.5) -> Array:
        """1 where the probability reaches the cut-off."""
        return (self.probabilities(x_new) >= inputs.proportion(cutoff, "The cut-off")).astype(int)

    def confusion(self, cutoff: float = 0.5) -> Confusion:
        predicted, (y, m) = self.classify(cutoff=cutoff), self._observed
        table = [np.bincount(predicted, counts, minlength=2) for counts in (m - y, y)]
        return Confusion(np.array(table).astype(int), cutoff)

    def predict(self, x_new: Numbers, level: float = 0.95) -> Prediction:
        """Probabilities, with Wald intervals that are formed on the log-odds."""
        estimation = self._estimation

        def variance(X: Array, _: Array) -> Array:
            return np.asarray(((X @ estimation.maximum.cov) * X).sum(axis=1))

        eta, se = self._eta(x_new), np.sqrt(estimation.for_rows(x_new, variance))
        p, q = formulas.probability(eta), formulas.probability(-eta)
        limits = formulas.probability(interval(eta, se, level, None))
        new, old = rounded(estimation.rows(x_new)), rounded(estimation.rows(None))
        outside = ((new < old.min(axis=0)) | (new > old.max(axis=0))).any(axis=1)
        return Prediction(p, p * q * se, limits, None, outside, level)

    @property
    def median_point(self) -> float:
        """The x at which p = 1/2; NaN unless there is an intercept and one slope, not 0."""
        if len(self.coef) != 2 or self.df_model != 1 or abs(self.stat[1]) < 1e-10:
            return NAN
        return float(odds_ratio.median_point(*self.coef))

    @cached_property
    def pearson_resid(self) -> Array:
        eta = np.clip(self._eta(None), -700, 700)  # keeps p and q above 0
        p, q = formulas.probability(eta), formulas.probability(-eta)
        return np.asarray(definitions.pearson_residual(*self._observed, p, q))

    @cached_property
    def deviance_resid(self) -> Array:
        squares = np.abs(definitions.unit_deviance(*self._observed, self._eta(None)))
        return np.asarray(np.sign(self.pearson_resid) * np.sqrt(squares))

    @property
    def _observed(self) -> tuple[Array, Array]:
        return _counts(rounded(self._outcomes.read()))

    def _eta(self, x_new: Numbers | None) -> Array:
        return self._estimation.for_rows(x_new, formulas.linear_predictor)


def _outcomes(y: ArrayLike, trials: ArrayLike | None, response: str, n: int) -> Array:
    successes = inputs.column(y, response, n)
    if trials is None:
        advice = (
            "Logistic outcomes are 0 or 1. For counts give the trials too; "
            "for more classes fit a multinomial or an ordinal model."
        )
        inputs.require_all((successes == 0) | (successes == 1), successes, response, advice)
        return successes
    given = inputs.floats(trials, "trials")
    m = inputs.column(np.full(n, given) if given.ndim == 0 else given, "trials", n)
    advice = "Trials are whole numbers from 1; drop groups that have none."
    inputs.require_all((m >= 1) & (m == np.rint(m)) & (m < 2.0**53), m, "trials", advice)
    counted = (successes >= 0) & (successes <= m) & (successes == np.rint(successes))
    advice = "Successes are whole numbers from 0 to the number of trials, not proportions."
    inputs.require_all(counted, successes, response, advice)
    return np.column_stack([successes, m])


def _log_binomial_coefficients(y: Array, m: Array) -> float:
    def log_factorials(counts: Array) -> float:
        values, times = np.unique(counts, return_counts=True)
        return float(times @ [lgamma(value + 1) for value in values])

    return log_factorials(m) - log_factorials(y) - log_factorials(m - y)


def logistic(
    x: Numbers,
    y: ArrayLike,
    intercept: bool = True,
    *,
    trials: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    response: str = "y",
) -> LogisticFit:
    """logit P(y = 1) = x′β. With `trials`, y counts the successes in each row."""
    model = inputs.predictors(x, names, intercept)
    n, k = len(model.x), len(model.terms)
    outcomes = _outcomes(y, trials, response, n)
    model.require_estimable(k)
    successes, m = _counts(outcomes)
    wins = successes.sum()
    totals = np.array([(n if trials is None else m.sum()) - wins, wins])
    if not totals.all():
        raise InputError(
            f"'{response}' has only {'successes' if wins else 'failures'}. With one outcome the "
            "likelihood has no maximum, as in separation; the data need both."
        )
    maximum, basis = maximum_likelihood(_Binary(k), model, outcomes, model.terms, response)
    estimation = Estimation(maximum, basis, basis.to_original(), Kept(model.x), model)
    constant = saturated = 0.0
    if trials is not None:
        constant = _log_binomial_coefficients(successes, m)
        both = np.array([successes, m - successes])
        saturated = float(definitions.saturated_log_likelihood(both, m).sum())
    return LogisticFit(
        names=model.terms,
        coef=estimation.coef,
        cov=estimation.cov,
        n=n,
        df=None,
        topics=("logistic" if trials is None else "grouped-logistic", "irls", "odds-ratio"),
        loglik=maximum.value + constant,
        classes=(0, 1),
        null_loglik=null_log_likelihood(totals, model.intercept) + constant,
        saturated_loglik=saturated + constant,
        df_model=len(model.names),
        _estimation=estimation,
        _outcomes=Kept(outcomes),
    )


@dataclass(frozen=True, eq=False)
class EmpiricalLogits:
    """One entry for each group that has rows; x is its mean."""

    x: Array
    successes: Array
    trials: Array
    logit: Array
    se: Array
    topics: tuple[str, ...] = ("grouped-logistic",)


def empirical_logits(
    x: ArrayLike,
    y: ArrayLike,
    *,
    trials: ArrayLike | None = None,
    bins: int | ArrayLike | None = None,
    correction: float = 0.5,
) -> EmpiricalLogits:
    """Log-odds by distinct x, or by bin: a number of equal bins, or their edges.

    `correction` is added to the successes and to the failures. Without it, a group with one
    outcome has no logit.
    """
    values = inputs.column(x, "x")
    inputs.require_rows(len(values), 1, "empirical logits")
    successes, m = _counts(_outcomes(y, trials, "y", len(values)))
    if not 0 <= correction < np.inf:
        raise InputError(f"The correction must be 0 or more, not {correction}.")
    distinct, group = np.unique(values if bins is None else _bin(values, bins), return_inverse=True)
    wins, sizes = np.bincount(group, successes), np.bincount(group, m)
    centres = distinct if bins is None else np.bincount(group, values * m) / sizes
    usable = np.where(np.minimum(wins, sizes - wins) + correction > 0, wins, NAN)
    logit = grouped_logistic.empirical_logit(usable, sizes, correction)
    variance = grouped_logistic.empirical_logit_variance(usable, sizes, correction)
    return EmpiricalLogits(centres, wins, sizes, logit, np.sqrt(variance))


def _bin(values: Array, bins: int | ArrayLike) -> Array:
    """Bins hold their left edge, and the last its right edge too."""
    if np.ndim(bins) == 0:
        count = inputs.whole_number(bins, "The number of bins", 1, 10**6)
        edges = np.linspace(values.min(), values.max(), count + 1)
    else:
        edges = inputs.column(bins, "bins")
        if len(edges) < 2 or (np.diff(edges) <= 0).any():
            raise InputError("The edges of the bins must be two or more increasing numbers.")
        inside = (edges[0] <= values) & (values <= edges[-1])
        inputs.require_all(inside, values, "x", "That is outside the bins: widen them.")
    return np.digitize(values, edges[1:-1])

"""Logistic regression for more than two classes: unordered, or ordered with proportional odds."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric import inputs
from numeric.errors import InputError
from numeric.extended import Numbers
from numeric.fitters.categorical import (
    Estimation,
    ManyClassFit,
    coded_classes,
    null_log_likelihood,
)
from numeric.generated import grouped_logistic, logistic
from numeric.generated import multinomial as softmax
from numeric.generated import ordinal as cumulative
from numeric.inputs import Kept, Predictors
from numeric.likelihood import maximum_likelihood
from numeric.primitives import Array


@dataclass(frozen=True, eq=False)
class _Multinomial:
    """θ holds the k coefficients of each class but the first."""

    k: int
    counts: Array
    topic = "multinomial"

    @property
    def start(self) -> Array:
        return np.zeros(len(self.owners))

    @property
    def owners(self) -> Array:
        return np.tile(np.arange(self.k), len(self.counts) - 1)

    def probabilities(self, X: Array, theta: Array) -> Array:
        return np.asarray(softmax.probabilities(self._eta(X, theta)))

    def score(self, X: Array, y: Array, theta: Array) -> Array:
        P = softmax.probabilities(self._eta(X, theta).astype(np.float32)).T[1:]
        return self._score(X, self._indicators(y, np.float32), P, 1 - P)

    def terms(self, X: Array, y: Array, theta: Array) -> tuple[float, Array, Array]:
        eta, Y = self._eta(X, theta), self._indicators(y, float)
        every = softmax.probabilities(eta).T
        # Summing the other classes keeps the digits of a complement that 1 − p would lose.
        P, Q = every[1:], (1 - np.eye(len(every)))[1:] @ every
        hessian = np.empty((len(P), self.k, len(P), self.k))
        for j in range(len(P)):
            hessian[j, :, j] = softmax.diagonal_block(X, P[j], Q[j])
            for k in range(j):
                hessian[j, :, k] = hessian[k, :, j] = softmax.off_diagonal_block(X, P[j], P[k])
        return (
            softmax.log_likelihood(Y.T, eta),
            self._score(X, Y, P, Q),
            hessian.reshape(len(theta), -1),
        )

    def margins(self, X: Array, y: Array) -> Array:
        """The observed class's linear predictor, less each other's."""
        indicators = np.eye(len(self.counts))[:, 1:]
        row, other = np.nonzero(y[:, None] != np.arange(len(self.counts)))
        signs = indicators[y[row]] - indicators[other]
        return np.asarray(signs[:, :, None] * X[row, None, :]).reshape(len(row), -1)

    def to_original(self, one_class: Array) -> Array:
        return np.kron(np.eye(len(self.counts) - 1), one_class)

    def _eta(self, X: Array, theta: Array) -> Array:
        """One column for each class, each in one piece of memory."""
        eta = np.zeros((len(self.counts), len(X)))
        for k, beta in enumerate(theta.reshape(-1, self.k), 1):
            eta[k] = logistic.linear_predictor(X, beta)
        return eta.T

    def _indicators(self, y: Array, dtype: type) -> Array:
        return np.asarray(np.arange(len(self.counts))[:, None] == y, dtype)

    def _score(self, X: Array, Y: Array, P: Array, Q: Array) -> Array:
        classes = zip(Y[1:], P, Q, strict=True)
        return np.concatenate([softmax.gradient(X, *one_class) for one_class in classes])


@dataclass(frozen=True, eq=False)
class _Ordinal:
    """θ holds the slopes, then the thresholds, which stand in for the first column of X."""

    k: int
    counts: Array
    topic = "ordinal"

    @property
    def start(self) -> Array:
        below = self.counts.cumsum()
        return np.append(
            np.zeros(self.k - 1), grouped_logistic.empirical_logit(below[:-1], below[-1], 0)
        )

    @property
    def owners(self) -> Array:
        return np.append(np.arange(1, self.k), np.zeros(len(self.counts) - 1, int))

    def probabilities(self, X: Array, theta: Array) -> Array:
        limits = self._thresholds(theta) - (X[:, 1:] @ theta[: self.k - 1])[:, None]
        return np.asarray(cumulative.probability(limits[:, 1:], limits[:, :-1]))

    def score(self, X: Array, y: Array, theta: Array) -> Array:
        return np.asarray(cumulative.gradient(*self._symbols(X, y, theta)))

    def terms(self, X: Array, y: Array, theta: Array) -> tuple[float, Array, Array]:
        symbols = self._symbols(X, y, theta)
        value = cumulative.log_likelihood(*symbols[3:])
        return value, cumulative.gradient(*symbols), cumulative.hessian(*symbols)

    def margins(self, X: Array, y: Array) -> Array:
        """How far each row is below its upper threshold, and above its lower one."""
        return np.vstack([self._rows(X, y)[y < len(self.counts) - 1], -self._rows(X, y - 1)[y > 0]])

    def to_original(self, linear: Array) -> Array:
        p = self.k - 1
        matrix = np.eye(len(self.owners))
        matrix[:p, :p], matrix[p:, :p] = linear[1:, 1:], -linear[0, 1:]
        return matrix

    def _thresholds(self, theta: Array) -> Array:
        return np.concatenate([[-np.inf], theta[self.k - 1 :], [np.inf]])

    def _symbols(self, X: Array, y: Array, theta: Array) -> tuple[Array, ...]:
        """A, B, D, a, b, d and m of the formulas. Only the inner classes have a width d."""
        p, classes = self.k - 1, len(self.counts)
        thresholds, eta = self._thresholds(theta), X[:, 1:] @ theta[:p]
        a, b = thresholds[1:][y] - eta, thresholds[y] - eta
        unit = np.eye(classes - 1, len(theta), p)
        D, m = unit[1:] - unit[:-1], np.bincount(y, minlength=classes)[1:-1]
        return self._rows(X, y), self._rows(X, y - 1), D, a, b, D @ theta, m

    def _rows(self, X: Array, threshold: Array) -> Array:
        """The gradients of θ_threshold − x′β."""
        p, count = self.k - 1, len(self.counts) - 1
        rows = np.empty((p + count, len(X)))
        np.negative(X[:, 1:].T, out=rows[:p])
        rows[p:] = np.arange(count)[:, None] == threshold
        return rows.T


def _fit(
    family: _Multinomial | _Ordinal,
    model: Predictors,
    codes: Array,
    classes: tuple[Any, ...],
    names: tuple[str, ...],
    response: str,
) -> ManyClassFit:
    model.require_estimable(len(names))
    maximum, basis = maximum_likelihood(family, model, codes, names, response)
    back = family.to_original(basis.to_original())
    estimation = Estimation(maximum, basis, back, Kept(model.x), model)
    return ManyClassFit(
        names=names,
        coef=estimation.coef,
        cov=estimation.cov,
        n=len(codes),
        df=None,
        topics=(family.topic, "irls", "odds-ratio"),
        loglik=maximum.value,
        classes=classes,
        null_loglik=null_log_likelihood(family.counts, model.intercept),
        saturated_loglik=0.0,
        df_model=len(names) - model.intercept * (len(classes) - 1),
        _estimation=estimation,
        _probabilities=family.probabilities,
    )


def multinomial(
    x: Numbers,
    y: ArrayLike,
    intercept: bool = True,
    *,
    classes: Sequence[Any] | None = None,
    names: Sequence[str] | None = None,
    response: str = "y",
) -> ManyClassFit:
    """The log-odds of each class against the first, listed class by class.

    y holds labels, which are sorted; or, with `classes`, the position of each row's class there.
    """
    model = inputs.predictors(x, names, intercept)
    codes, labels, counts = coded_classes(y, classes, response, len(model.x))
    terms = tuple(f"{label}:{term}" for label in labels[1:] for term in model.terms)
    return _fit(_Multinomial(len(model.terms), counts), model, codes, labels, terms, response)


def ordinal(
    x: Numbers,
    y: ArrayLike,
    *,
    classes: Sequence[Any] | None = None,
    names: Sequence[str] | None = None,
    response: str = "y",
) -> ManyClassFit:
    """logit P(y ≤ j) = θ_j − x′β, with the slopes listed before the thresholds.

    y holds numbers; or, with `classes` in their order, the position of each row's class there.
    """
    model = inputs.predictors(x, names)
    codes, labels, counts = coded_classes(y, classes, response, len(model.x))
    if classes is None and isinstance(labels[0], str | bytes):
        raise InputError(
            f"'{response}' is text, which has no order of its own. Give the levels in order as "
            "`classes`, and their positions as y."
        )
    terms = (*model.names, *(f"{lower}|{upper}" for lower, upper in pairwise(labels)))
    return _fit(_Ordinal(len(model.terms), counts), model, codes, labels, terms, response)

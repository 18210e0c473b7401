"""What every fit offers: a coefficient table, intervals and tests."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from numeric import tails
from numeric.cholesky import factor
from numeric.errors import InputError
from numeric.generated import definitions, t_and_f
from numeric.inputs import floats, whole_number
from numeric.primitives import Array, Value

NAN = float("nan")


@dataclass(frozen=True)
class TestResult:
    """A statistic and its p-value; NaN where the data leave them undefined."""

    __test__ = False  # its name would have pytest collect it

    name: str
    value: float
    p: float
    df: tuple[int, ...] = ()
    topics: tuple[str, ...] = ()


def chi_square_test(name: str, statistic: float, df: int, *topics: str) -> TestResult:
    value = float(statistic) if df else NAN
    return TestResult(name, value, tails.chi_square_tail(value, df), (df,), topics)


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry for each new point. Intervals are rows of (low, high)."""

    mean: Array
    se: Array  # of the mean
    confidence: Array
    prediction: Array | None  # for a new observation, where that is a number
    # Outside the range of a predictor, or with more leverage than any row of the data.
    extrapolates: Array | None
    level: float


def interval(estimate: Value, se: Value, level: float, df: float | None) -> Array:
    t = tails.critical_value(level, df)
    limits = t_and_f.lower_limit(estimate, t, se), t_and_f.upper_limit(estimate, t, se)
    return np.stack(limits, axis=-1)


def above_zero(values: Value) -> Value:
    """NaN in place of zeros, so that what is divided by them is undefined, not infinite."""
    return np.where(values > 0, values, NAN)[()]


def read_only(values: Value) -> Array:
    """For arrays that later answers are computed from, so that sorting one cannot spoil them."""
    array = np.asarray(values)
    array.setflags(write=False)
    return array


@dataclass(frozen=True, eq=False)
class Estimates:
    names: tuple[str, ...]
    coef: Array
    cov: Array = field(repr=False)
    n: int
    df: int | None  # of the t statistics; None where they are Wald z
    topics: tuple[str, ...] = field(repr=False)  # of the catalogue, that derive the formulas used

    def __post_init__(self) -> None:
        read_only(self.coef)
        read_only(self.cov)

    def __str__(self) -> str:
        width = max(map(len, self.names))
        headings = ("coef", "se", "z" if self.df is None else "t", "p")
        rows = zip(self.names, self.coef, self.se, self.stat, self.p, strict=True)
        lines = [" " * width + "".join(f"{heading:>14}" for heading in headings)]
        lines += [
            name.ljust(width) + "".join(f"{v:14.6g}" for v in values) for name, *values in rows
        ]
        return "\n".join(lines)

    @cached_property
    def se(self) -> Array:
        return read_only(np.sqrt(self.cov.diagonal()))

    @cached_property
    def stat(self) -> Array:
        return read_only(t_and_f.pivot(self.coef, 0, above_zero(self.se)))

    @cached_property
    def p(self) -> Array:
        return np.asarray(tails.two_sided(self.stat, self.df))

    def conf_int(self, level: float = 0.95) -> Array:
        return interval(self.coef, self.se, level, self.df)

    def wald(self, which: ArrayLike, value: ArrayLike = 0) -> TestResult:
        """Test that coefficients (by name or index), or a matrix times them, equal `value`.

        The statistic is F where the coefficients have t statistics, and otherwise χ².
        """
        contrast = self._contrast(which)
        q = len(contrast)
        target = floats(value, "value")
        if target.shape not in ((), (q,)):
            raise InputError(f"'value' must be one number, or {q}: one for each hypothesis.")
        statistic = NAN
        if (self.se > 0).all():
            found = factor(contrast @ self.cov @ contrast.T, 1e10)
            if found is None:
                raise InputError(
                    "The hypotheses (nearly) repeat one another. Drop one, or compare two fits."
                )
            statistic = float(definitions.wald(contrast @ self.coef - target, found.solve))
        if self.df is None:
            return chi_square_test("Wald χ²", statistic, q, "irls")
        f = definitions.mean_square(statistic, q)
        return TestResult("Wald F", f, tails.f_tail(f, q, self.df), (q, self.df), ("t-and-f",))

    def _contrast(self, which: ArrayLike) -> Array:
        k = len(self.coef)
        given = np.atleast_1d(np.asarray(which, dtype=object))
        if given.ndim == 1 and given.size:
            places = [self.names.index(j) if j in self.names else j for j in given]
            label = "A coefficient that is not given by its name"
            return np.eye(k)[[whole_number(j, label, 0, k - 1) for j in places]]
        if given.ndim != 2 or given.shape[1] != k or not given.size:
            raise InputError(f"Give some coefficients, or a matrix with {k} columns.")
        return floats(given, "which")


@dataclass(frozen=True, eq=False)
class LikelihoodEstimates(Estimates):
    loglik: float

    @property
    def parameters(self) -> int:
        """How many AIC counts: the coefficients, and the error variance if there is one."""
        return len(self.coef) + (self.df is not None)

    @property
    def aic(self) -> float:
        return float(definitions.aic(self.loglik, self.parameters))

    @property
    def bic(self) -> float:
        return float(definitions.bic(self.loglik, self.parameters, self.n))

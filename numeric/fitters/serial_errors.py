"""Regression with AR(1) errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from numeric import inputs
from numeric.basis import Basis
from numeric.errors import ConvergenceError, InputError
from numeric.extended import Extended, Numbers, Values, rounded
from numeric.fitters.linear import LinearFit, ols
from numeric.generated import autocorrelated_errors, normal_equations
from numeric.inference import Estimates

_MOST_ROUNDS = 1000


@dataclass(frozen=True, eq=False)
class SerialFit(Estimates):
    """The standard errors take ρ as known."""

    rho: float
    sigma: float  # of the innovations
    iterations: int
    transformed: LinearFit = field(repr=False)  # the fit to the quasi-differenced rows


def ar1_errors(
    x: Numbers,
    y: Numbers,
    intercept: bool = True,
    *,
    names: Sequence[str] | None = None,
    response: str = "y",
) -> SerialFit:
    """Regression whose errors follow u_t = ρu_{t−1} + ε_t, by iterated Prais–Winsten."""
    model = inputs.predictors(x, names, intercept)
    n = len(model.x)
    fit = ols(model.x, y, intercept, names=model.names, response=response)
    inputs.require_rows(n, len(fit.coef) + 2, "a regression with AR(1) errors")
    if fit.perfect:
        raise InputError(f"The fit to '{response}' is perfect, so its errors have no correlation.")
    # While ρ is sought, residuals stand in for y and x is centred, so that nothing large cancels.
    zeros = np.zeros(len(model.names))
    basis = Basis(model.intercept, fit.x_mean if intercept else zeros)
    X, e = basis.shifted(model.x, extended=isinstance(model.x, Extended)), fit.residuals

    def transformed(columns: Values, target: Values, rho: float) -> LinearFit:
        left, right = _whitened(columns, rho), _whitened(target, rho)
        return ols(left, right, False, names=model.terms, response=response)

    rho, u = 0.0, e
    for iteration in range(1, _MOST_ROUNDS + 1):
        last, rho = rho, float(autocorrelated_errors.lag_one_slope(u))
        if not abs(rho) < 1:
            break
        if abs(rho - last) < 1e-12:
            columns = Basis(model.intercept, zeros).shifted(model.x, extended=True)
            fit = transformed(columns, Extended.of(inputs.response_column(y, response, n)), rho)
            topics = ("autocorrelated-errors", "weighted-least-squares")
            return SerialFit(
                fit.names, fit.coef, fit.cov, n, fit.df, topics, rho, fit.sigma, iteration, fit
            )
        u = rounded(normal_equations.residuals(e, X, transformed(X, e, rho).coef))
    raise ConvergenceError(
        f"The errors' autocorrelation did not converge to a value inside (−1, 1): it reached "
        f"{rho:.4g}. Fit the differences of '{response}', or add a trend."
    )


def _whitened(z: Values, rho: float) -> Values:
    first = autocorrelated_errors.first_row(z[:1], rho)
    rest = autocorrelated_errors.quasi_difference(z[1:], z[:-1], rho)
    high = np.concatenate([rounded(first), rounded(rest)])
    return (
        Extended(high, np.concatenate([first.low, rest.low])) if isinstance(z, Extended) else high
    )

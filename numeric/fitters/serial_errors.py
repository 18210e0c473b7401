"""Regression with AR(1) errors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from numeric import inputs
from numeric.basis import Basis
from numeric.errors import ConvergenceError, InputError
from numeric.extended import Extended, Numbers, Values, rounded
from numeric.fitters.linear import ols
from numeric.generated import autocorrelated_errors, normal_equations
from numeric.inference import Estimates

_MOST_ROUNDS = 1000


@dataclass(frozen=True, eq=False)
class SerialFit(Estimates):
    """The standard errors take ρ as known."""

    rho: float
    sigma: float  # of the innovations
    iterations: int
    durbin_watson: float  # of the innovations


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
    # Residuals in place of y, and centred predictors, leave nothing large to cancel.
    shift = fit.x_mean if intercept else np.zeros(len(model.names))
    basis = Basis(model.intercept, shift)
    X, e = basis.shifted(model.x, extended=isinstance(model.x, Extended)), fit.residuals
    rho, u = 0.0, e
    for iteration in range(1, _MOST_ROUNDS + 1):
        last, rho = rho, float(autocorrelated_errors.lag_one_slope(u))
        if not abs(rho) < 1:
            break
        step = ols(
            _whitened(X, rho), _whitened(e, rho), False, names=model.terms, response=response
        )
        u = rounded(normal_equations.residuals(e, X, step.coef))
        if abs(rho - last) < 1e-12:
            back = basis.to_original()
            return SerialFit(
                names=model.terms,
                coef=fit.coef + back @ step.coef,
                cov=back @ step.cov @ back.T,
                n=n,
                df=step.df,
                topics=("autocorrelated-errors", "weighted-least-squares"),
                rho=rho,
                sigma=step.sigma,
                iterations=iteration,
                durbin_watson=step.durbin_watson,
            )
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

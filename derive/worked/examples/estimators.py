"""Worked examples of estimator theory."""

import numpy as np

from derive.contexts.standard import sample
from derive.core.errors import DataError
from derive.fitting.responses import counts
from derive.worked import binding as bind
from derive.worked.binding import Arrays
from derive.worked.request import Need, Request
from derive.worked.sheet import Sheet
from numeric.tails import chi_square_tail

_COLUMN = Need("one column of numbers", "house", "price")
_COUNTS = Need("one column of counts", "renewals", "visits")


def _column(sheet: Sheet, request: Request, need: Need = _COLUMN) -> Arrays:
    name = request.column(need)
    model = request.fit(f"{name} ~ 1")
    if model.kind != "ols":
        raise request.unsuited(need)
    if len(model.table) < 2:
        raise DataError(f"{request.topic} needs at least two values of {name}, and there is one.")
    request.describe(name, model.table)
    data = bind.named(sheet, model)
    fit = data.fit
    sheet.words["x"] = name
    sheet.say("Here $x$ is <x>.")
    sheet.table(
        {"x_i": data.y, r"x_i - \bar x": fit.residuals, r"(x_i - \bar x)^2": fit.residuals**2}
    )
    sheet.let({r"\bar x": fit.y_mean, "S_{xx}": fit.sse, "s^2": fit.mse})
    sheet.defined(r"\bar x", by=sample())
    return data


def _variance(sheet: Sheet, data: Arrays) -> None:
    sheet.defined("s^2", r"It stands in for $\sigma^2$.", by=sample())
    sheet.record("s", data.fit.sigma)
    sheet.let({r"\sigma^2": data.fit.mse, r"\sigma^4": data.fit.mse**2})


def sample_mean(sheet: Sheet, request: Request) -> None:
    data = _column(sheet, request)
    _variance(sheet, data)
    sheet.let(
        {
            r"\operatorname{Var}(\bar x)": data.fit.cov[0, 0],
            "w_i": np.full(data.fit.n, 1 / data.fit.n),
        }
    )
    sheet.result("Var(xbar)")
    sheet.interpret(
        "The mean of <x> is <mean>. Over new samples of <n>, it would vary with a standard "
        "deviation of about <se>.",
        mean=data.fit.y_mean,
        se=data.fit.se[0],
    )
    sheet.show("qq")


def sample_variance(sheet: Sheet, request: Request) -> None:
    data = _column(sheet, request)
    fit = data.fit
    _variance(sheet, data)
    variance = sheet.result("Var(s^2) if normal", "If <x> is normal.")
    sheet.let({r"\mu_4": np.mean(fit.residuals**4)})
    sheet.result("Var(s^2)", r"With the mean of $(x_i - \bar x)^4$ for $\mu_4$.")
    sheet.interpret(
        "The variance of <x> is estimated at <s2>, give or take <se> if it is normal. The divisor "
        "$n$ would give <low>, and be too small on average.",
        s2=fit.mse,
        se=np.sqrt(variance),
        low=fit.sse / fit.n,
    )
    sheet.show("qq")


def bias_variance(sheet: Sheet, request: Request) -> None:
    data = _column(sheet, request)
    fit, divisors = data.fit, data.fit.n + np.array([-1, 0, 1])
    _variance(sheet, data)
    errors = [sheet.result(name) for name in ("MSE(n - 1)", "MSE(n)", "least MSE")]
    sheet.let({"c": sheet.result("best divisor")})
    bias = fit.sse / divisors - fit.mse
    sheet.listing(
        "Divisor",
        list(map(str, divisors)),
        {
            "Estimate": fit.sse / divisors,
            "Bias": bias * (divisors >= fit.n),
            "Variance": errors - bias**2,
            "MSE": errors,
        },
    )
    sheet.interpret(
        "If <x> is normal, dividing by <best> in place of <usual> lowers the mean squared error of "
        "its estimated variance by <gain>%, at the price of a bias.",
        best=fit.n + 1,
        usual=fit.n - 1,
        gain=100 * (1 - errors[2] / errors[0]),
    )
    bind.check_normality(sheet, data, "the values are normal")
    sheet.show("qq")


def normal_mle(sheet: Sheet, request: Request) -> None:
    data = bind.line(sheet, request)
    bind.require_noise(request, data)
    fit = data.fit
    bind.with_coefficients(sheet, data)
    bind.sums_table(sheet, data)
    sheet.result("beta_1")
    sheet.result("beta_0")
    bind.residuals_table(sheet, data)
    variance = sheet.result("sigma^2 from SSE")
    sheet.let({r"\hat\ell": fit.loglik, r"\hat\sigma": np.sqrt(variance)})
    sheet.result("maximum")
    bind.interpret_slopes(sheet, data)
    sheet.interpret(
        "That is the least-squares line. The likeliest error variance is <ml>, below the "
        "unbiased <s2>.",
        ml=variance,
        s2=fit.mse,
    )
    bind.check_errors(sheet, data, normal=True)
    sheet.show("fit", "qq")


def cramer_rao(sheet: Sheet, request: Request) -> None:
    data = _column(sheet, request, _COUNTS)
    fit = data.fit
    counts(data.y, data.model.formula.response, data.model.sample.variables)
    sheet.let({r"\lambda": sheet.result("lambda", r"It stands in for $\lambda$.")})
    sheet.result("information")
    variance = sheet.result("Var(lambda)", r"This is $1/I(\lambda)$, the bound.")
    sheet.interpret(
        "If <x> is Poisson, its mean is estimated at <mean>, with a standard error of <se> that no "
        "unbiased estimator can beat. Its variance, <s2>, should then be near its mean.",
        mean=fit.y_mean,
        se=np.sqrt(variance),
        s2=fit.mse,
    )
    if fit.y_mean > 0:
        dispersion = chi_square_tail(fit.sse / fit.y_mean, fit.df)
        bind.check(
            sheet,
            "the variance equals the mean",
            "dispersion test",
            2 * min(dispersion, 1 - dispersion),
        )

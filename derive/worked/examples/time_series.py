"""Worked examples of autoregressions."""

import numpy as np

import numeric
from derive.fitting.series import Series, check_unbroken
from derive.render.plots.choosing import correlograms, plots_of
from derive.worked import binding as bind
from derive.worked.binding import upright
from derive.worked.request import Need, Request
from derive.worked.sheet import Sheet

_SERIES = Need("one column", "sunspots", "sunspots")
_STATIONARY = "the series is stationary"
_STEPS = 5
_MOST_LAGS_IN_TABLE = 3


def _series(sheet: Sheet, request: Request) -> Series:
    order = request.setting("order")
    model: Series = request.fit(request.column(_SERIES), "ar", order=1 if order is None else order)
    fit = model.estimates
    request.describe(f"AR({fit.order}) for {model.text}", model.table)
    sheet.words |= {"x": model.text, "mean": fit.mean}
    sheet.spare_plots |= plots_of(model)
    sheet.let({"n": fit.n, r"\sigma^2": fit.sigma2, r"\sigma": np.sqrt(fit.sigma2)})
    gamma = fit.autocovariances
    sheet.let({rf"\gamma_{k}": value for k, value in enumerate(gamma[:3])})
    sheet.let({rf"\rho_{k}": value / gamma[0] for k, value in enumerate(gamma[:3])})
    largest = np.abs(np.roots([1, *-fit.coef])).max()
    evidence = sheet.text("the fit's largest inverse root has size <size>", size=largest)
    sheet.found(_STATIONARY, fit.stationary, evidence)
    sheet.record("coefficients", fit.coef)
    sheet.record("standard errors", fit.se)
    return model


def yule_walker(sheet: Sheet, request: Request) -> None:
    model = _series(sheet, request)
    fit, x = model.estimates, model.values
    order, gamma, d = fit.order, fit.autocovariances, x - fit.mean
    sheet.say(r"Here $x_t$ is <x>, with mean $\bar x$ = <mean>, and $d_t = x_t - \bar x$.")
    products = {
        f"d_t d_{{t+{k}}}": np.append(d[:-k] * d[k:], np.full(k, np.nan))
        for k in range(1, min(order, _MOST_LAGS_IN_TABLE) + 1)
    }
    sheet.table({"x_t": x, "d_t": d, "d_t^2": d**2} | products, index="t")
    for k in range(min(order, _MOST_LAGS_IN_TABLE) + 1):
        lagged = r"\sum_{t=1}^{n-k} (x_t - \bar x)(x_{t+k} - \bar x)"
        sheet.let({lagged: fit.n * gamma[k], r"\hat\gamma_k": gamma[k]})
        sheet.result("sample autocovariance", f"At lag $k = {k}$.")
    sheet.record("autocovariances", gamma)
    sheet.say("These estimates take the place of the true autocovariances.")
    lags = np.arange(order)
    sheet.let({r"\Gamma": gamma[np.abs(lags[:, None] - lags)], r"\gamma": upright(gamma[1:])})
    sheet.let({r"\phi": upright(fit.coef), r"\operatorname{Var}(\hat\phi)": fit.cov})
    sheet.found(r"\det(\Gamma)", True, f"rank {order}")
    sheet.result("phi")
    sheet.result("sigma^2")
    sheet.result("Cov(phi)")
    if order <= 2:
        sheet.say(r"The solved forms agree, with $\rho_k = \gamma_k/\gamma_0$.")
        sheet.let({rf"\phi_{k}": value for k, value in enumerate(fit.coef, 1)})
        for k in range(1, order + 1):
            sheet.result(f"phi_{k} of order {order}")
        sheet.result(f"sigma^2 of order {order}")
    bind.coefficient_table(sheet, fit, {"Std. error": fit.se})
    earlier = ", and the earlier ones by their own coefficients" * (order > 1)
    sheet.interpret(
        f"To predict how far <x> will be from its mean of <mean>, multiply the last deviation by "
        f"<phi>{earlier}. That accounts for <share>% of its variance.",
        phi=fit.coef[0],
        share=100 * (1 - fit.sigma2 / gamma[0]),
    )
    sheet.show("acf", "pacf")


def ar_forecast(sheet: Sheet, request: Request) -> None:
    model = _series(sheet, request)
    fit, z = model.estimates, model.values
    ahead = fit.forecast(_STEPS)
    sheet.say(
        "Here $z_t$ is <x>, and $x_t$ its deviation from the mean. The fit is by Yule–Walker."
    )
    bind.coefficient_table(sheet, fit, {"Std. error": fit.se})
    recent = r"\sum_{j=1}^p \phi_j z_{t-j}"
    sheet.let({"c": fit.constant, r"\mu": fit.mean, r"\sum_{j=1}^p \phi_j": fit.coef.sum()})
    sheet.let({recent: fit.coef @ z[: -fit.order - 1 : -1], r"\hat z_t": ahead.mean[0]})
    sheet.result("mean")
    sheet.result("forecast", "One step beyond the data.")
    if fit.order == 1:
        sheet.let({r"\phi": fit.coef[0], "h": _STEPS, "x_t": z[-1] - fit.mean})
        sheet.let(
            {
                "f_h": ahead.mean[-1] - fit.mean,
                r"\operatorname{Var}(x_{t+h} - f_h)": ahead.se[-1] ** 2,
            }
        )
        sheet.result("gamma_0")
        sheet.result("forecast of order 1", f"The deviation, {_STEPS} steps ahead.")
        sheet.result("error variance of order 1")
    else:
        sheet.let({r"\phi_{22}": numeric.pacf(z, 2).values[1]})
        sheet.let({r"\sum_{j=0}^{h-1} \psi_j^2": ahead.se[-1] ** 2 / fit.sigma2})
        sheet.result("partial autocorrelation")
        sheet.result("error variance", f"{_STEPS} steps ahead.")
    low, high = ahead.interval.T
    columns = {"Forecast": ahead.mean, "Std. error": ahead.se, "95% from": low, "to": high}
    sheet.listing("Steps ahead", list(map(str, range(1, _STEPS + 1))), columns)
    sheet.record("forecasts", ahead.mean)
    sheet.interpret(
        "The next value of <x> is forecast at <next>, with 95% limits of <low> and <high>. "
        "Further ahead, the forecasts return to the mean of <mean>.",
        next=ahead.mean[0],
        low=low[0],
        high=high[0],
    )
    sheet.show("forecast", "pacf")


def autocorrelated_errors(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request)
    check_unbroken(request.table, data.model.table)
    bind.require_noise(request, data)
    fit, e = data.fit, data.fit.residuals
    before = np.append(np.nan, e[:-1])
    sheet.say(
        "Here $e_t$ is the residual of <y> from least squares, with the rows in the order of time."
    )
    columns = {"y_t": data.y, "e_t": e, "e_t^2": e**2, "(e_t - e_{t-1})^2": (e - before) ** 2}
    sheet.table(columns | {"e_t e_{t-1}": e * before}, index="t")
    sheet.let({"e_{t-1}": before, "e_1": e[0], "e_n": e[-1], "d": fit.durbin_watson})
    r = sheet.defined("r_1")
    sheet.result("Durbin-Watson")
    sheet.result("d")
    rho = sheet.result("rho")
    sheet.found(
        "the errors are stationary", abs(rho) < 1, sheet.text(r"$\hat\rho$ = <rho>", rho=rho)
    )
    corrected = numeric.ar1_errors(
        data.model.design.x, data.y, fit.intercept, names=data.model.design.names
    )
    sheet.say(
        "Quasi-differencing and refitting, until $\\rho$ settles at <rho>, corrects the fit.",
        rho=corrected.rho,
    )
    bind.coefficient_table(
        sheet,
        fit,
        {
            "Std. error": fit.se,
            "Corrected": corrected.coef,
            "Its std. error": corrected.se,
        },
    )
    sheet.interpret(
        "Neighbouring residuals of <y> have a correlation of <r>, and $d$ is <d>, against about 2 "
        "for independent errors. Allowing for that multiplies the standard error for <term> by "
        "<ratio>.",
        r=r,
        d=fit.durbin_watson,
        term=fit.names[-1],
        ratio=corrected.se[-1] / fit.se[-1],
    )
    sheet.spare_plots |= correlograms(lambda: e, "the residuals")
    sheet.show("order", "acf")

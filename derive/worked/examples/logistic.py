"""Worked examples of logistic regression."""

from typing import Any

import numpy as np

import numeric
from derive.data.cells import Floats
from derive.render.page import Text, Verbatim
from derive.worked import binding as bind
from derive.worked.binding import Arrays, upright
from derive.worked.numerals import cancelled, total
from derive.worked.request import Need, Request
from derive.worked.sheet import Sheet
from numeric.generated import grouped_logistic as grouped
from numeric.generated import logistic as formulas

_BINARY = Need("a response with two outcomes, and predictors", "hours", "passed ~ hours")
_COUNTS = Need("successes and failures", "tumor", "cbind(tumor, n - tumor) ~ conc")
_CLASSES = Need("a response with a few classes", "commute", "mode ~ distance + income")
_RANKS = Need("a response with a few ordered classes", "ratings", "rating ~ wait + portion")
_TWO, _FEW = range(2, 3), range(3, 13)
_CORRECTION = 0.5


def _fitted(sheet: Sheet, request: Request, need: Need, *, counts: bool = False) -> Arrays:
    model = request.fit(request.formula(need, outcomes=_TWO), "logistic")
    response = model.sample.response
    if not model.formula.terms:
        raise request.unsuited(need)
    if response.trials is not None and not counts:
        raise request.unsuited(
            need, "with one row for each trial (for counts, see grouped-logistic)"
        )
    name = response.names[0]
    sheet.words["event"] = f"{name} = {response.classes[1]}" if response.classes else name
    data = bind.named(sheet, model)
    sheet.record("coefficients", data.fit.coef)
    sheet.record("standard errors", data.fit.se)
    return data


def _iterations(sheet: Sheet, fit: Any) -> None:
    sheet.say("Newton's steps are added until they are negligible.")
    path = np.array([at.theta for at in fit.iterates])
    columns: dict[Text, Any] = {r"$\ell$": [at.value for at in fit.iterates]}
    columns |= dict(zip(map(Verbatim, fit.names), cancelled(path, fit.se).T, strict=True))
    sheet.listing("Step", list(map(str, range(len(path)))), columns)
    sheet.record("iterations", path)


def _estimates(sheet: Sheet, fit: Any, more: dict[Text, Any] | None = None) -> None:
    bind.coefficient_table(
        sheet, fit, {"Std. error": fit.se, "$z$": cancelled(fit.stat, 1), **(more or {})}
    )
    sheet.record("standard errors", fit.se)


def _interpret_odds(sheet: Sheet, data: Arrays) -> None:
    fit, first = data.fit, int(data.model.formula.intercept)
    if not bind.has_free_terms(data):
        sheet.interpret(
            "The fit lowers the deviance of <y> from <a> to <b>.",
            a=fit.null_deviance,
            b=fit.deviance,
        )
        return
    for k, where in enumerate(bind.unit_changes(sheet, data), first):
        sheet.meaning.append(
            (
                where,
                sheet.text(
                    ", the odds of <event> are <ratio> times as large<held>.",
                    ratio=np.exp(fit.coef[k]),
                    held=bind.others_held(data),
                ),
            )
        )
    if len(data.model.inputs) == 1 and not data.model.design.baselines:
        if data.x.min() <= fit.median_point <= data.x.max():
            sheet.interpret("The chances are even where <x> is <even>.", even=fit.median_point)


def _bind_newton(sheet: Sheet, data: Arrays, beta: Floats) -> tuple[Floats, Floats]:
    eta = formulas.linear_predictor(data.X, beta)
    p, q = formulas.probability(eta), formulas.probability(-eta)
    gradient = total(data.X * upright(data.y - p))
    sheet.let({"X'WX": -formulas.hessian(data.X, p, q), "X'(y - p)": upright(gradient)})
    return eta, p


def logistic(sheet: Sheet, request: Request) -> None:
    data = _fitted(sheet, request, _BINARY)
    fit, y, is_line = data.fit, data.y, data.X.shape[1] == 2 and data.model.formula.intercept
    sheet.say(
        f"Here {'$x$ is <x>, and ' * is_line}$y$ is 1 where <event>. Newton's method starts with "
        "every coefficient at zero, where each $p_i$ is one half."
    )
    _bind_newton(sheet, data, np.zeros(len(fit.coef)))
    sheet.result("Newton step in matrices")
    _iterations(sheet, fit)
    sheet.say("At the maximum, the gradient is zero.")
    eta, p = _bind_newton(sheet, data, fit.coef)
    columns = {"y_i": y, r"\eta_i": eta, "p_i": p, "y_i - p_i": y - p}
    if is_line:
        columns = {"x_i": data.x, **columns, "(y_i - p_i) x_i": (y - p) * data.x}
    sheet.table(columns | {"p_i (1 - p_i)": p * (1 - p)}, untotalled=[r"\eta_i"])
    sheet.let({r"\sum (y_i \log p_i + (1 - y_i) \log(1 - p_i))": fit.loglik})
    sheet.let({r"\sum (y_i x_i'\beta - \log(1 + \exp(x_i'\beta)))": fit.loglik})
    sheet.result("log-likelihood" if is_line else "log-likelihood in matrices")
    sheet.result("gradient")
    sheet.result("Hessian")
    sheet.say(
        r"The standard errors are the roots of the diagonal of "
        r"$(\mathbf{X}'\mathbf{W}\mathbf{X})^{-1}$."
    )
    _estimates(sheet, fit)
    _interpret_odds(sheet, data)
    sheet.show("fit", "surface")


def odds_ratio(sheet: Sheet, request: Request) -> None:
    data = _fitted(sheet, request, _BINARY, counts=True)
    fit = data.fit
    if not data.model.formula.intercept:
        raise request.unsuited(_BINARY, "with an intercept")
    ratios = fit.odds_ratios()
    _estimates(sheet, fit, dict(zip(("Odds ratio", "95% from", "to"), ratios.T, strict=True)))
    centre = data.X.mean(axis=0)
    eta = centre @ fit.coef
    held = ", with the other terms at their means" * (len(fit.coef) > 2)
    sheet.say(
        f"Here $x$ is <first>{held}, and $p$ is the probability of <event>.", first=fit.names[1]
    )
    sheet.let(
        {r"\beta_0": eta - centre[1] * fit.coef[1], r"\beta_1": fit.coef[1], r"\eta": eta, "b": 2}
    )
    sheet.result("odds ratio")
    sheet.result("median point", "Where $p$ is one half.")
    sheet.result("inverse of the logit", sheet.text("At the mean, $x$ = <mean>.", mean=centre[1]))
    sheet.result("slope", "There too.")
    sheet.result("other base", "Doublings of the odds for each unit.")
    _interpret_odds(sheet, data)
    sheet.show("fit")


def grouped_logistic(sheet: Sheet, request: Request) -> None:
    data = _fitted(sheet, request, _COUNTS, counts=True)
    fit, y, m = data.fit, data.y, data.model.sample.response.trials
    m = np.ones(len(y)) if m is None else m
    X, p = data.X, fit.fitted
    if m.max() == 1:
        X, first, group = np.unique(X, return_index=True, return_inverse=True, axis=0)
        y, m = (np.bincount(group.ravel(), counts).astype(float) for counts in (y, m))
        p = p[first]
        sheet.say("Rows with the same predictors are put together, which leaves the fit as it is.")
    logits = numeric.empirical_logits(np.arange(len(y)), y, trials=m, correction=_CORRECTION)
    sheet.say("Here $y_i$ counts <event> in $m_i$ trials, and $c$ is one half.")
    given = {"x_i": X[:, -1]} if data.predictors.shape[1] == 1 else {}
    sheet.table(
        given
        | {
            "m_i": m,
            "y_i": y,
            "z_i": logits.logit,
            "v_i": logits.se**2,
            "p_i": p,
            "m_i p_i": m * p,
        },
        untotalled=[*given, "z_i", "v_i", "p_i"],
    )
    sheet.forget("x_i")
    sheet.let(
        {
            "c": _CORRECTION,
            r"\sum (y_i - m_i p_i) x_i": upright(total(X * upright(cancelled(y - m * p, m)))),
        }
    )
    sheet.let({r"\sum m_i p_i (1 - p_i) x_i x_i'": -grouped.hessian(X, m, p, 1 - p)})
    sheet.result("empirical logit", "For the first group.", row=0)
    sheet.result("variance of the empirical logit", row=0)
    sheet.result("log-likelihood", "Without the binomial coefficients.")
    sheet.result("gradient")
    sheet.result("Hessian")
    _iterations(sheet, fit)
    _estimates(sheet, fit)
    _interpret_odds(sheet, data)
    sheet.show("fit")


def irls(sheet: Sheet, request: Request) -> None:
    data = _fitted(sheet, request, _BINARY)
    fit, y, X = data.fit, data.y, data.X
    sheet.say(
        "Here $y$ is 1 where <event>. These are the weights and responses of the second step."
    )
    eta, p = _bind_newton(sheet, data, fit.iterates[min(1, len(fit.iterates) - 1)].theta)
    w = p * formulas.probability(-eta)
    z = eta + (y - p) / w
    columns = {"y_i": y, r"\eta_i": eta, "p_i": p, "w_i": w, "z_i": z, "w_i z_i": w * z}
    sheet.table(columns, untotalled=[r"\eta_i", "z_i"])
    step = numeric.ols(data.predictors, z, data.model.formula.intercept, weights=w)
    sheet.let(
        {"X'Wz": upright(total(X * upright(w * z))), "b": upright(cancelled(step.coef, fit.se))}
    )
    sheet.result("weighted least squares")
    _iterations(sheet, fit)
    sheet.say("The weights at the maximum give the standard errors.")
    _bind_newton(sheet, data, fit.coef)
    sheet.let({r"\operatorname{Var}(\hat\beta)": fit.cov, "[(X'WX)^{-1}]_{jj}": fit.cov[-1, -1]})
    sheet.let({r"\hat\beta_j": fit.coef[-1], "se_j": fit.se[-1], "Z_j": fit.stat[-1]})
    sheet.result("Cov(beta)")
    sheet.result("standard error", sheet.text("For <term>.", term=fit.names[-1]))
    sheet.result("Wald statistic")
    _estimates(sheet, fit)
    _interpret_odds(sheet, data)
    sheet.show("surface" if "surface" in sheet.spare_plots else "fit")


def _of_classes(sheet: Sheet, request: Request, need: Need, family: str) -> tuple[Arrays, Floats]:
    model = request.fit(request.formula(need, outcomes=_FEW), family)
    if not model.formula.terms:
        raise request.unsuited(need)
    data, classes = bind.named(sheet, model), model.sample.response.classes
    p = data.fit.probabilities()
    sheet.say(
        "Here $y$ is the place of <y> among its classes: <classes>.", classes=", ".join(classes)
    )
    _iterations(sheet, data.fit)
    _estimates(sheet, data.fit)
    sheet.say("The fit gives each row a probability for each class.")
    shown = {f"p_{{i,{k}}}": column for k, column in enumerate(p.T[:7], 1)}
    own = np.log(p[np.arange(len(p)), data.y.astype(int)])
    sheet.table({"y_i": data.y + 1, **shown, r"\log p_{i,y_i}": own}, untotalled=["y_i"])
    sheet.record("log-likelihood", data.fit.loglik)
    sheet.show("fit")
    return data, p


def multinomial(sheet: Sheet, request: Request) -> None:
    data, p = _of_classes(sheet, request, _CLASSES, "multinomial")
    classes, X = data.model.sample.response.classes, data.X
    beta = data.fit.coef.reshape(-1, X.shape[1])
    eta = np.append(0, beta @ X[0])
    sheet.say("Take the first row, with $k$ = 2 and $l$ = 1. The baseline's coefficients are zero.")
    sheet.let({r"\eta_{ik}": eta[1], "S_i": np.exp(eta).sum(), "p_{ik}": p[0, 1]})
    sheet.let({r"\eta_{ij}": eta})
    sheet.let({"x_i": upright(X[0]), r"\beta_k - \beta_l": upright(beta[0])})
    sheet.let({r"\log(p_{ik}/p_{il})": np.log(p[0, 1] / p[0, 0])})
    sheet.let({r"\sum (y_{ik} - p_{ik}) x_i": upright(total(X * upright((data.y == 1) - p[:, 1])))})
    sheet.result("probabilities")
    sheet.result("log-odds")
    sheet.result("gradient", "Over all the rows, at the maximum.")
    sheet.let({"p_{ik}": p.ravel()})
    where = next(bind.unit_changes(sheet, data))
    for level, row in zip(classes[1:4], beta, strict=False):
        sheet.meaning.append(
            (
                where,
                sheet.text(
                    ", the odds of <level> against <first> are <ratio> times as large<held>.",
                    level=level,
                    first=classes[0],
                    ratio=np.exp(row[int(data.model.formula.intercept)]),
                    held=bind.others_held(data),
                ),
            )
        )


def ordinal(sheet: Sheet, request: Request) -> None:
    data, p = _of_classes(sheet, request, _RANKS, "ordinal")
    x = data.predictors
    beta, theta = np.split(data.fit.coef, [x.shape[1]])
    # A row in a middle class has a threshold on each side.
    row = int(((data.y > 0) & (data.y < len(theta))).argmax())
    k = min(int(data.y[row]), len(theta) - 1)
    sheet.say("Take row <row>, and class $k$ = <k>.", row=row + 1, k=k + 1)
    sheet.let({r"\theta_k": theta[k], r"x'\beta": x[row] @ beta, "c_k": p[row, : k + 1].sum()})
    sheet.result("cumulative probability")
    if k:
        sheet.let(
            {"a": theta[k] - x[row] @ beta, "b": theta[k - 1] - x[row] @ beta, "P": p[row, k]}
        )
        sheet.result("probability")
        sheet.result("log-likelihood", "This row's share.")
    sheet.let({r"d'\beta": beta[0]})
    ratio = sheet.result(
        "odds ratio", sheet.text("For one unit of <term>.", term=data.fit.names[0])
    )
    evidence = sheet.text("they run from <low> to <high>", low=theta[0], high=theta[-1])
    sheet.found("the thresholds increase", (np.diff(theta) > 0).all(), evidence)
    sheet.meaning.append(
        (
            next(bind.unit_changes(sheet, data)),
            sheet.text(
                ", the odds that <y> is at or below any given class are <ratio> times as "
                "large<held>.",
                ratio=ratio,
                held=bind.others_held(data),
            ),
        )
    )

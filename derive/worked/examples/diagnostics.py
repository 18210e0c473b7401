"""Worked examples of fit and diagnostics."""

import numpy as np

import numeric
from derive.render.plots import curves
from derive.render.plots.canvas import Plot
from derive.worked import binding as bind
from derive.worked.binding import SEVERAL, Arrays, upright
from derive.worked.numerals import total
from derive.worked.request import Request, term_names, without_last
from derive.worked.sheet import Sheet

_LARGEST_HAT = 9


def r_squared(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request)
    fit = data.fit
    if not fit.intercept:
        raise request.unsuited(bind.LINEAR, "with an intercept (without one, see through-origin)")
    bind.require_variation(sheet, request, data)
    if not fit.df:
        bind.require_noise(request, data)
    sheet.say(r"Here $y$ is <y>, with mean $\bar y$ = <mean>.", mean=fit.y_mean)
    sheet.table(bind.squares(data))
    sheet.let({"R_{adj}^2": fit.adj_r2, "df_E": fit.df, "df_T": fit.n - 1, "F": fit.f})
    for name in ("R^2", "R^2 from SSE"):
        sheet.result(name)
    if fit.line:
        sheet.let({"r": np.sign(fit.coef[1]) * fit.multiple_r})
        sheet.result("R^2 of a line")
    sheet.result("adjusted R^2")
    sheet.result("F")
    sheet.interpret(
        "The fit on <x> accounts for <share>% of the variation in <y>, or <adjusted>% after "
        "allowing for the number of terms.",
        share=100 * fit.r2,
        adjusted=100 * fit.adj_r2,
    )
    sheet.show("fit")


def _singled_out(sheet: Sheet, data: Arrays, sizes: np.ndarray) -> int:
    """The row with the greatest size, which the sentences call <row>."""
    row = int(np.nan_to_num(sizes).round(12).argmax())
    sheet.words["row"] = f"row {row + 1}"
    sheet.record("row", row + 1)
    sheet.let({"h_{ii}": data.fit.leverage, "h_i": data.fit.leverage})
    return row


def hat_matrix(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request)
    fit, X, h = data.fit, data.X, data.fit.leverage
    row = _singled_out(sheet, data, h)
    corner = X[:_LARGEST_HAT] @ data.inverse @ X[:_LARGEST_HAT].T
    part = "These are its first rows and columns." * (fit.n > _LARGEST_HAT)
    sheet.say(rf"Row $i$ of $\mathbf{{H}}$ weights the values of <y> to give $\hat y_i$. {part}")
    names = [str(k + 1) for k in range(len(corner))]
    bind.matrix_table(sheet, r"$\mathbf{H}$", names, corner.round(4))
    columns = {"y_i": data.y, r"\hat y_i": fit.fitted, "e_i": fit.residuals, "h_{ii}": h}
    sheet.table(columns | {"1 - h_{ii}": 1 - h, "s^2 (1 - h_{ii})": fit.mse * (1 - h)})
    sheet.let({r"\operatorname{tr}(H)": total(h), r"\operatorname{tr}(I - H)": total(1 - h)})
    sheet.result("tr(H)", "The total of the diagonal.")
    sheet.result("tr(I - H)")
    sheet.interpret(
        "On average a row's own <y> has a weight of <mean> in its fitted value. The weight is "
        "greatest in <row>, at <most>, so that residual varies least.",
        mean=h.mean(),
        most=h[row],
    )
    sheet.show("influence")


def leverage(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request)
    fit, h = data.fit, data.fit.leverage
    row = _singled_out(sheet, data, h)
    sheet.say(
        f"Here {'$x$ is <x> and ' * bool(fit.line)}$y$ is <y>. The formulas are worked for <row>."
    )
    given = {"x_i": data.x, r"(x_i - \bar x)^2": (data.x - fit.line.x_bar) ** 2} if fit.line else {}
    columns = given | {"y_i": data.y, "h_{ii}": h, "e_i": fit.residuals, "r_i": fit.std_resid}
    sheet.table(columns, untotalled=["r_i"], including=row)
    sheet.forget(r"(x_i - \bar x)^2")
    sheet.let({r"\sigma^2": fit.mse})
    if fit.line:
        sheet.result("h_ii", row=row)
        sheet.confirm("sum(h_ii)")
    else:
        sheet.let({"x_i": upright(data.X[row]), "(X'X)^{-1}": data.inverse})
        sheet.result("h_ii in matrices", row=row)
    sheet.result("Var(e_i)", r"With $s^2$ for $\sigma^2$.", row=row)
    sheet.result("standardized residual", row=row)
    sheet.interpret(
        "The greatest leverage is <most>, in <row>: a unit added to its <y> would move its fitted "
        "value by that much. Twice the mean leverage, a common warning level, is <limit>.",
        most=h[row],
        limit=2 * h.mean(),
    )
    sheet.show("influence")


def leave_one_out(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request)
    bind.require_noise(request, data)
    fit, h = data.fit, data.fit.leverage
    row = _singled_out(sheet, data, fit.cooks_d)
    sheet.say("Here $y$ is <y>. The formulas are worked for <row>, which has the most influence.")
    deleted = fit.residuals / np.where(h < 1, 1 - h, np.nan)
    columns = {"y_i": data.y, "e_i": fit.residuals, "h_i": h, "r_i": fit.std_resid}
    columns |= {"e_{(i)}": deleted, "D_i": fit.cooks_d}
    sheet.table(columns, untotalled=["r_i", "e_{(i)}", "D_i"], including=row)
    sheet.let({"x_i": upright(data.X[row]), "(X'X)^{-1}": data.inverse})
    sheet.result("deleted residual", row=row)
    sheet.result("Cook's distance", row=row)
    sheet.result("deleted SSE", row=row)
    change = np.ravel(sheet.result("change in beta", row=row))
    bind.coefficient_table(sheet, fit, {"Without that row": fit.coef - change})
    sheet.interpret(
        "Without <row>, the coefficient of <term> would go from <now> to <then>, and the fit would "
        "miss that row's <y> by <miss>. Its Cook's distance is <d>; one near 1 or above is large.",
        term=fit.names[-1],
        now=fit.coef[-1],
        then=fit.coef[-1] - change[-1],
        miss=abs(deleted[row]),
        d=fit.cooks_d[row],
    )
    sheet.show("influence")


def partial_regression(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request, SEVERAL)
    bind.require_noise(request, data)
    fit, q = data.fit, data.model.design.widths[-1]
    smaller = without_last(data.model)
    y = smaller.estimates.residuals
    Z = np.column_stack(
        [numeric.ols(smaller.design.x, z).residuals for z in data.predictors.T[-q:]]
    )
    sheet.words |= {
        "z": term_names(data.model.formula)[-1],
        "x": ", ".join(term_names(smaller.formula)),
    }
    sheet.say(r"Here $\tilde y$ and $\tilde z$ are what a fit on <x> leaves of <y> and of <z>.")
    columns = {"y_i": data.y, r"\tilde y_i": y, r"\tilde y_i^2": y**2, "e_i^2": fit.residuals**2}
    if q == 1:
        columns |= {
            r"\tilde z_i": Z[:, 0],
            r"\tilde z_i^2": Z[:, 0] ** 2,
            r"\tilde z_i \tilde y_i": Z[:, 0] * y,
        }
    sheet.table(columns)
    test = data.model.against(smaller)
    sheet.let({r"\tilde Z'\tilde Z": Z.T @ Z, r"\tilde Z'\tilde y": upright(Z.T @ y), "q": q})
    sheet.let({r"\hat\gamma": upright(fit.coef[-q:]), "F": test.value})
    # In this topic X is the design without the last term.
    p = len(fit.coef) - q
    sheet.let({"p": p})
    sheet.found(r"\det(X'X)", True, f"rank {p}, without the last term")
    sheet.let({"SSE_R": smaller.estimates.sse, "SSE_F": fit.sse})
    sheet.found(r"\det(\tilde Z'\tilde Z)", True, f"rank {q}")
    sheet.result("gamma", "As in the full fit, below.")
    sheet.result("F")
    bind.coefficient_table(sheet, fit, {"Std. error": fit.se})
    sheet.interpret(
        "Adding <z> to <x> removes <share>% of the error that was left in <y> (<p>).",
        share=100 * (1 - fit.sse / smaller.estimates.sse),
        p=bind.p_text(test.p),
    )
    bind.check_errors(sheet, data, normal=True)
    if q == 1:
        names = [sheet.words[name] + ", given the others" for name in "zy"]
        sheet.plots["added-variable"] = Plot(
            "The added-variable plot. Its slope is the coefficient in the full fit.",
            lambda ax: curves.scatter(Z[:, 0], y, names, {"fit": (0, fit.coef[-1])}, ax),
        )


def collinearity(sheet: Sheet, request: Request) -> None:
    data = bind.least_squares(sheet, request, SEVERAL)
    fit, names = data.fit, data.model.design.names
    spreads, diagonal = (
        ((data.predictors - fit.x_mean) ** 2).sum(axis=0),
        data.inverse.diagonal()[1:],
    )
    j, r2 = int(fit.vif.round(9).argmax()), 1 - 1 / fit.vif
    sheet.say("Each predictor is fitted on the others, which gives its $R_j^2$.")
    sheet.listing(
        "",
        names,
        {
            "$S_{jj}$": spreads,
            "$c_{jj}$": diagonal,
            "$R_j^2$": r2.round(13),
            r"$\mathrm{VIF}_j$": fit.vif,
            "Std. error": fit.se[1:],
        },
    )
    sheet.let(
        {"S_{jj}": spreads[j], "c_{jj}": diagonal[j], "R_j^2": r2[j].round(13), "VIF_j": fit.vif[j]}
    )
    sheet.let({r"\sigma^2": fit.mse, r"\operatorname{Var}(\hat\beta_j)": fit.se[j + 1] ** 2})
    sheet.words["x"] = names[j]
    sheet.result("VIF", "For <x>.")
    sheet.result("VIF from the inverse")
    sheet.result("Var(beta_j)", r"With $s^2$ for $\sigma^2$.")
    sheet.record("all VIFs", fit.vif)
    sheet.interpret(
        "The other predictors account for <share>% of the variation in <x>. That makes the "
        "standard "
        "error of its effect on <y> <ratio> times what it would be were they unrelated.",
        share=100 * r2[j].round(13),
        ratio=np.sqrt(fit.vif[j]),
    )

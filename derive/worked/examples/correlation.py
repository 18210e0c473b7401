"""Worked examples of correlation and association."""

from functools import partial
from typing import Any

import numpy as np

import numeric
from derive.contexts.standard import columns
from derive.core.errors import DataError
from derive.data.cells import Floats
from derive.data.table import Column
from derive.fitting.syntax import Named, Node
from derive.fitting.variables import Variables
from derive.render.page import Text, Verbatim
from derive.render.plots import curves
from derive.render.plots.canvas import Plot
from derive.worked import binding as bind
from derive.worked.binding import LINE, Arrays
from derive.worked.request import Need, Request
from derive.worked.sheet import Check, Sheet
from numeric.correlation import mean_ranks
from numeric.extended import rounded
from numeric.tails import critical_value

_PAIR = Need("two columns of numbers", "house", "price ~ size")
_GROUPS = Need("a column of numbers and one with two values", "hours", "hours ~ passed")
_CATEGORIES = Need("two columns of categories", "bread", "flour ~ oven")
_TWO_BY_TWO = Need("two columns with two values each", "renewals", "renewed ~ plan")
_MOST_LEVELS = 30
_LEAST_EXPECTED = 5


def _pearson(sheet: Sheet, request: Request) -> tuple[Arrays, Any]:
    x, y = request.pair(_PAIR)
    data = bind.line(sheet, request, f"{y} ~ {x}")
    found = numeric.pearson(data.x, data.y, names=(str(x), str(y)))
    bind.sums_table(sheet, data, with_y=True)
    sheet.let({"r": found.value})
    sheet.show("fit")
    return data, found


def _interpret(sheet: Sheet, r: float, what: str = "correlation") -> None:
    trend = (
        f"where <x> is higher, <y> tends to be {bind.direction(r)}" if r else "there is no trend"
    )
    sheet.interpret(f"The {what} of <x> and <y> is <r>: {trend}.", r=r)


def pearson(sheet: Sheet, request: Request) -> None:
    data, found = _pearson(sheet, request)
    sheet.result("r")
    sheet.say("The computing formula needs only the raw sums.")
    x, y = data.x, data.y
    sheet.table({"x_i": x, "y_i": y, "x_i^2": x**2, "y_i^2": y**2, "x_i y_i": x * y})
    sheet.result("computing formula")
    _interpret(sheet, found.value)
    sheet.interpret(
        "A line accounts for <share>% of the variation in either.", share=100 * found.value**2
    )


def correlation_test(sheet: Sheet, request: Request) -> None:
    data, found = _pearson(sheet, request)
    bind.require_noise(request, data)
    sheet.defined("r")
    sheet.let({"t": found.t, "b_1": data.fit.coef[1]})
    sheet.result("t")
    bind.coefficient_table(sheet, data.fit, {"Std. error": data.fit.se, "$t$": data.fit.stat})
    sheet.record("p", found.p)
    _interpret(sheet, found.value)
    sheet.interpret(
        f"At the 5% level it {'can' if found.p < 0.05 else 'cannot'} be told from zero (<p>). The "
        "slope has the same $t$.",
        p=bind.p_text(found.p),
    )
    bind.check_errors(sheet, data, normal=True)


def fisher_z(sheet: Sheet, request: Request) -> None:
    data, found = _pearson(sheet, request)
    bind.require_noise(request, data)
    if found.n < 4:
        raise DataError(f"Fisher's interval needs at least 4 rows, and there are {found.n}.")
    low, high = found.conf_int()
    sheet.let({"c": critical_value(0.95, None), r"\rho_L": low, r"\rho_U": high})
    sheet.defined("r", by=columns())
    sheet.result("z")
    sheet.result("se(z)")
    sheet.result("lower limit", "At 95%.")
    sheet.result("upper limit")
    _interpret(sheet, found.value)
    sheet.interpret(
        "With 95% confidence, the population's lies between <low> and <high>.", low=low, high=high
    )
    bind.check_errors(sheet, data, normal=True)


def bivariate_normal(sheet: Sheet, request: Request) -> None:
    data, found = _pearson(sheet, request)
    line = data.fit.line
    s_x, s_y = np.sqrt(np.array([line.s_xx, line.s_yy]) / (found.n - 1))
    sheet.defined("r", by=columns())
    sheet.say(
        "The sample's means, standard deviations and correlation stand in for the law's. Take "
        "$x$ one standard deviation above its mean."
    )
    sheet.let(
        {r"\rho": found.value, r"\sigma_x": s_x, r"\sigma_y": s_y, r"\beta": data.fit.coef[1]}
    )
    sheet.let({r"\mu_x": line.x_bar, r"\mu_y": line.y_bar, "x": line.x_bar + s_x})
    sheet.result("slope", "The least-squares slope.")
    mean = sheet.result("conditional mean")
    variance = sheet.result("conditional variance")
    sheet.interpret(
        "Where <x> is <at>, one standard deviation above its mean, <y> is expected to be <mean>, "
        "which is <r> standard deviations from its own, give or take <spread>.",
        at=line.x_bar + s_x,
        mean=mean,
        r=abs(found.value),
        spread=np.sqrt(variance),
    )
    if data.fit.sigma > 0:
        bind.check_errors(sheet, data, normal=True)


def _complete(sheet: Sheet, request: Request, x: Node, y: Node) -> Variables:
    table = request.table
    variables = Variables(table.complete(Variables(table).columns(x, y)))
    request.describe(f"{y} and {x}", variables.table)
    sheet.words |= {"x": str(x), "y": str(y), "n": len(variables.table)}
    sheet.let({"n": len(variables.table)})
    return variables


def spearman(sheet: Sheet, request: Request) -> None:
    nodes = request.pair(_PAIR)
    variables, names = _complete(sheet, request, *nodes), list(map(str, nodes))
    u, v = (rounded(variables.numbers(node)) for node in nodes)
    found, x, y = numeric.spearman(u, v, names=names), mean_ranks(u), mean_ranks(v)
    sheet.say("Here $u$ is <x> and $v$ is <y>. Their ranks are $x$ and $y$.")
    sheet.table(
        {"u_i": u, "v_i": v, "x_i": x, "y_i": y, "d_i": x - y, "d_i^2": (x - y) ** 2},
        untotalled=["u_i", "v_i"],
    )
    dx, dy = x - x.mean(), y - y.mean()
    sheet.let({"S_{xx}": dx @ dx, "S_{yy}": dy @ dy, "S_{xy}": dx @ dy})
    repeats = 2 * len(x) - len(np.unique(x)) - len(np.unique(y))
    if repeats:
        sheet.result("r", "Only approximate, since there are ties.", key="short formula")
    sheet.let({"r": found.value})
    if not repeats:
        sheet.result("r")
    sheet.defined("r", "Pearson's formula, on the ranks.", by=columns())
    ties = next(fact.words for fact in sheet.derivation.conditions if "ties" in fact.words)
    sheet.found(
        ties,
        not repeats,
        f"{repeats:,} of the values repeat another" if repeats else "no value repeats",
    )
    _interpret(sheet, found.value, "rank correlation")
    draw = partial(curves.scatter, x, y, [f"rank of {name}" for name in names], {})
    sheet.plots["ranks"] = Plot("The ranks.", draw)


def point_biserial(sheet: Sheet, request: Request) -> None:
    if request.model:
        nodes = list(request.pair(_GROUPS))
    else:
        two = request.two_valued()
        nodes = list(
            map(Named, two[:1] + [name for name in request.numbers() if name not in two][:1])
        )
    if len(nodes) != 2:
        raise request.unsuited(_GROUPS)
    variables = _complete(sheet, request, *nodes)
    group, measured = sorted(
        nodes, key=lambda node: len(variables.categories(node).levels or ()) != 2
    )
    if len((variables.categories(group)).levels or ()) != 2:
        raise request.unsuited(_GROUPS)
    is_number = not isinstance(variables[group], Column)
    data = bind.least_squares(
        sheet, request, LINE, f"{measured} ~ {f'factor({group})' if is_number else group}"
    )
    x, y, levels = data.x, data.y, curves.factors_of(data.model)[0].levels or ()
    found = numeric.point_biserial(x, y, names=(str(group), str(measured)))
    sheet.words |= {"x": str(group), "zero": levels[0], "one": levels[1]}
    sheet.say("Here $y$ is <y>, and $x$ is 1 where <x> is <one>, and 0 where it is <zero>.")
    sheet.table(
        {
            "x_i": x,
            "y_i": y,
            "x_i y_i": x * y,
            "(1 - x_i) y_i": (1 - x) * y,
            r"(y_i - \bar y)^2": (y - data.fit.y_mean) ** 2,
        }
    )
    for name in ("n_1", "n_0", r"\bar y_1", r"\bar y_0"):
        sheet.defined(name)
    sheet.found("neither group is empty", True, f"{(1 - x).sum():.0f} and {x.sum():.0f} rows")
    sheet.defined("s_y", by=columns())
    sheet.let({"r": found.value})
    sheet.result("r")
    sheet.defined("r", "Pearson's formula agrees.", by=columns())
    gap = data.fit.coef[1]
    sheet.interpret(
        f"Where <x> is <one>, the mean of <y> is <gap> {bind.direction(gap)} than where it is "
        "<zero>. "
        "That is a correlation of <r>.",
        gap=abs(gap),
        r=found.value,
    )
    sheet.show("fit")


def _counts(sheet: Sheet, request: Request, need: Need) -> tuple[Floats, Any]:
    """The table of counts, and a function that sets another table of its shape."""
    if need is _TWO_BY_TWO and not request.model and len(two := request.two_valued()) > 1:
        nodes: tuple[Node, Node] = Named(two[1]), Named(two[0])
    else:
        nodes = request.pair(need, of_categories=True)
    variables = _complete(sheet, request, *nodes)
    across, down = map(variables.categories, nodes)
    heads, labels = across.levels or (), down.levels or ()
    most = 2 if need is _TWO_BY_TWO else _MOST_LEVELS
    if not all(2 <= len(levels) <= most for levels in (heads, labels)):
        raise request.unsuited(need, f"but they have {len(labels):,} and {len(heads):,} values")
    observed = numeric.crosstab(down.values, across.values).astype(float)

    def show(corner: str, cells: Floats) -> None:
        whole = np.vstack([cells, cells.sum(axis=0)])
        named: dict[Text, Any] = dict(zip(map(Verbatim, heads), whole.T, strict=True))
        sheet.listing(
            corner, [*labels, "Total"], named | {"Total": whole.sum(axis=1)}, aligned=True
        )

    sheet.say("The rows are <y>, and the columns are <x>.")
    show("Observed", observed)
    sheet.record("observed", observed)
    return observed, show


def chi_square(sheet: Sheet, request: Request) -> None:
    observed, show = _counts(sheet, request, _CATEGORIES)
    test, v = numeric.chi_square(observed), numeric.cramers_v(observed).value
    rows, across, expected = observed.sum(axis=1), observed.sum(axis=0), test.expected
    sheet.let({"R_i": rows[0], "C_j": across[0], "N": rows.sum(), "E_{ij}": expected[0, 0]})
    sheet.result("expected count", "For the first cell.")
    show("Expected", expected)
    show("$(O - E)^2/E$", (observed - expected) ** 2 / expected)
    sheet.let({"O_{ij}": observed.ravel(), "E_{ij}": expected.ravel(), "X^2": test.value})
    sheet.let({"k": min(observed.shape), "V": v})
    sheet.result("chi^2")
    sheet.result("V", "Here $k$ is the shorter side of the table.")
    if observed.shape == (2, 2):
        sheet.let(dict(zip("abcd", observed.ravel(), strict=True)))
        sheet.result("phi")
        sheet.result("two by two")
    sheet.record("p", test.p)
    least = min(rows.min(), across.min())
    sheet.found("no row or column is empty", least > 0, f"the least total is {least:,.0f}")
    smallest = sheet.text("the least is <least>", least=expected.min())
    condition = f"for the $\\chi^2$ law, expected counts of {_LEAST_EXPECTED} or more"
    sheet.guides.append(Check(condition, smallest, bool(expected.min() >= _LEAST_EXPECTED)))
    sheet.interpret(
        f"At the 5% level, <y> and <x> {'are' if test.p < 0.05 else 'are not shown to be'} "
        "associated "
        "(<p>, on <df> df). On a scale from 0 to 1, the strength is <v>.",
        p=bind.p_text(test.p),
        df=test.df,
        v=v,
    )


def tetrachoric(sheet: Sheet, request: Request) -> None:
    observed, _ = _counts(sheet, request, _TWO_BY_TWO)
    found = numeric.tetrachoric(observed)
    sheet.say(
        "The cells $a$, $b$, $c$, $d$ are read row by row. Counts give the same ratio as shares."
    )
    sheet.let(dict(zip("abcd", observed.ravel(), strict=True)) | {r"r_{\cos}": found.cosine})
    sheet.result("cosine formula")
    sheet.record("maximum likelihood", found.value)
    sheet.found("no cell is empty", observed.all(), f"the least count is {observed.min():,.0f}")
    down, across = observed[0].sum() / observed.sum(), observed[:, 0].sum() / observed.sum()
    shares = sheet.text("they split at <down>% and <across>%", down=100 * down, across=100 * across)
    sheet.guides.append(
        Check("for an exact cosine formula, even margins", shares, bool(down == across == 0.5))
    )
    sheet.interpret(
        "If <y> and <x> come from cutting two normal variables, their correlation is <ml> by "
        "maximum likelihood. The cosine formula gives <cosine>.",
        ml=found.value,
        cosine=found.cosine,
    )

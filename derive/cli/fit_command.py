"""derive fit TABLE FORMULA"""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from derive.cli.table_options import add_table_argument, chosen
from derive.core.errors import DeriveError

if TYPE_CHECKING:
    from derive.api.analysis import Analysis
    from derive.api.fitted import Fit
    from derive.api.result import Result

_SWITCHES = {
    "intervals": "confidence intervals of the coefficients",
    "anova": "the analysis of variance, or of deviance",
    "term-tests": "test each term given the others",
    "diagnostics": "each row's residuals, leverage and Cook's distance",
    "residual-tests": "tests of normality and equal variances, and Durbin–Watson",
    "vif": "variance inflation factors",
    "acf": "autocorrelations, ordinary and partial, of a series or of the residuals",
    "odds-ratios": "odds ratios with intervals",
    "logits": "empirical logits",
    "classify": "observed against predicted classes",
}


def add_arguments(parser: ArgumentParser) -> None:
    add_table_argument(parser)
    parser.add_argument("formula", help='as in "depth ~ mileage", or "y = a*exp(b*x)" with --start')
    model = parser.add_argument_group("the model").add_argument
    model("--family", help="ols (default), logistic, multinomial, ordinal or ar")
    model("--start", action="append", metavar="a=1,b=2", help="an equation's starting values")
    model("--weights", metavar="EXPRESSION", help="a column, or an expression like 1/x")
    model(
        "--levels",
        action="append",
        metavar="[COLUMN=]a,b,c",
        help="the order of the response's levels, or of a column's; may be repeated",
    )
    model("--order", type=int, metavar="P", help="the order of an autoregression (default: 1)")
    model("--method", help="for a series: yule-walker (default) or least-squares")
    model("--select", metavar="DIRECTION", help="choose terms: backward, forward or stepwise")
    model("--criterion", help="for --select: aic (default), bic or p")
    model("--alpha", type=float, help="for --select: the p-value to enter and to stay (0.05)")
    more = parser.add_argument_group("more results").add_argument
    for name, meaning in _SWITCHES.items():
        more(f"--{name}", action="store_true", help=meaning)
    more("--compare", metavar="FORMULA", help="test against a smaller or a larger model")
    more(
        "--predict",
        action="append",
        metavar="ROWS",
        help='predict at "x=1,z=2" (may be repeated), or for the rows of a file',
    )
    more("--forecast", type=int, metavar="STEPS", help="forecast a series")
    more(
        "--centre",
        "--center",
        type=float,
        metavar="VALUE",
        help='t, sign and signed-rank tests of "y ~ 1"',
    )
    more("--lags", type=int, metavar="K", help="how many lags --acf shows")
    more("--cutoff", type=float, metavar="P", help="classify at this probability (default: 0.5)")
    more("--bins", metavar="K|EDGES", help="empirical logits in K bins, or between edges 0,5,10")
    more("--base", type=float, help="the coefficients for log odds in this base")


def run(arguments: Namespace) -> "Result":
    from derive.api.fitted import fit

    keys = (
        "family",
        "weights",
        "order",
        "method",
        "select",
        "criterion",
        "alpha",
        "decimal",
        "sheet",
    )
    result = fit(
        arguments.formula,
        arguments.table,
        start=read_start(arguments.start) if arguments.start else None,
        levels=read_levels(arguments.levels, arguments.formula) if arguments.levels else None,
        **{key: getattr(arguments, key) for key in keys},
    )
    return chosen(result.including(*_analyses(result, arguments)), arguments)


def _analyses(fit: "Fit", asked: Namespace) -> Iterator["Analysis"]:
    level = asked.level
    uses_level = asked.predict or asked.odds_ratios or asked.forecast is not None
    if asked.intervals or (level is not None and not uses_level):
        yield fit.confidence_intervals(level)
    if asked.anova:
        yield fit.anova()
    if asked.term_tests:
        yield fit.term_tests()
    if asked.compare:
        yield fit.compare(asked.compare)
    if asked.centre is not None:
        yield fit.location_tests(asked.centre)
    if asked.odds_ratios:
        yield fit.odds_ratios(level)
    if asked.base is not None:
        yield fit.in_base(asked.base)
    if asked.logits or asked.bins:
        yield fit.empirical_logits(_bins(asked.bins) if asked.bins else None)
    if asked.classify or asked.cutoff is not None:
        yield fit.classification(asked.cutoff)
    if asked.diagnostics:
        yield fit.diagnostics()
    if asked.residual_tests:
        yield fit.residual_tests()
    if asked.vif:
        yield fit.collinearity()
    if asked.acf or asked.lags is not None:
        yield fit.autocorrelations(asked.lags)
    if asked.predict:
        yield fit.predict(_new_rows(asked.predict), level=level, cutoff=asked.cutoff)
    if asked.forecast is not None:
        yield fit.forecast(asked.forecast, level=level)


def read_assignments(text: str, option: str) -> dict[str, list[str]]:
    """Read `x=1,2,3,z=4`, where a name may have several values."""
    found: dict[str, list[str]] = {}
    values = None
    for part in re.split("[,;]", text):
        name, sign, value = (piece.strip().strip("`") for piece in part.rpartition("="))
        if sign:
            values = found.setdefault(name, [])
        if values is None or not value:
            raise DeriveError(f"{option} takes names and values, as in x=1,z=2, not {text!r}.")
        values.append(value)
    return found


def _number(text: str, option: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise DeriveError(f"{option} takes numbers, and {text!r} is none.") from None


def read_start(texts: list[str]) -> dict[str, float]:
    given = read_assignments(",".join(texts), "--start")
    return {name: _number(",".join(values), "--start") for name, values in given.items()}


def read_levels(texts: list[str], formula: str) -> Any:
    # A level may hold the sign itself, as "<=50" does.
    named = [re.fullmatch(r"(?:([^=,<>]+)=)?(.*)", text, re.DOTALL) for text in texts]
    orders = {match[1]: match[2].split(",") for match in named if match}
    if list(orders) == [None]:
        return orders[None]
    response = formula.partition("~")[0]
    return {(name or response).strip().strip("`"): order for name, order in orders.items()}


def _bins(text: str) -> int | list[float]:
    return int(text) if text.isdecimal() else [_number(edge, "--bins") for edge in text.split(",")]


def _new_rows(texts: list[str]) -> str | dict[str, list[str]]:
    if len(texts) == 1 and "=" not in texts[0]:
        return texts[0]
    columns: dict[str, list[str]] = {}
    for text in texts:
        given = read_assignments(text, "--predict")
        if any(re.fullmatch(r"0\d\d", value) for values in given.values() for value in values[1:]):
            raise DeriveError(f"In --predict, commas part values. Write {text} without thousands.")
        rows = max(map(len, given.values()))
        if columns and given.keys() != columns.keys():
            raise DeriveError("Each --predict must give values for the same columns.")
        for name, values in given.items():
            columns.setdefault(name, []).extend(values * rows if len(values) == 1 else values)
    return columns

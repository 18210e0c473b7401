"""derive fit TABLE FORMULA"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from derive.cli.lists import read_bins, read_levels, read_rows, read_start
from derive.cli.options import LAYOUT, add_plot_option, picked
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
    add_plot_option(parser)
    parser.add_argument(
        "formula", nargs="?", help='as in "depth ~ mileage", or "y = a*exp(b*x)" with --start'
    )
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
    more(
        "--forecast",
        metavar="STEPS|ROWS",
        help='forecast a series; with predictors, give their next values: "x=1,2,3"',
    )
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

    if arguments.formula is None:
        raise DeriveError(_formula_wanted(arguments))
    if arguments.forecast and "~" not in arguments.formula:
        arguments.family = arguments.family or "ar"
    result = fit(
        arguments.formula,
        arguments.table,
        start=read_start(arguments.start) if arguments.start else None,
        levels=read_levels(arguments.levels, arguments.formula) if arguments.levels else None,
        **picked(arguments, f"family weights order method select criterion alpha {LAYOUT}"),
    )
    return chosen(result.including(*_analyses(result, arguments)), arguments)


def _formula_wanted(arguments: Namespace) -> str:
    from derive.core.wording import listing
    from derive.data.reading import read_table
    from derive.data.table import quoted

    table = read_table(arguments.table, **picked(arguments, LAYOUT))
    names = listing(quoted(name) for name in table.names if name)
    return f'Give a formula, such as "y ~ x + z". The columns of {table.source} are {names}.'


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
        yield fit.empirical_logits(read_bins(asked.bins) if asked.bins else None)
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
        yield fit.predict(read_rows(asked.predict, "--predict"), level=level, cutoff=asked.cutoff)
    if asked.forecast is not None:
        ahead = asked.forecast
        is_count = ahead.lstrip("-").isdecimal()
        yield fit.forecast(
            int(ahead) if is_count else read_rows([ahead], "--forecast"), level=level
        )

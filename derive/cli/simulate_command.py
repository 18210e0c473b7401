"""`derive simulate`."""

from argparse import ArgumentParser, Namespace

from derive.api.result import Result
from derive.cli.options import add_plot_option, add_reading_options, picked


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "statistic", help='a formula such as b_1 or s^2, or an inequality such as "abs(t) > 2"'
    )
    parser.add_argument("--n", "-n", type=int, help="the size of each sample (default: 30)")
    parser.add_argument(
        "--replications", type=int, metavar="COUNT", help="how many samples (default: 10000)"
    )
    parser.add_argument(
        "--errors", metavar="SHAPE", help="normal (the default), skewed, heavy-tailed or uniform"
    )
    parser.add_argument(
        "--values",
        action="append",
        metavar="LIST",
        help="true values and the design, as in beta_1=2,sigma=3,x=1,2,4,8; may be repeated",
    )
    parser.add_argument(
        "--coverage",
        type=float,
        metavar="LEVEL",
        help="count how often the textbook interval of this level, such as 0.95, holds its target",
    )
    parser.add_argument(
        "--seed", type=int, help="the same seed gives the same samples (default: 1)"
    )
    add_reading_options(parser)
    add_plot_option(parser)


def run(arguments: Namespace) -> Result:
    from derive.api.simulation import simulate

    names = "context let assume errors values n replications seed coverage"
    return simulate(arguments.statistic, **picked(arguments, names))

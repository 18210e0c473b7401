"""`derive show`."""

from argparse import ArgumentParser, Namespace

from derive.api.derivation import Derivation, topic
from derive.cli.lists import read_assignments, read_levels, read_start
from derive.cli.options import LAYOUT, add_data_options, add_plot_option, picked


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topic", help="a name from `derive list`, such as sse-minimization")
    add_data_options(parser)
    add_plot_option(parser)
    add = parser.add_argument_group("for the worked examples of some topics").add_argument
    add("--order", type=int, help="of an autoregression (default: 1)")
    add("--weights", metavar="COLUMN", help="for weighted-least-squares: a column, or like 1/x")
    add("--start", action="append", metavar="a=1,b=2", help="for gauss-newton")
    add("--levels", action="append", metavar="a,b,c", help="categories, in order")
    add("--at", metavar="x=1,z=2", help="the new point of prediction")
    add("--penalty", type=float, metavar="LAMBDA", help="for ridge")


def run(arguments: Namespace) -> Derivation:
    return topic(
        arguments.topic,
        start=read_start(arguments.start) if arguments.start else None,
        levels=read_levels(arguments.levels, arguments.model or "") if arguments.levels else None,
        at=read_assignments(arguments.at, "--at") if arguments.at else None,
        **picked(arguments, f"data model order weights penalty {LAYOUT}"),
    )

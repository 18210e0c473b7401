"""What the commands that read a table share."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from derive.cli.options import add_layout_options

if TYPE_CHECKING:
    from derive.api.analysis import Computed
    from derive.api.result import Result


def add_table_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "table",
        help="a CSV, text or .xlsx file, a bundled data set like tire, or - for standard input",
    )
    add_layout_options(parser)
    parser.add_argument(
        "--level", type=float, help="the confidence level of intervals (default: 0.95)"
    )
    parser.add_argument(
        "--derivation", action="store_true", help="show the derivation behind the result instead"
    )


def chosen(result: "Computed", arguments: Namespace) -> "Result":
    return result.derivation() if arguments.derivation else result

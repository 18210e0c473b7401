"""derive correlate TABLE [COLUMN ...]"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from derive.cli.options import LAYOUT, picked
from derive.cli.table_options import add_table_argument, chosen

if TYPE_CHECKING:
    from derive.api.result import Result


def add_arguments(parser: ArgumentParser) -> None:
    add_table_argument(parser)
    parser.add_argument("columns", nargs="*", help="default: all that hold numbers")
    parser.add_argument(
        "--method",
        help="pearson, spearman, covariance, point-biserial, chi-square, cramers-v or tetrachoric "
        "(default: pearson, or what suits columns of text)",
    )
    parser.add_argument("--rho", type=float, help="test this correlation with Fisher's z")
    parser.add_argument("--yates", action="store_true", help="apply Yates's correction to χ²")
    parser.add_argument("--weights", metavar="COLUMN", help="how often each row occurs")
    parser.add_argument(
        "--counts",
        action="store_true",
        help="the file is a contingency table, with its row labels in the first column",
    )


def run(arguments: Namespace) -> "Result":
    from derive.api.correlation import correlate

    given = picked(arguments, f"method level rho yates weights counts {LAYOUT}")
    options = {key: value for key, value in given.items() if value is not False}
    return chosen(correlate(arguments.table, arguments.columns or None, **options), arguments)

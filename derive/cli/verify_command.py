"""`derive verify`."""

from argparse import ArgumentParser, Namespace

from derive.api.result import Result
from derive.cli.options import LAYOUT, add_data_options, add_reading_options, picked


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "claim", help='an equation, inequality or chain in LaTeX or plain text: "SST = SSR + SSE"'
    )
    parser.add_argument("--steps", action="store_true", help="show a proof line by line")
    add_reading_options(parser)
    add_data_options(parser)


def run(arguments: Namespace) -> Result:
    from derive.api.verdict import verify

    names = f"context let assume data model steps {LAYOUT}"
    return verify(arguments.claim, **picked(arguments, names))

"""The options that commands share."""

import re
from argparse import ArgumentParser
from typing import Any

from derive.render.formats import FORMATS, format_named


class FormulaParser(ArgumentParser):
    """Takes `-x + 1` or `-h_ii` for a formula, where argparse would see an unknown option."""

    def _parse_optional(self, arg_string: str) -> Any:
        is_option = re.match(r"--[a-z]{2}|-o\w+\.[a-z]+$", arg_string)
        if is_option or arg_string in self._option_string_actions:
            return super()._parse_optional(arg_string)
        return None


def add_output_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write a file, in the format of its ending: "
        + " ".join(format.endings[0] for format in FORMATS.values()),
    )
    group.add_argument(
        "--format",
        type=format_named,
        choices=FORMATS,
        metavar="FORMAT",
        help=f"print in one of these formats: {', '.join(FORMATS)}",
    )
    group.add_argument(
        "--detail",
        choices=("brief", "normal", "full"),
        help="how many of the steps to show (default: normal)",
    )
    group.add_argument(
        "--fragment", action="store_true", help="write LaTeX or HTML to go inside your own document"
    )


def add_context_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--context",
        metavar="NAME",
        help="what the standard names mean: sample, simple, multiple, logistic, ar1, ar2 or ar "
        "(default: inferred from the names used)",
    )


def add_let_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--let",
        action="append",
        metavar="DEFINITION",
        help='define a name, as in "k_i = (x_i - xbar)/S_xx"; may be repeated',
    )


def add_assume_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--assume",
        action="append",
        metavar="FACT",
        help='add a fact, as in "xbar = 0" or "normal"; may be repeated',
    )


def add_reading_options(parser: ArgumentParser) -> None:
    add_context_option(parser)
    add_let_option(parser)
    add_assume_option(parser)


def add_data_options(parser: ArgumentParser) -> None:
    parser.add_argument("--data", metavar="TABLE", help="a file, or a bundled data set like tire")
    parser.add_argument("--model", metavar="FORMULA", help='its columns, as in "depth ~ mileage"')

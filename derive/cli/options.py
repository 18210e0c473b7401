"""The options that commands share."""

import re
from argparse import ArgumentParser, Namespace
from difflib import get_close_matches
from typing import Any, NoReturn

from derive.render.formats import FORMATS, format_named

LAYOUT = "decimal sheet missing"


class FormulaParser(ArgumentParser):
    """Takes `-x + 1` or `-h_ii` for a formula, where argparse would see an unknown option."""

    def _parse_optional(self, arg_string: str) -> Any:
        is_option = re.match(r"--[a-z]{2}|-o\w+\.[a-z]+$", arg_string)
        if is_option or arg_string in self._option_string_actions:
            return super()._parse_optional(arg_string)
        return None

    def error(self, message: str) -> NoReturn:
        """One line, in place of a listing of every option."""
        if unknown := re.match(r"unrecognized arguments: (--[\w-]+)", message):
            names = [name.lstrip("-") for name in self._option_string_actions]
            close = get_close_matches(unknown[1][2:], names, 1)
            message = f"there is no option {unknown[1]}" + "".join(f" (try --{c})" for c in close)
        elif message.startswith("unrecognized"):
            message += ". Put quotes around a formula"
        self.exit(2, f"{self.prog}: {message}.\n{self.format_usage()}")

    def shorten_usage(self) -> None:
        """Call this once the arguments are added."""
        needed = [one for one in self._actions if one.required or not one.option_strings]
        formatter = self._get_formatter()
        formatter.add_usage(None, needed, (), prefix="")
        self.usage = f"{formatter.format_help().strip()} [options]; --help lists them"


def add_output_options(parser: ArgumentParser) -> None:
    parser.set_defaults(plot=None)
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


def add_plot_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--plot", metavar="KIND", help="save one plot, such as qq, with -o FILE.png, .svg or .pdf"
    )


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--context",
        metavar="NAME",
        help="what the standard names mean: sample, simple, multiple, logistic, ar1, ar2 or ar "
        "(default: inferred from the names used)",
    )
    parser.add_argument(
        "--let",
        action="append",
        metavar="DEFINITION",
        help='define a name, as in "k_i = (x_i - xbar)/S_xx"; may be repeated',
    )
    add_assume_option(parser)


def add_assume_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--assume",
        action="append",
        metavar="FACT",
        help='add a fact, as in "xbar = 0" or "normal"; may be repeated',
    )


def add_layout_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the table")
    group.add_argument("--decimal", metavar="MARK", help=". or , where numbers are ambiguous")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument(
        "--missing",
        action="append",
        metavar="MARK",
        help="a word or a number that marks a missing value, such as -99; may be repeated",
    )


def add_data_options(parser: ArgumentParser) -> None:
    parser.add_argument("--data", metavar="TABLE", help="a file, or a bundled data set like tire")
    parser.add_argument("--model", metavar="FORMULA", help='its columns, as in "depth ~ mileage"')
    add_layout_options(parser)


def picked(arguments: Namespace, names: str) -> dict[str, Any]:
    """The options that go to a public function as they are."""
    return {name: getattr(arguments, name) for name in names.split()}

"""`derive check`."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from time import monotonic

from derive.api.report import Report, check
from derive.render.formats import FORMATS, format_named

_FORMATS = ("github", *(name for name in FORMATS if name != "python"))


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="FILE",
        help="a .tex, .md, .Rmd, .qmd or .ipynb file, or a folder",
    )
    parser.add_argument(
        "--macros",
        action="append",
        metavar="FILE",
        help="a file of macros that the documents use but do not include; may be repeated",
    )
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="list every link, with its verdict and reason"
    )
    parser.add_argument(
        "--format",
        type=format_named,
        choices=_FORMATS,
        metavar="FORMAT",
        help=f"print in one of these formats: {', '.join(_FORMATS)}",
    )


def run(arguments: Namespace) -> Report:
    line = _ProgressLine()
    try:
        return check(
            *arguments.paths,
            macros=arguments.macros,
            verbose=arguments.verbose,
            progress=line.show if sys.stderr.isatty() else None,
        )
    finally:
        line.clear()


class _ProgressLine:
    """One line on standard error, which appears only once a run has taken a second."""

    def __init__(self) -> None:
        self.due = monotonic() + 1
        self.width = 0

    def show(self, file: str, done: int, total: int) -> None:
        if monotonic() >= self.due:
            self.due = monotonic() + 0.1
            text = f"{100 * done // total:3}% of {file}"[: shutil.get_terminal_size().columns - 1]
            print(f"\r{text:<{self.width}}", end="", file=sys.stderr, flush=True)
            self.width = len(text)

    def clear(self) -> None:
        if self.width:
            print(f"\r{'':<{self.width}}\r", end="", file=sys.stderr, flush=True)

"""`derive book`."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from derive.api.result import Result
from derive.core.errors import DeriveError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topics", nargs="*", help="only these topics (default: all)")
    parser.add_argument(
        "-o", "--output", dest="folder", required=True, help="the folder to write in, such as site/"
    )
    parser.add_argument("--fragment", action="store_true", help=SUPPRESS)
    parser.add_argument("--format", choices=("text", "json"), help="how to list what was written")
    parser.set_defaults(output=None)


def run(arguments: Namespace) -> Result:
    from derive.api.site import book

    if arguments.fragment:
        raise DeriveError("A book's pages are whole. For a fragment, try `derive show`.")
    return book(arguments.folder, topics=arguments.topics, detail=arguments.detail)

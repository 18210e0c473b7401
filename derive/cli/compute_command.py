"""`derive compute`."""

from argparse import ArgumentParser, Namespace

from derive.api.computation import compute
from derive.api.derivation import Derivation
from derive.cli.options import add_reading_options, picked


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("expression", help='a formula in LaTeX or plain text: "Var(b_1)"')
    add_reading_options(parser)


def run(arguments: Namespace) -> Derivation:
    return compute(arguments.expression, **picked(arguments, "context let assume"))

"""`derive least-squares`."""

from argparse import ArgumentParser, Namespace

from derive.api.derivation import Derivation, least_squares
from derive.cli.options import add_assume_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help='an equation, as in "y_i = a + b/x_i" or "y = X beta"')
    parser.add_argument(
        "--params",
        metavar="NAMES",
        help="the parameters, as in a,b (default: every name in the model that has no index)",
    )
    parser.add_argument("--weights", metavar="FORMULA", help='the weight of row i, as in "w_i"')
    parser.add_argument("--penalty", metavar="FORMULA", help='added to the sum, as in "k b^2"')
    add_assume_option(parser)


def run(arguments: Namespace) -> Derivation:
    return least_squares(
        arguments.model,
        params=arguments.params,
        weights=arguments.weights,
        penalty=arguments.penalty,
        assume=arguments.assume,
    )

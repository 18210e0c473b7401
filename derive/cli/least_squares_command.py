"""`derive least-squares`."""

from argparse import ArgumentParser, Namespace

from derive.api.derivation import least_squares
from derive.api.result import Result
from derive.cli.model_options import add_model_arguments, with_estimates
from derive.cli.options import picked


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser, 'an equation, as in "y_i = a + b/x_i" or "y = X beta"', "a,b")
    parser.add_argument("--weights", metavar="FORMULA", help='the weight of row i, as in "w_i"')
    parser.add_argument("--penalty", metavar="FORMULA", help='added to the sum, as in "k b^2"')


def run(arguments: Namespace) -> Result:
    options = picked(arguments, "params weights penalty assume")
    return with_estimates(least_squares(arguments.model, **options), arguments)

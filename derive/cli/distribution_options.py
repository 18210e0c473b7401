"""The arguments that `derive mle` and `derive moments` share."""

from argparse import ArgumentParser

from derive.cli.options import add_assume_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        help='a family, as in "x_i ~ Gamma(k, theta)", or a density, as in "f(x) = a x^(a - 1)"',
    )
    parser.add_argument(
        "--params",
        metavar="NAMES",
        help="what to estimate, as in mu,sigma^2 (default: every name that has no index)",
    )
    add_assume_option(parser)

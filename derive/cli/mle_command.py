"""`derive mle`."""

from argparse import Namespace

from derive.api.derivation import Derivation
from derive.api.estimation import maximum_likelihood
from derive.cli.distribution_options import add_arguments

__all__ = ["add_arguments", "run"]


def run(arguments: Namespace) -> Derivation:
    return maximum_likelihood(arguments.model, params=arguments.params, assume=arguments.assume)

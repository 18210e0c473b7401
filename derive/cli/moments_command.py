"""`derive moments`."""

from argparse import Namespace

from derive.api.derivation import Derivation
from derive.api.estimation import method_of_moments
from derive.cli.distribution_options import add_arguments

__all__ = ["add_arguments", "run"]


def run(arguments: Namespace) -> Derivation:
    return method_of_moments(arguments.model, params=arguments.params, assume=arguments.assume)

"""`derive moments`."""

from argparse import Namespace

from derive.api.estimation import method_of_moments
from derive.api.result import Result
from derive.cli.model_options import add_distribution_arguments, with_estimates
from derive.cli.options import picked

add_arguments = add_distribution_arguments


def run(arguments: Namespace) -> Result:
    derivation = method_of_moments(arguments.model, **picked(arguments, "params assume"))
    return with_estimates(derivation, arguments)

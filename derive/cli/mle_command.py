"""`derive mle`."""

from argparse import Namespace

from derive.api.estimation import maximum_likelihood
from derive.api.result import Result
from derive.cli.model_options import add_distribution_arguments, with_estimates
from derive.cli.options import picked

add_arguments = add_distribution_arguments


def run(arguments: Namespace) -> Result:
    derivation = maximum_likelihood(arguments.model, **picked(arguments, "params assume"))
    return with_estimates(derivation, arguments)

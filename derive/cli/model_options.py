"""What the commands that derive the estimator of a typed model share."""

from argparse import ArgumentParser, Namespace

from derive.api.derivation import Derivation
from derive.api.result import Result
from derive.cli.lists import read_assignments, read_start
from derive.cli.options import LAYOUT, add_assume_option, add_layout_options, picked
from derive.core.errors import DeriveError


def add_distribution_arguments(parser: ArgumentParser) -> None:
    example = 'a family, as in "x_i ~ Gamma(k, theta)", or a density, as in "f(x) = a x^(a - 1)"'
    add_model_arguments(parser, example, "mu,sigma^2")


def add_model_arguments(parser: ArgumentParser, model: str, params: str) -> None:
    parser.add_argument("model", help=model)
    parser.add_argument(
        "--params",
        metavar="NAMES",
        help=f"what to estimate, as in {params} (default: every name that has no index)",
    )
    add_assume_option(parser)
    add = parser.add_argument_group("running the estimator").add_argument
    add("--data", metavar="TABLE", help="a file, or a bundled data set like tire")
    add("--columns", metavar="x=mileage,m=10", help="what stands for each name of the model")
    add("--start", action="append", metavar="a=1,b=2", help="starting values")
    add_layout_options(parser)


def with_estimates(derivation: Derivation, arguments: Namespace) -> Result:
    if arguments.data is None:
        if any(picked(arguments, f"columns start {LAYOUT}").values()):
            raise DeriveError("These options say how to run the estimator. Give --data too.")
        return derivation
    columns = read_assignments(arguments.columns, "--columns") if arguments.columns else {}
    return derivation.estimate(
        arguments.data,
        columns={name: ",".join(parts) for name, parts in columns.items()},
        start=read_start(arguments.start) if arguments.start else None,
        **picked(arguments, LAYOUT),
    )

"""`derive exercise`."""

from argparse import ArgumentParser, Namespace

from derive.api.result import Result
from derive.core.errors import DeriveError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topic", help="a name from `derive list`, such as sse-minimization")
    parser.add_argument("--seed", type=int, help="each seed gives another sheet (default: 1)")
    choice = parser.add_mutually_exclusive_group()
    for part, words in (("sheet", "the problems alone"), ("solutions", "the solutions alone")):
        choice.add_argument(f"--{part}", dest="part", action="store_const", const=part, help=words)
    choice.add_argument(
        "--answer",
        nargs=2,
        action="append",
        metavar=("QUESTION", "ANSWER"),
        help='mark an answer, as in --answer 1a "5/2"; may be repeated',
    )


def run(arguments: Namespace) -> Result:
    from derive.api.exercises import exercise

    sheet = exercise(arguments.topic, seed=arguments.seed, part=arguments.part)
    if not arguments.answer:
        return sheet
    if len(answers := dict(arguments.answer)) < len(arguments.answer):
        raise DeriveError("A question is answered twice. Give one answer to each.")
    return sheet.mark(answers)

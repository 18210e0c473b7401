"""`derive show`."""

from argparse import ArgumentParser, Namespace

from derive.api.derivation import Derivation, topic


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("topic", help="a name from `derive list`, such as sse-minimization")


def run(arguments: Namespace) -> Derivation:
    return topic(arguments.topic)

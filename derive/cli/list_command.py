"""`derive list`."""

from argparse import ArgumentParser, Namespace

from derive.api.derivation import Contents


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none of its own."""


def run(arguments: Namespace) -> Contents:
    return Contents()

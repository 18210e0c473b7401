"""The `derive` command.

Each command is a module `<name>_command` with `add_arguments(parser)` and `run(arguments)`, which
returns the result to print or save. Only the module of the command that runs is imported.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from derive.cli import console
from derive.cli.options import FormulaParser, add_output_options

COMMANDS = {
    "list": "list the topics, by chapter",
    "show": "show a topic's derivation, checked step by step",
    "verify": "prove a claim, or refute it with a counterexample",
    "compute": "work an expression out, step by step",
    "least-squares": "derive the least-squares estimators of a model",
    "mle": "derive the maximum-likelihood estimators of a model",
    "moments": "derive the method-of-moments estimators of a model",
    "check": "check every equation of a document",
    "fit": "fit a model to a table",
    "correlate": "measure the association between a table's columns",
    "simulate": "draw the sampling distribution of a statistic",
    "exercise": "write a problem sheet and its solutions",
    "book": "write every topic as linked pages",
    "generate": "write the formulas of the numeric package from the derivations",
}
BAD_INPUT = 2
# Python's own status after a traceback is 1, which here means refuted.
INTERNAL_ERROR = 70
# What a shell reports for a program ended by SIGINT or by SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    console.tolerate_any_encoding()
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        # Python flushes standard output again as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        print(f"derive: {error}", file=sys.stderr)
        return BAD_INPUT
    except Exception as error:
        if not _is_bad_input(error):
            sys.excepthook(type(error), error, error.__traceback__)
            return INTERNAL_ERROR
        print(f"derive: {error}", file=sys.stderr)
        return BAD_INPUT
    return status


def _is_bad_input(error: Exception) -> bool:
    # Told by module, because naming numeric's error class would import NumPy.
    package = type(error).__module__.partition(".")[0]
    return isinstance(error, ValueError) and package in ("derive", "numeric")


def _run(argv: Sequence[str]) -> int:
    if argv and argv[0] == "help":
        argv = [*argv[1:2], "--help"]
    if not argv or argv[0] not in COMMANDS:
        return _overview(argv)
    name, *rest = argv
    command = import_module(f"derive.cli.{name.replace('-', '_')}_command")
    summary = COMMANDS[name]
    parser = FormulaParser(
        prog=f"derive {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        conflict_handler="resolve",
    )
    add_output_options(parser)
    command.add_arguments(parser)
    parser.shorten_usage()
    arguments = parser.parse_intermixed_args(rest)
    result = command.run(arguments)
    if result is None:
        return 0
    console.deliver(result, arguments)
    return int(result.exit_status)


def _overview(argv: Sequence[str]) -> int:
    listing = "\n".join(f"  {name:<15}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="derive",
        usage="derive COMMAND [options]",
        description="Derive, verify and run the estimators of a regression course.\n\n"
        f"commands:\n{listing}",
        epilog="Start with `derive show sse-minimization`. `derive COMMAND --help` tells more.\n"
        "Exit status: 0 done or proved, 1 refuted, 2 bad input, 3 undecided.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    if argv and not argv[0].startswith("-"):
        from difflib import get_close_matches

        from derive.catalogue.index import topic_names

        close = [f"show {name}" for name in topic_names() if name == argv[0]]
        close = close or get_close_matches(argv[0], COMMANDS, n=1)
        advice = f"Did you mean {close[0]!r}?" if close else "`derive --help` lists them."
        parser.error(f"there is no command {argv[0]!r}. {advice}")
    if parser.parse_args(argv).version:
        from importlib.metadata import version

        print("derive", version("derive-stats"))
    else:
        parser.print_help()
    return 0

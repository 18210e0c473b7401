"""`derive generate`."""

import sys
from argparse import ArgumentParser, Namespace

from derive.core.errors import DeriveError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing; if numeric/generated is stale, show a diff and exit with status 1",
    )


def run(arguments: Namespace) -> None:
    from derive.codegen.library import folder

    if arguments.output or arguments.format:
        raise DeriveError(
            "`derive generate` writes numeric/generated only. For one estimator as a module, try "
            "`derive show sse-minimization -o estimator.py`."
        )
    files = folder.generated_files()
    if not arguments.check:
        for name in folder.write(files, folder.FOLDER):
            print("Wrote" if name in files else "Removed", name)
    elif diff := folder.differences(files, folder.FOLDER):
        print(diff, folder.REMEDY, sep="\n")
        sys.exit(1)
    print(f"{folder.FOLDER} is up to date.")

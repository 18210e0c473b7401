"""Run the benchmarks and print them as Markdown: `python -m tests.benchmarks [AREA ...]`."""

import argparse
import importlib
import os
import platform

AREAS = (
    "commands", "deriving", "verifying", "notes", "generated", "fits", "accuracy", "simulation",
)  # fmt: skip


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    areas = parser.parse_args().areas or AREAS
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for area in areas:
        module = importlib.import_module(f"tests.benchmarks.{area}")
        print(f"\n## {module.__doc__.splitlines()[0].rstrip('.')}\n")
        for number, row in enumerate(module.rows()):
            print("|", " | ".join(map(str, row)), "|", flush=True)
            if not number:
                print("|---" * len(row) + "|")


main()

"""Clocks for calls and for whole processes."""

import os
import subprocess
import sys
import time

ROUNDS = 5
SECONDS_PER_ROUND = 0.05


def once(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def best(*calls, rounds=ROUNDS):
    """The least time of each call. They take turns, so that a slow spell hits them all."""
    times = [[] for _ in calls]
    for _ in range(rounds):
        for call, own in zip(calls, times, strict=True):
            spent = 0
            while spent < SECONDS_PER_ROUND:
                own.append(once(call))
                spent += own[-1]
    return [min(own) for own in times]


def python(*arguments):
    """A call that runs a new interpreter, with bytecode cached as it is after an install."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def run():
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, env=environment)
        assert done.returncode in (0, 1) and b"Traceback" not in done.stderr, done.stderr.decode()

    return run


def command(*arguments):
    return python("-m", "derive", *arguments)


def shown(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.5 else f"{float(f'{seconds * 1e3:.3g}'):g} ms"


def times(ratio):
    return f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.1f}×"

"""Commands, as whole processes."""

import shlex
from contextlib import chdir
from tempfile import TemporaryDirectory

from tests.benchmarks.timing import best, command, shown

COMMANDS = [
    "--help",
    "list",
    "show sse-minimization --data tire --model 'depth ~ mileage'",
    "show normal-equations",
    "show anova-identity",
    "show yule-walker",
    "show logistic --data hours --model 'passed ~ hours'",
    "show sse-minimization --data tire --model 'depth ~ mileage' -o handout.html",
    "verify 'SST = SSR + SSE'",
    "verify 'E[SSE] = (n - 1) sigma^2'",
    "compute 'Var(b_1)'",
    "least-squares 'y_i = a + b/x_i' --params a,b",
    "mle 'x_i ~ Poisson(lambda)'",
    "moments 'x_i ~ Gamma(k, theta)'",
    "fit house 'price ~ size + rooms'",
    "correlate house",
    "simulate b_1 --n 20",
    "exercise sse-minimization --seed 1",
]


def rows():
    yield "`derive …`", "Time"
    with TemporaryDirectory() as folder, chdir(folder):
        for line in COMMANDS:
            yield f"`{line}`", shown(*best(command(*shlex.split(line)), rounds=3))

"""Simulating the slope at n = 30, beside a statsmodels loop."""

import numpy as np
import statsmodels.api as sm

import derive
from tests.benchmarks.timing import best, once, shown, times

N = 30


def loop(replications):
    random, x = np.random.default_rng(0), np.arange(1.0, N + 1)
    design = sm.add_constant(x)
    return [sm.OLS(x + random.normal(size=N), design).fit().params[1] for _ in range(replications)]


def rows():
    yield "Replications", "`derive.simulate`", "statsmodels", "Speed-up"
    mine, theirs = best(
        lambda: derive.simulate("b_1", n=N, replications=10_000), lambda: loop(10_000), rounds=3
    )
    yield "10,000", shown(mine), shown(theirs), times(theirs / mine)
    printed = once(lambda: str(derive.simulate("b_0", n=N, replications=10_000)))
    yield "10,000 of a new statistic, with proofs and page", shown(printed), "", ""
    yield "1,000,000", shown(once(lambda: derive.simulate("b_1", n=N, replications=10**6))), "", ""

"""Verifying, beside SymPy and Math-Verify."""

import multiprocessing
import time

import math_verify
import sympy

import derive
from tests.benchmarks.timing import shown

PATIENCE = 10

n, i = sympy.symbols("n i", integer=True, positive=True)
x, y = sympy.IndexedBase("x")[i], sympy.IndexedBase("y")[i]
A, B = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("B", n, n)


def total(term):
    return sympy.Sum(term, (i, 1, n))


def mean(term):
    j = sympy.Dummy("j", integer=True)
    return sympy.Sum(term.subs(i, j), (j, 1, n)) / n


dx, dy = x - mean(x), y - mean(y)
slope = mean(dx * dy) / mean(dx**2)
SUM = r"\sum_{i=1}^n"
# Whether it is true, the claim, and its left minus its right side for SymPy.
CLAIMS = [
    (True, rf"{SUM} (x_i - \bar x) = 0", total(dx)),
    (
        True,
        rf"{SUM} (x_i - \bar x)^2 = {SUM} x_i^2 - n \bar x^2",
        total(dx**2) - total(x**2) + n * mean(x) ** 2,
    ),
    (
        True,
        "SST = SSR + SSE",
        total(dy**2) - total((slope * dx) ** 2) - total((dy - slope * dx) ** 2),
    ),
    (True, "(AB)^T = B^T A^T", (A * B).T - B.T * A.T),
    (False, rf"{SUM} x_i^2 = ({SUM} x_i)^2/n", total(x**2) - total(x) ** 2 / n),
    (False, "A^T B = B A^T", A.T * B - B * A.T),
]


def by_derive(text, _):
    return derive.verify(text).to_dict()["verdict"]


def by_sympy(_, difference):
    rest = sympy.simplify(difference.expand())
    return "proved" if rest == 0 or getattr(rest, "is_ZeroMatrix", False) else "undecided"


def by_math_verify(text, _):
    left, right = (math_verify.parse(f"${side}$") for side in text.split(" = "))
    return "accepted" if math_verify.verify(left, right) else "rejected"


def timed(checker, place):
    checker("a + b = b + a", n - n)  # pays for the imports
    start = time.perf_counter()
    answer = checker(*CLAIMS[place][1:])
    return f"{answer}, {shown(time.perf_counter() - start)}"


def in_own_process(checker, place):
    """SymPy cannot be interrupted in any other way."""
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(timed, (checker, place)).get(PATIENCE)
        except multiprocessing.TimeoutError:
            return f"no answer in {PATIENCE} s"


def rows():
    yield "Claim", "It is", "`derive.verify`", "`sympy.simplify`", "Math-Verify"
    for place, (true, text, _) in enumerate(CLAIMS):
        answers = (in_own_process(c, place) for c in (by_derive, by_sympy, by_math_verify))
        yield f"`{text}`", "true" if true else "false", *answers

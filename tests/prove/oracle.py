"""A small language of formulas, with its own printer and its own arithmetic in mpmath.

A formula is a number, a name, or a tuple of an operator and its operands. Nothing here comes from
the product, which sees only the printed text.
"""

import re
import unicodedata
from fractions import Fraction
from itertools import product
from math import prod

from mpmath import mp

DIGITS = 60
_TEMPLATES = {
    "+": "({} + {})", "-": "({} - {})", "*": r"({} \cdot {})", "/": r"\frac{{{}}}{{{}}}",
    "^": "({})^{{{}}}", "at": "{}_{{{}}}", "sum": r"(\sum_{{{1}={2}}}^{{{3}}} {0})",
    "log": r"\log({})", "exp": r"\exp({})", "sqrt": r"\sqrt{{{}}}", "abs": r"\lvert {} \rvert",
    "d": r"(\frac{{\partial}}{{\partial a}} ({}))", "E": "E[{}]", "Var": "Var({})",
    "Cov": "Cov({}, {})", "T": "({})^T", "inv": "({})^{{-1}}", "tr": "tr({})", "det": r"\det({})",
}  # fmt: skip


class NoValueError(Exception):
    pass


def text(formula):
    if not isinstance(formula, tuple):
        return str(formula)
    operator, *operands = formula
    parts = [text(operand) for operand in operands]
    if operator in ("at", "sum"):
        parts[1:] = [part.replace("(", "").replace(")", "") for part in parts[1:]]
    return _TEMPLATES[operator].format(*parts)


def value(formula, data):
    if not isinstance(formula, tuple):
        return mp.mpf(formula) if isinstance(formula, int) else data[formula]
    match formula:
        case ("at", column, index):
            return data[column, int(value(index, data))]
        case ("sum", body, index, low, high):
            rows = range(int(value(low, data)), int(value(high, data)) + 1)
            return mp.fsum(value(body, {**data, index: mp.mpf(row)}) for row in rows)
        case ("d", body):
            return mp.diff(lambda a: value(body, {**data, "a": a}), data["a"])
        case ("E", body):
            return _mean(body, data)
        case ("Var", body):
            return value(("Cov", body, body), data)
        case ("Cov", u, v):
            return _mean(("*", u, v), data) - _mean(u, data) * _mean(v, data)
    operator, *operands = formula
    try:
        result = _OPERATIONS[operator](*(value(operand, data) for operand in operands))
    except (ZeroDivisionError, TypeError):
        raise NoValueError from None
    if isinstance(result, mp.mpc) or (isinstance(result, mp.mpf) and not mp.isfinite(result)):
        raise NoValueError
    return result


def _determinant(m):
    def expanded(rows):
        minors = ([row[:k] + row[k + 1 :] for row in rows[1:]] for k in range(len(rows)))
        return (
            sum((-1) ** k * rows[0][k] * expanded(x) for k, x in enumerate(minors)) if rows else 1
        )

    return mp.mpf(expanded(m.tolist()))


def _inverse(x):
    if abs(_determinant(x) if isinstance(x, mp.matrix) else x) < 1e-30:
        raise NoValueError
    return x**-1


_OPERATIONS = {
    "+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b,
    "/": lambda a, b: a * _inverse(b), "^": lambda a, b: a ** int(b),
    "log": lambda x: mp.log(x) if x > 1e-30 else mp.nan, "exp": mp.exp, "sqrt": mp.sqrt, "abs": abs,
    "T": lambda m: m.T, "inv": _inverse, "det": _determinant,
    "tr": lambda m: mp.fsum(m[k, k] for k in range(m.rows)),
}  # fmt: skip


def _mean(body, data):
    """Over every sample of x from the law, which lists (value, probability)."""
    if "law" not in data:
        return value(body, data)
    rows = [("x", row) for row in range(1, max(2, int(data.get("n", 0))) + 1)]
    return mp.fsum(
        prod(p for _, p in sample)
        * value(body, {**data, **{row: x for row, (x, _) in zip(rows, sample, strict=True)}})
        for sample in product(data["law"], repeat=len(rows))
    )


def relative_gap(left, right, data):
    with mp.workdps(DIGITS):
        a, b = (
            mp.matrix([x]) if isinstance(x, mp.mpf) else x
            for x in (value(left, data), value(right, data))
        )
        return mp.mnorm(a - b) / (1 + mp.mnorm(a) + mp.mnorm(b))


def _numbers(printed):
    with mp.workdps(DIGITS):
        ratios = map(Fraction, re.findall(r"-?[\d/]+", printed))
        return [mp.mpf(x.numerator) / x.denominator for x in ratios]


def read_data(values):
    """A printed counterexample, read as a person would."""
    data = {}
    for name, printed in values:
        numbers = _numbers(printed)
        name = unicodedata.normalize("NFKC", name).replace("−", "-")
        if name.startswith("law of x"):
            half = len(numbers) // 2
            data["law"] = list(zip(numbers[:half], numbers[half:], strict=True))
        elif printed.startswith("[["):
            width = len(numbers) // printed.count("]", 0, -1)
            data[name] = mp.matrix([numbers[k : k + width] for k in range(0, len(numbers), width)])
        elif printed.startswith("("):
            data |= {(name, row): x for row, x in enumerate(numbers, 1)}
        elif member := re.fullmatch(r"(\w)(-?\d+)", name):
            data[member[1], int(member[2])] = numbers[0]
        else:
            data[{"μ": r"\mu", "σ": r"\sigma"}.get(name, name)] = numbers[0]
    return data


def random_data(generator, n, *, positive):
    """Whole numbers for every name of the language, and a skewed law with its μ and σ."""

    def draw():
        return mp.mpf(generator.randint(1, 6) * (1 if positive else generator.choice((1, -1))))

    data = {"n": mp.mpf(n), "a": draw(), "b": draw(), r"\mu": draw(), r"\sigma": abs(draw())}
    data |= {(column, row): draw() for column in "xyw" for row in range(-4, 2 * n + 5)}
    data |= {name: mp.matrix([[draw() for _ in range(n)] for _ in range(n)]) for name in "ABC"}
    with mp.workdps(DIGITS):
        shape = ((2, mp.mpf(1) / 5), (-0.5, mp.mpf(4) / 5))
    return data | {"law": [(data[r"\mu"] + data[r"\sigma"] * z, p) for z, p in shape]}

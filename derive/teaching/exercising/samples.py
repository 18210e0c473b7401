"""Small tables of whole numbers. The residuals are built to leave the coefficients whole too."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeAlias

from flint import fmpz_mat

Column: TypeAlias = Sequence[int]


@dataclass(frozen=True)
class Sample:
    """The table that the sheet prints, and the `model` and `options` of its worked example."""

    columns: Mapping[str, Sequence[Any]]
    model: str = "y ~ x"
    options: Mapping[str, Any] = field(default_factory=dict)
    # The columns of X, for formulas in matrices.
    design: Sequence[Column] = ()
    constants: Mapping[str, int] = field(default_factory=dict)
    # A table of counts has a row for each value of x, and a column for each of these values of y.
    outcomes: tuple[int, ...] = ()

    @property
    def cases(self) -> dict[str, list[Any]]:
        """One row for each case."""
        if not self.outcomes:
            return {name: list(column) for name, column in self.columns.items()}
        groups, *counts = self.columns.values()
        pairs = [
            (x, y)
            for row, x in enumerate(groups)
            for y, column in zip(self.outcomes, counts, strict=True)
            for _ in range(column[row])
        ]
        return {"x": [x for x, _ in pairs], "y": [y for _, y in pairs]}


def line(random: Random) -> Sample:
    x = _spread(random, random.choice((5, 5, 6)))
    return Sample({"x": x, "y": _response(random, [_ones(x), x])})


def line_and_point(random: Random) -> Sample:
    sample = line(random)
    point = sample.columns["x"][-1] + random.randint(-2, 1)
    return Sample(sample.columns, options={"at": {"x": point}}, constants={"x_0": point})


def penalised_line(random: Random) -> Sample:
    penalty = random.choice((2, 4, 5, 10))
    return Sample(line(random).columns, options={"penalty": penalty}, constants={"lambda": penalty})


def weighted_line(random: Random) -> Sample:
    x = _spread(random, 5)
    w = [random.randint(1, 3) for _ in x]
    y = _response(random, [_ones(x), x], w)
    return Sample({"x": x, "y": y, "w": w}, options={"weights": "w"})


def two_responses(random: Random) -> Sample:
    sample = line(random)
    x = sample.columns["x"]
    return Sample({**sample.columns, "z": _response(random, [_ones(x), x])}, "cbind(y, z) ~ x")


def plane(random: Random) -> Sample:
    x = _spread(random, random.choice((5, 7)))
    z = [a + b for a, b in zip(x, _residuals(random, [_ones(x), x]), strict=True)]
    z = [value - min(z) + 1 for value in z]
    design = [_ones(x), x, z]
    return Sample({"x": x, "z": z, "y": _response(random, design)}, "y ~ x + z", design=design)


def parabola(random: Random) -> Sample:
    x = list(range(-2, 3))
    design = [_ones(x), x, [value**2 for value in x]]
    return Sample({"x": x, "y": _response(random, design)}, "y ~ x + I(x^2)", design=design)


def three_groups(random: Random) -> Sample:
    groups = [name for name in "ABC" for _ in range(random.randint(2, 3))]
    design = [[int(name in members) for name in groups] for members in ("ABC", "B", "C")]
    return Sample({"group": groups, "y": _response(random, design)}, "y ~ group", design=design)


def two_groups(random: Random) -> Sample:
    x = [0] * random.randint(3, 4) + [1] * random.choice((2, 4))
    return Sample({"x": x, "y": _response(random, [_ones(x), x])})


def two_lines(random: Random) -> Sample:
    x, d = [1, 2, 3] * 2, [0] * 3 + [1] * 3
    design = [_ones(x), x, d, [a * b for a, b in zip(x, d, strict=True)]]
    return Sample({"x": x, "d": d, "y": _response(random, design)}, "y ~ x * d", design=design)


def growth(random: Random) -> Sample:
    """A geometric sequence, but for two values at the middle x whose errors cancel in logs."""
    x = [0, 1, 2, 2, 3, 4]
    start, factor, error = (
        random.choice((5, 10, 15, 25)),
        random.randint(2, 4),
        random.choice((5, 8)),
    )
    y = [start * factor**value for value in x]
    return Sample({"x": x, "y": [*y[:2], y[2] * 4 / error, y[3] * error / 4, *y[4:]]})


def power_law(random: Random) -> Sample:
    x, y = growth(random).columns.values()
    return Sample({"x": [2**value for value in x], "y": y}, "log(y) ~ log(x)")


def slow_growth(random: Random) -> Sample:
    y = sorted(random.randint(10, 22) / 10 for _ in range(4))
    return Sample({"x": [1, 2, 3, 4], "y": y}, "y = exp(b*x)", {"start": {"b": 0}})


def one_column(random: Random) -> Sample:
    x = [random.randint(1, 12) for _ in range(random.randint(4, 6))]
    x[0] += -sum(x) % len(x)
    return Sample({"x": x}, "x")


def pairs(random: Random) -> Sample:
    """y is a multiple of x in another order, so the root in r is a whole number."""
    x = _spread(random, random.choice((5, 6)))
    y, place = list(x), random.randrange(len(x) - 2)
    y[place : place + 4] = random.sample(y[place : place + 4], len(y[place : place + 4]))
    slope, lowest = random.choice((-2, -1, 1, 2, 3)), random.randint(1, 6)
    y = [slope * value for value in y]
    return Sample({"x": x, "y": [value - min(y) + lowest for value in y]})


def series(random: Random) -> Sample:
    walk = [random.randint(6, 12)]
    while len(walk) < 8:
        walk.append(walk[-1] + random.choice((-2, -1, -1, 0, 1, 1, 2)))
    walk[random.randrange(8)] += (4 - sum(walk)) % 8 - 4
    return Sample({"x": walk}, "x", {"order": 1})


def ranks(random: Random) -> Sample:
    return Sample({"x": [1, 2, 3, 4, 5], "y": random.sample(range(1, 6), 5)})


def two_by_two(random: Random) -> Sample:
    return _counts(random, (0, 1))


def two_by_three(random: Random) -> Sample:
    return _counts(random, (1, 2, 3))


def _counts(random: Random, outcomes: tuple[int, ...]) -> Sample:
    """The cells are the constants a, b, c, …, row by row."""
    total, width = random.choice((20, 25, 30, 40, 50)), len(outcomes)
    rows: list[list[int]] = []
    while len(rows) < 2:
        cuts = sorted(random.sample(range(5, total - 4, random.choice((2, 5))), width - 1))
        counts = [b - a for a, b in zip([0, *cuts], [*cuts, total], strict=True)]
        rows += [counts] * (counts not in rows)  # Equal rows would leave no effect to find.
    columns = {f"y = {y}": [row[k] for row in rows] for k, y in enumerate(outcomes)}
    cells = dict(zip("abcdfg", rows[0] + rows[1], strict=False))
    return Sample({"x": [0, 1], **columns}, constants=cells, outcomes=outcomes)


def _ones(column: Column) -> Column:
    return [1] * len(column)


def _spread(random: Random, n: int) -> list[int]:
    """Increasing numbers with a whole mean, and a sum of squares that divides a power of ten."""
    while True:
        offsets = sorted(random.choices(range(-4, 5), k=n))
        squares = sum(offset**2 for offset in offsets)
        if not sum(offsets) and len(set(offsets)) >= n - 1 and 200 % squares == 0:
            centre = random.randint(1, 3) - offsets[0]
            return [centre + offset for offset in offsets]


def _response(random: Random, design: Sequence[Column], weights: Column = ()) -> list[int]:
    """The first column is the intercept's, which is set to make every value positive."""
    weighted = [[a * w for a, w in zip(c, weights or _ones(c), strict=True)] for c in design]
    y = _residuals(random, weighted)
    for column in design[1:]:
        slope = random.choice((-3, -2, -1, 1, 1, 2, 2, 3))
        y = [value + slope * entry for value, entry in zip(y, column, strict=True)]
    lift = random.randint(1, 6) - min(y)
    return [value + lift for value in y]


def _residuals(random: Random, design: Sequence[Column]) -> list[int]:
    """Small whole numbers, not all zero, that are orthogonal to every column."""
    n = len(design[0])
    # With the design magnified, lattice reduction puts the vectors that it sends to 0 first.
    rows = [[int(i == j) for j in range(n)] + [10**6 * c[i] for c in design] for i in range(n)]
    basis = [row[:n] for row in fmpz_mat(rows).lll().tolist() if not any(row[n:])]
    while True:
        mix = [random.choice((-2, -1, -1, 0, 1, 1, 2)) for _ in basis]
        found = [sum(k * int(row[i]) for k, row in zip(mix, basis, strict=True)) for i in range(n)]
        if 0 < max(map(abs, found)) <= max(4, *(abs(int(k)) for k in basis[0])):
            return found

"""The values of a formula's variables, such as `log(x)` or `factor(g)`, on a table."""

import difflib
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from derive.core.errors import DataError, ModelError
from derive.core.expr import Expr, Name, Sym
from derive.core.wording import listing
from derive.data.cells import Floats, cell_text, number_label, tidy
from derive.data.table import LOGICAL, Column, Table, as_levels
from derive.fitting.arithmetic import ELEMENTARY, as_tree, evaluate
from derive.fitting.syntax import Chain, Function, Label, Named, Node, Number, bare, names_in
from numeric.extended import Extended, Values, rounded

_FACTORS = ("factor", "C", "as.factor", "ordered")
_SUMMARIES: dict[str, Callable[[Floats], Any]] = {
    "mean": np.mean, "median": np.median, "min": np.min, "max": np.max,
    "sd": lambda values: np.std(values, ddof=1),
}  # fmt: skip
_PAIRWISE = {"pmin": np.minimum, "pmax": np.maximum}
_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_CONSTANTS = {"pi": np.pi, "e": np.e, "TRUE": 1.0, "FALSE": 0.0}
_FUNCTIONS = (*ELEMENTARY, *_FACTORS, *_SUMMARIES, *_PAIRWISE, "I", "relevel", "poly", "scale")
_HIGHEST_DEGREE = 50
# Above this many rows, a plain column keeps to float64, which is several times faster.
MOST_EXACT_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Measured:
    """Columns of numbers, each with the ending of its name: one, or the several of `poly`."""

    columns: tuple[tuple[str, Values], ...]


Variable: TypeAlias = Measured | Column


@dataclass(frozen=True, eq=False)
class Variables:
    """Evaluates variables. What it learns from the data, such as a mean, holds for new rows too."""

    table: Table
    levels: Mapping[str, Sequence[object]] = field(default_factory=dict)
    learned: dict[object, Any] = field(default_factory=dict)
    _known: dict[Node, Variable] = field(default_factory=dict, init=False)
    _numbers: dict[str, Values] = field(default_factory=dict, init=False)

    def on(self, table: Table) -> "Variables":
        constants = {**self.table.constants, **table.constants}
        return Variables(replace(table, constants=constants), self.levels, self.learned)

    def columns(self, *nodes: Node) -> list[str]:
        """The names in these nodes that are not constants."""
        return [name for name in names_in(*nodes) if self._constant(name) is None]

    def __getitem__(self, node: Node) -> Variable:
        if node not in self._known:
            if isinstance(fitted := self.learned.get(node), tuple):
                variable: Variable = self._in_order(self._categories(node), fitted, "the fit's")
            elif fitted is Measured:
                variable = self._measured(node)
            else:
                variable = self._first_seen(node)
                self.learned[node] = variable.levels if isinstance(variable, Column) else Measured
            self._known[node] = variable
        return self._known[node]

    def numbers(self, node: Node) -> Values:
        """The finite values of an arithmetic expression."""
        leaves: dict[Expr, Any] = {}
        if isinstance(plain := bare(node), Named) and self._constant(plain.name) is None:
            return self._column(plain.name)

        def leaf(part: Node) -> Expr:
            leaves[name := Sym(Name(str(part)))] = Extended.of(self._leaf(part))
            return name

        values = evaluate(as_tree(node, leaf), leaves)
        if np.ndim(rounded(values)) == 0:
            values = np.full(len(self.table), rounded(values))
        if (undefined := ~np.isfinite(rounded(values))).any():
            raise DataError(
                f"{node} has no finite value {self.where(int(undefined.argmax()), node)}. "
                f"Correct that row, or use another transformation."
            )
        result: Values = values
        return result

    def where(self, row: int, *nodes: Node) -> str:
        table = self.table
        names = [name for name in names_in(*nodes) if table.has(name)]
        cells = listing(f"{name} = {table.cells[table.index(name)].text(row)}" for name in names)
        return f"in {table.place(row)} of {table.source}" + (f", where {cells}" if names else "")

    def categories(self, node: Node) -> Column:
        """A variable's values as levels, whether they are words or numbers."""
        variable = self[node]
        return variable if isinstance(variable, Column) else self._categories(node)

    def measured_columns(self) -> list[str]:
        """The columns that have been used as numbers."""
        return list(self._numbers)

    def _first_seen(self, node: Node) -> Variable:
        plain = bare(node)
        if isinstance(plain, Named) and self._constant(plain.name) is None:
            is_factor = bool(self._given_levels(node) or self.table.column(plain.name).levels)
        elif isinstance(plain, Function):
            is_factor = plain.name in (*_FACTORS, "relevel")
        else:
            is_factor = isinstance(plain, Chain) and plain.rest[0][0] in _COMPARISONS
        if not is_factor:
            return self._measured(node)
        column = self._categories(node)
        if given := self._given_levels(node):
            column = self._in_order(column, given, "the given")
        return _without_unused(column)

    def _given_levels(self, node: Node) -> Sequence[object]:
        plain = bare(node)
        if isinstance(plain, Function) and plain.name in _FACTORS and plain.args:
            return self.levels.get(str(node)) or self._given_levels(plain.args[0])
        if not (isinstance(plain, Named) and self.table.has(plain.name)):
            return ()
        index = self.table.index(plain.name)
        given = (name for name in self.levels if self.table.has(name))
        return next((self.levels[name] for name in given if self.table.index(name) == index), ())

    def _categories(self, node: Node) -> Column:
        match plain := bare(node):
            case Named(name):
                column = self.table.categories(name)
            case Function(name) if name in _FACTORS:
                given = plain.bound(1, "x", "levels")
                column = self._categories(given["x"])
                if "levels" in given:
                    column = self._in_order(column, _labels(given["levels"]), "the given")
            case Function("relevel"):
                given = plain.bound(2, "x", "ref")
                column, (first, *_) = self._categories(given["x"]), _labels(given["ref"])
                if node not in self.learned:
                    self._position(column, first)
                column = self._in_order(column, (first, *(column.levels or ())), "its")
            case Chain(_, ((sign, _),)) if sign in _COMPARISONS:
                column = Column("", self._comparison(plain), LOGICAL)
            case _:
                column = as_levels("", rounded(self.numbers(node)))
        return replace(column, name=str(node))

    def _in_order(self, column: Column, order: Sequence[object], whose: str) -> Column:
        labels = tuple(dict.fromkeys(map(level_label, order)))
        position = {label: k for k, label in enumerate(labels)}
        codes = np.array([position.get(level, -1) for level in column.levels or ()], np.float64)
        values = codes[column.values.astype(np.intp)]
        if (unknown := values < 0).any():
            row = int(unknown.argmax())
            raise DataError(
                f"{column.name} is {(column.levels or ())[int(column.values[row])]!r} in "
                f"{self.table.place(row)} of {self.table.source}, which is not among {whose} "
                f"levels: {listing(labels)}."
            )
        return Column(column.name, values, labels, ranked=True)

    def _position(self, column: Column, label: str) -> int:
        levels = column.levels or ()
        if label not in levels:
            raise DataError(f"{column.name} has no level {label!r}. It has {listing(levels)}.")
        return levels.index(label)

    def _comparison(self, node: Chain) -> Floats:
        ((sign, right),) = node.rest
        if not isinstance(right, Label):
            sides = (rounded(self.numbers(side)) for side in (node.first, right))
            return np.asarray(_COMPARISONS[sign](*sides), dtype=np.float64)
        if sign not in ("==", "!="):
            raise ModelError(f"In {node}: labels are compared with == or != only.")
        column = self._categories(node.first)
        # New rows need not hold the label, but a fit on a misspelt one would be meaningless.
        self._learn((node, "label"), lambda: self._position(column, right.text))
        is_label = np.array([level == right.text for level in column.levels or ()])
        return np.asarray(is_label[column.values.astype(np.intp)] == (sign == "=="), np.float64)

    def _measured(self, node: Node) -> Measured:
        if not (isinstance(node, Function) and node.name == "poly"):
            return Measured((("", self.numbers(node)),))
        given = node.bound(2, "x", "degree", "raw")
        degree = given["degree"]
        if not (isinstance(degree, Number) and degree.text in map(str, range(1, _HIGHEST_DEGREE))):
            raise ModelError(f"In {node}: the degree is a whole number below {_HIGHEST_DEGREE}.")
        x, count = self.numbers(given["x"]), int(degree.text)
        if str(given.get("raw")) in ("TRUE", "True", "T"):
            powers: list[Values] = [Extended.of(x) ** k for k in range(1, count + 1)]
        else:
            powers = self._orthogonal(node, rounded(x), count)
        return Measured(tuple((str(k) * (count > 1), power) for k, power in enumerate(powers, 1)))

    def _orthogonal(self, node: Node, x: Floats, degree: int) -> list[Values]:
        """R's orthonormal polynomials, by their three-term recurrence."""
        if self._learn((node, "distinct"), lambda: len(np.unique(x))) <= degree:
            raise DataError(f"{node} needs more than {degree} distinct values. Lower the degree.")
        x = x - self._learn((node, "centre"), x.mean)
        before, current = (
            np.zeros_like(x),
            np.full_like(x, self._learn((node, 0), x.__len__) ** -0.5),
        )
        size, found = 0.0, []
        for k in range(1, degree + 1):
            shift = self.learned.setdefault((node, "shift", k), x @ current**2)
            following = (x - shift) * current - size * before
            size = self.learned.setdefault((node, "size", k), np.linalg.norm(following))
            before, current = current, following / size
            found.append(current)
        return list(found)

    def _leaf(self, node: Node) -> Any:
        match node:
            case Named(name):
                constant = self._constant(name)
                return self._column(name) if constant is None else np.float64(constant)
            case Chain(_, ((sign, _),)) if sign in _COMPARISONS:
                return self._comparison(node)
            case Function(name) if name in _SUMMARIES:
                return self._summary(name, node.bound(1, "x")["x"])
            case Function(name, args, ()) if name in _PAIRWISE:
                return reduce(_PAIRWISE[name], (rounded(self.numbers(arg)) for arg in args))
            case Function("scale"):
                x = node.bound(1, "x")["x"]
                centred = Extended.of(self.numbers(x)) - self._summary("mean", x)
                return centred / self._summary("sd", x)
            case Label(text) if self.table.has(text):
                raise ModelError(f"A column's name goes in backticks, not quotes: `{text}`.")
            case Function("offset"):
                raise ModelError("An offset is a term of its own, as in y ~ x + offset(z).")
            case Function(name) if name not in (*_FUNCTIONS, "cbind"):
                close = difflib.get_close_matches(name, _FUNCTIONS, 1)
                hint = f"Did you mean {close[0]}?" if close else f"Try {listing(_FUNCTIONS, 50)}."
                raise ModelError(f"There is no function {name} for formulas. {hint}")
        raise ModelError(f"{node} is not a number, so it cannot stand where it does.")

    def _summary(self, name: str, node: Node) -> Any:
        return self._learn((name, node), lambda: _SUMMARIES[name](rounded(self.numbers(node))))

    def _learn(self, key: object, compute: Callable[[], Any]) -> Any:
        if key not in self.learned:
            self.learned[key] = compute()
        return self.learned[key]

    def _column(self, name: str) -> Values:
        if name not in self._numbers:
            values = self.table.numbers(name)
            exact = self.table.is_written and len(values) <= MOST_EXACT_ROWS
            self._numbers[name] = Extended.from_decimals(values) if exact else values
        return self._numbers[name]

    def _constant(self, name: str) -> float | None:
        if name in self.table.names:
            return None
        return self.table.constants.get(
            name, None if self.table.has(name) else _CONSTANTS.get(name)
        )


def level_label(level: object) -> str:
    return number_label(level) if isinstance(level, float) else tidy(cell_text(level))


def _labels(node: Node) -> list[str]:
    parts = node.args if isinstance(node, Function) and node.name == "c" else (node,)
    return [part.text if isinstance(part, Label) else str(part) for part in parts]


def _without_unused(column: Column) -> Column:
    levels, codes = column.levels or (), column.values.astype(np.intp)
    used = np.bincount(codes, minlength=len(levels)) > 0
    kept = tuple(level for level, is_used in zip(levels, used, strict=True) if is_used)
    return replace(column, values=(np.cumsum(used, dtype=np.float64) - 1)[codes], levels=kept)

"""A table whose columns become numbers or categories when a model asks for them."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from derive.core.errors import DataError
from derive.core.wording import counted, listing
from derive.data.cells import (
    MISSING,
    Cells,
    Columns,
    DecimalMark,
    Floats,
    Indices,
    NumberCells,
    TextCells,
    blanked,
    is_missing_number,
    number_label,
    read_number,
    shown_mark,
)

LOGICAL = ("FALSE", "TRUE")
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}\b|\d{4}-\d\d$|\d\d?:\d\d\b")
_WITH_UNIT = re.compile(r"[-+−]?\d[\d.,]* ?([^\d\s.,][^\d]*\d?)|([A-Z]{3} |[<>~≈] ?)\d[\d.,]*")


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers or, if there are `levels`, positions among them. NaN is a missing value."""

    name: str
    values: Floats
    levels: tuple[str, ...] | None = None
    # Whether the order of the levels means something, as an ordinal response needs.
    ranked: bool = False

    @property
    def is_logical(self) -> bool:
        return self.levels is not None and set(self.levels) <= set(LOGICAL)


def name_key(name: str) -> str:
    """What is left of a column's name when case and spacing are set aside. R spaces with dots."""
    return re.sub(r"[\s_.]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def without_unit(name: str) -> str:
    """`Weight (kg)` is also called Weight."""
    return re.sub(r"(?<=\S) ?[(\[][^()\[\]]*[)\]]$", "", name)


def as_levels(name: str, values: Floats) -> Column:
    """Numbers as categories, in numerical order."""
    present = ~np.isnan(values)
    distinct, positions = np.unique(values[present], return_inverse=True)
    codes = np.full(len(values), np.nan)
    codes[present] = positions
    return Column(name, codes, tuple(map(number_label, distinct)), ranked=True)


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of one length. Only the columns that are used have to make sense."""

    source: str
    names: tuple[str, ...]
    cells: Columns
    # Where each row stands in the source, counted from 1, and what a row is called there.
    positions: Indices
    row_word: str = "row"
    constants: Mapping[str, float] = field(default_factory=dict)
    decimal: DecimalMark | None = None
    # Spreadsheets that write 1.234 for a thousand and more put semicolons or tabs between cells.
    may_group_with_points: bool = False
    # A file's numbers are the decimals written in it; an array's are the floats that it stores.
    is_written: bool = False
    # What was left out of the source, in words.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def described(self) -> str:
        return " ".join([f"Data: {self.source}, {counted(len(self), 'row')}.", *self.notes])

    def place(self, row: int) -> str:
        return f"{self.row_word} {self.positions[row]}"

    def take(self, rows: Indices) -> "Table":
        return replace(self, cells=self.cells.take(rows), positions=self.positions[rows])

    def has(self, name: str) -> bool:
        return name_key(name) in self._by_key

    def index(self, name: str) -> int:
        """The position of a column: by its exact name, or else regardless of case and spacing."""
        alike = self._by_key.get(name_key(name), [])
        found = [k for k in alike if self.names[k] == name] or alike
        if len(found) > 1:
            raise DataError(
                f"There are {len(found)} columns called {name} in {self.source} (columns "
                f"{listing(str(k + 1) for k in found)}). Give each its own name."
            )
        if found:
            return found[0]
        key = name_key(name)
        close = difflib.get_close_matches(key, self._by_key, 1) or [
            other for other in self._by_key if other.startswith(f"{key}_")
        ]
        hint = f" Did you mean {quoted(self.names[self._by_key[close[0]][0]])}?" if close else ""
        if all(map(self.has, name.split() or [name])):
            hint = " Is an operator missing?"
        named = listing(quoted(other) for other in self.names if other)
        raise DataError(
            f"There is no column {_short(name)} in {self.source}.{hint} Its columns are {named}."
        )

    def missing(self, name: str) -> NDArray[np.bool_]:
        cells = self.cells[self.index(name)]
        if isinstance(cells, NumberCells):
            return np.isnan(cells.values)
        is_missing = is_missing_number if any(cells.numbers) else MISSING.__contains__
        return np.array(list(map(is_missing, cells.distinct)), dtype=bool)[cells.codes]

    def complete(self, names: Iterable[str]) -> "Table":
        """The rows that have a value in each of these columns, with a note of the others."""
        gaps = {name: missing for name in names if (missing := self.missing(name)).any()}
        if not gaps:
            return self
        dropped = np.logical_or.reduce(list(gaps.values()))
        if dropped.all():
            empty = [name for name, missing in gaps.items() if missing.all()]
            which = f"for {listing(empty)}" if empty else f"for each of {listing(gaps)}"
            raise DataError(f"No row of {self.source} has a value {which}.")
        count = int(dropped.sum())
        places = listing(map(str, self.positions[dropped][:7]), 6)
        note = (
            f"{counted(count, 'row')} dropped for a missing {listing(gaps, 4)} "
            f"({self.row_word}{'s' * (count > 1)} {places})."
        )
        return self.take(np.flatnonzero(~dropped)).noting(note)

    def blanking(self, marks: Sequence[str]) -> "Table":
        """The table with these words or numbers taken for missing values."""
        made = (partial(self._blanked, k, marks) for k in range(len(self.names)))
        return replace(self, cells=Columns(made)).noting(f"Read as missing: {listing(marks)}.")

    def _blanked(self, index: int, marks: Sequence[str]) -> Cells:
        return blanked(self.cells[index], marks)

    def noting(self, note: str) -> "Table":
        return replace(self, notes=(*self.notes, note))

    def column(self, name: str) -> Column:
        """Numbers or categories, whichever the cells are. A mixture is an error."""
        cells = self.cells[self.index(name)]
        if isinstance(cells, NumberCells):
            return Column(name, self._finite(name, cells.values))
        if cells.order != "none":
            return self._categories(name, cells)
        if any(cells.numbers) or all(map(is_missing_number, cells.distinct)):
            return Column(name, self._finite(name, self._numbers(name, cells)))
        self._check_labels(name, cells)
        return self._categories(name, cells)

    def numbers(self, name: str) -> Floats:
        """A column that has to be numbers. TRUE and FALSE count as 1 and 0."""
        column = self.column(name)
        if column.levels is None or column.levels == LOGICAL:
            return column.values
        raise DataError(
            f"{name} must hold numbers here, but in {self.source} it holds "
            f"the categories {listing(column.levels, 5)}."
        )

    def categories(self, name: str) -> Column:
        """A column taken as labels, whatever they look like."""
        cells = self.cells[self.index(name)]
        if isinstance(cells, TextCells):
            pairs = zip(cells.distinct, cells.numbers, strict=True)
            words = any(not (number or is_missing_number(text)) for text, number in pairs)
            if words or cells.order != "none":
                return self._categories(name, cells)
        return as_levels(name, self.numbers(name))

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for k, name in enumerate(self.names):
            if name:
                found.setdefault(name_key(name), []).append(k)
        short = [name_key(without_unit(name)) for name in self.names]
        uses = Counter(short)
        return {key: [k] for k, key in enumerate(short) if key and uses[key] == 1} | found

    def _cell(self, name: str, cells: TextCells, code: int) -> str:
        shown = _short(cells.distinct[code])
        return f"{name} is {shown!r} in {self.place(cells.first_row(code))} of {self.source}"

    def _finite(self, name: str, values: Floats) -> Floats:
        if (infinite := np.isinf(values)).any():
            place = self.place(int(infinite.argmax()))
            raise DataError(f"{name} is infinite in {place} of {self.source}. Correct or empty it.")
        return values

    def _numbers(self, name: str, cells: TextCells) -> Floats:
        mark = self.decimal or shown_mark(cells.numbers) or self._settled_mark(name, cells)
        values = np.full(len(cells.distinct), np.nan)
        for code, (text, number) in enumerate(zip(cells.distinct, cells.numbers, strict=True)):
            if number is None and not is_missing_number(text):
                raise DataError(
                    f"{self._cell(name, cells, code)}, but other cells of that column are numbers. "
                    f"Correct it or, if it marks a missing value, give it to --missing (missing= "
                    f"in Python). If the column holds categories, write factor({quoted(name)})."
                )
            if number is not None:
                if (value := number.value(mark)) is None:
                    raise DataError(
                        f"{self._cell(name, cells, code)}, but the decimal mark there is "
                        f"{mark!r}. Write all of the column's numbers in one way."
                    )
                values[code] = value
        self._check_symbols(name, cells)
        return values[cells.codes]

    def _settled_mark(self, name: str, cells: TextCells) -> DecimalMark:
        """The decimal mark of a column that does not show it, from the rest of the table."""
        unsure = [k for k, number in enumerate(cells.numbers) if number and number.is_ambiguous]
        if not unsure:
            return "."
        texts = [cells.distinct[code] for code in unsure]
        commas = ["," in text for text in texts]
        shown = {other.mark for other in self.cells if self.is_written} - {None}
        if len(shown) == 1 and len(set(commas)) == 1:
            return "," if "," in shown else "."
        if not (any(commas) or self.may_group_with_points or "," in shown or "€" in texts[0]):
            return "."
        code = unsure[commas.index(True) if any(commas) else 0]
        number = cells.numbers[code]
        assert number and number.with_point is not None and number.with_comma is not None
        raise DataError(
            f"{self._cell(name, cells, code)}, which is ambiguous: it is "
            f"{number_label(number.with_point)} if the decimal mark is a point, and "
            f"{number_label(number.with_comma)} if it is a comma. Say which with --decimal . or "
            f"--decimal , (decimal= in Python), or save the numbers without thousands separators."
        )

    def _check_symbols(self, name: str, cells: TextCells) -> None:
        """5% beside 0.05, or $5 beside €5, are not on one scale."""
        first: dict[str, int] = {}
        for code, number in enumerate(cells.numbers):
            if number and (number.with_point or number.with_comma):
                first.setdefault(number.symbol, code)
        if "%" not in first:
            first.pop("", None)
        if len(first) > 1:
            one, other, *_ = first.values()
            raise DataError(
                f"{self._cell(name, cells, other)}, but {cells.distinct[one]!r} in "
                f"{self.place(cells.first_row(one))}. Write the whole column in one unit."
            )

    def _check_labels(self, name: str, cells: TextCells) -> None:
        """Refuse text that is unlikely to be meant as the categories that it would become."""
        filled = {k: text for k, text in enumerate(cells.distinct) if text not in MISSING}
        advice = f"If the column holds categories, write factor({quoted(name)})."
        example = self._cell(name, cells, next(iter(filled)))
        if all(_DATE.match(text) for text in filled.values()):
            raise DataError(
                f"{example}, a date or a time. Give it as a number, such as the days "
                f"since the start, or leave it out of the model. {advice}"
            )
        units = [_WITH_UNIT.fullmatch(text) for text in filled.values()]
        # A few labels that recur, such as 2WD and 4WD, are levels.
        is_one_unit = len({unit.groups() for unit in units if unit}) == 1
        if all(units) and len(filled) > (min if is_one_unit else max)(4, len(self) / 2):
            raise DataError(f"{example}. Keep the unit out of the cells. {advice}")
        seen: dict[str, int] = {}
        for code, text in filled.items():
            other = seen.setdefault(name_key(text.rstrip(".")), code)
            if cells.distinct[other] != text:
                raise DataError(
                    f"{self._cell(name, cells, code)}, but {cells.distinct[other]!r} in "
                    f"{self.place(cells.first_row(other))}. Spell them alike or, if they are "
                    f"different categories, write factor({quoted(name)})."
                )

    def _categories(self, name: str, cells: TextCells) -> Column:
        labels = list(cells.distinct)
        levels = [label for label in dict.fromkeys(labels) if label not in MISSING]
        if {level.upper() for level in levels} <= set(LOGICAL):
            labels, levels = [label.upper() for label in labels], list(LOGICAL)
        elif cells.order == "none":
            levels.sort(key=_label_order)
        position = {level: k for k, level in enumerate(levels)}
        codes = np.array([position.get(label, np.nan) for label in labels], dtype=np.float64)
        return Column(name, codes[cells.codes], tuple(levels), cells.order == "ranked")


def _short(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:40]}…"


def _label_order(label: str) -> tuple[float, str, str]:
    """Numbers first, then words as a dictionary has them."""
    number = read_number(label)
    value = number.with_point if number else None
    letters = unicodedata.normalize("NFKD", label).casefold()
    return np.inf if value is None else value, letters, label.swapcase()


def quoted(name: str) -> str:
    """A column's name as a formula has to write it."""
    return name if re.fullmatch(r"[^\W\d][\w.]*( [^\W\d][\w.]*)*", name) else f"`{name}`"

"""A column before its meaning is settled, and the ways in which people write numbers."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
DecimalMark: TypeAlias = Literal[".", ","]

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"})
# These may be labels, so they are missing only among numbers. A dash or "none" may mean zero.
_MISSING_NUMBER = frozenset({"na", "n/a", "n.a.", "nan", "null", ".", "..", "?"})

_SYMBOL = r"(?:US|[ACR])?\$|[€£¥₹₩%]"
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_SYMBOL})? ?(?P<open>\()?(?P<inner>{_SYMBOL})?(?P<late>-?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?)(?P<power>[eE][-+]?\d+)? ?(?P<after>{_SYMBOL})?"
    r"(?(open)\))",
    re.ASCII,
)
_WITH_POINT = re.compile(
    r"(\d*|[1-9]\d{0,2}(?P<gap>[,' ])(\d{3}(?P=gap))*\d{3}|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"
)
_WITH_COMMA = re.compile(r"(\d*|[1-9]\d{0,2}(?P<gap>[.' ])(\d{3}(?P=gap))*\d{3})(,\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})
_INVISIBLE = re.compile("[\x00\u200b\u200e\u200f\ufeff]")


@dataclass(frozen=True, slots=True)
class WrittenNumber:
    """A cell's value if the decimal mark is a point, and if it is a comma; None if it cannot be."""

    with_point: float | None
    with_comma: float | None
    symbol: str = ""

    def value(self, mark: DecimalMark) -> float | None:
        return self.with_point if mark == "." else self.with_comma

    @property
    def mark(self) -> DecimalMark | None:
        """The decimal mark that this cell gives away."""
        if self.with_comma is None:
            return "."
        return "," if self.with_point is None else None

    @property
    def is_ambiguous(self) -> bool:
        return self.mark is None and self.with_point != self.with_comma


def read_number(text: str) -> WrittenNumber | None:
    """Read `-1.5e3`, `$229,500`, `57,4 %` or the accountant's `(12)`."""
    if not text.isascii():
        if any(unicodedata.category(letter) == "No" for letter in text):
            return None  # 10² and 1½ are not 102 and 11/2
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    if not (match := _WRITTEN.fullmatch(text)):
        return None
    signs = [sign for sign in match.group("sign", "open", "late") if sign]
    symbols = [symbol for symbol in match.group("before", "inner", "after") if symbol]
    if len(signs) > 1 or len(symbols) > 1:
        return None
    digits, power, symbol = match["digits"], match["power"] or "", "".join(symbols)
    bare = ("-" if signs and signs != ["+"] else "") + digits.replace(" ", "").replace("'", "")
    point = comma = None
    if _WITH_POINT.fullmatch(digits) and not (power and "," in digits):
        point = float(bare.replace(",", "") + power)
    if _WITH_COMMA.fullmatch(digits) and not (power and "." in digits):
        comma = float(bare.replace(".", "").replace(",", ".") + power)
    if point is not None and comma != point and symbol in ("$", "US$", "£", "¥", "₹", "₩"):
        comma = None  # these currencies are written with a decimal point
    return None if point is None and comma is None else WrittenNumber(point, comma, symbol)


def is_missing_number(text: str) -> bool:
    return text in MISSING or text.lower() in _MISSING_NUMBER


def shown_mark(numbers: Iterable[WrittenNumber | None]) -> DecimalMark | None:
    """The decimal mark of the first number that gives one away."""
    return next((number.mark for number in numbers if number and number.mark), None)


def tidy(text: str) -> str:
    """A cell without padding, and without differences that cannot be seen."""
    if text.isascii() and text.isprintable() and " " not in text:
        return text
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def number_label(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class NumberCells:
    """Cells that are known to be numbers. NaN is a missing one."""

    values: Floats
    mark: DecimalMark | None = None

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Indices) -> "NumberCells":
        return NumberCells(self.values[rows], self.mark)

    def text(self, row: int) -> str:
        return "" if math.isnan(self.values[row]) else number_label(self.values[row])


@dataclass(frozen=True, eq=False)
class TextCells:
    """Row i holds `distinct[codes[i]]`, so that each spelling is read once."""

    distinct: Sequence[str]
    codes: Indices
    # A data frame's categories come in their own order, which may be a ranking.
    order: Literal["none", "listed", "ranked"] = "none"

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Indices) -> "TextCells":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return TextCells([self.distinct[code] for code in used], codes, self.order)

    def text(self, row: int) -> str:
        return self.distinct[int(self.codes[row])]

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))

    @cached_property
    def numbers(self) -> list[WrittenNumber | None]:
        return [read_number(text) for text in self.distinct]

    @cached_property
    def mark(self) -> DecimalMark | None:
        """The decimal mark shown here, unless these are labels such as `1.2` and `1.2b`."""
        filled = [text for text in self.distinct[:1000] if not is_missing_number(text)]
        numbers = [read_number(text) for text in filled]
        return shown_mark(numbers) if all(numbers) else None


Cells: TypeAlias = NumberCells | TextCells


class Columns:
    """The cells of each column, made when first asked for, since a model may use few of many."""

    def __init__(self, makers: Iterable[Callable[[], Cells] | Cells]) -> None:
        self._makers = list(makers)

    def __getitem__(self, index: int) -> Cells:
        if callable(cells := self._makers[index]):
            cells = self._makers[index] = cells()
        return cells

    def __iter__(self) -> Iterator[Cells]:
        return map(self.__getitem__, range(len(self._makers)))

    def take(self, rows: Indices) -> "Columns":
        return Columns(partial(self._taken, index, rows) for index in range(len(self._makers)))

    def beside(self, cells: Cells) -> "Columns":
        return Columns([*self._makers, cells])

    def _taken(self, index: int, rows: Indices) -> Cells:
        return self[index].take(rows)


def blanked(cells: Cells, marks: Sequence[str]) -> Cells:
    """The cells without those that are one of `marks`: a word in any case, or a number."""
    words = {mark.casefold() for mark in marks}
    codes = [n.with_point or n.with_comma or 0.0 for n in map(read_number, marks) if n]
    if isinstance(cells, NumberCells):
        return replace(cells, values=np.where(np.isin(cells.values, codes), np.nan, cells.values))
    mark = shown_mark(cells.numbers) or "."
    kept = [
        "" if text.casefold() in words or (number and number.value(mark) in codes) else text
        for text, number in zip(cells.distinct, cells.numbers, strict=True)
    ]
    return replace(cells, distinct=kept)


def text_cells(texts: Iterable[str]) -> TextCells:
    seen: dict[str, int] = {}
    codes = np.array([seen.setdefault(text, len(seen)) for text in texts], dtype=np.intp)
    return TextCells([tidy(text) for text in seen], codes)


def object_cells(values: Sequence[object]) -> Cells:
    """The cells of a list, where numbers and text may be mixed."""
    if all(value is None or type(value) in (int, float) for value in values):
        with suppress(OverflowError):  # as text, it gets a message with its row
            return NumberCells(np.array(values, dtype=np.float64))
    return text_cells(map(cell_text, values))


def cell_text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating | Fraction):
        text = number_label(float(value))
        # A stored 1.234 must never be taken for a thousand and more.
        return f"{text}0" if _MAY_BE_THOUSANDS.fullmatch(text) else text
    return "" if value is None else str(value)

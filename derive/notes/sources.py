"""The files of a document, and text that remembers where in them it came from."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from derive.core.errors import DeriveError

# A notebook is mostly pictures, which are skipped, so a file may be far larger than its text.
MAX_FILE_BYTES = 100_000_000
MAX_TEXT_LENGTH = 5_000_000

# Stand-ins, from Unicode's private area, for what is no part of the mathematics.
HEADING, CODE, DIRECTIVE, REMARK = "\ue000", "\ue001", "\ue002", "\ue003"


class DocumentError(DeriveError):
    """A document that cannot be checked at all."""


@dataclass(frozen=True)
class Place:
    """A character of a file, counted from 1, and the line that holds it."""

    file: str
    line: int
    column: int
    source: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Token(NamedTuple):
    """A TeX token, or a run of letters, digits or spaces. `Sources.place` locates its origin."""

    text: str
    origin: int


@dataclass(frozen=True)
class Located:
    """Text, and the origin of each of its characters."""

    text: str
    origins: Sequence[int]


_TOKEN = re.compile(
    rf"{DIRECTIVE}[^\n]*|\\(?:begin|end) *\{{[A-Za-z*]+\}}|\\[A-Za-z]+|\\[^\n]|[A-Za-z]+|\d+|\s+|."
)


def tokenised(located: Located) -> list[Token]:
    origins = located.origins
    return [Token(found[0], origins[found.start()]) for found in _TOKEN.finditer(located.text)]


def spellings(tokens: Iterable[Token]) -> list[str]:
    """The tokens' texts, with a space wherever a letter would run into a command's name."""
    texts: list[str] = []
    for text, _ in tokens:
        if text[0].isalpha() and texts and texts[-1][0] == "\\" and texts[-1][-1].isalpha():
            texts[-1] += " "
        texts.append(text)
    return texts


def joined(tokens: Iterable[Token]) -> str:
    return "".join(spellings(tokens))


class Sources:
    """Every file read so far, laid end to end so that one number locates a character."""

    def __init__(self) -> None:
        self.paths: list[Path] = []
        self._texts: list[str] = []
        self._starts: list[int] = [0]
        self._line_starts: list[list[int]] = []

    def read(self, path: Path) -> Located:
        text = _text_of(path)
        start = self._starts[-1]
        self.paths.append(path)
        self._texts.append(text)
        self._starts.append(start + len(text) + 1)
        self._line_starts.append([0, *(found.end() for found in re.finditer("\n", text))])
        return Located(text, range(start, start + len(text)))

    def place(self, origin: int) -> Place:
        file = bisect_right(self._starts, origin) - 1
        offset, starts = origin - self._starts[file], self._line_starts[file]
        line = bisect_right(starts, offset)
        end = starts[line] - 1 if line < len(starts) else None
        source = self._texts[file][starts[line - 1] : end]
        return Place(str(self.paths[file]), line, offset - starts[line - 1] + 1, source)


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DocumentError(
                f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into chapters."
            )
        raw = path.read_bytes()
    except OSError as error:
        raise DocumentError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    readings = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0)
    best = max(readings, key=lambda reading: reading.encoding == "utf_8", default=None)
    if best is None or "\0" in (text := str(best)):
        raise DocumentError(f"{path} is not a text file. Give the notes' source, saved as UTF-8.")
    return re.sub(f"[{HEADING}-{REMARK}\f]", " ", re.sub(r"\r\n?", "\n", text))

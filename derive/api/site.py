"""`derive.book`."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from derive.api.result import Result, recorded
from derive.catalogue import index
from derive.core.errors import DeriveError
from derive.render.files import write_atomically
from derive.render.formats import Options
from derive.render.page import Code, Page, Prose
from derive.render.pages.site import CONTENTS, site_pages
from derive.steps.record import Detail

_SEAL = re.compile(rb"(.*)<!-- derive book ([0-9a-f]{16}) -->\n", re.DOTALL)
_LARGEST_PAGE = 20_000_000
_MOST_NAMED = 3
_NO_FOLDER = (".html", ".pdf", ".tex", ".md", ".ipynb")


@dataclass(frozen=True, repr=False)
class Book(Result):
    """The pages that were written. The first is the table of contents."""

    files: tuple[Path, ...]

    def input_files(self) -> list[Path]:
        return list(self.files)

    def page(self) -> Page:
        words = (f"Wrote {len(self.files)} pages. Open ", Code(str(self.files[0])), ".")
        return Page("Book", (Prose(words),))

    def to_dict(self) -> dict[str, Any]:
        return {"contents": str(self.files[0]), "files": list(map(str, self.files))}


@recorded
def book(
    folder: str | os.PathLike[str],
    *,
    topics: str | Sequence[str] | None = None,
    detail: Detail | None = None,
) -> Book:
    """Write every topic, or only `topics`, as linked HTML pages with a table of contents.

    A file is replaced only if it is a page of an earlier book that nobody has edited since.
    """
    from derive.render.writers.html import write

    place = Path(folder).expanduser()
    asked = topics.replace(",", " ").split() if isinstance(topics, str) else topics
    chosen = {index.derivation_of(name).name for name in asked or ()}
    names = [name for name in index.topic_names() if name in chosen or not chosen]
    files = [place / CONTENTS, *(place / f"{name}.html" for name in names)]
    _require_room(place, files)
    pages = site_pages([index.derivation_of(name) for name in names], detail or "normal")
    contents = [write(page, Options()).encode() for page in pages]
    _require_room(place, files)  # Checking every step took a while.
    try:
        place.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = str(error.strerror).lower()
        raise DeriveError(f"Cannot make {place}: {cause}. Choose another place.") from None
    for file, content in zip(files, contents, strict=True):
        write_atomically(file, content + b"<!-- derive book %s -->\n" % _digest(content))
    return Book(tuple(files))


def _require_room(place: Path, files: Sequence[Path]) -> None:
    if not os.path.isdir(place) and (os.path.lexists(place) or place.suffix in _NO_FOLDER):  # noqa: PTH112
        raise DeriveError(f"A book is a folder of pages, and {place} is not a folder. Try site/.")
    if foreign := [file.name for file in files if os.path.lexists(file) and not _is_ours(file)]:
        more = f" and {len(foreign) - _MOST_NAMED} more" if foreign[_MOST_NAMED:] else ""
        raise DeriveError(
            f"Nothing was written: {place} has {', '.join(foreign[:_MOST_NAMED])}{more}, which "
            "`derive book` did not write or which was edited since. Choose another folder."
        )


def _is_ours(file: Path) -> bool:
    try:
        if file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST_PAGE:
            return False
        # Git may have changed the line endings.
        sealed = _SEAL.fullmatch(file.read_bytes().replace(b"\r\n", b"\n"))
    except OSError:
        return False
    return sealed is not None and _digest(sealed[1]) == sealed[2]


def _digest(content: bytes) -> bytes:
    return sha256(content).hexdigest()[:16].encode()

"""Writing a file whole or not at all."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from zlib import crc32

from derive.core.errors import DeriveError


def write_atomically(path: Path, content: bytes) -> None:
    """An earlier file of that name stays as it was until the new one is complete."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A device or a pipe must not be replaced.
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        cause = f"there is no folder {path.parent}" if missing else str(error.strerror).lower()
        raise DeriveError(f"Cannot write {path}: {cause}. Choose another place.") from None


def figure_saver(document: Path) -> Callable[[bytes], str]:
    """Saves each figure that it is given beside `document`, under a name that TeX can read.

    The name ends in a digest of the figure, so no other file is overwritten.
    """

    def save(figure: bytes) -> str:
        stem = re.sub(r"[^A-Za-z0-9]+", "-", document.stem)
        name = f"{stem}-figure-{crc32(figure):08x}.pdf"
        write_atomically(document.with_name(name), figure)
        return name

    return save


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".derive-{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

"""Writing a file whole or not at all."""

import os
import shutil
from pathlib import Path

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


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".derive-{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

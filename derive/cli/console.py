"""Standard output, whatever its encoding, and whether or not it is a terminal."""

from __future__ import annotations

import codecs
import io
import os
import re
import shutil
import sys
import unicodedata
from argparse import Namespace
from itertools import groupby
from typing import TYPE_CHECKING

from derive.core.errors import DeriveError
from derive.render.formats import WIDTH, Options

if TYPE_CHECKING:
    from derive.api.result import Result

_ASCII = {
    "Σ": "sum ", "∏": "prod ", "∫": "int ", "∂": "d", "√": "sqrt ", "∞": "inf", "𝚺": "Sigma",
    "−": "-", "–": "-", "—": "--", "─": "-", "│": "|", "·": "*", "∗": "*", "×": "x", "•": "*",
    "′": "'", "‘": "'", "’": "'", "“": '"', "”": '"', "‖": "||", "≤": "<=", "≥": ">=", "≠": "!=",
    "≈": "~=", "∼": "~", "±": "+/-", "→": "->", "⇒": "=>", "✓": "ok", "✗": "x", "λ": "lambda",
    "\u0302": "hat", "\u0304": "bar", "\u0303": "tilde", "⋮": ":",
    "═": "=", "⊥": "_|_", "⋯": "...", "□": "QED",
    **dict.fromkeys("█▉▊▋▌", "#"), **dict.fromkeys("▍▎▏", ""),
}  # fmt: skip
_BEFORE_GREEK = re.compile(r"(?<=[^\W\d]|[\u0302-\u0304])(?=[α-ω])")


def tolerate_any_encoding() -> None:
    """Spell out what the console cannot show: β̂₁ becomes betahat_1."""
    codecs.register_error("spell_out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell_out")


def deliver(result: Result, arguments: Namespace) -> None:
    """Save or print a result, as the output options ask."""
    detail, fragment, format = arguments.detail, arguments.fragment, arguments.format
    on_terminal = sys.stdout.isatty()
    if arguments.output not in (None, "-"):
        result.save(
            arguments.output, format=format, detail=detail, fragment=fragment, plot=arguments.plot
        )
        print(f"Wrote {arguments.output}", file=sys.stderr)
    elif arguments.plot:
        raise DeriveError("A plot needs a file. Add -o plot.png.")
    elif format in (None, "text"):
        colour = on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        width = min(WIDTH, shutil.get_terminal_size().columns) if on_terminal else WIDTH
        options = Options(detail, colour=colour, width=width)
        sys.stdout.write(result.rendered("text", options).decode())
    elif format == "pdf" and on_terminal:
        raise DeriveError("A PDF cannot be shown in a terminal. Try -o handout.pdf.")
    else:
        sys.stdout.buffer.write(result.rendered(format, Options(detail, fragment)))


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    words: list[str] = []
    for position, run in groupby(error.object[error.start : error.end], _position):
        letters = "".join(run)
        text = "".join(map(_in_ascii, letters if position else _BEFORE_GREEK.sub(" ", letters)))
        follows_letter = _BEFORE_GREEK.match(error.object, error.start)
        if (words or follows_letter) and not position and text[:1].isalpha():
            words.append(" ")
        words.append(
            position + (text if not position or text.isalnum() or len(text) == 1 else f"({text})")
        )
    following = error.object[error.end : error.end + 1]
    apart = (words[-1].startswith(("_", "^")) or words[-1][-2:].isalpha()) and following.isalpha()
    return "".join(words) + " " * apart, error.end


def _position(character: str) -> str:
    tag = unicodedata.decomposition(character).partition(" ")[0]
    return {"<sub>": "_", "<super>": "^"}.get(tag, "")


def _in_ascii(character: str) -> str:
    if character.isascii() or character in _ASCII:
        return _ASCII.get(character, character)
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        return "".join(map(_in_ascii, parts))
    *kind, letter = unicodedata.name(character, "?").split()
    if "GREEK" in kind:
        return letter.title() if "CAPITAL" in kind else letter.lower()
    return "" if unicodedata.combining(character) else "?"

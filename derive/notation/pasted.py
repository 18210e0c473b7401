"""Pasted Unicode mathematics respelt as LaTeX, so that one lexer reads both."""

import re
import unicodedata
from itertools import groupby

from derive.notation.vocabulary import COMBINING_ACCENTS, UNICODE_SIGNS

# Ends a command without being a space, which would loosen a product.
SEAM = "\x00"
_SUMMAND_FOLLOWS = re.compile(r"\s*(?![⁻ᵀ′'^)\]=,+−-]|$)\S")


def as_latex(text: str) -> tuple[str, list[int]]:
    """The respelt text and, for each of its characters and its end, the original position."""
    if text.isascii():
        return text, list(range(len(text) + 1))
    pieces: list[tuple[str, int]] = []
    for mark, run in groupby(enumerate(text), key=lambda pair: _script_mark(pair[1])):
        characters = list(run)
        if mark:
            pieces.append((mark + "{", characters[0][0]))
        for at, character in characters:
            if character in "ΣΠ" and _is_operator(text, at):
                character = "∑" if character == "Σ" else "∏"
            if character == "∗" and text[at - 1 : at].strip():
                character = "^*"
            _respell(character, at, pieces)
        if mark:
            pieces.append(("}", characters[-1][0]))
    places = [at for piece, at in pieces for _ in piece]
    return "".join(piece for piece, _ in pieces), [*places, len(text)]


def _is_operator(text: str, at: int) -> bool:
    """Σ is a sum, except where nothing follows it or it is sandwiched, as in X′ΣX."""
    sandwiched = re.fullmatch("([A-Za-z])[′'ᵀ]Σ\\1", text[max(0, at - 2) : at + 2])
    sandwiched = sandwiched or re.fullmatch("([A-Z])Σ\\1[′'ᵀ]", text[max(0, at - 1) : at + 3])
    is_indexed = text[at + 2 : at + 3] in ("ᵢ", "_")
    return bool(_SUMMAND_FOLLOWS.match(text, at + 1)) and (is_indexed or not sandwiched)


def _script_mark(character: str) -> str:
    kind = unicodedata.decomposition(character).partition(" ")[0]
    return {"<sub>": "_", "<super>": "^"}.get(kind, "")


def _respell(character: str, at: int, pieces: list[tuple[str, int]]) -> None:
    if character.isascii():
        pieces.append((character, at))
        return
    if unicodedata.category(character) == "Cf":  # zero-width spaces and byte order marks
        return
    bold = re.search("BOLD|DOUBLE-STRUCK DIGIT", unicodedata.name(character, ""))
    known = character in UNICODE_SIGNS
    for part in character if known else unicodedata.normalize("NFKD", character):
        if part in COMBINING_ACCENTS and pieces:
            letter, start = pieces.pop()
            pieces.append((f"{SEAM}\\{COMBINING_ACCENTS[part]}{{{letter}}}", start))
            continue
        piece = UNICODE_SIGNS.get(part, part)
        piece += SEAM if piece.startswith("\\") else ""
        pieces.append((f"\\mathbf{{{piece}}}" if bold else piece, at))

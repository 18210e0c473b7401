"""Splitting a run of letters: `nxbar` is n x̄, `Sxx` is S_xx, and `height` is one name."""

import re
from dataclasses import replace
from typing import cast

from derive.core.expr import Accent
from derive.notation.syntax import Word
from derive.notation.vocabulary import ACRONYMS, FUNCTIONS, GREEK, LABELS, OPERATORS

_SUM_OF_SQUARES = re.compile(r"(SS|MS)([A-Z][A-Za-z]{0,4}|re[sg]|tot|err)?")
_SUBSCRIPTED = re.compile(r"(SS|S|s)([xyz]{2}|[XYZ]{2})|(s)([xy])|([xye])(i)|(h)(i[ij])")
_ACCENT = re.compile("hat|bar|tilde")
# Too short to be picked out of a longer run, such as "se" in "dose".
_WHOLE_ONLY = {"oo", "inf", "top", "int", "ell", "eta", "xi", "nu", "pi", "eps", "sup", "arg"}
_WHOLE_ONLY |= {"med", "mode", "cot", "sec", "erf"}
_PIECES = sorted(
    {word for word in (*GREEK, *FUNCTIONS, *OPERATORS, *ACRONYMS) if len(word) > 2} - _WHOLE_ONLY
    | {"mu", "ln"},
    key=lambda word: (-len(word), word),
)
_PIECE = re.compile("|".join([*_PIECES, "(?:SS|MS)[ERT]", "S[xy]{2}", "hat|bar|tilde", "."]))

# A word, and the subscript that was typed as part of it.
Spelt = tuple[Word, str]


def known_word(text: str) -> Spelt | None:
    if match := _SUBSCRIPTED.fullmatch(text):
        base, subscript = filter(None, match.groups())
        return Word(base), subscript
    if text in FUNCTIONS:
        return Word(FUNCTIONS[text], "function"), ""
    if text in OPERATORS:
        return Word(OPERATORS[text], "operator"), ""
    if text in GREEK or text in ACRONYMS or len(text) == 1 or _SUM_OF_SQUARES.fullmatch(text):
        return Word("se" if text == "Se" else GREEK.get(text, text)), ""
    return None


def split_letters(run: str) -> list[Spelt]:
    if whole := known_word(run):
        return [whole]
    pieces = _PIECE.findall(run)
    loose = sum(len(piece) == 1 for piece in pieces)
    if loose == len(run):
        is_word = len(run) > 3 and run[1:].islower()
        return [(Word(run, "name" if is_word else "letters"), "")]
    words: list[Spelt] = []
    for piece in pieces:
        if not _ACCENT.fullmatch(piece):
            words.append(known_word(piece) or (Word(piece), ""))
        elif words:
            words[-1] = (replace(words[-1][0], accent=cast(Accent, piece)), words[-1][1])
        else:
            return [(Word(run), "")]
    accented = sum(bool(word.accent) for word, _ in words)
    return words if loose - accented < 3 else [(Word(run), "")]


def subscript_length(run: str, base: str, following: str, latex: bool) -> int:
    """How much of the letters after an unbraced `_` is the subscript: x_iy_i, but S_xy."""
    if run in LABELS or run in GREEK:
        return len(run)
    if base in ("S", "SS", "s", "r", "sigma", "rho") and re.match("[u-z]{2}|[XYZ]{2}", run):
        return 2
    if following != "_" and re.fullmatch("[ijkl]{2}", run):
        return 2
    if latex or following == "_" or (run[0] in "ijt" and (len(run) < 3 or known_word(run[1:]))):
        return 1
    return len(run)

"""Any text as LaTeX that pdflatex accepts."""

import re
import unicodedata

from derive.notation.printer.letters import COMBINING, GREEK
from derive.notation.printer.tex import escaped

# T1 fonts have all of these, and LaTeX reads them from UTF-8 by itself.
_NATIVE = re.compile(r"[\xa0-\xff\u0100-\u017e–—‘’“”„…€†‡•‰]")
_MISSING = set("ĦħĸĿŀŉŦŧ")
_SIGNS = {sign: "\\" + word for word, sign in GREEK.items()} | {
    "Σ": r"\Sigma", "ε": r"\varepsilon", "−": "-", "′": "'", "∗": "*", "√": r"\surd", "‖": r"\|",
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∼": r"\sim", "∞": r"\infty",
    "∂": r"\partial", "∑": r"\sum", "∏": r"\prod", "∫": r"\int", "→": r"\to", "←": r"\leftarrow",
    "⇒": r"\Rightarrow", "∈": r"\in", "⊥": r"\perp", "⋮": r"\vdots", "⋯": r"\cdots", "ο": "o",
    "✓": r"\checkmark", "✗": r"\times", "𝟏": r"\mathbf{1}", "𝟎": r"\mathbf{0}", "─": "-",
}  # fmt: skip
_ACCENTS = {mark: name for name, mark in COMBINING.items()}
_SCRIPTS = {"<sub>": r"\textsubscript", "<super>": r"\textsuperscript"}
_PLAIN = {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
}
_CLUSTER = re.compile(r".[\u0300-\u036f]*", re.DOTALL)

# XeLaTeX and LuaLaTeX set the character. pdflatex has no glyph for it, and prints its number.
UNICODE_MACRO = (
    r"\providecommand{\unicodecharacter}[2]"
    r"{\ifdefined\Umathcode#1\else{\footnotesize[U+#2]}\fi}"
)


def as_text(text: str) -> str:
    converted = _CLUSTER.sub(lambda found: _cluster(found[0]), unicodedata.normalize("NFC", text))
    return re.sub(r"([-',])(?=\1)", r"\1{}", converted)  # no ligatures


def as_maths(latex: str) -> str:
    """Our own LaTeX, in which a name may hold any character."""
    return re.sub(r"[^\x00-\x7f]+", lambda found: rf"\text{{{as_text(found[0])}}}", latex)


def _cluster(cluster: str) -> str:
    if cluster.isascii():
        return _PLAIN.get(cluster) or escaped(cluster) if cluster.isprintable() else " "
    if _NATIVE.fullmatch(cluster) and cluster not in _MISSING:
        return cluster
    if cluster in _SIGNS:
        return rf"\ensuremath{{{_SIGNS[cluster]}}}"
    base, *marks = list(unicodedata.normalize("NFD", cluster))
    if marks and marks[0] in _ACCENTS and (base in _SIGNS or (base.isascii() and base.isalpha())):
        return rf"\ensuremath{{\{_ACCENTS[marks[0]]}{{{_SIGNS.get(base, base)}}}}}"
    if len(cluster) > 1:
        return "".join(map(_cluster, cluster))
    if (simpler := unicodedata.normalize("NFKC", cluster)) != cluster:
        script = _SCRIPTS.get(unicodedata.decomposition(cluster).partition(" ")[0], "")
        return f"{script}{{{as_text(simpler)}}}"
    shown = cluster if cluster.isprintable() else ""
    return rf"\unicodecharacter{{{shown}}}{{{ord(cluster):04X}}}"

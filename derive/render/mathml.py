"""LaTeX as MathML, and from there as one line of Unicode."""

import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring

from math_core import LatexError, LatexToMathML

from derive.notation.printer.letters import subscript, superscript

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_SPACED = set("=≠<>≤≥≈∼∈→⇒⟹⇔⟺±×+−⊥⫫∝≡≔∣")
ACCENTS = {
    "ˆ": "\u0302",
    "¯": "\u0304",
    "\u0332": "\u0304",
    "˜": "\u0303",
    "~": "\u0303",
    "˙": "\u0307",
}
_SIGNS = str.maketrans({"∑": "Σ", "⋅": "·", "\xa0": " ", "ϕ": "φ", "ϵ": "ε", "⊤": "′", "⟂": "⊥"})
# One name, number or bracketed group, with its scripts; a function's differential; or I(λ).
_TIGHT = re.compile(
    r"[∂√]?(?:[\d.]+|∂|[A-Z]{2,}|se(?=_)|\([^()]*\)|[^\W\d][\u0300-\u036f]?)(?:_\w+)?[₀-ₜᵢ-ᵥⱼ²³]*"
    r"|∂\w+\([^()]*\)|[A-Za-z]+\(\w\)"
)


@lru_cache(maxsize=4096)
def mathml(latex: str, *, display: bool = False) -> str | None:
    """An inline <math> element, or None if `latex` is not valid."""
    try:
        source = rf"\displaystyle {latex}" if display else latex
        return _CONVERTER.convert_with_local_state(source, displaystyle=False)
    except LatexError:
        return None


def mathml_tree(latex: str) -> Element | None:
    markup = mathml(latex)
    return fromstring(markup.replace("&ApplyFunction;", "\u2061")) if markup else None


def as_unicode(latex: str) -> str:
    tree = mathml_tree(latex)
    if tree is None:
        return latex
    text = _text(tree)
    # A function's name stands apart from its argument, unless that is in brackets.
    text = re.sub(r"\u2061 ?(?=[(\[])", "", text).replace("\u2061", " ")
    text = re.sub(r" (?=[,)\]])|(?<=[(\[]) ", "", re.sub(" +", " ", text))
    return unicodedata.normalize("NFC", text.replace("Σᵢ₌₁ⁿ ", "Σ").strip())


def _text(node: Element) -> str:
    parts = [_text(child) for child in node]
    match node.tag:
        case "mi" | "mn" | "mtext" | "mo":
            return _token(node)
        case "mspace":
            return " " if node.get("width", "-")[0] != "-" else ""
        case "mover" if node.get("accent"):
            return parts[0] + ACCENTS.get(parts[1], parts[1])
        case "msub" | "munder":
            return _scripted(parts[0], parts[1], "")
        case "msup" | "mover":
            return _scripted(parts[0], "", parts[1])
        case "msubsup" | "munderover":
            return _scripted(*parts)
        case "mfrac" if node.get("linethickness") == "0":
            return " choose ".join(parts)
        case "mfrac":
            return f"{_tight(parts[0])}/{_tight(parts[1])}"
        case "msqrt":
            return "√" + _tight(_row(node, parts))
        case "mroot":
            return f"{_tight(parts[0])}^(1/{parts[1]})"
        case "mtr" | "mtable":
            return (", " if node.tag == "mtr" else "; ").join(parts)
    return _row(node, parts)


def _token(node: Element) -> str:
    text = node.text or ""
    if len(text) == 1 and text not in "𝟎𝟏𝚺𝖾" and ord(text) > 0xFFFF:
        text = unicodedata.normalize("NFKC", text)  # Few terminals have bold letters.
    text = text.translate(_SIGNS)
    return text + " " if node.tag == "mo" and text in (",", ";", ":") else text


def _row(node: Element, parts: list[str]) -> str:
    text = ""
    for place, (child, part) in enumerate(zip(node, parts, strict=True)):
        following = parts[place + 1].lstrip() if place + 1 < len(parts) else ""
        if child.tag == "mfrac" and following[:1] not in {*_SPACED, "", ")", ",", "."}:
            part = f"({part})"
        follows_operand = text.rstrip()[-1:] not in {*_SPACED, "", "(", "[", ","}
        if child.tag == "mo" and part in _SPACED and (follows_operand or part not in "+−±"):
            part = f" {part} "
        elif child.tag == "mspace" and text.endswith("−"):
            continue
        is_label = re.search(r"_\w+$", part) and following[:1].isalnum()
        text += part + " " if is_label else part
    return re.sub(r"\.\.\.", "…", text)


def _scripted(base: str, below: str, above: str) -> str:
    below, above = below.replace(" ", ""), above.strip()
    is_label = re.fullmatch("[xy]|[u-z]{2}|[A-Za-z]{3,}", below)
    low = f"_{below}" if is_label else subscript(below) if below else ""
    high = above if above in ("", "′", "″", "∗") else superscript(above)
    return base + low + high + (" " if base in "Σ∏∫" and below else "")


def _tight(text: str) -> str:
    text = text.strip()
    return text if _TIGHT.fullmatch(text) else f"({text})"

"""LaTeX as Typst maths, by way of MathML. Every token is escaped, so none can be read as code."""

import json
from xml.etree.ElementTree import Element

from derive.render.mathml import ACCENTS, mathml_tree

_APPLIED = "\u2061"
_FENCES = set("()[]{}|‖⟨⟩")


def quoted(text: str) -> str:
    """A Typst string."""
    visible = "".join(sign if sign >= " " or sign in "\n\t" else " " for sign in text)
    return json.dumps(visible, ensure_ascii=False)


def typst_maths(latex: str) -> str:
    tree = mathml_tree(latex)
    return quoted(latex) if tree is None else _set(tree)


def _set(node: Element) -> str:
    parts = [_set(child) for child in node]
    match node.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return _token(node)
        case "mspace":
            return f"#h({node.get('width')});" if node.get("width") else ""
        case "mover" if node.get("accent"):
            accent = ACCENTS.get(node[1].text or "", node[1].text or "")
            if accent == ACCENTS["¯"] and node[1].get("stretchy") == "true":
                return f"overline({parts[0]})"
            return f"accent({parts[0]}, {glyphs(accent)})"
        case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover":
            return _attached(node, parts)
        case "mfrac" if node.get("linethickness") == "0":
            return f"vec(delim: #none, {', '.join(parts)})"
        case "mfrac":
            return f"frac({', '.join(parts)})"
        case "mroot":
            return f"root({parts[1]}, {parts[0]})"
        case "msqrt":
            return f"sqrt({''.join(parts)})"
        case "mphantom":
            return f"#hide($display({''.join(parts)})$);"
        case "mtr":
            return ", ".join(parts)
        case "mtable":
            return f"mat(delim: #none, column-gap: #1em, row-gap: #0.5em, {' ; '.join(parts)})"
    row = "".join(parts) or 'class("normal", "")'
    return f"lr({row})" if len(node) > 1 and _stretches(node[0]) else row


def _token(node: Element) -> str:
    text = node.text or ""
    if text == _APPLIED:
        return f"#h({node.get('lspace')});" if node.get("lspace") else ""
    if len(text) != 1 or node.tag == "mtext":
        return quoted(text)
    if size := node.get("minsize"):
        return f"stretch({glyphs(text)}, size: #{size})"
    if side := {"prefix": "opening", "postfix": "closing"}.get(node.get("form", "")):
        return f'class("{side}", {glyphs(text)})'
    return f"upright({glyphs(text)})" if node.get("mathvariant") else glyphs(text)


def glyphs(text: str) -> str:
    return "".join(f"\\u{{{ord(sign):x}}}" for sign in text)


def _stretches(node: Element) -> bool:
    is_fence = node.tag == "mo" and node.text in _FENCES
    return is_fence and node.get("stretchy") != "false" and not node.get("minsize")


def _attached(node: Element, parts: list[str]) -> str:
    places = {"msub": "b", "munder": "b", "msup": "t", "mover": "t"}.get(node.tag, "bt")
    base = parts[0]
    if node.tag in ("munder", "mover", "munderover") and node[0].text not in ("∑", "∏"):
        base = f"limits({base})"
    scripts = [
        "tr: primes(#1)" if script.text == "′" else f"{place}: {part}"
        for place, script, part in zip(places, node[1:], parts[1:], strict=True)
    ]
    return f"attach({base}, {', '.join(scripts)})"

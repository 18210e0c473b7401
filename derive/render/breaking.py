"""Breaking long formulas: before a relation sign if possible, else at the outermost + or −."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from xml.etree.ElementTree import Element

from derive.render.mathml import mathml_tree

_RELATIONS = {*"=≠<>≤≥≈∼⊥", r"\ne", r"\le", r"\ge", r"\approx", r"\sim", r"\perp", r"\overset"}
_OPENING = {"(", "[", r"\lvert", r"\lVert", r"\{"}
_CLOSING = {")", "]", r"\rvert", r"\rVert", r"\}"}
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_GROUPING = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}
_SIZED_FENCES = {r"\biggl": 1, r"\biggr": -1}
# What it costs to break before a relation, a term and a factor, and for each enclosing bracket.
_RELATION, _TERM, _FACTOR, _BRACKET = 0, 1, 2, 2


@dataclass(frozen=True)
class Part:
    """A stretch of a formula, and the cost of starting a new row with it."""

    text: str
    cost: int

    @property
    def starts_side(self) -> bool:
        return self.cost == _RELATION

    @property
    def is_outermost(self) -> bool:
        return self.cost <= _TERM


def columns(text: str) -> int:
    """The width of `text` in a terminal."""
    if text.isascii():
        return len(text)
    sized = (sign for sign in text if not unicodedata.combining(sign))
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in sized)


def unicode_sides(text: str) -> tuple[str, str]:
    return _sides(_unicode_parts(text))


def latex_sides(latex: str) -> tuple[str, str]:
    """What stands before the first relation sign, and the rest. With no sign, all is the rest."""
    return _sides(latex_parts(latex, inf, inf))


def unicode_rows(text: str, first_width: int, width: int) -> list[str]:
    parts = _unicode_parts(text)
    return _filled(parts, [columns(part.text) for part in parts], first_width, width)


def latex_rows(latex: str, first_width: float, width: float) -> list[str]:
    """Rows of valid LaTeX, with widths in ems."""
    if latex_width("{}" + latex) <= first_width:
        return [latex]
    parts = latex_parts(latex, width - 2, width - 2)
    rows = _filled(parts, [latex_width("{}" + part.text) for part in parts], first_width, width)
    return rows[:1] + [rf"\times {row}" if _starts_with_factor(row) else row for row in rows[1:]]


def latex_parts(latex: str, widest: float, widest_fraction: float) -> list[Part]:
    """The formula cut at each possible break.

    Brackets wider than `widest` ems are cut open, and a wider fraction than `widest_fraction` is
    written with a slash.
    """
    parts, depth, previous = [Part("", 0)], 0, ""
    for token in _loosened(latex, widest, widest_fraction):
        sign, cost = token.removeprefix(r"\biggl").removeprefix(r"\biggr"), None
        follows_operand = previous not in {"", ",", "&", "^", "_", *_OPENING, *_RELATIONS}
        if sign in _RELATIONS and follows_operand:
            cost = _RELATION if depth == 0 else _TERM
        elif sign in ("+", "-", r"\pm", r"\quad", r"\Big/") and follows_operand:
            cost = _TERM
        elif _starts_with_factor(token) and (
            previous in _CLOSING or previous.startswith((r"\left", r"\begin"))
        ):
            cost = _FACTOR
        if cost is not None:
            parts.append(Part("", cost + _BRACKET * depth))
        parts[-1] = Part(parts[-1].text + token, parts[-1].cost)
        depth = max(0, depth + (sign in _OPENING) - (sign in _CLOSING))
        previous = sign.strip() or previous
    return parts


def latex_width(latex: str) -> float:
    """About how many ems the formula takes in a display."""
    tree = mathml_tree(latex)
    return len(latex) / 2 if tree is None else _width(tree)


def _starts_with_factor(text: str) -> bool:
    return text.startswith(("(", r"\left(", r"\biggl(", r"\sum", r"\frac", r"\begin"))


def _units(latex: str) -> Iterator[str]:
    """Tokens, with each {group}, \\left…\\right pair and environment kept whole."""
    unit, depth, awaited = "", 0, 0
    for token in _TOKEN.findall(latex):
        unit += token
        depth += _GROUPING.get(token, 0)
        if token in (r"\right", r"\end", r"\Big", *_SIZED_FENCES):
            awaited = 1
        elif depth <= 0:
            awaited = 0
        if depth <= 0 and not awaited:
            yield unit
            unit, depth = "", 0
    yield unit


def _loosened(latex: str, widest: float, widest_fraction: float) -> Iterator[str]:
    units = list(_units(latex))
    while units:
        unit = units.pop(0)
        fenced = re.fullmatch(r"\\left([(\[])(.*)\\right([)\]])", unit, re.DOTALL)
        if fenced and widest < inf and latex_width(unit) > widest:
            units[:0] = [rf"\biggl{fenced[1]}", *_units(fenced[2]), rf"\biggr{fenced[3]}"]
        elif unit == r"\frac" and _is_wide_fraction(units[:2], widest_fraction):
            top, bottom = (
                group if len(group) == 3 else rf"\left({group[1:-1]}\right)" for group in units[:2]
            )
            units[:2] = [r"\biggl[", top, r"\Big/", bottom, r"\biggr]"]
        else:
            yield unit


def _is_wide_fraction(groups: list[str], widest: float) -> bool:
    braced = [group for group in groups if group.startswith("{")]
    return widest < inf and len(braced) == 2 and max(map(latex_width, braced)) > widest


def _unicode_parts(text: str) -> list[Part]:
    parts, depth, start, cost = [], 0, 0, 0
    pattern = r" (?=[=≠<>≤≥≈∼⊥+−] )|(?<=[,;]) |(?<=[)²])(?=[(/Σ])|(?=·\[)|[()\[\]{}]"
    for found in re.finditer(pattern, text):
        if found[0].strip():
            depth = max(0, depth + (1 if found[0] in "([{" else -1))
            continue
        parts.append(Part(text[start : found.start()], cost))
        is_relation = depth == 0 and text[found.end() : found.end() + 1] in _RELATIONS
        # A matrix is broken between its rows rather than inside one.
        is_term = found[0] and text[found.start() - 1] != ","
        kind = _RELATION if is_relation else _TERM if is_term else _FACTOR
        start, cost = found.start(), kind + _BRACKET * depth
    return [*parts, Part(text[start:], cost)]


def _sides(parts: Sequence[Part]) -> tuple[str, str]:
    first = next((k for k, part in enumerate(parts) if k and part.starts_side), 0)
    texts = [part.text for part in parts]
    return "".join(texts[:first]).strip(), "".join(texts[first:]).strip()


def _filled(parts: list[Part], widths: Sequence[float], room: float, later: float) -> list[str]:
    """Each row ends at the cheapest break that leaves it a third full, or else at the last."""
    rows, start = [], 0
    while start < len(parts):
        end, best, used = start + 1, inf, widths[start]
        for place in range(start + 1, len(parts) + 1):
            cost = parts[place].cost if place < len(parts) else -1
            cost += 0 if used > room / 3 or place == len(parts) else 100
            if cost <= best:
                end, best = place, cost
            if place == len(parts) or (used := used + widths[place]) > room:
                break
        rows.append("".join(part.text for part in parts[start:end]).strip())
        start, room = end, later
    return rows


def _width(node: Element) -> float:
    inner = [_width(child) for child in node]
    text = node.text or ""
    match node.tag:
        case "mi" | "mn" | "mtext":
            boldness = 1.17 if text > "\uffff" else 1
            return boldness * sum(0.75 if sign.isupper() else 0.53 for sign in text)
        case "mo" if text in "+−×±" or text in _RELATIONS:
            return 0.8 if node.get("rspace") == "0" else 1.28
        case "mo":
            return {"∑": 1.6, "∏": 1.5, "∫": 1.0, "\u2061": 0.1, "′": 0.4, "⋅": 0.75}.get(text, 0.4)
        case "mspace":
            return float(re.sub("[a-z]", "", node.get("width", "0")))
        case "mfrac":
            return max(inner) + 0.3
        case "mover" | "munder" | "munderover":
            return max(inner[0], 0.7 * max(inner[1:]))
        case "msub" | "msup" | "msubsup":
            return inner[0] + 0.7 * max(inner[1:])
        case "msqrt":
            return sum(inner) + 1
        case "mtable":
            cells = zip(*([_width(cell) for cell in row] for row in node), strict=False)
            return sum(max(column) + 1 for column in cells)
    return sum(inner)

"""Spellings on one line of Unicode, for terminals and messages."""

import re
import unicodedata
from dataclasses import replace
from typing import ClassVar, get_args

from derive.core.expr import Builtin, Comparison, Name
from derive.notation.printer.layout import Layout, Piece, Rank, index_list, looks_applied
from derive.notation.printer.letters import (
    COMBINING,
    GREEK,
    lowered,
    raised,
    subscript,
    superscript,
)
from derive.notation.words import known_word

_FUNCTIONS = {"gamma": "Γ", "digamma": "ψ", "trigamma": "ψ₁", "Phi": "Φ", "binomial": "binom"}
# Letters that must not be formed by accident, as t·r would form the trace.
_WORDS = {
    *GREEK,
    *get_args(Builtin),
    "df",
    "ln",
    "sd",
    "se",
    "SD",
    "SE",
    "SS",
    "MS",
    "RS",
    "TS",
} - {"E"}
_STARTS_WITH_WORD = re.compile(r"[A-Za-z]{2}|E\[|[^\W\d][\u0300-\u036f]?_|[√∫∂]")
_ENDS_WITH_WORD = re.compile(r"(?:[_^][^\W_]+|\^\([^()]*\)|[A-Z]{3}|[a-z]{3}|\})$")


class UnicodeLayout(Layout):
    minus = "−"
    roughly = "≈"
    comparisons: ClassVar[dict[Comparison, str]] = {
        "=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥",
    }  # fmt: skip
    constants: ClassVar[dict[str, str]] = {
        "pi": "π",
        "infinity": "∞",
        "partial": "∂",
        "identity": "I",
        "zeros": "𝟎",
        "ones": "𝟏",
        "square of ones": "J",
        "unit": "𝖾",
    }

    def separator(self) -> str:
        return ",  "

    def name(self, name: Name, indices: list[str], bold: bool) -> str:
        base = GREEK.get(name.base, name.base)
        text = unicodedata.normalize("NFC", base + COMBINING.get(name.accent, ""))
        if len(base) > 1 and name.accent in COMBINING:
            text = f"{name.accent}({base})"
        label = GREEK.get(name.label, name.label)
        if label and not label.isdigit():
            plain = label.isalnum() and not indices
            text += f"_{label}" if plain else f"_{{{','.join([label, *indices]).replace(' ', '')}}}"
        elif label or indices:
            text += self.subscript([label, *indices] if label else indices)
        return text + "∗" if name.accent == "star" else text

    def subscript(self, indices: list[str]) -> str:
        return subscript(index_list(indices))

    def limits(self, low: str, high: str) -> str:
        below, above = lowered(low), raised(high)
        return below + above if below and above else f"_{{{low}}}^{{{high}}}".replace(" ", "")

    def bracketed(self, piece: Piece) -> Piece:
        return Piece(f"({piece.text})")

    def squared(self, text: str) -> str:
        return f"[{text}]"

    def joined(self, left: str, right: str) -> str:
        if (
            right[0] in "0123456789["
            or looks_applied(left, right)
            or (left[-1] in "|‖" and right[0] in "|‖")
        ):
            return f"{left}·{right}"
        if right[0] == "(":
            return left + right
        pair, triple = left[-1] + right[0], left[-2:] + right[0]
        spells_a_word = (
            pair in _WORDS or known_word(pair) or known_word(triple) or re.match("[a-z]{3}", triple)
        )
        apart = spells_a_word or _STARTS_WITH_WORD.match(right) or _ENDS_WITH_WORD.search(left)
        return f"{left} {right}" if apart else left + right

    def prefixed(self, operator: str, operand: str) -> str:
        tight = len(operator) == 1 and not re.match(r"[A-Za-z]{2}|[0-9]|E\[", operand)
        return (
            operator + operand if tight or operand[0] == "(" else f"{operator.rstrip()} {operand}"
        )

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        top = self.closed(top if top.rank == Rank.NEGATED else self.at_least(Rank.PRODUCT, top))
        bottom = self.at_least(Rank.FACTOR, bottom)
        return replace(bottom, text=f"{top.text}/{bottom.text}", rank=min(top.rank, Rank.SLASHED))

    def power(self, base: str, exponent: str) -> str:
        return base + superscript(exponent)

    def transposed(self, base: str) -> str:
        return base + "′"

    def function(self, function: Builtin) -> str:
        return _FUNCTIONS.get(function, function)

    def special_call(self, function: Builtin, args: list[Piece]) -> Piece | None:
        inner = args[0].text
        match function:
            case "sqrt":
                # Only a name or a number can stand bare: √f(x) would be misread.
                bare = args[0].rank == Rank.ATOM and inner[-1] not in ")]|‖"
                return Piece(f"√{inner}" if bare else f"√({inner})", Rank.FACTOR, open=bare)
            case "abs" if "|" not in inner:
                return Piece(f"|{inner}|")
            case "norm" if "‖" not in inner:
                return Piece(f"‖{inner}‖")
            case "E":
                return Piece(f"E[{inner}]", Rank.FACTOR)
        return None

    def applied(self, function: str, args: list[str]) -> str:
        return f"{function}({', '.join(args)})"

    def operator(self, kind: str, index: str, low: str, high: str) -> str:
        over_the_data = (low, high) == ("1", "n")
        if kind in ("max", "min"):
            return kind + subscript(index if over_the_data else f"{low}≤{index}≤{high}")
        sign = "Σ" if kind == "sum" else "∏"
        if not over_the_data:
            return sign + self.limits(f"{index}={low}", high)
        return sign if index == "i" else sign + subscript(index)

    def integral(self, body: str, variable: str, low: str, high: str) -> str:
        return f"∫{self.limits(low, high)} {body} d{variable}"

    def differential_quotient(self, top: str, body: str, variables: list[str]) -> Piece:
        return Piece(f"{top}{body}/∂{'∂'.join(variables)}", Rank.SLASHED)

    def grid(self, rows: list[list[str]]) -> str:
        return "[" + "; ".join(", ".join(row) for row in rows) + "]"

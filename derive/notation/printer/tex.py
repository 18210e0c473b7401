"""LaTeX spellings. They need only amsmath, so MathJax, KaTeX and MathML converters read them."""

import re
from typing import ClassVar

from derive.core.expr import Builtin, Comparison, Name
from derive.notation.printer.layout import Layout, Piece, Rank, index_list, looks_applied
from derive.notation.printer.letters import GREEK

_FUNCTIONS = {
    "asin": r"\arcsin",
    "acos": r"\arccos",
    "atan": r"\arctan",
    "gamma": r"\Gamma",
    "digamma": r"\psi",
    "trigamma": r"\psi_1",
} | {name: "\\" + name for name in ("exp", "log", "sin", "cos", "tan", "tanh", "det", "Phi")}
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|max|min|left)(?![a-z])")
_TEXT_ESCAPES = {sign: "\\" + sign for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
}
_LONGEST_EXPONENT = 60


def escaped(text: str) -> str:
    """`text` with the characters that TeX reserves made harmless."""
    return text.translate(str.maketrans(_TEXT_ESCAPES))


class TexLayout(Layout):
    minus = "-"
    roughly = r"\approx"
    comparisons: ClassVar[dict[Comparison, str]] = {
        "=": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge",
    }  # fmt: skip
    constants: ClassVar[dict[str, str]] = {
        "pi": r"\pi",
        "infinity": r"\infty",
        "partial": r"\partial",
        "identity": r"\mathbf{I}",
        "zeros": r"\mathbf{0}",
        "ones": r"\mathbf{1}",
        "square of ones": r"\mathbf{J}",
        "unit": r"\mathsf{e}",
    }

    def separator(self) -> str:
        return r", \quad "

    def name(self, name: Name, indices: list[str], bold: bool) -> str:
        text = _word(name.base, italic_up_to=1)
        is_letter = len(name.base) == 1 or name.base in GREEK
        if bold and is_letter:
            text = rf"\boldsymbol{{{text}}}" if name.base in GREEK else rf"\mathbf{{{text}}}"
        if name.accent in ("hat", "bar", "tilde"):
            wide = "overline" if name.accent == "bar" else f"wide{name.accent}"
            text = rf"\{name.accent if is_letter else wide}{{{text}}}"
        if parts := [_word(name.label, italic_up_to=2), *indices] if name.label else indices:
            text += self.subscript(parts)
        return text + "^{*}" if name.accent == "star" else text

    def subscript(self, indices: list[str]) -> str:
        return "_" + _grouped(index_list(indices))

    def limits(self, low: str, high: str) -> str:
        return f"_{{{low}}}^{{{high}}}"

    def bracketed(self, piece: Piece) -> Piece:
        return Piece(_fenced("(", piece.text, ")"))

    def squared(self, text: str) -> str:
        return _fenced("[", text, "]")

    def joined(self, left: str, right: str) -> str:
        is_mixed_number = left[-1].isdigit() and re.match(r"\\frac\{\d", right)
        if right[0].isdigit() or is_mixed_number or looks_applied(left, right):
            return rf"{left} \cdot {right}"
        is_word = r"\\(?:mathrm|text)\{[^{}]{2,}\}"
        if re.match(is_word, right) or re.search(is_word + "$", left):
            return rf"{left} \, {right}"
        touching = right[0] == "(" or (left[-1] in "')" and not right.startswith(r"\sum"))
        return left + right if touching or left.isdigit() else f"{left} {right}"

    def prefixed(self, operator: str, operand: str) -> str:
        return f"{operator.rstrip()} {operand}"

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        return Piece(rf"\frac{{{top.text}}}{{{bottom.text}}}", Rank.FACTOR)

    def power(self, base: str, exponent: str) -> str:
        return base + "^" + _grouped(re.sub(r"^(-?)\\frac\{(\w+)\}\{(\w)\}$", r"\1\2/\3", exponent))

    def transposed(self, base: str) -> str:
        return base + "'"

    def function(self, function: Builtin) -> str:
        return _FUNCTIONS.get(function, rf"\operatorname{{{function}}}")

    def special_call(self, function: Builtin, args: list[Piece]) -> Piece | None:
        inner = args[0].text
        match function:
            case "exp" if inner == "1":
                return Piece(r"\mathrm{e}")
            case "exp" if len(inner) <= _LONGEST_EXPONENT and not _TALL.search(inner):
                return Piece(self.power(r"\mathrm{e}", inner), Rank.FACTOR)
            case "sqrt":
                return Piece(rf"\sqrt{{{inner}}}", Rank.FACTOR)
            case "abs":
                return Piece(_fenced(r"\lvert ", inner, r"\rvert"))
            case "norm":
                return Piece(_fenced(r"\lVert ", inner, r"\rVert"))
            case "binomial":
                return Piece(rf"\binom{{{inner}}}{{{args[1].text}}}")
            case "E":
                return Piece(self.function("E") + self.squared(inner), Rank.FACTOR)
        return None

    def applied(self, function: str, args: list[str]) -> str:
        return function + _fenced("(", ", ".join(args), ")")

    def operator(self, kind: str, index: str, low: str, high: str) -> str:
        if kind in ("max", "min"):
            return rf"\{kind}_{{{low} \le {index} \le {high}}}"
        return (r"\sum" if kind == "sum" else r"\prod") + self.limits(f"{index}={low}", high)

    def integral(self, body: str, variable: str, low: str, high: str) -> str:
        return rf"\int{self.limits(low, high)} {body} \,\mathrm{{d}}{variable}"

    def differential_quotient(self, top: str, body: str, variables: list[str]) -> Piece:
        below = r" \, ".join(rf"\partial {variable}" for variable in variables)
        return self.fraction(Piece(f"{top} {body}".rstrip()), Piece(below))

    def grid(self, rows: list[list[str]]) -> str:
        body = r" \\ ".join(" & ".join(row) for row in rows)
        # After a row break, TeX would take a square bracket for the start of a length.
        return r"\begin{bmatrix} " + body.replace(r"\\ [", r"\\ {}[") + r" \end{bmatrix}"


def _word(word: str, *, italic_up_to: int) -> str:
    if word in GREEK:
        return r"\varepsilon" if word == "epsilon" else "\\" + word
    if not (word.isascii() and word.replace(",", "").isalnum()):
        return rf"\text{{{escaped(word)}}}"
    return rf"\mathrm{{{word}}}" if re.search(f"[A-Za-z]\\w{{{italic_up_to}}}", word) else word


def _grouped(script: str) -> str:
    return script if len(script) == 1 else f"{{{script}}}"


def _fenced(opening: str, text: str, closing: str) -> str:
    if _TALL.search(text):
        return rf"\left{opening.rstrip()} {text} \right{closing}"
    return opening + text + (" " if closing.startswith("\\") else "") + closing

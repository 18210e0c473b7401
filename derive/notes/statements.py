"""Cutting a passage of mathematics into statements, a = b = c, and the words between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derive.notes.macros import Stream
from derive.notes.sources import DIRECTIVE, REMARK, Token, joined


def _commands(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_SIGNS = {
    "=": "= \\eq",
    ":=": "\\coloneqq \\coloneq \\triangleq \\doteq \\defeq ≔ ≜",
    "=:": "\\eqqcolon",
    "≡": "\\equiv ≡",
    "!=": "\\ne \\neq ≠",
    "<": "< \\lt",
    ">": "> \\gt",
    "<=": "\\le \\leq \\leqslant ≤",
    ">=": "\\ge \\geq \\geqslant ≥",
    "~": "\\sim ∼",
    "≈": "\\approx \\simeq \\cong \\approxeq ≈",
    "∈": "\\in ∈",
    "other": "\\propto \\to \\rightarrow \\longrightarrow \\leftarrow \\gets \\mapsto \\subset "
    "\\subseteq \\notin \\ll \\gg \\succeq \\succ \\preceq → ∝",
}
SIGN_OF = {spelling: sign for sign, spelt in _SIGNS.items() for spelling in spelt.split()}
EQUALITIES = frozenset({"=", ":=", "=:", "≡", "set="})
_ARROWS = _commands(
    r"\Rightarrow \Longrightarrow \implies \iff \Leftrightarrow \Longleftrightarrow \therefore "
    r"\leftrightarrow \leadsto ⇒ ⇔ ⟹ ⟺"
)
_GAPS = frozenset({"\\quad", "\\qquad", "\\hspace", "\\hfill"})
_IGNORED = _commands(
    r"\nonumber \notag \displaystyle \textstyle \scriptstyle \limits \nolimits \qedhere "
    r"\allowbreak \small \large \Large \normalsize \footnotesize \pause \xspace \relax \! \hline "
    r"\protect \qed \blacksquare \square \checkmark \displaybreak \mathopen \mathclose "
    r"\nonscript \delimsize"
)
_SPACES = frozenset({"\\,", "\\;", "\\:", "\\ ", "~", "\\enspace", "\\thinspace", "\\space", "\\"})
_DROPPED = _commands(r"\label \tag \color \phantom \vphantom \hphantom \vspace \eqref \ref")
_UNWRAPPED = _commands(
    r"\boxed \ensuremath \lefteqn \smash \mathclap \cancel \bcancel \alert \shoveleft "
    r"\shoveright \mathrel \Aboxed \llap \rlap \textcolor \underbrace \overbrace \underbracket "
    r"\overbracket \Uunderbracket \Uoverbracket"
)
_TEXTS = _commands(r"\text \mbox \textrm \textit \textbf \textnormal \mathrm \hbox")
_LAYOUT = re.compile(
    r"\\(begin|end) *\{(equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math"
    r"|dmath|IEEEeqnarray|aligned|alignedat|split|gathered|multlined|array|d?cases)\*?\}"
)
_LINKING_WORD = re.compile(
    r"(and|or|so|where|with|for|if|when|then|since|as|thus|hence|but|i\.e\.|iff|gives|while"
    r"|otherwise|because|therefore|by|let|s\.t\.|at|under),?",
    re.IGNORECASE,
)
_OPERATORS = frozenset({"+", "-", "\\times", "\\cdot", "\\pm", "/", "*"})
_OPENERS = frozenset({"{", "(", "[", "\\{", "\\langle", "\\lbrace", "\\lbrack"})
_CLOSERS = frozenset({"}", ")", "]", "\\}", "\\rangle", "\\rbrace", "\\rbrack"})


@dataclass(frozen=True)
class Side:
    text: str
    origin: int
    # It runs on into another row with no sign between, so it may be two formulas.
    is_wrapped: bool = False


@dataclass(frozen=True)
class Statement:
    """Sides with a sign between each two. An empty first side continues an earlier statement."""

    sides: tuple[Side, ...]
    signs: tuple[str, ...]
    implied: bool = False  # it follows an arrow
    new_row: bool = False

    def completed_by(self, rest: "Statement") -> "Statement | None":
        """One that ends in a sign goes on in the next display, which may repeat the sign."""
        if not self.signs or self.sides[-1].text:
            return None
        repeated = not rest.sides[0].text
        sides, signs = rest.sides[repeated:], rest.signs[repeated:]
        return (
            replace(self, sides=self.sides[:-1] + sides, signs=self.signs + signs)
            if sides
            else None
        )

    def __str__(self) -> str:
        pairs = zip(("", *self.signs), self.sides, strict=True)
        return " ".join(f"{sign} {side.text}" for sign, side in pairs).strip()


@dataclass
class _Piece:
    """What lies between two separators."""

    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)
    separator: str = ""
    remark: Token | None = None
    wrapped: set[int] = field(default_factory=set)

    def absorb(self, other: "_Piece") -> None:
        if _OPERATORS.isdisjoint(edges := (self.edge(-1), other.edge(0))) and all(edges):
            self.wrapped.add(len(self.signs))
        self.sides[-1] += [Token(" ", 0), *other.sides[0]]
        self.sides += other.sides[1:]
        self.signs += other.signs

    def edge(self, side: int) -> str:
        texts = [token.text for token in self.sides[side] if not token.text.isspace()]
        return texts[side] if texts else ""


def statements(tokens: list[Token]) -> Iterator[Statement | Token]:
    """The statements in order. Words and directives among them come as plain tokens."""
    held: _Piece | None = None
    asides: list[Token] = []
    separators = ""
    for piece in _pieces(_cleaned(tokens)):
        if isinstance(piece, Token):
            if piece.text[0] != REMARK:
                asides.append(piece)
            elif held:  # a remark in the margin is about its row, so it is told first
                held.remark = held.remark or piece
            continue
        separators += piece.separator
        if not piece.signs and not piece.edge(0):
            continue
        piece.separator, separators = separators, ""
        if held and _continues(held, piece, bool(asides)):
            held.absorb(piece)
            continue
        if held:
            yield from filter(None, (held.remark, _statement(held)))
        yield from asides
        held, asides = piece, []
    if held:
        yield from filter(None, (held.remark, _statement(held)))
    yield from asides


def _continues(held: _Piece, piece: _Piece, after_words: bool) -> bool:
    first, last = piece.edge(0), held.edge(-1)
    if not first:
        return "⇒" not in piece.separator or not last
    if not last or last in _OPERATORS:
        return True
    if "⇒" in piece.separator or "," in piece.separator or after_words:
        return False
    if first in _OPERATORS:  # a row "−2x = 0" starts afresh, but "+ x = y" cannot
        return first != "-" or not piece.signs
    return (
        not piece.signs
        and bool(held.signs)
        and not held.remark
        and piece.separator.strip("&") == "\n"
        and "dots" not in first
    )


def _statement(piece: _Piece) -> Statement:
    sides: list[Side] = []
    for sign, tokens in zip([None, *piece.signs], piece.sides, strict=True):
        start = sign.origin if sign else 0
        # A macro's argument may be set before its body, which is located at the macro's name.
        origins = [token.origin for token in tokens if not token.text.isspace()]
        origin = min((each for each in origins if each > start), default=start)
        text = " ".join(joined(tokens).split())
        text = (
            "\\dots"
            if text == "..."
            else re.sub(r"(?<!\\right)(?<!\\right )(?<!\.\.)[ .]+$", "", text)
        )
        sides.append(Side(text, origin, len(sides) in piece.wrapped))
    signs = tuple(sign.text for sign in piece.signs)
    return Statement(tuple(sides), signs, "⇒" in piece.separator, "\n" in piece.separator)


def _cleaned(tokens: list[Token]) -> list[Token]:
    """Without labels, colours, braces' captions and other decoration."""
    stream, kept = Stream(tokens), list[Token]()
    while stream.pending:
        text, origin = token = stream.pending.pop()
        if text in _DROPPED or text == "\\hspace":
            stream.take("*")
            stream.argument()
            kept += [token] if text == "\\hspace" else []
        elif text in ("\\makebox", "\\parbox"):
            while stream.optional() is not None:
                pass
            if text == "\\parbox":
                stream.argument()
            words = joined(stream.argument())
            kept += [Token(REMARK + words, origin)] if text == "\\parbox" else []
        elif text in _UNWRAPPED:
            if text == "\\textcolor":
                stream.argument()
            inner = stream.argument()
            if "brac" in text and (stream.take("_") or stream.take("^")):
                if joined(stream.argument()) in _TEXTS:
                    stream.argument()
            stream.push([Token(inner[0].text, origin), *inner[1:]] if inner else [])
        elif text in ("\\overset", "\\stackrel", "\\underset"):
            note, base = stream.argument(), stream.argument()
            sign = SIGN_OF.get(joined(base).strip())
            if sign == "=":
                kept.append(Token(_annotated_equals(joined(note)), origin))
            else:
                stream.push(base)
        elif text == "\\\\":
            if stream.pending and stream.pending[-1].text == "*":
                stream.pending.pop()
            if stream.pending and stream.pending[-1].text == "[":
                spacing = stream.optional() or []
                if not re.fullmatch(r"[-\d. ]+[a-z]{2}", joined(spacing)):
                    stream.push([Token("[", origin + 2), *spacing, Token("]", origin)])
            kept.append(token)
        elif text == "%" and not (kept and kept[-1].text.isdigit()):
            while stream.pending and "\n" not in stream.pending.pop().text:
                pass
        elif text == "{" and stream.pending and stream.pending[-1].text == "}":
            stream.pending.pop()
            if kept and kept[-1].text in ("^", "_"):
                kept.pop()
        elif text in ("\\left", "\\right") and stream.take("."):
            kept.append(Token(text + ".", origin))
        elif text in _SPACES:
            kept.append(Token("  ", origin))
        elif text not in _IGNORED:
            kept.append(Token({"\\_": "_", "%": "\\%"}.get(text, text), origin))
    return kept


def _annotated_equals(note: str) -> str:
    """What an equals sign means with `note` above it. Most notes only give the reason."""
    word = re.sub(r"\\(text\w*|math\w+|rm|tiny|scriptsize)\b|[{}\s.]", "", note).lower()
    if word in ("def", "\\triangle", "\\delta", "defn", "df"):
        return "\\coloneqq"
    if word in ("!", "set"):
        return "\\seteq"
    return "\\propto" if word in ("d", "a", "p", "?", "h_0", "\\cdot", "c") else "="


def _pieces(tokens: list[Token]) -> Iterator[_Piece | Token]:
    stream, piece, depth = Stream(tokens), _Piece(), 0
    layouts: list[bool] = []
    while stream.pending:
        text, origin = token = stream.pending.pop()
        separator, words = "", None
        if text[0] == DIRECTIVE:
            yield token
            continue
        if text[0] == REMARK:
            yield piece
            yield token
            piece = _Piece()
            continue
        if text.startswith(("\\begin", "\\end")) and text[-1] == "}":
            if text[1] == "b":
                layouts.append(depth == 0 and _only_lays_out(text, piece, stream))
            if not (layouts[-1] if text[1] == "b" else not layouts or layouts.pop()):
                depth += 1 if text[1] == "b" else -1
                piece.sides[-1].append(token)
            continue
        if text in ("&", "\\\\") and all(layouts):
            if depth > 0 and (text == "&" or not _row_has_sign(stream)):
                continue  # a bracket that spans rows
            separator, depth = ("\n" if text == "\\\\" else "&"), 0
            if text == "&" and not (piece.signs and piece.edge(-1)):
                continue
        elif text in _GAPS and depth > 0:
            continue
        elif depth > 0:
            pass
        elif text in _ARROWS:
            separator = "⇒"
        elif text in _GAPS or text == "\\forall":
            separator = " "
        elif sign := _sign(text, stream):
            piece.signs.append(Token(sign, origin))
            piece.sides.append([])
            continue
        elif text in (",", ";") and not _in_number(piece, stream):
            separator = ","
        elif text in (":", "\\colon"):
            separator, words = ",", f" {joined(piece.sides.pop()).strip()}: "
            piece.sides.append([])
        elif text in ("\\intertext", "\\shortintertext"):
            separator, words = "\n", f" {joined(stream.argument())} "
        elif text in _TEXTS and (words := _words(text, piece, stream)):
            separator = ","
        if not separator:
            depth = max(0, depth + (text in _OPENERS) - (text in _CLOSERS))
            piece.sides[-1].append(token)
            continue
        yield piece
        if words:
            yield Token(words, origin)
        piece = _Piece(separator=separator)
    yield piece


def _sign(text: str, stream: Stream) -> str | None:
    if text == ":" and stream.take("="):
        return ":="
    if text == "=" and stream.take(":"):
        return "=:"
    if text == "\\not" and stream.take("="):
        return "!="
    if text in "<>" and stream.take("="):
        return text + "="
    if text == "\\xrightarrow":
        stream.optional()
        stream.argument()
        return "other"
    return "set=" if text == "\\seteq" else SIGN_OF.get(text)


def _only_lays_out(environment: str, piece: _Piece, stream: Stream) -> bool:
    """Whether it holds rows of equations, not a matrix or the cases of one formula."""
    found = _LAYOUT.match(environment)
    if not found or (found[2] in ("array", "cases", "dcases") and (piece.signs or piece.edge(0))):
        return False
    if found[2] in ("array", "alignat", "alignedat", "IEEEeqnarray"):
        stream.optional()
        stream.argument()
    return True


def _row_has_sign(stream: Stream) -> bool:
    """Whether the next row starts with a sign, so that a bracket left open ends here."""
    for text, _ in reversed(stream.pending):
        if not text.isspace() and text != "&":
            return text in SIGN_OF
    return False


def _in_number(piece: _Piece, stream: Stream) -> bool:
    """Whether a comma lies between digits, as in 25,415 or 0,5."""
    before, after = piece.sides[-1][-2:], stream.pending[-1:]
    if not (before and after and before[-1].text.isdigit() and after[0].text.isdigit()):
        return False
    return before[0].text not in ("_", "^")


def _words(command: str, piece: _Piece, stream: Stream) -> str | None:
    """The argument of a text command if it is words, such as "for all", and not a name."""
    if stream.peek() != "{":
        return None
    origin = stream.pending[-1].origin
    inner = stream.argument()
    text = joined(inner).strip()
    script = piece.edge(-1) in ("_", "^")
    complete = bool(piece.signs) and piece.edge(-1) not in ("", *_OPERATORS)
    phrase = " " in text or text[:1] == "(" or text[-1:] in (":", ".", ",")
    if not script and (
        not text
        or _LINKING_WORD.fullmatch(text)
        or (phrase and (complete or (not piece.signs and stream.peek() not in SIGN_OF)))
        or (complete and command != "\\mathrm" and inner[0].text.isspace())
    ):
        return f" {text} "
    stream.push([Token("{", origin), *inner, Token("}", origin)])
    return None

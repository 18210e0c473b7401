"""Text to tokens. Fonts, spacing and LaTeX's one-character arguments are settled here."""

import re
from dataclasses import dataclass, replace

from derive.notation import vocabulary as known
from derive.notation.pasted import SEAM, as_latex
from derive.notation.syntax import Number, UnreadableError, Word
from derive.notation.words import known_word, split_letters, subscript_length

MAX_LENGTH = 5000
MAX_DEPTH = 30
MAX_DIGITS = 100
TOO_DEEP = f"The formula is nested more than {MAX_DEPTH} deep. Name its parts with `let`."

_BLANK = re.compile(rf"[\s{SEAM}]*")
_NUMBER = re.compile(
    r"(\d{1,3}((\{,\}|\\,)\d{3})+(?!\d)|\d+|(?=\.\d))(\.\d+)?(e[-+]?\d+(?![_\d]))?"
)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?(?![0-9])")
_LETTERS = re.compile("[A-Za-z]+")
_SIGN = re.compile(r"\\[A-Za-z]+|\\.|%\*%|\*\*|\.\.\.|[<>:=~]=|(?<![\w)}])!=|\|\||.", re.DOTALL)
_PRIMES = re.compile(r"\s*(\{(\s*(\\prime|'))+\s*\}|\\prime|')")
_STAR = re.compile(r"\s*(\{\s*(\*|\\ast|\\star)\s*\}|\*|\\ast|\\star)")
_STAR_AND_POWER = re.compile(r"\s*\{\s*(?:\*|\\ast|\\star)\s*(2|T|\\top|\\prime|')\s*\}")
_SUFFIX = re.compile(r"[_.]?(hat|bar|tilde)(?![a-z])|(\d+)|(\.T)\b")
_UPRIGHT = re.compile(r"\s*\{\s*([A-Za-z][A-Za-z .-]*?)\s*\}")
_CONTINUES = re.compile(r"(\s|&|\\q?quad|\{\})*([-+=<>]|\\(le|ge|approx|times|cdot|end|ne)|$)")
_SUMMED = re.compile(r"\s*(\\limits)?_\{?\s*[ijkt]\s*[^ijk,]|[\s(]*(\\left\()?[a-zA-Z]_\{?i")
_SPLIT_MOMENT = re.compile(r"\s*\{?([VC])\}?\s*(\\(mathrm|text)\{(ar|ov)\}|ar|ov)")
_DERIVATIVE = re.compile(r"(\(\w*\))?\s*(/|\}\s*\{)\s*d")
_ENDING = re.compile(r"([\s$,;]|\\[,;\])]|(?<!\.)(?<!\\right)\.(?!\.))*")


@dataclass(frozen=True, slots=True)
class Lexeme:
    kind: str
    value: "str | Word | Number"
    at: int
    spaced: bool = False

    @property
    def ends_operand(self) -> bool:
        if isinstance(self.value, Word):
            return self.value.kind not in ("function", "operator")
        return self.kind in ("ATOM", "CLOSE", "MARK", "_END")


def lexemes(text: str) -> list[Lexeme]:
    if len(text) > MAX_LENGTH:
        problem = f"The formula is longer than {MAX_LENGTH:,} characters. Check it in parts."
        raise UnreadableError(problem, text, MAX_LENGTH)
    lexer = _Lexer(text)
    while lexer.more():
        lexer.step()
    return lexer.found


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.source, self.places = as_latex(text)
        self.latex = "\\" in text
        self.found: list[Lexeme] = []
        self.position = self.start = self.depth = self.tables = self.subscripts = 0
        self.spaced = self.bold = False

    def fail(self, problem: str) -> UnreadableError:
        return UnreadableError(problem, self.text, self.places[self.start])

    def take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self.source, self.position):
            self.position = match.end()
        return match

    def more(self) -> bool:
        """Move to the next token. Punctuation after the formula belongs to its sentence."""
        blank = self.take(_BLANK)
        self.spaced |= bool(blank and blank[0].strip(SEAM))
        self.start = self.position
        return not _ENDING.fullmatch(self.source, self.position)

    def emit(self, kind: str, value: "str | Word | Number" = "") -> None:
        if self.bold and not isinstance(value, str):
            value = replace(value, bold=True)
        self.found.append(Lexeme(kind, value, self.places[self.start], self.spaced))
        self.spaced = False

    def step(self) -> None:
        # Outside brackets a comma cannot separate arguments, so 2,531 is one number.
        if _GROUPED.match(self.source, self.position) and not self.in_brackets():
            grouped = self.take(_GROUPED)
            assert grouped
            return self.number(grouped[0].replace(",", ""))
        if number := self.take(_NUMBER if self.source[self.position].isascii() else "(?!)"):
            if number[0]:
                return self.number(number[0])
        if letters := self.take(_LETTERS):
            return self.letters(letters[0])
        sign = self.take(_SIGN)
        assert sign
        return self.sign(sign[0])

    def in_brackets(self) -> bool:
        brackets = (token for token in self.found if token.value in ("(", "["))
        return sum(1 if token.kind == "OPEN" else -1 for token in brackets) > 0

    def number(self, typed: str) -> None:
        digits = re.sub(r"\{,\}|\\,", "", typed)
        if len(digits) > MAX_DIGITS or len(digits.partition("e")[2].lstrip("+-")) > 3:
            raise self.fail(f"A number may have {MAX_DIGITS} digits, and 3 in its exponent.")
        self.emit("ATOM", Number(digits))

    def letters(self, run: str) -> None:
        self.refuse_prose(run)
        if run in known.ACCENTS and self.source.startswith("(", self.position):
            self.emit("ACCENT", known.ACCENTS[run])
            return
        if run == "df" and _DERIVATIVE.match(self.source, self.position):
            self.emit("ATOM", Word(run, "letters"))
            return
        for word, subscript in split_letters(run):
            self.emit("ATOM", word)
            self.subscript(subscript)
        while word.kind in ("name", "letters") and self.suffix(word):
            pass
        if word.text == "log" and (base := self.take(r"(10|2)(?=\()")):
            self.subscript(base[0])

    def suffix(self, word: Word) -> bool:
        """What plain text appends to a name: b0, beta_hat, sigma2, X.T."""
        match = _SUFFIX.match(self.source, self.position)
        if not match or (match[2] == "1" and word.text[-1] in "HIJM"):  # H1 is H times ones
            return False
        if match[2] and self.subscripts and word.text not in ("b", "beta"):  # x_{i1}
            return False
        self.position = match.end()
        if match[1] or match[3]:
            self.emit("MARK", match[1] or "'")
        elif match[2] == "2" and word.text in ("R", "r", "s", "sigma"):
            self.emit("SCRIPT", "^")
            self.number("2")
        else:
            self.subscript(match[2])
        return True

    def subscript(self, text: str) -> None:
        if text:
            self.emit("SCRIPT", "_")
            if text.isdigit():
                self.number(text)
            else:
                self.emit("ATOM", Word(text, "letters"))

    def refuse_prose(self, text: str) -> None:
        if prose := next((word for word in text.split() if word in known.PROSE), None):
            raise self.fail(f"'{prose}' is prose. Give one formula; conditions go in `assume`.")

    def sign(self, sign: str) -> None:
        if sign == "!" and self.source.startswith("= ", self.position) and self.spaced:
            sign = self.source[self.start : self.position + 1]
            self.position += 1
        if sign == "~" and self.latex and self.is_tie():
            self.spaced = True
        elif sign in known.SIGNS:
            self.emit(*known.SIGNS[sign])
        elif sign == "{":
            self.position -= 1
            self.argument()
        elif sign in ("_", "^", "**"):
            self.script("_" if sign == "_" else "^")
        elif sign in ("&", "\\\\", r"\cr"):
            self.alignment(sign)
        elif sign == "..." or re.fullmatch(r"\\[lcv]?dots[bcm]?", sign):
            self.emit("ATOM", Word("dots", "dots"))
        elif sign.startswith("\\") and len(sign) > 1:
            self.command(sign[1:])
        elif sign == "}":
            raise self.fail("This brace closes nothing.")
        elif sign != "$":
            hint = " In Python, write LaTeX as a raw string, r'...'." if sign < " " else ""
            raise self.fail(f"The character {sign!r} has no meaning in a formula.{hint}")

    def is_tie(self) -> bool:
        """LaTeX's ~ is a space, except before a distribution such as Poisson(\\lambda)."""
        family = r"\s*(\\[a-z]+\{)?(iid|N\b|[A-Z][a-z]{2,})"
        return not re.compile(family).match(self.source, self.position)

    def alignment(self, sign: str) -> None:
        if sign != "&":
            self.take(r"\s*\[[\d.]+[a-z]{2}\]")
        if self.tables:
            if not re.compile(r"\s*\\end").match(self.source, self.position):
                self.emit("_CELL" if sign == "&" else "_ROW")
        elif sign != "&":
            self.require_continuation()

    def require_continuation(self) -> None:
        after_operand = self.found and self.found[-1].ends_operand
        if after_operand and not _CONTINUES.match(self.source, self.position):
            raise self.fail("A second formula seems to start here. Give one at a time.")

    def script(self, mark: str) -> None:
        if mark == "^" and (primes := self.take(_PRIMES)):
            for _ in re.findall("prime|'", primes[0]):
                self.emit("MARK", "'")
            return
        if self.take(_STAR):
            self.emit("MARK", "star")
            return
        if mark == "^" and (starred := self.take(_STAR_AND_POWER)):
            self.emit("MARK", "star")
            if starred[1] == "2":
                self.emit("SCRIPT", "^")
                self.number("2")
            else:
                self.emit("MARK", "'")
            return
        previous = self.found[-1].value if self.found else ""
        self.emit("SCRIPT", mark)
        if self.more() and (sign := self.take("[-+]")):
            self.emit("SIGN", sign[0])
        if not self.more():
            return
        if number := self.take(r"[0-9]+" if mark == "_" else r"[0-9]+(\.[0-9]+)?"):
            self.number(number[0])
        elif run := _LETTERS.match(self.source, self.position):
            self.script_letters(mark, run, previous.text if isinstance(previous, Word) else "")
        else:
            self.subscripts += mark == "_"
            self.argument()
            self.subscripts -= mark == "_"

    def script_letters(self, mark: str, run: re.Match[str], base: str) -> None:
        if mark == "_":
            following = self.source[run.end() : run.end() + 1]
            length = subscript_length(run[0], base, following, self.latex)
        else:
            length = len(run[0]) if run[0] in known.GREEK else 1
        text = run[0][:length]
        self.position += length
        greek = text in known.GREEK
        self.emit("ATOM", Word(known.GREEK[text]) if greek else Word(text, "letters"))
        if accent := self.take("_?(hat|bar|tilde)(?![a-z])"):
            self.emit("MARK", accent[1])

    def argument(self) -> None:
        """One argument of a command: a braced group, or else a single character or command."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.fail(TOO_DEEP)
        if not self.more():
            raise self.fail("The formula ends where an argument should be.")
        if self.take(r"\{"):
            self.braced()
        elif character := self.take("[A-Za-z0-9]"):
            self.emit("ATOM", (Number if character[0].isdigit() else Word)(character[0]))
        else:
            self.step()
        self.depth -= 1

    def braced(self) -> None:
        opening, first, bold = self.start, len(self.found), self.bold
        self.emit("OPEN")
        while self.more() and not self.take(r"\}"):
            self.step()
        if not self.source.startswith("}", self.start):
            self.start = opening
            raise self.fail("This brace is never closed.")
        self.bold, inside = bold, self.found[first + 1 :]
        lone_sign = len(inside) == 1 and inside[0].kind in ("RELATION", "SIGN", "MARK", "TIMES")
        if lone_sign or not inside:
            del self.found[first]
        else:
            self.emit("CLOSE")

    def skip_argument(self) -> None:
        """Pass over a label or an annotation, which is no part of the mathematics."""
        self.take(r"\*?\s*")
        depth = 0
        while piece := self.take(r"(?s)\\[A-Za-z]+|\\.|."):
            depth += (piece[0] == "{") - (piece[0] == "}")
            if depth <= 0:
                return
        raise self.fail("The formula ends inside this command's argument.")

    def command(self, name: str) -> None:
        if name in known.SPACES or name in ("(", ")", "[", "]"):
            self.spaced = True
        elif name in ("quad", "qquad"):
            self.require_continuation()
        elif name in known.LAYOUT:
            self.take(r"\s*\." if name in ("left", "right") else "")
        elif name in known.ACCENTS:
            self.emit("ACCENT", known.ACCENTS[name])
            self.argument()
        elif name in known.FRACTIONS:
            self.emit("FRACTION", known.FRACTIONS[name])
            self.argument()
            self.argument()
        elif name == "sqrt":
            self.root()
        elif name == "surd":
            self.emit("ATOM", Word("sqrt", "function"))
        elif name in ("begin", "end"):
            self.environment(name)
        elif name in ("Sigma", "Pi") and self.is_operator():
            self.emit("ATOM", Word("sum" if name == "Sigma" else "prod", "operator"))
        elif name == "mathbb" and (moment := self.take(_SPLIT_MOMENT)):
            self.emit("ATOM", Word("Var" if moment[1] == "V" else "Cov", "function"))
        elif name in known.GREEK:
            self.emit("ATOM", Word(known.GREEK[name]))
        elif name == "not" and self.take(r"\s*="):
            self.emit("RELATION", "!=")
        elif not self.decoration(name):
            spelt = known_word(name) if len(name) > 1 or name == "E" else None
            if not spelt:
                raise self.fail(f"The command \\{name} is not known. Write out what it stands for.")
            self.emit("ATOM", spelt[0])
            self.subscript(spelt[1])

    def is_operator(self) -> bool:
        """Some authors type \\Sigma for \\sum. In x_i' \\Sigma x_i it is a matrix."""
        previous = self.found[-1].value if self.found else ""
        after_row = previous in ("'", Word("T", "letters"), Word("top"))
        return not (self.bold or after_row) and bool(_SUMMED.match(self.source, self.position))

    def root(self) -> None:
        if degree := self.take(r"\s*\[\s*([0-9]{1,3}|[A-Za-z])\s*\]"):
            self.emit("FRACTION", "root")
            self.emit("ATOM", (Number if degree[1].isdigit() else Word)(degree[1]))
        else:
            self.emit("ACCENT", "sqrt")
        self.argument()

    def decoration(self, name: str) -> bool:
        """Fonts, colours, labels and the like."""
        if name in known.UPRIGHT_FONTS or name == "rm":
            self.upright(name)
        elif name in known.BOLD_FONTS or name in known.OTHER_FONTS:
            ones = name == "mathbb" and re.match(r"\s*\{?1", self.source[self.position :])
            outer, self.bold = self.bold, self.bold or name in known.BOLD_FONTS or bool(ones)
            self.argument()
            self.bold = outer
        elif name in ("bf", "it", "cal", "sf"):
            self.bold |= name == "bf"
        elif name in known.ANNOTATIONS:
            self.skip_argument()
        elif name in ("overset", "underset", "stackrel", "textcolor"):
            self.skip_argument()
            self.argument()
        elif name in known.WRAPPERS:
            self.argument()
            if name.endswith("brace") and self.take(r"\s*[_^]"):
                self.skip_argument()
        else:
            return False
        return True

    def upright(self, font: str) -> None:
        self.take(r"\*")
        match = self.take(r"\s*([A-Za-z]+)" if font == "rm" else _UPRIGHT)
        if match:
            self.refuse_prose(match[1])
            text = re.sub("[ .-]", "", match[1])
            if text == "e" and not (self.found and self.found[-1].value == "_"):
                text = known.UPRIGHT_E.get(font, text)
            word, subscript = known_word(text) or (Word(text), "")
            self.emit("ATOM", word)
            self.subscript(subscript)
        elif font != "rm":
            self.argument()

    def environment(self, edge: str) -> None:
        match = self.take(r"\s*\{([A-Za-z]+)\*?\}")
        name = match[1] if match else ""
        if name in known.DISPLAYS:
            return
        if name not in known.MATRICES:
            raise self.fail(f"The environment '{name}' cannot be read as one formula.")
        if edge == "begin" and name == "array":
            self.skip_argument()
        self.tables += 1 if edge == "begin" else -1
        tokens = [("OPEN", "|")] * (name == "vmatrix") + [("BEGIN", "")]
        closing = [("_END", "")] + [("CLOSE", "|")] * (name == "vmatrix")
        for kind, value in tokens if edge == "begin" else closing:
            self.emit(kind, value)

"""Expanding an author's macros and included files. An expansion is located at its macro's use."""

from dataclasses import dataclass
from pathlib import Path

from derive.notes.formats import INCLUDABLE, prepared
from derive.notes.sources import (
    HEADING,
    MAX_TEXT_LENGTH,
    DocumentError,
    Located,
    Sources,
    Token,
    joined,
    tokenised,
)

MAX_EXPANSION = 20_000  # tokens from one use of a macro; past it the macro is left as written
MAX_FILES = 1_000

_COMMANDS = {"\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand"}
_INPUTS = {"\\input": ".tex", "\\include": ".tex", "\\subfile": ".tex", "\\usepackage": ".sty"}
_PAIRED = "\\DeclarePairedDelimiter"
_HEADINGS = {"\\chapter", "\\section", "\\subsection", "\\subsubsection", "\\part"}
# Authors build these from kerns and boxes, while the reader knows them by name.
_TYPESETTING = {"\\kern", "\\mkern", "\\mathpalette", "\\ooalign", "\\raisebox", "\\mathchoice"}


class Stream:
    """Tokens waiting to be read, with TeX's rules for taking arguments."""

    def __init__(self, tokens: list[Token]) -> None:
        self.pending = tokens[::-1]

    def push(self, tokens: list[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def peek(self) -> str:
        """The next token's text, spaces aside."""
        return next((t.text for t in reversed(self.pending) if not t.text.isspace()), "")

    def take(self, text: str) -> bool:
        if self.peek() != text:
            return False
        while self.pending.pop().text != text:
            pass
        return True

    def argument(self) -> list[Token]:
        if self.take("{"):
            return self.until("}")
        while self.pending:
            text, origin = self.pending.pop()
            if text.isalnum() and len(text) > 1:
                self.pending.append(Token(text[1:], origin + 1))
                return [Token(text[0], origin)]
            if not text.isspace():
                return [Token(text, origin)]
        return []

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None

    def until(self, closer: str) -> list[Token]:
        """What comes before `closer`; nothing, if a brace is left open."""
        depth = 0
        for count, (text, _) in enumerate(reversed(self.pending)):
            if text == closer and depth <= 0:
                taken = [self.pending.pop() for _ in range(count)]
                self.pending.pop()
                return taken
            depth += (text == "{") - (text == "}")
            if count > MAX_EXPANSION:
                break
        return []


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...]
    arity: int = 0
    default: tuple[str, ...] | None = None
    # It takes a size in square brackets, as \abs[\big]{x} does.
    is_sized: bool = False


def _texts(source: list[Token] | str) -> tuple[str, ...]:
    if isinstance(source, str):
        source = tokenised(Located(source, range(len(source))))
    # A definition laid out over several lines must not end the paragraph that uses it.
    return tuple(" " if token.text.isspace() else token.text for token in source)


class Expander:
    """Reads a document's files in order, learning its macros on the way."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.macros: dict[str, Macro] = {}
        self.missing: list[str] = []
        self._open: list[Path] = []
        self._work = 0

    def read(self, path: Path, *, preamble_only: bool = False) -> list[Token]:
        if len(self.sources.paths) >= MAX_FILES:
            raise DocumentError(f"More than {MAX_FILES:,} files are included. Check fewer at once.")
        self._open.append(path)
        tokens = self._expanded(
            tokenised(prepared(path, self.sources.read(path))), "begin" if preamble_only else "end"
        )
        self._open.pop()
        return tokens

    def _expanded(self, tokens: list[Token], edge: str) -> list[Token]:
        stream, done = Stream(tokens), list[Token]()
        self._spend(len(tokens))
        grown: dict[int, int] = {}
        while stream.pending:
            token = stream.pending.pop()
            text = token.text
            if text[0] != "\\":
                done.append(token)
            elif text in _HEADINGS:
                done.append(Token(HEADING, token.origin))
            elif text == f"\\{edge}{{document}}":
                break
            elif text in _INPUTS:
                done.extend(self._included(stream, _INPUTS[text]))
            elif text == "\\ifblank":
                tested, if_blank, otherwise = (stream.argument() for _ in range(3))
                stream.push(otherwise if joined(tested).strip() else if_blank)
            elif self._learn(text, stream):
                continue
            elif text in self.macros and grown.get(token.origin, 0) < MAX_EXPANSION:
                expansion = _applied(self.macros[text], token.origin, stream)
                grown[token.origin] = grown.get(token.origin, 0) + len(expansion) + 1
                self._spend(len(expansion) + 1)
                stream.push(expansion)
            else:
                done.append(token)
        return done

    def _spend(self, tokens: int) -> None:
        self._work += tokens
        if self._work > MAX_TEXT_LENGTH:
            raise DocumentError(
                f"{self._open[0]} expands to more than {MAX_TEXT_LENGTH:,} tokens. "
                "Look for a macro that uses itself, or split the document."
            )

    def _included(self, stream: Stream, ending: str) -> list[Token]:
        stream.optional()
        braced = stream.peek() == "{"
        if not braced:
            stream.push(stream.argument())
        word = stream.argument() if braced else []
        while not braced and stream.pending and not stream.pending[-1].text.isspace():
            word.append(stream.pending.pop())
        tokens: list[Token] = []
        for name in joined(word).split(","):
            path = self._find(name.strip(), ending)
            if path is None and ending != ".sty":
                self.missing.append(name.strip())
            elif path is not None and not any(path.samefile(other) for other in self._open):
                found = self.read(path)
                tokens += found if ending != ".sty" else []
        return tokens

    def _find(self, name: str, ending: str) -> Path | None:
        for folder in (self._open[0].parent, self._open[-1].parent):
            for path in (folder / f"{name}{ending}", folder / name):
                try:
                    if path.suffix.lower() in INCLUDABLE and path.is_file():
                        return path
                except OSError:
                    return None
        return None

    def _learn(self, command: str, stream: Stream) -> bool:
        """Take in the definition that starts with `command`, if it is one."""
        if command in _COMMANDS:
            stream.take("*")
            name = joined(stream.argument()).strip()
            macro = _signature(stream)
            if command == "\\providecommand" and name in self.macros:
                return True
        elif command in ("\\def", "\\gdef", "\\edef"):
            name = joined(stream.argument())
            arity = sum(token.text == "#" for token in stream.until("{"))
            macro = Macro(_texts(stream.until("}")), arity)
        elif command == "\\let":
            name = joined(stream.argument())
            stream.take("=")
            meaning = joined(stream.argument())
            macro = self.macros.get(meaning, Macro(_texts(meaning)))
        elif command == "\\DeclareMathOperator":
            stream.take("*")
            name = joined(stream.argument()).strip()
            macro = Macro(("\\operatorname", "{", *_texts(stream.argument()), "}"))
        elif command.startswith(_PAIRED):
            name = joined(stream.argument()).strip()
            macro = _delimiters(command.removeprefix(_PAIRED), stream)
        elif command in ("\\NewDocumentCommand", "\\RenewDocumentCommand"):
            name, kinds = joined(stream.argument()).strip(), joined(stream.argument()).split()
            macro = Macro(_texts(stream.argument()), len("".join(kinds)))
            if set("".join(kinds)) - {"m"}:  # only plain arguments are followed
                return True
        elif command in ("\\newenvironment", "\\renewenvironment"):
            environment = joined(stream.argument()).strip()
            self.macros[f"\\begin{{{environment}}}"] = _signature(stream)
            name, macro = f"\\end{{{environment}}}", Macro(_texts(stream.argument()))
        else:
            return False
        if _TYPESETTING.isdisjoint(macro.body):
            self.macros[name] = macro
        return True


def _signature(stream: Stream) -> Macro:
    arity = joined(stream.optional() or []).strip()
    default = stream.optional()
    return Macro(
        _texts(stream.argument()),
        int(arity) if arity in set("123456789") else 0,
        None if default is None else _texts(default),
    )


def _delimiters(variant: str, stream: Stream) -> Macro:
    """What mathtools makes: variant X has a body, and XPP also a prefix and a suffix."""

    def part(is_there: bool = True) -> str:
        return joined(stream.argument()) if is_there else ""

    arity = joined(stream.optional() or []).strip() if variant else "1"
    before, opener, closer, after = part(variant == "XPP"), part(), part(), part(variant == "XPP")
    body = part() if variant else "#1"
    count = int(arity) if arity in set("123456789") else 0
    return Macro(_texts(f"{before}{opener} {body} {closer}{after}"), count, is_sized=True)


def _applied(macro: Macro, origin: int, stream: Stream) -> list[Token]:
    arguments: list[list[Token]] = []
    if macro.arity:
        stream.take("*")
    if macro.is_sized:
        stream.optional()
    if macro.default is not None:
        given = stream.optional()
        arguments.append([Token(t, origin) for t in macro.default] if given is None else given)
    while len(arguments) < macro.arity:
        arguments.append(stream.argument())
    expansion: list[Token] = []
    for before, text in zip(("", *macro.body), macro.body, strict=False):
        if before == "#" and text[0] in "123456789"[: len(arguments)]:
            expansion[-1:] = arguments[int(text[0]) - 1]
            expansion += [Token(text[1:], origin)] if text[1:] else []
        else:
            expansion.append(Token(text, origin))
        if len(expansion) > MAX_TEXT_LENGTH:
            break
    return expansion

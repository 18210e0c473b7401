"""Text to a syntax tree, with no knowledge of what the names mean."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, cast

from lark import Lark, Token, Transformer, v_args
from lark.exceptions import UnexpectedToken
from lark.lexer import Lexer

from derive.core.expr import Accent
from derive.notation.brackets import paired
from derive.notation.lexer import MAX_DEPTH, TOO_DEEP, Lexeme, lexemes
from derive.notation.syntax import (
    Chain,
    Group,
    Item,
    Macro,
    Script,
    Side,
    Table,
    Term,
    UnreadableError,
    Word,
    bracketed,
    factors_of,
)

_SURPRISES = {
    "_COMMA": "A comma separates two formulas here. Give one at a time.",
    "_GIVEN": "This bar has no partner.",
    "CLOSE": "Something is missing before this bracket.",
    "$END": "The formula ends too soon.",
}


@lru_cache(maxsize=1024)
def parse(text: str) -> Chain:
    """The structure of a formula or a chain of relations, as typed."""
    tokens = paired(lexemes(text), text)
    if not tokens:
        raise UnreadableError("The formula is empty.", text, 0)
    _limit_runs(tokens, text)
    try:
        return cast(Chain, _parser().parse(cast(str, tokens)))
    except UnexpectedToken as error:
        kind = error.token.type
        at = len(text.rstrip()) if kind == "$END" else error.token.value.at
        problem = _SURPRISES.get(kind, "A number, a name or a bracket should come here.")
        raise UnreadableError(problem, text, at) from None


def _limit_runs(tokens: list[Lexeme], text: str) -> None:
    """Signs and accents nest without brackets."""
    run = 0
    for token in tokens:
        run = run + 1 if token.kind in ("SIGN", "MARK", "ACCENT") else 0
        if run > MAX_DEPTH:
            raise UnreadableError(TOO_DEEP, text, token.at)


class _Tokens(Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, found: list[Lexeme]) -> Iterator[Token]:  # type: ignore[override]
        for lexeme in found:
            token = Token(lexeme.kind, "")
            token.value = lexeme
            yield token


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="chain", parser="lalr", lexer=_Tokens, transformer=_Builder())


def _placed(core: Any, token: Token, scripts: tuple[Script, ...] = ()) -> Item:
    return Item(core, token.value.at, scripts, " " if token.value.spaced else "")


def _signed(signs: list[Token], item: Item) -> Item:
    negative = signs and signs[0].value.value == "-"
    return bracketed(Side((Term(1, (item,)),))) if negative else item


def _is_name(item: Item) -> bool:
    return isinstance(item.core, Word) and not item.core.accent


@v_args(inline=True)
class _Builder(Transformer[Token, Chain]):
    def chain(self, *parts: Any) -> Chain:
        signs = [token.value for token in parts[1::2]]
        return Chain(parts[::2], tuple(s.value for s in signs), tuple(s.at for s in signs))

    def side(self, *parts: Token | tuple[Item, ...]) -> Side:
        terms, minuses = [], 0
        for part in parts:
            if isinstance(part, Token):
                minuses += part.value.value == "-"
            else:
                terms.append(Term(minuses, part))
                minuses = 0
        return Side(tuple(terms))

    def term(self, *parts: Any) -> tuple[Any, ...]:
        return parts

    parts = row = term

    def joined(self, times: Token, *rest: Any) -> Item:
        return replace(_signed(list(rest[:-1]), rest[-1]), joint=times.value.value)

    def item(self, atom: Item, *scripts: Script) -> Item:
        core, kept = atom.core, list(atom.scripts)
        for script in scripts:
            if len(script.mark) > 1 and isinstance(core, Word) and not core.accent:
                core = replace(core, accent=cast(Accent, script.mark))
            else:
                kept.append(script)
        return Item(core, atom.at, tuple(kept), atom.joint) if scripts else atom

    def script(self, mark: Token, *rest: Any) -> Script:
        return Script(mark.value.value, _signed(list(rest[:-1]), rest[-1]))

    def mark(self, token: Token) -> Script:
        return Script(token.value.value)

    def atom(self, token: Token) -> Item:
        return _placed(token.value.value, token)

    def group(self, opening: Token, *rest: Any) -> Item:
        group = _placed(Group(opening.value.value, *rest[:-1]), opening)
        run = factors_of(group)
        # Braces around one name only set its font; {x_i}^2 and {\hat\beta}_1 need none.
        if len(run) == 1 and run[0].text and not run[0].script("^"):
            return replace(run[0], joint=group.joint)
        return group

    def rows(self, opening: Token, *rest: Any) -> Item:
        """[a, b; c, d] is a matrix, but f(x; θ) has two arguments."""
        rows: tuple[tuple[Chain, ...], ...] = rest[:-1]
        if opening.value.value != "[" or any(cell.signs for row in rows for cell in row):
            return _placed(Group(opening.value.value, sum(rows, ())), opening)
        return _placed(Table(tuple(tuple(c.sides[0] for c in row) for row in rows)), opening)

    def infix(self, opening: Token, top: Side, sign: Token, bottom: Side, _: Token) -> Item:
        return _placed(Macro(sign.value.value, (bracketed(top), bracketed(bottom))), opening)

    def accent(self, token: Token, atom: Item) -> Item:
        accent = token.value.value
        if isinstance(atom.core, Group) and atom.core.bracket == "(" and accent != "sqrt":
            atom = replace(atom, core=replace(atom.core, bracket=""))  # hat(beta)
        run = factors_of(atom)
        if len(run) == 1 and accent != "sqrt" and _is_name(inner := run[0]):
            word = cast(Word, inner.core)
            averaged = word.kind == "letters" or inner.script("^") or _is_indexed(inner)
            if accent != "bar" or not averaged:
                kind = "name" if word.kind == "letters" else word.kind
                return _placed(replace(word, accent=accent, kind=kind), token, inner.scripts)
        return _placed(Macro(accent, (atom,)), token)

    def fraction(self, token: Token, top: Item, bottom: Item) -> Item:
        return _placed(Macro(token.value.value, (top, bottom)), token)

    def table(self, token: Token, *rows: tuple[Side, ...]) -> Item:
        return _placed(Table(rows), token)


def _is_indexed(item: Item) -> bool:
    subscript = item.script("_")
    return subscript is not None and subscript.text == "i"

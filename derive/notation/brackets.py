"""Pairing brackets, and telling whether a bar opens |x|, closes it, or means "given"."""

from dataclasses import replace

from derive.notation.lexer import MAX_DEPTH, TOO_DEEP, Lexeme
from derive.notation.syntax import UnreadableError


def paired(tokens: list[Lexeme], text: str) -> list[Lexeme]:
    done: list[Lexeme] = []
    opened: list[Lexeme] = []
    pending = tokens[::-1]
    while pending:
        token = pending.pop()
        if token.kind == "BAR":
            after_operand = bool(done) and done[-1].ends_operand
            inside = opened[-1].value if opened else None
            if after_operand and (inside, token.value) == ("|", "||"):  # |x||y|
                token = replace(token, value="|")
                pending.append(token)
            if after_operand and inside == token.value:
                token = replace(token, kind="CLOSE")
            else:
                opens = not after_operand or _has_partner(token, pending)
                token = replace(token, kind="OPEN" if opens else "_GIVEN")
        if token.kind in ("OPEN", "BEGIN"):
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                raise UnreadableError(TOO_DEEP, text, token.at)
        elif token.kind in ("CLOSE", "_END"):
            if not opened:
                raise UnreadableError("This bracket closes nothing.", text, token.at)
            if (opening := opened.pop()).value != token.value:
                at = token.at if token.value else opening.at
                raise UnreadableError("This bracket has no partner of its kind.", text, at)
        done.append(token)
    if opened:
        raise UnreadableError("This bracket is never closed.", text, opened[-1].at)
    return done


def _has_partner(bar: Lexeme, pending: list[Lexeme]) -> bool:
    depth = bars = 0
    for token in reversed(pending):
        depth += (token.kind == "OPEN") - (token.kind == "CLOSE")
        if depth < 0:
            break
        if depth == 0 and token.kind == "BAR":
            bars += len(str(token.value))
    return bars // len(str(bar.value)) % 2 == 1

"""The syntax of R's model formulas. Text becomes a tree, and is never run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from lark import Lark, Token, Transformer, UnexpectedInput

from derive.core.errors import NotationError
from derive.data.table import quoted

LONGEST_FORMULA = 100_000
DEEPEST_NESTING = 60
COMPARISONS = ("==", "!=", "<=", ">=", "<", ">")

_GRAMMAR = r"""
start: test [(TILDE | EQUALS) test]
?test: sum | sum COMPARISON sum -> chain
?sum: product | product (SIGN product)+ -> chain
?product: inside | inside (TIMES inside)+ -> chain
?inside: crossed | crossed (IN crossed)+ -> chain
?crossed: signed | signed (COLON signed)+ -> chain
?signed: power | SIGN signed -> signed
?power: atom | atom POWER signed -> chain
?atom: NAME+ -> name | NUMBER -> number | STRING -> string | "." -> dot | "(" test ")" -> group
     | NAME "(" argument ("," argument)* ")" -> call
?argument: test | NAME EQUALS test -> keyword

TILDE: "~"
EQUALS: "="
COLON: ":"
IN: "%in%"
SIGN: "+" | "-" | "−"
TIMES: "*" | "/" | "×" | "·"
POWER: "**" | "^"
COMPARISON: "==" | "!=" | "<=" | ">=" | "<" | ">"
NAME: /[^\W\d][\w.]*/ | /`[^`]+`/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?/
STRING: /"[^"]*"/ | /'[^']*'/
%ignore /\s+/
"""
_SPELLINGS = {"**": "^", "−": "-", "×": "*", "·": "*"}


@dataclass(frozen=True)
class Named:
    name: str

    def __str__(self) -> str:
        return quoted(self.name)


@dataclass(frozen=True)
class Number:
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Label:
    text: str

    def __str__(self) -> str:
        return f'"{self.text}"'


@dataclass(frozen=True)
class Dot:
    """All the other columns."""

    def __str__(self) -> str:
        return "."


@dataclass(frozen=True)
class Group:
    inner: Node

    def __str__(self) -> str:
        return f"({self.inner})"


@dataclass(frozen=True)
class Signed:
    sign: str
    inner: Node

    def __str__(self) -> str:
        return f"{self.sign}{self.inner}"


@dataclass(frozen=True)
class Chain:
    """Operands joined by operators of one precedence, taken from the left."""

    first: Node
    rest: tuple[tuple[str, Node], ...]

    def __str__(self) -> str:
        joined = (f"{op}{node}" if op in "^/:" else f" {op} {node}" for op, node in self.rest)
        return f"{self.first}{''.join(joined)}"


@dataclass(frozen=True)
class Function:
    name: str
    args: tuple[Node, ...]
    keywords: tuple[tuple[str, Node], ...] = ()

    def __str__(self) -> str:
        parts = [*map(str, self.args), *(f"{key} = {node}" for key, node in self.keywords)]
        return f"{self.name}({', '.join(parts)})"

    def bound(self, required: int, *parameters: str) -> dict[str, Node]:
        """The arguments by name. The first `required` parameters must be given."""
        named = dict(self.keywords)
        free = [name for name in parameters if name not in named]
        given = dict(zip(free, self.args, strict=False)) | named
        if len(self.args) > len(free) or not {*parameters[:required]} <= {*given} <= {*parameters}:
            raise NotationError(f"In {self}: write {self.name}({', '.join(parameters)}).")
        return given


Node: TypeAlias = Named | Number | Label | Dot | Group | Signed | Chain | Function


@dataclass(frozen=True)
class Statement:
    """`left ~ right`, `left = right`, or a lone `left`, which names a series."""

    left: Node
    sign: str = ""
    right: Node | None = None

    def __str__(self) -> str:
        return f"{self.left} {self.sign} {self.right}" if self.right else str(self.left)

    def names(self) -> list[str]:
        return names_in(self.left, *filter(None, [self.right]))


class _Builder(Transformer[Token, Statement]):
    def start(self, parts: list[Node]) -> Statement:
        return Statement(parts[0], str(parts[1]), parts[2]) if parts[1] else Statement(parts[0])

    def chain(self, parts: list[Node]) -> Node:
        operators = (_SPELLINGS.get(str(token), str(token)) for token in parts[1::2])
        return Chain(parts[0], tuple(zip(operators, parts[2::2], strict=True)))

    def signed(self, parts: list[Node]) -> Node:
        return Signed("+" if str(parts[0]) == "+" else "-", parts[1])

    def name(self, parts: list[Token]) -> Node:
        return Named(" ".join(part.strip("`") for part in parts))

    def number(self, parts: list[Token]) -> Node:
        return Number(str(parts[0]))

    def string(self, parts: list[Token]) -> Node:
        return Label(parts[0][1:-1])

    def dot(self, _: list[Token]) -> Node:
        return Dot()

    def group(self, parts: list[Node]) -> Node:
        return Group(parts[0])

    def keyword(self, parts: list[Node]) -> tuple[str, Node]:
        return str(parts[0]), parts[2]

    def call(self, parts: list[Node | tuple[str, Node]]) -> Node:
        args = tuple(part for part in parts[1:] if not isinstance(part, tuple))
        keywords = tuple(part for part in parts[1:] if isinstance(part, tuple))
        return Function(str(parts[0]).removeprefix("np."), args, keywords)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def parse_formula(text: str) -> Statement:
    if not isinstance(text, str) or not text.strip():
        raise NotationError('The model must be a formula in text, such as "depth ~ mileage".')
    if len(text) > LONGEST_FORMULA:
        raise NotationError(f"The formula is over the limit of {LONGEST_FORMULA:,} characters.")
    try:
        statement = _parser().parse(text)
    except UnexpectedInput as error:
        raise NotationError(_complaint(text, error)) from None
    assert isinstance(statement, Statement)
    layer = [statement.left, *filter(None, [statement.right])]
    for _ in range(DEEPEST_NESTING):
        layer = [part for node in layer for part in parts_of(node)]
    if layer:
        raise NotationError(f"The formula is nested over the limit of {DEEPEST_NESTING} levels.")
    return statement


def _complaint(text: str, error: UnexpectedInput) -> str:
    token = getattr(error, "token", None)
    at = len(text) if token is not None and token.type == "$END" else error.pos_in_stream or 0
    if text.count("`") % 2:
        advice = "A backtick is not closed."
    elif text.count("(") != text.count(")"):
        advice = "The brackets do not match."
    elif at == len(text):
        advice = "It ends too soon."
    elif re.search(r"[\w)]\s*$", text[:at]) and re.match(r"[\w(]", text[at:]):
        advice = "An operator is missing, or a name needs backticks, as `week 2` does."
    else:
        advice = "Write it like y ~ x + z, with backticks round a name that has other characters."
    start = max(0, at - 50)
    shown = re.sub(r"\s", " ", text[start : at + 25])
    return f"The formula cannot be read. {advice}\n  {shown}\n  {' ' * (at - start)}^"


def parts_of(node: Node) -> tuple[Node, ...]:
    match node:
        case Group(inner) | Signed(_, inner):
            return (inner,)
        case Chain(first, rest):
            return (first, *(operand for _, operand in rest))
        case Function(_, args, keywords):
            return (*args, *(value for _, value in keywords))
    return ()


def _walk(node: Node) -> Iterator[Node]:
    yield node
    parts = parts_of(node)
    if isinstance(node, Function) and node.name in ("poly", "scale"):
        parts = node.args[:2]  # the T of raw = T is no column
    for part in parts:
        yield from _walk(part)


def names_in(*nodes: Node) -> list[str]:
    """The names of columns, constants and parameters, in order of appearance."""
    found = (part.name for node in nodes for part in _walk(node) if isinstance(part, Named))
    return [name for name in dict.fromkeys(found) if name not in ("TRUE", "FALSE")]


def bare(node: Node) -> Node:
    """A node without the brackets and the I() around it."""
    if isinstance(node, Function) and node.name == "I":
        return bare(node.bound(1, "x")["x"])
    return bare(node.inner) if isinstance(node, Group) else node

"""The algebra of R's formulas: from `a * b - 1` to an ordered list of terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from derive.core.errors import ModelError
from derive.data.table import Table
from derive.fitting.syntax import (
    COMPARISONS,
    Chain,
    Dot,
    Function,
    Group,
    Label,
    Named,
    Node,
    Number,
    Signed,
    Statement,
    names_in,
    parts_of,
)

MOST_TERMS = 5_000
Term: TypeAlias = tuple[Node, ...]
_Terms: TypeAlias = list[frozenset[Node]]


@dataclass(frozen=True)
class Formula:
    """Main effects come first, then interactions by degree, as in R."""

    response: Node
    terms: tuple[Term, ...]
    intercept: bool = True
    # An offset has been subtracted from the response, which only least squares allows.
    has_offset: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        parts = ["0"] * (not self.intercept) + list(map(term_name, self.terms))
        return f"{self.response} ~ {' + '.join(parts) or 1}"

    @property
    def variables(self) -> list[Node]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    def keeping(self, terms: Iterable[Term]) -> "Formula":
        kept = set(terms)
        return replace(self, terms=tuple(term for term in self.terms if term in kept))

    def droppable(self) -> list[Term]:
        """The terms that are not part of an interaction, and leave something to fit."""
        if len(self.terms) == 1 and not self.intercept:
            return []
        return [t for t in self.terms if not any(set(t) < set(other) for other in self.terms)]


def term_name(term: Term) -> str:
    return ":".join(map(str, term))


def read_terms(statement: Statement, table: Table) -> Formula:
    expansion = _Expansion(_other_columns(statement, table))
    terms = expansion.of(statement.right) if statement.right else []
    if frozenset([statement.left]) in terms:
        raise ModelError(
            f"{statement.left} is on both sides of the formula. Take it off the right."
        )
    for name in names_in(*expansion.order):
        if name not in table.constants and name not in ("pi", "e"):
            table.index(name)  # a misspelt name is an error even in a term that is taken away
    ordered = [tuple(sorted(term, key=expansion.order.__getitem__)) for term in terms]
    offsets = {term: offset for term in ordered if (offset := _offset(term))}
    response = statement.left
    if offsets:
        response = Function("I", (Chain(response, tuple(("-", one) for one in offsets.values())),))
    kept = sorted((term for term in ordered if term not in offsets), key=len)
    return Formula(response, tuple(kept), expansion.intercept, bool(offsets))


def _offset(term: Term) -> Node | None:
    match term:
        case (Function("offset") as call,):
            inner = call.bound(1, "x")["x"]
            return Group(inner) if isinstance(inner, Chain | Signed) else inner
    return None


def _other_columns(statement: Statement, table: Table) -> list[Node]:
    """What a dot stands for, spelt as the formula spells it."""
    spelt = {table.index(name): name for name in statement.names() if table.has(name)}
    response = {table.index(name) for name in names_in(statement.left) if table.has(name)}
    names = (spelt.get(k, name) for k, name in enumerate(table.names) if k not in response)
    return [Named(name) for name in names if name]


class _Expansion:
    def __init__(self, others: Sequence[Node]) -> None:
        self.others = others
        self.order: dict[Node, int] = {}
        self.intercept = True

    def of(self, node: Node, adding: bool = True) -> _Terms:
        match node:
            case Number("0" | "1" as text):
                self.intercept = (text == "1") == adding
                return []
            case Dot():
                return [term for other in self.others for term in self.of(other)]
            case Group(inner) | Signed("+", inner):
                return self.of(inner, adding)
            case Signed("-", inner):
                self.of(inner, not adding)
                return []
            case Chain(base, (("^", power),)):
                return self._power(node, self.of(base, adding), power)
            case Chain(first, rest) if rest[0][0] not in COMPARISONS:
                if rest[0][0] not in "+-" and Number in map(type, parts_of(node)):
                    raise _not_a_term(node)
                terms = self.of(first, adding)
                for operator, operand in rest:
                    right = self.of(operand, adding != (operator == "-"))
                    terms = _combined(terms, operator, right)
                return terms
            case Named() | Function() | Chain() | Label():
                self.order.setdefault(node, len(self.order))
                return [frozenset([node])]
        raise ModelError(f"{node} is not a term. The only numbers in a formula are 0 and 1.")

    def _power(self, node: Node, terms: _Terms, power: Node) -> _Terms:
        # R reads x^2 as x, without a word. Nobody who writes it means that.
        if len(terms) < 2 or not (isinstance(power, Number) and power.text.isdecimal()):
            raise _not_a_term(node)
        crossed = terms
        for _ in range(int(min(float(power.text), len(terms))) - 1):
            crossed = _combined(terms, ":", crossed)
        return crossed


def _not_a_term(node: Node) -> ModelError:
    return ModelError(f"In a formula, {node} crosses terms. For arithmetic, write I({node}).")


def _combined(left: _Terms, operator: str, right: _Terms) -> _Terms:
    if operator == "-":
        return [term for term in left if term not in right]
    if operator in (":", "*") and len(left) * len(right) > 20 * MOST_TERMS:
        raise _too_many()
    if operator == "+":
        terms = left + right
    elif operator == "/":
        terms = left + [term.union(*left) for term in right]
    elif operator == "%in%":
        terms = [term.union(*right) for term in left]
    else:
        terms = (left + right if operator == "*" else []) + [a | b for a in left for b in right]
    if len(terms := list(dict.fromkeys(terms))) > MOST_TERMS:
        raise _too_many()
    return terms


def _too_many() -> ModelError:
    return ModelError(f"The formula has more than {MOST_TERMS:,} terms, which is the limit.")

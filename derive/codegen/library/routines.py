"""A row of the table of routines, and the ways in which it points at a formula."""

from collections.abc import Callable
from dataclasses import dataclass

from derive.catalogue.index import derivation_of
from derive.codegen.library.forms import entry_picked
from derive.contexts.building import defining
from derive.core.context import Context
from derive.core.errors import DeriveError, NotationError
from derive.core.expr import Apply, Expr, Relation, Sym
from derive.notation.reader import read_definition, read_expression
from derive.steps.rules.rule import Rule


class GenerationError(DeriveError):
    """A row of the table does not fit its derivation."""


@dataclass(frozen=True)
class Formula:
    """The right side of `statement` is what is computed. `origin` says where it is, in words."""

    statement: Relation
    context: Context
    origin: str
    approximate: bool = False


# From the name of a topic to one of its formulas.
Source = Callable[[str], Formula]


@dataclass(frozen=True)
class Routine:
    """A function of `numeric.generated`.

    An argument is a name of the formula ("S_xx"), or a Python name for a part of it ("Xty: X'y").
    The one called `solve` stands for an inverse, and is a function that applies it.
    The `rules` compute another form first, in which the names that `where` defines may appear.
    """

    name: str
    source: Source
    arguments: tuple[str, ...]
    where: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()


@dataclass(frozen=True)
class Module:
    """The routines of one topic. With no topic, they are statistics that are merely defined."""

    topic: str
    routines: tuple[Routine, ...]

    @property
    def file(self) -> str:
        return f"{self.topic.replace('-', '_') or 'definitions'}.py"


def module(topic: str, *routines: Routine) -> Module:
    return Module(topic, routines)


def routine(
    name: str,
    source: Source,
    *arguments: str,
    where: tuple[str, ...] = (),
    rules: tuple[Rule, ...] = (),
) -> Routine:
    return Routine(name, source, arguments, where, rules)


def result(name: str) -> Source:
    """A named result of the topic, with the meanings that its names had where it was reached."""

    def find(topic: str) -> Formula:
        record = derivation_of(topic)
        for found in record.results:
            if found.name == name and isinstance(line := found.statement, Relation):
                ends = (
                    step.context
                    for step in record.steps
                    if isinstance(step.statement, Relation) and step.statement.right is line.right
                )
                context, origin = next(ends, record.context), f"the result “{name}”"
                return Formula(line, context, origin, found.approximate)
        raise GenerationError(f"{topic} has no result {name!r} with a formula.")

    return find


def meaning(name: str) -> Source:
    """What a name stands for in the last step of the topic that defines it."""

    def find(topic: str) -> Formula:
        for step in reversed(derivation_of(topic).steps):
            try:
                head = read_expression(name, step.context)
            except NotationError:
                continue
            if isinstance(head, Sym | Apply) and (body := step.context.meaning(head)):
                stated = Relation(head, "=", entry_picked(body))
                return Formula(stated, step.context, "its definition")
        raise GenerationError(f"{topic} does not define {name}.")

    return find


def defined(text: str, context: Context, *, where: tuple[str, ...] = ()) -> Source:
    """A statistic that no derivation arrives at, because it is a convention."""

    def read(_: str) -> Formula:
        known = defining(context, *where)
        definition = read_definition(text, known)
        return Formula(Relation(definition.head, "=", definition.body), known, "")

    return read

"""A row of the table of routines, and the ways in which it points at a formula."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.catalogue.index import derivation_of
from derive.codegen.library.forms import entry_picked
from derive.contexts.building import defining
from derive.core.context import Context
from derive.core.errors import DeriveError, NotationError
from derive.core.expr import Apply, Relation, Sum, Sym, symbol
from derive.core.tree import substitute, walk
from derive.notation.printer import pretty
from derive.notation.reader import read_chain, read_definition, read_expression
from derive.steps import rules as r
from derive.steps.rules.rule import Rule
from derive.steps.terms import product, quotient, tidy
from derive.steps.working import Working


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
    The `rules` compute another form first, which must be proved equal.
    """

    name: str
    source: Source
    arguments: tuple[str, ...]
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


def routine(name: str, source: Source, *arguments: str, rules: tuple[Rule, ...] = ()) -> Routine:
    return Routine(name, source, arguments, rules)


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


def when(source: Source, *cases: str) -> Source:
    """A special case of a formula. The right side of each equation is put for its left side."""

    def find(topic: str) -> Formula:
        general = source(topic)
        equations = [link for case in cases for link in read_chain(case, general.context)]
        left, right = general.statement.left, general.statement.right
        for equation in equations:
            change = {equation.left: equation.right}
            left, right = substitute(left, change), tidy(substitute(right, change))
        origin = f"{general.origin} when {' and '.join(map(pretty, equations))}"
        return replace(general, statement=Relation(left, "=", right), origin=origin)

    return find


def solved(source: Source, unknown: str) -> Source:
    """An equation solved for another of its names, by checked steps."""

    def find(topic: str) -> Formula:
        given = source(topic)
        equation = Working("", given.context).suppose(given.statement, "Given.")
        statement = equation.apply(r.solve_for(unknown)).relation
        origin = f"{given.origin} solved for {pretty(statement.left)}"
        return replace(given, statement=statement, origin=origin)

    return find


def one_term(source: Source) -> Source:
    """What each value of the index adds to a formula that is a multiple of a sum."""

    def find(topic: str) -> Formula:
        whole = source(topic)
        (total,) = (node for node in walk(whole.statement.right) if isinstance(node, Sum))
        term = product(quotient(whole.statement.right, total), total.body)
        statement = Relation(symbol("term", total.index), "=", term)
        return replace(whole, statement=statement, origin=f"the sum in {whole.origin}")

    return find


def defined(text: str, context: Context, *, where: tuple[str, ...] = ()) -> Source:
    """A statistic that no derivation arrives at, because it is a convention."""

    def read(_: str) -> Formula:
        known = defining(context, *where)
        definition = read_definition(text, known)
        return Formula(Relation(definition.head, "=", definition.body), known, "")

    return read

"""Which names of a claim are sizes, which are free indices, and which are random."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from derive.core.context import (
    Autoregression,
    Context,
    Definition,
    IndependentRows,
    Law,
    RandomVector,
    variables_of,
)
from derive.core.expr import (
    Apply,
    Call,
    Derivative,
    Entry,
    Expr,
    Integral,
    Name,
    Num,
    Ranged,
    Sym,
    Unit,
)
from derive.core.tree import bound_indices, children, sizes, walk


@dataclass
class Mentions:
    """The free names of some formulas, by the places in which they stand."""

    names: set[Name] = field(default_factory=set)
    plain: set[Name] = field(default_factory=set)
    in_sizes: set[Name] = field(default_factory=set)
    in_subscripts: set[Name] = field(default_factory=set)
    # Limits with a subscript, such as the size n_i of group i.
    group_sizes: set[Name] = field(default_factory=set)
    averages: bool = False
    largest_subscript: int = 0

    def include(self, other: "Mentions") -> None:
        self.names |= other.names
        self.plain |= other.plain
        self.in_sizes |= other.in_sizes
        self.in_subscripts |= other.in_subscripts
        self.group_sizes |= other.group_sizes
        self.averages |= other.averages
        self.largest_subscript = max(self.largest_subscript, other.largest_subscript)


def is_plain(expr: Expr) -> bool:
    return isinstance(expr, Sym) and not expr.indices and expr.shape is None


@lru_cache(maxsize=1 << 12)
def _written(expr: Expr, variables: frozenset[Name] = frozenset()) -> Mentions:
    found = Mentions()
    pending: list[tuple[Expr, frozenset[Name], set[Name]]] = [(expr, variables, found.plain)]
    while pending:
        node, bound, place = pending.pop()
        if isinstance(node, Sym) and is_plain(node):
            if node.name not in bound:
                for names in (found.names, found.plain, place):
                    names.add(node.name)
            continue
        parts = children(node)
        pending += [(size, bound, found.in_sizes) for size in sizes(node)]
        if isinstance(node, Sym | Apply):
            found.names.add(node.name)
            if place is found.in_sizes:
                found.group_sizes.add(node.name)
        if isinstance(node, Call) and node.function in ("E", "Var", "Cov"):
            found.averages = True
        if binds := bound_indices(node):
            pending.append((parts[0], bound | {index.name for index in binds}, place))
            counted = isinstance(node, Ranged) and not isinstance(node, Integral)
            parts, place = parts[1:], found.in_sizes if counted else place
        elif isinstance(node, Entry):
            pending.append((parts[0], bound, found.plain))
            parts, place = parts[1:], found.in_subscripts
        elif isinstance(node, Sym | Unit):
            place = found.in_subscripts
            numbers = [int(part.value) for part in parts if isinstance(part, Num)]
            found.largest_subscript = max([found.largest_subscript, *numbers])
        pending += [(part, bound, place) for part in parts]
    return found


def _placeholders(definition: Definition) -> frozenset[Name]:
    """The subscripts in a definition's head that stand for any number."""
    indices = definition.head.indices if isinstance(definition.head, Sym) else ()
    return frozenset(index.name for index in indices if isinstance(index, Sym))


def _written_in_law(law: Law) -> Iterator[Mentions]:
    match law:
        case IndependentRows():
            row = frozenset([law.index.name] if law.index else [])
            yield from (_written(e, row) for e in (*law.means, *(e for _, e in law.central)))
        case RandomVector():
            yield from map(_written, (law.vector, law.mean, law.covariance))
        case Autoregression():
            yield Mentions(in_sizes=set(_written(law.order).plain))
            parts = (law.variance, *law.coefficients, *filter(None, [law.coefficient]))
            yield from (_written(part, frozenset([law.lag.name])) for part in parts)


class Glossary:
    """A context, arranged for looking names up."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.definitions: dict[Name, list[Definition]] = {}
        for definition in reversed(context.definitions):
            self.definitions.setdefault(definition.head.name, []).append(definition)
        self.laws = {name: law for law in context.laws for name in variables_of(law)}
        self.ranges = {span.index.name: span for span in context.ranges}
        self.autocovariances = {
            law.autocovariance: law for law in context.laws if isinstance(law, Autoregression)
        }
        # Third and higher moments that have a name take whatever value the chosen law gives them.
        self.moments = {
            moment.name: (law, powers)
            for law in context.laws
            if isinstance(law, IndependentRows)
            for powers, moment in law.central
            if sum(powers) > 2 and isinstance(moment, Sym)
        }
        self._behind: dict[Name, Mentions] = {}
        self._open: dict[Name, set[Name]] = {}

    def mentions(self, exprs: Iterable[Expr]) -> Mentions:
        """What the formulas mention, themselves or through definitions."""
        return self._followed(map(_written, exprs))

    def behind(self, name: Name) -> Mentions:
        """What the definitions of a name mention."""
        if name not in self._behind:
            self._behind[name] = Mentions()  # the vector e may be defined by the entries e_i
            bodies = (_written(d.body, _placeholders(d)) for d in self.definitions.get(name, ()))
            self._behind[name] = self._followed(bodies)
        return self._behind[name]

    def indices(self, found: Mentions) -> set[Name]:
        """The free indices: a claim must hold for each of their values."""
        written = (found.in_subscripts - found.in_sizes) | (found.plain & self.ranges.keys())
        return written - self.definitions.keys()

    def open_indices(self, name: Name) -> set[Name]:
        if name not in self._open:
            self._open[name] = self.indices(self.behind(name))
        return self._open[name]

    def is_named(self, moment: Expr) -> bool:
        return isinstance(moment, Sym) and moment.name not in self.definitions

    def is_listed(self, law: IndependentRows) -> bool:
        """Whether formulas give all the higher moments, so that no law of our choosing will do."""
        higher = [moment for powers, moment in law.central if sum(powers) > 2]
        return len(law.columns) == 1 and bool(higher) and not any(map(self.is_named, higher))

    def needs_formulas(self, definition: Definition, use: Apply) -> bool:
        """Whether the arguments' values are not enough, as when se(u) takes the variance of u."""
        if self.behind(use.name).averages:
            return not self.mentions(use.args).names.isdisjoint(self.laws)
        formal = children(definition.head)
        nodes = walk(definition.body)
        return any(isinstance(x, Derivative) and x.variable not in formal for x in nodes)

    def of_laws(self) -> Mentions:
        return self._followed(part for law in self.context.laws for part in _written_in_law(law))

    def _followed(self, parts: Iterable[Mentions]) -> Mentions:
        found = Mentions()
        for part in parts:
            found.include(part)
        for name in found.names & self.definitions.keys():
            found.include(behind := self.behind(name))
            if name in found.in_sizes:
                found.in_sizes |= behind.plain
        return found

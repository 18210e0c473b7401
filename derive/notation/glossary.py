"""What a context says about the names in it, arranged for look-up."""

from __future__ import annotations

from derive.core.context import Autoregression, Context, IndependentRows, Law, RandomVector
from derive.core.expr import ONE, Apply, Expr, N, Name, Shape, Sym
from derive.core.tree import walk

# A name and how many indices it carries: x_i and x are different forms of one name.
Form = tuple[Name, int]


def form_of(sym: Sym) -> Form:
    return (sym.name, len(sym.indices))


class Glossary:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.shapes: dict[Form, Shape | None] = {form_of(s): s.shape for s in context.symbols}
        self.functions: dict[Name, Apply] = {}
        self.defined: set[Name] = set()
        # Sequences over all the integers, such as a time series and its autocovariances.
        self.series: set[Name] = set()
        for law in context.laws:
            self._learn(law)
        for definition in context.definitions:
            head = definition.head
            self.defined.add(head.name)
            if isinstance(head, Apply):
                self.functions[head.name] = head
            else:
                self.shapes[form_of(head)] = head.shape
                if self.series and head.indices and names_in(definition.body) & self.series:
                    self.series.add(head.name)
        self.names = {name for name, _ in self.shapes} | self.functions.keys()
        self.aliases = {old: new for old, new in context.aliases if old not in self.defined}

    def _learn(self, law: Law) -> None:
        if isinstance(law, RandomVector):
            self.shapes[form_of(law.vector)] = law.vector.shape
        elif isinstance(law, IndependentRows):
            for name in law.columns:
                self.shapes.setdefault((name, int(law.index is not None)), None)
        elif isinstance(law, Autoregression):
            self.series |= {law.series, law.noise, law.autocovariance}
            self.shapes |= {(name, 1): None for name in self.series}

    def knows(self, name: Name) -> bool:
        return name in self.names or name in self.aliases

    def matrix(self, name: Name) -> Shape | None:
        return self.shapes.get((name, 0))

    def has(self, name: Name, indices: int) -> bool:
        """Whether the name means something with this many indices."""
        if (name, indices) in self.shapes or (not indices and name in self.functions):
            return True
        shape = self.matrix(name)
        return shape is not None and indices == (1 if shape[1] == ONE else 2)

    def standard(self, name: Name, indices: int) -> Name:
        """The context's own spelling: x_i for X_i, β̂₁ for b₁."""
        if self.has(name, indices):
            return name
        spellings = [name]
        is_data = (
            indices or name.accent or name.label or (name.base == "Y" and self.matrix(Name("y")))
        )
        if name.base in ("X", "Y") and is_data:
            spellings.append(Name(name.base.lower(), name.label, name.accent))
        for spelling in spellings:
            target = self.aliases.get(spelling, spelling)
            if self.has(target, indices):
                return target
        return self.aliases.get(name, name) if not indices and name.label else name

    def length(self, name: Name) -> Expr:
        """How many members a sequence has."""
        if shape := self.matrix(name):
            return shape[0]
        for law in self.context.laws:
            if isinstance(law, Autoregression) and law.coefficient is not None:
                if name in names_in(law.coefficient) - {law.lag.name}:
                    return law.order
        return N


def names_in(expr: Expr) -> set[Name]:
    """Every name, the indices of sums included."""
    return {node.name for node in walk(expr) if isinstance(node, Sym | Apply)}

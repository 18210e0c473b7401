"""Sizes that are not written, and solving for them."""

from collections.abc import Iterable
from itertools import count

from derive.core.expr import ONE, Expr, Name, Shape, Sym

# The size of an I, 𝟏 or 𝟎 that has yet to be inferred.
UNKNOWN = Sym(Name("?"))


def is_arbitrary(size: Expr) -> bool:
    """Whether this is one of the sizes m₁, m₂, … that the reader gives to free matrices."""
    return isinstance(size, Sym) and size.name.base == "m" and size.name.label.isdigit()


def arbitrary_size(taken: Iterable[Name]) -> Sym:
    used = set(taken)
    return Sym(next(name for k in count(1) if (name := Name("m", str(k))) not in used))


class Sizes:
    """Equations between sizes. An unknown is never 1, unless it is a size of a zero."""

    def __init__(self, adjustable: Iterable[Expr]) -> None:
        self._unknown: set[Expr] = set(adjustable)
        self._made: list[Expr] = []
        self._may_be_one: set[Expr] = set()
        self._equal_to: dict[Expr, Expr] = {}

    def fresh(self, *, may_be_one: bool = False) -> Expr:
        size = Sym(Name("?", str(len(self._made))))
        self._made.append(size)
        self._unknown.add(size)
        if may_be_one:
            self._may_be_one.add(size)
        return size

    def value(self, size: Expr) -> Expr:
        while size in self._equal_to:
            size = self._equal_to[size]
        return size

    def values(self, shape: Shape) -> Shape:
        return self.value(shape[0]), self.value(shape[1])

    def equate(self, first: Expr, second: Expr) -> bool:
        first, second = sorted(map(self.value, (first, second)), key=self._firmness)
        if first == second:
            return True
        if first not in self._unknown or (second == ONE and first not in self._may_be_one):
            return False
        self._equal_to[first] = second
        return True

    def _firmness(self, size: Expr) -> int:
        if size not in self._unknown:
            return 3
        return 0 if size in self._may_be_one else 2 if is_arbitrary(size) else 1

    def settle(self, taken: set[Name]) -> dict[Expr, Expr]:
        """Every unknown's value; one that nothing fixes becomes a size of its own."""
        for size in self._made:
            if (root := self.value(size)) in self._made:
                own = ONE if root in self._may_be_one else arbitrary_size(taken)
                self._equal_to[root] = own
                taken = taken | {own.name} if isinstance(own, Sym) else taken
        return {size: self.value(size) for size in self._equal_to}

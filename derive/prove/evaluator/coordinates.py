"""A data set is a list of numbers, each with an address."""

from typing import NamedTuple

from derive.core.expr import ONE, Name, Sym


class Key(NamedTuple):
    """x₃ is `Key(x, (3,))`, also as an entry of the vector x.

    `part` starts with a word: ("cell", row, column) in a matrix, ("outcome", k) in a joint table,
    ("coefficient", powers…) in a function, or a word of its own for a free choice within a law.
    """

    name: Name
    indices: tuple[int, ...] = ()
    part: tuple[str | int, ...] = ()

    @property
    def kind(self) -> str | int:
        return self.part[0] if self.part else ""


def key_of_cell(sym: Sym, at: tuple[int, ...], row: int, column: int) -> Key:
    if not at and sym.shape and sym.shape[1] == ONE:
        return Key(sym.name, (row,))
    return Key(sym.name, at, ("cell", row, column))

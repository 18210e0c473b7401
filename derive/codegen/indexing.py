"""The arguments of a generated function, and the NumPy form of a subscript."""

from dataclasses import dataclass

from derive.codegen.arrays import BATCH, COLUMN, ROW, Array, Axis, relabelled
from derive.codegen.operations import Code, identifier, number, operation
from derive.core.expr import ONE, Expr, N, Pow, Shape, Sym, as_number


@dataclass(frozen=True)
class Argument:
    """A scalar (σ or σ²), a column of n rows (x_i), or a matrix with its shape.

    A `batched` argument has one more axis, in front. `first` is the subscript of a sequence's
    first entry, such as 0 for γ_k.
    """

    symbol: Expr
    name: str = ""
    batched: bool = False
    first: int = 1

    @property
    def sym(self) -> Sym:
        base = self.symbol.base if isinstance(self.symbol, Pow) else self.symbol
        assert isinstance(base, Sym)
        return base

    @property
    def power(self) -> int:
        return int(as_number(self.symbol.exponent) or 1) if isinstance(self.symbol, Pow) else 1

    @property
    def identifier(self) -> str:
        plain = identifier(self.sym.name)
        return self.name or (plain if self.power == 1 else f"{plain.rstrip('_')}{self.power}")

    @property
    def sizes(self) -> dict[Axis, Expr | None]:
        """The length of each axis but the batch; None where the formula does not give it."""
        if self.sym.shape:
            return {**axis_sizes(self.sym.shape)}
        axes = (ROW, COLUMN)[: len(self.sym.indices)]
        return dict.fromkeys(axes, N if self.first == 1 and len(axes) == 1 else None)

    @property
    def axes(self) -> tuple[Axis, ...]:
        return (BATCH,) * self.batched + tuple(self.sizes)


@dataclass(frozen=True)
class OpenIndex:
    """An index that runs along `axis`. Without limits it runs over whatever it subscripts."""

    axis: Axis
    low: Expr | None = None
    high: Expr | None = None


def axis_sizes(shape: Shape) -> dict[Axis, Expr]:
    """A column has no second axis, and a row no first."""
    return {axis: size for axis, size in zip((ROW, COLUMN), shape, strict=True) if size != ONE}


def shifted(code: Code, by: int) -> Code:
    if code.is_Integer:
        return number(int(code) + by)
    return operation("+" if by > 0 else "-", code, number(abs(by))) if by else code


def sliced(array: Array, axis: Axis, start: Code, stop: Code) -> Array:
    skipped = ":, " * array.axes.index(axis)
    return Array(operation(f"{{}}[{skipped}{{}}:{{}}]", array.code, start, stop), array.axes)


def picked(array: Array, axis: Axis, offsets: Array) -> Array:
    """The entries at `offsets`, counted from 0, along one axis."""
    at = array.axes.index(axis)
    code = operation(f"{{}}[{':, ' * at}{{}}]", array.code, offsets.code)
    return relabelled(Array(code, array.axes[:at] + offsets.axes + array.axes[at + 1 :]), {})

"""Dual numbers: a value with its exact rate of change. They nest, for higher derivatives."""

from dataclasses import dataclass

from derive.prove.evaluator.reals import NOUGHT, Arithmetic, Scalar, bounded, reciprocal


@dataclass(frozen=True, slots=True)
class Dual(Arithmetic):
    """`value` + `slope`·d, with d² = 0. Each level has its own d; the highest is outermost."""

    level: int
    value: Scalar
    slope: Scalar

    def __add__(self, other: Scalar) -> Scalar:
        if not isinstance(other, Dual) or other.level < self.level:
            return Dual(self.level, self.value + other, self.slope)
        if other.level > self.level:
            return other + self
        return Dual(self.level, self.value + other.value, self.slope + other.slope)

    def __mul__(self, other: Scalar) -> Scalar:
        if not isinstance(other, Dual) or other.level < self.level:
            return Dual(self.level, self.value * other, self.slope * other)
        if other.level > self.level:
            return other * self
        slope = self.value * other.slope + self.slope * other.value
        return Dual(self.level, bounded(self.value * other.value), slope)

    def reciprocal(self) -> Scalar:
        inverse = reciprocal(self.value)
        return Dual(self.level, inverse, -self.slope * inverse * inverse)


def slope_of(x: Scalar, level: int) -> Scalar:
    return x.slope if isinstance(x, Dual) and x.level == level else NOUGHT


def standing_value(x: Scalar) -> Scalar:
    """`x` without its rates of change."""
    while isinstance(x, Dual):
        x = x.value
    return x

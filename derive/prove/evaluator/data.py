"""Data sets whose numbers are drawn when they are first read, and always the same way."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Literal, TypeAlias

from flint import arb, fmpq

from derive.core.expr import N, Name
from derive.prove.evaluator.coordinates import Key
from derive.prove.evaluator.reals import Scalar, is_whole, sign
from derive.prove.evaluator.scope import Scope
from derive.prove.evaluator.survey import Glossary

Style: TypeAlias = Literal["signed", "positive", "unit", "small", "extreme", "mixed"]


def _numbers(text: str) -> tuple[fmpq, ...]:
    return tuple(map(fmpq, text.split()))


# Each signed pool is symmetric, so that reading it backwards changes every sign.
_POOLS = {
    "signed": _numbers("-9 -8 -7 -6 -5 -4 -3 -2 2 3 4 5 6 7 8 9"),
    "positive": _numbers("2 3 4 5 6 7 8 9 11"),
    "unit": _numbers("1/7 1/5 1/4 1/3 2/5 3/5 2/3 3/4 4/5"),
    "small": _numbers("-2 -1 -1 0 0 1 1 2"),
    "extreme": _numbers("-40 -1 -1/2 -1/50 0 1/50 1/2 1 40"),
}
_MIXTURE = ("signed", "positive", "unit", "small", "extreme")
_STABLE = _numbers("-1/2 -1/3 -1/4 -1/5 1/5 1/4 1/3 1/2")
# How far up and down a finite law reaches, in standard deviations. A product of 1 is two points.
_REACHES = tuple(map(_numbers, ("3 1", "2 1/2", "1 4", "1/2 2", "1 1", "2 2", "2 1")))
_OUTCOMES = 5


@dataclass(frozen=True)
class Plan:
    """The recipe for one data set. An odd seed has the signs of the one before it reversed."""

    n: int
    other_size: int
    style: Style
    seed: int


@dataclass(frozen=True)
class Domain:
    """The values that one name may take. An end is a number and whether it is excluded."""

    low: tuple[fmpq, bool] | None = None
    high: tuple[fmpq, bool] | None = None
    whole: bool = False

    def allows(self, x: Scalar) -> bool:
        for end, side in ((self.low, 1), (self.high, -1)):
            if end and sign(x - end[0]) not in ((side,) if end[1] else (side, 0)):
                return False
        return is_whole(x) or not self.whole

    def within(self, other: "Domain") -> "Domain":
        low = max(filter(None, (self.low, other.low)), default=None)
        highs = filter(None, (self.high, other.high))
        high = min(highs, key=lambda end: (end[0], not end[1]), default=None)
        return Domain(low, high, self.whole or other.whole)

    def choices(self, pool: tuple[fmpq, ...]) -> tuple[fmpq, ...]:
        """The allowed part of a pool, or other allowed numbers where that is too few."""
        allowed = tuple(filter(self.allows, pool))
        if len(set(allowed)) > 2:
            return allowed
        near = [end[0] + side * k for end, side in self._ends() for k in range(5)]
        if self.low and self.high:
            near += [self.low[0] + (self.high[0] - self.low[0]) * t for t in _POOLS["unit"]]
        return (*allowed, *filter(self.allows, near)) or pool

    def _ends(self) -> list[tuple[tuple[fmpq, bool], int]]:
        return [(end, side) for end, side in ((self.low, 1), (self.high, -1)) if end]


_ANY = Domain()
_POSITIVE = Domain(low=(fmpq(0), True))
_COUNT = Domain(low=(fmpq(1), False), whole=True)


@dataclass(frozen=True)
class Space:
    """The data sets that a claim could be tried on."""

    glossary: Glossary
    sizes: tuple[Name, ...]
    # By name and number of subscripts.
    domains: Mapping[tuple[Name, int], Domain]
    lag_coefficients: frozenset[Name]

    def is_size(self, key: Key) -> bool:
        return not key.indices and not key.part and key.name in self.sizes

    def domain(self, key: Key) -> Domain:
        if key.kind == "outcomes":
            return Domain(low=(fmpq(2), False), whole=True)
        if key.kind in ("up", "down", "spread"):
            return _POSITIVE
        if key.kind not in ("", "outcome"):
            return _ANY
        stated = self.domains.get((key.name, len(key.indices)), _ANY)
        return stated.within(_COUNT) if self.is_size(key) else stated


@dataclass(frozen=True)
class Data:
    space: Space
    plan: Plan
    chosen: Mapping[Key, Scalar] = field(default_factory=dict)
    _drawn: dict[Key, Scalar] = field(default_factory=dict)

    @property
    def is_approximate(self) -> bool:
        return any(isinstance(x, arb) for x in self.chosen.values())

    def changed(self, values: Mapping[Key, Scalar]) -> "Data":
        return replace(self, chosen={**self.chosen, **values})

    def __getitem__(self, key: Key) -> Scalar:
        if key in self.chosen:
            return self.chosen[key]
        if key not in self._drawn:
            self._drawn[key] = self.draw(key)
        return self._drawn[key]

    def scope(self, read: dict[Key, Scalar] | None = None) -> Scope:
        """A fresh scope, which notes in `read` each coordinate that it uses."""
        if read is None:
            return Scope(self.space.glossary, self.__getitem__)
        return Scope(self.space.glossary, lambda key: read.setdefault(key, self[key]))

    def draw(self, key: Key, attempt: int = 0) -> Scalar:
        """The coordinate's own number; later attempts range more widely."""
        space, plan = self.space, self.plan
        if space.is_size(key):
            others = [name for name in space.sizes if name != N.name]
            if plan.seed % 2:
                others.reverse()  # tall matrices as well as wide ones
            size = plan.n if key.name == N.name else plan.other_size + others.index(key.name) % 3
            domain = space.domain(key)
            return min(domain.choices((fmpq(size),)), key=lambda x: abs(x - size))
        if key.kind == "outcomes":
            return fmpq(_OUTCOMES + attempt % 3)
        if key.kind in ("up", "down"):
            # Generic data get a skewed law, with none of the normal's moments.
            menu = _REACHES[:4] if plan.style == "signed" and not attempt else _REACHES
            pair = menu[(self.scatter(key.name, key.indices, attempt) + plan.seed) % len(menu)]
            return pair[key.kind == "down"]
        style: str = plan.style
        if attempt or style == "mixed":
            style = _MIXTURE[self.scatter(key.name, attempt) % len(_MIXTURE)]
        pool = _STABLE if key.name in space.lag_coefficients else _POOLS[style]
        if (domain := space.domain(key)) is not _ANY:
            pool = domain.choices(pool)
        place = self.scatter(key, attempt) % len(pool)
        return pool[~place if plan.seed % 2 else place]

    def scatter(self, *salt: object) -> int:
        """A number that looks random, and depends on nothing but the seed and the salt."""
        text = repr((self.plan.seed // 2, salt)).encode()
        return int.from_bytes(blake2b(text, digest_size=4).digest())

"""The shapes that errors can take, and the named families that `assume` can give a variable."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from derive.core.errors import DeriveError

Array: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Size: TypeAlias = tuple[int, ...]
_EDGE = sqrt(3)


@dataclass(frozen=True)
class Noise:
    """A distribution of mean 0 and variance 1, with its third and fourth moments."""

    name: str
    words: str
    third: float
    fourth: float
    draw: Callable[[Generator, Size], Array]
    spellings: tuple[str, ...] = ()


NORMAL = Noise("normal", "normal", 0, 3, Generator.standard_normal, ("gaussian",))
HEAVY_TAILED = Noise(
    "heavy-tailed",
    "heavy-tailed (Student's $t$ on 5 degrees of freedom, rescaled)",
    0,
    9,
    lambda random, size: random.standard_t(5, size) * sqrt(3 / 5),
    ("heavy", "heavy-tails", "t"),
)
NOISES = (
    NORMAL,
    Noise(
        "skewed",
        "skewed (exponential, less its mean)",
        2,
        9,
        lambda random, size: random.standard_exponential(size) - 1,
        ("skew", "exponential"),
    ),
    HEAVY_TAILED,
    Noise("uniform", "uniform", 0, 9 / 5, lambda random, size: random.uniform(-_EDGE, _EDGE, size)),
)

# Each takes a generator, the family's arguments in their usual order, and a size.
FAMILY_DRAWS: dict[str, Callable[..., Any]] = {
    "Normal": lambda random, mean, variance, size: random.normal(mean, np.sqrt(variance), size),
    "Bernoulli": lambda random, chance, size: random.binomial(1, chance, size),
    "Binomial": lambda random, trials, chance, size: random.binomial(_whole(trials), chance, size),
    "Poisson": Generator.poisson,
    "Geometric": Generator.geometric,
    "Exponential": lambda random, rate, size: random.exponential(1 / rate, size),
    "Gamma": Generator.gamma,
    "Beta": Generator.beta,
    "Uniform": Generator.uniform,
}


def noise_named(name: str) -> Noise:
    spelt = "-".join(str(name).lower().replace("_", " ").split())
    for noise in NOISES:
        if spelt in (noise.name, *noise.spellings):
            return noise
    choices = ", ".join(noise.name for noise in NOISES)
    raise DeriveError(f"There are no errors called {spelt[:40]!r}. Choose from {choices}.")


def _whole(trials: Array) -> Any:
    if np.any(trials != np.round(trials)):
        raise ValueError("the number of trials is not a whole number")
    return np.asarray(trials, dtype=np.int64)

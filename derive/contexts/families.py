"""The named distributions. Each is defined here and nowhere else."""

import difflib
import re
from dataclasses import dataclass

from derive.core.errors import ModelError
from derive.core.expr import Name

# The one statistic here that is not a formula in sums and extremes.
MEDIAN = Name("median")


@dataclass(frozen=True)
class Family:
    """Formulas are in the variable x and the letters of `arguments`."""

    name: str
    # What each argument is, its letter in the formulas, and its name if it is given one by row.
    arguments: tuple[tuple[str, str, str], ...]
    density: str
    # The support and the ranges of the arguments.
    facts: tuple[str, ...]
    mean: str = ""
    variance: str = ""
    # The third and fourth central moments. With them, `assume` can name the family too.
    higher: tuple[str, ...] = ()
    discrete: bool = False
    # The letter of an argument that is a known whole number.
    count: str = ""
    # The name under which the checker knows all its moments.
    law: str = ""
    spellings: tuple[str, ...] = ()

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(meaning for meaning, _, _ in self.arguments)})"


_CHANCE = ("p", "p", "p")

FAMILIES = (
    Family(
        "Normal",
        (("mean", "m", "mu"), ("variance", "v", "v")),
        "1/sqrt(2 pi v) * exp(-(x - m)^2/(2 v))",
        ("v > 0",),
        "m",
        "v",
        ("0", "3 v^2"),
        law="normal",
        spellings=("N", "Gaussian", "Norm"),
    ),
    Family(
        "Bernoulli",
        (_CHANCE,),
        "p^x * (1 - p)^(1 - x)",
        ("0 <= x <= 1", "0 < p < 1"),
        "p",
        "p * (1 - p)",
        ("p * (1 - p) * (1 - 2 p)", "p * (1 - p) * (1 - 3 p + 3 p^2)"),
        discrete=True,
        law="bernoulli",
        spellings=("Bern", "Ber"),
    ),
    Family(
        "Binomial",
        (("trials", "m", "m"), _CHANCE),
        "choose(m, x) * p^x * (1 - p)^(m - x)",
        ("0 <= x <= m", "m >= 1", "0 < p < 1"),
        "m p",
        "m p * (1 - p)",
        ("m p * (1 - p) * (1 - 2 p)", "m p * (1 - p) * (1 + 3 (m - 2) * p * (1 - p))"),
        discrete=True,
        count="m",
        spellings=("Bin", "Binom"),
    ),
    Family(
        "Poisson",
        (("mean", "m", "mu"),),
        "m^x * exp(-m)/x!",
        ("x >= 0", "m > 0"),
        "m",
        "m",
        ("m", "m + 3 m^2"),
        discrete=True,
        law="poisson",
        spellings=("Pois", "Poi", "Po"),
    ),
    Family(
        "Geometric",
        (_CHANCE,),
        "p * (1 - p)^(x - 1)",
        ("x >= 1", "0 < p < 1"),
        "1/p",
        "(1 - p)/p^2",
        ("(1 - p) * (2 - p)/p^3", "(1 - p) * (p^2 - 9 p + 9)/p^4"),
        discrete=True,
        spellings=("Geom", "Geo"),
    ),
    Family(
        "Exponential",
        (("rate", "r", "lambda"),),
        "r * exp(-r x)",
        ("x >= 0", "r > 0"),
        "1/r",
        "1/r^2",
        ("2/r^3", "9/r^4"),
        spellings=("Exp", "Expo"),
    ),
    Family(
        "Gamma",
        (("shape", "k", "k"), ("scale", "s", "theta")),
        r"x^(k - 1) * exp(-x/s)/(\Gamma(k) * s^k)",
        ("x > 0", "k > 0", "s > 0"),
        "k s",
        "k s^2",
        ("2 k s^3", "3 k * (k + 2) * s^4"),
    ),
    Family(
        "Beta",
        (("a", "a", "alpha"), ("b", "b", "beta")),
        r"\frac{\Gamma(a + b)}{\Gamma(a) \Gamma(b)} * x^(a - 1) * (1 - x)^(b - 1)",
        ("0 < x < 1", "a > 0", "b > 0"),
        "a/(a + b)",
        "a b/((a + b)^2 * (a + b + 1))",
    ),
    Family(
        "Uniform",
        (("low", "a", "a"), ("high", "b", "b")),
        "1/(b - a)",
        ("a <= x <= b", "a < b"),
        "(a + b)/2",
        "(b - a)^2/12",
        ("0", "(b - a)^4/80"),
        spellings=("U", "Unif"),
    ),
    Family(
        "Lognormal",
        (("mean of the log", "m", "mu"), ("variance of the log", "v", "v")),
        "1/(x * sqrt(2 pi v)) * exp(-(log(x) - m)^2/(2 v))",
        ("x > 0", "v > 0"),
        "exp(m + v/2)",
        "exp(2 m + 2 v) - exp(2 m + v)",
    ),
    Family(
        "Laplace",
        (("location", "m", "mu"), ("scale", "s", "s")),
        "1/(2 s) * exp(-abs(x - m)/s)",
        ("s > 0",),
        "m",
        "2 s^2",
        ("0", "24 s^4"),
    ),
    Family(
        "Rayleigh",
        (("scale", "s", "sigma"),),
        "x/s^2 * exp(-x^2/(2 s^2))",
        ("x > 0", "s > 0"),
        "s * sqrt(pi/2)",
        "(4 - pi) * s^2/2",
    ),
    Family(
        "Weibull",
        (("shape", "k", "k"), ("scale", "s", "lambda")),
        "(k/s) * (x/s)^(k - 1) * exp(-(x/s)^k)",
        ("x > 0", "k > 0", "s > 0"),
        r"s * \Gamma(1 + 1/k)",
        r"s^2 * (\Gamma(1 + 2/k) - \Gamma(1 + 1/k)^2)",
    ),
    Family(
        "InverseGaussian",
        (("mean", "m", "mu"), ("shape", "s", "lambda")),
        "sqrt(s/(2 pi x^3)) * exp(-s * (x - m)^2/(2 m^2 x))",
        ("x > 0", "m > 0", "s > 0"),
        "m",
        "m^3/s",
        spellings=("Wald",),
    ),
    Family(
        "Pareto",
        (("minimum", "m", "m"), ("shape", "a", "alpha")),
        "a m^a/x^(a + 1)",
        ("x >= m", "m > 0", "a > 0"),
    ),
    Family(
        "Cauchy",
        (("location", "m", "mu"), ("scale", "s", "s")),
        "s/(pi * (s^2 + (x - m)^2))",
        ("s > 0",),
    ),
)


def family_named(name: str) -> Family:
    known = {_key(word): family for family in FAMILIES for word in (family.name, *family.spellings)}
    if _key(name) in known:
        return known[_key(name)]
    if close := difflib.get_close_matches(_key(name), known, 1, 0.75):
        raise ModelError(f"There is no family {name}. Did you mean {known[close[0]].signature}?")
    raise ModelError(
        f"There is no family {name}. Type its density, as in f(x) = theta x^(theta - 1), or use "
        f"one of {', '.join(family.name for family in FAMILIES)}."
    )


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()

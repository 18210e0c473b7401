"""Powers and the named functions of a scalar, exact wherever the answer is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import factorial, prod

from flint import acb, arb, fmpq, fmpq_mat

from derive.prove.evaluator.duals import Dual, standing_value
from derive.prove.evaluator.limits import MOST_BITS, UndefinedError, at_most
from derive.prove.evaluator.polynomials import Polynomial, Root
from derive.prove.evaluator.reals import (
    NOUGHT,
    UNITY,
    Scalar,
    ball,
    bounded,
    is_whole,
    is_zero,
    reciprocal,
    sign,
    square_root,
    whole,
)

HALF = fmpq(1, 2)
_MOST_FACTORIAL = 10_000


def definite(x: Scalar) -> Scalar:
    """The real number at which `x` stands."""
    x = standing_value(x)
    if isinstance(x, Polynomial | Root):
        raise x.obstacle()
    return x


def power(base: Scalar, exponent: Scalar) -> Scalar:
    if is_whole(exponent):
        return whole_power(base, int(exponent.p))
    if isinstance(exponent, fmpq) and exponent.q == 2:
        return whole_power(apply("sqrt", base), int(exponent.p))
    if is_zero(base) and sign(definite(exponent)) == 1:
        return NOUGHT
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and base > 0 and exponent.q < 100:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return whole_power(root, int(exponent.p))
    return apply("exp", exponent * apply("log", base))


def whole_power(base: Scalar, exponent: int) -> Scalar:
    if exponent < 0:
        base, exponent = reciprocal(base), -exponent
    at_most(exponent, MOST_BITS, "a power")
    if isinstance(base, fmpq):
        at_most(base.height_bits() * exponent, MOST_BITS, "a power")
        return base**exponent
    if exponent < 2:
        return base if exponent else UNITY
    half = whole_power(base, exponent // 2)
    return bounded(half * half * base if exponent % 2 else half * half)


def binomial(top: Scalar, bottom: Scalar) -> Scalar:
    if not is_whole(bottom):
        below = apply("factorial", bottom) * apply("factorial", top - bottom)
        return apply("factorial", top) * reciprocal(below)
    if bottom < 0 or sign(definite(top - bottom)) == -1:
        raise UndefinedError("a binomial coefficient is outside its range")
    below = reciprocal(apply("factorial", bottom))
    return prod((top - k for k in range(whole(bottom))), start=below)


@dataclass(frozen=True)
class _Smooth:
    """A function by its interval version, its derivative and its one rational point."""

    enclose: Callable[[arb], arb]
    slope: Callable[[Scalar], Scalar]
    exact: tuple[fmpq, fmpq] | None = (NOUGHT, NOUGHT)

    def __call__(self, x: Scalar) -> Scalar:
        if isinstance(x, Dual):
            return Dual(x.level, self(x.value), self.slope(x.value) * x.slope)
        x = definite(x)
        if self.exact and isinstance(x, fmpq) and x == self.exact[0]:
            return self.exact[1]
        result = self.enclose(ball(x))
        if not result.is_finite():
            raise UndefinedError("a function is used outside its domain")
        return result


def _polygamma(order: int) -> _Smooth:
    return _Smooth(
        lambda x: acb(x).polygamma(acb(order)).real if x > 0 else arb.nan(),
        lambda x: _polygamma(order + 1)(x),
        None,
    )


def _sqrt(x: Scalar) -> Scalar:
    if isinstance(x, Dual):
        root = _sqrt(x.value)
        return Dual(x.level, root, x.slope * reciprocal(root) * HALF)
    if isinstance(x, Polynomial) and x.degree % 2 == 0:
        return Root(UNITY, x)
    return square_root(definite(x))


def _abs(x: Scalar) -> Scalar:
    if isinstance(x, arb):
        return abs(x)
    side = sign(definite(x))
    if isinstance(x, Dual) and not side:
        raise UndefinedError("|x| has no derivative at 0")
    return -x if side == -1 else x


def _gamma(x: Scalar) -> Scalar:
    if sign(definite(x)) != 1:
        raise UndefinedError("a factorial or Γ has a negative argument")
    if is_whole(x):
        at_most(whole(x), _MOST_FACTORIAL, "a factorial")
        return fmpq(factorial(whole(x) - 1))
    return _Smooth(arb.gamma, lambda t: _gamma(t) * _polygamma(0)(t), None)(x)


def _normal_density(x: Scalar) -> Scalar:
    return apply("exp", -x * x * HALF) * (2 * arb.pi()).rsqrt()


_FUNCTIONS: dict[str, Callable[[Scalar], Scalar]] = {
    "exp": _Smooth(arb.exp, lambda x: apply("exp", x), (NOUGHT, UNITY)),
    "log": _Smooth(arb.log, reciprocal, (UNITY, NOUGHT)),
    "sqrt": _sqrt,
    "abs": _abs,
    "expit": lambda x: reciprocal(1 + apply("exp", -x)),
    "logit": lambda x: apply("log", x * reciprocal(1 - x)),
    "sin": _Smooth(arb.sin, lambda x: apply("cos", x)),
    "cos": _Smooth(arb.cos, lambda x: -apply("sin", x), (NOUGHT, UNITY)),
    "tan": lambda x: apply("sin", x) * reciprocal(apply("cos", x)),
    "asin": _Smooth(arb.asin, lambda x: reciprocal(_sqrt(1 - x * x))),
    "acos": _Smooth(arb.acos, lambda x: -reciprocal(_sqrt(1 - x * x)), (UNITY, NOUGHT)),
    "atan": _Smooth(arb.atan, lambda x: reciprocal(1 + x * x)),
    "tanh": _Smooth(arb.tanh, lambda x: 1 - whole_power(apply("tanh", x), 2)),
    "atanh": _Smooth(arb.atanh, lambda x: reciprocal(1 - x * x)),
    "factorial": lambda x: _gamma(x + 1),
    "gamma": _gamma,
    "digamma": _polygamma(0),
    "trigamma": _polygamma(1),
    "Phi": _Smooth(lambda x: (-x / arb(2).sqrt()).erfc() / 2, _normal_density, (NOUGHT, HALF)),
}


def apply(function: str, x: Scalar) -> Scalar:
    return _FUNCTIONS[function](x)


def integrate(at: Callable[[Scalar], Scalar], degree: int, low: Scalar, high: Scalar) -> Scalar:
    """The integral of a polynomial, by a Newton–Cotes rule that is exact for its degree."""
    nodes = [fmpq(k, degree + 1) for k in range(degree + 1)]
    moments = fmpq_mat([[fmpq(1, k + 1)] for k in range(degree + 1)])
    weights = fmpq_mat([[t**k for t in nodes] for k in range(degree + 1)]).solve(moments).entries()
    width = high - low
    return width * sum(w * at(low + width * t) for w, t in zip(weights, nodes, strict=True))


def cubic_terms(inputs: int) -> Iterator[tuple[int, ...]]:
    """The powers in a cubic: each input alone, and all of them together."""
    yield (0,) * inputs
    for degree in (1, 2, 3):
        for k in range(inputs):
            yield tuple(degree * (j == k) for j in range(inputs))
    if inputs > 1:
        yield (1,) * inputs

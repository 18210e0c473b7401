"""Normal forms of exp, log, powers and the special functions.

Logarithms and roots are taken of absolute values, factor by factor, which needs no guess about
signs. An absolute value is removed only where the sign is known.
"""

from __future__ import annotations

from fractions import Fraction
from math import ceil, factorial, floor
from typing import TYPE_CHECKING

from flint import fmpz

from derive.algebra.field import TOO_LARGE, Scalar, UndefinedError
from derive.algebra.signs import NONNEGATIVE, NONPOSITIVE, NONZERO
from derive.core.errors import OutOfReachError
from derive.core.expr import ZERO, Builtin, Call, Const, Pow, Product, Sum, as_expr, as_number, call

if TYPE_CHECKING:
    from derive.algebra.normal import Algebra

MAX_ROOT = 12
MAX_SHIFT = 200
MAX_BITS_TO_FACTOR = 64


def apply_function(algebra: Algebra, function: Builtin, args: list[Scalar]) -> Scalar:
    u, one = args[0], algebra.field.one
    match function:
        case "exp":
            return exp(algebra, u)
        case "log":
            return log(algebra, u)
        case "sqrt":
            return root_power(algebra, u, Fraction(1, 2))
        case "abs":
            return root_power(algebra, u, Fraction(1))
        case "expit":
            return one / (exp(algebra, -u) + 1)
        case "logit":
            return log(algebra, u / (one - u))
        case "tanh":
            return one - one * 2 / (exp(algebra, u * 2) + 1)
        case "atanh":
            return log(algebra, (one + u) / (one - u)) / 2
        case "sin":
            return _sine(algebra, u)
        case "cos":
            return _sine(algebra, u + _pi(algebra) / 2)
        case "tan":
            return _sine(algebra, u) / _sine(algebra, u + _pi(algebra) / 2)
        case "acos":
            return _pi(algebra) / 2 - _odd(algebra, "asin", u)
        case "asin" | "atan":
            return _odd(algebra, function, u)
        case "Phi":
            if u.leads_negative:
                return one - algebra.atom(call("Phi", (-u).expr))
            return algebra.atom(call("Phi", u.expr)) if u else one / 2
        case "factorial":
            return _factorial(algebra, u)
        case "gamma":
            return _factorial(algebra, u - 1)
        case "binomial":
            return _binomial(algebra, u, args[1])
        case "digamma" | "trigamma":
            return _polygamma(algebra, function, u)
        case "delta":
            return delta(algebra, u - args[1])
    raise OutOfReachError(f"{function} is not a function of scalars")


def delta(algebra: Algebra, gap: Scalar) -> Scalar:
    """1 where `gap` is zero, and 0 elsewhere."""
    if gap.constant is not None:
        return algebra.field.number(gap.is_zero)
    expr = call("delta", (-gap if gap.leads_negative else gap).expr, ZERO)
    # For an indicator met before, the full search has failed already.
    met = algebra.field.has_atom(expr)
    if algebra.signs.of(gap, 0) <= NONZERO or (not met and algebra.signs.is_nonzero(gap)):
        return algebra.field.zero
    if not met:
        indicator = algebra.field.atom(expr)
        algebra.field.add_identity(indicator * indicator - indicator)
    return algebra.atom(expr)


def power(algebra: Algebra, base: Scalar, exponent: Scalar) -> Scalar:
    """Taken apart only if the exponent is known to be whole, or the base to be positive."""
    if exponent.integer is not None:
        return base**exponent.integer
    if exponent.constant is not None:
        return root_power(algebra, base, exponent.constant)
    if base.is_zero and algebra.signs.is_positive(exponent):
        return base
    if algebra.signs.is_positive(base):
        return exp(algebra, exponent * log(algebra, base))
    if not algebra.indices.is_whole(exponent):
        return algebra.atom(Pow(base.expr, exponent.expr))
    constant, factors = algebra.field.factors(base)
    result = exp(algebra, exponent * log(algebra, algebra.field.number(constant)))
    negative = [(-algebra.field.one, 1)] if constant < 0 else []
    for factor, times in factors + negative:
        if algebra.signs.is_positive(factor):
            result *= exp(algebra, exponent * times * log(algebra, factor))
            continue
        for powers, coefficient in (exponent * times).terms:
            whole = _whole_power(algebra, factor, algebra.field.monomial(powers))
            result *= whole ** int(coefficient)
    return result


def _whole_power(algebra: Algebra, base: Scalar, exponent: Scalar) -> Scalar:
    if exponent.is_one:
        return base
    expr = Pow(base.expr, exponent.expr)
    if base.constant == -1 and not algebra.field.has_atom(expr):
        algebra.field.add_identity(algebra.field.atom(expr) ** 2 - 1)
    return algebra.atom(expr)


def exp(algebra: Algebra, argument: Scalar) -> Scalar:
    field = algebra.field
    result = field.one
    for powers, coefficient in argument.terms:
        part = field.monomial(powers) / argument.denominator
        atom = part.as_atom
        if isinstance(atom, Call) and atom.function == "log":
            result *= root_power(algebra, algebra.scalar(atom.args[0]), coefficient)
        elif coefficient.denominator > MAX_ROOT or abs(coefficient.numerator) > MAX_SHIFT:
            alone = algebra.atom(call("exp", (part * abs(coefficient)).expr))
            result = result * alone if coefficient > 0 else result / alone
        else:
            result *= root_power(algebra, algebra.atom(call("exp", part.expr)), coefficient)
    return result


def log(algebra: Algebra, argument: Scalar) -> Scalar:
    """log|argument|."""
    if argument.is_zero:
        raise UndefinedError("a logarithm is taken of zero")
    root_power(algebra, argument, Fraction(1))  # so that exp can put the factors together again
    total = algebra.field.zero
    for factor, times in _prime_factors(argument):
        total += _log_of_factor(algebra, factor) * times
    return total


def _log_of_factor(algebra: Algebra, factor: Scalar) -> Scalar:
    match factor.as_atom:
        case Call("exp", (argument,)):
            return algebra.scalar(argument)
        case Call("abs", (argument,)):
            return log(algebra, algebra.scalar(argument))
        case Pow(base, exponent):
            return algebra.scalar(exponent) * log(algebra, algebra.scalar(base))
        case Product(body, index, low, high):
            return algebra.scalar(Sum(call("log", body), index, low, high))
    return algebra.atom(call("log", call("abs", factor.expr)))


def root_power(algebra: Algebra, base: Scalar, exponent: Fraction) -> Scalar:
    """|base| to a rational power."""
    if base.is_zero:
        return base ** (1 if exponent > 0 else -1)
    result = algebra.field.one
    for factor, times in _prime_factors(base):
        result *= _power_of_factor(algebra, factor, exponent * times)
    if exponent.denominator != 1:
        root_power(algebra, base, Fraction(1))  # for the identity below, as the root may be squared
    elif exponent == 1 and result not in (base, -base):
        # The sign of a product can be known when the signs of its factors are not.
        signs = algebra.signs.of(base)
        if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
            known = base if signs <= NONNEGATIVE else -base
            algebra.field.add_identity(result - known)
            return known
    return result


def _power_of_factor(algebra: Algebra, factor: Scalar, exponent: Fraction) -> Scalar:
    if exponent.denominator == 1:
        pairs, odd = divmod(exponent.numerator, 2)
        even = factor ** (2 * pairs)
        return even * _absolute(algebra, factor) if odd else even
    match factor.as_atom:
        case Call("abs", (inner,)):
            return root_power(algebra, algebra.scalar(inner), exponent)
        case Pow(Call("abs", (inner,)), degree) if (fraction := as_number(degree)) is not None:
            return root_power(algebra, algebra.scalar(inner), exponent * fraction)
    if exponent.denominator > MAX_ROOT:
        logarithm = _log_of_factor(algebra, factor) * abs(exponent)
        return algebra.atom(call("exp", logarithm.expr)) ** (1 if exponent > 0 else -1)
    expr = Pow(call("abs", factor.expr), as_expr(Fraction(1, exponent.denominator)))
    if not algebra.field.has_atom(expr):
        _add_root(algebra, expr, exponent.denominator, _absolute(algebra, factor))
    return algebra.atom(expr) ** exponent.numerator


def _absolute(algebra: Algebra, factor: Scalar) -> Scalar:
    signs = algebra.signs.of(factor)
    if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
        return factor if signs <= NONNEGATIVE else -factor
    expr = Call("abs", (factor.expr,))
    if not algebra.field.has_atom(expr):
        _add_root(algebra, expr, 2, factor * factor)
    return algebra.atom(expr)


def _add_root(algebra: Algebra, expr: Call | Pow, degree: int, value: Scalar) -> None:
    root = algebra.field.atom(expr)
    algebra.field.add_identity(root**degree - value)
    algebra.field.root_degree[root.atoms[0]] = degree


def settle_absolute_values(algebra: Algebra) -> None:
    """Remove the absolute values that were met before their signs were learnt."""
    for expr in list(algebra.field.exprs):
        if isinstance(expr, Call) and expr.function == "abs":
            known = root_power(algebra, algebra.scalar(expr.args[0]), Fraction(1))
            algebra.field.add_identity(algebra.field.atom(expr) - known)


def _prime_factors(value: Scalar) -> list[tuple[Scalar, int]]:
    """The factors of |value|, with its constant split into primes."""
    constant, factors = value.field.factors(value)
    primes = []
    for whole, side in ((abs(constant.numerator), 1), (constant.denominator, -1)):
        small = whole.bit_length() <= MAX_BITS_TO_FACTOR
        for prime, times in fmpz(whole).factor() if small else [(whole, 1)]:
            primes.append((value.field.number(int(prime)), side * int(times)))
    return primes + factors


def _pi(algebra: Algebra) -> Scalar:
    return algebra.atom(Const("pi"))


def _odd(algebra: Algebra, function: Builtin, u: Scalar) -> Scalar:
    if u.leads_negative:
        return -_odd(algebra, function, -u)
    if u.is_one:
        return _pi(algebra) / (2 if function == "asin" else 4)
    return algebra.atom(call(function, u.expr)) if u else u


def _sine(algebra: Algebra, angle: Scalar) -> Scalar:
    field, pi = algebra.field, _pi(algebra)
    terms = dict(angle.terms) if angle.is_polynomial else {}
    quarter_turns = floor(2 * terms.get(((pi.atoms[0], 1),), 0))
    rest = angle - pi * Fraction(quarter_turns, 2)
    flipped = rest.leads_negative
    rest = -rest if flipped else rest
    atom = rest.as_atom
    if rest.is_zero:
        sine, cosine = field.zero, field.one
    elif isinstance(atom, Call) and atom.function == "asin":
        sine = algebra.scalar(atom.args[0])
        cosine = root_power(algebra, field.one - sine * sine, Fraction(1, 2))
    else:
        pair = call("sin", rest.expr), call("cos", rest.expr)
        if not field.has_atom(pair[0]):
            field.add_identity(field.atom(pair[0]) ** 2 + field.atom(pair[1]) ** 2 - 1)
        sine, cosine = map(algebra.atom, pair)
    sine = -sine if flipped else sine
    return (sine, cosine, -sine, -cosine)[quarter_turns % 4]


def _steps(count: int) -> list[tuple[int, int]]:
    """The offsets passed on the way from 0 to `count`, each with its direction."""
    if abs(count) > MAX_SHIFT:
        raise OutOfReachError(TOO_LARGE)
    return [(k, 1) for k in range(count)] + [(k, -1) for k in range(count, 0)]


def _factorial(algebra: Algebra, u: Scalar) -> Scalar:
    shift = ceil(u.constant_term)
    start = u - shift
    if start.constant == Fraction(-1, 2):
        result = root_power(algebra, _pi(algebra), Fraction(1, 2))
    else:
        result = algebra.atom(call("factorial", start.expr)) if start else algebra.field.one
    for offset, direction in _steps(shift):
        result *= (start + offset + 1) ** direction
    return result


def _binomial(algebra: Algebra, total: Scalar, chosen: Scalar) -> Scalar:
    if chosen.integer is not None and chosen.integer >= 0:
        result = algebra.field.one
        for offset, _ in _steps(chosen.integer):
            result *= total - offset
        return result / factorial(chosen.integer)
    ways = _factorial(algebra, chosen) * _factorial(algebra, total - chosen)
    return _factorial(algebra, total) / ways


def _polygamma(algebra: Algebra, function: Builtin, u: Scalar) -> Scalar:
    shift = ceil(u.constant) - 1 if u.constant is not None else floor(u.constant_term)
    start = u - shift
    result = algebra.atom(call(function, start.expr))
    for offset, direction in _steps(shift):
        step = (start + offset) ** -1 if function == "digamma" else -((start + offset) ** -2)
        result += step * direction
    return result

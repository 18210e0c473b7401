"""Proposals for the lines that isolate one unknown in one equation."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy

from derive.methods.symbolic import Symbolic, factors_apart, multiplied_out

REARRANGE = "Rearrange."


@dataclass(frozen=True)
class Move:
    """The next line. One that `inverts` a function may have to be checked by putting it back."""

    left: Symbolic
    right: Symbolic
    reason: str = REARRANGE
    inverts: bool = False
    # What both sides of the line before are divided by.
    divisor: Symbolic | None = None


def isolating(
    value: Symbolic, unknown: Symbolic, admissible: Callable[[Symbolic], bool]
) -> list[Move] | None:
    """From `value = 0` to `unknown = …`, or None if there is no closed form within reach."""
    top = sympy.numer(sympy.together(value))
    parts = _by_unknown(top, unknown)
    if len(parts) > 2 and top.is_polynomial(unknown):
        factors = [f for f in sympy.Mul.make_args(sympy.factor(top)) if f.has(unknown)]
        roots = [f.as_base_exp()[0] for f in factors if f.free_symbols != {unknown}]
        parts = _by_unknown(roots[0], unknown) if len(roots) == 1 else parts
    if len(parts) == 2:
        return _two_terms(parts, unknown, admissible)
    lowest = min(parts, key=sympy.count_ops)
    parts = {part / lowest: coefficient for part, coefficient in parts.items()}
    if set(parts) == {unknown**2, unknown, 1}:
        return _quadratic(parts, unknown, admissible)
    return None


def _by_unknown(value: Symbolic, unknown: Symbolic) -> dict[Symbolic, Symbolic]:
    """The coefficient of each way in which the unknown appears."""
    parts: dict[Symbolic, Symbolic] = {}
    for term in multiplied_out(value, unknown):
        coefficient, part = factors_apart(term, unknown)
        parts[part] = parts.get(part, 0) + coefficient
    return {part: c for part, c in parts.items() if sympy.expand(c) != 0} or {sympy.S.One: 0}


def _two_terms(
    parts: dict[Symbolic, Symbolic], unknown: Symbolic, admissible: Callable[[Symbolic], bool]
) -> list[Move] | None:
    (first, a), (second, b) = parts.items()
    carrier = sympy.powsimp(first / second)
    if carrier.as_base_exp()[1].could_extract_minus_sign():
        carrier, a, b = sympy.powsimp(1 / carrier), b, a
    right = neat(-b / a)
    top, bottom = sympy.fraction(right)
    moves = [Move(sympy.Mul(bottom, carrier, evaluate=False) if bottom != 1 else carrier, top)]
    if bottom != 1:
        moves.append(Move(carrier, right, divisor=bottom))
    if carrier == unknown:
        return moves
    inner, power = carrier.as_base_exp()
    if isinstance(carrier, sympy.log):
        undone = Move(carrier.args[0], sympy.exp(right), "Take exponentials.", inverts=True)
    elif power.has(unknown) and not inner.has(unknown):
        undone = Move(
            power, sympy.expand_log(sympy.log(right) / sympy.log(inner)), "Take logs.", inverts=True
        )
    elif power != 1 and not power.has(unknown) and admissible(right ** (1 / power)):
        undone = Move(inner, right ** (1 / power), "Take the positive root.", inverts=True)
    else:
        return None
    rest = (
        [] if undone.left == unknown else isolating(undone.left - undone.right, unknown, admissible)
    )
    return None if rest is None else [*moves, undone, *(Move(m.left, m.right) for m in rest[-1:])]


def _quadratic(
    parts: dict[Symbolic, Symbolic], unknown: Symbolic, admissible: Callable[[Symbolic], bool]
) -> list[Move] | None:
    a, b, c = parts[unknown**2], parts[unknown], parts[sympy.S.One]
    if a.could_extract_minus_sign():
        a, b, c = -a, -b, -c
    centre = neat(-b / (2 * a))
    spread = sympy.sqrt(neat(centre**2 - c / a))
    roots = [root for root in (centre + spread, centre - spread) if admissible(root)]
    if len(roots) != 1:
        return None
    return [
        Move(a * unknown**2 + b * unknown + c, sympy.S.Zero),
        Move((unknown - centre) ** 2, neat(centre**2 - c / a), "Complete the square."),
        Move(unknown, roots[0], "Take the root that is in the parameter's range.", inverts=True),
    ]


def neat(value: Symbolic) -> Symbolic:
    """The shortest of a few equal forms."""
    factored = sympy.factor(value)
    top, bottom = sympy.fraction(factored)
    if top.could_extract_minus_sign() and bottom.is_Add:
        factored = sympy.expand_mul(-top) / -bottom if len(bottom.args) > 1 else factored
    forms = [sympy.powsimp(factored, combine="exp"), sympy.expand_mul(factored), value]
    return min(forms, key=lambda form: sympy.count_ops(form))

"""How a wrong printed figure may have come from the true one."""

import math
from decimal import Decimal
from fractions import Fraction


def diagnosis(printed: Decimal, true: Fraction) -> str:
    """The likely slip in words, or nothing if none explains the figure."""
    if not (printed and true):
        return ""
    place = int(printed.as_tuple().exponent)
    digits = "".join(map(str, printed.as_tuple().digits))

    def rounded_digits(shift: int) -> str:
        return str(round(abs(true) / Fraction(10) ** (place + shift)))

    right = rounded_digits(0)
    if (printed < 0) != (true < 0):
        return "the sign is wrong" if digits == right else ""
    shift = round(_log10(true) - _log10(Fraction(printed)))
    if shift and len(digits.rstrip("0")) > 1 and rounded_digits(shift) == digits:
        size = "small" if shift > 0 else "large"
        return f"the figure is too {size} by a factor of {10 ** abs(shift):,}"
    if digits == str(math.floor(abs(true) / Fraction(10) ** place)):
        return "the figure is cut off, not rounded"
    if len(digits) != len(right) or len(digits) < 3:
        return ""
    # A longer figure may have been copied and then cut short, so the last digit need not match.
    for count in {len(digits), max(4, len(digits) - 1)}:
        wrong = [k for k in range(min(count, len(digits))) if digits[k] != right[k]]
        if len(wrong) == 2 and wrong[1] == wrong[0] + 1:
            first, second = wrong
            if (digits[first], digits[second]) == (right[second], right[first]):
                return f"the digits {right[first]} and {right[second]} look transposed"
    if sum(a != b for a, b in zip(digits, right, strict=True)) == 1:
        return "one digit differs"
    return ""


def _log10(value: Fraction) -> float:
    return math.log10(abs(value.numerator)) - math.log10(value.denominator)

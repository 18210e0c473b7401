"""Links between printed numbers, and formulas into which the document's numbers are put."""

import re
from decimal import Decimal

from derive.contexts.reading import read_formula
from derive.core.budget import Budget
from derive.core.claim import Claim, Counterexample
from derive.core.context import Context
from derive.core.errors import DeriveError, OutOfReachError
from derive.core.expr import Apply, Div, Expr, Neg, Num, Relation, Sym
from derive.core.tree import bound_indices, free_symbols, map_children
from derive.notes.findings import Ruling
from derive.notes.spelling import is_number
from derive.notes.weighing import Attempt
from derive.prove.rounded import compare_rounded
from derive.prove.verdicts import judge

_SECONDS = 1.0
_INTERVAL = re.compile(r"(?:\\left)?[(\[]([^,]+),([^,]+?)(?:\\right)?[)\]]")


def worked(relation: Relation, read_as: Relation | None = None) -> Ruling:
    """The ruling on an equation between numbers, each right to the digits printed."""
    verdict = judge(Claim((relation,), Context()), budget=Budget(_SECONDS))
    if verdict.outcome == "refuted" and verdict.scope != "rounded":
        rounded = judge(
            Claim((_as_rounded(relation),), Context()), budget=Budget(_SECONDS), repair=False
        )
        verdict = verdict if rounded.outcome == "refuted" else rounded
    if (
        verdict.scope == "rounded"
        and verdict.outcome != "refuted"
        and (true := _transposed(relation))
    ):
        reason = f"it comes to {true}, so two digits have changed places"
        return _refuted(relation, read_as or relation, reason)
    return Ruling(
        "claim",
        verdict.outcome,
        verdict.reason,
        read_as or relation,
        verdict.scope == "rounded",
        counterexample=verdict.counterexample,
        repair=verdict.repair if read_as is None else None,
    )


def _as_rounded(relation: Relation) -> Relation:
    """A result of 3089 or 23% may be rounded, though it has no decimal point."""

    def printed(figure: Expr, least: int = 10) -> Expr:
        match figure:
            case Num(value, "") if value >= least:
                return Num(value, str(value))
            case Neg(arg):
                return Neg(printed(arg))
            case Div(top, Num(value) as bottom) if value == 100:
                return Div(printed(top, 1), bottom)
        return figure

    return Relation(relation.left, "=", printed(relation.right))


def interval_ends(left: str, right: str) -> list[str]:
    """The two equations in a ± b = (low, high) or in a ± b = c ± d, or none."""
    if left.count("\\pm") == 1 == right.count("\\pm"):
        pairs = zip(left.split("\\pm"), right.split("\\pm"), strict=True)
        parts = [(a, b) for a, b in pairs if is_number(a) and is_number(b)]
        return [f"{a} = {b}" for a, b in parts] if len(parts) == 2 else []
    centre, _, margin = left.partition("\\pm")
    ends = _INTERVAL.fullmatch(right)
    if not ends or not all(map(is_number, (centre, margin, *ends.groups()))):
        return []
    return [
        f"{centre} {sign} {margin} = {end}" for sign, end in zip("-+", ends.groups(), strict=True)
    ]


def between(first: Relation, second: Relation | None) -> Ruling | None:
    """In a = b = c, coarse figures excuse nothing in b if a = c is right and b fits neither."""
    if second is None or not worked(second).rounded or worked(second).verdict == "proved":
        return None
    if (
        not worked(first).rounded
        or worked(Relation(first.left, "=", second.right)).verdict != "proved"
    ):
        return None
    return _refuted(
        first, first, "it agrees with neither what comes before it nor what comes after"
    )


def _refuted(relation: Relation, read_as: Relation, reason: str) -> Ruling:
    found = compare_rounded(relation, Context())
    return Ruling(
        "claim", "refuted", reason, read_as, True, (), Counterexample((), found.left, found.right)
    )


def _transposed(relation: Relation) -> str:
    """The true figure, if the printed one is that with two neighbouring digits swapped."""
    figure = relation.right.arg if isinstance(relation.right, Neg) else relation.right
    if not isinstance(figure, Num) or not re.fullmatch(r"\d+\.\d+", figure.printed):
        return ""
    value = abs(Decimal(compare_rounded(relation, Context()).left))
    true = f"{value:.{len(figure.printed.partition('.')[2])}f}"
    printed, digits = figure.printed.replace(".", ""), true.replace(".", "")
    swaps = {
        digits[:k] + digits[k + 1] + digits[k] + digits[k + 2 :] for k in range(len(digits) - 1)
    }
    return true if printed in swaps - {digits} else ""


def with_values(attempt: Attempt, values: dict[str, str]) -> Relation | None:
    """The link with the numbers that the document has given, or None if it uses none of them."""
    if not attempt.claim or not values:
        return None
    context, relation = attempt.claim.context, attempt.claim.links[0]
    known: dict[Expr, Expr] = {}
    for subject, number in values.items():
        try:
            known[read_formula(subject, context=context)[0]] = read_formula(
                number, context=Context()
            )[0]
        except (DeriveError, OutOfReachError):
            continue

    def filled(expr: Expr) -> Expr:
        if expr in known:
            return known[expr]
        if bound_indices(expr):
            return expr
        if isinstance(expr, Sym | Apply):
            meaning = context.meaning(expr)
            inner = expr if meaning is None else filled(meaning)
            return expr if free_symbols(inner) else inner
        return map_children(expr, filled)

    new = Relation(filled(relation.left), "=", filled(relation.right))
    return new if new != relation else None


def is_arithmetic(relation: Relation) -> bool:
    return not (free_symbols(relation.left) or free_symbols(relation.right))

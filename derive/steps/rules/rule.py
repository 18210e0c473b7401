"""What a rule is. A rule only proposes the next line; the builder has the checker prove it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, Protocol, Self, TypeAlias

from derive.algebra.equivalence import equivalent
from derive.algebra.tidy import worked_out
from derive.core.context import Context
from derive.core.expr import Add, Call, Comparison, Div, Expr, Mul, Neg, Ranged, Relation, as_expr
from derive.core.tree import children
from derive.core.wording import with_and
from derive.notation.printer import latex, pretty
from derive.notation.reader import read_expression
from derive.steps.record import Detail
from derive.steps.terms import Change, everywhere, spelling, spliced

Formula: TypeAlias = str | Expr | int
Rewrite: TypeAlias = Callable[[Expr, Context], Expr]
# A reason may be worded from the formula before the step, the formula after it, and the context.
Reason: TypeAlias = str | Callable[[Expr, Expr, Context], str]
_LONGEST_QUOTE = 56


class Known(Protocol):
    """An earlier line. It is `supposed` if it rests on a supposition or on a cited theorem."""

    @property
    def relation(self) -> Relation: ...
    @property
    def supposed(self) -> bool: ...


def formula(given: Formula, context: Context) -> Expr:
    return read_expression(given, context) if isinstance(given, str) else as_expr(given)


# A rule asks the algebra once for its line, and again for its reason.
remembered_value = lru_cache(maxsize=256)(worked_out)
remembered_equivalence = lru_cache(maxsize=2048)(equivalent)


def quotable(items: Iterable[Expr | Relation]) -> bool:
    """Whether these are few and short enough to quote in a reason."""
    return 0 < sum(len(pretty(item)) for item in set(items)) <= _LONGEST_QUOTE


def listed(items: Iterable[Expr | Relation]) -> str:
    """Formulas as prose, each once: "$a$, $b$ and $c$"."""
    return with_and(dict.fromkeys(f"${latex(item)}$" for item in items))


@dataclass(frozen=True, kw_only=True)
class _Worded:
    reason: Reason
    detail: Detail = "normal"
    premises: tuple[Known, ...] = ()

    def because(self, reason: str) -> Self:
        """The same rule with a reason of the author's."""
        return replace(self, reason=reason)

    def fine(self) -> Self:
        """Shown only in full detail; otherwise folded into the next line."""
        return replace(self, detail="full")

    def key(self) -> Self:
        """Shown even in brief."""
        return replace(self, detail="brief")

    def using(self, *lines: Known) -> Self:
        """Lets the checker use these earlier lines."""
        return replace(self, premises=self.premises + lines)

    def worded(self, before: Expr, after: Expr, context: Context) -> str:
        return self.reason if isinstance(self.reason, str) else self.reason(before, after, context)


@dataclass(frozen=True)
class Rule(_Worded):
    """Rewrites a formula, or each side of an equation. It gives back what it cannot change.

    The methods that choose a part read from the inside out: `expand().inside().term(1)` expands
    the inside of the second term.
    """

    rewrite: Rewrite
    side: Literal["both", "left", "right"] = "both"
    # How the formula compares with what it is rewritten to.
    comparison: Comparison = "="

    def transform(self, line: Relation, context: Context) -> Relation:
        left = line.left if self.side == "right" else self.rewrite(line.left, context)
        right = line.right if self.side == "left" else self.rewrite(line.right, context)
        return Relation(left, line.comparison, right)

    def left(self) -> Self:
        return replace(self, side="left")

    def right(self) -> Self:
        return replace(self, side="right")

    def at(self, part: Formula | type[Expr] | Callable[[Expr], bool]) -> Self:
        """On each outermost part that is this formula, of this class, or passes this test."""

        def rewrite(expr: Expr, context: Context) -> Expr:
            wanted = formula(part, context) if isinstance(part, str | int) else part

            def visit(node: Expr) -> Expr:
                if isinstance(wanted, type):
                    found = isinstance(node, wanted)
                else:
                    found = (
                        spelling(node) == spelling(wanted)
                        if isinstance(wanted, Expr)
                        else wanted(node)
                    )
                return self.rewrite(node, context) if found else spliced(node, visit)

            return visit(expr)

        return replace(self, rewrite=rewrite)

    def term(self, position: int) -> Self:
        """On one term of a sum, counted from 0; −1 is the last."""
        return self._child(Add, position)

    def factor(self, position: int) -> Self:
        return self._child(Mul, position)

    def top(self) -> Self:
        return self._child(Div, 0)

    def bottom(self) -> Self:
        return self._child(Div, 1)

    def inside(self) -> Self:
        """On what each outermost Σ, Π, E, Var or other function is applied to."""

        def rewrite(expr: Expr, context: Context) -> Expr:
            if isinstance(expr, Call):
                return spliced(expr, lambda arg: self.rewrite(arg, context))
            if isinstance(expr, Ranged):
                return replace(expr, body=self.rewrite(expr.body, context))
            return spliced(expr, lambda child: rewrite(child, context))

        return replace(self, rewrite=rewrite)

    def _child(self, kind: type[Expr], position: int) -> Self:
        def rewrite(expr: Expr, context: Context) -> Expr:
            if isinstance(expr, Neg):
                return Neg(rewrite(expr.arg, context))
            if not isinstance(expr, kind):
                raise TypeError(f"a part of a {kind.__name__} was chosen in {expr}")
            parts = list(children(expr))
            parts[position] = self.rewrite(parts[position], context)
            changed = iter(parts)
            return spliced(expr, lambda _: next(changed))

        return replace(self, rewrite=rewrite)


@dataclass(frozen=True)
class EquationRule(_Worded):
    """Turns an equation or an inequality into one that follows from it."""

    transform: Callable[[Relation, Context], Relation]


AnyRule: TypeAlias = Rule | EquationRule
Rules: TypeAlias = "AnyRule | Iterable[Rules]"


def flattened(rules: Rules) -> Iterator[AnyRule]:
    if isinstance(rules, Rule | EquationRule):
        yield rules
    else:
        for rule in rules:
            yield from flattened(rule)


def on_each_part(change: Change, reason: Reason) -> Rule:
    """The rule that applies `change` to each part of a formula, innermost first."""
    return Rule(lambda expr, _: everywhere(expr, change), reason=reason)


def leading_to(line: Expr, reason: str) -> Rule:
    """A step to a line that has been computed already."""
    return Rule(lambda *_: line, reason=reason)


def together(*rules: Rule, reason: str = "") -> Rule:
    """Several rules as one step. By default its reason is theirs, of those that did something."""

    def rewrite(expr: Expr, context: Context) -> Expr:
        for rule in rules:
            expr = rule.rewrite(expr, context)
        return expr

    def reasons(expr: Expr, _: Expr, context: Context) -> str:
        found = []
        for rule in rules:
            before, expr = expr, rule.rewrite(expr, context)
            if expr != before:
                found.append(rule.worded(before, expr, context))
        return " ".join(dict.fromkeys(found))

    premises = tuple(line for rule in rules for line in rule.premises)
    return Rule(rewrite, reason=reason or reasons, premises=premises)


def at_once(*rules: AnyRule, reason: str) -> EquationRule:
    """Like `together`, where some of the rules act on a whole equation."""

    def transform(line: Relation, context: Context) -> Relation:
        for rule in rules:
            line = rule.transform(line, context)
        return line

    premises = tuple(line for rule in rules for line in rule.premises)
    return EquationRule(transform, reason=reason, premises=premises)

"""A planned way from a formula to its value. Planning proves nothing; writing it out does."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from derive.algebra.equivalence import equivalent
from derive.algebra.tidy.spelling import length
from derive.core.budget import Budget
from derive.core.context import Context
from derive.core.errors import OutOfReachError, ShapeError
from derive.core.expr import Expr, Relation
from derive.steps.record import Detail
from derive.steps.rules import Rule
from derive.steps.rules.rule import leading_to
from derive.steps.terms import spelling
from derive.steps.working import Chain, Working

# A line longer than this teaches nothing, unless the formula that was typed is long itself.
_LONGEST_LINE = 75
_MOST_LINES = 24


@dataclass(frozen=True)
class Move:
    after: Expr
    reason: str
    detail: Detail = "normal"


@dataclass
class Route:
    """`lemmas` are the side results that its moves use. All of one page share the list."""

    start: Expr
    context: Context
    budget: Budget
    lemmas: list["Route"] = field(default_factory=list)
    depth: int = 0
    moves: list[Move] = field(default_factory=list)

    @property
    def now(self) -> Expr:
        return self.moves[-1].after if self.moves else self.start

    @property
    def lines(self) -> Iterator[Expr]:
        yield self.start
        yield from (move.after for move in self.moves)

    def aside(self, start: Expr) -> "Route":
        return replace(self, start=start, depth=self.depth + 1, moves=[])

    def take(self, *rules: Rule) -> bool:
        """Takes the first rule that leads to a new line that is true and can be read."""
        return any(map(self._takes, rules))

    def take_each(self, *rules: Rule) -> None:
        for rule in rules:
            self._takes(rule)

    def _takes(self, rule: Rule) -> bool:
        if self.budget.left < 0 or len(self.moves) >= _MOST_LINES:
            return False
        before = self.now
        with suppress(OutOfReachError, ShapeError):
            after = rule.rewrite(before, self.context)
            if (
                length(after) <= max(_LONGEST_LINE, 2 * length(self.start))
                and spelling(after) not in map(spelling, self.lines)
                and equivalent(before, after, self.context)
            ):
                reason = rule.worded(before, after, self.context)
                self.moves.append(Move(after, reason, rule.detail))
                return True
        return False

    def end_at(self, value: Expr, reason: str) -> None:
        """The last move. One that only respells the line above takes that line's place."""
        if spelling(value) != spelling(self.now):
            self.moves.append(Move(value, reason))
        elif self.moves:
            self.moves[-1] = replace(self.moves[-1], after=value, detail="normal")

    @property
    def relation(self) -> Relation:
        return Relation(self.start, "=", self.now)

    def written(self, work: Working) -> Chain:
        """Has each move proved. One that the checker cannot follow is merged with the next."""
        chain, skipped = work.chain(self.start), ""
        for move in self.moves:
            rule = leading_to(move.after, skipped + move.reason)
            with work.tentatively() as trial:
                chain = chain.apply(replace(rule, detail=move.detail))
            skipped = f"{skipped}{move.reason} " if trial.failed else ""
        return chain

"""Lines in progress: chains and equations, to which rules are applied."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from derive.core.expr import Expr, Relation, terms
from derive.notation.printer import latex
from derive.steps.checking import StepError
from derive.steps.record import (
    Detail,
    Expansion,
    Statement,
    Step,
    chained,
)
from derive.steps.rules.calculus import taylor_polynomial
from derive.steps.rules.rule import Formula, Known, Rule, Rules, flattened, listed
from derive.steps.terms import tidy, total, zero_like

if TYPE_CHECKING:
    from derive.steps.working import Working


@dataclass(frozen=True)
class Stated:
    """A line that is cited or part of the model. If it is a relation, later steps may use it."""

    statement: Statement
    supposed: bool = True

    @property
    def relation(self) -> Relation:
        if not isinstance(self.statement, Relation):
            raise StepError("Only an equation or an inequality can be the premise of a proof.")
        return self.statement


@dataclass(frozen=True)
class Line:
    """What has been shown so far by a chain or an equation. Later rules take it as a premise."""

    work: Working
    relation: Relation
    supposed: bool = False
    approximate: bool = False

    @property
    def statement(self) -> Relation:
        return self.relation

    @property
    def left(self) -> Expr:
        return self.relation.left

    @property
    def right(self) -> Expr:
        return self.relation.right

    def result(self, name: str, remark: str = "") -> Self:
        self.work.result(name, self, remark)
        return self


@dataclass(frozen=True)
class Chain(Line):
    """`left = … = right`. Each rule rewrites the right side, or is skipped if it cannot."""

    def apply(self, *rules: Rules) -> Chain:
        chain = self
        for rule in flattened(rules):
            if not isinstance(rule, Rule):
                raise StepError("This rule needs an equation: call `.equation()` on the chain.")
            chain = chain._applied(rule)
        return chain

    def neglect(self, *positions: int, reason: str) -> Chain:
        """Goes on without these terms of the right side, counted from 0."""
        parts = terms(self.right)
        chosen = {position % len(parts) for position in positions}
        dropped = total(part for k, part in enumerate(parts) if k in chosen)
        kept = total(part for k, part in enumerate(parts) if k not in chosen)
        return self._approximated(kept, dropped, f"Neglect ${latex(dropped)}$. {reason}")

    def taylor(self, about: Mapping[Formula, Formula], order: int = 1) -> Chain:
        """Goes on with the Taylor polynomial in each variable about its centre."""
        read = self.work.read
        expansion = Expansion(tuple(map(read, about)), tuple(map(read, about.values())), order)
        kept = taylor_polynomial(self.right, expansion, self.work.context)
        distances = [
            tidy(a - b) for a, b in zip(expansion.variables, expansion.centres, strict=True)
        ]
        reason = f"Taylor expansion, without the terms above order {order} in {listed(distances)}."
        return self._approximated(kept, expansion, reason)

    def equation(self) -> Equation:
        """The two ends of the chain, as an equation to work on."""
        return Equation(self.work, self.relation, self.supposed, self.approximate)

    def set_to_zero(self, reason: str) -> Equation:
        """Supposes that the end of the chain is zero, as a derivative is at an optimum."""
        return self.work.suppose(Relation(self.right, "=", zero_like(self.right)), reason)

    def _approximated(self, kept: Expr, dropped: Expr | Expansion, reason: str) -> Chain:
        step = self._next_step(Relation(self.right, "=", kept), reason, "brief")
        self.work.prove(replace(step, status="approximation", dropped=dropped), ())
        return Chain(self.work, Relation(self.left, "=", kept), supposed=True, approximate=True)

    def _applied(self, rule: Rule) -> Chain:
        before, context = self.right, self.work.context
        after = rule.rewrite(before, context)
        if after == before:
            return self
        link = Relation(before, rule.comparison, after)
        step = self._next_step(link, rule.worded(before, after, context), rule.detail)
        supposed = self.work.prove(step, rule.premises) or self.supposed
        whole = Relation(self.left, chained(self.relation.comparison, rule.comparison), after)
        return Chain(self.work, whole, supposed, any_approximate(self, *rule.premises))

    def _next_step(self, link: Relation, reason: str, detail: Detail) -> Step:
        above = self.work.last_step
        continues = (
            self.left is not self.right
            and above is not None
            and isinstance(above.statement, Relation)
            and above.statement.right is self.right
        )
        return Step(link, reason, "proved", self.work.context, detail, continues)


def any_approximate(*lines: Known) -> bool:
    return any(isinstance(line, Line) and line.approximate for line in lines)


@dataclass(frozen=True)
class Equation(Line):
    """An equation or inequality. Each next one is proved from it and from the rule's premises."""

    def apply(self, *rules: Rules) -> Equation:
        line, work = self, self.work
        for rule in flattened(rules):
            before = line.relation
            after = rule.transform(before, work.context)
            if after == before:
                continue
            reason = rule.worded(before.left - before.right, after.left - after.right, work.context)
            follows = work.last_step is not None and work.last_step.statement is before
            step = Step(after, reason, "proved", work.context, rule.detail, follows=follows)
            supposed = work.prove(step, (line, *rule.premises))
            line = Equation(work, after, supposed, any_approximate(line, *rule.premises))
        return line

    def chain(self) -> Chain:
        """Goes on from the right side, as `left = right = …`."""
        return Chain(self.work, self.relation, self.supposed, self.approximate)

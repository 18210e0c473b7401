"""Several things done to an equation, shown as one step."""

from derive.core.context import Context
from derive.core.expr import Relation
from derive.steps.rules.rule import AnyRule, EquationRule


def at_once(*rules: AnyRule, reason: str) -> EquationRule:
    """Like `together`, where some of the rules act on a whole equation."""

    def transform(line: Relation, context: Context) -> Relation:
        for rule in rules:
            line = rule.transform(line, context)
        return line

    premises = tuple(line for rule in rules for line in rule.premises)
    return EquationRule(transform, reason=reason, premises=premises)

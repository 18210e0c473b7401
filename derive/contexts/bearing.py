"""Whether what the author defines or assumes reaches the claim, as the author must expect."""

from collections.abc import Sequence
from dataclasses import replace

from derive.algebra.equivalence import equivalent
from derive.contexts.building import reached, sides
from derive.contexts.randomness import formulas_of
from derive.core.context import Autoregression, Context, variables_of
from derive.core.errors import NotationError
from derive.core.expr import Apply, Expr, Name, Sym
from derive.notation.glossary import names_in
from derive.notation.printer import pretty

_LIKELIHOOD = Name("ell")


def require_definitions_to_apply(
    formulas: Sequence[Expr], context: Context, start: Context, heads: Sequence[Sym | Apply]
) -> None:
    """Whoever defines b₀ expects the residuals to follow; so with xₜ and γₖ, or pᵢ and ℓ."""
    written = set().union(*map(names_in, formulas))
    used = {use.name for use in reached(formulas, context)}
    defined = {head.name for head in heads}
    for head in (head for head in heads if isinstance(head, Sym)):
        standard = replace(head, name=dict(start.aliases).get(head.name, head.name))
        is_meant = head.name not in used or (head.name.base == "b" and standard.name not in written)
        if standard.name in used - defined and is_meant and not equivalent(head, standard, context):
            raise NotationError(
                f"{pretty(head)} is another spelling of {pretty(standard)}, on which this formula "
                f"depends. Define {pretty(standard)} itself, or choose another letter."
            )
        for follower in (_followers(standard.name, start) & used) - defined:
            old = start.meaning(standard)
            if old is None or not equivalent(head, old, context):
                raise NotationError(
                    f"{pretty(Sym(follower))} does not change with {pretty(head)} in the context "
                    f"'{start.name}'. Define it too, or write it out."
                )


def _followers(name: Name, context: Context) -> set[Name]:
    """The names that depend on `name` in a book, though not by their definitions here."""
    series = (law for law in context.laws if isinstance(law, Autoregression))
    found = {law.autocovariance for law in series if name in variables_of(law)}
    if context.name == "logistic" and name in (Name("p"), Name("eta")):
        found |= {Name("p"), _LIKELIHOOD}
    return found


def without_bearing(
    formulas: Sequence[Expr], context: Context, start: Context, heads: Sequence[Sym | Apply]
) -> list[str]:
    """A reading for each definition and assumption that shares no name with the claim."""
    facts = [fact for fact in context.facts if fact not in start.facts]
    groups = [[*map(Sym, variables_of(law)), *formulas_of(law)] for law in context.laws]
    groups += [list(sides(fact)) for fact in context.facts]
    linked = [{use.name for use in reached(group, context)} for group in groups]
    used = {use.name for use in reached(formulas, context)}
    while more := set().union(*(names for names in linked if names & used)) - used:
        used |= more
    idle = [pretty(head) for head in heads if head.name not in used]
    for fact in facts:
        if used.isdisjoint(use.name for use in reached(sides(fact), context)):
            idle.append(pretty(fact.relation))
    return [f"nothing in the formula depends on {text}" for text in idle]

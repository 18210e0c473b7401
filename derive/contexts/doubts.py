"""Names that were read as free, though the author probably meant something by them.

A claim that is proved with such a name free is true whatever it means. A counterexample shows
nothing, so the verdict should be undecided.
"""

from derive.contexts.building import reached, sides
from derive.contexts.randomness import formulas_of, law_of
from derive.core.claim import Claim
from derive.core.context import Context
from derive.core.expr import Apply, Expr, N, Name, Sum, Sym
from derive.core.tree import bound_indices, walk
from derive.notation.glossary import Glossary, form_of
from derive.notation.printer import pretty
from derive.notation.symbols import PARENTHESISED
from derive.notation.vocabulary import GREEK

_DESIGN = {Name("X"), Name("y"), Name("beta"), Name("x", "0")}
# Letters that books use for something definite in each model, without agreeing on what.
_CUSTOMARY = {
    "general": "e",
    "sample": "t F R T e h beta",
    "simple": "p k t T X H M P alpha mu rho S u",
    "multiple": "k t M P r mu S",
    "logistic": "D H W X mu e r G",
    "ar1": "mu r alpha",
    "ar2": "mu r alpha",
    "ar": "mu r alpha Gamma R",
}


def unexplained(claim: Claim) -> tuple[Sym | Apply, ...]:
    context = claim.context
    glossary = Glossary(context)
    formulas = [side for link in claim.links for side in (link.left, link.right)]
    nodes = [node for side in formulas for node in walk(side)]
    counting = {index for node in nodes for index in bound_indices(node)}
    counting |= {each.index for each in context.ranges}
    stated = [side for fact in context.facts for side in sides(fact)]
    stated += [formula for law in context.laws for formula in formulas_of(law)]
    constrained = {use.name for use in reached(stated, Context()) if not glossary.knows(use.name)}
    uses = [use for use in reached(formulas, context) if context.meaning(use) is None]
    names = {use.name for use in uses}
    misplaced = _misplaced(formulas, nodes, glossary, names) if context.name != "general" else set()
    return tuple(
        use
        for use in uses
        if use not in counting and use.name not in constrained
        if use in misplaced or _is_doubtful(use, glossary, names)
    )


def _misplaced(
    formulas: list[Expr], nodes: list[Expr], glossary: Glossary, reached_names: set[Name]
) -> set[Expr]:
    """A name alone on one side is being defined; in Σ to m, beside x̄, m is the author's n."""
    alone = [side for side in formulas if nodes.count(side) == 1]
    other_size = N.name in reached_names and N not in nodes
    limits = [node.high for node in nodes if isinstance(node, Sum) and other_size]
    return {s for s in alone + limits if isinstance(s, Sym) and not glossary.has(*form_of(s))}


def hint(names: tuple[Sym | Apply, ...], context: Context) -> str:
    printed = [pretty(name) for name in names]
    where = "here" if context.name in ("", "general") else f"in the context '{context.name}'"
    verb, pronoun = ("have", "them") if len(names) > 1 else ("has", "it")
    return f"{', '.join(printed)} {verb} no meaning {where}; define {pronoun} with `let`"


def _is_doubtful(use: Sym | Apply, glossary: Glossary, others: set[Name]) -> bool:
    name, context = use.name, glossary.context
    if isinstance(use, Apply):
        return name not in (Name("f"), Name("g"))
    # The shapes of free matrices are remembered as declarations, which explain nothing.
    is_design = name in _DESIGN and context.name != "simple"
    if glossary.has(*form_of(use)) and (is_design or not use.shape):
        return False
    if name.accent:
        # An arbitrary estimator, beside what it estimates.
        is_arbitrary = law_of(name, context) and Name(name.base, name.label) in others
        return not (is_arbitrary and context.name == "general")
    if (len(name.base) > 1 and name.base not in GREEK) or name.base == "ell":
        return True
    if name.label == PARENTHESISED or (name.label and not name.label.isdigit()):
        return True
    if law_of(name, context) and name.base.isupper():
        is_typical = name.base in "XY" and not others.isdisjoint(glossary.names - {N.name})
        return context.name != "general" and (context.name != "sample" or is_typical)
    if not name.label and not use.indices and name.base in _CUSTOMARY.get(context.name, "").split():
        return context.name != "general" or not (use.shape or law_of(name, context))
    # Another form of a name of the model: β or β_j where there are β₀ and β₁, or y with no index.
    is_column = use.shape and glossary.shapes.get((name, 1), True) is None
    return not is_column and any(known.base == name.base for known in _of_the_model(glossary))


def _of_the_model(glossary: Glossary) -> set[Name]:
    bases = ("x", "y", "beta", "epsilon", "e", "phi", "gamma", "rho", "sigma", "mu", "s", "S", "r")
    has_model = glossary.context.laws and glossary.context.name != "general"
    return {name for name in glossary.names if name.base in bases and has_model}

"""Names that were read as free, though the author probably meant something by them.

A claim that is proved with such a name free is true whatever it means. A counterexample shows
nothing, so the verdict should be undecided.
"""

from collections.abc import Iterator

from derive.contexts.building import reached, sides
from derive.contexts.randomness import formulas_of, law_of
from derive.core.claim import Claim
from derive.core.context import Context, IndependentRows
from derive.core.expr import Apply, Expr, Filled, Mul, N, Name, Sum, Sym
from derive.core.tree import bound_indices, walk
from derive.notation.glossary import Glossary, form_of, names_in
from derive.notation.printer import pretty
from derive.notation.symbols import PARENTHESISED
from derive.notation.vocabulary import GREEK

_DESIGN = {Name("X"), Name("y"), Name("beta"), Name("x", "0")}
_PROPORTIONS = ("p", "pi")
# Letters that books use for something definite in each model, without agreeing on what.
_CUSTOMARY = {
    "general": "e",
    "sample": "t F R T e h beta m N B L",
    "simple": "p k t T X H M P alpha mu rho S u",
    "multiple": "k t M P r mu S",
    "logistic": "D H W X mu e r G",
    "ar1": "mu r alpha B L",
    "ar2": "mu r alpha B L",
    "ar": "mu r alpha Gamma R B L",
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
    constrained |= set(_ridge_constants(nodes))
    uses = [use for use in reached(formulas, context) if context.meaning(use) is None]
    names = {use.name for use in uses}
    misplaced = _misplaced(formulas, nodes, glossary, names) if context.name != "general" else set()
    lost = _of_redefined_columns(context)
    return tuple(
        use
        for use in uses
        if use.name in lost or (use not in counting and use.name not in constrained)
        if use.name in lost or use in misplaced or _is_doubtful(use, glossary, names)
    )


def _ridge_constants(nodes: list[Expr]) -> Iterator[Name]:
    """The k of X′X + kI is any number, and not the count of predictors."""
    for node in nodes:
        match node:
            case Mul((Sym(Name("k") as name, ()), Filled("identity"))):
                yield name


def _of_redefined_columns(context: Context) -> set[Name]:
    """Once yᵢ is defined, μ_y and σ_y are no longer its moments."""
    moments: list[Expr] = []
    for law in context.laws:
        if isinstance(law, IndependentRows) and law.index and len(law.columns) > 1:
            for place, column in enumerate(law.columns):
                if body := context.meaning(Sym(column, (law.index,))):
                    own = [law.means[place], *(m for powers, m in law.central if powers[place])]
                    moments += [m for m in own if names_in(m).isdisjoint(names_in(body))]
    return set().union(*map(names_in, moments))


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
        return not (is_arbitrary and context.name == "general") or name.base in _PROPORTIONS
    if name == Name("Delta") or _is_quantile(use):
        return True
    if (len(name.base) > 1 and name.base not in GREEK) or name.base == "ell":
        return True
    if name.label == PARENTHESISED or (name.label and not name.label.isdigit()):
        return True
    if law_of(name, context) and (name.base.isupper() or glossary.series):
        is_typical = name.base in "XY" and not others.isdisjoint(glossary.names - {N.name})
        return context.name != "general" and (context.name != "sample" or is_typical)
    if not name.label and not use.indices and name.base in _CUSTOMARY.get(context.name, "").split():
        return context.name != "general" or not (use.shape or law_of(name, context))
    # Another form of a name of the model: β or β_j where there are β₀ and β₁, or y with no index.
    is_column = use.shape and glossary.shapes.get((name, 1), True) is None
    return not is_column and any(known.base == name.base for known in _of_the_model(glossary))


def _is_quantile(use: Sym) -> bool:
    """The subscript of tₙ₋₂ or z_{α/2} is no index."""
    counts = {N.name, Name("alpha")}
    return use.name.base in ("t", "z", "F", "chi") and any(
        at != N and names_in(at) & counts and Name("i") not in names_in(at) for at in use.indices
    )


def _of_the_model(glossary: Glossary) -> set[Name]:
    bases = ("x", "y", "beta", "epsilon", "e", "phi", "gamma", "rho", "sigma", "mu", "s", "S", "r")
    has_model = glossary.context.laws and glossary.context.name != "general"
    return {name for name in glossary.names if name.base in bases and has_model}

"""Which free names under E, Var and Cov are random, and which are constants."""

from collections.abc import Sequence
from itertools import combinations

from derive.contexts.building import reached, sides, with_laws
from derive.core.context import (
    Autoregression,
    Context,
    Fact,
    IndependentRows,
    JointLaw,
    Law,
    RandomVector,
)
from derive.core.errors import NotationError
from derive.core.expr import ONE, ZERO, Call, Expr, N, Name, Relation, Sym, call, symbol
from derive.core.tree import bound_indices, children, free_symbols, walk
from derive.notation.glossary import Glossary
from derive.notation.printer import pretty

# Assumptions about random variables that are not named until the claim is read.
INDEPENDENT = "The random variables are independent."
IDENTICAL = "The random variables are independent and identically distributed."
UNCORRELATED = "The random variables are uncorrelated."

_VARIABLE_LETTERS = {"x", "y", "z", "u", "v", "e", "epsilon"}


def variables_of(law: Law) -> tuple[Name, ...]:
    match law:
        case IndependentRows():
            return law.columns
        case RandomVector():
            return (law.vector.name,)
        case Autoregression():
            return (law.series, law.noise)
    return law.variables


def law_of(name: Name, context: Context) -> Law | None:
    return next((law for law in context.laws if name in variables_of(law)), None)


def moments_in(formulas: Sequence[Expr], context: Context) -> list[Call]:
    """Every E, Var and Cov in the formulas and the definitions that they use."""
    bodies = filter(None, map(context.meaning, reached(formulas, context)))
    nodes = (node for formula in (*formulas, *bodies) for node in walk(formula))
    calls = (node for node in nodes if isinstance(node, Call))
    return list(dict.fromkeys(each for each in calls if each.function in ("E", "Var", "Cov")))


def with_random_names(formulas: Sequence[Expr], context: Context) -> tuple[Context, list[str]]:
    """The context with a law for each free random name, and the choices in words."""
    stated = [side for fact in context.facts for side in sides(fact)]
    moments = moments_in([*formulas, *stated], context)
    if not moments:
        return context, []
    glossary = Glossary(context)
    leaves = {moment: _leaves(moment, context) for moment in moments}
    random: dict[Name, Sym] = {}
    constant: dict[Name, Sym] = {}
    for moment in sorted(moments, key=lambda moment: len(leaves[moment])):
        free = [s for s in leaves[moment] if _is_free(s, glossary)]
        modelled = any(law_of(s.name, context) for s in leaves[moment])
        likely = [s for s in free if _looks_random(s, beside_model=modelled)]
        if not (modelled or likely or any(s.name in random for s in free)):
            likely = [s for s in free if not s.shape or s.shape[1] == ONE]
        random |= {s.name: s for s in likely}
        constant |= {s.name: s for s in free}
    context = _with_free_laws(context, list(random.values()))
    for moment in moments:
        _require_known_relation(leaves[moment], context)
    readings = []
    if fixed := [s for name, s in constant.items() if name not in random]:
        readings.append(f"{listed(fixed)} read as {'constants' if fixed[1:] else 'a constant'}")
    if random:
        anyhow = len(random) > 1 and JointLaw(tuple(random)) in context.laws
        readings.append(
            f"{listed(list(random.values()))} read as random{', with any joint law' * anyhow}"
        )
    return context, readings


def listed(symbols: Sequence[Expr]) -> str:
    """The subject and verb of a reading: "a is", "a and b are"."""
    *others, last = map(pretty, symbols)
    return f"{', '.join(others)} and {last} are" if others else f"{last} is"


def _leaves(moment: Call, context: Context) -> list[Sym]:
    """The undefined names that a moment averages, without indices and limits."""
    uses = reached(moment.args, context)
    bodies = [*moment.args, *filter(None, map(context.meaning, uses))]
    counting: set[Expr] = {N}
    for node in (node for body in bodies for node in walk(body)):
        limits = children(node)[1:] if bound_indices(node) else getattr(node, "indices", ())
        counting.update(bound_indices(node), *map(free_symbols, limits))
    leaves = (use for use in uses if isinstance(use, Sym) and context.meaning(use) is None)
    return [leaf for leaf in leaves if leaf not in counting]


def _is_free(sym: Sym, glossary: Glossary) -> bool:
    """Declared columns of the user's own count as free; the model's parameters do not."""
    if law_of(sym.name, glossary.context):
        return False
    return not glossary.has(sym.name, len(sym.indices)) or (
        not glossary.context.laws and bool(sym.shape)
    )


def _looks_random(sym: Sym, *, beside_model: bool) -> bool:
    name = sym.name
    if sym.shape and (beside_model or sym.shape[1] != ONE):
        return False
    if len(name.base) == 1 and name.base.isupper():
        return not beside_model or name.base in "UVZ"
    return not beside_model and (name.base in _VARIABLE_LETTERS or name.accent in ("hat", "tilde"))


def _with_free_laws(context: Context, random: list[Sym]) -> Context:
    if not random:
        return context
    identical = IDENTICAL in context.conventions
    if identical or INDEPENDENT in context.conventions:
        return with_laws(context, *(own_law(sym, identical=identical) for sym in random))
    if UNCORRELATED in context.conventions:
        if any(sym.indices for sym in random):
            raise NotationError("Say 'independent' of a sequence; 'uncorrelated' is not known.")
        context = context.assuming(*uncorrelated(random, "uncorrelated"))
    return with_laws(context, JointLaw(tuple(sym.name for sym in random)))


def own_law(sym: Sym, *, identical: bool = False) -> Law:
    """A law for one name alone. The members of a sequence are independent of each other."""
    if not sym.indices:
        return JointLaw((sym.name,))
    i = symbol("i")
    mean = Sym(Name("mu", sym.name.base + sym.name.label), () if identical else (i,))
    return IndependentRows((sym.name,), i, (mean,), identical=identical)


def uncorrelated(variables: Sequence[Sym], because: str) -> list[Fact]:
    pairs = [pair for pair in combinations(variables, 2) if not any(s.shape for s in pair)]
    return [
        Fact(Relation(call("Cov", *pair), "=", ZERO), f"{listed(pair)} {because}") for pair in pairs
    ]


def _require_known_relation(leaves: list[Sym], context: Context) -> None:
    """Separate laws are independent, which nobody may have meant."""
    if {INDEPENDENT, IDENTICAL} & set(context.conventions):
        return
    separated = [
        {law_of(sym.name, context) for sym in free_symbols(fact.relation.left)}
        for fact in context.facts
        if "independent" in fact.words
    ]
    laws = {law: leaf for leaf in leaves if (law := law_of(leaf.name, context))}
    for first, second in combinations(laws, 2):
        if not any({first, second} <= pair for pair in separated):
            one, other = pretty(laws[first]), pretty(laws[second])
            raise NotationError(
                f"It is not known how {one} and {other} are related. "
                f"Assume '{one}, {other} independent', or '{other} constant'."
            )

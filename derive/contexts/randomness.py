"""Which free names under E, Var and Cov are random, and which are constants."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, pairwise, permutations

from derive.contexts.building import reached, saying, sides, with_laws
from derive.core.context import (
    Autoregression,
    Context,
    Definition,
    Fact,
    IndependentRows,
    JointLaw,
    Law,
    RandomVector,
    variables_of,
)
from derive.core.errors import NotationError
from derive.core.expr import (
    ONE,
    ZERO,
    Builtin,
    Call,
    Expr,
    Filled,
    Integral,
    N,
    Name,
    Relation,
    Sym,
    call,
    is_moment,
    symbol,
    terms,
    unsigned,
)
from derive.core.shapes import SCALAR, shape_of
from derive.core.tree import bound_indices, children, free_symbols, walk
from derive.notation.glossary import Glossary
from derive.notation.printer import latex, pretty

# Assumptions about random variables that are not named until the claim is read.
INDEPENDENT = "The random variables are independent."
IDENTICAL = "The random variables are independent and identically distributed."
UNCORRELATED = "The random variables are uncorrelated."
ALIKE = "Of identical distributions, only the equal means and variances are used."
_FIRST_MOMENTS: tuple[tuple[Builtin, str], ...] = (("E", "mean"), ("Var", "variance"))
_MUTUAL = "mutually independent."

_VARIABLE_LETTERS = {"x", "y", "z", "u", "v", "e", "epsilon"}
_CONSTANT_LETTERS = {"a", "b", "c", "d", "k", "alpha", "beta", "theta", "lambda", "mu", "sigma"}
_NOISE_LETTERS = {"u", "v", "w", "W", "epsilon", "eta", "nu", "xi", "zeta"}
_VARIABLE_CAPITALS = set("UVWXYZ")


def formulas_of(law: Law) -> list[Expr]:
    """The means, variances and coefficients in a law."""
    match law:
        case IndependentRows():
            return [*law.means, *(moment for _, moment in law.central)]
        case RandomVector():
            return [law.mean, law.covariance]
        case Autoregression():
            return [law.variance, *law.coefficients, *filter(None, [law.coefficient])]
    return []


def law_of(name: Name, context: Context) -> Law | None:
    return next((law for law in context.laws if name in variables_of(law)), None)


def moments_in(formulas: Sequence[Expr], context: Context) -> list[Call]:
    """Every E, Var and Cov in the formulas and the definitions that they use."""
    bodies = filter(None, map(context.meaning, reached(formulas, context)))
    nodes = (node for formula in (*formulas, *bodies) for node in walk(formula))
    return list(dict.fromkeys(x for x in nodes if isinstance(x, Call) and is_moment(x)))


def unaveraged(expr: Expr) -> set[Name]:
    """The names written outside every E, Var and Cov."""
    if is_moment(expr):
        return set()
    return {expr.name} if isinstance(expr, Sym) else set().union(*map(unaveraged, children(expr)))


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
    of_a_constant = _is_usual_constant({arg for moment in moments for arg in moment.args})
    outside = set().union(*map(unaveraged, formulas))
    for moment in sorted(moments, key=lambda moment: len(leaves[moment])):
        _require_indices(leaves[moment], glossary)
        free = [s for s in leaves[moment] if _is_free(s, glossary)]
        modelled = any(law_of(s.name, context) for s in leaves[moment])
        likely = [s for s in free if _looks_random(s, context, beside_model=modelled)]
        if not (modelled or likely or any(s.name in random for s in free) or of_a_constant):
            likely = [s for s in free if not s.shape or s.shape[1] == ONE]
        if moment.function == "Cov":  # few would ask for the covariance with a constant
            alone = (arg for arg in moment.args if isinstance(arg, Sym) and arg in free)
            likely += [arg for arg in alone if arg.name.base not in _CONSTANT_LETTERS]
        if moment.function != "E":  # nor for the variance that a constant adds
            added = {unsigned(term) for arg in moment.args for term in terms(arg)}
            likely += [s for s in free if s in added and s.name.base in _NOISE_LETTERS]
        usual = [s for s in likely if s.name.base in _VARIABLE_CAPITALS or s.name.accent]
        if usual:  # in E[AX] = A E[X], and beside X in E[(X − x)²], A and x are constants
            usual += [s for s in likely if s.name.base in _NOISE_LETTERS]
            likely = [s for s in likely if s in usual or s.name not in outside]
        random |= {s.name: s for s in likely}
        constant |= {s.name: s for s in free}
    context = _with_free_laws(context, list(random.values()))
    for moment in moments:
        _require_known_relation(leaves[moment], context)
    named = _moment_names(formulas, list(random.values()), context)
    context = context.defining(*named)
    readings = [f"{pretty(each.head)} is read as {pretty(each.body)}" for each in named]
    if fixed := [
        s for name, s in constant.items() if name not in random and not context.meaning(s)
    ]:
        readings.append(f"{listed(fixed)} read as {'constants' if fixed[1:] else 'a constant'}")
    if random:
        anyhow = len(random) > 1 and JointLaw(tuple(random)) in context.laws
        readings.append(
            f"{listed(list(random.values()))} read as random{', with any joint law' * anyhow}"
        )
    return context, readings


def with_variables_defined(formulas: Sequence[Expr], context: Context) -> Context:
    """An assumed Y = a + bX holds in every outcome, so under E and Var it defines Y."""
    for fact in context.facts:
        name, body = sides(fact)
        if fact.relation.comparison != "=" or not isinstance(name, Sym) or name.indices:
            continue
        averaged = (leaf for m in moments_in(formulas, context) for leaf in _leaves(m, context))
        is_variable = name.name.base in _VARIABLE_CAPITALS and not law_of(name.name, context)
        if is_variable and name in averaged and name not in reached([body], context):
            others = tuple(other for other in context.facts if other != fact)
            context = replace(context, facts=others).defining(Definition(name, body))
            context = saying(context, f"{pretty(fact.relation)} in every outcome.")
    return context


def _moment_names(
    formulas: Sequence[Expr], random: list[Sym], context: Context
) -> list[Definition]:
    """Beside X, μ and σ are its mean and standard deviation, unless they are explained."""
    variables = [s for s in random if not (s.indices or s.name.accent or s.name.label)]
    meanings: dict[Name, Expr] = {}
    for first in variables:
        for label in {first.name.base.lower(), first.name.base.upper(), *[""] * (len(random) == 1)}:
            meanings[Name("mu", label)] = call("E", first)
            spread = call("Var", first) if first.shape else call("sqrt", call("Var", first))
            meanings[Name("Sigma" if first.shape else "sigma", label)] = spread
        for order in (3, 4) if len(random) == 1 and not first.shape else ():
            meanings[Name("mu", str(order))] = call("E", (first - call("E", first)) ** order)
    for first, second in permutations((s for s in variables if not s.shape), 2):
        both, covariance = first.name.base + second.name.base, call("Cov", first, second)
        correlation = covariance / call("sqrt", call("Var", first) * call("Var", second))
        for label in (both.lower(), both.upper()):
            meanings |= {Name("sigma", label): covariance, Name("rho", label): correlation}
        if len(variables) == 2:
            meanings.setdefault(Name("rho"), correlation)
    stated = [side for fact in context.facts for side in sides(fact)]
    stated += [formula for law in context.laws for formula in formulas_of(law)]
    explained = {use.name for use in reached(stated, context)} | Glossary(context).defined
    return [
        Definition(use, meanings[use.name])
        for use in reached(formulas, context)
        if isinstance(use, Sym) and use.name in meanings.keys() - explained and not use.indices
        if shape_of(use) == shape_of(meanings[use.name])
    ]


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
        is_counted = bound_indices(node) and not isinstance(node, Integral)
        limits = children(node)[1:] if is_counted else getattr(node, "indices", ())
        counting.update(bound_indices(node), *map(free_symbols, limits))
    leaves = (use for use in uses if isinstance(use, Sym) and context.meaning(use) is None)
    return [leaf for leaf in leaves if leaf not in counting]


def _require_indices(leaves: list[Sym], glossary: Glossary) -> None:
    for leaf in leaves:
        if not (leaf.indices or leaf.shape) and law_of(leaf.name, glossary.context):
            if glossary.has(leaf.name, 1):
                one = pretty(Sym(leaf.name, (symbol("i"),)))
                raise NotationError(
                    f"{pretty(leaf)} is a column here. Write {one} for one of its values."
                )


def _is_free(sym: Sym, glossary: Glossary) -> bool:
    """Declared columns of the user's own count as free; the model's parameters do not."""
    if law_of(sym.name, glossary.context) or constancy(sym) in glossary.context.conventions:
        return False
    return not glossary.has(sym.name, len(sym.indices)) or (
        not glossary.context.laws and bool(sym.shape)
    )


def _is_usual_constant(averaged: set[Expr]) -> bool:
    """Whether all that is averaged is one letter such as c, as in E[c] = c."""
    first, *others = averaged
    return not others and first in {symbol(letter) for letter in _CONSTANT_LETTERS - {"b"}}


def _looks_random(sym: Sym, context: Context, *, beside_model: bool) -> bool:
    name = sym.name
    if name.accent in ("hat", "tilde") and (not sym.shape or sym.shape[1] == ONE):
        return True
    if sym.shape and (beside_model or sym.shape[1] != ONE):
        return False
    if name.base == "z" and law_of(Name("x"), context):  # a third column of the sample
        return True
    if len(name.base) == 1 and name.base.isupper():
        return not beside_model or name.base in "UVZ"
    return not beside_model and name.base in _VARIABLE_LETTERS


def _with_free_laws(context: Context, random: list[Sym]) -> Context:
    if not random:
        return context
    identical = IDENTICAL in context.conventions
    if identical or INDEPENDENT in context.conventions:
        context = with_laws(context, *(own_law(sym, identical=identical) for sym in random))
        return alike(context, random) if identical else context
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


def alike(context: Context, variables: Sequence[Sym]) -> Context:
    """Of several names' one distribution, only the mean and the variance can be stated."""
    plain = [each for each in variables if not (each.indices or each.shape)]
    for first, second in pairwise(plain):
        words = f"${latex(first)}$ and ${latex(second)}$ have the same"
        for function, moment in _FIRST_MOMENTS:
            same = Relation(call(function, first), "=", call(function, second))
            context = saying(context.assuming(Fact(same, f"{words} {moment}")), ALIKE)
    return context


def uncorrelated(variables: Sequence[Sym], because: str) -> list[Fact]:
    facts = []
    for pair in combinations(variables, 2):
        shape = shape_of(covariance := call("Cov", *pair))
        zero = ZERO if shape == SCALAR else Filled("zeros", shape)
        words = f"${latex(pair[0])}$ and ${latex(pair[1])}$ are {because}"
        facts.append(Fact(Relation(covariance, "=", zero), words))
    return facts


def constancy(sym: Sym) -> str:
    """The convention that keeps a name from being read as random."""
    return f"{pretty(Sym(sym.name))} is not random."


def mutual(laws: Sequence[Law]) -> str:
    """The convention that three or more variables are independent, and not only in pairs."""
    return f"{listed([Sym(variables_of(law)[0]) for law in laws])} {_MUTUAL}"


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
    if len(laws) > 2:
        letters = {pretty(Sym(variables_of(law)[0])) for law in laws}
        groups = (line for line in context.conventions if line.endswith(_MUTUAL))
        if not any(letters <= set(group.replace(",", "").split()) for group in groups):
            together = ", ".join(map(pretty, laws.values()))
            raise NotationError(
                f"Independence in pairs is not enough. Assume '{together} independent'."
            )

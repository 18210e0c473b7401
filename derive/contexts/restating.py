"""Assumptions that state another model: a new equation for y, or other moments of the errors.

Taken as mere facts, y = Xβ + Zγ + ε would say that Zγ = 0, and E[εᵢ²] = σᵢ² that the σᵢ are equal.
"""

from derive.algebra.deciding import conditions_for
from derive.algebra.equivalence import equivalent
from derive.contexts.building import reached, saying
from derive.contexts.laws import Settled, with_moment
from derive.contexts.randomness import law_of
from derive.contexts.standard import EPSILON, Y
from derive.core.budget import Budget
from derive.core.context import Autoregression, Context, Definition
from derive.core.errors import NotationError, OutOfReachError, ShapeError
from derive.core.expr import (
    TWO,
    Call,
    Expr,
    Mul,
    Name,
    Pow,
    Relation,
    Sym,
    Transpose,
    add,
    call,
    is_moment,
    terms,
)
from derive.core.tree import free_symbols
from derive.notation.glossary import Glossary, names_in
from derive.notation.printer import pretty

_SECONDS = 0.5


def restated(context: Context, link: Relation, settled: Settled) -> Context | None:
    """The model that `link` describes, or None if it is a fact about the model as it stands."""
    glossary = Glossary(context)
    errors = {name for name in (EPSILON, Name("e")) if name in glossary.defined}
    errors |= {law.noise for law in context.laws if isinstance(law, Autoregression)}
    if link.comparison != "=" or errors.isdisjoint(names_in(link.left - link.right)):
        return None
    if not context.laws or _follows(link, context):
        return None
    if isinstance(link.right, Sym) and link.right.name in context.random_names:
        link = Relation(link.right, "=", link.left)
    if error := _squared_error(link.left):
        changed = with_moment(context, Relation(call("Var", error), "=", link.right), settled)
    else:
        changed = _with_equation(context, link, settled)
    if changed is None and _would_only_fix_names(link, glossary):
        raise NotationError(
            f"{pretty(link)} is another model than that of the context '{context.name}'. "
            "Choose the context 'general', and state the whole model."
        )
    return changed


def _follows(link: Relation, context: Context) -> bool:
    try:
        conditions_for(link, context, Budget(_SECONDS))
    except (OutOfReachError, ShapeError):
        return False
    return True


def _squared_error(moment: Expr) -> Sym | None:
    """The errors have mean 0, so E[εᵢ²] and E[εε′] are their variance."""
    match moment:
        case Call("E", (Pow(Sym() as error, power),)) if power == TWO:
            return error if error.name == EPSILON else None
        case Call("E", (Mul((Sym() as error, Transpose(twin))),)) | Call(
            "Cov", (Sym() as error, twin)
        ):
            return error if error == twin and error.name == EPSILON else None
    return None


def _with_equation(context: Context, link: Relation, settled: Settled) -> Context | None:
    response = link.left
    if not isinstance(response, Sym) or response.name != Y:
        return None
    error = Sym(EPSILON, response.indices, response.shape)
    others = [term for term in terms(link.right) if term != error]
    is_random = any(law_of(use.name, context) for use in reached(others, context))
    if is_random or not 0 < len(others) == len(terms(link.right)) - 1:
        return None
    mean = add(*others)
    changed = with_moment(context, Relation(call("E", response), "=", mean), settled)
    return changed and saying(
        changed.defining(Definition(error, response - mean)),
        f"{pretty(error)} is the error in {pretty(link)}.",
    )


def _would_only_fix_names(link: Relation, glossary: Glossary) -> bool:
    """Var(εₜ) = τ² gives σ² another name. Var(εₜ) = τₜ² and E[εₜ] = c mean another model."""
    left, context = link.left, glossary.context
    if isinstance(left, Sym):
        return left.name in context.random_names
    modelled = {use.name for use in reached([left], context)}
    new = [sym for sym in free_symbols(link.right) if sym.name not in modelled | glossary.defined]
    if not (new and is_moment(left)):
        return False
    return any(sym.indices or sym.shape for sym in new) or equivalent(left, 0 * left, context)

"""Reading a formula, in LaTeX, plain text or pasted Unicode, against a context."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from derive.core.context import Context, Definition
from derive.core.expr import (
    TWO,
    Add,
    Apply,
    Call,
    Comparison,
    Div,
    Expr,
    Filled,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    Sym,
    Transpose,
    call,
)
from derive.core.shapes import SCALAR, shape_of
from derive.core.tree import free_symbols, walk
from derive.notation.glossary import Glossary
from derive.notation.inference import fitted
from derive.notation.kinds import possible_kinds
from derive.notation.parser import parse
from derive.notation.printer import pretty
from derive.notation.resolver import Resolver
from derive.notation.syntax import Chain, Group, Side, UnreadableError, Word, run_of
from derive.notation.usage import usage_of

__all__ = [
    "Distribution",
    "Reading",
    "UnreadableError",
    "parse",
    "read",
    "read_chain",
    "read_definition",
    "read_distribution",
    "read_expression",
    "read_name",
]

_NO_CONTEXT = Context()
_UNCHECKABLE = {
    "approx": "An approximation can be checked only against a decimal number.",
    "sim": "A distribution is an assumption, not a claim. Give it with `assume`.",
    "propto": "Proportionality cannot be checked. Write the constant out.",
}


@dataclass(frozen=True)
class Reading:
    """The sides of a chain and the signs between them, with the choices made in reading it."""

    sides: tuple[Expr, ...]
    comparisons: tuple[Comparison, ...]
    choices: tuple[str, ...]
    # Sizes of the context's free matrices that this formula has fixed.
    resized: Mapping[Expr, Expr]

    @property
    def links(self) -> tuple[Relation, ...]:
        return tuple(map(Relation, self.sides, self.comparisons, self.sides[1:]))


@dataclass(frozen=True)
class Distribution:
    """x_i ~ Poisson(λ). `family` is as it was spelt, in lower case."""

    variable: Expr
    family: str
    parameters: tuple[Expr, ...]

    @property
    def printed(self) -> str:
        parameters = ", ".join(map(pretty, self.parameters))
        return f"{pretty(self.variable)} ~ {self.family.title()}({parameters})"


def read(
    text: str,
    context: Context = _NO_CONTEXT,
    *,
    resize: bool = False,
    is_claim: bool = True,
    strict: bool = True,
) -> Reading:
    """An expression or a chain.

    With `resize`, it may fix sizes that the context left arbitrary. Without `strict`, shapes that
    cannot conform are returned as they are.
    """
    chain = parse(text)
    resolver, sides = _resolved(text, chain, chain.sides, context)
    comparisons = tuple(_comparison(resolver, chain, sides, k) for k in range(len(chain.signs)))
    return replace(
        _shaped(resolver, sides, resize=resize, is_claim=is_claim, strict=strict),
        comparisons=comparisons,
    )


def read_expression(text: str, context: Context = _NO_CONTEXT) -> Expr:
    if signs := parse(text).sign_positions:
        raise UnreadableError("One expression is needed here, without a relation.", text, signs[0])
    return read(text, context).sides[0]


def read_chain(text: str, context: Context = _NO_CONTEXT) -> tuple[Relation, ...]:
    require_relation(text)
    return read(text, context).links


def require_relation(text: str) -> None:
    if not parse(text).signs:
        problem = "A claim needs two sides, joined by = or ≤. To work one side out, use `compute`."
        raise UnreadableError(problem, text, len(text.rstrip()))


def read_name(text: str, context: Context = _NO_CONTEXT) -> Expr:
    """A parameter as a user lists it: beta_1, lambda, or a power of a name such as sigma^2."""
    chain = parse(text)
    name = _head(chain.sides[0], Resolver(text, Glossary(context), usage_of([chain])))
    if chain.signs or not isinstance(name.base if isinstance(name, Pow) else name, Sym):
        raise UnreadableError("A name is needed here, such as beta_1 or sigma^2.", text, 0)
    return name


def read_definition(text: str, context: Context = _NO_CONTEXT) -> Definition:
    """`k_i = (x_i - xbar)/Sxx`, `Q(a, b) = …`, or `s^2 = …`, which defines s as the root."""
    return read_defining(text, context)[0]


def read_defining(
    text: str, context: Context, *, resize: bool = False
) -> tuple[Definition, Reading]:
    chain = parse(text)
    if chain.signs not in (("=",), (":=",)):
        at = chain.sign_positions[-1] if chain.signs else len(text.rstrip())
        raise UnreadableError("A definition is a name, one = and a formula.", text, at)
    # Defining another spelling, such as RSS, makes it a name of its own.
    spellings = tuple((a, b) for a, b in context.aliases if _is_same_word(a, b))
    naming = Resolver(text, Glossary(replace(context, aliases=spellings)), usage_of([chain]))
    head = _head(chain.sides[0], naming)
    is_square = isinstance(head, Pow) and head.exponent == TWO
    head = head.base if isinstance(head, Pow) and is_square else head
    if not isinstance(head, Sym | Apply):
        problem = "The left side should be one name, such as k_i. Give other facts with `assume`."
        raise UnreadableError(problem, text, chain.sides[0].at)
    formal = head.indices if isinstance(head, Sym) else ()
    bound = [index for index in formal if isinstance(index, Sym)]
    resolver, sides = _resolved(text, chain, chain.sides[1:], context, bound)
    resolver.bold |= naming.bold
    reading = _shaped(resolver, sides, resize=resize, is_claim=False)
    body = call("sqrt", reading.sides[0]) if is_square else reading.sides[0]
    if isinstance(head, Apply):
        used = {(s.name, s.indices): s for s in free_symbols(body)}
        if not all(isinstance(arg, Sym | Pow) for arg in head.args):
            raise UnreadableError("The arguments should be names.", text, chain.sides[0].at)
        args = (used.get((a.name, a.indices), a) if isinstance(a, Sym) else a for a in head.args)
        head = replace(head, args=tuple(args))
    shape = shape_of(body)
    return Definition(replace(head, shape=None if shape == SCALAR else shape), body), reading


def read_distribution(text: str, context: Context = _NO_CONTEXT) -> Distribution:
    chain = parse(text)
    run = run_of(Chain(chain.sides[-1:]))
    words, group = run[:-1], run[-1].core if run and not run[-1].scripts else None
    family = "".join(word.text for word in words).lower().removeprefix("iid").removeprefix("ind")
    is_spelt = all(isinstance(word.core, Word) for word in words) and family
    if chain.signs != ("sim",) or not isinstance(group, Group) or not is_spelt:
        problem = "Write a distribution as in x_i ~ Poisson(lambda)."
        raise UnreadableError(problem, text, chain.sides[-1].at)
    for part in group.parts:
        if part.signs or group.given:
            raise UnreadableError("Give the parameters in order, unnamed.", text, part.sides[0].at)
    typed = [chain.sides[0], *(part.sides[0] for part in group.parts)]
    resolver, sides = _resolved(text, chain, typed, context)
    variable, *others = (_shaped(resolver, [side], is_claim=False).sides[0] for side in sides)
    if (shape := shape_of(variable)) != SCALAR and len(others) == 2:  # a mean and a covariance
        models = variable, Filled("identity", (shape[0], shape[0]))
        others = [_shaped(resolver, pair).sides[1] for pair in zip(models, sides[1:], strict=True)]
    return Distribution(variable, family, tuple(others))


def _is_same_word(first: Name, second: Name) -> bool:
    return first.base == second.base and sorted(first.label.lower()) == sorted(second.label.lower())


def _head(side: Side, resolver: Resolver) -> Expr:
    resolver.naming = True
    return resolver.side(side)


def _resolved(
    text: str, chain: Chain, sides: Sequence[Side], context: Context, bound: Sequence[Sym] = ()
) -> tuple[Resolver, list[Expr]]:
    glossary, usage = Glossary(context), usage_of([chain])
    outside: set[Sym] = set()
    while True:
        resolver = Resolver(text, glossary, usage)
        resolver.scope.bound += bound
        resolver.scope.outside = outside
        values = [resolver.side(side) for side in sides]
        paired = resolver.scope.paired
        # Σ_{j≠i} runs over i too, unless i turns out to be used outside it.
        if not paired or not (used := paired & set().union(*map(free_symbols, values)) - outside):
            return resolver, values
        outside |= used


def _shaped(
    resolver: Resolver,
    sides: Sequence[Expr],
    *,
    resize: bool = False,
    is_claim: bool = True,
    strict: bool = True,
) -> Reading:
    kinds = possible_kinds(sides, resolver.glossary, resolver.bold, is_claim=is_claim)
    fit = fitted(sides, resolver.glossary, kinds, resize=resize, strict=strict)
    for node in (node for side in fit.sides for node in walk(side)):
        if isinstance(node, Transpose) and _is_function_of_numbers(node.arg):
            problem = "A prime on a scalar is no transpose. Write a derivative as d/dx."
            raise resolver.fail(problem, max(0, resolver.text.find(")'") + 1))
    if fit.broadcast:
        resolver.note("a number added to a vector is read as added to each entry")
    return Reading(fit.sides, (), tuple(resolver.readings), fit.resized)


def _is_function_of_numbers(expr: Expr) -> bool:
    return not isinstance(expr, Sym) and all(
        isinstance(node, Sym | Num | Add | Neg | Mul | Div | Pow | Call)
        and not getattr(node, "shape", None)
        for node in walk(expr)
    )


def _comparison(resolver: Resolver, chain: Chain, sides: list[Expr], link: int) -> Comparison:
    sign = chain.signs[link]
    nodes = (node for side in sides[link : link + 2] for node in walk(side))
    if sign == "approx" and any(isinstance(node, Num) and node.printed for node in nodes):
        resolver.note("≈ is read as equality to the digits printed")
        return "="
    if sign in _UNCHECKABLE:
        raise resolver.fail(_UNCHECKABLE[sign], chain.sign_positions[link])
    return "=" if sign == ":=" else cast(Comparison, sign)

"""From `x_i ~ Poisson(lambda)` or `f(x) = …` to a model."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import sympy

from derive.contexts.families import family_named
from derive.contexts.reading import as_text
from derive.core.context import Context, Definition
from derive.core.errors import ModelError
from derive.core.expr import (
    TWO,
    ZERO,
    Add,
    Apply,
    Call,
    Const,
    Expr,
    Mul,
    N,
    Name,
    Pow,
    Relation,
    Sym,
    Transpose,
    is_call,
    symbol,
)
from derive.core.tree import children, free_symbols, names, walk
from derive.core.wording import with_and
from derive.methods.densities import check_identified, completed
from derive.methods.sampling import SampleModel, base, renamed, smaller_first
from derive.notation.printer import latex, pretty
from derive.notation.reader import read_chain, read_distribution, read_expression, read_name
from derive.prove.prover import Proof, prove
from derive.steps.checking import holds
from derive.steps.record import Parameter
from derive.steps.terms import Term, everywhere, tidy

MOST_PARAMETERS = 12
# f(x) =, f(x; theta) =, p(y_i | a, b) = or P(X = x) =
_HEAD = re.compile(
    r"[^()=~]{1,20}?(?:\\left)?\(\s*(?:[A-Z](?:_\w)?\s*=)?(?P<variable>[^;|,()]+?)"
    r"(?:(?:[;|,]|\\mid)(?P<given>[^()=]*?))?(?:\\right)?\)\s*="
)
_INDEX = symbol("i")
# π names a probability in Bernoulli(π), and wherever it is listed as a parameter.
_PI_CONSTANT, _WITH_PI = Const("pi"), Context(symbols=(symbol("pi"),))
_read = cache(read_expression)


def read_sample_model(
    typed: Any, params: str | Sequence[Any] | None = None, assume: str | Sequence[Any] | None = None
) -> SampleModel:
    """Refuses a density that does not integrate to 1, and a model that is not identified."""
    text = as_text(typed)
    params = params.replace(",", " ").split() if isinstance(params, str) else params or ()
    params = [name if isinstance(name, str) else str(name) for name in params]
    assume = list(map(as_text, [assume] if isinstance(assume, str) else assume or ()))
    if "~" in text or r"\sim" in text or "∼" in text:
        model = _named(text, params, assume)
    elif head := _HEAD.match(text):
        model = completed(_typed(text, head, params, assume))
    else:
        raise ModelError(
            'A model is a named family, such as "x_i ~ Poisson(lambda)", or a density, such as '
            '"f(x) = theta x^(theta - 1)". For an equation, use least squares.'
        )
    # One scalar stands for all of x_i′β, so only it can be tried; the engine limits the others.
    check_identified(model, model.predictor[1:] if model.predictor else model.symbols)
    return model


def _named(text: str, params: Sequence[str], assume: Sequence[str]) -> SampleModel:
    law = read_distribution(text)
    if {name.lstrip("\\") for name in params} & {"pi", "π"} or _PI_CONSTANT in law.parameters:
        law = read_distribution(text, _WITH_PI)
    family, response = family_named(law.family), _column(law.variable)
    if len(law.parameters) != len(family.arguments):
        raise ModelError(f"Write {family.signature}, with exactly those arguments.")
    if any(response.name in names(argument) for argument in law.parameters):
        raise ModelError(f"{pretty(response)} cannot be in its own distribution. Rename one.")
    arguments, predictor = _without_vectors(law.parameters)
    letters = {letter: a for (_, letter, _), a in zip(family.arguments, arguments, strict=True)}
    counts = free_symbols(letters[family.count]) if family.count else set()
    model = _bare(response, arguments, params, assume, counts, predictor)
    links, facts = [], [*model.facts]
    for _, letter, by_row in family.arguments:
        if _is_link(letters[letter], model):
            head = Sym(model.unused(Name(by_row), Name("u"), Name("w")), response.indices)
            links.append(Definition(head, letters[letter]))
            letters[letter], model = head, replace(model, links=tuple(links))
    values = [(Name("x"), response), *((Name(letter), a) for letter, a in letters.items())]

    def filled(formula: Expr) -> Expr:
        return tidy(renamed(formula, values))

    for fact in (smaller_first(link) for text in family.facts for link in read_chain(text)):
        facts += _simplest(Relation(filled(fact.left), fact.comparison, filled(fact.right)))
    facts = [fact for fact in facts if not _holds_by_link(fact, model)]
    whole = [response] * family.discrete + [
        c for c in counts if c == letters[family.count] and not model.varies(c)
    ]
    return replace(
        model,
        density=_without_gammas(filled(_read(family.density)), replace(model, facts=tuple(facts))),
        facts=tuple(dict.fromkeys(facts)),
        whole_numbers=tuple(whole),
        family=family,
        arguments=tuple(letters.values()),
        mean=filled(_read(family.mean)) if family.mean else None,
        variance=filled(_read(family.variance)) if family.variance else None,
    )


def _without_vectors(formulas: Sequence[Expr]) -> tuple[list[Expr], tuple[Sym, Sym] | None]:
    """The formulas with a scalar β in place of x_i′β, and those two names if they were there."""
    found: set[tuple[Sym, Sym]] = set()

    def change(node: Expr) -> Expr:
        match Term.of(node).matrices if isinstance(node, Mul) else ():
            case Transpose(Sym() as first), Sym() as second:
                vector, row = sorted((first, second), key=lambda sym: len(sym.indices))
                if row.indices and not vector.indices:
                    found.add((row, scalar := Sym(vector.name)))
                    return (Term.of(node).scalar * Term.of(scalar)).expr
        return node

    plain = [everywhere(formula, change) for formula in formulas]
    if len(found) > 1:
        raise ModelError("A model may have one vector of coefficients. Join them into one.")
    return plain, next(iter(found), None)


def _without_gammas(density: Expr, model: SampleModel) -> Expr:
    """Where they cancel, as Γ(θ + 1)/Γ(θ) does in Beta(θ, 1)."""
    if not (before := sum(is_call(node, "gamma") for node in walk(density))):
        return density
    atoms = model.atoms()
    value = sympy.expand_func(atoms.of(density))
    if value.count(sympy.gamma) >= before:
        return density
    same = Relation(density, "=", atoms.tree(value))
    return same.right if holds(same, model.context) else density


def _is_link(argument: Expr, model: SampleModel) -> bool:
    """Whether a function is applied to a predictor, as in exp(a + b x_i)."""
    inner = (
        n.exponent if isinstance(n, Pow) else n for n in walk(argument) if isinstance(n, Call | Pow)
    )
    by_row = {model.index, *(model.predictor or ())}
    return any(model.varies(part) and by_row & free_symbols(part) for part in inner)


def _holds_by_link(fact: Relation, model: SampleModel) -> bool:
    """As exp(a + b x_i) > 0 does. Rounding would make such a fact fail in the far tails."""
    unlinked = Relation(model.unlinked(fact.left), fact.comparison, model.unlinked(fact.right))
    if unlinked == fact:
        return False
    proof = prove(unlinked, Context())
    return isinstance(proof, Proof) and not proof.conditions


def _simplest(fact: Relation) -> list[Relation]:
    """λ t_i > 0 as λ > 0 and t_i > 0. A fact about numbers alone is tested by the trials."""
    term = Term.of(tidy(fact.right - fact.left))
    if (
        fact.comparison != "<"
        or term.number <= 0
        or (fact.left != ZERO and isinstance(term.expr, Add))
    ):
        return [fact]
    return [
        Relation(factor, "!=", ZERO)
        if power % 2 == 0 and isinstance(factor, Sym) and factor.indices
        else Relation(ZERO, "<", factor)
        for factor, power in term.powers
        if free_symbols(factor)
    ]


def _typed(
    text: str, head: re.Match[str], params: Sequence[str], assume: Sequence[str]
) -> SampleModel:
    formula, *support = _clauses(text[head.end() :])
    response, density = _column(read_name(head["variable"])), read_expression(formula)
    listed = [name for name in re.split("[,;]", head["given"] or "") if name.strip()]
    given = [name.strip().lstrip("\\") for name in listed if not base(read_name(name)).indices]
    if calls := [node for node in walk(density) if isinstance(node, Apply)]:
        raise ModelError(
            f"{pretty(calls[0])} is not a known function. The density may use exp, log, sqrt, x!, "
            "choose(m, x), Gamma and Phi."
        )
    (density,), predictor = _without_vectors([renamed(density, [(response.name, response)])])
    model = _bare(response, [density], params or given, [*support, *assume], set(), predictor)
    low, high = model.support
    ordered = [Relation(low, "<", high)] if low and high and free_symbols(low - high) else []
    return replace(model, density=density, facts=tuple(dict.fromkeys((*model.facts, *ordered))))


def _clauses(text: str) -> list[str]:
    """A formula, and any conditions after it: `theta x^(theta - 1), 0 < x < 1`."""
    cuts, depth = [0], 0
    for mark in re.finditer(r"[({\[]|[)}\]]|\\[,;]|[,;]|\bfor\b", text):
        depth += (mark[0] in "({[") - (mark[0] in ")}]")
        if not depth and mark[0] in (",", ";", "for"):
            cuts += mark.span()
    cuts.append(len(text))
    pieces = [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    return [pieces[0], *(re.sub(r"\\q?quad", " ", piece) for piece in pieces[1:] if piece.strip())]


def _column(variable: Expr) -> Sym:
    if not isinstance(variable, Sym) or variable.shape or variable.indices[1:]:
        raise ModelError(
            f"The observation must be one column, such as x_i, not {pretty(variable)}."
        )
    index = variable.indices[0] if variable.indices else _INDEX
    return Sym(variable.name, (index if isinstance(index, Sym) and index != N else _INDEX,))


def _bare(
    response: Sym,
    formulas: Sequence[Expr],
    params: Sequence[str],
    assume: Sequence[str],
    known: set[Sym],
    predictor: tuple[Sym, Sym] | None,
) -> SampleModel:
    """The names of a model and the stated facts, with no density yet."""
    used = _symbols(formulas, response)
    by_name = [(sym.name, sym) for sym in (*used, response)]
    facts = [
        smaller_first(Relation(renamed(f.left, by_name), f.comparison, renamed(f.right, by_name)))
        for text in assume
        for f in read_chain(text)
    ]
    sides = [side for fact in facts for side in (fact.left, fact.right)]
    bounds = [
        side
        for fact in facts
        if response in (fact.left, fact.right)
        for side in (fact.left, fact.right)
    ]
    scalars = [s for s in _symbols([*formulas, *bounds], response) if not s.indices]
    readings = []
    if not params:
        unknown = [sym for sym in scalars if sym not in known]
        params = [_spelt(sym, [*formulas, *bounds]) for sym in unknown]
        if not params:
            raise ModelError("The model has no parameter to estimate. Write a name for a number.")
        if params[1:]:
            listed = with_and(f"${latex(read_name(name, _WITH_PI))}$" for name in params)
            readings.append(f"No parameters were named, so {listed} are estimated.")
    parameters = _parameters(params, scalars)
    if predictor and predictor[1] not in (parameter.symbol for parameter in parameters):
        raise ModelError(f"The vector {pretty(predictor[1])} must be one of the parameters.")
    others = [
        s
        for s in _symbols([*formulas, *sides], response)
        if s not in (base(p.symbol) for p in parameters)
    ]
    taken = {sym.name for sym in (*others, *scalars, response)}
    return SampleModel(
        response,
        symbol("N") if N.name in taken else N,
        ZERO,
        tuple(facts),
        parameters,
        covariates=tuple(sym for sym in others if sym.indices),
        constants=tuple(sym for sym in others if not sym.indices),
        readings=tuple(readings),
        predictor=predictor,
    )


def _symbols(formulas: Sequence[Expr], response: Sym) -> list[Sym]:
    """In order of appearance, without the response and its index."""
    found: list[Sym] = []
    pending = list(formulas)[::-1]
    while pending:
        node = pending.pop()
        if not isinstance(node, Sym):
            pending += children(node)[::-1]
        elif node.shape or node.indices not in ((), response.indices) or node in response.indices:
            raise ModelError(
                f"{pretty(node)} is neither a number nor a column with the subscript "
                f"{pretty(response.indices[0])}. Write each term with a column of its own, or "
                "all of them as x_i' beta."
            )
        elif node.name != response.name and node not in found:
            found.append(node)
    return found


def _spelt(sym: Sym, formulas: Sequence[Expr]) -> str:
    """A name as a user would type it. One that is only ever squared is estimated squared."""
    nodes = [node for formula in formulas for node in walk(formula)]
    squared = nodes.count(sym) == nodes.count(Pow(sym, TWO))
    return "_".join(filter(None, (sym.name.base, sym.name.label))) + "^2" * squared


def _parameters(params: Sequence[str], scalars: Sequence[Sym]) -> tuple[Parameter, ...]:
    if len(params) > MOST_PARAMETERS:
        raise ModelError(f"The limit is {MOST_PARAMETERS} parameters. For more, use `derive fit`.")
    found: dict[Sym, Parameter] = {}
    for given in params:
        parameter = read_name(given, _WITH_PI)
        plain = base(parameter)
        if plain not in scalars or parameter not in (plain, Pow(plain, TWO)):
            there = ", ".join(map(pretty, scalars)) or "none"
            raise ModelError(
                f"{pretty(parameter)} is not a parameter of the model. It has: {there}."
            )
        if plain in found:
            raise ModelError(f"{pretty(plain)} is named twice among the parameters.")
        hat = Sym(replace(plain.name, accent="hat"))
        found[plain] = Parameter(given, parameter, hat if parameter == plain else hat**2)
    return tuple(found.values())

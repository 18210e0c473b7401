"""Assumptions that change a law, rather than add a fact: normality, a distribution, a variance."""

from dataclasses import replace
from typing import TypeAlias

from derive.contexts.building import reached, saying, with_laws
from derive.contexts.families import FAMILIES, family_named
from derive.contexts.letting import with_shapes
from derive.contexts.randomness import (
    IDENTICAL,
    INDEPENDENT,
    UNCORRELATED,
    alike,
    constancy,
    formulas_of,
    law_of,
    listed,
    mutual,
    own_law,
    uncorrelated,
)
from derive.core.context import (
    Autoregression,
    Context,
    Definition,
    Fact,
    IndependentRows,
    JointLaw,
    Law,
    RandomVector,
)
from derive.core.errors import NotationError
from derive.core.expr import (
    ONE,
    TWO,
    ZERO,
    Call,
    Entry,
    Expr,
    Filled,
    N,
    Name,
    Pow,
    Relation,
    Stack,
    Sym,
    call,
    symbol,
)  # fmt: skip
from derive.core.shapes import shape_of
from derive.core.tree import free_symbols, substitute, walk
from derive.notation.glossary import names_in
from derive.notation.printer import latex, pretty
from derive.notation.reader import Distribution, read_chain, read_expression

ROW = symbol("i")
# The variables whose mean ("E") or variance ("Var") an earlier assumption has given.
Settled: TypeAlias = set[tuple[Name, str]]


def described(context: Context, subjects: list[Sym], adjective: str) -> Context:
    if adjective == "constant":
        if random := [s for s in subjects if law_of(s.name, context) or context.meaning(s)]:
            raise NotationError(f"{listed(random)} part of the model, and cannot be made constant.")
        return saying(context, *map(constancy, subjects))
    if adjective == "normal":
        return _normal(context, subjects)
    new = [each for each in subjects if not law_of(_variable(each, context).name, context)]
    _require_free(context, new)
    if adjective == "random":
        joint = [law for law in context.laws if isinstance(law, JointLaw)][-1:]
        names = (*(joint[0].variables if joint else ()), *(each.name for each in new))
        return _replaced(context, joint[0] if joint else None, JointLaw(names))
    if adjective == "uncorrelated":
        context = context.assuming(*uncorrelated(subjects, adjective)) if new else context
        context = context.assuming(*(_uncorrelated_rows(s) for s in new if len(s.indices) == 1))
        paired = _paired_law(context, subjects)
        if paired and isinstance(covariance := dict(paired.central).get((1, 1)), Sym):
            context = context.defining(Definition(covariance, ZERO))
        if any(isinstance(law, IndependentRows) and law.index for law in context.laws) and not new:
            context = saying(context, "The rows stay independent, which is more than uncorrelated.")
        return context if subjects else saying(context, UNCORRELATED)
    if paired := _paired_law(context, subjects if adjective == "independent" else [ROW]):
        context = _unpaired(context, paired)
    if not subjects:
        return saying(context, IDENTICAL if adjective == "iid" else INDEPENDENT)
    context = with_laws(context, *(own_law(each, identical=adjective == "iid") for each in new))
    if adjective == "iid":
        context = alike(context, subjects)
    if len(subjects) > 2:
        own = (law_of(_variable(each, context).name, context) for each in subjects)
        context = saying(context, mutual([law for law in own if law]))
    return context.assuming(*uncorrelated(subjects, "independent"))


def _uncorrelated_rows(sequence: Sym) -> Fact:
    one, other = (replace(sequence, indices=(index,)) for index in (ROW, symbol("j")))
    own = call("delta", ROW, symbol("j")) * call("Var", one)
    return Fact(Relation(call("Cov", one, other), "=", own), f"the ${latex(one)}$ are uncorrelated")


def _require_free(context: Context, variables: list[Sym]) -> None:
    """What a model holds fixed, or defines, cannot be given a law of its own."""
    fixed = {use.name for law in context.laws for use in reached(formulas_of(law), context)}
    fixed |= {Name("X")} if Name("x") in fixed else set()
    if taken := [each for each in variables if each.name in fixed or context.meaning(each)]:
        raise NotationError(f"{listed(taken)} settled by the context '{context.name}'.")


def _variable(sym: Sym, context: Context) -> Sym:
    """The column that has the law: y for ε, and the sample's x for X."""
    if sym.name == Name("epsilon") and context.meaning(
        replace(sym, indices=sym.indices or (ROW,), shape=None)
    ):
        return replace(sym, name=Name("y"))
    lower = Name(sym.name.base.lower())
    if not sym.shape and sym.name.base in ("X", "Y") and law_of(lower, context):
        return Sym(lower, (ROW,))
    return sym


def _paired_law(context: Context, subjects: list[Sym]) -> IndependentRows | None:
    names = {_variable(each, context).name for each in subjects}
    for law in context.laws:
        if isinstance(law, IndependentRows) and len(law.columns) == 2:
            return law if not names or names >= set(law.columns) else None
    return None


def _margin(law: IndependentRows, place: int) -> IndependentRows:
    central = tuple(((k[place],), value) for k, value in law.central if k[place] == sum(k))
    return replace(law, columns=(law.columns[place],), means=(law.means[place],), central=central)


def _unpaired(context: Context, law: IndependentRows, *, stated: bool = True) -> Context:
    context = _replaced(context, law, _margin(law, 0), _margin(law, 1))
    if isinstance(covariance := dict(law.central).get((1, 1)), Sym) and stated:
        context = context.defining(Definition(covariance, ZERO))
    columns = [Sym(name, (ROW,)) for name in law.columns]
    return context.assuming(*uncorrelated(columns, "independent")) if stated else context


def _replaced(context: Context, old: Law | None, *new: Law) -> Context:
    return replace(context, laws=(*(law for law in context.laws if law != old), *new))


def _normal(context: Context, subjects: list[Sym]) -> Context:
    variables = [_variable(each, context) for each in subjects]
    chosen = [law_of(each.name, context) for each in variables] or list(context.laws)
    if not chosen or not all(isinstance(law, IndependentRows | RandomVector) for law in chosen):
        if any(isinstance(law, Autoregression) for law in chosen):
            return saying(context, "Only the first two moments of the series are used.")
        raise NotationError("Say which normal distribution is meant, as in 'X ~ N(mu, sigma^2)'.")
    for law in dict.fromkeys(chosen):
        if isinstance(law, RandomVector):
            context = _replaced(context, law, replace(law, normal=True))
        elif isinstance(law, IndependentRows):
            if law.family not in ("", "normal"):
                raise NotationError(f"The model is {law.family.title()}, and cannot be normal too.")
            second = tuple(pair for pair in law.central if sum(pair[0]) == 2)
            context = _replaced(context, law, replace(law, family="normal", central=second))
            margin = dict(_margin(law, 0).central)
            if (2,) in margin:
                context = _renamed(context, margin, {(3,): ZERO, (4,): 3 * margin[2,] ** 2})
    return saying(context, "The distribution is normal.")


def _renamed(
    context: Context, old: dict[tuple[int, ...], Expr], new: dict[tuple[int, ...], Expr]
) -> Context:
    """Keep μ, σ, μ₃ and μ₄ as names of the moments, now that these have formulas."""
    used = {use.name for use in reached(new.values(), context)}
    for power, value in new.items():
        name = old.get(power)
        if isinstance(name, Pow) and name.exponent == TWO:
            name, value = name.base, call("sqrt", value)
        is_free = isinstance(name, Sym) and not name.indices and context.meaning(name) is None
        if (
            isinstance(name, Sym)
            and is_free
            and name.name not in used
            and ROW not in free_symbols(value)
        ):
            context = context.defining(Definition(name, value))
    return context


def _in_row(value: Expr, variable: Sym) -> Expr:
    return substitute(value, {variable.indices[0]: ROW}) if variable.indices else value


def with_distribution(
    context: Context, given: Distribution, text: str, settled: Settled
) -> Context:
    family = family_named(given.family)
    if not isinstance(given.variable, Sym) or not family.higher:
        families = ", ".join(family.name for family in FAMILIES if family.higher)
        raise NotationError(f"In '{text}', give one name and one of these families: {families}.")
    letters = [symbol(letter) for _, letter, _ in family.arguments]
    if len(letters) != len(given.parameters):
        raise NotationError(f"In '{text}', the family is {family.signature}.")
    formulas = (family.mean, family.variance, *family.higher)
    rows = ", independently" * bool(given.variable.indices)
    read_as = f", read as {family.signature}" * (family.law not in ("bernoulli", "poisson"))
    context = saying(with_shapes(context, given.parameters), f"{given.printed}{rows}{read_as}.")
    variable = _variable(given.variable, context)
    is_error = variable.name != given.variable.name == Name("epsilon")
    if any(not isinstance(at, Sym) or at == N for at in variable.indices):
        every = pretty(replace(given.variable, indices=(ROW,)))
        raise NotationError(f"In '{text}', one row is named. Give the distribution of {every}.")
    if (variable.name, "Var") in settled:
        raise NotationError(f"In '{text}', {pretty(given.variable)} has a distribution already.")
    settled |= {(variable.name, moment) for moment in (["Var"] if is_error else ["E", "Var"])}
    if variable.shape or (given.parameters[-1:] and shape_of(given.parameters[-1]) != (ONE, ONE)):
        return _normal_vector(context, variable, given, is_error=is_error)
    values: dict[Expr, Expr] = {
        letter: _in_row(value, variable)
        for letter, value in zip(letters, given.parameters, strict=True)
    }
    mean, *central = (substitute(read_expression(formula), values) for formula in formulas)
    old = law_of(variable.name, context)
    _require_free(context, [] if old else [variable])
    if isinstance(old, IndependentRows) and len(old.columns) == 2:
        context = _unpaired(context, old, stated=False)
        old = law_of(variable.name, context)
    if isinstance(old, Autoregression | RandomVector) or context.meaning(variable):
        raise NotationError(f"In '{text}', the context already settles the distribution.")
    moments: dict[tuple[int, ...], Expr] = {(k,): value for k, value in enumerate(central, 2)}
    if isinstance(old, IndependentRows):
        from derive.algebra.tidy import worked_out

        if is_error and worked_out(mean, Context()) != ZERO:
            raise NotationError(f"In '{text}', the errors must have mean 0.")
        mean = old.means[0] if is_error else mean
        context = _renamed(
            context, {(1,): old.means[0], **dict(old.central)}, {(1,): mean, **moments}
        )
    kept = tuple(moments.items())[: 1 if family.law == "normal" else 0 if family.law else None]
    identical = all(ROW not in free_symbols(value) for value in central)
    index = ROW if variable.indices else None
    context = _replaced(
        context, old, IndependentRows((variable.name,), index, (mean,), kept, family.law, identical)
    )
    values[symbol("x")] = replace(given.variable, indices=(ROW,) if variable.indices else ())
    for link in (link for fact in family.facts for link in read_chain(fact)):
        left, right = substitute(link.left, values), substitute(link.right, values)
        if names_in(left - right):
            context = context.assuming(Relation(left, link.comparison, right))
    return context


def _normal_vector(
    context: Context, vector: Sym, given: Distribution, *, is_error: bool
) -> Context:
    if family_named(given.family).law != "normal":
        raise NotationError("Of distributions of vectors, only the normal one is known.")
    mean, covariance = given.parameters
    vector = Sym(vector.name, (), vector.shape or (shape_of(covariance)[0], ONE))
    assert vector.shape
    if shape_of(covariance) != (vector.shape[0],) * 2:
        raise NotationError(f"The covariance of {pretty(vector)} should be a square matrix.")
    zeros = Filled("zeros", vector.shape)
    mean = zeros if mean == ZERO else mean
    if is_error and mean != zeros:
        raise NotationError("The errors must have mean 0.")
    if shape_of(mean) != vector.shape:
        raise NotationError(f"Write the mean of {pretty(vector)} as a vector, in bold.")
    mean = _vector_mean(law_of(vector.name, context)) if is_error else mean
    new = RandomVector(vector, mean, covariance, normal=True)
    return _with_covariance(_replaced(context, law_of(vector.name, context), new), covariance)


def _vector_mean(law: Law | None) -> Expr:
    if isinstance(law, RandomVector):
        return law.mean
    assert isinstance(law, IndependentRows)
    mean = law.means[0]
    return mean.matrix if isinstance(mean, Entry) else Stack(mean, ROW, None, (N, ONE))


def _with_covariance(context: Context, covariance: Expr) -> Context:
    """A covariance matrix is symmetric and positive semidefinite, and so is the V of σ²V."""
    matrices = [sym for sym in free_symbols(covariance) if sym.shape]
    if not matrices:
        return context
    factors = getattr(covariance, "factors", (covariance,))
    subject = factors[-1] if factors[-1] in matrices and len(factors) < 3 else covariance
    relation = Relation(subject, ">=", Filled("zeros", shape_of(subject)))
    return context.assuming(Fact(relation, f"${latex(subject)}$ is a covariance matrix"))


def require_within_the_model(context: Context, link: Relation) -> None:
    """Beside independent errors, Cov(εᵢ, εⱼ) = ρσ² would only say that ρ is 0."""
    moment, value = link.left, link.right
    if not isinstance(moment, Call) or moment.function not in ("E", "Cov"):
        return
    draws = (
        moment.args if moment.function == "Cov" else getattr(moment.args[0], "factors", moment.args)
    )
    symbols = [draw for draw in draws if isinstance(draw, Sym)]
    if len(symbols) < len(draws) or len({draw.name for draw in symbols}) > 1:
        return
    law = law_of(_variable(symbols[0], context).name, context)
    is_zero = link.comparison == "=" and value in (ZERO, Filled("zeros", shape_of(moment)))
    has_delta = any(isinstance(node, Call) and node.function == "delta" for node in walk(value))
    if not isinstance(law, IndependentRows) or is_zero or has_delta:
        return
    is_error = symbols[0].name == Name("epsilon") and symbols[0].name not in law.columns
    if is_error and len(symbols) == 1:
        raise NotationError("The errors have mean 0. Give another mean as in 'E[y_i] = ...'.")
    if len(set(symbols)) == 2 == len(symbols) and (is_error or moment.function == "Cov"):
        raise NotationError(
            f"The observations are independent in the context '{context.name}'. "
            r"Give a covariance matrix, as in 'Var(\epsilon) = \Sigma', or choose 'general'."
        )


def with_moment(context: Context, link: Relation, settled: Settled) -> Context | None:
    """The model with this mean or variance for one of its variables; None for other facts."""
    moment, value = link.left, link.right
    if (
        not isinstance(moment, Call)
        or link.comparison != "="
        or moment.function not in ("E", "Var")
    ):
        return None
    if not isinstance(subject := moment.args[0], Sym):
        return None
    variable = _variable(subject, context)
    law = law_of(variable.name, context)
    is_error = variable.name != subject.name == Name("epsilon")
    if not isinstance(law, IndependentRows | RandomVector) or (is_error and moment.function == "E"):
        return context if is_error and value in (ZERO, Filled("zeros", shape_of(subject))) else None
    if getattr(law, "family", "") not in ("", "normal") or not set(variable.indices) <= {
        ROW,
        symbol("j"),
    }:
        return None
    if (variable.name, moment.function) in settled:
        return None
    settled.add((variable.name, moment.function))
    context = saying(context, f"{pretty(link)}, in place of the model's own value.")
    if variable.shape:
        normal = law.normal if isinstance(law, RandomVector) else law.family == "normal"
        if moment.function == "Var":
            new = RandomVector(variable, _vector_mean(law), value, normal)
            return _with_covariance(_replaced(context, law, new), value)
        if isinstance(law, RandomVector):
            return _replaced(context, law, replace(law, mean=value))
        return _replaced(context, law, replace(law, means=(Entry(value, (ROW,)), *law.means[1:])))
    if isinstance(law, RandomVector):
        return None
    return _with_row_moment(context, law, variable, moment.function, _in_row(value, variable))


def _with_row_moment(
    context: Context, law: IndependentRows, variable: Sym, function: str, value: Expr
) -> Context:
    place = law.columns.index(variable.name)
    if function == "E":
        means = (*law.means[:place], value, *law.means[place + 1 :])
        context = _renamed(context, {(1,): law.means[place]}, {(1,): value})
        return _replaced(context, law, replace(law, means=means))
    power = tuple(2 * (k == place) for k in range(len(law.columns)))
    central, varies = dict(law.central), ROW in free_symbols(value)
    context = _renamed(context, central, {power: value})
    kept = {k: moment for k, moment in central.items() if not varies or sum(k) == 2}
    new = replace(
        law, central=tuple((kept | {power: value}).items()), identical=law.identical and not varies
    )
    return _replaced(context, law, new).assuming(Relation(value, ">", ZERO))

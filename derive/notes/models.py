"""Recognising a document's model from its model equation, in the author's own letters."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, Literal, TypeAlias, TypeVar, cast

from derive.contexts.building import declaring, defining, requiring, with_laws
from derive.contexts.standard import P, columns, errors_about, standard_context
from derive.core.context import Context
from derive.core.errors import DeriveError
from derive.core.expr import Name, Sym
from derive.core.tree import free_symbols
from derive.notation.printer import latex
from derive.notation.reader import read_expression
from derive.notation.syntax import Chain, Side, Term
from derive.notation.usage import Mention, usage_of
from derive.notes.spelling import has_moments, key_of, mentions, parsed

Kind: TypeAlias = Literal["general", "sample", "scalar", "matrix", "logistic", "series"]
_KINDS: dict[str, Kind] = {
    "general": "general",
    "sample": "sample",
    "simple": "scalar",
    "multiple": "matrix",
    "logistic": "logistic",
    "logistic-matrix": "logistic",
}
_NOISES = {"epsilon", "e", "u", "w", "v", "nu", "eta", "xi", "Z", "z", "U", "a", "W"}
EPSILON = Name("epsilon")
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Model:
    """Models are cached, so that stating one again gives the same object."""

    context: Context
    kind: Kind
    noise: Name = EPSILON
    # False when the equation was beyond us, and only says that the earlier model has ended.
    understood: bool = True


def rewritten(value: _Value, change: Callable[[object], object | None]) -> _Value:
    """`value` with each part, at any depth, replaced by what `change` makes of it."""
    if (new := change(value)) is not None:
        return cast(_Value, new)
    if isinstance(value, tuple):
        return cast(_Value, tuple(rewritten(part, change) for part in value))
    if is_dataclass(value) and not isinstance(value, type | Name):
        parts: dict[str, Any] = {
            field.name: rewritten(getattr(value, field.name), change) for field in fields(value)
        }
        return cast(_Value, type(value)(**parts))
    return value


def _renamed(context: Context, names: Mapping[Name, Name]) -> Context:
    """A standard name that stands in the way of one of the author's takes a hat, or is hidden."""
    names = {old: new for old, new in names.items() if old != new}
    for old, new in list(names.items()):
        names.setdefault(replace(old, accent="hat"), replace(new, accent="hat"))
    taken = set(names.values())
    for name in taken - names.keys():
        names[name] = (
            replace(name, accent="hat") if name == Name("e") else replace(name, label="usual")
        )
    context = replace(context, aliases=tuple(a for a in context.aliases if a[0] not in taken))
    return rewritten(context, lambda part: names.get(part) if isinstance(part, Name) else None)


@lru_cache(maxsize=64)
def standard_model(name: str, names: tuple[tuple[Name, Name], ...] = ()) -> Model:
    context = standard_context(name)
    renames = dict(names)
    noise = renames.get(EPSILON, EPSILON)
    return Model(
        _renamed(context, renames) if names else context, _KINDS.get(name, "series"), noise
    )


def _in_letters(name: str, renames: Mapping[Name, Name]) -> Model:
    changed = tuple((old, new) for old, new in renames.items() if old != new)
    return standard_model(name, changed) if changed else standard_model(name)


@lru_cache(maxsize=64)
def with_width(model: Model, width: str) -> Model:
    """The matrix model in which X has `width` columns, such as k + 1."""
    size = read_expression(width)
    context = replace(model.context, symbols=tuple(s for s in model.context.symbols if s != P))
    context = rewritten(context, lambda part: size if part == P else None)
    return replace(model, context=declaring(context, *sorted(free_symbols(size), key=repr)))


@lru_cache(maxsize=16)
def sample_of(column: str) -> Model:
    """One column of independent, identically distributed values."""
    if column == "x":
        return standard_model("sample")
    context = declaring(columns(), f"{column}_i", "mu", "sigma", "mu_3", "mu_4")
    context = with_laws(requiring(context, "sigma > 0"), errors_about(context, "mu", Name(column)))
    spread = rf"\sum ({column}_i - \bar {column})^2"
    context = defining(context, f"s^2 = {spread}/(n - 1)", rf"\hat\sigma^2 = {spread}/n")
    aliases = (*context.aliases, (Name("S"), Name("s")))
    return Model(replace(context, name="sample", aliases=aliases), "sample")


@lru_cache(maxsize=64)
def _regression_on(mean: str, noise: Name) -> Model:
    """Any other mean function. Nothing is assumed of how it is fitted."""
    context = declaring(columns(), "sigma", "mu_3", "mu_4")
    free = free_symbols(formula := read_expression(mean, context))
    own = [s for s in sorted(free, key=repr) if s.name.base != "i" and not context.meaning(s)]
    context = with_laws(declaring(context, *own), errors_about(context, latex(formula)))
    context = defining(context, f"{latex(Sym(noise, (Sym(Name('i')),)))} = y_i - ({mean})")
    return Model(replace(requiring(context, "sigma > 0"), name="regression"), "scalar", noise)


def _unknown(kind: Kind) -> Model:
    return Model(columns(), kind, understood=False)


def model_stated_by(left: str, right: str) -> Model | None:
    """The model, if `left` = `right` gives a response as a mean plus an error term."""
    response, chain = mentions(left), parsed(right)
    if len(response) != 1 or chain is None or response[0].name.accent or has_moments(left):
        return None
    terms = [_names(term) for term in chain.sides[0].terms]
    below = response[0].subscript
    noises = [k for k, term in enumerate(terms) if _is_noise(term, below)]
    if not noises or len(terms) < 2 or any(m.name.accent == "hat" for t in terms for m in t):
        return None
    noise = terms.pop(noises[-1])[0].name
    if any(m.name == response[0].name for term in terms for m in term):
        return _series(response[0], terms, noise, right) if below == ("t",) else None
    if below == ("t",) and any(m.name == noise for term in terms for m in term):
        return _unknown_series(noise)
    if response[0].name.base not in ("y", "Y"):
        return None
    if re.search(r"\\log|\\ln|\\sqrt|\^", left) or len(below) > 1 or len("".join(below)) > 1:
        return _unknown("scalar")
    if below and below[0] not in "itn":  # a new observation, y₀
        return None
    mean = right.rpartition("+")[0] if noises[-1] == len(terms) else ""
    return model_with_mean(mean, noise, indexed=bool(below)) if mean else _unknown("scalar")


def model_with_mean(mean: str, noise: Name = EPSILON, *, indexed: bool) -> Model:
    chain = parsed(mean)
    written = chain.sides[0].terms if chain else ()
    terms = [_names(term) for term in written]
    plain = all(
        len(term.items) <= 2
        and not term.minuses
        and all(i.text and not i.script("^") for i in term.items)
        for term in written
    )
    sizes = [len(term) for term in terms]
    renames = {EPSILON: noise}
    if sizes == [1, 2] and plain and (slope := _beside_regressor(terms[1])):
        renames |= {Name("beta", "0"): key_of(terms[0][0]), Name("beta", "1"): slope}
        return _in_letters("simple", renames)
    if sizes == [2] and (slope := _beside_regressor(terms[0])):
        is_design = terms[0][0].name.base == "X" and not terms[0][0].subscript
        if is_design or any(mention.transposed for mention in terms[0]):
            return _in_letters("multiple", renames | {Name("beta"): slope})
    if re.search(r"\\[lc]?dots|\.\.\.|\\sum", mean):
        model, width = _in_letters("multiple", renames), _width(mean)
        return with_width(model, width) if width not in ("", "p") else model
    if indexed and chain:
        try:
            return _regression_on(re.sub(r"_(t\b|\{t\})", "_i", mean), noise)
        except DeriveError:
            pass
    return _unknown(
        "matrix" if any(m.name.base == "X" or m.bold for m in mentions(mean)) else "scalar"
    )


def _width(mean: str) -> str:
    numbers = re.findall(r"\\beta_(?:\{([^{}]*)\}|(\w))", mean.replace(" ", ""))
    first, last = ("".join(numbers[k]) if numbers else "" for k in (0, -1))
    if not re.fullmatch(r"[kpdqmKD](-1)?", last):
        return ""
    return last if first != "0" else last[0] if last[1:] else f"{last} + 1"


def _names(term: Term) -> list[Mention]:
    return usage_of([Chain((Side((term,)),))]).mentions


def _is_noise(term: list[Mention], below: tuple[str, ...]) -> bool:
    if len(term) != 1 or term[0].name.base not in _NOISES or term[0].name.accent:
        return False
    usual = term[0].name.base in ("epsilon", "e", "u")
    return term[0].subscript == below and (usual or bool(below))


def _beside_regressor(term: list[Mention]) -> Name | None:
    """The coefficient in a product of it and x."""
    others = [m for m in term if m.name.base not in ("x", "X")]
    regressors = [m for m in term if key_of(m) in (Name("x"), Name("X"))]
    is_plain = len(regressors) == 1 and len("".join(regressors[0].subscript)) < 2
    return key_of(others[0]) if len(others) == 1 and is_plain else None


def _series(series: Mention, terms: list[list[Mention]], noise: Name, right: str) -> Model:
    lagged = [term for term in terms if len(term) == 2 and term[1].name == series.name]
    names = [Name(term[0].name.base, "".join(term[0].subscript)) for term in lagged]
    renames = {Name("x"): Name(series.name.base), EPSILON: noise}
    lags = [term[1].subscript for term in lagged]
    letters = {m.name.base for term in terms for m in term if m.subscript} - {series.name.base}
    if (
        re.search(r"\\[lc]?dots|\\sum", right)
        and len(letters) == 1
        and all(len(t) != 1 for t in terms)
    ):
        return _in_letters("ar", renames | {Name("phi"): Name(letters.pop())})
    chain = parsed(right)
    is_plain = chain and all(len(t.items) <= 2 and not t.minuses for t in chain.sides[0].terms)
    if is_plain and len(lagged) == len(terms) and not re.search(r"\^|(?<![_{\d -])\d", right):
        if lags == [("t", "1")]:
            return _in_letters("ar1", renames | {Name("phi"): names[0]})
        if lags == [("t", "1"), ("t", "2")]:
            usual = (Name("phi", "1"), Name("phi", "2"))
            return _in_letters("ar2", renames | dict(zip(usual, names, strict=True)))
    return _unknown_series(noise)


def _unknown_series(noise: Name) -> Model:
    return Model(Context("series"), "series", noise, understood=False)

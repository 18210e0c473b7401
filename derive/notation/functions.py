"""Functions and how far their arguments reach; whether f(x) is a call or a product."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from derive.core.context import Autoregression, IndependentRows
from derive.core.expr import (
    ONE,
    ZERO,
    Derivative,
    Expr,
    Mul,
    Name,
    Sym,
    call,
    symbol,
)  # fmt: skip
from derive.notation import derivatives, matrices, operators, symbols
from derive.notation.meanings import MOMENTS, decorated
from derive.notation.printer import pretty
from derive.notation.syntax import (
    Chain,
    Group,
    Item,
    Number,
    Script,
    Word,
    items_in,
    spelling,
    top_level,
)
from derive.notation.vocabulary import GREEK, UNSUPPORTED

if TYPE_CHECKING:
    from derive.notation.resolver import Resolver, Run

_BRACKETED_ONLY = {"V": "Var", "Gamma": "gamma", "Phi": "Phi", "psi": "digamma", "t": "transpose"}
_USUAL_FUNCTIONS = ("f", "g", "ell", "L", "l", "se", "SE")
_USUAL_FACTORS = (*"abckn", "alpha", "beta", "lambda", "sigma")


def called(resolver: Resolver, items: Run, place: int) -> tuple[Expr, int] | None:
    """The call that starts with this word, or None if the word is a plain name."""
    item = items[place]
    word = cast(Word, item.core)
    following = items[place + 1] if place + 1 < len(items) else None
    following = following if following and following.joint in ("", " ") else None
    group = following.core if following and isinstance(following.core, Group) else None
    group = group if group and group.bracket in ("(", "[", "{", "") else None
    if function := _builtin(resolver, item, following, group):
        if following is None:
            raise resolver.fail(f"{word.text} needs an argument.", item.at)
        if function in UNSUPPORTED:
            raise resolver.fail(f"The function {function} is not supported.", item.at)
        if function == "Pr":
            return resolver.scripted(_probability(resolver, item, group), following), place + 2
        return _applied(resolver, function, items, place, group)
    if following and group and (group.bracket in ("(", "{") or word.text in ("se", "SE")):
        if (value := _named_call(resolver, item, group)) is not None:
            return resolver.scripted(value, following), place + 2
    return None


def _builtin(resolver: Resolver, item: Item, following: Item | None, group: Group | None) -> str:
    word = cast(Word, item.core)
    text, below = word.text, item.script("_")
    if word.kind == "function":
        return text
    is_own = resolver.naming or Name(text) in resolver.glossary.functions
    if text == "MSE" and group and not is_own and len(items := list(items_in(group.parts[0]))) <= 3:
        hatted = any(isinstance(each.core, Word) and each.core.accent == "hat" for each in items)
        return text if hatted or len(group.parts) == 2 else ""
    if text == "sigma" and group and group.bracket == "{":  # σ²{b₁} and σ{b₀, b₁}
        return "Cov" if len(group.parts) == 2 else "SD" * _may_be_random(resolver, group)
    if resolver.glossary.knows(Name(text)) or word.accent or following is None:
        return ""
    if text == "E":
        return "E" if group or not below else ""
    if not group or not group.bracket:
        return ""
    if text == "P" and group.parts[0].signs:
        return "Pr"
    if text == "psi" and below and below.text == "1":
        return "trigamma"
    is_factor = any(m.name == Name(text) and not m.called for m in resolver.usage.mentions)
    # Φ⁻¹(u) and ψ′(a) are no products. Γ⁻¹(a − b) may be one.
    is_marked = bool(item.scripts) and (bool(below) or text not in ("Phi", "psi"))
    if is_marked or is_factor or word.bold:
        return ""
    is_r_code = "%*%" in resolver.text or "solve(" in resolver.text
    if text == "t" and not (is_r_code or any(resolver.glossary.shapes.values())):
        return ""
    return _BRACKETED_ONLY.get(text, "")


def _may_be_random(resolver: Resolver, group: Group) -> bool:
    """σ²{b₁} is a variance, but σ²{1 + 1/n} and s²{1 − hᵢᵢ} are products."""
    letters = "b y Y e epsilon Z U V" if _is_x_fixed(resolver) else "b y Y e epsilon Z U V x X"
    # The y of S_xy, or of s_y, is a label.
    labels = {id(w) for item in items_in(group.parts[0]) for w in top_level(item.script("_"))}
    items = (item for item in items_in(group.parts[0]) if id(item) not in labels)
    words = (item.core for item in items if isinstance(item.core, Word))
    return any(word.accent in ("hat", "tilde") or word.text in letters.split() for word in words)


def _is_x_fixed(resolver: Resolver) -> bool:
    laws = resolver.glossary.context.laws
    is_random = any(
        isinstance(law, Autoregression) or Name("x") in getattr(law, "columns", ()) for law in laws
    )
    return any(isinstance(law, IndependentRows) for law in laws) and not is_random


def _applied(
    resolver: Resolver, function: str, items: Run, place: int, group: Group | None
) -> tuple[Expr, int]:
    item, first = items[place], items[place + 1]
    end = (
        _reach(resolver, function, items, place + 1, group)
        if group
        else _bare_reach(resolver, function, items, place + 1)
    )
    outside = None
    if end is not None:
        args = [resolver.run(items[place + 1 : end])]
        if group or (isinstance(args[0], Mul) and not _is_prefix(first)):
            resolver.note(f"{function} is read as applying to all of {pretty(args[0])}")
    else:
        assert group
        _require_fixed(resolver, function, group.given)
        args, end, outside = matrices.listed_values(resolver, group.parts), place + 2, first
    for arg in args:
        operators.close(resolver.scope, arg)
    value = decorated(resolver, item, function, args)
    return (resolver.scripted(value, outside) if outside else value), end


def _probability(resolver: Resolver, item: Item, group: Group | None) -> Expr:
    """P(y = 1) is E[y] for a Bernoulli variable."""
    if group and len(group.parts) == 1 and group.parts[0].signs == ("=",) and not item.scripts:
        variable, value = map(resolver.side, group.parts[0].sides)
        for law in resolver.glossary.context.laws:
            is_binary = isinstance(law, IndependentRows) and law.family == "bernoulli"
            is_its = isinstance(variable, Sym) and variable.name in getattr(law, "columns", ())
            if is_binary and is_its and value in (ZERO, ONE):
                _require_fixed(resolver, "E", group.given)
                return call("E", variable if value == ONE else 1 - variable)
    raise resolver.fail("Of probabilities, only P(y = 1) of a Bernoulli y can be checked.", item.at)


def _is_prefix(item: Item) -> bool:
    return isinstance(item.core, Word) and (item.core.kind != "name" or item.text == "E")


def _bare_reach(resolver: Resolver, function: str, items: Run, start: int) -> int:
    """Without brackets, the argument is one call or sum, or else a run of names: log 2πσ²."""

    def call_end(place: int) -> int | None:
        bracketed = place + 1 < len(items) and isinstance(items[place + 1].core, Group)
        is_name = isinstance(items[place].core, Word) and not _is_prefix(items[place])
        found = called(resolver, items, place) if bracketed and is_name else None
        return found[1] if found else None

    end = start
    while _is_prefix(items[end]) and end + 1 < len(items):
        if items[end].core == Word(items[end].text, "operator"):
            return len(items)
        end += 1
    end = call_end(end) or end + 1
    while function != "sqrt" and end < len(items):
        if not _joins(function, items[end - 1 : end + 1]) or call_end(end):
            break
        end += 1
    return end


def _reach(resolver: Resolver, function: str, items: Run, start: int, group: Group) -> int | None:
    """Where the argument ends, or None if it is just the bracket that follows."""
    first = items[start]
    if len(group.parts) > 1 or group.given or not group.bracket:
        return None
    power = first.script("^")
    if function == "tr":  # tr(X′X)⁻¹
        return start + 1 if power and not power.text else None
    if function == "log":  # log(1 − p)^y
        return start + 1 if power and not power.text.isdigit() else None
    # Books write E(X − μ)² and E(X − μ)(Y − ν) for the mean of the whole product.
    if function != "E" or len(group.parts[0].sides[0].terms) == 1:
        return None
    if power and ("E", group.bracket) in resolver.usage.holds_powers:  # unless it is set apart
        return None
    end = start + 1
    while end < len(items) and group.bracket == "(" and _is_bracket(items[end]):
        end += 1
    return end if end > start + 1 or power else None


def _is_bracket(item: Item) -> bool:
    return isinstance(item.core, Group) and item.core.bracket == "(" and item.joint in ("", " ")


def _joins(function: str, pair: Run) -> bool:
    earlier, later = pair
    is_plain = isinstance(later.core, Word | Number) and not _is_prefix(later)
    if function in ("tr", "E") and _is_bracket(later):
        return True
    return is_plain and later.joint in ("", " ") and isinstance(earlier.core, Word | Number)


def _require_fixed(resolver: Resolver, function: str, given: tuple[Chain, ...]) -> None:
    """Conditioning on what is not random changes nothing; other conditioning is not known."""
    if not given:
        return
    fixed = {"dots", "beta", "sigma", "theta", "mu", "n", "i", "j"}
    if _is_x_fixed(resolver):
        fixed |= {"x", "X"}
    for part in given:
        words = {item.text for item in items_in(part) if isinstance(item.core, Word)}
        numbers = part.signs and any(isinstance(item.core, Number) for item in items_in(part))
        if function not in MOMENTS or numbers or not words <= fixed:
            problem = "Only conditioning on the fixed predictors, as in E[y | X], can be checked."
            raise resolver.fail(problem, part.sides[0].at)
    resolver.note("what is given after the bar is not random, so the condition changes nothing")


def _looks_called(resolver: Resolver, name: Name) -> bool:
    """A product w·x would need no brackets. A capital that also stands alone is a matrix."""
    uses = [m.arguments for m in resolver.usage.mentions if m.name == name]
    is_factor = name.base in _USUAL_FACTORS or (name.base[0].isupper() and not all(uses))
    return not is_factor and any(len(u) == 1 and u[0].isalpha() for u in uses if u)


def _named_call(resolver: Resolver, item: Item, group: Group) -> Expr | None:
    """γ(k), ℓ(θ) or f′(x). A name before a bracket is otherwise a factor."""
    word, glossary = cast(Word, item.core), resolver.glossary
    primes = item.scripts.count(Script("'"))
    plain = Name(word.text, "", word.accent)
    if plain in glossary.series and not item.script("_") and len(group.parts) == 1:
        if group.bracket == "(" and not primes:
            return resolver.scripted(Sym(plain, (resolver.lone(group.parts[0]),)), item)
    is_spread = word.text == "s" and group.bracket == "{" and _may_be_random(resolver, group)
    if is_spread and Name("se") in glossary.functions:
        callee: Expr = symbol("se")  # s{b₁}
    elif word.text in ("I", "J") and not any(glossary.shapes.values()) and not word.bold:
        callee = Sym(Name(word.text, "n" * bool(item.script("_"))))
        if len(group.parts[0].sides[0].terms) > 1 or len(resolver.usage.matrices) > 1:
            return None
    elif word.text in _USUAL_FUNCTIONS and spelling(item.script("_")) == "n":
        callee = Sym(Name(word.text, "n"))  # the likelihood of n observations
    else:
        callee = symbols.named(resolver, word, item.script("_"))
    if not isinstance(callee, Sym) or callee.indices:
        return None
    name = glossary.aliases.get(callee.name, callee.name)
    name = name if name in glossary.functions else callee.name
    if not (name in glossary.functions or resolver.naming or len(group.parts) > 1):
        is_word = len(word.text) > 2 and word.text[1:].islower() and word.text not in GREEK
        usual = (
            word.text in (*_USUAL_FUNCTIONS, "I", "J", "Delta")
            or is_word
            or (not item.script("^") and _looks_called(resolver, plain))
        )
        if glossary.knows(name) or not usual or word.bold:
            return None
        resolver.note(f"{pretty(Sym(name))}(…) is read as a function, not a product")
    if len(group.parts) > 1 and name not in glossary.functions and callee.shape:
        return None  # X(a, b)′
    args = tuple(map(resolver.lone, group.parts + group.given))
    head = glossary.functions.get(name)
    if head and len(head.args) != len(args) and not resolver.naming:
        raise resolver.fail(f"This function is defined as {pretty(head)}.", item.at)
    use = symbols.applied(resolver, name, args)
    value: Expr = use
    for _ in range(primes):
        value = Derivative(value, derivatives.at_a_name(resolver, use, item))
    powers = tuple(script for script in item.scripts if script.mark not in "_'")
    if (power := item.script("^")) and not power.text.isdigit():
        raise resolver.fail("An inverse function cannot be checked.", power.at)
    return resolver.scripted(value, replace(item, scripts=powers))

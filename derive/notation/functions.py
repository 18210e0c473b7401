"""Functions and how far their arguments reach; whether f(x) is a call or a product."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast, get_args

from derive.core.context import Autoregression, IndependentRows
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    TWO,
    Builtin,
    Derivative,
    Div,
    Expr,
    N,
    Name,
    Pow,
    Stack,
    Sum,
    Sym,
    Transpose,
    call,
    symbol,
)  # fmt: skip
from derive.core.tree import map_children, substitute
from derive.notation import derivatives, matrices, operators, symbols
from derive.notation.indices import free_indices
from derive.notation.printer import pretty
from derive.notation.syntax import Chain, Group, Item, Macro, Number, Script, Word, items_in

if TYPE_CHECKING:
    from derive.notation.resolver import Resolver, Run

MOMENTS = ("E", "Var", "Cov", "Corr", "SD")
_ARITIES = {"Cov": (1, 2), "Corr": (2,), "binomial": (2,), "bias": (1, 2), "MSE": (1, 2)}
_BRACKETED_ONLY = {"V": "Var", "Gamma": "gamma", "Phi": "Phi", "psi": "digamma", "t": "transpose"}
_USUAL_FUNCTIONS = ("f", "g", "ell", "L", "l", "se", "SE")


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
        if function == "unsupported":
            raise resolver.fail("This function is outside what can be checked.", item.at)
        return _applied(resolver, function, items, place, group)
    if following and group and group.bracket in ("(", "{"):
        if (value := _named_call(resolver, item, group)) is not None:
            return resolver.scripted(value, following), place + 2
    return None


def _builtin(resolver: Resolver, item: Item, following: Item | None, group: Group | None) -> str:
    word = cast(Word, item.core)
    text, below = word.text, item.script("_")
    if word.kind == "function":
        return text
    if text == "MSE" and group and len(items := list(items_in(group.parts[0]))) <= 3:
        hatted = any(isinstance(each.core, Word) and each.core.accent == "hat" for each in items)
        return text if hatted or len(group.parts) == 2 else ""
    if text == "sigma" and group and group.bracket == "{":  # σ²{b₁} and σ{b₀, b₁}
        return "Cov" if len(group.parts) == 2 else "SD"
    if resolver.glossary.knows(Name(text)) or word.accent or following is None:
        return ""
    if text == "E":
        return "E" if group or not below else ""
    if not group or not group.bracket:
        return ""
    if text == "P" and group.parts[0].signs:
        return "unsupported"
    if text == "psi" and below and below.text == "1":
        return "trigamma"
    is_factor = any(m.name == Name(text) and not m.called for m in resolver.usage.mentions)
    if item.scripts or is_factor or word.bold:
        return ""
    if text == "t" and not any(resolver.glossary.shapes.values()):
        return ""
    return _BRACKETED_ONLY.get(text, "")


def _applied(
    resolver: Resolver, function: str, items: Run, place: int, group: Group | None
) -> tuple[Expr, int]:
    item, first = items[place], items[place + 1]
    end = _reach(function, items, place + 1, group)
    outside = None
    if end is not None:
        args = [resolver.run(items[place + 1 : end])]
        if (end > place + 2 and not _is_prefix(first)) or group:
            resolver.note(f"{function} is read as applying to all of {pretty(args[0])}")
    else:
        assert group
        _require_fixed(resolver, function, group.given)
        args, end, outside = matrices.listed_values(resolver, group.parts), place + 2, first
    for arg in args:
        operators.close(resolver.scope, arg)
    value = _decorated(resolver, item, function, args)
    return (resolver.scripted(value, outside) if outside else value), end


def _is_prefix(item: Item) -> bool:
    return isinstance(item.core, Word) and (item.core.kind != "name" or item.text == "E")


def _reach(function: str, items: Run, start: int, group: Group | None) -> int | None:
    """Where the argument ends, or None if it is just the bracket that follows."""
    first = items[start]
    if group is None:
        if _is_prefix(first) and first.core == Word(first.text, "operator"):
            return len(items)
        end = start + 1
        while _is_prefix(items[end - 1]) and end < len(items):
            end += 1
        while (
            function != "sqrt" and end < len(items) and _joins(function, items[end - 1 : end + 1])
        ):
            end += 1
        return end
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
    laws = resolver.glossary.context.laws
    fixed = {"dots", "beta", "sigma", "theta", "mu", "n", "i", "j"}
    x_is_random = any(
        isinstance(law, Autoregression) or Name("x") in getattr(law, "columns", ()) for law in laws
    )
    if any(isinstance(law, IndependentRows) for law in laws) and not x_is_random:
        fixed |= {"x", "X"}
    for part in given:
        words = {item.text for item in items_in(part) if isinstance(item.core, Word)}
        numbers = part.signs and any(isinstance(item.core, Number) for item in items_in(part))
        if function not in MOMENTS or numbers or not words <= fixed:
            problem = "Only conditioning on the fixed predictors, as in E[y | X], can be checked."
            raise resolver.fail(problem, part.sides[0].at)
    resolver.note("what is given after the bar is not random, so the condition changes nothing")


def _decorated(resolver: Resolver, item: Item, function: str, args: list[Expr]) -> Expr:
    """The call, with what is written on the function's name: log₁₀, sin², tanh⁻¹, a hat."""
    word, below, power = cast(Word, item.core), item.script("_"), item.script("^")
    exponent = resolver.argument(power) if power else None
    if exponent == MINUS_ONE:
        inverses = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "logit": "expit"}
        if function not in inverses:
            raise resolver.fail(f"The inverse of {function} is not known.", item.at)
        function, exponent = inverses[function], None
    if function == "SD" and exponent == TWO:
        function, exponent = "Var", None
    if any(script.mark not in "_^" for script in item.scripts) or word.accent not in ("", "hat"):
        raise resolver.fail(f"The mark on {function} has no known meaning.", item.at)
    value = _value(resolver, function, args, item.at)
    if below and function == "log":
        value = value if below.text == "e" else value / call("log", resolver.argument(below))
    elif below and function != "trigamma" and not (function in MOMENTS and below.text == "theta"):
        raise resolver.fail(f"The subscript of {function} has no known meaning.", below.at)
    if word.accent:
        value = _estimated(resolver, function, value, item.at)
    return Pow(value, exponent) if exponent else value


def _estimated(resolver: Resolver, function: str, value: Expr, at: int) -> Expr:
    """An estimated variance has s in place of σ."""
    if function not in ("Var", "Cov", "SD") or Name("s") not in resolver.glossary.defined:
        raise resolver.fail(f"An estimated {function} has no meaning in this context.", at)
    return resolver.expression("s/sigma" if function == "SD" else "s^2/sigma^2") * value


def _value(resolver: Resolver, function: str, args: list[Expr], at: int) -> Expr:
    if function == "diag" and len(args) > 1:
        args = [matrices.column(resolver, args, at)]
    if function == "diff" and len(args) == 2 and isinstance(args[1], Sym):
        return Derivative(*args)
    counts = _ARITIES.get(function, (1,))
    if len(args) not in counts or function == "diff":
        raise resolver.fail(f"{function} cannot take {len(args)} argument(s) like these.", at)
    first = args[0]
    match function:
        case "Cov" if len(args) == 1:
            return call("Var", first)
        case "SD":
            return call("sqrt", call("Var", first))
        case "Corr":
            return call("Cov", *args) / call("sqrt", call("Var", first) * call("Var", args[1]))
        case "bias":
            return call("E", first) - _target(resolver, args, at)
        case "MSE":
            return call("E", (first - _target(resolver, args, at)) ** 2)
        case "inv":
            return Pow(first, MINUS_ONE)
        case "transpose":
            return Transpose(first)
        case "mean":
            return _mean(resolver, first)
        case "sinh":
            return (call("exp", first) - call("exp", -first)) / 2
        case "cosh":
            return (call("exp", first) + call("exp", -first)) / 2
        case "diag" if len(free := free_indices(first, resolver.glossary)) == 1:
            if not resolver.scope.fixes(free[0]):
                args = [Stack(first, free[0], None, (N, ONE))]
    assert function in get_args(Builtin)
    return call(cast(Builtin, function), *args)


def _target(resolver: Resolver, args: list[Expr], at: int) -> Expr:
    """What an estimator estimates: the second argument, or else its own name without the hat."""
    if len(args) == 2:
        return args[1]
    estimator = args[0].base if isinstance(args[0], Pow) else args[0]
    if not isinstance(estimator, Sym) or estimator.name.accent not in ("hat", "tilde"):
        raise resolver.fail("Name what is estimated too, as in bias(s^2, sigma^2).", at)
    target = replace(estimator, name=replace(estimator.name, accent=""))
    return substitute(args[0], {estimator: target})


def _mean(resolver: Resolver, body: Expr) -> Expr:
    """The average over the observations; the columns in \\overline{xy} need no index."""
    i, glossary = symbol("i"), resolver.glossary

    def indexed(expr: Expr) -> Expr:
        if isinstance(expr, Sym) and not expr.indices and not expr.name.label:
            name = glossary.standard(expr.name, 1)
            if glossary.has(name, 1) or (name.base in tuple("uvwxyz") and not name.accent):
                return Sym(name, (i,))
        return expr if isinstance(expr, Sym) else map_children(expr, indexed)

    return Sum(body if i in free_indices(body, glossary) else indexed(body), i, ONE, N) / N


def expanded(resolver: Resolver, macro: Macro, item: Item) -> Expr:
    args = [resolver.argument(arg) for arg in macro.args]
    for arg in args:
        operators.close(resolver.scope, arg)
    match macro.name:
        case "frac":
            return Div(*args)
        case "binom":
            return call("binomial", *args)
        case "sqrt":
            return call("sqrt", *args)
        case "root":
            return Pow(args[1], 1 / args[0])
        case "bar":
            return _mean(resolver, args[0])
    raise resolver.fail(f"A {macro.name} can go only on a name.", item.at)


def _named_call(resolver: Resolver, item: Item, group: Group) -> Expr | None:
    """γ(k), ℓ(θ) or f′(x). A name before a bracket is otherwise a factor."""
    word, glossary = cast(Word, item.core), resolver.glossary
    primes = item.scripts.count(Script("'"))
    plain = Name(word.text, "", word.accent)
    if plain in glossary.series and not item.script("_") and len(group.parts) == 1:
        if group.bracket == "(" and not primes:
            return resolver.scripted(Sym(plain, (resolver.lone(group.parts[0]),)), item)
    if word.text == "s" and group.bracket == "{" and Name("se") in glossary.functions:
        callee: Expr = symbol("se")  # s{b₁}
    elif word.text in ("I", "J") and not any(glossary.shapes.values()) and not word.bold:
        callee = Sym(Name(word.text, "n" * bool(item.script("_"))))
        if len(group.parts[0].sides[0].terms) > 1 or len(resolver.usage.matrices) > 1:
            return None
    else:
        callee = symbols.named(resolver, word, item.script("_"))
    if not isinstance(callee, Sym) or callee.indices:
        return None
    name = glossary.aliases.get(callee.name, callee.name)
    name = name if name in glossary.functions else callee.name
    if not (name in glossary.functions or resolver.naming or len(group.parts) > 1):
        is_word = len(word.text) > 3 and word.text.islower() and word.text not in symbols.GREEK
        usual = word.text in (*_USUAL_FUNCTIONS, "I", "J") or is_word
        if glossary.knows(name) or not usual or word.bold:
            return None
        resolver.note(f"{pretty(Sym(name))}(…) is read as a function, not a product")
    if len(group.parts) > 1 and name not in glossary.functions and callee.shape:
        return None  # X(a, b)′
    args = tuple(map(resolver.lone, group.parts + group.given))
    head = glossary.functions.get(name)
    if head and len(head.args) != len(args) and not resolver.naming:
        raise resolver.fail(f"This function is defined as {pretty(head)}.", item.at)
    use = symbols.applied(resolver, Sym(name), args)
    value: Expr = use
    for _ in range(primes):
        value = Derivative(value, derivatives.at_a_name(resolver, use, item))
    powers = tuple(script for script in item.scripts if script.mark not in "_'")
    if (power := item.script("^")) and not power.text.isdigit():
        raise resolver.fail("An inverse function cannot be checked.", power.at)
    return resolver.scripted(value, replace(item, scripts=powers))

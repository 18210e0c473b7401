"""What each named function means, in terms of the few that formulas have."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, cast, get_args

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
from derive.core.tree import substitute, walk
from derive.notation import matrices, operators
from derive.notation.indices import free_indices, with_row_index
from derive.notation.printer import pretty
from derive.notation.syntax import Item, Macro, Word

if TYPE_CHECKING:
    from derive.notation.resolver import Resolver

MOMENTS = ("E", "Var", "Cov", "Corr", "SD")
_ARITIES = {"Corr": (2,), "binomial": (2,)} | dict.fromkeys(
    ("Cov", "bias", "MSE", "crossprod"), (1, 2)
)


def decorated(resolver: Resolver, item: Item, function: str, args: list[Expr]) -> Expr:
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
    if function in ("Corr", "sinh", "cosh", "bias", "MSE", "crossprod"):
        resolver.spend(sum(1 for _ in walk(value)), item.at)
    if below and function == "log":
        value = value if below.text == "e" else value / call("log", resolver.argument(below))
    elif (
        below
        and function != "trigamma"
        and not (function in (*MOMENTS, "bias", "MSE") and below.text in ("theta", "beta"))
    ):
        raise resolver.fail(f"The subscript of {function} has no known meaning.", below.at)
    if word.accent and not (function in MOMENTS[1:] and _of_the_data(resolver, function, args)):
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
    if function in MOMENTS[1:] and (statistic := _of_the_data(resolver, function, args)):
        return statistic
    match function:
        case "Cov" if len(args) == 1:
            return call("Var", first)
        case "log" if first == symbol("e"):
            return call("log", call("exp", ONE))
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
        case "crossprod":
            return Transpose(first) * args[-1]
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


def _of_the_data(resolver: Resolver, function: str, args: list[Expr]) -> Expr | None:
    """Beside data, cov(x, y) of whole columns is the sample covariance, as it is in R."""
    is_fitted = any(m.name == Name("beta", "", "hat") for m in resolver.usage.mentions)
    data = tuple(map(symbol, "xyXY" if is_fitted else "xy"))
    columns = "".join(arg.name.base.lower() for arg in args if arg in data)
    is_population = any(m.name.base in ("E", "mu", "sigma") for m in resolver.usage.mentions)
    if (
        len(columns) < len(args)
        or is_population
        or Name("s", "xy") not in resolver.glossary.defined
    ):
        return None
    u, v = columns[0], columns[-1]
    formulas = {"SD": f"s_{u}", "Corr": f"r_{u}{v}"}
    statistic = resolver.expression(formulas.get(function, f"s_{u}^2" if u == v else "s_xy"))
    resolver.note(f"{function}({', '.join(columns)}) is read as {pretty(statistic)}")
    return statistic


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
    return Sum(with_row_index(body, resolver.glossary), symbol("i"), ONE, N) / N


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

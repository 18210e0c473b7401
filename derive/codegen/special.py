"""The NumPy or SciPy routine for each function, and for the compositions that have their own."""

from derive.core.expr import MINUS_ONE, ONE, Add, Call, Expr, Neg

_ROUTINES = {
    **{name: f"np.{name}({{}})" for name in ("exp", "log", "sqrt", "abs", "sin", "cos", "tan")},
    **{name: f"np.arc{name[1:]}({{}})" for name in ("asin", "acos", "atan", "atanh")},
    **{name: f"special.{name}({{}})" for name in ("logit", "gamma", "digamma")},
    "tanh": "np.tanh({})",
    "expit": "expit({})",
    "trigamma": "special.zeta(2, {})",
    "Phi": "special.ndtr({})",
    "binomial": "special.binom({}, {})",
    "delta": "np.where(np.equal({}, {}), 1.0, 0.0)",
}
_LOGARITHMS = {
    "expit": "log_expit({})",
    "gamma": "special.gammaln({})",
    "Phi": "special.log_ndtr({})",
}


def scalar_function(expr: Expr) -> tuple[str, tuple[Expr, ...]] | None:
    """A template and its operands, if one routine computes `expr` entry by entry."""
    match expr:
        case Call("log", (Call("factorial", (arg,)),)):
            return _LOGARITHMS["gamma"], (arg + 1,)
        case Call("log", (Call(inner, args),)) if inner in _LOGARITHMS:
            return _LOGARITHMS[inner], args
        case Call("log", (Add((first, Neg(Call("exp")))),) as args) if first == ONE:
            return _ROUTINES["log"], args  # of expm1, which keeps its digits near 0
        case Call("log", (Add((first, second)),)) if ONE in (first, second):
            return "np.log1p({})", (second if first == ONE else first,)
        case Add((Call("exp", args), other)) if other == MINUS_ONE:
            return "np.expm1({})", args
        case Add((other, Neg(Call("exp", args) as power))) if other == ONE:
            return "-{}", (Add((power, MINUS_ONE)),)
        case Call("factorial", (arg,)):
            return _ROUTINES["gamma"], (arg + 1,)
        case Call(function, args) if function in _ROUTINES:
            return _ROUTINES[function], args
    return None

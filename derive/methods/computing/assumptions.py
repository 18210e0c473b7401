"""Which of the model's assumptions the value of a mean or a variance rests on, in words."""

from collections.abc import Iterable, Iterator

from derive.algebra.unfolding import unfolded
from derive.contexts.randomness import law_of
from derive.core.context import Autoregression, Context, IndependentRows, RandomVector
from derive.core.expr import Add, Call, Div, Expr, Mul, Name, Pow, Sum, Sym, as_number
from derive.core.tree import children, free_symbols, walk
from derive.core.wording import with_and
from derive.steps.dependence import is_random, stands_for

_FAMILIES = {"bernoulli": "the Bernoulli law", "poisson": "the Poisson law"}
_NO_POLYNOMIAL = 1000


def degree(expr: Expr, context: Context) -> int:
    """Its degree in the random terms, if it is a polynomial in them; otherwise a large number."""
    if not is_random(expr, context):
        return 0
    if isinstance(expr, Sym):
        body = context.meaning(expr)
        return 1 if body is None else degree(body, context)
    parts = [degree(child, context) for child in children(expr)]
    match expr:
        case Mul():
            return sum(parts)
        case Pow(Sym() as root, exponent) if (square := stands_for(root**2, context)) is not None:
            halves = as_number(exponent)
            return degree(Pow(square, exponent / 2), context) if halves else _NO_POLYNOMIAL
        case Pow(_, exponent):
            power = as_number(exponent)
            whole = power is not None and power > 0 and power.denominator == 1
            return parts[0] * int(power) if whole and power else _NO_POLYNOMIAL
        case Div() if parts[1]:
            return _NO_POLYNOMIAL
        case Call(function) if function not in ("tr", "diag"):
            return _NO_POLYNOMIAL
    return max(parts)


def is_polynomial(moment: Call, context: Context) -> bool:
    return all(degree(arg, context) < _NO_POLYNOMIAL for arg in moment.args)


def assumptions_behind(moments: Iterable[Call], context: Context) -> str:
    """Such as "independence and equal variance". Empty if no law is known."""
    return with_and(dict.fromkeys(word for moment in moments for word in _behind(moment, context)))


def _behind(moment: Call, context: Context) -> Iterator[str]:
    order = sum(degree(arg, context) for arg in moment.args) * (1 + (moment.function == "Var"))
    inside = unfolded(Add(moment.args), context)
    variables = [s for s in walk(inside) if isinstance(s, Sym) and law_of(s.name, context)]
    laws = dict.fromkeys(law_of(sym.name, context) for sym in variables)
    has_rows = any(sym.shape for sym in variables) or any(
        isinstance(node, Sum) and is_random(node, context) for node in walk(inside)
    )
    several = has_rows or len(laws) > 1 or len({sym.indices for sym in variables}) > 1
    yield from ["independence"] * (len(laws) > 1 and order > 1)
    for law in laws:
        if isinstance(law, Autoregression):
            noise = any(sym.name == law.noise for sym in variables)
            yield "noise that is independent of the past" if noise else "stationarity"
        elif isinstance(law, RandomVector):
            yield from ["the given mean"] * (moment.function == "E")
            yield from ["the given covariance matrix"] * (order > 1)
            yield from ["normality"] * (order > 2 and law.normal)
        elif isinstance(law, IndependentRows):
            yield from ["independence"] * (several and order > 1)
            yield from _of_one_row(law, moment, order, context)


def _of_one_row(law: IndependentRows, moment: Call, order: int, context: Context) -> Iterator[str]:
    if law.family in _FAMILIES:
        yield _FAMILIES[law.family]
        return
    has_errors = Name("epsilon") in (*law.columns, *(d.head.name for d in context.definitions))
    if moment.function == "E":
        common = law.index is not None and not _varies(law, law.means)
        yield (
            "errors of mean zero" if has_errors else "a common mean" if common else "the given mean"
        )
    variances = [value for powers, value in law.central if sum(powers) == 2]
    if order > 1 and variances and not _between_rows(moment, context):
        equal = law.index is not None and not _varies(law, variances)
        yield "equal variance" if equal else "the given variance"
    if order > 2:
        yield "normality" if law.family == "normal" else "the higher moments of one common law"


def _varies(law: IndependentRows, formulas: Iterable[Expr]) -> bool:
    return any(law.index in free_symbols(formula) for formula in formulas)


def _between_rows(moment: Call, context: Context) -> bool:
    """Whether it is the covariance of two observations that are plainly not the same one."""
    match moment.args:
        case (Sym(first, rows), Sym(second, others)):
            laws = {law_of(first, context), law_of(second, context)}
            numbered = all(as_number(row) is not None for row in rows + others)
            return None not in laws and (len(laws) > 1 or (numbered and rows != others))
    return False

"""The textbook confidence interval that goes with a statistic."""

from dataclasses import dataclass
from fractions import Fraction
from typing import SupportsFloat

from derive.core.errors import DeriveError
from derive.core.expr import Apply, Expr, N, Name, Num, Relation, Sym, call
from derive.notation.reader import read_expression
from derive.teaching.simulating.moments import degree, proved_form
from derive.teaching.simulating.question import Question
from derive.teaching.simulating.values import Values

_PARAMETERS = {"sample": 1, "simple": 2}


@dataclass(frozen=True)
class Interval:
    """`links` say that the interval holds its target."""

    name: str
    links: tuple[Relation, Relation]
    level: float


def textbook_interval(question: Question, values: Values, level: float) -> Interval:
    from scipy import special

    statistic, context = question.statistic, question.context
    if statistic is None:
        raise DeriveError("An inequality is its own interval. Leave out `coverage`.")
    if isinstance(level, bool) or not isinstance(level, int | float) or not 0.5 <= level < 1:
        raise DeriveError(f"coverage is a level from 0.5 to below 1, such as 0.95, not {level!r}.")
    tail, df = (1 + level) / 2, values.n - _PARAMETERS.get(context.name, values.p)
    if values.n < 4 or df < 1:
        raise DeriveError("There are too few rows for an interval. Try a larger n.")

    def read(text: str) -> Expr:
        return read_expression(text, context)

    def interval(name: str, low: Expr, target: Expr, high: Expr) -> Interval:
        return Interval(name, (Relation(low, "<=", target), Relation(target, "<=", high)), level)

    z = _quantile(special.ndtri(tail))
    if context.name == "sample" and statistic == read("r"):
        centre, margin = call("atanh", statistic), z / call("sqrt", N - 3)
        low, high = call("tanh", centre - margin), call("tanh", centre + margin)
        return interval("interval from Fisher's $z$", low, read("rho"), high)
    if context.name == "ar1" and statistic == Sym(Name("phi", accent="hat")):
        margin = z * call("sqrt", (1 - statistic**2) / N)
        return interval(
            "large-sample interval", statistic - margin, read("phi"), statistic + margin
        )
    if context.name in ("sample", "simple", "multiple", "ar1", "ar2"):
        is_series = context.name.startswith("ar")
        if not is_series and statistic in map(read, ("s^2", "MSE")):
            low, high = (
                df * statistic / _quantile(special.chdtri(df, p)) for p in (1 - tail, tail)
            )
            return interval(r"$\chi^2$ interval", low, read("sigma^2"), high)
        t = _quantile(special.stdtrit(df - is_series, tail))
        target = (
            proved_form(call("E", statistic), context) if degree(statistic, context) == 1 else None
        )
        if target and statistic == read(r"\bar x"):
            margin = t * read(r"s/\sqrt{n}")
            return interval("$t$ interval", statistic - margin, target, statistic + margin)
        if target and not is_series:
            margin = t * Apply(Name("se"), (statistic,))
            return interval("$t$ interval", statistic - margin, target, statistic + margin)
    raise DeriveError(
        "There is a textbook interval for a mean, a coefficient or another linear statistic, and "
        "for s^2, r and phihat. Write any other as an inequality: 'xbar - 1 < mu < xbar + 1'."
    )


def _quantile(value: SupportsFloat) -> Expr:
    return Num(Fraction(float(value)), f"{float(value):.{3 if float(value) > 0.1 else 6}f}")

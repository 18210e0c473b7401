"""The autocovariances of an autoregression of fixed order, from its own equations."""

from derive.core.context import Autoregression
from derive.core.expr import Expr, Sym, as_expr, as_number, call, is_call, symbol
from derive.core.tree import walk
from derive.methods.computing.route import Route
from derive.notation.printer import latex
from derive.steps import rules as r
from derive.steps.rules.rule import leading_to, remembered_value
from derive.steps.terms import product, tidy, total

_LONGEST_LAG = 4


def autocovariance_equations(route: Route) -> bool:
    """Adds an equation for each lag as a side result, and says whether the line needs them."""
    for law in route.context.laws:
        if isinstance(law, Autoregression) and law.coefficients:
            uses = (
                n for n in walk(route.now) if isinstance(n, Sym) and n.name == law.autocovariance
            )
            if lags := [lag for use in uses if (lag := as_number(use.indices[0])) is not None]:
                last = min(max(len(law.coefficients), *map(int, map(abs, lags))), _LONGEST_LAG)
                known = {lemma.start for lemma in route.lemmas}
                found = (_equation(route, law, lag) for lag in range(last + 1))
                route.lemmas += [lemma for lemma in found if lemma.start not in known]
                return True
    return False


def _equation(route: Route, law: Autoregression, lag: int) -> Route:
    time = symbol("t")

    def earlier(steps: int) -> Expr:
        return Sym(law.series, (tidy(time - steps),))

    past = (product(weight, earlier(k)) for k, weight in enumerate(law.coefficients, 1))
    model = total([*past, Sym(law.noise, (time,))])
    lemma = route.aside(Sym(law.autocovariance, (as_expr(lag),)))
    reason = f"Put in the model for ${latex(earlier(0))}$."
    noise = r.Rule(remembered_value, reason="The noise is independent of the past.")
    lemma.take_each(
        leading_to(call("Cov", model, earlier(lag)), reason),
        r.bilinearity().fine(),
        r.together(
            r.autocovariances(), noise.at(lambda node: is_call(node, "Cov")), r.cancel()
        ).because("By stationarity, and since the noise is independent of the past."),
    )
    return lemma

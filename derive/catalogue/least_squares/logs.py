"""What logs do to the meaning of a slope, and to a variance."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, requiring, with_laws
from derive.core.context import Context, IndependentRows
from derive.core.expr import Name, call, symbol
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working


@topic("log-transforms", "elasticity, semi-elasticity, and stabilising a variance", place=5)
def log_transforms() -> Derivation:
    start = requiring(declaring(Context(), "x", "beta_0", "beta_1"), "x > 0")
    work = Working(
        "Log transforms",
        start,
        why="After a log, a slope speaks of percentages and no longer of units. A log also evens"
        " out a spread that grows with the mean, so that least squares gets its equal variances.",
        uses=["exponential-fit"],
    )
    work.given(
        "Logs are natural, and are taken of positive values only.",
        "The slopes describe the fitted curve, so the error term is left out.",
    )
    for part in (_elasticity, _semi_elasticity, _log_predictor, _stabilising):
        work.context = start
        part(work)
    return work.finish()


def _relative_slope(work: Working, log_response: str, scale: str) -> Chain:
    """The slope of y, multiplied by `scale`/y."""
    work.define(rf"y(x) = \exp({log_response})", "The model, solved for $y$.")
    slope = work.chain(r"\frac{d y(x)}{dx}").apply(
        r.unfold("y").fine(), r.differentiate(), r.fold("y(x)").because("Definition of $y$.")
    )
    return work.chain(work.read(scale) / work.read("y(x)") * slope.left).apply(
        r.substitute(slope).because("The slope above."), r.cancel()
    )


def _elasticity(work: Working) -> None:
    work.section(
        "Both in logs: an elasticity", r"The model is $\log y = \beta_0 + \beta_1 \log x$."
    )
    _relative_slope(work, r"\beta_0 + \beta_1 \log x", "x").result(
        "elasticity", r"With both in logs, 1% more $x$ goes with about $\beta_1$% more $y$."
    )


def _semi_elasticity(work: Working) -> None:
    work.section(
        "The response in logs: a semi-elasticity", r"The model is $\log y = \beta_0 + \beta_1 x$."
    )
    _relative_slope(work, r"\beta_0 + \beta_1 x", "1").result(
        "semi-elasticity",
        r"With $y$ in logs, a unit of $x$ goes with about $100\beta_1$% more $y$.",
    )
    work.say("That is a rate. Over a whole unit of $x$, the growth compounds.")
    growth = work.chain(r"\frac{y(x + 1)}{y(x)} - 1").apply(
        r.unfold("y"),
        r.together(
            r.combine_powers(),
            r.together(r.expand(), r.collect()).inside(),
            reason="Subtract the exponents.",
        ),
    )
    growth.result("relative change", r"The exact change, which matters unless $\beta_1$ is small.")
    growth.taylor({"beta_1": 0})


def _log_predictor(work: Working) -> None:
    work.section("The predictor in logs")
    work.define(r"y(x) = \beta_0 + \beta_1 \log x", "The model.")
    work.chain("y(2 x) - y(x)").apply(
        r.unfold("y"), r.expand_logs(), r.expand().fine(), r.collect()
    ).result("doubling", "With $x$ in logs, each doubling adds the same amount to $y$.")


def _stabilising(work: Working) -> None:
    work.section(
        "Stabilising a variance",
        r"Now let $y$ be random, with mean $\mu$ and a small standard deviation $\sigma$. Near its"
        " mean, a smooth function of it is almost a line, and has almost that line's variance.",
    )
    law = IndependentRows((Name("y"),), None, (symbol("mu"),), (((2,), symbol("sigma") ** 2),))
    work.context = requiring(
        with_laws(declaring(Context(), "y", "mu", "sigma", "c"), law), "mu > 0"
    )
    cases = (
        (r"\log y", "sigma = c mu", "The spread is proportional to the mean.", "Var(log y)"),
        (
            r"\sqrt{y}",
            "sigma^2 = mu",
            "The variance equals the mean, as for counts.",
            "Var(sqrt y)",
        ),
    )
    for transform, spread, words, name in cases:
        line = work.chain(transform).taylor({"y": "mu"})
        given = work.suppose(spread, words)
        variance = work.chain(call("Var", line.right)).apply(
            r.bilinearity(), r.moments(), r.substitute(given).fine(), r.cancel().key()
        )
        remark = f"To first order, if {work.tex(spread)}. It no longer depends on the mean."
        work.approximate_result(name, call("Var", line.left), variance.right, remark)

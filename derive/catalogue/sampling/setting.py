"""The models and the small facts that the topics of this chapter share."""

from derive.contexts.building import requiring
from derive.core.context import Context, Fact
from derive.core.expr import ZERO, Expr, Name, Relation, Sym
from derive.core.tree import children
from derive.steps import rules as r
from derive.steps.record import Independent
from derive.steps.terms import Term
from derive.steps.theorems import Theorem
from derive.steps.working import Chain, Line, Stated, Working

LINE = (
    r"For a line, $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$, where the $x_i$ are fixed and not"
    " all equal."
)
DESIGN = (
    r"In matrices, $\mathbf{y} = \mathbf{X}\boldsymbol{\beta} + \boldsymbol{\varepsilon}$, where"
    r" $\mathbf{X}$ is a fixed $n \times p$ matrix of full column rank."
)
ERRORS = r"The errors are independent, with mean zero and one variance $\sigma^2$."
NORMAL_ERRORS = r"The errors are independent and normal, with mean zero and variance $\sigma^2$."
CRITICAL = (
    r"Let $t^*$ cut off $\alpha/2$ in the upper tail of the pivot's $t$ law. The pivot lies"
    r" between $-t^*$ and $t^*$ with probability $1 - \alpha$. Solve each side."
)
INEXACT = r"the fit is not exact ($\mathrm{SSE} > 0$)"
_COVERAGE = r"With normal errors, both limits hold with probability $1 - \alpha$."

MEAN_ZERO = r.moments().because("The errors have mean zero.")
EQUAL_VARIANCE = r.moments().because(r"Equal variance: every error has variance $\sigma^2$.")
SPHERICAL = r.moments().because(
    r"The errors are independent with equal variance, so their covariance is $\sigma^2\mathbf{I}$."
)


def recalled(work: Working, start: str, source: str) -> Chain:
    """A result of an earlier topic, worked out again in one step."""
    return work.chain(start).apply(r.work_out().because(f"As in the topic {source}.").key())


def normal_law(work: Working, mean: Line, variance: Line) -> Stated:
    """The law of a linear function of normal errors, from its two moments."""
    (subject,) = children(mean.left)
    law = work.distributed(subject, "N", mean.right, variance.right)
    return work.cite(Theorem.NORMAL_COMBINATION, law, mean, variance)


def residual_maker(work: Working) -> None:
    work.recall("H", "The hat matrix.")
    work.define("M = I - H", "The residual maker, which is symmetric.")


def chi_square(work: Working, squares: Expr, matrix: str, *hypothesis: Line) -> Stated:
    """The law of a sum of squares that is ε′Aε, for the projection A of this name."""
    form = work.show(
        Relation(squares, "=", work.read(rf"\epsilon' {matrix} \epsilon")),
        f"The mean drops out, since {work.tex(f'{matrix} X beta = 0')}.",
        *hypothesis,
    )
    projection = work.show(f"{matrix}' {matrix} = {matrix}", "It is symmetric and idempotent.")
    trace = work.chain(f"tr({matrix})").apply(
        r.work_out().because("The trace of each hat matrix counts its columns.")
    )
    law = work.distributed(squares / work.read(r"\sigma^2"), "chi2", trace.right)
    return work.cite(Theorem.QUADRATIC_FORM, law, form, projection, trace)


def independent_projections(work: Working, first: str, second: str) -> Stated:
    between = work.chain(rf"Cov({first} \epsilon, {second} \epsilon)").apply(
        r.bilinearity(), r.moments(), r.vanish().because("The two projections are orthogonal.")
    )
    return independent(work, between)


def independent(work: Working, covariance: Line) -> Stated:
    """Two linear functions of normal errors, from their zero covariance."""
    return work.cite(
        Theorem.NORMAL_INDEPENDENCE, Independent(*children(covariance.left)), covariance
    )


def with_inexact_fit(work: Working, columns: str) -> None:
    """What a standard error needs in order to be positive."""
    spare = requiring(work.context, f"n > {columns}", "there are more rows than coefficients")
    work.context = requiring(spare, "SSE > 0", INEXACT)


def interval(work: Working, pivot: Expr, unknown: str, name: str) -> None:
    """Solves −t* ≤ pivot ≤ t* for the unknown, as the results "lower NAME" and "upper NAME"."""
    critical, scale = Sym(Name("t", accent="star")), Term.of(pivot).denominator.expr
    wanted, model = work.read(unknown), work.context
    # These steps hold whatever the names stand for.
    positive = Fact(Relation(scale, ">", ZERO), INEXACT)
    work.context = Context(facts=(positive,), ranges=model.ranges)
    bounds = {"lower": Relation(pivot, "<=", critical), "upper": Relation(pivot, ">=", -critical)}
    for end, bound in bounds.items():
        work.suppose(bound, r"This fails with probability $\alpha/2$.").apply(
            r.multiply_both(scale).because("The standard error is positive.").fine(),
            r.move_left(wanted),
        ).result(f"{end} {name}", _COVERAGE if end == "upper" else "")
    work.context = model

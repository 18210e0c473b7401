"""Two variations on the line: with the roles exchanged, and without an intercept."""

from derive.catalogue.index import topic
from derive.methods.least_squares import SumSquares, read_model
from derive.methods.least_squares.sampling import sampling
from derive.notation.reader import read_name
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Working


@topic("two-regression-lines", "the line of x on y; the two slopes multiply to r²", place=1)
def two_regression_lines() -> Derivation:
    model = read_model(r"x_i = \alpha + \beta y_i")
    model = model.with_estimates(read_name("a_xy"), read_name("b_xy"))
    work = Working(
        "The two regression lines",
        model.context,
        why="The line that best predicts $y$ from $x$ is not the line that best predicts $x$ from"
        " $y$, so neither may be solved backwards. The correlation says how far apart they are.",
        uses=["sse-minimization"],
    )
    work.given(
        "The data are $n$ points $(x_i, y_i)$. The line of $x$ on $y$ is $x = a_{xy} + b_{xy} y$,"
        " and its errors are measured along the $x$ axis."
    )
    work.section(
        "The line of x on y", "The steps are those for $y$ on $x$, with the roles exchanged."
    )
    squares = SumSquares(work, model, variables=model.estimates)
    squares.objective()
    squares.differentiate(briefly=True)
    squares.set_to_zero(briefly=True)
    slope, intercept = squares.solve(briefly=True)
    slope.result("b_xy", "The slope of $x$ on $y$.")
    intercept.result("a_xy")
    estimator = squares.estimator()
    work.section("The line of y on x", "This is the usual line. It has the same sum of products.")
    work.define(r"S_{xx} = \sum (x_i - \bar x)^2", "The sum of squares about the mean.")
    work.define("b_{yx} = S_{yx}/S_{xx}", "Its slope.").result("b_yx", "The slope of $y$ on $x$.")
    work.define(r"a_{yx} = \bar y - b_{yx} \bar x", "Its intercept.")
    work.section("The product of the slopes")
    work.define(r"r = S_{yx}/\sqrt{S_{xx} S_{yy}}", "The correlation.")
    product = work.chain("b_{yx} b_{xy}").apply(
        r.unfold("b_{yx}", "b_{xy}"),
        r.cancel().because("Multiply."),
        r.fold("r^2").because("Definition of $r$."),
    )
    product.result("b_yx b_xy", "The lines coincide only if $r^2 = 1$.")
    work.section("Where the lines meet", "Each passes through the point of means.")
    work.chain(r"a_{yx} + b_{yx} \bar x").apply(r.unfold("a_{yx}"), r.collect())
    work.chain(r"a_{xy} + b_{xy} \bar y").apply(r.unfold("a_{xy}"), r.collect())
    work.say(
        "Drawn with $y$ upwards, the line of $x$ on $y$ has the slope $1/b_{xy}$, which is"
        " $b_{yx}/r^2$. So it is the steeper of the two, unless $r^2 = 1$ and they coincide."
    )
    return work.finish(closed_form=True, estimator=estimator)


@topic("through-origin", "the slope without an intercept, and the uncentred R²", place=2)
def through_origin() -> Derivation:
    model = read_model(r"y_i = \beta x_i").with_estimates(read_name("b"))
    work = Working(
        "A line through the origin",
        model.context,
        why="When $y$ must be zero at $x = 0$, the intercept is left out. The slope gets simpler,"
        " but the residuals no longer sum to zero, and the usual $R^2$ loses its meaning.",
        uses=["sse-minimization", "anova-identity"],
    )
    work.given(
        r"The line $bx$ is fitted to $n$ points, to estimate $\beta$ in"
        r" $y_i = \beta x_i + \varepsilon_i$."
    )
    work.section("The sum of squared errors")
    squares = SumSquares(work, model, variables=model.estimates)
    squares.objective()
    squares.differentiate(briefly=True)
    squares.set_to_zero()
    (slope,) = squares.solve()
    slope.result("b")
    squares.prove_minimum()
    estimator = squares.estimator()
    _sums_of_squares(work)
    ((mean, variance),) = sampling(squares)
    mean.result("E[b]")
    variance.result("Var(b)")
    return work.finish(closed_form=True, estimator=estimator)


def _sums_of_squares(work: Working) -> None:
    work.section("The uncentred identity holds")
    work.define(r"\hat y_i = b x_i", "The fitted value.")
    parts = work.show(r"y_i = \hat y_i + e_i", "A response is its fitted value and its residual.")
    cross = work.chain(r"\sum \hat y_i e_i").apply(
        r.unfold(r"\hat y_i").fine(), r.pull_constants(), r.vanish().because("The normal equation.")
    )
    squared = [
        r.distribute_sums(),
        r.vanish(cross).because("The fitted values are orthogonal to the residuals."),
    ]
    work.chain(r"\sum y_i^2").apply(r.substitute(parts), r.expand(), squared).result("sum(y_i^2)")
    work.section("The centred identity fails")
    work.define(r"\bar x = \frac1n \sum x_i", "The mean.")
    work.define(r"\bar y = \frac1n \sum y_i", "The mean.")
    work.chain(r"\sum e_i").apply(
        r.unfold("e_i"), r.distribute_sums(), r.fold(r"\bar x", r"\bar y"), r.factor()
    ).result("sum(e_i)", "It is zero only if the line happens to pass through the means.")
    work.chain(r"\sum (y_i - \bar y)^2").apply(
        r.add_and_subtract(r"\hat y_i").at(r"y_i - \bar y"),
        r.fold("e_i").fine(),
        r.expand(keep=(r"\hat y_i - \bar y",)),
        r.expand().at(r"2 e_i (\hat y_i - \bar y)").fine(),
        squared,
    ).result(
        "SST",
        r"The extra term spoils the centred identity, so $1 - \mathrm{SSE}/\mathrm{SST}$ can be"
        " negative.",
    )
    work.section("The uncentred R²", "Measure the variation about zero instead of about the mean.")
    share = work.define(r"R_0^2 = \frac{\sum \hat y_i^2}{\sum y_i^2}", "The uncentred $R^2$.")
    share.chain().apply(
        r.unfold(r"\hat y_i").fine(), r.pull_constants(), r.unfold("b").fine(), r.cancel().key()
    ).result("R_0^2", "It lies between 0 and 1, but cannot be compared with a centred $R^2$.")

"""Curves: polynomials, an exponential fitted by logs, and any model by Gauss–Newton."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, matrix, ranging
from derive.core.context import Definition
from derive.core.expr import ONE, Add, Derivative, N, Name, Stack, Sym, symbol
from derive.methods.least_squares import MatrixSquares, SumSquares, read_model
from derive.methods.least_squares.procedure import gauss_newton
from derive.notation.reader import read_name
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.systems import eliminate
from derive.steps.working import Equation, Working


@topic("polynomial", "the parabola's normal equations, and any degree as a linear model", place=3)
def polynomial() -> Derivation:
    model = read_model(r"y_i = \beta_0 + \beta_1 x_i + \beta_2 x_i^2")
    model = model.with_estimates(*map(read_name, ("b_0", "b_1", "b_2")))
    work = Working(
        "Polynomial regression",
        model.context,
        why="A polynomial bends in $x$, but it is linear in its coefficients. So least squares fits"
        " a curve with nothing new: each power of $x$ is one more predictor.",
        uses=["sse-minimization", "normal-equations"],
    )
    work.given(
        "The parabola $b_0 + b_1 x + b_2 x^2$ is fitted to $n$ points $(x_i, y_i)$, and then a"
        " polynomial of any degree $k$.",
        "The $x_i$ take at least as many different values as there are coefficients.",
    )
    work.section("The sum of squared errors")
    squares = SumSquares(work, model, variables=model.estimates)
    squares.objective()
    squares.differentiate(briefly=True)
    equations = squares.set_to_zero(briefly=True)
    for power, line in enumerate(equations):
        line.result(f"normal equation {power}")
    estimator = squares.estimator()
    _symmetric_design(work, equations)
    _any_degree(work)
    return work.finish(closed_form=True, estimator=estimator)


def _symmetric_design(work: Working, equations: list[Equation]) -> None:
    work.section(
        "A short cut for symmetric values",
        "Equally spaced values, such as years, can be counted from their middle. Then the odd"
        " powers sum to zero, and the three equations come apart.",
    )
    odd = [work.suppose(rf"\sum {power} = 0", "By symmetry.") for power in ("x_i", "x_i^3")]
    first, second, third = (
        line.apply(r.vanish(*used).because("Drop the odd sums."))
        for line, used in zip(equations, (odd[:1], odd, odd[1:]), strict=True)
    )
    remark = "If the $x_i$ are symmetric about zero."
    second.apply(r.divide_by_coefficient("b_1").key()).result("b_1", remark)
    constant, curvature = eliminate([first, third], [work.read("b_0"), work.read("b_2")])
    constant.result("b_0", remark)
    curvature.result("b_2", remark)


def _any_degree(work: Working) -> None:
    model = read_model(r"y = X \beta", params="beta")
    work.context = model.context
    work.section(
        "Any degree is a linear model",
        f"For degree $k$ there are $p = k + 1$ coefficients. Let row $i$ of {work.tex('X')} hold"
        r" the powers $1, x_i, \dots, x_i^k$. The argument in matrices does not ask what it holds.",
    )
    MatrixSquares(work, model).solve_briefly().result("beta", "For any degree.")
    work.section("The equations hold sums of powers", "Just as they did for the parabola.")
    row, column, size = symbol("i"), symbol("j"), symbol("p")
    work.context = ranging(work.context, "jl", ONE, size)
    powers = Stack(symbol("x", row) ** (column - 1), row, column, (N, size))
    work.define(Definition(Sym(Name("X"), (), powers.shape), powers), "The Vandermonde matrix.")
    opened = r.together(r.unfold("X"), r.entry_as_sum(), reason="Multiply a row by a column.")
    added = r.together(r.combine_powers(), r.reorder(0, 2).at(Add), reason="Add the exponents.")
    work.chain("[X'X]_{jl}").apply(opened, added).result("X'X", "For any degree.")
    work.chain("[X'y]_j").apply(opened).result("X'y", "For any degree.")


@topic("exponential-fit", "y = a·exp(bx) by logs, and how that differs from least squares", place=4)
def exponential_fit() -> Derivation:
    curve = read_model(r"y_i = a \exp(b x_i)", assume=["a > 0", "y_i > 0"])
    work = Working(
        "Fitting an exponential curve",
        curve.context,
        why="Logs turn exponential growth into a line, which has formulas. But that line makes the"
        " relative errors small, so it is not the curve that least squares fits to $y$ itself.",
        uses=["sse-minimization"],
    )
    work.given(
        "The curve $y = a e^{bx}$ is fitted to $n$ points. Both $a$ and every $y_i$ are positive."
    )
    work.section("Logs make it a line")
    work.suppose(r"y_i = a \exp(b x_i)", "A point on the curve.").apply(
        r.apply_to_both("log"), r.expand_logs().key()
    )
    work.say(r"So fit a line to the logs. Its slope is $b$, and its intercept is $c = \log a$.")
    squares = SumSquares(work, read_model(r"\log y_i = c + b x_i"))
    squares.name_columns()
    squares.objective()
    squares.differentiate(briefly=True)
    squares.set_to_zero(briefly=True)
    slope, intercept = squares.solve(briefly=True)
    estimator = squares.estimator()
    slope.result("b", r"Here $z_i = \log y_i$.")
    work.define(r"\hat a = \exp(\hat c)", "Undo the log.").chain().apply(
        r.substitute(intercept)
    ).result("a")
    _against_least_squares(work, SumSquares(work, curve))
    return work.finish(closed_form=True, estimator=estimator)


def _against_least_squares(work: Working, direct: SumSquares) -> None:
    work.section("Least squares on y itself", "Now measure the errors on the original scale.")
    direct.objective()
    criterion = direct.criterion(direct.model.symbols)
    for name in "ab":
        work.chain(Derivative(criterion, work.read(name))).apply(
            r.unfold(criterion).fine(),
            r.together(r.differentiate(), r.pull_constants(), reason="Chain rule."),
        ).result(f"dQ/d{name}")
    work.say("Setting these to zero gives no formula, since $b$ is inside the exponentials.")
    work.section(
        "How the two fits differ",
        "Let $m$ be the height of the curve at a point, and $u$ the point's error on the log scale,"
        " so that $y = m e^u$.",
    )
    error = work.chain(r"(m \exp(u) - m)^2").taylor({"u": 0}, order=2)
    error.result(
        "squared error",
        "So least squares on $y$ is nearly a fit to the logs with weights $m^2$. Without those"
        " weights, the small values have more say.",
    )


@topic("gauss-newton", "the step that improves a guess in a nonlinear model", place=11)
def gauss_newton_step() -> Derivation:
    model = read_model(r"y_i = \frac{a x_i}{b + x_i}")
    work = Working(
        "The Gauss–Newton method",
        model.context,
        why="A model that is not linear in its parameters has no formula for its estimates. Near a"
        " guess it is almost linear, so a run of linear fits can close in on them.",
        uses=["normal-equations"],
    )
    work.given(
        r"The example is the Michaelis–Menten curve $y = ax/(b + x)$, which rises to the level $a$"
        " and is half way there at $x = b$.",
        "The step holds for any smooth model with $p$ parameters.",
    )
    work.section("The sum of squared errors")
    estimator = gauss_newton(work, model)
    work.section(
        "The step goes downhill",
        "At the guess, the true sum of squares has the same gradient as the linear one.",
    )
    work.context = declaring(work.context, matrix("J", N, symbol("p")))
    work.define("g = -2 J'r", "That gradient.")
    work.chain(r"g' \hat\delta").apply(
        r.together(r.unfold("g"), r.transposes(), r.cancel(), reason="The gradient above."),
        r.fold(r"\|J \hat\delta\|^2").because("By the normal equations of the step."),
        r.sign("<=", "A squared length is never negative."),
    ).result("descent", "The step points downhill. If it overshoots, take a part of it.")
    return work.finish(closed_form=False, estimator=estimator)

"""Groups in a regression: dummy variables, and their products with other predictors."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, ranging, requiring
from derive.core.context import Context
from derive.core.expr import ONE, Derivative, N
from derive.methods.least_squares import SumSquares, read_model
from derive.notation.reader import read_name
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Equation, Working


@topic("dummy-variables", "coefficients as differences of group means; why k − 1 dummies", place=6)
def dummy_variables() -> Derivation:
    model = read_model(r"y_i = \beta_0 + \beta_1 u_i + \beta_2 v_i")
    model = model.with_estimates(*map(read_name, ("b_0", "b_1", "b_2")))
    work = Working(
        "Dummy variables",
        model.context,
        why="Columns of zeros and ones bring groups into a regression. The fit is then the group"
        " means, so comparing means is a case of least squares.",
        uses=["sse-minimization"],
    )
    work.given(
        "There are three groups, none of them empty. The dummy $u_i$ is 1 in group 1, and $v_i$ is"
        " 1 in group 2. Elsewhere they are 0, so both are 0 in group 0, the baseline.",
        "The fit is $b_0 + b_1 u_i + b_2 v_i$. The last two sections take any number of groups.",
    )
    work.section("The sum of squared errors")
    squares = SumSquares(work, model, variables=model.estimates)
    squares.objective()
    squares.differentiate(briefly=True)
    equations = squares.set_to_zero(briefly=True)
    estimator = squares.estimator()
    _group_means(work, equations)
    _any_groups(work)
    _trap(work)
    return work.finish(closed_form=True, estimator=estimator)


def _group_means(work: Working, equations: list[Equation]) -> None:
    work.section("Counts and means", "A dummy picks its own group out of a sum.")
    coding = [work.suppose(f"{dummy}^2 = {dummy}", "It is 0 or 1.") for dummy in ("u_i", "v_i")]
    coding.append(work.suppose("u_i v_i = 0", "No row is in both groups."))
    for line in coding:
        work.require(line.relation, "each dummy is 0 or 1, and no row is in two groups")
    members = {1: "u_i", 2: "v_i", 0: "(1 - u_i - v_i)"}
    for group, dummy in members.items():
        work.define(rf"n_{group} = \sum {dummy}", f"The size of group {group}.")
        work.require(f"n_{group} > 0", "no group is empty")
        work.define(rf"\bar y_{group} = \frac{{\sum {dummy} y_i}}{{n_{group}}}", "Its mean.")
    work.section("The solution")
    named = r.fold(*(name for g in members for name in (f"n_{g}", rf"n_{g} \bar y_{g}")))
    named = named.because("These are the group's size and total.")
    overall, *own = equations
    *squares, apart = coding
    own = [
        line.apply(r.together(r.substitute(square), r.vanish(apart), reason="Use the coding."))
        for line, square in zip(own, squares, strict=True)
    ]
    baseline = overall.apply(
        r.subtract_equations(*own), r.collect("b_0").fine(), named, r.divide_both("n_0").key()
    )
    baseline.result("b_0", "The intercept is the mean of the baseline group.")
    for group, line in enumerate(own, 1):
        solved = line.apply(
            named,
            r.divide_both(f"n_{group}"),
            r.substitute(baseline).fine(),
            r.move_left(f"b_{group}").key(),
        )
        solved.result(f"b_{group}", f"Group {group}'s difference from the baseline.")


def _any_groups(work: Working) -> None:
    work.section(
        "Any number of groups",
        "The fit is one height in each group: $b_0$ in the baseline, and $b_0 + b_j$ in group $j$."
        " These heights can be chosen one at a time, and each enters only its own group's errors."
        " Take any group, with the dummy $d_i$ and the height $c$.",
    )
    work.context = ranging(declaring(Context(), "d_i", "y_i", "c", "n"), "i", ONE, N)
    work.define(r"m = \sum d_i", "The size of the group.")
    work.context = requiring(work.context, "m > 0", "no group is empty")
    work.define(r"\bar y_g = \frac1m \sum d_i y_i", "Its mean.")
    within, between = r"y_i - \bar y_g", r"\bar y_g - c"
    cross = work.chain(rf"\sum d_i ({within})").apply(
        r.expand().fine(),
        r.distribute_sums(),
        r.together(r.fold(r"m \bar y_g"), r.collect(), reason="Each term is the group's total."),
    )
    work.chain(r"\sum d_i (y_i - c)^2").apply(
        r.add_and_subtract(r"\bar y_g").at("y_i - c"),
        r.expand(keep=(within, between)).fine(),
        r.distribute_sums(),
        r.together(r.vanish(cross), r.fold("m"), reason="The cross term is zero.").key(),
        r.drop_term(1, ">=", "A square, which is zero only if the height is the group's mean."),
    )
    work.say(
        "So every height is its group's mean: $b_0$ is the baseline's mean, and each $b_j$ is a"
        " difference from it."
    )


def _trap(work: Working) -> None:
    work.section(
        "Why one dummy is left out",
        "Suppose that each of $k$ groups had a dummy, beside the intercept $a$. Take any row, with"
        " the dummies $d_j$. Add any $c$ to $a$, and take it from every coefficient $b_j$.",
    )
    work.context = declaring(Context(), "a", "c", "k")
    one = work.suppose(r"\sum_{j=1}^k d_j = 1", "The row is in exactly one group.")
    work.chain(r"a + c + \sum_{j=1}^k (b_j - c) d_j").apply(
        r.expand().fine(),
        r.distribute_sums(),
        r.substitute(one).fine(),
        r.together(r.cancel(), r.collect(), reason="The two terms in $c$ cancel."),
    ).result(
        "trap",
        "With $k$ dummies every $c$ gives the same fit, so nothing is unique. Keep $k - 1$.",
    )


@topic("interactions", "the effect β₁ + β₃x₂, and a separate line for each group", place=7)
def interactions() -> Derivation:
    work = Working(
        "Interactions",
        declaring(Context(), "x_1", "x_2", "beta_0", "beta_1", "beta_2", "beta_3"),
        why="A product of two predictors lets the effect of each depend on the other. Then neither"
        " has one slope, and their own coefficients are easily misread.",
        uses=["dummy-variables"],
    )
    work.given(r"The mean of $y$ is $\mu(x_1, x_2)$, which has a term in the product $x_1 x_2$.")
    work.section("The effect of one predictor")
    work.define(
        r"\mu(x_1, x_2) = \beta_0 + \beta_1 x_1 + \beta_2 x_2 + \beta_3 x_1 x_2", "The model."
    )
    effect = work.chain(r"\frac{\partial \mu(x_1, x_2)}{\partial x_1}").apply(
        r.unfold(r"\mu").fine(), r.differentiate()
    )
    effect.result("effect", r"So $\beta_1$ is the effect of $x_1$ only where $x_2 = 0$.")
    work.chain(Derivative(effect.left, work.read("x_2"))).apply(
        r.substitute(effect).because("The effect above.").fine(), r.differentiate()
    ).result("change in the effect")
    _two_lines(work)
    _separate_fits(work)
    return work.finish()


def _two_lines(work: Working) -> None:
    work.section(
        "A line for each group",
        "Let $x_2$ be a dummy variable, and write $x_i$ for a value of $x_1$.",
    )
    gathered = r.together(r.collect("x_i"), r.group("x_i"), reason="Collect the terms in $x_i$.")
    for group in (0, 1):
        line = work.chain(rf"\mu(x_i, {group})").apply(
            r.unfold(r"\mu"), r.cancel().fine(), gathered
        )
        line.result(f"line {group}", f"The line of group {group}.")
    work.say(r"The lines are parallel if $\beta_3 = 0$. Otherwise they cross.")
    work.context = requiring(work.context, r"\beta_3 \ne 0", r"for the crossing, $\beta_3 \ne 0$")
    gap = work.chain(r"\mu(x, 1) - \mu(x, 0)").apply(
        r.together(r.unfold(r"\mu"), r.cancel(), reason="The gap between them."),
        r.together(r.expand(), r.collect(), reason="Collect like terms."),
    )
    gap.set_to_zero("Where the gap closes.").apply(r.solve_for("x")).result(
        "crossing", "Where the lines cross."
    )


def _separate_fits(work: Working) -> None:
    model = read_model(r"y_i = \beta_0 + \beta_1 x_i + \beta_2 d_i + \beta_3 x_i d_i")
    work.context = model.context
    work.section(
        "One fit is two separate fits",
        "Write $d_i$ for the dummy in row $i$. The sum of squared errors splits by group.",
    )
    binary = work.assume("d_i^2 = d_i", "It is 0 or 1.", words="the dummy is 0 or 1")
    work.define(r"u_i = y_i - \beta_0 - \beta_1 x_i", "The error from the line of group 0.")
    work.define(
        r"v_i = y_i - (\beta_0 + \beta_2) - (\beta_1 + \beta_3) x_i", "From that of group 1."
    )
    SumSquares(work, model).objective().chain().apply(
        r.fold("(1 - d_i) u_i + d_i v_i").because("Each row takes the error of its own group."),
        r.expand(keep=("1 - d_i",)),
        r.vanish(binary).because("Since $d_i(1 - d_i) = 0$."),
        r.fold("(1 - d_i) u_i^2", "d_i v_i^2").because(
            "Both $d_i$ and $1 - d_i$ are their own squares."
        ),
        r.split_sums().key(),
    ).result(
        "SSE",
        "Each sum has a line of its own to choose, so the fit is that of each group alone.",
    )

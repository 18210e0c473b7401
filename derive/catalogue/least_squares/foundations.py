"""The least-squares line, its matrix form, and the sums of squares."""

from derive.catalogue.index import topic
from derive.contexts.standard import multiple, standard_context
from derive.methods.least_squares import MatrixSquares, SumSquares, read_model
from derive.notation.reader import read_name
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Working

_BY_DEFINITION = r"Definition of $\mathrm{SSR}$ and $\mathrm{SSE}$."
_EXPLAINED = r"\hat y - \bar y \mathbf{1}"


@topic("sse-minimization", "the slope and intercept that minimise the sum of squared errors")
def sse_minimization() -> Derivation:
    model = read_model(r"y_i = \beta_0 + \beta_1 x_i")
    model = model.with_estimates(read_name("b_0"), read_name("b_1"))
    work = Working(
        "The least-squares line",
        model.context,
        why="Of all the lines through a cloud of points, one has the least sum of squared vertical"
        " errors. Two derivatives find it, and its slope and intercept underlie the whole course.",
    )
    work.given(
        r"The data are $n$ points $(x_i, y_i)$. The line $b_0 + b_1 x$ is fitted to them, to"
        r" estimate $\beta_0$ and $\beta_1$ in $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$.",
        "Nothing is assumed about the errors: this is algebra on the data.",
    )
    work.section("The sum of squared errors")
    squares = SumSquares(work, model, variables=model.estimates)
    squares.objective()
    squares.differentiate()
    squares.set_to_zero()
    slope, intercept = squares.solve()
    slope.result("b_1")
    intercept.result("b_0")
    minimum = squares.prove_minimum()
    minimum.result("minimum", "No other line does better.")
    work.section("The line passes through the means")
    height = work.chain(r"b_0 + b_1 \bar x").apply(r.unfold("b_0"), r.collect())
    height.result("height at the mean", "The line passes through the point of means.")
    return work.finish(closed_form=True, estimator=squares.estimator())


@topic("normal-equations", "ordinary least squares (OLS) in matrices, for any design")
def normal_equations() -> Derivation:
    model = read_model(r"y = X \beta", params="beta")
    work = Working(
        "The normal equations",
        model.context,
        why="In matrices, one short argument fits any number of predictors. It also shows what"
        " least squares is: the residuals are made orthogonal to every column of the design.",
        uses=["sse-minimization"],
    )
    work.given(
        r"The model is $\mathbf{y} = \mathbf{X}\boldsymbol{\beta} + \boldsymbol{\varepsilon}$.",
        f"The design {work.tex('X')} has $n$ rows, one for each observation, and $p$ columns, none"
        " of them a combination of the others.",
    )
    work.section("The sum of squared errors")
    squares = MatrixSquares(work, model)
    squares.objective()
    work.section("The normal equations")
    squares.differentiate()
    equations = squares.set_to_zero().result("normal equations")
    squares.solve().result("beta")
    squares.prove_minimum().result("Hessian", "The Hessian is positive definite.")
    work.section("The residuals are orthogonal to the columns")
    work.define(r"e = y - X \hat\beta", "The residuals.")
    work.chain("X'e").apply(
        r.unfold("e"),
        r.expand(),
        r.substitute(equations).because("The normal equations."),
        r.collect(),
    ).result("X'e")
    return work.finish(closed_form=True, estimator=squares.estimator())


@topic("anova-identity", "SST = SSR + SSE, in sums and in matrices, and why it needs an intercept")
def anova_identity() -> Derivation:
    work = Working(
        "The ANOVA identity",
        standard_context("simple"),
        why="The variation of the response splits exactly into a part that the fit explains and a"
        " part that it leaves. $R^2$ and the $F$ test both rest on this.",
        uses=["sse-minimization", "normal-equations"],
    )
    work.given(
        r"The fitted values $\hat y_i$ come from least squares with an intercept: first for a line,"
        " then for any design with a column of ones."
    )
    _anova_in_sums(work)
    work.context = standard_context("multiple")
    _anova_in_matrices(work)
    work.context = multiple(intercept=False)
    _without_intercept(work)
    work.context = standard_context("simple")
    return work.finish()


def _anova_in_sums(work: Working) -> None:
    work.section("Three sums of squares")
    work.recall("SST", "The total: how the responses vary about their mean.")
    work.recall("SSR", "The regression: how the fitted values vary about that mean.")
    work.recall("SSE", "The error: what the fit leaves.")
    work.section("The cross term is zero", r"Write $e_i = y_i - \hat y_i$ for the residual.")
    normal = [
        work.chain(total).apply(r.work_out().because(f"The normal equation of the {parameter}."))
        for total, parameter in ((r"\sum e_i", "intercept"), (r"\sum x_i e_i", "slope"))
    ]
    cross = work.chain(r"\sum (y_i - \hat y_i)(\hat y_i - \bar y)").apply(
        r.fold("e_i").fine(),
        r.unfold(r"\hat y_i"),
        r.expand().fine(),
        r.distribute_sums().key(),
        r.vanish(*normal).because("Each of these sums is zero, by the normal equations."),
    )
    work.section("The identity in sums")
    work.chain("SST").apply(
        r.unfold("SST"),
        r.add_and_subtract(r"\hat y_i").at(r"y_i - \bar y"),
        r.expand(),
        r.distribute_sums().key(),
        r.vanish(cross).because("The cross term is zero."),
        r.together(r.fold("SSE", "SSR"), r.reorder(1), reason=_BY_DEFINITION),
    ).result("SST", "For a line, and for any design with an intercept.")


def _anova_in_matrices(work: Working) -> None:
    work.section("The identity in matrices", "The same argument holds for any design.")
    work.recall(r"\hat y", "The fitted values.")
    work.recall("e", "The residuals.")
    orthogonal = work.chain("X'e").apply(r.work_out().because("The normal equations."))
    fitted = work.chain(r"\hat y' e").apply(
        r.unfold(r"\hat y").fine(), r.transposes(), r.vanish(orthogonal)
    )
    ones = work.chain(r"\mathbf{1}' e").apply(
        r.work_out().because(
            "The first column of the design is all ones, so this is the first normal equation."
        )
    )
    cross = work.chain(f"({_EXPLAINED})' e").apply(r.expand(), r.vanish(fitted, ones))
    work.chain("SST").apply(
        r.unfold("SST"),
        r.add_and_subtract(r"\hat y").at(r"y - \bar y \mathbf{1}"),
        r.fold("e"),
        r.expand(keep=(_EXPLAINED,)),
        r.merge_transposes().key(),
        r.vanish(cross).because("The cross term is zero."),
        r.together(r.fold("SSE", "SSR"), r.reorder(1), reason=_BY_DEFINITION),
    )


def _without_intercept(work: Working) -> None:
    work.section(
        "Where the intercept is needed",
        r"The intercept gave only $\sum e_i = 0$. Without a column of ones the residuals need not"
        " sum to zero, so a part of the cross term stays, and the identity fails.",
    )
    work.chain(f"({_EXPLAINED})' e").apply(
        r.expand(), r.vanish().because("The fitted values are still orthogonal to the residuals.")
    )

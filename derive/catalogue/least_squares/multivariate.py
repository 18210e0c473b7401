"""Several responses on one design."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, matrix, with_laws
from derive.core.context import IndependentRows
from derive.core.expr import ZERO, Add, N, Name, Sym, call, symbol
from derive.methods.least_squares import MatrixSquares, read_model
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Working


@topic("multivariate-regression", "B̂ = (X′X)⁻¹X′Y for several responses at once", place=10)
def multivariate_regression() -> Derivation:
    model = read_model(r"y = X \beta", params="beta")
    work = Working(
        "Multivariate regression",
        model.context,
        why="Several responses that share their predictors are fitted by one formula. Each gets the"
        " coefficients that it would get alone; what is new is how their errors vary together.",
        uses=["normal-equations", "hat-matrix", "error-variance"],
    )
    work.given(
        r"The $m$ responses are the columns of $\mathbf{Y}$. Its mean is $\mathbf{X}\mathbf{B}$,"
        " where the fixed design has $n$ rows and $p$ independent columns.",
        "Rows are independent. Within a row, the errors of the responses may be correlated.",
    )
    work.section(
        "One response at a time",
        r"The total of the squared errors has a part for each column $\mathbf{y}$ of $\mathbf{Y}$,"
        r" and that part holds only the matching column $\boldsymbol{\beta}$ of $\mathbf{B}$.",
    )
    MatrixSquares(work, model).solve_briefly()
    _all_responses(work)
    _covariances(work)
    return work.finish(closed_form=True)


def _all_responses(work: Working) -> None:
    work.section("All the responses together", "Set these normal equations side by side.")
    for name, rows in (("Y", "n"), ("B", "p"), (r"\hat B", "p")):
        work.declare(name, rows, "m")
    equations = work.suppose(r"X'X \hat B = X'Y", "A column for each response.")
    solved = equations.apply(r.divide_by_coefficient(r"\hat B").key()).result("B")
    work.adopt(solved)
    work.define(r"E = Y - X \hat B", "The residuals.")
    orthogonal = work.chain("X'E").apply(
        r.unfold("E"),
        r.expand().fine(),
        r.substitute(equations).because("The normal equations."),
        r.collect(),
    )
    work.section("Why it is a minimum", "Move away from it by any matrix $\\mathbf{D}$.")
    work.declare("D", "p", "m")
    work.chain(r"(Y - X (\hat B + D))'(Y - X (\hat B + D))").apply(
        r.together(
            r.expand().at(Add), r.fold("E"), reason="Gather the terms that make up the residuals."
        ),
        r.expand(),
        r.vanish(orthogonal).key(),
        r.drop_term(1, ">=", "The term dropped is positive semidefinite."),
    ).result("minimum", "So the error sum of every combination of the responses is least too.")


def _covariances(work: Working) -> None:
    work.section(
        "How the errors vary together",
        r"Take any two responses, or one twice. Their errors $u_i$ and $v_i$ have mean zero and the"
        r" covariance $\sigma_{uv}$.",
    )
    names = (Name("u"), Name("v"))
    moments = (((1, 1), Sym(Name("sigma", "uv"))),)
    law = IndependentRows(names, symbol("i"), (ZERO, ZERO), moments)
    work.context = with_laws(
        declaring(work.context, matrix("u", N), matrix("v", N), "sigma_uv"), law
    )
    products = work.read("E'E")
    work.define("A = (X'X)^{-1} X'", "It turns a response's errors into those of its coefficients.")
    work.chain("Cov(A u, A v)").apply(
        r.bilinearity(), r.moments(), r.together(r.unfold("A"), r.transposes()), r.cancel_inverses()
    ).result("Cov(beta_u, beta_v)", "The covariance between the coefficients of two responses.")
    work.define("M = I - X A", "It turns errors into residuals.")
    projection = work.show("M'M = M", "It is symmetric and idempotent.")
    work.chain(call("E", work.read("(M u)'(M v)"))).apply(
        r.together(r.transposes(), r.substitute(projection)),
        r.as_trace(),
        r.cycle_trace().key(),
        r.linearity(),
        r.moments(),
        r.trace_linearity().fine(),
        r.work_out().because("The hat matrix has trace $p$."),
    ).result("E[e_u'e_v]", "The expected product of two columns of residuals.")
    work.say(f"Each entry of {work.tex(products)} is such a product of two columns of residuals.")
    work.require("n > p")
    work.define(r"\hat\Sigma = E'E/(n - p)", "So this is unbiased, entry by entry.").result(
        "residual covariance", "It is unbiased for the covariance matrix of a row's errors."
    )

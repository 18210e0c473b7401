"""Least squares with a penalty on the size of the coefficients."""

from derive.catalogue.index import topic
from derive.contexts.building import declaring, requiring, with_laws
from derive.core.context import Context, IndependentRows
from derive.core.expr import Name, symbol
from derive.methods.least_squares import MatrixSquares, read_model
from derive.notation.reader import read_expression
from derive.steps import rules as r
from derive.steps.record import Derivation
from derive.steps.working import Chain, Working

_BEST = r"for the best $\lambda$, neither the predictor nor its coefficient is zero"


@topic("ridge", "the penalised estimator, its bias and covariance, and when it wins", place=9)
def ridge() -> Derivation:
    model = read_model(
        r"y = X \beta", params="beta", penalty=r"\lambda \beta'\beta", assume="lambda > 0"
    )
    work = Working(
        "Ridge regression",
        model.context,
        why="Nearly dependent predictors make least squares wild. A penalty on large coefficients"
        " tames it: the estimator takes on some bias, and sheds variance in return.",
        uses=["normal-equations", "bias-variance"],
    )
    work.given(
        r"The model is $\mathbf{y} = \mathbf{X}\boldsymbol{\beta} + \boldsymbol{\varepsilon}$, and"
        r" the penalty $\lambda > 0$ is fixed in advance. The design need not have full rank.",
        "Every coefficient is penalised. So centre the data first, which removes the intercept, and"
        " put the predictors on one scale.",
    )
    work.section("The penalised sum of squares")
    squares = MatrixSquares(work, model)
    squares.objective()
    work.section("The estimator")
    squares.differentiate()
    squares.set_to_zero()
    work.show(
        r"X'X + \lambda I > 0", "For any design this is positive definite, so it has an inverse."
    )
    squares.solve().result("beta")
    squares.prove_minimum()
    estimator = squares.estimator()
    mean, covariance = squares.sampling()
    _bias(work, mean)
    covariance.result("Var(beta)")
    _one_predictor(work)
    return work.finish(closed_form=True, estimator=estimator)


def _bias(work: Working, mean: Chain) -> None:
    work.section("The bias")
    work.define(r"A = X'X + \lambda I", "The matrix that is inverted.")
    products = work.show(r"X'X = A - \lambda I", "Rearrange.")
    work.chain(r"E[\hat\beta] - \beta").apply(
        r.together(r.substitute(mean), r.fold("A"), reason="The mean above."),
        r.substitute(products).key(),
        r.expand().fine(),
        r.cancel_inverses(),
        r.collect(),
        r.unfold("A"),
    ).result("bias", "It pulls the estimates towards zero.")


def _one_predictor(work: Working) -> None:
    work.section(
        "Is the trade worth it?",
        "Take one predictor, so that the matrices are numbers. The mean squared error is the"
        " variance plus the squared bias.",
    )
    context = requiring(declaring(Context(), "x_i", "y_i", "beta", "sigma"), "lambda > 0")
    mean, spread = (read_expression(text, context) for text in ("beta x_i", "sigma^2"))
    law = IndependentRows((Name("y"),), symbol("i"), (mean,), (((2,), spread),))
    work.context = with_laws(context, law)
    work.define(r"S = \sum x_i^2", "The predictor's sum of squares.")
    work.context = requiring(requiring(work.context, "S > 0", _BEST), "beta != 0", _BEST)
    work.define(r"b = \frac{\sum x_i y_i}{S + \lambda}", "The ridge estimator.")
    one = r.together(
        r.moments(), r.fold("S"), r.simplify(), reason="The result above, with $p = 1$."
    )
    parts = [work.chain(start).apply(one) for start in (r"E[b] - \beta", "Var(b)")]
    defined = work.define(r"M(\lambda) = Var(b) + (E[b] - \beta)^2", "The mean squared error.")
    error = defined.chain().apply(
        r.together(r.substitute(*parts), r.cancel(), reason="Put both in.")
    )
    slope = work.chain(r"\frac{d M(\lambda)}{d \lambda}").apply(
        r.substitute(error).because("The formula above.").fine(), r.differentiate(), r.simplify()
    )
    work.say(
        r"This is negative for small $\lambda$, so some penalty beats none. It changes sign once."
    )
    slope.set_to_zero("At the least error.").apply(r.solve_for("lambda")).result(
        "best lambda",
        r"For one predictor. It needs the unknown $\beta$, so in practice cross-validate.",
    )

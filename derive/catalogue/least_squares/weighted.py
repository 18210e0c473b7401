"""Least squares when the errors have unequal variances, or are correlated."""

from derive.catalogue.index import topic
from derive.core.context import Context
from derive.methods.least_squares import MatrixSquares, SumSquares, read_model
from derive.notation.reader import read_name
from derive.steps import rules as r
from derive.steps.record import Derivation, Estimator
from derive.steps.working import Chain, Working


@topic("weighted-least-squares", "weighted and generalized least squares", place=8)
def weighted_least_squares() -> Derivation:
    work = Working(
        "Weighted and generalized least squares",
        Context(),
        why="A precise observation should count for more than a noisy one. Weighting each by the"
        " inverse of its variance does that, and ordinary least squares never does better.",
        uses=["sse-minimization", "normal-equations"],
    )
    work.given(
        r"For a line, the error of row $i$ has the variance $\sigma^2/w_i$, with known $w_i > 0$.",
        r"In matrices, the errors have the covariance $\sigma^2 \mathbf{W}^{-1}$, with $\mathbf{W}$"
        " known and positive definite.",
    )
    estimator = _line(work)
    _against_ordinary(work, _generalized(work))
    return work.finish(closed_form=True, estimator=estimator)


def _line(work: Working) -> Estimator:
    model = read_model(r"y_i = \beta_0 + \beta_1 x_i", weights="w_i")
    model = model.with_estimates(read_name("b_0"), read_name("b_1"))
    work.context = model.context
    work.section("The weighted sum of squares")
    squares = SumSquares(work, model, variables=model.estimates)
    objective = squares.objective()
    work.say(
        r"Multiplying row $i$ by $\sqrt{w_i}$ gives every error the same variance, $\sigma^2$."
    )
    work.define(r"y^*_i = \sqrt{w_i} y_i", "The scaled response.").result(
        "transformed response",
        "Scale every column so, the column of ones too, and fit without weights.",
    )
    work.define(r"x^*_i = \sqrt{w_i} x_i", "The scaled predictor.")
    work.chain(r"\sum (y^*_i - b_0 \sqrt{w_i} - b_1 x^*_i)^2").apply(
        r.unfold("y^*_i", "x^*_i"),
        r.together(r.factor(), r.cancel(), reason="Take out the common factor."),
        r.substitute(objective, backwards=True).because(
            "So it is ordinary least squares, rescaled."
        ),
    )
    squares.differentiate(briefly=True)
    squares.set_to_zero(briefly=True)
    slope, intercept = squares.solve(briefly=True)
    slope.result("b_1", "The usual formulas, but the means and sums are weighted.")
    intercept.result("b_0")
    return squares.estimator()


def _generalized(work: Working) -> Chain:
    model = read_model(r"y = X \beta", params="beta", weights="W")
    work.context = model.context
    work.section(
        "Generalized least squares",
        f"With the weights on the diagonal of {work.tex('W')}, this is the same problem for any"
        " design. Nothing below needs it to be diagonal, so the errors may also be correlated.",
    )
    squares = MatrixSquares(work, model)
    squares.objective()
    squares.differentiate()
    squares.set_to_zero()
    squares.solve().result("beta")
    squares.prove_minimum()
    mean, covariance = squares.sampling()
    mean.result("E[beta]")
    return covariance.result("Var(beta)")


def _against_ordinary(work: Working, covariance: Chain) -> None:
    work.section("Ordinary least squares does no better")
    work.define("D = (X'X)^{-1} X' - (X'WX)^{-1} X'W", "The difference of the two multipliers.")
    work.define("b = (X'X)^{-1} X'y", "The estimator without weights.")
    parts = work.show(r"b = \hat\beta + D y", "It is the weighted one, and a remainder.")
    between = work.chain(r"Cov(D y, \hat\beta)").apply(
        r.unfold(r"\hat\beta").fine(),
        r.together(r.bilinearity(), r.symmetry(), reason="Covariance is linear in each place."),
        r.moments(),
        r.cancel_inverses(),
        r.vanish().because(f"Since {work.tex('DX = 0')}."),
    )
    gain = work.chain(r"Var(b) - Var(\hat\beta)").apply(
        r.substitute(parts),
        r.bilinearity().fine(),
        r.together(r.vanish(between), r.collect(), reason="The two parts are uncorrelated."),
        r.moments().key(),
    )
    gain.apply(r.sign(">=", "A covariance matrix is positive semidefinite."))
    gain.result("gain", "It is positive semidefinite, so the unweighted estimator is never better.")

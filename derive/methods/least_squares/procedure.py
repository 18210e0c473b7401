"""From a model to its whole derivation, by the route that suits it."""

from functools import partial
from typing import Literal

from derive.contexts.building import declaring
from derive.core.errors import ModelError
from derive.core.expr import ONE, TWO, ZERO, Derivative, Expr, Grid, N, Name, Relation, Sym
from derive.methods.least_squares.matrix_form import MatrixSquares
from derive.methods.least_squares.model import SquaresModel, accented, definite
from derive.methods.least_squares.sampling import sampling
from derive.methods.least_squares.sum_form import SumSquares, intercept_of
from derive.notation.printer import latex
from derive.steps import rules as r
from derive.steps.checking import StepError
from derive.steps.record import Derivation, Estimator, Parameter
from derive.steps.rules.calculus import derivative
from derive.steps.rules.rule import listed
from derive.steps.terms import is_zero, product, tidy
from derive.steps.working import Chain, Working

# With more slopes than this, a book turns to matrices.
_MOST_SLOPES_IN_SUMS = 2
_WHY = "The estimates are the values of the parameters that make the squared errors least."


def derive_least_squares(model: SquaresModel) -> Derivation:
    equation = Relation(model.response, "=", model.mean)
    work = Working("Least squares", model.context, why=_WHY)
    work.given(
        f"The model is ${latex(equation)}$, up to an error, with {listed(model.symbols)} unknown."
    )
    try:
        work.section("The objective")
        if model.in_matrices:
            estimator = _in_matrices(work, model)
        elif not model.is_linear:
            estimator = gauss_newton(work, model)
        else:
            estimator = _in_sums(work, model)
    except StepError as error:
        raise ModelError(
            f"This model's derivation stops: {str(error).splitlines()[0]}. Try `assume` for the"
            " signs of its constants, or write the model more simply."
        ) from error
    return work.finish(closed_form=model.is_linear, estimator=estimator)


def _in_matrices(work: Working, model: SquaresModel) -> Estimator:
    (parameter,) = model.parameters
    squares = MatrixSquares(work, model)
    squares.objective()
    work.section("The solution")
    squares.differentiate()
    squares.set_to_zero()
    squares.solve().result(parameter.given)
    squares.prove_minimum()
    estimator = squares.estimator()
    _record_moments(parameter, *squares.sampling())
    return estimator


def _in_sums(work: Working, model: SquaresModel) -> Estimator:
    squares = SumSquares(work, model)
    squares.name_columns()
    squares.objective()
    squares.differentiate()
    squares.set_to_zero()
    if len(model.parameters) - (intercept_of(model) is not None) > _MOST_SLOPES_IN_SUMS:
        estimator = squares.estimator()
        _in_matrices(work, stacked(work, squares.model))
        return estimator
    by_estimate = {parameter.estimate: parameter for parameter in model.parameters}
    for place, solution in enumerate(squares.solve()):
        line = squares.without_letters(solution)
        lettered = squares.letters and not place and line.right == solution.right
        line.result(
            by_estimate[line.left].given, f"Here {listed(squares.letters)}." if lettered else ""
        )
    squares.prove_minimum()
    estimator = squares.estimator()
    for solution, moments in zip(squares.solutions, sampling(squares), strict=True):
        _record_moments(by_estimate[solution.left], *moments)
    return estimator


def _record_moments(parameter: Parameter, mean: Chain, variance: Chain) -> None:
    mean.result(f"E[{parameter.given}]")
    variance.result(f"Var({parameter.given})")


def stacked(work: Working, model: SquaresModel) -> SquaresModel:
    """The linear model y = Xβ of which this one is a case. Its derivation holds for any X."""
    size = Sym(model.fresh(work.context, Name("p"), Name("q"), Name("m")))
    matrix = partial(_matrix, work, model)
    design, vector = matrix(N, size, "X", "Z"), matrix(size, ONE, "beta", "theta")
    assert isinstance(model.response, Sym)
    response = Sym(model.response.name, (), (N, ONE))
    words = [
        f"Stack the rows. Let ${latex(vector)}$ be the column of the ${latex(size)} ="
        f" {len(model.columns)}$ parameters {listed(model.symbols)}, and let row"
        f" ${latex(model.index)}$ of ${latex(design)}$ be ${latex(Grid((model.columns,)))}$."
    ]
    weight = penalty = None
    if model.weight:
        weight = _weight_matrix(work, model, words)
    if model.penalty:
        square = matrix(size, size, "P", "D")
        penalty = product(vector.T, square, vector)
        halves = [[tidy(cell / 2) for cell in row] for row in model.penalty_curvature]
        _assume_definite(work, square, ">=")
        words.append(f"Let ${latex(square)} = {latex(Grid(tuple(map(tuple, halves))))}$.")
        zeros = [ZERO] * len(model.symbols)
        tilt = [
            tidy(model.at(zeros, derivative(model.penalty, s, model.context)) / 2)
            for s in model.symbols
        ]
        if not all(map(is_zero, tilt)):
            linear = matrix(size, ONE, "q", "g")
            penalty += product(TWO, vector.T, linear)
            words.append(f"Let ${latex(linear)} = {latex(Grid((tuple(tilt),)).T)}$.")
    work.section("The same equations in matrices", " ".join(words))
    estimate = accented(vector, "hat")
    parameter = Parameter(vector.name.base, vector, estimate)
    return SquaresModel(response, design * vector, (parameter,), work.context, weight, penalty)


def _matrix(work: Working, model: SquaresModel, rows: Expr, columns: Expr, *letters: str) -> Sym:
    """A new free matrix, under the first of these letters that is not in use."""
    matrix = Sym(model.fresh(work.context, *map(Name, letters)), (), (rows, columns))
    work.context = declaring(work.context, matrix)
    return matrix


def _weight_matrix(work: Working, model: SquaresModel, words: list[str]) -> Sym:
    weight = _matrix(work, model, N, N, "W", "M")
    _assume_definite(work, weight, ">")
    words.append(f"Let ${latex(weight)}$ have the weights on its diagonal.")
    return weight


def _assume_definite(work: Working, matrix: Sym, comparison: Literal[">", ">="]) -> None:
    work.context = work.context.assuming(definite(matrix, comparison))


def gauss_newton(work: Working, model: SquaresModel) -> Estimator:
    """A nonlinear model's normal equations, its Jacobian, and the step that improves a guess."""
    squares = SumSquares(work, model)
    squares.objective()
    work.section("The Jacobian", "How each fitted value moves with each parameter.")
    letter = model.fresh(work.context, Name("J"), Name("G"))
    for parameter in model.parameters:
        slope = work.chain(Derivative(model.mean, parameter.symbol)).apply(r.differentiate())
        slope.result(f"J[{parameter.given}]")
    squares.differentiate()
    squares.set_to_zero()
    work.say("No formula solves such equations in general: they are not linear in the parameters.")
    estimator = squares.estimator()
    guesses = [accented(symbol, "star") for symbol in model.symbols]
    for fact in work.require_value(model.mean):
        # One condition, though the proofs meet it at the parameters, the estimates and the guess.
        sides = fact.relation.left, fact.relation.right
        for point in (model.symbols, model.estimates, guesses):
            left, right = (model.at(point, side) for side in sides)
            words = fact.words or f"${latex(fact.relation)}$"
            work.require(Relation(left, fact.relation.comparison, right), words)
    work.section("Linearising", f"Start from a guess {listed(guesses)}.")
    work.chain(model.mean).taylor(dict(zip(model.symbols, guesses, strict=True)))
    _step(work, model, letter)
    return estimator


def _step(work: Working, model: SquaresModel, letter: Name) -> None:
    size = Sym(model.fresh(work.context, Name("p"), Name("q"), Name("m")))
    matrix = partial(_matrix, work, model)
    jacobian, residuals = Sym(letter, (), (N, size)), matrix(N, ONE, "r", "e")
    move = matrix(size, ONE, "delta", "d")
    words = [
        f"At the guess, let ${latex(residuals)}$ hold the residuals and ${latex(jacobian)}$ the"
        f" derivatives, a column for each parameter. For a move ${latex(move)}$ from the guess,"
        " the problem is now linear."
    ]
    weight = _weight_matrix(work, model, words) if model.weight else None
    penalty = None
    if model.penalty:
        slope, curvature = matrix(size, ONE, "g", "q"), matrix(size, size, "P", "D")
        _assume_definite(work, curvature, ">=")
        penalty = product(TWO, move.T, slope) + product(move.T, curvature, move)
        words.append(
            f"Let ${latex(slope)}$ and ${latex(curvature)}$ be half the gradient and half the"
            " Hessian of the penalty there."
        )
    work.section("The Gauss–Newton step", " ".join(words))
    step = Parameter("step", move, accented(move, "hat"))
    linear = SquaresModel(residuals, jacobian * move, (step,), work.context, weight, penalty)
    remark = "Add this step to the guess, and repeat until it is negligible."
    MatrixSquares(work, linear).solve_briefly().result("step", remark)

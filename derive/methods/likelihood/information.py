"""Fisher information, the Cramér–Rao bound, standard errors, and the estimator's own moments."""

from collections.abc import Sequence
from dataclasses import replace

import sympy

from derive.core.context import Context, Definition, IndependentRows
from derive.core.errors import OutOfReachError
from derive.core.expr import (
    MINUS_ONE,
    ONE,
    Apply,
    Derivative,
    Entry,
    Expr,
    Name,
    Neg,
    Pow,
    Relation,
    Sum,
    Sym,
    as_expr,
    call,
)
from derive.core.shapes import shape_of
from derive.methods.isolating import neat
from derive.methods.likelihood.curvature import Matrix, as_formula, entries, mapped, split_by_score
from derive.methods.likelihood.score import Derivatives
from derive.methods.sampling import SampleModel
from derive.methods.symbolic import Symbolic, bounded
from derive.steps import rules as r
from derive.steps.record import Parameter
from derive.steps.terms import negated, product, total
from derive.steps.theorems import Theorem
from derive.steps.working import Line, Stated, Working


def information(
    work: Working, model: SampleModel, first: Derivatives, hessian: Matrix
) -> tuple[Line | Stated, Matrix]:
    """The line `I(θ) = …`, and its entries if it is the expected information."""
    work.section("Information")
    observed = mapped(hessian, [negated(cell) for cell in entries(hessian)])
    shape = shape_of(as_formula(hessian)) if hessian[1:] else None
    head = Apply(model.unused(Name("I"), Name("F")), first.by, shape)
    if not any(map(model.is_random, entries(hessian))):
        reason = "Minus the mean of the second derivative, in which nothing here is random."
        return work.define(Definition(head, as_formula(observed)), reason), observed
    for way in (_by_moments, _by_score):
        with work.tentatively():
            expected = way(work, model, first, observed)
            reason = "The Fisher information is minus the mean of the second derivative."
            return work.define(Definition(head, as_formula(expected)), reason), expected
    work.say(
        "The mean of the second derivative is out of reach, so its observed value stands in. In a"
        " regular model the two give the same standard errors in large samples."
    )
    return work.define(Definition(head, as_formula(observed)), "The observed information."), ()


def with_law(work: Working, model: SampleModel, source: Theorem = Theorem.STANDARD_MOMENTS) -> None:
    """Makes the response random, with the model's mean and variance."""
    if model.mean is None or model.variance is None:
        raise OutOfReachError("the moments of the model are not known")
    if work.context.laws:
        return
    for moment, value in (
        (call("E", model.response), model.mean),
        (call("Var", model.response), model.variance),
    ):
        work.cite(source, Relation(moment, "=", value))
    law = IndependentRows(
        (model.response.name,),
        model.index,
        (model.mean,),
        (((2,), model.variance),),
        model.family.law if model.family else "",
        identical=not (model.covariates or model.links),
    )
    work.context = replace(work.context, laws=(law,))


def _upper(matrix: Matrix) -> list[tuple[int, int]]:
    return [(k, m) for k in range(len(matrix)) for m in range(k, len(matrix))]


def _by_moments(work: Working, model: SampleModel, first: Derivatives, observed: Matrix) -> Matrix:
    with_law(work, model)
    means = bounded(lambda: [_mean(cell, model, work.context) for cell in entries(observed)])
    expected = mapped(observed, means)
    for k, m in _upper(observed):
        if model.is_random(observed[k][m]):
            work.chain(call("E", observed[k][m])).apply(
                r.leading_to(
                    expected[k][m],
                    "Expectation is linear. Put in the moments.",
                )
            )
    return expected


def _mean(cell: Expr, model: SampleModel, context: Context) -> Expr:
    """Of a formula whose sums are at most quadratic in the response."""
    if not model.is_random(cell):
        return cell
    atoms, means = model.atoms(), {}
    value = atoms.of(cell)
    outside = r.together(r.pull_constants(), r.sum_constants())
    for atom in sorted(value.free_symbols, key=str):
        if isinstance(found := atoms.trees[atom], Sum) and model.is_random(found):
            summed = model.total(mean_of_row(found.body, model))
            means[atom] = atoms.of(outside.rewrite(summed, context))
    return atoms.tree(neat(value.xreplace(means)))


def mean_of_row(formula: Expr, model: SampleModel) -> Expr:
    """Of a formula that is at most quadratic in the response."""
    assert model.mean is not None and model.variance is not None
    atoms = model.atoms()
    atoms.closed = lambda node: model.varies(node) and not model.is_random(node)
    y, body = atoms.of(model.response), sympy.cancel(atoms.of(formula))
    if not body.is_polynomial(y) or sympy.degree(body, y) > 2:
        raise OutOfReachError("the mean needs more than two moments")
    mean = body + body.diff(y, 2) * atoms.of(model.variance) / 2
    return atoms.tree(neat(mean.subs(y, atoms.of(model.mean))))


def _by_score(work: Working, model: SampleModel, first: Derivatives, observed: Matrix) -> Matrix:
    splits = split_by_score(model, entries(observed), [line.right for line in first.score])
    for k, m in _upper(observed):
        if model.is_random(observed[k][m]):
            split = splits[k * len(observed) + m]
            second = Neg(Derivative(first.score[k].left, first.by[m]))
            terms = (product(c, s.left) for c, s in zip(split.multiples, first.score, strict=True))
            combined = Relation(second, "=", total([split.steady, *terms]))
            line = work.show(combined, "The random part is a multiple of the score.")
            work.cite(Theorem.SCORE_MEAN, Relation(call("E", second), "=", split.steady), line)
    return mapped(observed, [split.steady for split in splits])


def bounds(
    work: Working,
    model: SampleModel,
    parameters: Sequence[Parameter],
    line: Line | Stated,
    expected: Matrix,
) -> list[Expr]:
    """The Cramér–Rao bound of each parameter, and from it the standard error."""
    inverse = Pow(line.relation.left, MINUS_ONE)
    if not parameters[1:]:
        variances: list[Expr] = [ONE / line.relation.left]
    else:
        variances = [Entry(inverse, (as_expr(k + 1),) * 2) for k in range(len(parameters))]
    if expected and not model.links and len(expected) <= 3:
        with work.tentatively():
            line, variances = _inverted(
                work, model, inverse if parameters[1:] else variances[0], expected
            )
    for parameter, variance in zip(parameters, variances, strict=True):
        if expected:
            rival = _accented(parameter.symbol)
            bound = work.cite(
                Theorem.CRAMER_RAO, Relation(call("Var", rival), ">=", variance), line
            )
            work.result(f"CRLB({parameter.given})", bound, "For any unbiased estimator.")
    work.section("Standard errors")
    if expected:
        for parameter, variance in zip(parameters, variances, strict=True):
            law = work.distributed(
                parameter.estimate, "N", parameter.symbol, variance, asymptotic=True
            )
            work.cite(Theorem.LIKELIHOOD_ASYMPTOTICS, law, line)
    for parameter, variance in zip(parameters, variances, strict=True):
        error = Definition(
            Apply(Name("se"), (parameter.estimate,)), call("sqrt", model.hatted(variance))
        )
        reason = "The root of the large-sample variance, at the estimate."
        work.define(error, reason).result(f"se({parameter.given})")
    return variances


def _accented(parameter: Expr) -> Expr:
    if isinstance(parameter, Pow):
        return Pow(_accented(parameter.base), parameter.exponent)
    assert isinstance(parameter, Sym)
    return Sym(replace(parameter.name, accent="tilde"))


def _inverted(
    work: Working, model: SampleModel, inverse: Expr, expected: Matrix
) -> tuple[Line, list[Expr]]:
    atoms = model.atoms()

    def cells() -> list[Symbolic]:
        matrix = sympy.Matrix([[atoms.of(cell) for cell in row] for row in expected])
        determinant = matrix.det(method="berkowitz")
        adjugate = matrix.adjugate() if expected[1:] else [1]
        return [neat(cell / determinant) for cell in adjugate]

    inverted = mapped(expected, [atoms.tree(cell) for cell in bounded(cells)])
    line = work.chain(inverse).apply(r.leading_to(as_formula(inverted), "Invert it."))
    return line, [row[k] for k, row in enumerate(inverted)]

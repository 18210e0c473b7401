"""From a model to its maximum-likelihood estimator, in the order of a textbook."""

from collections.abc import Sequence
from dataclasses import replace

from derive.algebra.unfolding import unfolded
from derive.core.context import Definition, Fact
from derive.core.errors import ModelError
from derive.core.expr import MINUS_ONE, ZERO, Expr, Grid, Name, Pow, Relation, Sym
from derive.core.shapes import shape_of
from derive.methods.estimator_moments import mean_and_variance
from derive.methods.likelihood import curvature
from derive.methods.likelihood.boundary import (
    at_boundary,
    at_median,
    has_corner,
    sets_support,
    uniform_extremes,
)
from derive.methods.likelihood.curvature import Matrix
from derive.methods.likelihood.information import bounds, information
from derive.methods.likelihood.score import (
    Derivatives,
    hessian,
    log_likelihood,
    score,
    with_named_slopes,
)
from derive.methods.sampling import SampleModel, defining
from derive.methods.solving import Elimination
from derive.notation.printer import latex
from derive.steps.record import Estimator, Parameter
from derive.steps.terms import Term, negated, positive_first
from derive.steps.working import Stated, Working

WHY = "The estimate is the value of the parameters under which the data are most likely."
NEWTON = (
    "No closed form was found for the root of the score. Newton's method replaces the "
    "log-likelihood by the quadratic with the same slope and curvature, moves to the top of "
    "that, and repeats. A step that does not raise the likelihood is halved."
)


def maximise(work: Working, model: SampleModel, *, inference: bool = True) -> Estimator:
    """Writes the derivation into `work`. Without `inference` it stops at the estimator."""
    model.introduce(work)
    line = log_likelihood(work, model).result("log-likelihood")
    corners = {p: at_median(work, model, p, line) for p in model.parameters if has_corner(p, model)}
    smooth = [parameter for parameter in model.parameters if parameter not in corners]
    if smooth:
        work.section("The score")
    model = with_named_slopes(work, model, *model.symbols)
    first = score(work, model, line, tuple(parameter.symbol for parameter in smooth))

    formulas, slopes = list(corners.values()), {}
    for parameter, slope in zip(smooth, first.score, strict=True):
        slope.result(f"score({parameter.given})")
        if sets_support(parameter, model) and (edge := at_boundary(work, model, parameter, slope)):
            formulas.append(edge)
        else:
            slopes[parameter] = slope
    regular = list(slopes)
    inner = replace(first, by=tuple(p.symbol for p in regular), score=tuple(slopes.values()))
    second: Matrix = ()
    untested: tuple[Fact, ...] = ()
    if regular:
        solved, second, untested = stationary(work, model, inner, regular)
        if formulas and not solved:
            raise ModelError(
                "One parameter is not found by its score, and the others have no closed form. "
                "Take that one as a known constant: leave it out of the parameters."
            )
        formulas += solved
    for formula in formulas:
        (given,) = (p.given for p in model.parameters if p.estimate == formula.left)
        work.result(given, Stated(formula))

    with_errors = regular and not any(sets_support(p, model) for p in regular)
    expected: Matrix = ()
    variances: list[Expr] = []
    if any(sets_support(parameter, model) for parameter in model.parameters):
        work.say(
            "The Cramér–Rao bound and the usual standard errors do not apply to a parameter on "
            "which the support depends." + " What follows takes it as known." * bool(with_errors)
        )
    if inference and with_errors:
        found, expected = information(work, model, inner, second)
        work.result("information", found)
        variances = bounds(work, model, regular, found, expected)
    work.context = work.context.defining(*(defining(f.left, f.right) for f in formulas))
    if inference and formulas and len(regular) == len(model.parameters):
        mean_and_variance(work, model, variances)
    uniform_extremes(work, model, formulas)

    data_domain, parameter_domain = model.domains()
    if len(regular) < len(model.parameters):
        parameter_domain = tuple(_closed(fact, model) for fact in parameter_domain)
    return Estimator(
        method="maximum likelihood",
        parameters=model.parameters,
        columns=(model.response, *model.covariates),
        constants=model.constants,
        context=work.context,
        formulas=tuple(formulas),
        objective=line.right,
        score=tuple(slope.right for slope in first.score),
        hessian=_padded(second, regular, model) if with_errors or not formulas else (),
        information=_padded(expected, regular, model) if expected else (),
        parameter_domain=parameter_domain + untested,
        data_domain=data_domain,
        whole_numbers=model.whole_numbers,
    )


def stationary(
    work: Working, model: SampleModel, first: Derivatives, parameters: Sequence[Parameter]
) -> tuple[list[Relation], Matrix, tuple[Fact, ...]]:
    """The solution if there is one, the Hessian, and what is left to test of its sign."""
    equations, solved = [], []
    if not model.links:
        work.section(
            "The likelihood equations" if parameters[1:] else "The likelihood equation",
            "At a maximum that is not on the edge of a parameter's range, the score is zero.",
        )
        model.assume_at_estimates(work)
        equations = [
            work.suppose(
                Relation(model.hatted(slope.right), "=", ZERO),
                f"Set the derivative by ${latex(by)}$ to zero.",
            )
            for by, slope in zip(first.by, first.score, strict=True)
        ]
        solved = Elimination(work, model).solve(equations, [p.estimate for p in parameters])
    explicit = len(solved) == len(parameters)
    work.section("Is it a maximum?")
    second = hessian(work, model, first)
    if explicit:
        divisors = (base for line in solved for base in Term.of(line.right).denominator.bases)
        fixed = (
            divisor for divisor in divisors if not model.is_random(unfolded(divisor, work.context))
        )
        work.context = work.context.assuming(
            *(Relation(d, "!=", ZERO) for d in fixed if d != model.size)
        )
        untested = curvature.at_solution(work, model, second, equations)
        return [line.relation for line in solved], second, untested
    name = second[0][0]
    if second[1:]:
        name = Sym(model.unused(Name("H"), Name("G")), (), shape_of(Grid(second)))
        work.define(Definition(name, Grid(second)), "The Hessian, which is symmetric.")
    untested = curvature.everywhere_concave(work, model, second, name)
    _newton_step(work, model, first, name)
    return [], second, untested


def _newton_step(work: Working, model: SampleModel, first: Derivatives, second: Expr) -> None:
    work.section("Newton's method", NEWTON)
    slopes = Grid(tuple((line.right,) for line in first.score))
    if first.by[1:]:
        step = -(Pow(second, MINUS_ONE) * slopes)
    else:
        step = first.score[0].right / positive_first(negated(second))
    head = Sym(
        model.unused(Name("delta"), Name("Delta")), (), shape_of(step) if first.by[1:] else None
    )
    listed = ", ".join(map(latex, first.by))
    reason = (
        f"The step to add to the present value of ${f'({listed})' if first.by[1:] else listed}$."
    )
    work.define(Definition(head, step), reason).result("Newton step")


def _closed(fact: Fact, model: SampleModel) -> Fact:
    """An estimate at the edge of the support equals an observation."""
    relation = fact.relation
    if relation.comparison == "<" and model.is_random(relation.left - relation.right):
        return Fact(replace(relation, comparison="<="))
    return fact


def _padded(matrix: Matrix, regular: Sequence[Parameter], model: SampleModel) -> Matrix:
    """With zeros in the rows and columns of the parameters at a boundary."""
    places = {parameter: k for k, parameter in enumerate(regular)}
    return tuple(
        tuple(
            matrix[places[p]][places[q]] if p in places and q in places else ZERO
            for q in model.parameters
        )
        for p in model.parameters
    )
